"""Spreads a big list over the workers, as Arrow record batches in the list's order."""

import copy
import itertools
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa

from puzzled import errors
from puzzled._calls import Job, Workers

# With several workers, a list is cut into so many parts for each.
PARTS_PER_WORKER = 32
# The responses that a part may hold before they are read: about 12 MiB.
PAGES_AHEAD = 32
MOST_SHARDS = 2**32 - 1


def reader(pages: Iterator[Any]) -> pa.RecordBatchReader:
    """Waits for the first response, so that a bad request fails here."""
    first = next(pages)
    schema = pa.ipc.read_schema(pa.py_buffer(first.arrow.schema))
    messages = (page.arrow.record_batch for page in itertools.chain([first], pages))
    batches = (pa.ipc.read_record_batch(pa.py_buffer(each), schema) for each in messages if each)
    return pa.RecordBatchReader.from_batches(schema, batches)


def split(request: Any, parts: int) -> Iterator[Any]:
    """Requests for the parts of a request's shard, in order."""
    shard = request.options.shard
    index, count = (shard.index, shard.count) if request.options.HasField("shard") else (0, 1)
    # A bad shard is left for the worker to refuse.
    parts = min(parts, MOST_SHARDS // count) if index < count else 1
    for part in range(parts):
        piece = copy.deepcopy(request)
        piece.options.shard.index = index * parts + part
        piece.options.shard.count = count * parts
        yield piece


def check_plan(plans: set[str], plan: str) -> None:
    plans.add(plan)
    if len(plans) > 1:
        reason = "the workers divide this job in different ways: they must be of one release"
        raise errors.Error(reason, "FAILED_PRECONDITION")


def resumed(job: Job, request: Any, wait: Callable[[], object] = lambda: None) -> Iterator[Any]:
    """The pages of one stream, which goes on elsewhere, after `wait`, if its worker is lost."""
    options = request.options
    # A response counts the records of its own call.
    records = 0

    def advance(page: Any) -> bool:
        nonlocal records
        options.resume_token = page.progress.resume_token
        if options.HasField("limit"):
            options.limit -= page.progress.records - records
        records = page.progress.records
        return bool(page.progress.end)

    def before_retry() -> None:
        nonlocal records
        records = 0
        wait()

    return job.responses(request, advance, before_retry=before_retry)


def spread(workers: Workers, request: Any) -> Iterator[Any]:
    count = workers.count()
    with Job(workers) as job:
        # Parts could not know their share of a limit, and each would have to take a whole sample.
        if count == 1 or any(map(request.options.HasField, ["limit", "sample"])):
            yield from resumed(job, request)
        else:
            yield from in_order(job, split(request, PARTS_PER_WORKER * count), count + 1)


def in_order(job: Job, requests: Iterator[Any], at_once: int) -> Iterator[Any]:
    plans: set[str] = set()
    window = deque(Part(job, each) for each in itertools.islice(requests, at_once))
    try:
        while window:
            for page in window[0].pages():
                check_plan(plans, page.progress.plan)
                yield page
            window.popleft()
            window.extend(Part(job, each) for each in itertools.islice(requests, 1))
    finally:
        for part in window:
            part.abandon()


class Part:
    """A shard that a thread receives ahead of its turn."""

    def __init__(self, job: Job, request: Any) -> None:
        self.ahead: queue.Queue[Any] = queue.Queue(PAGES_AHEAD)
        self.is_needed = threading.Event()
        # After a failure it waits for its turn, so as not to compete with the part that is needed.
        pages = resumed(job, request, self.is_needed.wait)
        threading.Thread(target=self.receive, args=[pages], daemon=True).start()

    def receive(self, pages: Iterator[Any]) -> None:
        with suppress(queue.ShutDown):
            try:
                for page in pages:
                    self.ahead.put(page)
                self.ahead.put(None)
            except Exception as error:  # noqa: BLE001 (the reader raises it)
                self.ahead.put(error)

    def pages(self) -> Iterator[Any]:
        self.is_needed.set()
        while (page := self.ahead.get()) is not None:
            if isinstance(page, Exception):
                raise page
            yield page

    def abandon(self) -> None:
        self.ahead.shutdown(immediate=True)
        self.is_needed.set()
