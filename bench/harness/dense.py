"""The `dense` group: Gauss-Newton's algebra beside Eigen and SciPy's OpenBLAS, and its step."""

import timeit
from collections.abc import Iterator

import numpy as np

from bench.harness.kernels import benchmarks_in, run_benchmarks
from bench.harness.report import Row, Table
from bench.harness.setup import Setup

ROWS = 384  # as in dense_benchmark.cpp


def in_openblas(size: int) -> Row:
    """GFLOP/s, at the best of five tries. Like ours, its Cholesky leaves the matrix as it was."""
    from scipy.linalg import blas, lapack

    rows = np.random.default_rng(0).uniform(-1, 1, (ROWS, size)).T
    gram = np.eye(size, order="F")
    tasks = {
        "gram": (ROWS * size**2, lambda: blas.dsyrk(1, rows, 1, gram, lower=1, overwrite_c=1)),
        "cholesky": (size**3 / 3, lambda: lapack.dpotrf(gram, lower=1, clean=0)),
    }
    return {
        f"openblas_{name}": operations / min(timeit.repeat(work, number=1)) / 1e9
        for name, (operations, work) in tasks.items()
    }


def dense(setup: Setup) -> Iterator[Table]:
    program = setup.program("locres-bench")
    for group, unit, counters in (
        ("dense/algebra", ": GFLOP/s", ("gram", "cholesky", "eigen_gram", "eigen_cholesky")),
        ("dense/step", "", ("parameters", "ms_per_step", "percent_of_peak")),
    ):
        names = [n for n in benchmarks_in(program) if n.startswith(group) and setup.wants(n)]
        table = Table(group + unit)
        for name in names:
            [run] = run_benchmarks([program], [name], setup.environment())
            case = name.partition("/iterations")[0]
            peer = in_openblas(int(case.rpartition("/")[2])) if unit else {}
            table.rows.append({"case": case, **{key: run[key] for key in counters}, **peer})
        if names:
            yield table
