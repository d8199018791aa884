"""Three of the cases in DeepXDE, on PyTorch in float64: Adam, and then L-BFGS until time is up.

Run as: python -m bench.accuracy.in_deepxde CASE RUN_FOLDER SECONDS. Our run's prediction.csv gives
the reference. The curve goes to deepxde.csv beside that folder.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import deepxde as dde
import numpy as np
import torch

from bench.accuracy.runs import Array, columns_of

ADAM_SHARE = 0.25  # of the time


def derivative(u: Any, points: Any, *axes: int) -> Any:
    for axis in axes:
        u = dde.grad.jacobian(u, points, j=axis)
    return u


def in_time(half_width: float, equation: Callable[..., Any], known: Callable[..., Array]) -> Any:
    """With the numbers of points in DeepXDE's own example of Burgers' equation."""
    line = dde.geometry.Interval(-half_width, half_width)
    domain = dde.geometry.GeometryXTime(line, dde.geometry.TimeDomain(0, 1))
    conditions = [
        kind(domain, known, lambda _, is_on: is_on) for kind in (dde.icbc.DirichletBC, dde.icbc.IC)
    ]
    return dde.data.TimePDE(domain, equation, conditions, 2540, 80, 160)


def burgers() -> Any:
    def equation(p: Any, u: Any) -> Any:
        return derivative(u, p, 1) + u * derivative(u, p, 0) - 0.01 / np.pi * derivative(u, p, 0, 0)

    return in_time(1, equation, lambda p: -np.sin(np.pi * p[:, :1]))


def ekdv() -> Any:
    def equation(p: Any, u: Any) -> Any:
        advection = (0.04 + u - u**2) * derivative(u, p, 0)
        return derivative(u, p, 1) + advection + derivative(u, p, 0, 0, 0)

    def wave(p: Array) -> Any:
        return 2.4 / (2 + np.cosh(0.2 * (p[:, :1] - 0.2 * p[:, 1:])) ** 2)

    return in_time(50, equation, wave)


def poisson() -> Any:
    def equation(p: Any, u: Any) -> Any:
        wave = torch.sin(3 * np.pi * p[:, :1]) * torch.sin(2 * np.pi * p[:, 1:])
        return (derivative(u, p, 0, 0) + derivative(u, p, 1, 1)) / (13 * np.pi**2) + wave

    square = dde.geometry.Rectangle([0, 0], [1, 1])
    edge = dde.icbc.DirichletBC(square, lambda p: p[:, :1] * p[:, 1:], lambda _, is_on: is_on)
    return dde.data.PDE(square, equation, edge, 1200, 200)


PROBLEMS = {"paper/ekdv": ekdv, "public/burgers_by_default": burgers, "tuning/poisson": poisson}


def main(case: str, run: Path, seconds: float) -> None:
    dde.config.set_default_float("float64")
    dde.config.set_random_seed(1)
    columns = columns_of(run / "prediction.csv")
    points, reference = np.column_stack(list(columns.values())[:2]), columns["reference:u"]
    size = np.std(reference) if case.startswith("tuning") else np.sqrt(np.mean(reference**2))

    network = dde.nn.FNN([2, 20, 20, 20, 1], "tanh", "Glorot normal")
    lower, upper = (torch.as_tensor(end(points, axis=0)) for end in (np.min, np.max))
    network.apply_feature_transform(lambda p: 2 * (p - lower) / (upper - lower) - 1)
    model = dde.Model(PROBLEMS[case](), network)
    curve = [(0.0, np.nan)]

    def train(steps: int | None) -> None:
        start = time.perf_counter()
        model.train(iterations=steps, display_every=10**9, verbose=0)
        spent = curve[-1][0] + time.perf_counter() - start
        curve.append(
            (spent, np.sqrt(np.mean((model.predict(points)[:, 0] - reference) ** 2)) / size)
        )

    model.compile("adam", lr=2e-3, verbose=0)
    while curve[-1][0] < ADAM_SHARE * seconds:
        train(250)
    # Its tolerances would end L-BFGS early. Each call takes 1,000 more steps.
    dde.optimizers.set_LBFGS_options(ftol=0, gtol=0, maxiter=1000)
    model.compile("L-BFGS", verbose=0)
    while curve[-1][0] < seconds:
        train(None)
    np.savetxt(
        run.parent / "deepxde.csv", curve[1:], delimiter=",", header="seconds,error", comments=""
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]))
