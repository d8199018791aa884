"""Time and memory of a whole short run, at a large size and at ten times that."""

import json
import math
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench.harness.report import Row
from bench.harness.setup import Setup

Keys = dict[str, Any]
BASE: Keys = {
    "domain": {"x": [-1, 1], "y": [-1, 1]},
    "fields": ["u"],
    "equations": ["u_xx + u_yy = 1"],
    "conditions": [{"at": "boundary", "hold": "u"}],
    "training": {"stages": [{"steps": 5}]},
}


def polygon(count: int, _: Path) -> Keys:
    angles = (2 * math.pi * i / count for i in range(count))
    vertices = [[math.cos(a) / 2, math.sin(a) / 2] for a in angles]
    return {"regions": {"hole": {"polygon": vertices}}, "shape": "domain - hole"}


def table(count: int, scratch: Path) -> Keys:
    lines = (f"{math.sin(i):.6f},{math.cos(3 * i):.6f},{i % 7}\n" for i in range(count))
    (scratch / "table.csv").write_text("x,y,u\n" + "".join(lines))
    return {"data": [{"file": "table.csv"}]}


def lets(count: int, _: Path) -> Keys:
    chain = {f"a{i + 1}": f"a{i}*sin(a{i})" for i in range(count)}
    return {"let": {"a0": "u", **chain}, "equations": [f"u_xx + u_yy = a{count}"]}


SIZES: dict[str, tuple[int, Callable[[int, Path], Keys]]] = {
    "terms in an equation": (
        90,
        lambda n, _: {"equations": ["u_xx" + "".join(f" + sin({i}*x*u)" for i in range(n))]},
    ),
    "`let` names, each used twice by the next": (45, lets),
    "equations": (20, lambda n, _: {"equations": [f"u_xx + {i}*u_yy" for i in range(n)]}),
    "conditions": (
        20,
        lambda n, _: {"conditions": [{"at": f"x = {i / n}", "hold": "u"} for i in range(n)]},
    ),
    "vertices of a polygon": (2000, polygon),
    "blocks": (3, lambda n, _: {"model": {"blocks": n, "width": 64}}),
    "points": (100_000, lambda n, _: {"training": BASE["training"] | {"points": n}}),
    "rows of data": (300_000, table),
}


def tenfold(setup: Setup, scratch: Path) -> Iterator[Row]:
    for name, (size, keys_for) in SIZES.items():
        row: Row = {"of": name, "size": size}
        for label, count in ("", size), ("ten times: ", 10 * size):
            problem = scratch / "problem.json"
            problem.write_text(json.dumps(BASE | keys_for(count, scratch)))
            flags = ["--device=cpu", "--threads=1", "--out", tempfile.mkdtemp(dir=scratch)]
            command = ["time", "-f", "%U %S %M", setup.program("locres"), "train", str(problem)]
            run = subprocess.run(command + flags, check=True, capture_output=True, text=True)
            user, system, kilobytes = map(float, run.stderr.split()[-3:])
            row |= {f"{label}processor s": user + system, f"{label}MB": kilobytes / 1000}
        yield row
