"""The way in."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import grpc

from puzzled import _batches
from puzzled._calls import Workers
from puzzled.blokus import Blokus
from puzzled.boards import Moves, SafeSquares
from puzzled.errors import Error
from puzzled.klotski import Klotski
from puzzled.queens import Queens
from puzzled.rush_hour import RushHour
from puzzled.sliding import Sliding


class Client:
    """Calls the workers at these addresses, each like HOST:PORT. A name may stand for several.

    With no address, it starts `puzzled serve`, and stops it when the client is closed.
    `credentials` turn TLS on, and `tls_name` is the name to expect in the workers' certificates.
    A call gives up when it has failed for `retry_for` seconds. A long count shows a bar on a
    terminal or in a notebook, unless `progress` says otherwise.
    """

    def __init__(
        self,
        *addresses: str,
        credentials: grpc.ChannelCredentials | None = None,
        tls_name: str | None = None,
        retry_for: float = 60,
        progress: bool | None = None,
    ) -> None:
        self._workers = Workers(addresses, credentials, tls_name, retry_for)
        self.klotski = Klotski(self._workers)
        self.sliding = Sliding(self._workers, progress)
        self.rush_hour = RushHour(self._workers)
        self.queens = Queens(self._workers, progress)
        self.moves = Moves(self._workers, progress)
        self.blokus = Blokus(self._workers, progress)
        self.safe_squares = SafeSquares(self._workers)

    def batch(
        self, method: str, requests: Iterable[Mapping[str, Any]]
    ) -> Iterator[dict[str, Any] | Error]:
        """Answers many requests of a one-answer method like "hint", in order.

        A request has the fields of its proto. A bad one gets an error in place of its answer.
        """
        return _batches.run(self._workers, method, requests)

    def close(self) -> None:
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
