"""Times all Klotski cases, with their ids and lengths, into Parquet and into Python.

Usage: python benches/columnar.py PATH_OF_PUZZLED, with the package of clients/python installed.
The two sides of a row take turns, and the median of five runs counts.
"""

import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import grpc
import pyarrow as pa
import pyarrow.parquet as pq

import puzzled
from puzzled._local import LocalWorker
from puzzled.v1.common_pb2 import ENCODING_PACKED, ListOptions
from puzzled.v1.klotski_pb2 import ListCasesRequest
from puzzled.v1.klotski_pb2_grpc import KlotskiServiceStub

CASES = 29_334_498
RUNS = 5


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    _result = work()
    return time.perf_counter() - start


def seconds_in_new_process(work: Callable[[], object]) -> float:
    """In one process, a run would get the memory of the run before for nothing."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(seconds, work).result()


def compare(
    name: str,
    ours: Callable[[], object],
    other: Callable[[], object],
    timer: Callable[[Callable[[], object]], float],
) -> None:
    runs = [(timer(ours), timer(other)) for _ in range(RUNS)]
    our_time, other_time = map(statistics.median, zip(*runs, strict=True))
    print(f"| {name} | {our_time:.2f} s | {other_time:.2f} s | {our_time / other_time:.2f} |")


def table(address: str) -> pa.Table:
    cases = puzzled.Client(address).klotski.cases(with_info=True, with_length=True).read_all()
    assert cases.num_rows == CASES
    return cases


def packed(address: str, keep: bool) -> list[tuple[bytes, ...]]:
    options = ListOptions(encoding=ENCODING_PACKED)
    request = ListCasesRequest(with_info=True, with_length=True, options=options)
    kept: list[tuple[bytes, ...]] = []
    cases = 0
    with grpc.insecure_channel(address) as channel:
        for page in KlotskiServiceStub(channel).ListCases(request):
            columns = page.packed_codes, page.packed_infos, page.packed_lengths
            cases += len(columns[2])
            kept += [columns] if keep else []
    assert cases == CASES
    return kept


def main(folder: Path, address: str) -> None:
    whole = table(address).combine_chunks()
    print("| Work | Ours | The other | Ours ÷ the other |\n|---|---|---|---|")
    for where, timer in ("a new process", seconds_in_new_process), ("one process", seconds):
        for fate, keep in ("kept", True), ("dropped", False):
            name = f"An Arrow table; packed records, {fate}; in {where}"
            compare(name, partial(table, address), partial(packed, address, keep), timer)

    ours, theirs = folder / "ours.parquet", folder / "theirs.parquet"
    command = f"puzzled klotski cases --with-info --with-length -f parquet -o {ours}".split()
    compare(
        "Parquet, by the command; pyarrow writing",
        lambda: subprocess.run(command, check=True),
        lambda: pq.write_table(whole, theirs),
        seconds,
    )
    assert pq.read_table(ours).equals(pq.read_table(theirs))
    our_size, their_size = (path.stat().st_size / 2**20 for path in (ours, theirs))
    print(f"| Its size | {our_size:.1f} MiB | {their_size:.1f} MiB | {our_size / their_size:.2f} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    os.environ["PATH"] = f"{Path(sys.argv[1]).resolve().parent}:{os.environ['PATH']}"
    worker = LocalWorker()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), worker.address)
    worker.stop()
