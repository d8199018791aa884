"""`locres explain`."""

import itertools
import json
import re
import subprocess
import unittest
import xml.etree.ElementTree as xml

from harness import ROOT, ProgramTest

SMALL = "--model pinn --set model.layers=2 --set model.width=10"
KDV = {
    "domain": {"x": [0, 1], "t": [0, 1]},
    "fields": ["u"],
    "equations": ["u_t + 6*u*u_x + u_xxx"],
    "conditions": [{"at": "t = 0", "hold": "u = x"}],
}


def costs(text, row):
    """Of the first set of points."""
    return [int(cell) for cell in re.search(rf"^ +{row} +([\d ]+)$", text, re.M)[1].split()]


class Explain(ProgramTest):
    def explain(self, problem, flags=""):
        (self.folder / "problem.json").write_text(json.dumps(problem))
        return self.call(f"locres explain problem.json {flags}")[0]

    def test_each_stream_names_the_terms_that_need_it(self):
        inside, initial = self.explain(KDV).split("points at t = 0")
        self.assertEqual(
            re.findall(r"^  (\S.*?)   +for (.*)", inside.partition("## The streams")[2], re.M),
            [
                ("u", "6*u*u_x"),
                ("u_x", "6*u*u_x"),
                ("u_xx", "the chain rule alone"),
                ("sum(u_xxx, u_t)", "u_t;  u_xxx"),
            ],
        )
        self.assertNotIn("u_x", initial)

    def test_the_counts_are_those_of_the_layers(self):
        text = self.explain(KDV, SMALL)
        # Products: 2 → 10 → 10 → 1. The plan has four streams, but each input is in only two.
        self.assertEqual(costs(text, "network")[1], 2 * (2 * 10 + 10 * 10 + 10))
        self.assertEqual(costs(text, "forward")[1], 2 * (2 * 2 * 10 + 4 * (10 * 10 + 10)))
        self.assertEqual(costs(text, "back")[1], 2 * (2 * 2 * 10 + 2 * 4 * (10 * 10 + 10)))
        nodes = [costs(text, f"derivatives of order {order}")[0] for order in (1, 2, 3)]
        self.assertEqual(nodes, sorted(nodes))
        self.assertEqual(costs(text, "the plan")[0], len(set(re.findall(r"^  #\d+", text, re.M))))
        in_f32 = self.explain(KDV, f"{SMALL} --precision f32")
        self.assertEqual(2 * costs(in_f32, "the tape")[3], costs(text, "the tape")[3])

    def test_lines_tell_streams_and_gradients_apart(self):
        problem = KDV | {"unknowns": {"c": {}}, "equations": ["u_t + c*u_x^2 + u_xx"]}
        plan = self.explain(problem, SMALL).partition("## The fused plan")[2].partition("##")[0]
        lines = re.findall(r"^  #\d+ +(.*)", plan, re.M)
        self.assertEqual(len(set(lines)), len(lines))
        for gradient in ("∂[input.bias] +=", "∂[c, term weights] +="):
            self.assertIn(gradient, plan)

    def test_every_feature_can_be_explained(self):
        for file in (ROOT / "tests/features").glob("*.json"):
            with self.subTest(file.name):
                out, _ = self.call(f"locres explain {file} {SMALL}")
                self.assertIn("times the operations", out)
                self.assertNotIn("#0", out)  # no op reads a slot that none has written

    def test_a_tape_too_long_to_count_leaves_the_plan(self):
        every_sixth = ["u_" + "".join(axes) for axes in itertools.product("xt", repeat=6)]
        problem = KDV | {"equations": [" + ".join(every_sixth)]}
        text = self.explain(problem, "--set model.blocks=32 --set model.width=2")
        self.assertIn("too long to count", text)
        self.assertGreater(costs(text, "the plan")[1], 0)

    def test_graphviz_draws_it_and_text_stays_text(self):
        region = "a & b, t < 0.5"
        problem = KDV | {"equations": [{"in": region, "hold": KDV["equations"]}]}
        problem["regions"] = {"a": {"box": {"x": [0, 0.7]}}, "b": {"box": {"x": [0.2, 1]}}}
        dot = self.explain(problem, f"{SMALL} --dot")
        drawn = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True)
        self.assertEqual((drawn.returncode, drawn.stderr), (0, ""))
        words = [text.text for text in xml.fromstring(drawn.stdout).findall(".//{*}text")]
        self.assertIn(f"the streams, on the points in {region}", words)
        for expected in ("derivatives of order 3", "for the chain rule alone", "back"):
            self.assertIn(expected, words)


if __name__ == "__main__":
    unittest.main(verbosity=2)
