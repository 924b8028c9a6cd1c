"""The small puzzles: `Client.moves` and `safe_squares`."""

from collections.abc import Sequence
from typing import Unpack

import pyarrow as pa

from puzzled._calls import Workers
from puzzled._counts import count
from puzzled._lists import reader, spread
from puzzled._values import message
from puzzled.types import ChessPieces, ListOptions, Piece
from puzzled.v1.moves_pb2 import ListCombinationsRequest, TrackCombinationCountRequest
from puzzled.v1.safe_squares_pb2 import CountSafeSquaresRequest, MarkBoardRequest


class Moves:
    def __init__(self, workers: Workers, progress: bool | None) -> None:
        self._workers = workers
        self._progress = progress

    def count(self, pieces: Sequence[Piece], *, side: int | None = None) -> int:
        """The number of ways in which the pieces can all move at once."""
        request = message(TrackCombinationCountRequest, pieces=pieces, side=side)
        return count(self._workers, request, self._progress)

    def combinations(
        self, pieces: Sequence[Piece], *, side: int | None = None, **options: Unpack[ListOptions]
    ) -> pa.RecordBatchReader:
        """Those ways, each as the row and column of every piece's destination."""
        in_arrow = {**options, "encoding": "arrow"}
        request = message(ListCombinationsRequest, pieces=pieces, side=side, options=in_arrow)
        return reader(spread(self._workers, request))


class SafeSquares:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    def count(self, rows: int, columns: int, **pieces: Unpack[ChessPieces]) -> int:
        """The number of empty squares that no piece attacks."""
        board = {"rows": rows, "columns": columns, **pieces}
        return int(self._workers.call(message(CountSafeSquaresRequest, board=board)).count)

    def mark(
        self, rows: int, columns: int, *, plain: bool = False, **pieces: Unpack[ChessPieces]
    ) -> list[str]:
        """The board's rows, with `*` on the attacked squares unless `plain` is set."""
        board = {"rows": rows, "columns": columns, **pieces}
        request = message(MarkBoardRequest, board=board, plain=plain)
        return [row for page in self._workers.stream(request) for row in page.rows]
