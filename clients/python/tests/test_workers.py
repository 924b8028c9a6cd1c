"""Several workers, lost workers, and the client's own."""

import gc
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest
from conftest import ALL_CASES, digest

import puzzled


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def codes_with_fault(reader, fault):
    for index, batch in enumerate(reader):
        yield batch["common_code"]
        if index == 3:
            fault()


@pytest.mark.parametrize("options", [{}, {"limit": 29_334_498}], ids=["spread", "one stream"])
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_list_outlives_a_worker(start_worker, options, fault):
    victim, spare = start_worker(), start_worker()
    with puzzled.Client(victim.address, spare.address) as client:
        cases = client.klotski.cases(**options)
        assert digest(codes_with_fault(cases, lambda: victim.send_signal(fault))) == ALL_CASES
    assert "ListCases" in spare.log.read_text()


def test_a_limit_holds_across_a_restart(start_worker):
    worker = start_worker()

    def restart():
        worker.kill()
        worker.wait()
        start_worker(worker.address)

    with puzzled.Client(worker.address) as client:
        resumed = list(codes_with_fault(client.klotski.cases(limit=20_000_000), restart))
        whole = client.klotski.cases(limit=20_000_000).read_all()["common_code"]
        assert digest(resumed) == digest(whole.chunks)


def test_a_list_that_loses_every_worker_fails(start_worker):
    worker = start_worker()
    with puzzled.Client(worker.address, retry_for=0.2) as client:
        cases = client.klotski.cases()
        with pytest.raises(puzzled.Error) as raised:
            list(codes_with_fault(cases, worker.kill))
        assert raised.value.code == "UNAVAILABLE"
        with pytest.raises(puzzled.Error, match="cut off"):
            cases.read_all()


def test_full_workers_still_give_the_list(start_worker):
    workers = [start_worker(PUZZLED__LIMITS__JOBS=1) for _ in range(2)]
    with puzzled.Client(*(worker.address for worker in workers)) as client:
        assert digest(batch["common_code"] for batch in client.klotski.cases()) == ALL_CASES


def test_work_is_spread_and_passes_over_a_dead_worker(start_worker, client):
    workers = [start_worker() for _ in range(3)]
    workers[0].kill()
    with puzzled.Client(*(worker.address for worker in workers)) as several:
        assert several.queens.count(12) == 14_200
        assert several.queens.count(12, unique=True) == 1_787
        shard = several.queens.solutions(11, shard=(1, 3)).read_all()
        assert shard == client.queens.solutions(11, shard=(1, 3)).read_all()
        answers = several.batch("count_solutions", [{"n": 6}] * 5000)
        assert [answer["count"] for answer in answers] == [4] * 5000
    assert all("TrackSolutionCount" in worker.log.read_text() for worker in workers[1:])


def test_a_long_count_has_a_bar_and_outlives_a_restart(start_worker, capfd):
    worker = start_worker()
    counts = []
    with puzzled.Client(worker.address, progress=True) as client:
        # A stopped worker makes the count last long enough for a bar, on a machine of any speed.
        worker.send_signal(signal.SIGSTOP)
        counting = threading.Thread(target=lambda: counts.append(client.queens.count(15)))
        counting.start()
        time.sleep(1.5)
        worker.kill()
        worker.wait()
        start_worker(worker.address)
        counting.join()
    assert counts == [2_279_184] and "%|" in capfd.readouterr().err


def test_a_list_that_is_dropped_is_cancelled(start_worker):
    worker = start_worker()
    with puzzled.Client(worker.address) as client:
        client.queens.solutions(24).read_next_batch()
        gc.collect()
        wait_for(lambda: "CANCELLED" in worker.log.read_text())


@pytest.mark.parametrize(
    "work",
    [
        "client.queens.count(27)",
        "client.queens.solutions(30).read_all()",
        "list(client.batch('count_solutions', [{'n': 14}] * 10**7))",
    ],
)
def test_ctrl_c_stops_a_call_and_leaves_the_client_working(work):
    script = f"""if True:
        import os, signal, threading, polars, puzzled
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.siginterrupt(signal.SIGINT, False)
        client = puzzled.Client()
        for _ in range(3):
            try:
                threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
                {work}
            except KeyboardInterrupt:
                print(client.queens.solutions(8).read_all().num_rows)
    """
    assert subprocess.check_output([sys.executable, "-c", script], timeout=120) == b"92\n" * 3


def test_a_client_says_at_once_that_its_own_worker_has_ended():
    with puzzled.Client(retry_for=3600) as client:
        shell = client._workers.local.shell.pid
        subprocess.run(
            f"kill -9 $(cat /proc/{shell}/task/{shell}/children)", shell=True, check=True
        )
        with pytest.raises(puzzled.Error, match="own worker has ended"):
            client.queens.count(8)


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


@pytest.mark.parametrize("end", ["client.close(); input()", "pass", "os.kill(os.getpid(), 9)"])
def test_the_clients_own_worker_stops(end):
    script = "import os, puzzled; client = puzzled.Client(); client.queens.count(8); "
    script += f"print(client._workers.hosts[0][1], flush=True); input(); {end}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], bufsize=0, **pipes) as python:
        port = int(python.stdout.readline())
        assert not is_closed(port)
        python.stdin.write(b"\n")
        wait_for(lambda: is_closed(port))
        python.kill()


def test_a_worker_that_cannot_start_says_why(monkeypatch):
    monkeypatch.setenv("PUZZLED__LIMITS__JOBS", "0")
    with pytest.raises(puzzled.Error, match=r"limits\.jobs"):
        puzzled.Client()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(puzzled.Error, match="not on the path"):
        puzzled.Client()
