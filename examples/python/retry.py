"""Repeats calls for as long as a rollout or a busy spell may last."""

import random
import sys
import time
from collections.abc import Callable

import grpc
from google.rpc.error_details_pb2 import RetryInfo
from grpc_status import rpc_status

# In seconds. A minute outlasts a stale DNS answer.
GIVE_UP_AFTER = 60.0
FIRST_DELAY = 0.25
LONGEST_DELAY = 4.0


def is_transient(error: grpc.RpcError) -> bool:
    if error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED:
        return error.code() == grpc.StatusCode.UNAVAILABLE
    # A busy worker adds a RetryInfo. Without one, the request can never fit.
    status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
    return status is not None and any(each.Is(RetryInfo.DESCRIPTOR) for each in status.details)


class Retry:
    """Gives up once calls have failed for a minute with no progress between them."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        self.delay = FIRST_DELAY

    def note_progress(self) -> None:
        self.deadline = None
        self.delay = FIRST_DELAY

    def run[T](self, attempt: Callable[[], T]) -> T:
        while True:
            try:
                return attempt()
            except grpc.RpcError as error:
                if self.deadline is None:
                    self.deadline = time.monotonic() + GIVE_UP_AFTER
                if not is_transient(error) or time.monotonic() > self.deadline:
                    raise
                print(f"trying again after {error.code().name}", file=sys.stderr)
            # Jitter keeps the clients of a lost worker from all coming back at once.
            time.sleep(random.uniform(self.delay / 2, self.delay))
            self.delay = min(2 * self.delay, LONGEST_DELAY)
