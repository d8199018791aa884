"""Training that no one has tuned: what it chooses, when it stops, and what it then says."""

import json
import math
import random
import shutil
import statistics
import unittest

from harness import ROOT, ProgramTest, rows

TEXTBOOK = ROOT / "bench/accuracy/tuning"


class Defaults(ProgramTest):
    def save(self, name, **problem):
        (self.folder / f"{name}.json").write_text(json.dumps({"fields": ["u"], **problem}))

    def test_they_reach_six_digits_and_say_so(self):
        shutil.copytree(ROOT / "tests/features", self.folder / "features")
        for name in ("derived_data", "si_beam"):
            self.call(f"locres train features/{name}.json --out {name}")
        out, _ = self.call("locres-ekdv --out ekdv")
        self.assertIn("\nconverged: on fresh points", out)
        for name in ("derived_data", "si_beam", "ekdv"):
            summary = self.summary(name)
            self.assertEqual((summary["stop_reason"], summary["converged"]), ("converged", True))
            self.assertLess(max(summary["errors"].values()), 1e-6)

    def test_time_windows_find_what_all_times_at_once_miss(self):
        self.save(
            "logistic",
            domain={"t": [0, 30]},
            equations=["u_t = u*(1 - u)"],
            conditions=[{"at": "t = 0", "hold": "u = 0.001"}],
            reference={"exact": {"u": "1/(1 + 999*exp(-t))"}},
            scaling={"of": {"u": {"spread": 1}}},
        )
        self.call("locres train logistic.json --out windows")
        self.assertLess(self.summary("windows")["errors"]["u"], 1e-5)
        self.call(
            "locres train logistic.json --out whole --steps 100 --set training.stages.0.windows=1"
        )
        self.assertGreater(self.summary("whole")["errors"]["u"], 0.5)

    def test_units_change_nothing(self):
        errors = []
        for name, length, offset, factor in (("plain", 1, 0, 1), ("odd", 2**-30, 2**10, 2**20)):
            wave = f"sin(3*x/{length})"
            self.save(
                name,
                domain={"x": [0, length]},
                equations=[f"{factor}*u_xx = -{factor}*9/{length}^2*{wave}"],
                conditions=[{"at": "boundary", "hold": f"u = {offset} + {wave}"}],
                reference={"exact": {"u": f"{offset} + {wave}"}},
            )
            self.call(f"locres train {name}.json --out {name} --steps 8")
            errors.append(self.summary(name)["max_errors"]["u"])
        self.assertAlmostEqual(errors[0] / errors[1], 1, places=3)

    def test_they_stop_at_the_noise(self):
        self.call("locres-ekdv --out noisy --noise 0.05")
        self.assertEqual(self.summary("noisy")["stop_reason"], "noise")
        self.assertLess(self.summary("noisy")["errors"]["u"], 0.03)

    def test_a_run_that_fails_says_what_does_not_hold(self):
        shutil.copy(TEXTBOOK / "oscillator.json", self.folder)
        out, _ = self.call("locres train oscillator.json --out short --steps 3")
        self.assertIn("not converged: on fresh points, equation 1 inside is off", out)
        self.assertFalse(self.summary("short")["converged"])

        lines = "".join(f"{t / 50},{math.sin(t / 10)}\n" for t in range(51))
        (self.folder / "bent.csv").write_text("t,u\n" + lines)
        straight = {"hold": "u_tt", "weight": 1e9}
        self.save("line", domain={"t": [0, 1]}, equations=[straight], data=[{"file": "bent.csv"}])
        out, _ = self.call("locres train line.json --out line --steps 40")
        self.assertIn("does not look like noise", out)

    def test_a_few_missed_observations_do_not_pass_for_noise(self):
        (self.folder / "zigzag.csv").write_text("t,u\n0,0\n0.3,1\n0.6,-1\n1,1\n")
        self.save("line", domain={"t": [0, 1]}, equations=["u_tt"], data=[{"file": "zigzag.csv"}])
        self.call("locres train line.json --out line --steps 60")
        self.assertFalse(self.summary("line")["converged"])

    def test_divergence_in_a_time_window_keeps_finite_weights(self):
        stage = {"steps": 5000, "rate": 0.05, "windows": 1000, "window_steps": 1}
        self.save(
            "root",
            domain={"t": [0, 1]},
            equations=["sqrt(u + 2) = -1"],
            scaling={"variables": False},
            model={"width": 4},
            training={"points": 50, "log_every": 5000, "stages": [stage]},
        )
        self.call("locres train root.json --out root", status=1)
        values = [float(row["u"]) for row in rows(self.text("root/prediction.csv"))]
        self.assertTrue(values and all(map(math.isfinite, values)))

    def test_a_grown_run_predicts_and_repeats(self):
        self.save(
            "small",
            domain={"x": [0, 1]},
            equations=["u = sin(20*x)"],
            model={"width": 2, "blocks": 1, "centres": 2},
            training={"growth": {"width": 6}},
        )
        self.call("locres train small.json --out a")
        self.assertGreater(self.summary("a")["width"], 2)
        (self.folder / "points.csv").write_text("x\n0.3\n")
        out, _ = self.call("locres predict a --points points.csv")
        self.assertAlmostEqual(float(rows(out)[0]["u"]), math.sin(6), places=2)
        self.call("locres train a/problem.json --out b")
        self.assertEqual(self.weights("a"), self.weights("b"))

    def test_a_run_with_a_limit_of_seconds_records_its_steps(self):
        shutil.copy(TEXTBOOK / "string.json", self.folder)
        two = '--set training.stages=[{"steps":100000},{"optimiser":"soap"}]'
        for name, flags in (("usual", ""), ("two", two)):
            self.call(f"locres train string.json --out {name} --seconds 1 {flags}")
            training = json.loads(self.text(f"{name}/problem.json"))["training"]
            self.assertNotIn("seconds", training)
            steps = sum(stage["steps"] for stage in training["stages"])
            self.assertEqual(steps, self.summary(name)["steps"])
            self.call(f"locres train {name}/problem.json --out {name}-again")
            self.assertEqual(self.weights(name), self.weights(f"{name}-again"))

    def test_standard_errors_are_those_of_the_exact_fit(self):
        """For u = k t with noise of deviation s, that is s / sqrt(sum of t squared)."""
        times, ratios = [t / 40 for t in range(1, 41)], []
        self.save(
            "slope",
            domain={"t": [0, 1]},
            unknowns={"k": {}},
            equations=["u_t = k"],
            conditions=[{"at": "t = 0", "hold": "u = 0"}],
            data=[{"file": "noisy.csv"}],
            model={"blocks": 1, "width": 4},
        )
        for seed in range(6):
            noise = random.Random(seed).gauss
            lines = "".join(f"{t},{300 * t + noise(0, 5)}\n" for t in times)
            (self.folder / "noisy.csv").write_text("t,u\n" + lines)
            self.call(f"locres train slope.json --out {seed}")
            k = self.summary(seed)["unknowns"]["k"]
            self.assertLess(abs(k["value"] - 300), 4 * k["standard_error"])
            ratios.append(k["standard_error"] / (5 / math.hypot(*times)))
        self.assertAlmostEqual(statistics.mean(ratios), 1, delta=0.25)


if __name__ == "__main__":
    unittest.main(verbosity=2)
