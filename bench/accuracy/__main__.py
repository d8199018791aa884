"""Trains each case with several seeds, and tabulates the medians. Finished runs are kept."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

from tabulate import tabulate

from bench.accuracy.allen_cahn import resolved_errors
from bench.accuracy.cases import BUILD, CASES
from bench.accuracy.chart import draw
from bench.accuracy.runs import Run, columns_of, read_run, train

WITH_PEER = ("paper/ekdv", "public/burgers_by_default", "tuning/poisson")


def row_of(name: str, runs: list[Run], peer: Path) -> dict[str, str]:
    errors = [run.error for run in runs]
    row = {
        "case": name,
        "error": f"{median(errors):.1e}",
        "worst seed": f"{max(errors):.1e}",
        "seconds": f"{median(run.seconds for run in runs):.3g}",
        "slowest": f"{max(run.seconds for run in runs):.3g}",
        "ended": ", ".join(sorted({run.ending for run in runs})),
        "unknowns": ", ".join(
            f"{unknown} {median(run.unknowns[unknown] for run in runs):.2g}%"
            for unknown in runs[0].unknowns
        ),
    }
    if peer.exists():
        seconds, error = columns_of(peer).values()
        row["DeepXDE"] = f"{error[-1]:.1e} in {seconds[-1]:.0f} s"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run accuracy", description=__doc__)
    parser.add_argument("--filter", default="", help="the cases to run, by regular expression")
    parser.add_argument("--data", type=Path, help="the public data; without it, fewer cases run")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peer-seconds", type=float, default=80, help="DeepXDE's; 0 for none")
    parser.add_argument("--programs", type=Path, default=BUILD / "bin")
    parser.add_argument("--out", type=Path, default=BUILD / "accuracy")
    flags = parser.parse_args()

    results, rows, notes = {}, [], []
    for case in CASES:
        if not re.search(flags.filter, case.name) or (case.needs_data and not flags.data):
            continue
        folders = [flags.out / case.name / f"seed-{seed + 1}" for seed in range(flags.seeds)]
        for seed, folder in enumerate(folders, 1):
            train(case, seed, folder, flags.programs, flags.data)
        peer = flags.out / case.name / "deepxde.csv"
        if case.name in WITH_PEER and flags.peer_seconds > 0 and not peer.exists():
            command = ["-m", "bench.accuracy.in_deepxde", case.name, folders[0], flags.peer_seconds]
            environment = {**os.environ, "DDE_BACKEND": "pytorch"}
            subprocess.run([sys.executable, *map(str, command)], check=True, env=environment)
        results[case.name] = [read_run(case, folder) for folder in folders]
        rows.append(row_of(case.name, results[case.name], peer))
        print(*rows[-1].values(), sep="  ", file=sys.stderr)
        if case.name == "public/allen_cahn":
            notes.append(resolved_errors(folders))
    if not rows:
        parser.error("no case matches; some need --data")
    print(tabulate(rows, "keys", "github", disable_numparse=True), *notes, sep="\n\n")
    draw(results, flags.out)


if __name__ == "__main__":
    main()
