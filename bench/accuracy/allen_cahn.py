"""AC.mat has 512 modes, too few for the kink that its initial values have at x = ±1."""

from pathlib import Path

import numpy as np

from bench.accuracy.runs import Array, columns_of


def resolved_solution(modes: int = 16384, substeps: int = 20) -> Array:
    """On the file's grid, by time and then x. Strang splitting, with both halves solved exactly."""
    x = np.linspace(-1, 1, modes, endpoint=False)
    dt = 0.005 / substeps
    diffusion = np.exp(-1e-4 * (np.pi * np.arange(modes // 2 + 1)) ** 2 * dt)

    def react(u: Array) -> Array:
        return np.asarray(u / np.sqrt(u**2 + (1 - u**2) * np.exp(-5 * dt)))

    u = x**2 * np.cos(np.pi * x)
    frames = [u]
    for _ in range(200):
        for _ in range(substeps):
            u = react(np.fft.irfft(diffusion * np.fft.rfft(react(u))))
        frames.append(u)
    return np.array(frames)[:, :: modes // 512]


def resolved_errors(runs: list[Path]) -> str:
    solution = resolved_solution()

    def error(run: Path, column: str) -> float:
        table = columns_of(run / "prediction.csv")
        frames, nodes = np.rint(table["t"] * 200), np.rint((table["x"] + 1) * 256)
        exact = solution[frames.astype(int), nodes.astype(int)]
        return float(np.linalg.norm(table[column] - exact) / np.linalg.norm(exact))

    ours = np.median([error(run, "u") for run in runs])
    return (
        f"Against Allen-Cahn's solution with 16,384 modes, our error is {ours:.1e}, "
        f"and that of AC.mat is {error(runs[0], 'reference:u'):.1e}."
    )
