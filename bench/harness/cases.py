"""The problems that are raced, and the peers that race."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness.setup import BENCH, Setup

PAPER = ("ekdv", "burgers", "wake")
WHOLE = 0


def exact_burgers_grid(setup: Setup, scratch: Path) -> Path:
    """The program computes it in place of the paper's file, and leaves it in its run folder."""
    out = tempfile.mkdtemp(dir=scratch)
    command = [
        setup.program("locres-burgers"),
        "--recipe",
        "paper",
        "--steps",
        "0",
        "--device",
        "cpu",
        "--out",
        out,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return Path(out, "cole_hopf.csv")


@dataclass(frozen=True)
class Case:
    name: str
    problem: str = "viscous"
    change: str = ""  # KEY=JSON
    only_avx2: bool = False
    rivals: str = ""  # a regular expression for the peers that can be the fastest
    chunks: tuple[int, ...] = (WHOLE,)  # how many points a peer may take at a time

    def command(self, setup: Setup, scratch: Path) -> list[str]:
        """That starts our side."""
        folder = BENCH.parent / "experiments" if self.problem in PAPER else BENCH
        file = folder / "problems" / f"{self.problem}.json"
        command = [setup.program("locres-step"), str(file), "--device", setup.device]
        if self.problem == "burgers":
            source = json.dumps(str(exact_burgers_grid(setup, scratch)))
            for key in ("data[0]", "reference"):
                command += ["--set", f"{key}.file={source}", "--set", f"{key}.columns={{}}"]
        command += ["--set", self.change] if self.change else []
        return command + (["--simd", "avx2"] if self.only_avx2 else [])


PAPER_CASES = [
    Case("paper/ekdv", "ekdv"),
    Case("paper/burgers", "burgers"),
    Case("paper/wake", "wake", chunks=(WHOLE, 1000)),
]

# Compiling takes PyTorch most of a minute a case, so it races only where its libraries could win.
JAX, COMPILERS = "jax taylor", "jax taylor|torch compiled"


def grid_case(name: str, change: str = "", rivals: str = JAX, **others: Any) -> Case:
    return Case(f"grid/{name}", change=change, rivals=rivals, **others)


# Each changes one thing in the base.
GRID_CASES = [
    grid_case("base", rivals=COMPILERS),
    *(grid_case(f"width-{n}", f"model.width={n}") for n in (12, 20, 30, 50, 100)),
    *(grid_case(f"width-{n}", f"model.width={n}", COMPILERS) for n in (256, 512)),
    *(grid_case(f"points-1e{k}", f"training.points=1e{k}") for k in (2, 3)),
    *(grid_case(f"points-1e{k}", f"training.points=1e{k}", chunks=(WHOLE, 2000)) for k in (4, 5)),
    grid_case("points-1e6", "training.points=1e6", chunks=(10_000,)),  # whole, it needs gigabytes
    *(grid_case(f"model-{kind}", f"model.kind={kind}") for kind in ("resnet", "rbf", "pinn")),
    grid_case("float64", "training.precision=f64", COMPILERS),
    grid_case("fourth-order", problem="plate"),
    grid_case("avx2", rivals=COMPILERS, only_avx2=True),
]

# For each peer, the flags of each way to run it. The fastest way counts.
CPU_PEERS = {
    "jax taylor": ["jax --taylor --looped"],
    "jax nested": ["jax --looped"],
    "torch compiled": ["torch --taylor --compiled"],
    "torch nested": ["torch"],
    "deepxde": ["deepxde"],
}
GPU_PEERS = {
    "jax taylor": ["jax --taylor", "jax --taylor --stacked", "jax --taylor --stacked --looped"],
    "jax nested": ["jax"],
    "torch compiled": ["torch --taylor --stacked --compiled --graphed"],
    "torch graphed": ["torch --graphed"],
    "torch nested": ["torch"],
    "deepxde": ["deepxde"],
}


def entrants(case: Case, setup: Setup) -> Iterator[tuple[str, str]]:
    """Each peer that races this case, with each of its ways."""
    on_cpu = setup.device == "cpu"
    for side, ways in (CPU_PEERS if on_cpu else GPU_PEERS).items():
        # Which peers can win is known only for the CPU.
        can_win = setup.all_peers or not on_cpu or re.search(case.rivals, side)
        if not (can_win and setup.wants_side(side)):
            continue
        # Chunks keep fused loops in cache. Nested derivatives stay as their users write them.
        for flags in ways:
            for chunk in case.chunks if on_cpu and "--taylor" in flags else [WHOLE]:
                yield side, flags if chunk == WHOLE else f"{flags} --chunk {chunk}"
