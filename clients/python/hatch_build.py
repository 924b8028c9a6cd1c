"""Generates the stubs `puzzled.v1` while a wheel is built, so that no user needs protoc."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Stubs(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # A source distribution has its own copy.
        protos = root / "proto" if (root / "proto").is_dir() else root.parents[1] / "proto"
        stubs = root / "src/puzzled/v1"
        shutil.rmtree(stubs, ignore_errors=True)
        outputs = [f"--{kind}_out=src" for kind in ("python", "grpc_python", "mypy", "mypy_grpc")]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{protos}", *outputs]
        subprocess.run([*protoc, *protos.rglob("*.proto")], cwd=root, check=True)
        (stubs / "__init__.py").touch()
        build_data["artifacts"].append("/src/puzzled/v1")
