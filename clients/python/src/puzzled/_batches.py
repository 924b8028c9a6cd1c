"""Sends many small requests in batches, and gives their answers in order."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from puzzled import errors
from puzzled._calls import Job, Workers
from puzzled._threads import results
from puzzled._values import fill, plain
from puzzled.v1.batch_pb2 import BatchItem, RunBatchRequest

MOST_ITEMS = 1000
MOST_BYTES = 3 << 20
BUSY_DELAY = 0.25

type Entry = BatchItem | errors.Error


def item(method: str, fields: Mapping[str, Any]) -> Entry:
    if not isinstance(fields, Mapping):
        return errors.invalid(method, "a request is a dictionary of the method's fields")
    entry = BatchItem()
    try:
        fill(getattr(entry, method), fields, "")
    except errors.Error as error:
        return error
    if entry.ByteSize() > MOST_BYTES:
        return errors.invalid(method, f"an item of a batch may take up to {MOST_BYTES} bytes")
    return entry


def chunks(entries: Iterable[Entry], most_items: int) -> Iterator[list[Entry]]:
    chunk: list[Entry] = []
    size = 0
    for entry in entries:
        more = entry.ByteSize() if isinstance(entry, BatchItem) else 0
        if len(chunk) == most_items or size + more > MOST_BYTES:
            yield chunk
            chunk = []
            size = 0
        chunk.append(entry)
        size += more
    yield chunk


def send(job: Job, items: list[BatchItem]) -> list[Any]:
    request = RunBatchRequest(items=items)

    def advance(response: Any) -> bool:
        del request.items[: len(response.answers)]
        return not request.items

    return [answer for response in job.responses(request, advance) for answer in response.answers]


def answer(job: Job, method: str, chunk: list[Entry]) -> list[Any]:
    """An item that a full worker turns away is sent again, until the time for that is up."""
    answers: list[Any] = list(chunk)
    items = {index: entry for index, entry in enumerate(chunk) if isinstance(entry, BatchItem)}
    deadline = time.monotonic() + job.workers.retry_for
    while items:
        for index, each in zip(list(items), send(job, list(items.values())), strict=True):
            error = errors.of_entry(each.error) if each.HasField("error") else None
            answers[index] = error or plain(getattr(each, method))
            if not error or error.code not in ("RESOURCE_EXHAUSTED", "UNAVAILABLE"):
                del items[index]
                deadline = time.monotonic() + job.workers.retry_for
        if items and (time.monotonic() >= deadline or job.is_over.wait(BUSY_DELAY)):
            break
    return answers


def run(workers: Workers, method: str, requests: Iterable[Mapping[str, Any]]) -> Iterator[Any]:
    methods = [field.name for field in BatchItem.DESCRIPTOR.oneofs_by_name["request"].fields]
    if method not in methods:
        raise errors.invalid("method", f"{method!r} is none of {', '.join(methods)}")
    return in_order(workers, method, requests, MOST_ITEMS)


def in_order(
    workers: Workers, method: str, requests: Iterable[Mapping[str, Any]], most_items: int
) -> Iterator[Any]:
    threads = workers.count() + 1
    window: deque[Future[list[Any]]] = deque()
    with ThreadPoolExecutor(threads) as pool, Job(workers) as job:
        for chunk in chunks((item(method, fields) for fields in requests), most_items):
            window.append(pool.submit(answer, job, method, chunk))
            if len(window) == threads:
                yield from results(window.popleft())[0]
        for answers in window:
            yield from results(answers)[0]
