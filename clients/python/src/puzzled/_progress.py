"""Shows how far a long call has come."""

from typing import Any

from tqdm.auto import tqdm

BAR = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
LINE = "{elapsed} {desc}"


def meter(form: str, progress: bool | None, total: float | None = None) -> tqdm[Any]:
    """With None, it shows only on a terminal or in a notebook."""
    disable = None if progress is None else not progress
    return tqdm(total=total, bar_format=form, delay=1, leave=False, disable=disable)
