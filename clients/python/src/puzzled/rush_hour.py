"""Rush Hour: `Client.rush_hour`."""

from typing import TypedDict

import pyarrow as pa

from puzzled._calls import Workers
from puzzled._lists import reader, spread
from puzzled._values import message, plain
from puzzled.types import Square
from puzzled.v1.rush_hour_pb2 import ListRushHourRequest, SolveRushHourRequest


class Move(TypedDict):
    label: str
    distance: int
    path: list[Square]


class Solution(TypedDict):
    solvable: bool
    length: int | None
    moves: list[Move]
    positions: int | None


class RushHour:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    def solve(self, board: str, *, with_positions: bool = False) -> Solution:
        """A shortest solution, if there is one."""
        request = message(SolveRushHourRequest, board=board, with_positions=with_positions)
        solution: Solution = plain(self._workers.call(request))
        return solution

    def catalogue(
        self,
        *,
        side: int = 6,
        walls: int = 0,
        min_moves: int | None = None,
        max_moves: int | None = None,
        limit: int | None = None,
        shard: tuple[int, int] | None = None,
    ) -> pa.RecordBatchReader:
        """Every puzzle worth playing, with its moves and the positions that it can reach."""
        request = message(
            ListRushHourRequest,
            side=side,
            walls=walls,
            min_moves=min_moves,
            max_moves=max_moves,
            options={"limit": limit, "shard": shard, "encoding": "arrow"},
        )
        return reader(spread(self._workers, request))
