"""Starts a worker as the README says, and holds the pages' `console` blocks to what they show.

Two things differ from a reader's run. The command is the one that the tests have built,
and the worker is on a free port. Run it from the root, with grpcurl on the path and
the Python package installed. The pages' `python` blocks must run without an error.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PAGES = [
    "README.md",
    "docs/api.md",
    "docs/puzzles.md",
    "docs/clients.md",
    "docs/library.md",
    "docs/browsers.md",
]
PYTHON_PAGES = ["README.md", "docs/python.md"]
SHOWN_ADDRESSES = {"address": "127.0.0.1:50051", "web": "127.0.0.1:8080"}
# Seconds. A command may have to compile first.
TIMEOUT = 1200
# A busy machine may cut even a short stream into more responses than a page shows.
TRIES = 3
# A command goes on past a line's end within quotes or after a backslash.
EXAMPLE = re.compile(r"^\$ ((?:'[^']*'|\\\n|[^'\n])+)\n(.*?)(?=^\$ |\Z)", re.MULTILINE | re.DOTALL)


class Example(NamedTuple):
    page: str
    command: str
    shown: str


def blocks(page: str, language: str) -> list[str]:
    return re.findall(
        rf"^```{language}\n(.*?)^```$", Path(page).read_text(), re.MULTILINE | re.DOTALL
    )


def examples(page: str) -> list[Example]:
    text = "".join(blocks(page, "console"))
    found = [Example(page, *match) for match in EXAMPLE.findall(text)]
    if not found or EXAMPLE.sub("", text):
        sys.exit(f"{page} has no examples, or one that cannot be read")
    return found


def python_examples(page: str) -> list[Example]:
    """A page's blocks are one program, and a comment after a `print` is what that prints."""
    program = "".join(blocks(page, "python"))
    shown = "".join(re.findall(r"^ *print\(.*\)  # (.*\n)", program, re.MULTILINE))
    if not shown:
        sys.exit(f"{page} has no Python that prints")
    return [Example(page, f"python3 - <<'END'\n{program}END", shown)]


def methods() -> Iterator[str]:
    for proto in sorted(Path("proto").rglob("*.proto")):
        for service, body in re.findall(
            r"^service (\w+) {(.*?)^}", proto.read_text(), re.MULTILINE | re.DOTALL
        ):
            for method in re.findall(r"^\s*rpc (\w+)", body, re.MULTILINE):
                yield f"puzzled.v1.{service}/{method}"


def in_dev_profile(command: str) -> str:
    return command.replace("cargo run --release --", "target/debug/puzzled").replace(
        "target/release/", "target/debug/"
    )


@contextmanager
def worker(command: str) -> Generator[dict[str, str]]:
    """Gives the worker's own address for each that the pages show."""
    with tempfile.NamedTemporaryFile() as log:
        environment = os.environ | {
            f"PUZZLED__SERVER__{port}": "127.0.0.1:0" for port in ("LISTEN", "WEB_LISTEN")
        }
        process = subprocess.Popen(in_dev_profile(command).split(), env=environment, stderr=log)
        try:
            deadline = time.monotonic() + TIMEOUT
            while True:
                text = Path(log.name).read_text()
                if listening := re.search(
                    r"listening address=(?P<address>\S+) web=(?P<web>\S+) ", text
                ):
                    break
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"`{command}` started no worker:\n{text}")
                time.sleep(0.1)
            yield {shown: listening[name] for name, shown in SHOWN_ADDRESSES.items()}
        finally:
            process.terminate()
            process.wait()


def output(example: Example, addresses: dict[str, str]) -> str:
    command = in_dev_profile(example.command)
    for shown, address in addresses.items():
        command = command.replace(shown, address)
    return subprocess.run(
        ["bash", "-c", command],
        env=os.environ | {"PATH": f"{Path.cwd()}/target/debug:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
        check=False,
    ).stdout


def matches(example: Example, printed: str) -> bool:
    """Spacing is free in the output of grpcurl and curl. `"…"` stands for any string, and `…` for any text."""
    shown = example.shown
    if example.command.startswith(("grpcurl", "curl")):
        shown, printed = "".join(shown.split()), "".join(printed.split())
    pattern = re.escape(shown).replace('"…"', '"[^"]+"').replace("…", ".*")
    return re.fullmatch(pattern, printed, re.DOTALL) is not None


def fault(example: Example, addresses: dict[str, str]) -> str | None:
    for _ in range(TRIES):
        if matches(example, printed := output(example, addresses)):
            return None
    return f"{example.page}:\n$ {example.command}\n{example.shown}but it prints:\n{printed}"


def main() -> None:
    start, test = (block.strip() for block in blocks("README.md", "sh"))
    # The worker's ports are set below.
    start = start.removeprefix(f"PUZZLED__SERVER__WEB_LISTEN={SHOWN_ADDRESSES['web']} ")
    faults = []
    if f"step_tests() {{ {test}; }}" not in Path(".ci/run").read_text():
        faults.append(f".ci/run does not run the README's `{test}`")

    everything = [example for page in PAGES for example in examples(page)]
    everything += [example for page in PYTHON_PAGES for example in python_examples(page)]
    answered = [e for e in everything if e.page == "docs/api.md" and "ERROR:" not in e.shown]
    called = {example.command.split()[-1] for example in answered}
    faults += [f"docs/api.md has no example of {name}" for name in methods() if name not in called]

    with worker(start) as addresses:
        faults += filter(None, (fault(example, addresses) for example in everything))
    if faults:
        sys.exit("\n\n".join(faults))
    print(f"{len(everything)} commands print what the pages show, for {len([*methods()])} methods")


if __name__ == "__main__":
    main()
