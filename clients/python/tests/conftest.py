"""The tests need `puzzled` on the path, and the package installed."""

import hashlib
import re
import subprocess

import numpy as np
import pytest

import puzzled

# The SHA-256 of all common codes, as 8 little-endian bytes each.
ALL_CASES = "57b57577e5e8088ab3070e12c193d4e54bb8339e40894f5671e3449074aab6c3"


def digest(columns):
    sha256 = hashlib.sha256()
    for column in columns:
        sha256.update(np.asarray(column).astype("<u8").tobytes())
    return sha256.hexdigest()


@pytest.fixture(scope="session")
def client():
    with puzzled.Client() as client:
        yield client


@pytest.fixture
def start_worker(tmp_path):
    workers = []

    def start(address="127.0.0.1:0", **variables):
        log = tmp_path / f"{len(workers)}.log"
        command = ["env", *(f"{name}={value}" for name, value in variables.items())]
        command += ["puzzled", "serve", "--threads", "1", "--listen", address]
        with log.open("w") as errors:
            worker = subprocess.Popen(command, stderr=errors)
        workers.append(worker)
        while not (listening := re.search(r"listening address=(\S+) ", log.read_text())):
            assert worker.poll() is None, log.read_text()
        worker.address = listening[1]
        worker.log = log
        return worker

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()
