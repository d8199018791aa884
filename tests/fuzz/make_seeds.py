"""Writes good inputs for each parser into FOLDER/PARSER, for the fuzzer to start from."""

import io
import re
import sys
from pathlib import Path

import numpy as np
import safetensors.numpy
import scipy.io

ROOT = Path(__file__).resolve().parents[2]


def saved(save, *arguments, **options):
    buffer = io.BytesIO()
    save(buffer, *arguments, **options)
    return buffer.getvalue()


def arrays():
    grid = {"x": np.arange(3.0), "t": np.arange(2, dtype="i2"), "u": np.ones((3, 2), "f4")}
    table = np.zeros(2, [("x", "<f8"), ("t", ">i4"), (("title", "u"), "f2"), ("more", "u1", 2)])
    others = {"s": {"a": 1}, "c": np.array([1, "a"], object), "z": 1j, "text": "words"}
    yield from (saved(np.save, table), saved(np.save, np.asfortranarray(grid["u"])))
    yield from (saved(np.savez, **grid), saved(np.savez_compressed, table))
    yield from (saved(scipy.io.savemat, grid), saved(scipy.io.savemat, grid, format="4"))
    for compressed in False, True:
        yield saved(scipy.io.savemat, grid | others, do_compression=compressed)


def seeds():
    folders = "experiments/gallery", "experiments/problems", "tests/features", "bench/accuracy"
    problems = [file.read_bytes() for name in folders for file in (ROOT / name).rglob("*.json")]
    tables = [
        "x,t,u\n0,0,1\n0.5,1e-3,\n",
        '\ufeff"x (m)";"t [s]";"u"\r\n0,5;1;2,5\r\n1;2;#N/A\r\n',
        "% Model: a\n% x t u (K) @ t=0.5, k=2\n0 1 2\n1\t2  NaN\n",
        "sep=;\ntitle\n\nx;t;u\nm;s;K\n---;---;---\n1 000;2D+1;\u22123\n",
    ]
    weights = {"a": np.ones((2, 1)), "b": np.zeros(0), "c": np.array(1.0)}
    metadata = {"locres_format": "1", "locres_remarks": "text"}
    return {
        "problem": problems,
        "expression": sorted(set(re.findall(rb'"([^"\n]*[=*_][^"\n]*)"', b"".join(problems)))),
        "table": [text.encode() for text in tables] + [tables[0].encode("utf-16")],
        "array": arrays(),
        "weights": [
            safetensors.numpy.save(weights, metadata | more)
            for more in ({}, {"locres_checksum": "0"})
        ],
    }


if __name__ == "__main__":
    for parser, inputs in seeds().items():
        folder = Path(sys.argv[1], parser)
        folder.mkdir(parents=True, exist_ok=True)
        for i, data in enumerate(inputs):
            (folder / f"seed-{i}").write_bytes(data)
