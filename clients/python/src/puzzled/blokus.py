"""Blokus: `Client.blokus`."""

from collections.abc import Sequence

import pyarrow as pa

from puzzled._calls import Workers
from puzzled._counts import count
from puzzled._lists import reader, spread
from puzzled._values import message, plain
from puzzled.types import (
    ColoursVerdict,
    Game,
    GameMove,
    MoveForm,
    Placement,
    Review,
    Square,
    Turn,
    Verdict,
)
from puzzled.v1 import blokus_pb2 as api


class Blokus:
    def __init__(self, workers: Workers, progress: bool | None) -> None:
        self._workers = workers
        self._progress = progress

    def check(self, rows: Sequence[str], *, start_cells: Sequence[Square] = ()) -> Verdict:
        """Whether legal play could have laid the cells marked X."""
        request = message(api.ValidateBoardRequest, rows=rows, start_cells=start_cells)
        verdict: Verdict = plain(self._workers.call(request))
        return verdict

    def check_colours(
        self, rows: Sequence[str], *, start_cells: Sequence[Square] = ()
    ) -> ColoursVerdict:
        """The same for each colour of a board that has 1 to 4."""
        request = message(api.ValidateColoursRequest, rows=rows, start_cells=start_cells)
        verdict: ColoursVerdict = plain(self._workers.call(request))
        return verdict

    def placements(
        self, rows: Sequence[str], *, start_cells: Sequence[Square] = (), limit: int | None = None
    ) -> list[Placement]:
        """The legal next placements."""
        request = message(
            api.ListPlacementsRequest, rows=rows, start_cells=start_cells, limit=limit
        )
        return [plain(each) for page in self._workers.stream(request) for each in page.placements]

    def review(self, game: Game) -> Review:
        """A game's first illegal move, if it has any, and how it stands."""
        review: Review = plain(self._workers.call(message(api.ReviewGameRequest, game=game)))
        return review

    def legal_moves(self, game: Game, *, form: MoveForm = "cells") -> Turn:
        """The legal moves of the colour to play."""
        request = message(api.FindLegalMovesRequest, game=game, form=form)
        turn: Turn = plain(self._workers.call(request))
        return turn

    def play(self, game: Game, move: GameMove, *, form: MoveForm = "cells") -> Turn:
        """Makes a move, and gives the new state with its legal moves."""
        request = message(api.PlayMoveRequest, game=game, move=move, form=form)
        turn: Turn = plain(self._workers.call(request))
        return turn

    def perft(self, game: Game, depth: int) -> int:
        """The number of sequences of so many turns."""
        request = message(api.TrackSequenceCountRequest, game=game, depth=depth)
        return count(self._workers, request, self._progress)

    def games(
        self, game: Game, count: int, *, seed: int = 0, shard: tuple[int, int] | None = None
    ) -> pa.RecordBatchReader:
        """So many random games, each played from where `game` ends."""
        options = {"shard": shard, "encoding": "arrow"}
        request = message(api.ListGamesRequest, game=game, count=count, seed=seed, options=options)
        return reader(spread(self._workers, request))
