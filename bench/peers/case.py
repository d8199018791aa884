"""The weights, points and settings that `locres-step --export` wrote."""

import json
import math
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from bench.peers.equations import EQUATIONS, Arrays


class Case:
    def __init__(self, problem: str, folder: Path) -> None:
        self.equations = EQUATIONS[problem]
        self.settings = json.loads((folder / "case.json").read_text())
        self.dtype = {"f32": "float32", "f64": "float64"}[self.settings["precision"]]
        self.axes = "".join(self.settings["domain"])
        lower, upper = np.array(list(self.settings["domain"].values())).T
        self.slopes: list[float] = (2 / (upper - lower)).tolist()

        self.weights: Arrays = {}
        self.batch: Arrays = {}  # "points/TERM", and "targets/TERM" for a misfit
        for key, array in load_file(folder / "case.safetensors").items():
            kind, name = key.split("/")
            if kind == "weights":
                self.weights[name] = array.astype(self.dtype)
            else:
                self.add_points(name, array, (lower + upper) / 2)

    def add_points(self, term: str, rows: np.ndarray, centre: np.ndarray) -> None:
        """Targets are computed once, and points are centred while they are still float64."""
        points, columns = np.hsplit(rows, [len(self.axes)])
        self.batch[f"points/{term}"] = (points - centre).astype(self.dtype)
        if term == "data":  # each value is followed by a flag for whether it was observed
            self.batch["targets/data"] = columns[:, ::2].astype(self.dtype)
        elif term != "residual" and self.equations.conditions:
            targets = np.stack(self.equations.conditions(*points.T), axis=1)
            self.batch[f"targets/{term}"] = targets.astype(self.dtype)

    @property
    def inside(self) -> str:
        """The term whose points the equations hold at."""
        return "residual" if "points/residual" in self.batch else "data"

    def rate(self, parameter: str) -> float:
        return float(self.settings["delta_rate" if parameter == "delta" else "rate"])

    def chunks(self, points: int) -> Arrays:
        """The batch in equal parts along a new first axis, each with `points` or more inside.

        Every set is split alike, so the loss is the mean of the parts' losses.
        """
        common = math.gcd(*map(len, self.batch.values()))
        most = max(1, len(self.batch[f"points/{self.inside}"]) // points)
        count = max(n for n in range(1, most + 1) if common % n == 0)
        return {key: a.reshape(count, -1, a.shape[1]) for key, a in self.batch.items()}
