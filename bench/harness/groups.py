"""Every group of benchmarks, in the order that they run."""

import os
import platform
from collections.abc import Iterator
from pathlib import Path

from bench.harness.dense import dense
from bench.harness.kernels import files, kernels
from bench.harness.report import Table
from bench.harness.resources import resources
from bench.harness.setup import Setup, cores
from bench.harness.steps import grid, paper


def machine() -> Table:
    name = Path("/proc/cpuinfo").read_text().partition("model name")[2].partition("\n")[0]
    row = {"processor": name.strip("\t: ") or platform.machine(), "cores used": len(cores())}
    return Table("machine", [row | {"load before": os.getloadavg()[0]}])


def against_peers(setup: Setup) -> Iterator[Table]:
    for group in (paper, kernels, grid):
        yield from group(setup)


def everything(setup: Setup) -> Iterator[Table]:
    yield from against_peers(setup)
    if setup.device == "cpu":
        yield from resources(setup)
        yield from files(setup)
        yield from dense(setup)
