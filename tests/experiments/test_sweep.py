"""`locres sweep`, on runs of a few steps."""

import json
import shutil
import signal
import statistics
import unittest

from harness import ROOT, ProgramTest, rows

DECAY = {
    "domain": {"t": [0, 1]},
    "fields": ["u"],
    "let": {"a": 1},
    "unknowns": {"k": {"start": 1, "truth": 2}},
    "equations": ["u_t = -a*k*u"],
    "data": [{"file": "seen.csv"}],
    "reference": {"exact": {"u": "exp(-2*t)"}, "grid": {"t": 11}},
    "model": {"width": 4},
    "training": {
        "points": 20,
        "refinement": {"start": 40, "end": 80, "every": 20, "add": 5, "candidates": 50},
        "stages": [{"steps": 100}],
    },
}
SWEEP = "locres sweep study.json --out out --threads 1"


class Sweep(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "seen.csv").write_text("t,u\n0,1\n1,0.135\n")
        (self.folder / "decay.json").write_text(json.dumps(DECAY))

    def study(self, **keys):
        (self.folder / "study.json").write_text(json.dumps({"problem": "decay.json", **keys}))

    def problem(self, run):
        return json.loads(self.text(f"{run}/problem.json"))

    def point_sets(self, run):
        return [row["point_set"] for row in rows(self.text(f"{run}/points.csv"))]

    def test_the_table_holds_the_means_of_ordinary_runs(self):
        self.study(vary={"--model": ["pinn", "locres"], "model.width": [3, 5]}, seeds=[1, 2, 3])
        out, _ = self.call(SWEEP)
        self.assertEqual(out, self.text("out/results.md"))
        self.assertNotIn("shared", out)
        self.assertEqual(len(rows(self.text("out/runs.csv"))), 12)
        table = rows(self.text("out/results.csv"))
        self.assertEqual(len(table), 4)
        for row in table:
            variant = f"out/model={row['model']},model.width={row['model.width']}"
            errors = [self.summary(f"{variant}/seed-{s}")["errors"]["u"] for s in (1, 2, 3)]
            mean, deviation = statistics.mean(errors), statistics.stdev(errors)
            self.assertAlmostEqual(float(row["error of u mean"]), mean, places=12)
            self.assertAlmostEqual(float(row["error of u deviation"]), deviation, places=12)
            self.assertIn(f"{mean:.2e} ± {deviation:.1e}", out)
        flags = "--threads 1 --seed 2 --model pinn --set model.width=5"
        self.call(f"locres train decay.json --out alone {flags}")
        self.assertEqual(self.weights("alone"), self.weights("out/model=pinn,model.width=5/seed-2"))

    def test_a_second_call_trains_only_what_is_new(self):
        self.study(vary={"model.width": [3]})
        self.call(SWEEP)
        # A run that did not converge is a result too.
        summary = {**self.summary("out/model.width=3/seed-1"), "stop_reason": "unconverged"}
        (self.folder / "out/model.width=3/seed-1/summary.json").write_text(json.dumps(summary))
        self.study(vary={"model.width": [2, 3]})
        out, err = self.call(f"{SWEEP} --seeds 1,2 --jobs 2")
        self.assertIn("3 runs to train, and 1 finished before", err)
        self.assertIn("1 unconverged", out)
        self.assertIn("(shared)", out)
        table = rows(self.text("out/results.csv"))
        self.assertEqual([row["shared runs"] for row in table], ["2", "1"])

    def test_runs_with_other_settings_are_neither_used_nor_overwritten(self):
        self.study()
        self.call(SWEEP)
        before = self.weights("out/all/seed-1"), self.text("out/results.md")
        _, err = self.call(f"{SWEEP} --set model.width=6", status=2)
        self.assertIn("model.width was 4, and is now 6", err)
        self.assertIn("other settings", self.call(f"{SWEEP} --share 0.5", status=2)[1])

        shutil.move(self.folder / "seen.csv", self.folder / "moved.csv")
        moved = f"{SWEEP} --set data[0].file=moved.csv"
        (self.folder / "moved.csv").write_text("t,u\n0,1\n1,0.136\n")
        self.assertIn('data.0.file was "checksum', self.call(moved, status=2)[1])
        self.assertEqual((self.weights("out/all/seed-1"), self.text("out/results.md")), before)
        (self.folder / "moved.csv").write_text("t,u\n0,1\n1,0.135\n")
        self.assertIn("0 runs to train", self.call(moved)[1])

    def test_failures_do_not_stop_the_rest(self):
        self.study(vary={"equations": [["u_t = k*log(-1 - u^2)"], ["u_t = -k*u"]]})
        out, err = self.call(SWEEP, status=1)
        self.assertIn("seed 1 failed: the loss is not finite", err)
        self.assertIn("| runs | 0 of 1 | 1 of 1 |", out)
        self.assertIn("the loss is not finite", out)

        self.study(vary={"model.width": [0, 3]})
        out, err = self.call(SWEEP, status=2)
        self.assertRegex(err, "study.json: model.width = 0 is refused: .*decay.json: model.width")
        self.assertIn("| runs | 0 of 1 | 1 of 1 |", out)

    def test_an_interrupted_run_is_resumed_or_else_kept(self):
        self.study(settings={"--steps": 10**8, "training.log_every": 100}, seeds=[1, 2])
        process = self.start(SWEEP)
        self.addCleanup(process.terminate)
        self.wait_for("out/all/seed-1/history.csv")
        self.assertIn("another process", self.call(SWEEP, status=2)[1])
        process.send_signal(signal.SIGTERM)
        self.assertIn("0 of 2", process.communicate(timeout=30)[0])
        self.assertEqual(process.returncode, 130)
        self.assertFalse((self.folder / "out/all/seed-2").exists())

        process = self.start(SWEEP)
        self.addCleanup(process.terminate)
        self.wait_for("out/all/seed-1/summary.json", to_exist=False)
        self.assertIn("resuming from step", self.text("out/all/seed-1.log"))
        process.terminate()
        process.communicate(timeout=30)

        self.study(seeds=[1, 2])
        self.assertIn("2 of 2", self.call(SWEEP)[0])
        self.assertEqual(self.summary("out/all/seed-1.unfinished-1")["stop_reason"], "interrupted")

    def test_input_that_changes_during_a_sweep_is_not_trained_on(self):
        self.study(vary={"--steps": [30_000, 10]})
        process = self.start(SWEEP)
        self.wait_for("out/steps=30000/seed-1/history.csv")
        process.send_signal(signal.SIGSTOP)
        (self.folder / "decay.json").write_text(json.dumps({**DECAY, "let": {"a": 2}}))
        process.send_signal(signal.SIGCONT)
        out, err = process.communicate(timeout=60)
        self.assertIn("changed since the sweep began: let.a was 1, and is now 2", err)
        self.assertIn("| runs | 1 of 1 | 0 of 1 |", out)

    def test_a_share_of_the_steps_keeps_the_refinement_and_the_point_counts(self):
        self.study(vary={"refine": [False, True]})
        self.assertIn("at 10% of the steps", self.call(f"{SWEEP} --share 0.1")[0])
        without, refined = (self.point_sets(f"out/refine={v}/seed-1") for v in ("false", "true"))
        self.assertEqual((without.count("residual"), without.count("added")), (35, 0))
        self.assertEqual((refined.count("residual"), refined.count("added")), (20, 15))
        self.assertEqual(self.summary("out/refine=true/seed-1")["steps"], 10)

    def test_labels_stay_text(self):
        name = '=1+1|<b>"$(touch x)",/../'
        self.study(title="*a*", vary={"case": {name: {"model.width": 3}}})
        out, _ = self.call(SWEEP)
        self.assertIn(r"# \*a\*", out)
        self.assertIn(r"=1+1\|\<b\>", out)
        self.assertEqual(rows(self.text("out/results.csv"))[0]["case"], f"({name})")
        self.assertEqual(len(list(self.folder.glob("out/case=*/seed-1/summary.json"))), 1)

    def test_mistakes_name_their_place(self):
        for keys, cause in (
            ({"seed": [1]}, "unknown key 'seed'; did you mean 'seeds'"),
            ({"problem": "none.json"}, "problem: cannot read"),
            ({"program": "ekdv"}, "give either"),
            ({"seeds": [1, 1]}, "seeds: a seed is repeated"),
            ({"vary": {"model.width": []}}, "vary.model.width: there is nothing"),
            ({"vary": {"model.width": 3}}, "vary.model.width: expected a list"),
            ({"vary": {"model.width": [3, 3]}}, "vary.model.width[1]: this is a repeat"),
            ({"vary": {"--seed": [1, 2]}}, "a study cannot set --seed"),
            ({"vary": {"let.a": [1], "b": {"c": {"let.a": 2}}}}, "let.a is varied twice"),
            ({"settings": {"--noise": 0.1}}, "--noise"),
            ({"settings": {"refine": "no"}}, "settings.refine: expected true or false"),
        ):
            self.study(**keys)
            _, err = self.call(SWEEP, status=2)
            self.assertIn("study.json: ", err)
            self.assertIn(cause, err)
            self.assertFalse((self.folder / "out").exists())
        self.study(vary={"let.a": [1]})
        self.assertIn("let.a is varied", self.call(f"{SWEEP} --set let.a=2", status=2)[1])
        self.assertIn("--share 0", self.call(f"{SWEEP} --share 0", status=2)[1])
        self.assertIn("not a sweep's", self.call("locres sweep study.json --out .", status=2)[1])

    def test_the_papers_studies_run(self):
        shutil.copytree(ROOT / "experiments/studies", self.folder / "studies")
        tiny = "--threads 1 --seeds 1 --share 1e-4 --set model.width=2 --set model.centres=2"
        tables = {}
        for study in sorted((self.folder / "studies").iterdir()):
            flags = f"{tiny} --set reference.grid.x=3" if "wake" in study.read_text() else tiny
            self.call(f"locres sweep studies/{study.name} --out {study.stem} {flags}")
            tables[study.stem] = rows(self.text(f"{study.stem}/results.csv"))
        self.assertEqual([len(table) for table in tables.values()], [4, 5, 4, 5, 4, 5, 2, 2, 2])
        self.assertEqual(self.problem("table1/model=rbf/seed-1")["model"]["kind"], "rbf")
        self.assertEqual(self.problem("table6/noise=0.2/seed-1")["data"][0]["noise"], 0.2)
        self.assertIn("first-frame error of U mean", tables["table3"][0])
        for name in ("ekdv", "wake", "burgers"):
            runs = (f"tableA2_{name}/refine={v}/seed-1" for v in ("false", "true"))
            without, refined = map(self.point_sets, runs)
            self.assertEqual(len(without), len(refined))
            self.assertEqual(("added" in without, "added" in refined), (False, True))


if __name__ == "__main__":
    unittest.main()
