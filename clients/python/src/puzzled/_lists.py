"""Spreads a big list over the workers, as Arrow record batches in the list's order."""

import copy
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Self

import pyarrow as pa

from puzzled import errors
from puzzled._calls import Job, Workers
from puzzled._threads import Ahead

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
    return pa.RecordBatchReader.from_batches(schema, Unbroken(batches))


class Unbroken[T]:
    """A generator that has failed would go on as if it had ended. This goes on failing."""

    def __init__(self, items: Iterator[T]) -> None:
        self.items = items
        self.is_broken = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        if self.is_broken:
            raise errors.Error("this list was cut off: ask for it again", "CANCELLED")
        self.is_broken = True
        item = next(self.items, None)
        self.is_broken = False
        if item is None:
            raise StopIteration
        return item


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
            yield from Ahead(resumed(job, request))
        else:
            yield from in_order(job, split(request, PARTS_PER_WORKER * count), count + 1)


def in_order(job: Job, requests: Iterator[Any], at_once: int) -> Iterator[Any]:
    def start(request: Any) -> tuple[Ahead[Any], threading.Event]:
        # After a failure a part waits for its turn, so as not to compete with the one before it.
        turn = threading.Event()
        return Ahead(resumed(job, request, turn.wait), PAGES_AHEAD), turn

    plans: set[str] = set()
    window = deque(map(start, itertools.islice(requests, at_once)))
    try:
        while window:
            pages, turn = window.popleft()
            turn.set()
            for page in pages:
                check_plan(plans, page.progress.plan)
                yield page
            window.extend(map(start, itertools.islice(requests, 1)))
    finally:
        job.cancel()
        for pages, turn in window:
            pages.abandon()
            turn.set()
