"""How often the truth lies within one and two standard errors, over seeds of the noise."""

import argparse
import json
import math
from pathlib import Path

import numpy as np
from tabulate import tabulate

from bench.accuracy.cases import BUILD, HERE, Case
from bench.accuracy.runs import train


def with_noisy_gauge(problem: str, points: int) -> tuple[str, ...]:
    noise = ("--set=conditions.2.noise=0.05", f"--set=conditions.2.points={points}")
    return ("locres", "train", str(HERE / problem), *noise)


CASES = [
    (
        Case("diffusivity", with_noisy_gauge("tuning/unknown_diffusivity.json", 30)),
        {"alpha": 9.7e-5},
    ),
    (
        Case("transport", with_noisy_gauge("held_out/unknown_transport.json", 100)),
        {"v": 0.4, "D": 5},
    ),
    (
        Case("burgers", ("locres-burgers", "--noise=0.05")),
        {"lambda1": 1, "lambda2": 0.01 / math.pi},
    ),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--programs", type=Path, default=BUILD / "bin")
    parser.add_argument("--out", type=Path, default=BUILD / "accuracy/coverage")
    flags = parser.parse_args()

    rows = []
    for case, truths in CASES:
        fits = []
        for seed in range(1, flags.seeds + 1):
            folder = flags.out / case.name / f"seed-{seed}"
            train(case, seed, folder, flags.programs, Path())
            fits.append(json.loads((folder / "summary.json").read_text())["unknowns"])
        fits = [fit for fit in fits if all("standard_error" in entry for entry in fit.values())]
        for name, truth in truths.items():
            z = np.array(
                [(fit[name]["value"] - truth) / fit[name]["standard_error"] for fit in fits]
            )
            within = [f"{np.sum(abs(z) < k)} of {len(z)}" for k in (1, 2)]
            rows.append([f"{case.name}: {name}", *within, f"{np.mean(z):.2f}", f"{np.std(z):.2f}"])
    print(tabulate(rows, ["unknown", "within 1", "within 2", "mean z", "deviation of z"], "github"))


if __name__ == "__main__":
    main()
