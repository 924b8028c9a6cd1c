"""Spreads a big list over the workers, as Arrow record batches in the list's order."""

import copy
import itertools
import queue
import threading
from collections import deque
from collections.abc import Iterator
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


def spread(workers: Workers, request: Any) -> Iterator[Any]:
    count = workers.count()
    # Parts could not know their share of a limit, and each would have to take a whole sample.
    is_whole = count == 1 or any(map(request.options.HasField, ["limit", "sample"]))
    requests = iter([request]) if is_whole else split(request, PARTS_PER_WORKER * count)
    plans: set[str] = set()
    window: deque[Part] = deque()
    with Job(workers) as job:
        try:
            window.extend(Part(job, each) for each in itertools.islice(requests, count + 1))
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
    """A shard that a thread receives ahead of its turn, and resumes if its worker is lost."""

    def __init__(self, job: Job, request: Any) -> None:
        self.request = request
        self.ahead: queue.Queue[Any] = queue.Queue(PAGES_AHEAD)
        self.is_needed = threading.Event()
        self.records = 0
        threading.Thread(target=self.receive, args=[job], daemon=True).start()

    def advance(self, page: Any) -> bool:
        options = self.request.options
        options.resume_token = page.progress.resume_token
        if options.HasField("limit"):
            options.limit -= page.progress.records - self.records
        self.records = page.progress.records
        return bool(page.progress.end)

    def before_retry(self) -> None:
        # A response counts the records of its own call.
        self.records = 0
        # So a later part neither competes with the one that is needed, nor runs out of time.
        self.is_needed.wait()

    def receive(self, job: Job) -> None:
        try:
            try:
                for page in job.responses(
                    self.request, self.advance, before_retry=self.before_retry
                ):
                    self.ahead.put(page)
                self.ahead.put(None)
            except errors.Error as error:
                self.ahead.put(error)
        except queue.ShutDown:
            pass
        finally:
            # After a fault of any other kind, the reader must neither wait nor see an end.
            self.ahead.shutdown()

    def pages(self) -> Iterator[Any]:
        self.is_needed.set()
        while (page := self.ahead.get()) is not None:
            if isinstance(page, errors.Error):
                raise page
            yield page

    def abandon(self) -> None:
        self.ahead.shutdown(immediate=True)
        self.is_needed.set()
