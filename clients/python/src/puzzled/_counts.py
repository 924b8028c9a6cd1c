"""Spreads a long count over the workers, under a progress bar."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from puzzled._calls import Job, Workers
from puzzled._lists import check_plan, split
from puzzled._progress import BAR, meter
from puzzled._threads import Ahead, results

# A worker that is faster than the others then takes more.
PARTS_PER_WORKER = 4


def plan_of_whole(workers: Workers, request: Any) -> str:
    """The plan of the undivided count, which can be faster than the one that shards get."""
    with Job(workers) as job:
        reports = Ahead(job.responses(request, lambda report: report.progress.done))
        return str(next(iter(reports)).progress.plan)


def count(workers: Workers, request: Any, progress: bool | None) -> int:
    threads = workers.count()
    parts = [request]
    if threads > 1:
        request.options.plan = plan_of_whole(workers, request)
        parts = list(split(request, PARTS_PER_WORKER * threads))
    fractions = [0.0] * len(parts)
    plans: set[str] = set()
    lock = threading.Lock()

    def run(index: int) -> Any:
        def advance(response: Any) -> bool:
            parts[index].options.resume_token = response.progress.resume_token
            with lock:
                check_plan(plans, response.progress.plan)
                fractions[index] = response.progress.fraction
                bar.update(min(1, sum(fractions) / len(parts)) - bar.n)
            return bool(response.progress.done)

        for response in job.responses(parts[index], advance):
            last = response
        return last

    with (
        meter(BAR, progress, total=1.0) as bar,
        ThreadPoolExecutor(threads) as pool,
        Job(workers) as job,
    ):
        running = [pool.submit(run, index) for index in range(len(parts))]
        sums = results(*running)
    # The shards of a count of unique solutions give eighths in place of a count.
    return int(sum(8 * each.count + getattr(each, "eighths", 0) for each in sums) // 8)
