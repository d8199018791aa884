"""The `kernels` and `files` groups, which are Google Benchmark programs."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.harness.report import Row, Table
from bench.harness.setup import BENCH, Setup, torch_folder

SIDES = ("locres", "libtorch", "tape")


def benchmarks_in(program: str) -> list[str]:
    return subprocess.check_output([program, "--benchmark_list_tests"], text=True).split()


def run_benchmarks(command: list[str], rows: list[str], environment: dict[str, str]) -> list[Row]:
    """Every repetition of each benchmark whose name starts with one of `rows`."""
    with tempfile.NamedTemporaryFile("r") as out:
        flags = [f"--benchmark_filter=^({'|'.join(rows)})(/|$)", f"--benchmark_out={out.name}"]
        subprocess.run(command + flags, env=environment, check=True, capture_output=True, text=True)
        return [run for run in json.load(out)["benchmarks"] if run["run_type"] == "iteration"]


def build_libtorch_module(setup: Setup) -> Path:
    """Against this Python's PyTorch, so that a packed folder suits the machine that it is on."""
    folder = setup.build / "libtorch"
    configure = ["-S", str(BENCH / "kernels/libtorch"), "-B", str(folder), "-G", "Ninja"]
    for flags in ([*configure, f"-DCMAKE_PREFIX_PATH={torch_folder()}"], ["--build", str(folder)]):
        subprocess.run(["cmake", *flags], check=True, stdout=sys.stderr)
    return folder / "liblocres_libtorch.so"


def kernels(setup: Setup) -> Iterator[Table]:
    program = setup.program("locres-kernels")
    names = dict.fromkeys(name.rsplit("/", 2)[0] for name in benchmarks_in(program))
    if not (rows := [name for name in names if setup.wants(name)]):
        return
    table = Table("kernels: microseconds")
    command = [program, setup.device, f"--benchmark_repetitions={setup.rounds}"]
    command += ["--benchmark_min_time=0.02", "--benchmark_enable_random_interleaving=true"]
    try:
        command += [str(build_libtorch_module(setup))] if setup.wants_side("libtorch") else []
    except (OSError, subprocess.CalledProcessError) as error:
        table.failures.append(f"LibTorch was skipped, since its module did not build: {error}")

    print(f"running {len(rows)} kernels", file=sys.stderr)
    try:
        runs = run_benchmarks(command, rows, setup.peer_environment())
    except subprocess.CalledProcessError as error:
        table.failures.append(
            f"locres-kernels ended with {error.returncode}: {error.stderr[-600:]}"
        )
        runs, rows = [], []
    samples = defaultdict(list)
    for run in runs:
        row, side, _ = run["name"].rsplit("/", 2)
        if not run.get("error_occurred"):
            samples[row, side].append(run["real_time"])
        elif (failure := f"{row}, {side}: {run['error_message']}") not in table.failures:
            table.failures.append(failure)
    for row in rows:
        times = {side: median(samples[row, side]) for side in SIDES if (row, side) in samples}
        others = [side for side in times if side != "locres" and "locres" in times]
        ratios = {f"× {side}": times[side] / times["locres"] for side in others}
        table.rows.append({"case": row, **times, **ratios})
    yield table


def files(setup: Setup) -> Iterator[Table]:
    """Reading tables, evaluating equations and predicting. These have no peer."""
    program = setup.program("locres-bench")
    names = [name for name in benchmarks_in(program) if not name.startswith("dense/")]
    if not (rows := [name for name in names if setup.wants(f"files/{name}")]):
        return
    table = Table("files")
    for run in run_benchmarks([program], rows, setup.environment()):
        counters: Row = {
            key: run[key] for key in ("bytes_per_second", "percent_of_step") if key in run
        }
        time = {"time": run["real_time"], "unit": run["time_unit"]}
        table.rows.append({"case": f"files/{run['name']}", **time, **counters})
    yield table
