"""Times every side's step on one case, in turns."""

import json
import math
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from safetensors.numpy import load_file

from bench.harness.cases import Case, entrants
from bench.harness.proof import ProofError, check_proof
from bench.harness.setup import Setup, cores
from bench.harness.worker import Worker, WorkerError

OURS, ONE_THREAD = "locres", "locres, 1 thread"
TURN_SECONDS = 0.15
SETTLE_SECONDS = 0.02  # for the last side's threads to stop spinning


@dataclass
class Timing:
    side: str
    flags: str
    about: str
    difference: float  # from our numbers
    samples: list[float]  # seconds a step

    @property
    def seconds(self) -> float:
        return statistics.median(self.samples)


@dataclass
class Result:
    case: str
    flops: float = math.nan  # of our step
    peak: float = 0  # flops a second: the best try, since noise only ever slows one down
    timings: list[Timing] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def best(self) -> dict[str, Timing]:
        """Each side's fastest way."""
        slowest_first = sorted(self.timings, key=lambda timing: -timing.seconds)
        fastest = {timing.side: timing for timing in slowest_first}
        return {timing.side: fastest[timing.side] for timing in self.timings}


def steps_in_a_turn(worker: Worker) -> int:
    """Finding out is also the warm-up."""
    count = 1
    while (seconds := worker.step_seconds(count)) * count < TURN_SECONDS / 2:
        count *= 2
    return math.ceil(TURN_SECONDS / seconds)


class Race:
    def __init__(self, case: Case, setup: Setup, stack: ExitStack) -> None:
        self.case, self.setup, self.stack = case, setup, stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.result = Result(case.name)
        self.entered: list[tuple[Worker, Timing]] = []

    def enter_ours(self, side: str, flags: list[str], threads: int = 0) -> Worker:
        command = self.case.command(self.setup, self.folder) + flags
        worker = self.stack.enter_context(Worker(command, self.setup.environment(threads)))
        self.entered.append((worker, Timing(side, "", worker.introduction["about"], 0, [])))
        return worker

    def enter_peers(self) -> None:
        """They compile side by side. One that fails its proof is reported, and not timed."""
        environment = self.setup.peer_environment(self.case.only_avx2)
        started: list[tuple[str, str, Path, Worker]] = []
        for side, flags in entrants(self.case, self.setup):
            proof = self.folder / f"proof-{len(started)}"
            command = [sys.executable, "-m", "bench.peers", self.case.problem, str(self.folder)]
            command += [str(proof), *flags.split(), "--device", self.setup.device]
            worker = self.stack.enter_context(Worker(command, environment))
            started.append((side, flags, proof, worker))

        ours, start = (load_file(self.folder / f"{n}.safetensors") for n in ("locres", "case"))
        precision = json.loads((self.folder / "case.json").read_text())["precision"]
        for side, flags, proof, worker in started:
            try:
                about = worker.introduction["about"]
                difference = check_proof(load_file(proof), ours, start, precision)
                self.entered.append((worker, Timing(side, flags, about, difference, [])))
            except (WorkerError, ProofError) as error:
                self.result.failures.append(f"{self.case.name}, {side} ({flags}): {error}")

    def run(self, also_one_thread: bool) -> Result:
        ours = self.enter_ours(OURS, ["--export", str(self.folder)])
        if also_one_thread and self.setup.device == "cpu" and len(cores()) > 1:
            self.enter_ours(ONE_THREAD, [], threads=1)
        self.enter_peers()

        counts = [steps_in_a_turn(worker) for worker, _ in self.entered]
        for _ in range(self.setup.rounds):
            for (worker, timing), count in zip(self.entered, counts, strict=True):
                time.sleep(SETTLE_SECONDS)
                timing.samples.append(worker.step_seconds(count))
                if worker is ours:
                    self.result.peak = max(self.result.peak, ours.ask("peak"))
        self.result.flops = ours.introduction["flops"]
        self.result.timings = [timing for _, timing in self.entered]
        return self.result


def race(case: Case, setup: Setup, also_one_thread: bool = False) -> Result:
    print(f"running {case.name}", file=sys.stderr)
    with ExitStack() as stack:
        try:
            return Race(case, setup, stack).run(also_one_thread)
        except WorkerError as error:
            return Result(case.name, failures=[f"{case.name}: {error}"])
