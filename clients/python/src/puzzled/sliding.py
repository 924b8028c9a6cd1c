"""Any sliding-block puzzle: `Client.sliding`."""

from collections.abc import Mapping
from typing import Any, Unpack

import pyarrow as pa

from puzzled._calls import Job, Workers
from puzzled._lists import reader
from puzzled._progress import LINE, meter
from puzzled._threads import Ahead
from puzzled._values import message, plain, sliding_puzzle
from puzzled.types import Extent, PositionCount, Rules, SlidingPuzzle, SlidingSolution
from puzzled.v1 import sliding_pb2 as api


def fields(puzzle: SlidingPuzzle, options: Mapping[str, Any]) -> dict[str, Any]:
    """Moves the rules into the puzzle, where the API has them."""
    rules = {key: options[key] for key in ("along_axis", "by_shape") if key in options}
    rest = {key: value for key, value in options.items() if key not in rules}
    return rest | {"puzzle": {**sliding_puzzle(puzzle), **rules}}


class Sliding:
    def __init__(self, workers: Workers, progress: bool | None) -> None:
        self._workers = workers
        self._progress = progress

    def solve(self, puzzle: SlidingPuzzle, **rules: Unpack[Rules]) -> SlidingSolution:
        """A shortest solution, if there is one."""
        request = message(api.TrackSlidingSolutionRequest, **fields(puzzle, rules))
        solution: SlidingSolution = self._search(request)
        return solution

    def count(self, puzzle: SlidingPuzzle, **extent: Unpack[Extent]) -> PositionCount:
        """The number of positions that the start reaches, in all and at each distance."""
        request = message(api.TrackPositionCountRequest, exploration=fields(puzzle, extent))
        count: PositionCount = self._search(request)
        return count

    def explore(
        self, puzzle: SlidingPuzzle, *, limit: int | None = None, **extent: Unpack[Extent]
    ) -> pa.RecordBatchReader:
        """The positions that the start reaches, nearest first."""
        exploration = fields(puzzle, extent)
        request = message(
            api.ListPositionsRequest, exploration=exploration, limit=limit, encoding="arrow"
        )
        return reader(self._workers.stream(request))

    def _search(self, request: Any) -> Any:
        with (
            meter(LINE, self._progress) as line,
            Job(self._workers) as job,
        ):
            responses = job.responses(request, lambda each: each.HasField("answer"), restarts=True)
            for response in Ahead(responses):
                at = response.progress
                text = f"depth {at.depth}, {at.positions:,} positions, {at.memory_bytes >> 20} MiB"
                line.set_description_str(text, refresh=False)
                line.update()
        return plain(response.answer)
