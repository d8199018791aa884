"""Runs the tests, compute-sanitizer and the benchmarks on a GPU, and writes one report."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.harness.cases import PAPER
from bench.harness.groups import against_peers, machine
from bench.harness.report import Report, Table
from bench.harness.setup import BENCH, Setup

# Rows that fit in a short visit to a machine. `--filter .` runs the grid too.
USUAL_ROWS = "^(checks|paper|kernels)/"


def commands(setup: Setup, scratch: Path) -> Iterator[tuple[str, list[str]]]:
    on_gpu = setup.device == "cuda"
    if on_gpu:
        yield "card", ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]

    def train(problem: str, recipe: str = "paper") -> list[str]:
        """Two steps and a refinement, on few enough points for the sanitizer."""
        flags = ["--device", setup.device, "--steps", "2", "--out", tempfile.mkdtemp(dir=scratch)]
        flags += ["--recipe", recipe]
        refinement = '{"every": 1, "add": 10, "candidates": 300}'
        changes = ["training.points=300", f"training.refinement={refinement}"]
        changes += ['reference={"exact": {}}']
        return [setup.program(f"locres-{problem}"), *flags, *(f"--set={c}" for c in changes)]

    # The tests take a GPU if one opens, and pass without. This fails if none does.
    yield "training", train("ekdv")
    yield "gauss-newton", train("ekdv", "fast")
    yield "tests", [setup.program("locres-tests")]
    for tool in ("memcheck", "racecheck", "initcheck", "synccheck") if on_gpu else ():
        for problem in PAPER:
            sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]
            yield f"{tool}/{problem}", sanitizer + train(problem)
        yield f"{tool}/gauss-newton", sanitizer + train("ekdv", "fast")


def checks(setup: Setup) -> Table:
    table = Table("checks")
    if setup.device == "cpu":
        table.notes.append("The CPU stood in: no GPU was used, and compute-sanitizer was skipped.")
    environment = setup.environment() | {"LOCRES_TESTS_FOLDER": str(BENCH.parent / "tests")}
    with tempfile.TemporaryDirectory() as scratch:
        for name, command in commands(setup, Path(scratch)):
            if not setup.wants(row := f"checks/{name}"):
                continue
            print(f"running {row}", file=sys.stderr)
            start = time.perf_counter()
            # Through a shell, so that a missing tool is one more failed check.
            run = subprocess.run(
                f"{shlex.join(command)} 2>&1",
                shell=True,
                env=environment,
                stdout=subprocess.PIPE,
                text=True,
            )
            output, seconds = run.stdout.strip(), time.perf_counter() - start
            last_line = output.rpartition("\n")[2]
            table.rows.append(
                {"check": row, "status": run.returncode, "seconds": seconds, "last line": last_line}
            )
            if run.returncode != 0:
                table.failures.append(f"{row}:\n\n```\n{output[-1500:]}\n```")
    return table


def main() -> int:
    parser = argparse.ArgumentParser("gpu-check", description=__doc__)
    Setup.add_flags(parser, device="cuda")
    parser.set_defaults(filter=USUAL_ROWS)
    parser.add_argument("--out", type=Path, help="written as .json and .md")
    flags = parser.parse_args()
    setup = Setup.from_flags(flags)

    report = Report(flags.out or setup.build / "gpu-report")
    report.add(machine())
    report.add(checks(setup))
    for table in against_peers(setup):
        report.add(table)
    print(f"{'FAILED' if report.failed() else 'passed'}: see {report.out.with_suffix('.md')}")
    return report.failed()


if __name__ == "__main__":
    sys.exit(main())
