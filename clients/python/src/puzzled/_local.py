"""A worker of the client's own."""

import json
import os
import shutil
import subprocess
import threading
from collections import deque

from puzzled.errors import Error

# The shell stops the worker when its own input ends, so even a killed Python leaves none behind.
SCRIPT = '"$0" serve --listen 127.0.0.1:0 & exec 2>/dev/null; read -r _; kill $!; wait'
# Settings for ports and TLS are meant for some other worker.
KEPT = ("PUZZLED__LIMITS__", "PUZZLED__KLOTSKI__", "PUZZLED__SERVER__THREADS")


class LocalWorker:
    def __init__(self) -> None:
        program = shutil.which("puzzled")
        if program is None:
            advice = "install it with `cargo install`, or give the address of a worker"
            raise Error(f"the command puzzled is not on the path: {advice}", "UNAVAILABLE")
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("PUZZLED__") or name.startswith(KEPT)
        }
        self.shell = subprocess.Popen(
            ["sh", "-c", SCRIPT, program],
            env=variables | {"PUZZLED__LOG__FORMAT": "json", "PUZZLED__DRAIN__FINISH": "0s"},
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Ctrl-C is to stop a call, and not the worker.
            start_new_session=True,
        )
        assert self.shell.stderr
        line = self.shell.stderr.readline().decode(errors="replace")
        # Set when the worker has ended.
        self.last_line: str | None = None
        threading.Thread(target=self.follow_log, daemon=True).start()
        if '"listening"' not in line:
            self.stop()
            raise Error(f"the worker did not start: {line.strip()}", "UNAVAILABLE")
        self.address: str = json.loads(line)["address"]

    def follow_log(self) -> None:
        assert self.shell.stderr
        with self.shell.stderr as log:
            self.last_line = b"".join(deque(log, maxlen=1)).decode(errors="replace").strip()

    def stop(self) -> None:
        assert self.shell.stdin
        # Closing alone would not do, if a forked child holds the pipe too.
        with self.shell.stdin as pipe:
            pipe.write(b"\n")
        self.shell.wait()
