"""Draws each side's step time on the paper's problems, from the JSON file of `./run bench`."""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure

from bench.harness.race import ONE_THREAD, OURS
from bench.harness.report import cell


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path, help="a .png or .svg file")
    flags = parser.parse_args()
    rows = json.loads(flags.results.read_text())["paper: milliseconds a step"]["rows"]

    figure = Figure(figsize=(3.4 * len(rows) + 1, 2.6), layout="constrained")
    panels = figure.subplots(1, len(rows), sharey=True, squeeze=False)[0]
    for axes, row in zip(panels, rows, strict=True):
        times = {side: ms for side, ms in row.items() if side not in ("case", ONE_THREAD)}
        colours = ["tab:blue" if side == OURS else "silver" for side in times]
        bars = axes.barh(list(times), list(times.values()), color=colours)
        axes.bar_label(bars, [cell(ms) for ms in times.values()], padding=3)
        axes.set(title=row["case"].removeprefix("paper/"), xlabel="milliseconds a step")
        axes.margins(x=0.2)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.savefig(flags.chart, dpi=150, metadata={"Date": None})


if __name__ == "__main__":
    main()
