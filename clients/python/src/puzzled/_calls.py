"""Sends calls to the workers in turn, and tries again."""

import itertools
import json
import random
import socket
import threading
import time
import weakref
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, Self
from urllib.parse import urlsplit

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from puzzled import errors
from puzzled._local import LocalWorker
from puzzled._threads import Ahead
from puzzled.v1 import batch_pb2

# Each method, by its request's type. The batch's file imports those of all other services.
METHODS: dict[Any, Any] = {
    method.input_type: method
    for file in [batch_pb2.DESCRIPTOR, *batch_pb2.DESCRIPTOR.dependencies]
    for service in file.services_by_name.values()
    for method in service.methods
}
DEFAULT_PORT = 50051
FIRST_DELAY = 0.05
LONGEST_DELAY = 4.0
OPTIONS = [
    # A name may stand for several workers.
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    # Without pings, a call to a worker that has vanished would wait for ever.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]


def host_and_port(address: str) -> tuple[str, int]:
    try:
        url = urlsplit(f"//{address}")
        if isinstance(address, str) and url.hostname and not url.path:
            return url.hostname, url.port or DEFAULT_PORT
    except ValueError:
        pass
    raise errors.invalid("address", f"{address!r} is not like HOST:PORT")


def hosts_behind(name: str) -> int:
    try:
        families = [found[0] for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]
    except OSError:
        return 1
    # A host may have an address of each family.
    return max(map(families.count, families))


class Workers:
    def __init__(
        self,
        addresses: Sequence[str],
        credentials: grpc.ChannelCredentials | None,
        tls_name: str | None,
        retry_for: float,
    ) -> None:
        if credentials and not addresses or tls_name and not credentials:
            raise errors.invalid("credentials", "TLS needs both credentials and an address")
        local = None if addresses else LocalWorker()
        self.hosts = [host_and_port(each) for each in ([local.address] if local else addresses)]
        options = [*OPTIONS, *([("grpc.ssl_target_name_override", tls_name)] if tls_name else [])]
        # A proxy could not reach this machine's own port.
        options += [("grpc.enable_http_proxy", 0)] if local else []

        def connect(host: str, port: int) -> grpc.Channel:
            target = f"dns:///[{host}]:{port}" if ":" in host else f"dns:///{host}:{port}"
            if credentials:
                return grpc.secure_channel(target, credentials, options)
            return grpc.insecure_channel(target, options)

        self.channels = [connect(*host) for host in self.hosts]
        self.local = local
        self.turns = itertools.count()
        self.retry_for = retry_for
        self.close = weakref.finalize(self, close, self.channels, local)

    def count(self) -> int:
        return sum(hosts_behind(host) for host, _ in self.hosts)

    def start(self, request: Message, turn: int) -> Any:
        """On the wire every method can be called as one request with a stream of responses."""
        if not self.close.alive:
            raise errors.Error("the client is closed", "CANCELLED")
        if self.local and self.local.last_line is not None:
            reason = (
                f"the client's own worker has ended, so make a new client: {self.local.last_line}"
            )
            raise errors.Error(reason, "UNAVAILABLE")
        method = METHODS[request.DESCRIPTOR]
        return self.channels[turn % len(self.channels)].unary_stream(
            f"/{method.containing_service.full_name}/{method.name}",
            type(request).SerializeToString,
            GetMessageClass(method.output_type).FromString,
        )(request)

    def call(self, request: Message) -> Any:
        with Job(self) as job:
            [response] = Ahead(job.responses(request, lambda _: True))
        return response

    def stream(self, request: Message) -> Iterator[Any]:
        """A list without tokens is tried again only until its first response."""
        with Job(self) as job:
            pages = job.responses(request, lambda page: page.progress.end, can_resume=False)
            yield from Ahead(pages)


def close(channels: list[grpc.Channel], local: LocalWorker | None) -> None:
    for channel in channels:
        channel.close()
    if local:
        local.stop()


class Job:
    """Calls that belong together, on any threads. Leaving the `with` block cancels them."""

    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.is_over = threading.Event()
        self.calls: set[Any] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    def cancel(self) -> None:
        self.is_over.set()
        for call in self.calls.copy():
            call.cancel()

    def responses(
        self,
        request: Message,
        advance: Callable[[Any], object],
        *,
        can_resume: bool = True,
        restarts: bool = False,
        before_retry: Callable[[], object] = lambda: None,
    ) -> Iterator[Any]:
        """`advance` moves the request past a response, and says whether that was the last.

        If each try `restarts` the work, a response does not give the call more time for tries.
        """
        failing_since = None
        delay = FIRST_DELAY
        may_retry = True
        for turn in itertools.count(next(self.workers.turns)):
            error = errors.Error("a stream ended before its last response", "UNAVAILABLE")
            is_finished = False
            try:
                with closing(self.attempt(request, turn)) as responses:
                    for response in responses:
                        if not restarts:
                            failing_since = None
                            delay = FIRST_DELAY
                        may_retry = can_resume
                        is_finished = bool(advance(response))
                        yield response
            except grpc.RpcError as failure:
                error = errors.of_call(failure)
                may_retry &= errors.is_transient(failure)
            if is_finished:
                return
            if not may_retry:
                raise error
            before_retry()
            failing_since = failing_since or time.monotonic()
            if time.monotonic() - failing_since >= self.workers.retry_for:
                raise error
            # Jitter keeps the clients of a lost worker from all coming back at once.
            if self.is_over.wait(random.uniform(delay / 2, delay)):
                raise error
            delay = min(2 * delay, LONGEST_DELAY)

    def attempt(self, request: Message, turn: int) -> Generator[Any]:
        call = self.workers.start(request, turn)
        self.calls.add(call)
        try:
            if self.is_over.is_set():
                call.cancel()
            yield from call
        finally:
            self.calls.discard(call)
            call.cancel()
