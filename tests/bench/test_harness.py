"""The benchmark harness: its proof must refuse wrong numbers, and its tables must follow the times.

CI has no framework, so NumPy stands in for one. LOCRES_BUILD names the build folder.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
try:
    import numpy as np
    from safetensors.numpy import load_file

    from bench.harness import cases, race, steps
    from bench.harness.proof import ProofError, check_proof
    from bench.harness.setup import Setup
    from bench.peers.case import Case
    from bench.peers.model import Model
    from bench.peers.taylor import Taylor
except ModuleNotFoundError as error:
    print(f"SKIPPED: {error}")
    sys.exit()

SETUP = Setup(Path(os.environ["LOCRES_BUILD"]).resolve(), sides="^$", rounds=2)


class HarnessTest(unittest.TestCase):
    def export(self, problem, *changes):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        command = cases.Case("", problem, "training.precision=f64").command(SETUP, folder)
        command += ["--export", folder, *(f"--set={c}" for c in ("model.width=8", *changes))]
        subprocess.run(command, check=True, input=b"", stdout=subprocess.DEVNULL)
        return folder

    def test_the_peers_loss_is_ours_whole_and_in_chunks(self):
        others = [("viscous", f"model.kind={kind}") for kind in ("resnet", "rbf", "pinn")]
        for problem, *changes in [*zip([*cases.PAPER, "viscous", "plate"]), *others]:
            folder = self.export(problem, *changes)
            case, ours = Case(problem, folder), load_file(folder / "locres.safetensors")
            model = Model(case, np, lambda x, weight, bias: x @ weight.T + bias)
            expected = [ours["loss"], *(ours[f"term/{term}"] for term in case.settings["terms"])]
            for stacked, points in ((False, sys.maxsize), (True, 500)):
                taylor, chunks = Taylor(case.equations.streams, stacked), case.chunks(points)
                parts = [
                    np.hstack(model.loss(taylor, case.weights, dict(zip(chunks, a, strict=True))))
                    for a in zip(*chunks.values(), strict=True)
                ]
                with self.subTest(problem=problem, changes=changes, stacked=stacked):
                    self.assertEqual(len(parts) > 1, stacked)
                    np.testing.assert_allclose(np.mean(parts, axis=0), expected, rtol=1e-10)

    def test_a_wrong_proof_is_refused(self):
        folder = self.export("viscous")
        ours, start = (load_file(folder / f"{name}.safetensors") for name in ("locres", "case"))
        self.assertEqual(check_proof(ours, ours, start, "f32"), 0)
        wrong = [{**ours, key: ours[key] * np.nan} for key in ours]
        wrong.append({**ours, "gradient/encoder.a_raw": ours["gradient/encoder.a_raw"] * 1.001})
        wrong.append({**ours, "trained/delta": start["weights/delta"]})
        wrong.append({key: array for key, array in ours.items() if key != "loss"})
        for proof in wrong:
            self.assertRaises(ProofError, check_proof, proof, ours, start, "f32")
            self.assertRaises(ProofError, check_proof, ours, proof, start, "f32")

    def test_ratios_take_the_median_of_the_fastest_way(self):
        times = [("locres", [1, 2, 9]), ("jax", [8, 8, 8]), ("jax", [1, 6, 7]), ("torch", [7])]
        timings = [race.Timing(side, "", "", 0, samples) for side, samples in times]
        row = steps.ratios_row(race.Result("case", flops=10, peak=20, timings=timings))
        self.assertEqual((row[steps.LEAD], row["% of peak"]), (3, 25))

    def test_a_race_times_our_side_or_says_why_not(self):
        result = race.race(cases.Case("small", change="training.points=100"), SETUP)
        self.assertEqual(len(result.best()["locres"].samples), SETUP.rounds)
        self.assertLess(result.flops / result.best()["locres"].seconds, result.peak)
        broken = race.race(cases.Case("broken", change="model.width=-1"), SETUP)
        self.assertIn("model.width", broken.failures[0])


if __name__ == "__main__":
    unittest.main()
