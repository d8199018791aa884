"""The `resources` group: memory, start-up, and what a run spends beside its steps. CPU only."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.harness.cases import PAPER, Case
from bench.harness.race import steps_in_a_turn
from bench.harness.report import Row, Table
from bench.harness.setup import Setup
from bench.harness.sizes import tenfold
from bench.harness.worker import Worker

MB = 1e6


def scaling(setup: Setup, scratch: Path) -> Iterator[Row]:
    for points in (10**k for k in range(4, 8)):
        command = Case("", change=f"training.points={points}").command(setup, scratch)
        with Worker(command, setup.environment()) as worker:
            count = steps_in_a_turn(worker)
            seconds = median(worker.step_seconds(count) for _ in range(3))
            resident = worker.peak_resident_bytes()
            held = worker.introduction["point_bytes"]
        yield {
            "points": points,
            "peak resident MB": resident / MB,
            "points MB": held / MB,
            "beyond them MB": (resident - held) / MB,
            "ns a point": 1e9 * seconds / points,
        }


def ekdv_command(setup: Setup, scratch: Path, steps: int) -> list[str]:
    flags = ["--device", "cpu", "--steps", str(steps), "--out", tempfile.mkdtemp(dir=scratch)]
    flags += ["--recipe", "paper"]
    return [setup.program("locres-ekdv"), *flags]


def resident(setup: Setup, scratch: Path) -> Iterator[Row]:
    """All five refinements, the logs, the scoring and the files, with fewer steps between them."""
    command = ekdv_command(setup, scratch, steps=300)
    for change in ("start=50", "end=80", "every=6"):
        command += ["--set", f"training.refinement.{change}"]
    # A child of Python would inherit Python's own high-water mark.
    run = subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True, text=True)
    yield {"run": "EKdV, 300 steps", "peak resident MB": 1024 * int(run.stderr.split()[-1]) / MB}


def seconds_until(command: list[str], text: str) -> float:
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        next(line for line in process.stdout if text in line)
        seconds = time.perf_counter() - start
        process.communicate()
    return seconds


def startup(setup: Setup, scratch: Path) -> Iterator[Row]:
    milestones = {
        "has chosen its device": "device:",
        "has drawn its points": "points:",
        "has planned, evaluated and logged step 0": "step 0/",
    }
    for milestone, text in milestones.items():
        tries = [seconds_until(ekdv_command(setup, scratch, 1), text) for _ in range(setup.rounds)]
        yield {"until locres-ekdv": milestone, "ms": 1e3 * median(tries)}


def overheads(setup: Setup, scratch: Path) -> Iterator[Row]:
    for problem in PAPER:
        command = Case("", problem).command(setup, scratch)
        with Worker(command, setup.environment()) as worker:
            parts = worker.ask("overheads")
        whole = sum(parts.values())
        shares = {f"{part} %": 100 * parts[part] / whole for part in parts if part != "steps"}
        yield {
            "problem": problem,
            "projected run s": whole,
            **shares,
            "all %": sum(shares.values()),
        }


def training_seconds(setup: Setup, scratch: Path, line: str, copies: int = 1) -> float:
    """Of the slowest, of that many runs side by side."""
    program, *flags = line.split()
    command = [setup.program(program), *flags, "--device=cpu", "--quiet", "--out"]
    folders = [tempfile.mkdtemp(dir=scratch) for _ in range(copies)]
    quiet = subprocess.DEVNULL
    for run in [subprocess.Popen([*command, f], stdout=quiet, stderr=quiet) for f in folders]:
        if run.wait() != 0:
            raise subprocess.CalledProcessError(run.returncode, run.args)
    return max(float(json.loads(Path(f, "summary.json").read_text())["seconds"]) for f in folders)


SHORT_RUNS = {
    "locres-ekdv --recipe paper": 100,
    "locres-burgers --recipe paper": 200,
    "locres-burgers --recipe paper --model pinn": 500,
    "locres-ekdv": 40,
}


def checkpoints(setup: Setup, scratch: Path) -> Iterator[Row]:
    for run, steps in SHORT_RUNS.items():
        line = f"{run} --steps {steps} --checkpoint-every"
        never, always = (training_seconds(setup, scratch, f"{line} {every}") for every in (1e9, 0))
        seconds = (always - never) / steps
        yield {"run": run, "ms each": 1e3 * seconds, "% of 3 s": 100 * seconds / 3}


def sharing(setup: Setup, scratch: Path) -> Iterator[Row]:
    for run, steps in SHORT_RUNS.items():
        line = f"{run} --steps {steps}"
        ratios = [
            training_seconds(setup, scratch, line, 2) / training_seconds(setup, scratch, line)
            for _ in range(3)
        ]
        yield {"run": run, "two at once ÷ one alone": median(ratios)}


def resources(setup: Setup) -> Iterator[Table]:
    for measure in (scaling, resident, startup, overheads, checkpoints, sharing, tenfold):
        if setup.wants(name := f"resources/{measure.__name__}"):
            with tempfile.TemporaryDirectory() as scratch:
                yield Table(name, list(measure(setup, Path(scratch))))
