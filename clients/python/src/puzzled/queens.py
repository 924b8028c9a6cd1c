"""N queens and LinkedIn's Queens: `Client.queens`."""

import json
from collections.abc import Sequence
from typing import Any, Unpack

import pyarrow as pa
from google.protobuf.message import Message

from puzzled import errors
from puzzled._calls import Job, Workers
from puzzled._counts import count
from puzzled._lists import reader, spread
from puzzled._progress import BAR, meter
from puzzled._threads import Ahead
from puzzled._values import message
from puzzled.types import FoundSolutions, ListOptions, Regions, Square
from puzzled.v1.common_pb2 import LIST_END_EXHAUSTED
from puzzled.v1.queens_pb2 import (
    FindSolutionsRequest,
    ListSolutionsRequest,
    TrackSolutionCountRequest,
)


class Queens:
    """A board is given by its side `n` or by its `regions`."""

    def __init__(self, workers: Workers, progress: bool | None) -> None:
        self._workers = workers
        self._progress = progress

    def count(
        self,
        n: int | None = None,
        *,
        placed: Sequence[Square] = (),
        forbidden: Sequence[Square] = (),
        unique: bool = False,
        regions: Regions | None = None,
    ) -> int:
        """The number of ways to put n queens on an n×n board."""
        request = board(TrackSolutionCountRequest, n, placed, forbidden, regions, unique=unique)
        return count(self._workers, request, self._progress)

    def solutions(
        self,
        n: int | None = None,
        *,
        placed: Sequence[Square] = (),
        forbidden: Sequence[Square] = (),
        unique: bool = False,
        regions: Regions | None = None,
        **options: Unpack[ListOptions],
    ) -> pa.RecordBatchReader:
        """The solutions, each as the column of every row's queen."""
        fields = {"unique": unique, "options": {**options, "encoding": "arrow"}}
        request = board(ListSolutionsRequest, n, placed, forbidden, regions, **fields)
        return reader(spread(self._workers, request))

    def solve(
        self,
        n: int | None = None,
        *,
        placed: Sequence[Square] = (),
        forbidden: Sequence[Square] = (),
        regions: Regions | None = None,
        seed: int = 0,
    ) -> list[int] | None:
        """One solution, as the column of every row's queen, or None if there is none."""
        found = self.find(n, placed=placed, forbidden=forbidden, regions=regions, seed=seed)
        return next(iter(found["solutions"]), None)

    def find(
        self,
        n: int | None = None,
        *,
        placed: Sequence[Square] = (),
        forbidden: Sequence[Square] = (),
        regions: Regions | None = None,
        limit: int = 1,
        seed: int = 0,
    ) -> FoundSolutions:
        """Up to `limit` solutions. If they are fewer they are all, and `exhausted` is true."""
        request = board(FindSolutionsRequest, n, placed, forbidden, regions, limit=limit, seed=seed)
        solutions: list[list[int]] = []
        with (
            meter(BAR, self._progress, total=1.0) as bar,
            Job(self._workers) as job,
        ):
            responses = job.responses(request, lambda each: each.progress.end, restarts=True)
            for response in Ahead(responses):
                for piece in response.pieces:
                    # A search that starts again on another worker repeats its solutions.
                    if piece.first_row == 0:
                        solutions[piece.solution :] = [[]]
                    solutions[-1].extend(piece.columns)
                bar.update(response.progress.fraction - bar.n)
        return {"solutions": solutions, "exhausted": response.progress.end == LIST_END_EXHAUSTED}


def board[M: Message](
    kind: type[M],
    n: int | None,
    placed: Sequence[Square],
    forbidden: Sequence[Square],
    regions: Regions | None,
    **fields: object,
) -> M:
    text = regions if regions is None or isinstance(regions, str) else as_json(regions)
    return message(kind, n=n, placed=placed, forbidden=forbidden, regions=text, **fields)


def as_json(rows: Any) -> str:
    try:
        # NumPy's arrays and numbers become Python's by `tolist`.
        return json.dumps(rows, default=lambda value: value.tolist())
    except AttributeError:
        raise errors.invalid("regions", "give a grid as text, or a list of rows") from None
