"""The problems that are raced, and the peers that race."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.harness.setup import BENCH, Setup

PAPER = ("ekdv", "burgers", "wake")


def exact_burgers_grid(setup: Setup, scratch: Path) -> Path:
    """The program computes it in place of the paper's file, and leaves it in its run folder."""
    out = tempfile.mkdtemp(dir=scratch)
    command = [setup.program("locres-burgers"), "--steps", "0", "--device", "cpu", "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    return Path(out, "cole_hopf.csv")


@dataclass(frozen=True)
class Case:
    name: str
    problem: str = "viscous"
    change: str = ""  # KEY=JSON
    only_avx2: bool = False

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


PAPER_CASES = [Case(f"paper/{problem}", problem) for problem in PAPER]

# Each changes one thing in the base.
GRID_CASES = [
    Case("grid/base"),
    *(Case(f"grid/width-{n}", change=f"model.width={n}") for n in (12, 20, 30, 50, 100, 256, 512)),
    *(Case(f"grid/points-1e{k}", change=f"training.points=1e{k}") for k in range(2, 7)),
    *(Case(f"grid/model-{m}", change=f"model.kind={m}") for m in ("resnet", "rbf", "pinn")),
    Case("grid/float64", change="training.precision=f64"),
    Case("grid/fourth-order", "plate"),
    Case("grid/avx2", only_avx2=True),
]


def peers(case: Case, device: str) -> dict[str, list[str]]:
    """For each peer, the flags of each way to run it. The fastest way counts."""
    import os
    return {w: [w] for w in os.environ["WAYS"].split(",")}
