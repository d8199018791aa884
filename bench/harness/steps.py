"""The `paper` and `grid` groups: whole training steps against the peers."""

from collections.abc import Iterator
from dataclasses import asdict
from statistics import geometric_mean

from bench.harness.cases import GRID_CASES, PAPER_CASES
from bench.harness.race import ONE_THREAD, OURS, Result, race
from bench.harness.report import Row, Table
from bench.harness.setup import Setup, cores

LEAD = "× fastest peer"


def times_row(result: Result) -> Row:
    return {"case": result.case} | {side: 1e3 * t.seconds for side, t in result.best().items()}


def ratios_row(result: Result) -> Row:
    best = result.best()
    ours, alone = best.pop(OURS).seconds, best.pop(ONE_THREAD, None)
    row: Row = {"case": result.case}
    if best:
        fastest = min(best.values(), key=lambda timing: timing.seconds)
        row |= {LEAD: fastest.seconds / ours, "its flags": fastest.flags}
    if nested := best.get("torch nested"):
        row["× nested PyTorch"] = nested.seconds / ours
    if alone:
        row[f"{len(cores())} threads ÷ 1"] = alone.seconds / ours
    return row | {
        "GFLOP": result.flops / 1e9,
        "peak GFLOP/s": result.peak / 1e9,
        "% of peak": 100 * result.flops / ours / result.peak,
    }


def tables(group: str, results: list[Result], notes: list[str]) -> Iterator[Table]:
    if not results:
        return
    timings = [timing for result in results for timing in result.timings]
    notes = [*notes, *dict.fromkeys(timing.about for timing in timings)]
    ratios = Table(f"{group}: ratios", [ratios_row(r) for r in results if r.timings])
    if leads := [row[LEAD] for row in ratios.rows if LEAD in row]:
        worst = max(timing.difference for timing in timings)
        notes.append(f"The peers' losses and gradients differ from ours by {worst:.0e} at most.")
        ratios.notes.append(
            f"Against the fastest peer: geometric mean {geometric_mean(leads):.2f}, "
            f"least {min(leads):.2f}."
        )
    yield Table(
        f"{group}: milliseconds a step",
        [times_row(result) for result in results],
        notes,
        failures=[failure for result in results for failure in result.failures],
        details=[asdict(result) for result in results],
    )
    yield ratios


def paper(setup: Setup) -> Iterator[Table]:
    cases = [case for case in PAPER_CASES if setup.wants(case.name)]
    yield from tables("paper", [race(case, setup, also_one_thread=True) for case in cases], [])


def grid(setup: Setup) -> Iterator[Table]:
    cases = [case for case in GRID_CASES if setup.wants(case.name)]
    results = [race(case, setup) for case in cases if setup.device == "cpu" or not case.only_avx2]
    is_pruned = setup.device == "cpu" and not setup.all_peers
    notes = ["Only peers that can be the fastest ran; see --all-peers."] if is_pruned else []
    yield from tables("grid", results, notes)
