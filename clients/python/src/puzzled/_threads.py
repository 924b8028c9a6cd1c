"""Keeps gRPC off the caller's thread, where Ctrl-C could leave one of its locks held."""

import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

# Every wait has a timeout. Once Polars is imported, Ctrl-C ends no other kind.
WAIT = 0.2
END = object()


def results[T](*futures: Future[T]) -> list[T]:
    """Raises the first error at once, without waiting for the other results."""
    waiting = set(futures)
    while waiting:
        done, waiting = wait(waiting, WAIT)
        for future in done:
            future.result()
    return [future.result() for future in futures]


class Ahead[T]:
    """Takes items on a thread of its own, up to `size` ahead of the reader."""

    def __init__(self, items: Iterator[T], size: int = 2) -> None:
        self.ready: queue.Queue[Any] = queue.Queue(size)
        threading.Thread(target=self.take, args=[items], daemon=True).start()

    def take(self, items: Iterator[T]) -> None:
        with suppress(queue.ShutDown):
            try:
                for item in items:
                    self.ready.put(item)
                self.ready.put(END)
            except Exception as error:  # noqa: BLE001 (the reader raises it)
                self.ready.put(error)

    def __iter__(self) -> Iterator[T]:
        try:
            while (item := self.wait()) is not END:
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            self.abandon()

    def wait(self) -> Any:
        while True:
            with suppress(queue.Empty):
                return self.ready.get(timeout=WAIT)

    def abandon(self) -> None:
        self.ready.shutdown(immediate=True)
