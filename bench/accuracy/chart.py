"""Error against seconds, in a panel for each case."""

import math
from pathlib import Path

from matplotlib.figure import Figure

from bench.accuracy.runs import Run, columns_of

COLUMNS = 6


def draw(results: dict[str, list[Run]], folder: Path) -> None:
    rows = math.ceil(len(results) / COLUMNS)
    figure = Figure(figsize=(2.2 * COLUMNS, 1.7 * rows + 0.6), layout="constrained")
    panels = figure.subplots(rows, COLUMNS, sharex=True, sharey=True, squeeze=False).ravel()
    for panel, (name, runs) in zip(panels, results.items(), strict=False):
        for run in runs:
            panel.loglog(*run.curve, color="C0", linewidth=1)
        if (peer := folder / name / "deepxde.csv").exists():
            panel.loglog(*columns_of(peer).values(), color="C3", linewidth=1)
        panel.set_title(name, fontsize=9)
        panel.set(xlim=(0.1, 1000), ylim=(1e-9, 30))
        panel.set_xticks([1, 10, 100], ["1", "10", "100"])
        panel.tick_params(labelbottom=True, labelsize=8)
        panel.grid(alpha=0.3)
    for panel in panels[len(results) :]:
        panel.set_axis_off()
    figure.supxlabel("seconds (blue: each seed of locres; red: DeepXDE)")
    figure.supylabel("error")
    figure.savefig(folder / "accuracy.png", dpi=90)
