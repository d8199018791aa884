"""Problems with known solutions, trained through the programs."""

import json
import math
import os
import random
import re
import shutil
import subprocess
import unittest

from harness import BUILD, ROOT, ProgramTest, rows

FEATURES = ROOT / "tests/features"
GALLERY = ROOT / "experiments/gallery"
SMALL = "--set model.width=16 --set model.centres=8 --set training.points=300"


def vortices(x, y, t):
    """Taylor and Green's solution of the Navier-Stokes equations, with viscosity 0.01."""
    fade = math.exp(-0.02 * t)
    u, v = -math.cos(x) * math.sin(y) * fade, math.sin(x) * math.cos(y) * fade
    return u, v, -(math.cos(2 * x) + math.cos(2 * y)) / 4 * fade**2


def table(header, lines):
    return header + "\n" + "".join(",".join(map(str, line)) + "\n" for line in lines)


class Solutions(ProgramTest):
    def test_every_feature_trains_to_its_solution(self):
        shutil.copytree(FEATURES, self.folder / "features")
        fast = '--set training.stages=[{"steps":4000,"rate":1e-2}]'
        for file in sorted(FEATURES.glob("*.json")):
            with self.subTest(file.stem):
                _, err = self.call(
                    f"locres train features/{file.name} --out {file.stem} {SMALL} {fast}"
                )
                summary = self.summary(file.stem)
                self.assertLess(max(summary["errors"].values()), 2e-2)
                for unknown in summary["unknowns"].values():
                    self.assertLess(unknown["error_percent"], 3)
                if file.stem != "unknown_function":
                    self.assertNotIn("note:", err)

    def test_a_run_predicts_without_the_files_that_it_read(self):
        shutil.copytree(FEATURES, self.folder / "features")
        for name in ("table", "prism"):
            self.call(f"locres train features/{name}.json --out {name} --steps 1")
        shutil.rmtree(self.folder / "features")
        (self.folder / "points.txt").write_text("0.25 0 0.5\n1 0.5 0.5\n")
        points = "--points points.txt --header x,y,z"
        out, _ = self.call(f"locres predict table {points} --what k,k_x")
        self.assertEqual(
            [round(float(row[name]), 9) for row in rows(out) for name in ("k", "k_x")],
            [1.25, 1, 2, 1],
        )
        _, err = self.call(f"locres predict prism {points} --what normal(y)", status=2)
        self.assertIn("no normal at x = 1, y = 0.5, z = 0.5", err)

    def test_predict_says_where_a_field_means_nothing(self):
        shutil.copy(GALLERY / "wall.json", self.folder)
        self.call("locres train wall.json --out run --steps 1")
        (self.folder / "points.csv").write_text("x\n0.1\n0.2\n0.3\n")
        _, err = self.call("locres predict run --points points.csv")
        self.assertIn("1 of 3 points lie outside the domain", err)
        self.assertIn("Tw means nothing at 1 of 3 points", err)
        self.assertNotIn("Tb", err)

    def write_vortices(self):
        draw = random.Random(0).uniform
        points = [(draw(1, 8), draw(-2, 2), draw(0, 19)) for _ in range(300)]
        lines = [(*point, *vortices(*point)) for point in points]
        (self.folder / "cylinder_wake_scattered.csv").write_text(table("x,y,t,u,v,p", lines))
        header = ",".join(f"{name}_test" for name in "xytuvp")
        (self.folder / "cylinder_wake_t10.csv").write_text(table(header, lines))

    def test_the_gallery_runs(self):
        self.write_vortices()
        for file in sorted(GALLERY.glob("*.json")):
            with self.subTest(file.stem):
                shutil.copy(file, self.folder)
                _, err = self.call(f"locres train {file.name} --out {file.stem} --steps 9")
                terms = rows(self.text(f"{file.stem}/history.csv"))
                self.assertLess(float(terms[-1]["loss"]), float(terms[0]["loss"]))
                if file.stem == "cylinder":
                    self.assertIn("with values of u v from", err)
                else:
                    self.assertNotIn("no condition", err)
        self.assertRegex(self.call("locres check cylinder.json")[0], r"f64 .* ok +gradient")

    @unittest.skipUnless("LOCRES_DATA" in os.environ, "LOCRES_DATA does not name the public data")
    def test_the_gallery_takes_its_public_data(self):
        (self.folder / "data").symlink_to(os.path.abspath(os.environ["LOCRES_DATA"]))
        for name in ("burgers", "allen_cahn", "kdv", "poisson_holes", "cavity", "cylinder"):
            with self.subTest(name):
                shutil.copy(GALLERY / f"{name}.json", self.folder)
                _, err = self.call(f"locres train {name}.json --out {name} --steps 1 --data data")
                self.assertIn("u", self.summary(name)["errors"])
                self.assertNotIn("outside", err)

    def test_the_synthetic_wake_solves_its_equations_and_is_learnt(self):
        sizes = "--set conditions.0.points=200 --set conditions.1.points=400 --set model.blocks=1"
        schedule = "--steps 3000 --set training.stages.0.rate=1e-2"
        _, err = self.call(f"locres-wake --recipe paper --out run {SMALL} {sizes} {schedule}")
        self.assertIn("synthetic", err)
        summary = self.summary("run")
        self.assertEqual(list(summary["errors"]), ["u", "v", "U"])
        self.assertLess(max(summary["errors"]["U"], summary["errors_first_frame"]["U"]), 2e-2)

        (self.folder / "points.csv").write_text("x,y,t\n1600,1520,20333\n")
        force = "true_u_t+true_u*true_u_x+true_v*true_u_y-nu*(true_u_xx+true_u_yy)"
        out, _ = self.call(
            f"locres predict run --points points.csv --what true_u_t,{force},true_u_x+true_v_y"
        )
        change, *residuals = (abs(float(cell)) for cell in out.splitlines()[1].split(",")[3:])
        for residual in residuals:
            self.assertLess(residual, 1e-12 * change)

    def test_the_wake_takes_its_domain_from_a_file(self):
        grid = [(10 + x / 4, y / 4, t) for x in range(5) for y in range(4) for t in range(3)]
        (self.folder / "flow.csv").write_text(
            table("x,y,t,u,v", [(*p, *vortices(*p)[:2]) for p in grid])
        )
        _, err = self.call(f"locres-wake --data flow.csv --pressure --out run --steps 2 {SMALL}")
        problem = json.loads(self.text("run/problem.json"))
        self.assertEqual(problem["domain"], {"x": [10, 11], "y": [0, 0.75], "t": [0, 2]})
        self.assertEqual(problem["fields"], ["u", "v", "p"])
        self.assertIn("points: 20 with values of u v from flow.csv at t = 0", err)
        self.assertEqual(list(self.summary("run")["terms"]), ["residual", "initial", "boundary"])

    def test_the_cpp_example(self):
        self.assertRegex(
            self.call("own-network")[0], r"k = (4\.0\d|3\.9\d); .* u = 0\.5\d .* -1\.[67]\d"
        )

    def test_the_tutorial(self):
        """Saves each block whose first line names a file, and runs each shell block."""
        environment = {**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"}
        page = (ROOT / "docs/tutorial.md").read_text()
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            if kind == "sh":
                out = subprocess.run(
                    ["bash", "-e", "-c", block],
                    cwd=self.folder,
                    env=environment,
                    check=True,
                    text=True,
                    capture_output=True,
                ).stdout
            elif name := re.match(r"(?://|#) (\S+\.\w+)\n", block):
                (self.folder / name[1]).write_text(block)
        self.assertLess(self.summary("rod")["errors"]["T"], 1e-6)
        self.assertAlmostEqual(
            self.summary("fit")["unknowns"]["alpha"]["value"], 9.7e-5, delta=3e-6
        )
        exact = 293 + 60 * math.exp(-9.7e-5 * (math.pi / 0.2) ** 2 * 30)
        self.assertAlmostEqual(float(rows(out)[0]["T"]), exact, delta=0.5)


if __name__ == "__main__":
    unittest.main(verbosity=2)
