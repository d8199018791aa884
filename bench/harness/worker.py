"""A side of a race, in its own process. bench/step/main.cpp describes the requests."""

import json
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from bench.harness.setup import BENCH


class WorkerError(RuntimeError):
    pass


class Worker:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.errors = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            command,
            env=environment,
            cwd=BENCH.parent,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()
        self.errors.close()

    @cached_property
    def introduction(self) -> Any:
        """Waits until it is ready."""
        return self.read()

    def ask(self, request: str) -> Any:
        assert self.introduction and self.process.stdin
        print(request, file=self.process.stdin, flush=True)
        return self.read()

    def step_seconds(self, count: int) -> float:
        return float(self.ask(f"steps {count}")) / count

    def peak_resident_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])

    def read(self) -> Any:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return json.loads(line)
        status = self.process.wait()
        self.errors.seek(0)
        raise WorkerError(f"it ended with status {status}: {self.errors.read()[-600:].strip()}")
