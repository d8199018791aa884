"""`locres export`, read back by the libraries that its files are for."""

import importlib.util
import math
import unittest

from harness import ProgramTest, rows

HOLED = """{
  "domain": {"x": [0, 4], "y": [-1, 1], "z": [0, 1], "t": [10, 12]},
  "regions": {"hole": {"ball": {"centre": [2, 0], "radius": 0.5}, "of": ["x", "y"]}},
  "shape": "domain - hole",
  "fields": ["u"],
  "let": {"known": "x + 10*y + 100*t"},
  "equations": ["u_t = u_xx"],
  "conditions": [{"at": "t = 10", "hold": "u = x*y"}],
  "training": {"points": 20, "stages": [{"steps": 2}]}
}"""
EXPORT = "locres export run --threads 1 --grid x=5,y=3,t=2 --at z=0.25 --what known,u_x/2 --out"


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"{module} is not installed")


class Export(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "holed.json").write_text(HOLED)
        self.call("locres train holed.json --out run --threads 1")

    def assert_known(self, value, x, y, t):
        if (x, y) == (2, 0):
            self.assertTrue(math.isnan(value), "the hole has no values")
        else:
            self.assertAlmostEqual(value, x + 10 * y + 100 * t, places=3)

    def test_csv_agrees_with_predict(self):
        self.call(f"{EXPORT} grid.csv")
        grid = rows(self.text("grid.csv"))
        predicted = rows(self.call("locres predict run --points grid.csv --what u_x/2")[0])
        self.assertEqual(len(grid), 30)
        for row, other in zip(grid, predicted, strict=True):
            self.assertEqual(row["z"], "0.25")
            self.assert_known(*(float(row[name]) for name in ("known", "x", "y", "t")))
            if row["known"] != "nan":
                self.assertAlmostEqual(float(row["u_x/2"]), float(other["u_x/2"]), places=6)

    def test_a_normal_is_only_on_the_boundary(self):
        self.call("locres export run --grid x=3 --at y=0.75,z=0.5,t=11 --what known_n --out n.csv")
        self.assertEqual([row["known_n"] for row in rows(self.text("n.csv"))], ["-1", "nan", "1"])

    @needs("numpy")
    def test_numpy_reads_npz(self):
        import numpy as np

        self.call(f"{EXPORT} grid.npz")
        with np.load(self.folder / "grid.npz") as arrays:
            self.assertEqual(arrays.files, ["x", "y", "z", "t", "known", "u_x/2"])
            self.assertEqual((arrays["z"].shape, arrays["z"]), ((), 0.25))
            self.assertEqual(arrays["known"].shape, (5, 3, 2))
            for (i, j, k), value in np.ndenumerate(arrays["known"]):
                self.assert_known(value, arrays["x"][i], arrays["y"][j], arrays["t"][k])

    @needs("vtkmodules")
    def test_vtk_reads_vti(self):
        from vtkmodules.vtkIOXML import vtkXMLImageDataReader

        self.call(f"{EXPORT} grid.vti")
        reader = vtkXMLImageDataReader()
        reader.SetFileName(str(self.folder / "grid.vti"))
        reader.Update()
        image = reader.GetOutput()
        self.assertEqual(image.GetDimensions(), (5, 3, 2))
        self.assertEqual(image.GetFieldData().GetAbstractArray("AxisTitleForZ").GetValue(0), "t")
        self.assertEqual(image.GetPointData().GetArray("u_x/2").GetNumberOfValues(), 30)
        for i in range(30):
            self.assert_known(
                image.GetPointData().GetArray("known").GetValue(i), *image.GetPoint(i)
            )

    def test_bad_input_writes_nothing(self):
        (self.folder / "mine.csv").write_text("kept")
        for flags, cause in {
            "--out mine.csv": "mine.csv already exists",
            "--out a.txt": "must end in .csv",
            "--out no/a.csv": "folder does not exist",
            "--out a.vti": "as in --at t=12",
            "--out a.csv --grid w=3": "--grid w=3: ",
            "--out a.csv --grid x=2.5": "a number of points",
            "--out a.csv --grid x=1e8,y=1e8,z=1e8": "the most is",
            "--out a.csv --grid x=3 --at x=1": "x is named twice",
            "--out a.csv --at t=0": "trained from 10 to 12",
            "--out a.csv --at t=x": "expected a constant",
            "--out a.npz --what u,x": "would have x twice",
        }.items():
            self.assertIn(cause, self.call(f"locres export run {flags}", status=2)[1])
        self.assertEqual(self.text("mine.csv"), "kept")
        self.assertEqual(list(self.folder.glob("a.*")), [])


if __name__ == "__main__":
    unittest.main()
