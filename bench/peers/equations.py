"""The benchmarks' problems, written by hand as a user of any framework would write them."""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # of NumPy, PyTorch or JAX
Arrays = dict[str, Array]


@dataclass(frozen=True)
class Equations:
    # What the residuals read: derivatives, such as "xx", or sums of them, such as "xx+yy".
    streams: tuple[str, ...]
    # From the array library, the weights, and the streams of each field.
    residuals: Callable[..., list[Array]]
    # From the coordinates, each field's value where a condition holds.
    conditions: Callable[..., list[Array]] | None = None


def ekdv(xp: ModuleType, weights: Arrays, u: Arrays) -> list[Array]:
    return [u["t"] + (0.04 + u[""] - u[""] ** 2) * u["x"] + u["xxx"]]


def solitary_wave(x: Array, t: Array) -> list[Array]:
    return [0.8 / (2 / 3 + np.cosh(0.2 * (x - 0.2 * t)) ** 2 / 3)]


def burgers(xp: ModuleType, weights: Arrays, u: Arrays) -> list[Array]:
    advection, viscosity = weights["lambda1"], xp.exp(weights["log_lambda2"])
    return [u["t"] + advection * u[""] * u["x"] - viscosity * u["xx"]]


WIND, DIAMETER, NU = 8, 126, 1.5e-5


def wake(xp: ModuleType, weights: Arrays, u: Arrays, v: Arrays) -> list[Array]:
    forces = [f["t"] + u[""] * f["x"] + v[""] * f["y"] - NU * f["xx+yy"] for f in (u, v)]
    return [DIAMETER / WIND**2 * f for f in forces] + [DIAMETER / WIND * (u["x"] + v["y"])]


def yawed_deficit(x: Array, y: Array, t: Array) -> list[Array]:
    yaw, tau = np.radians(10), t - 20330
    s = -np.sin(yaw) * (x - 1626 - WIND * tau) + np.cos(yaw) * (y - 1500 + tau)
    w2 = 25**2 + 2 * NU * tau
    deficit = 3.2 * 25 / np.sqrt(w2) * sum(np.exp(-((s + c) ** 2) / (2 * w2)) for c in (-35, 35))
    return [WIND - deficit * np.cos(yaw), -1 - deficit * np.sin(yaw)]


def viscous(xp: ModuleType, weights: Arrays, u: Arrays) -> list[Array]:
    return [u["t"] + u[""] * u["x"] - 0.01 / np.pi * u["xx"]]


BIHARMONIC = "xxxx+xxyy+xxyy+yyyy"


def plate(xp: ModuleType, weights: Arrays, u: Arrays) -> list[Array]:
    return [u[BIHARMONIC] - 1]


EQUATIONS = {
    "ekdv": Equations(("t", "x", "xxx"), ekdv, solitary_wave),
    "burgers": Equations(("t", "x", "xx"), burgers),
    "wake": Equations(("t", "x", "y", "xx+yy"), wake, yawed_deficit),
    "viscous": Equations(("t", "x", "xx"), viscous, lambda x, t: [-np.sin(np.pi * x)]),
    "plate": Equations((BIHARMONIC,), plate, lambda x, y: [0 * x]),
}
