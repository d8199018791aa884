"""One peer on one case. It writes its proof, and then answers "steps N" as locres-step does."""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from bench.peers.case import Case
from bench.peers.peer import Peer
from bench.peers.taylor import Taylor


def make_peer(case: Case, flags: argparse.Namespace) -> Peer:
    """Imports only its own framework, since each starts threads and claims memory."""
    taylor = Taylor(case.equations.streams, flags.stacked) if flags.taylor else None
    if flags.framework == "jax":
        from bench.peers import in_jax

        derivatives = taylor or in_jax.nested
        return in_jax.JaxPeer(case, flags.device, derivatives, flags.chunk, flags.looped)
    if flags.framework == "torch":
        from bench.peers import in_torch

        derivatives = taylor or in_torch.nested
        return in_torch.TorchPeer(
            case, flags.device, derivatives, flags.chunk, flags.compiled, flags.graphed
        )
    from bench.peers import in_deepxde

    return in_deepxde.DeepxdePeer(case, flags.device)


def write_proof(peer: Peer, case: Case, file: Path) -> None:
    loss, terms, gradient = peer.first_step()
    peer.steps(case.settings["proof_steps"] - 1)
    proof = {"loss": loss}
    proof |= {f"term/{t}": value for t, value in zip(case.settings["terms"], terms, strict=True)}
    proof |= {f"gradient/{name}": array for name, array in gradient.items()}
    proof |= {f"trained/{name}": array for name, array in peer.weights().items()}
    save_file({key: np.array(array, float, order="C") for key, array in proof.items()}, file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem")
    parser.add_argument("folder", type=Path, help="from locres-step --export")
    parser.add_argument("proof", type=Path)
    parser.add_argument("framework", choices=["torch", "jax", "deepxde"])
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--chunk", type=int, default=sys.maxsize, help="points to take at a time")
    for switch in ("taylor", "stacked", "looped", "compiled", "graphed"):
        parser.add_argument(f"--{switch}", action="store_true")
    flags = parser.parse_args()

    answers, sys.stdout = sys.stdout, sys.stderr  # frameworks print too
    case = Case(flags.problem, flags.folder)
    peer = make_peer(case, flags)
    write_proof(peer, case, flags.proof)
    print(json.dumps({"about": peer.about}), file=answers, flush=True)
    for request in sys.stdin:
        count = int(request.removeprefix("steps"))
        start = time.perf_counter()
        peer.steps(count)
        print(time.perf_counter() - start, file=answers, flush=True)


if __name__ == "__main__":
    main()
