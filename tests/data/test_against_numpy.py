"""read_records against NumPy and SciPy. LOCRES_BUILD names the build folder."""

import io
import itertools
import os
import struct
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

try:
    import numpy as np
    import scipy.io
except ImportError:
    print("SKIPPED: this needs NumPy and SciPy")
    raise SystemExit from None

PROGRAM = Path(os.environ["LOCRES_BUILD"]).resolve() / "tests" / "read-columns"
PUBLIC_DATA = os.environ.get("LOCRES_DATA")

X, Y, T = np.arange(4.0), np.arange(3.0) - 1, np.array([0.25, 0.5])
U = np.arange(24.0).reshape(4, 3, 2)
TABLE = np.random.default_rng(1).normal(size=(5, 3))


def grid_rows(axes, values):
    """The records of a grid, with its first index running fastest."""
    arrays = [*np.meshgrid(*axes, indexing="ij"), values]
    return np.column_stack([array.ravel(order="F") for array in arrays])


class Reading(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, name, array, version=None):
        with open(self.folder / name, "wb") as file:
            np.lib.format.write_array(file, array, version)

    def run_on(self, name, *arguments):
        command = [PROGRAM, self.folder / name, *arguments]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")

    def check(self, expected, name, *arguments):
        result = self.run_on(name, *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        np.testing.assert_array_equal(np.loadtxt(io.StringIO(result.stdout), ndmin=2), expected)

    def check_refused(self, message, name, *arguments):
        result = self.run_on(name, *arguments)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(f"{name}: ", result.stderr)
        self.assertIn(message, result.stderr)


class WrittenFiles(Reading):
    def test_every_type_and_order(self):
        types = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"]
        for kind, byte_order, order in itertools.product(types, "<>", "CF"):
            with self.subTest(type=byte_order + kind, order=order):
                values = U if kind[0] == "u" else (U - 5) * 1.1
                values = values.astype(byte_order + kind, order=order)
                np.savez(self.folder / "a.npz", x=X, y=Y, t=T, u=values)
                self.check(grid_rows([X, Y, T], values), "a.npz", "x,y,t", "u")

    def test_a_deflated_archive_with_arrays_that_are_not_numbers(self):
        others = {"note": "text", "z": U * 1j, "options": {"a": 1}}
        np.savez_compressed(self.folder / "a.npz", x=X, y=Y, t=0.5, u=U[..., 0], **others)
        self.check(grid_rows([X, Y, [0.5]], U[..., 0]), "a.npz", "x,y,t", "u")
        for name in others:
            self.check_refused("not real numbers", "a.npz", "x,y,t", name)

    def test_an_array_longer_than_the_read_buffer(self):
        x, u = np.arange(50_000.0), np.arange(150_000.0).reshape(-1, 3)
        np.savez_compressed(self.folder / "a.npz", x=x, y=Y, u=u)
        self.check(grid_rows([x, Y], u), "a.npz", "x,y", "u")

    def test_a_plain_table_needs_a_header(self):
        for version, table in itertools.product([(1, 0), (2, 0), (3, 0)], [TABLE, TABLE.T]):
            self.save("a.npy", table, version)
            self.check(TABLE[:, [1, 0, 2]], "a.npy", "x,t", "u", "header=t,x,u")
        self.check_refused('needs "header"', "a.npy", "x,t", "u")
        self.check_refused('3 × 5, but "header" names 2', "a.npy", "x", "u", "header=x,u")
        scipy.io.savemat(self.folder / "a.mat", {"data": TABLE})
        self.check(TABLE, "a.mat", "x,t", "u", "header=x,t,u")

    def test_a_structured_table_has_its_own_names(self):
        fields = [("it's", "U3"), ("x", ">f8"), ("pair", "i2", 2), ("θ", "f8"), ("u (m/s)", "f8")]
        table = np.zeros(5, np.dtype(fields, align=True))
        table["x"], table["θ"], table["u (m/s)"] = TABLE.T
        self.save("a.npy", table, (3, 0))
        self.check(TABLE, "a.npy", "x,θ", "u")

    def test_a_grid_with_its_axes_in_other_files(self):
        square = U[:3, :, 0]
        for name, array in {"x.npy": X[:3], "y.npy": Y, "speed.npy": square}.items():
            self.save(name, array)
        for quantities in ["speed", "u?", "v?,u", "speed.npy"]:
            expected = grid_rows([X[:3], Y], square)
            self.check(expected, "speed.npy", "x.npy,y.npy", quantities, "axes=0,1")
        self.check_refused("ambiguous", "speed.npy", "x.npy,y.npy", "u")
        self.check_refused("no column 'u'", "speed.npy", "x.npy,y.npy", "u?,v?", "axes=0,1")

    def test_scipy_and_savetxt(self):
        for compress, kind in itertools.product([False, True], ["f8", "f4", "i2", "u1"]):
            variables = {"x": X, "y": Y, "t": T, "u": U.astype(kind), "about": {"a": "text"}}
            scipy.io.savemat(self.folder / "a.mat", variables, do_compression=compress)
            self.check(grid_rows([X, Y, T], U), "a.mat", "x,y,t", "u")
        self.check_refused("not a full array of real numbers", "a.mat", "x,y,t", "about")
        for separator in " \t,;":
            header = separator.join("xtu")
            np.savetxt(self.folder / "a.txt", TABLE, delimiter=separator, header=header)
            self.check(TABLE, "a.txt", "x,t", "u")

    def test_headers_are_python_literals(self):
        table = np.rec.fromarrays(TABLE.T, names=["x", 'it\'s "\\nu"', "u"])
        self.save("a.npy", table)
        self.check(TABLE, "a.npy", 'x,it\'s "\\nu"', "u")

    def test_an_archive_with_two_tables_and_the_finders_files(self):
        table = np.rec.fromarrays(TABLE.T, names="x,y,u")
        np.savez(self.folder / "a.npz", train=table, test=table[:2])
        with zipfile.ZipFile(self.folder / "a.npz", "a") as archive:
            archive.writestr("__MACOSX/._test.npy", "attributes")
        self.check(TABLE[:2], "a.npz", "test.x,test.y", "test.u")

    def test_matlab_values_must_fit_their_shape(self):
        scipy.io.savemat(
            self.folder / "a.mat", {"u": X, "x": X, "cell": np.array([1, "a"], object)}
        )
        self.check(np.column_stack([X, X]), "a.mat", "x", "u")
        self.check_refused("not a full array", "a.mat", "x", "cell")
        whole = (self.folder / "a.mat").read_bytes()
        for tag in (7, 32), (9, 8), (8, 32):  # in place of 32 bytes of doubles
            damaged = whole.replace(struct.pack("<2I", 9, 32), struct.pack("<2I", *tag), 1)
            (self.folder / "a.mat").write_bytes(damaged)
            self.check_refused("damaged", "a.mat", "x", "u")

    def test_damaged_files_are_refused(self):
        self.save("a.npy", TABLE)
        np.savez(self.folder / "a.npz", table=TABLE)
        for name in ["a.npy", "a.npz"]:
            whole = (self.folder / name).read_bytes()
            shape, value = b"(5, 3), }" + b" " * 12, TABLE[4, 2].tobytes()
            damaged = [whole[:size] for size in range(0, len(whole), 7)]
            damaged.append(whole.replace(shape, b"(5000000000000, 3), }"))
            if name == "a.npz":
                damaged.append(whole.replace(value, bytes(8)))
            for contents in damaged:
                (self.folder / name).write_bytes(contents)
                self.check_refused("", name, "x,t", "u", "header=x,t,u")


@unittest.skipUnless(PUBLIC_DATA, "set LOCRES_DATA to the folder of public data")
class PublicFiles(Reading):
    def setUp(self):
        self.folder = Path(PUBLIC_DATA)

    def test_matlab_grids(self):
        for name, t, u in [("burgers_shock", "t", "usol"), ("AC", "tt", "uu"), ("KdV", "tt", "uu")]:
            file = scipy.io.loadmat(self.folder / f"{name}.mat")
            self.check(grid_rows([file["x"], file[t]], file[u]), f"{name}.mat", f"x,{t}", u)

    def test_csv(self):
        for name in ["cylinder_wake_scattered.csv", "cylinder_wake_t10.csv", "les_hub_height.csv"]:
            table = np.genfromtxt(self.folder / name, delimiter=",", names=True)
            names = table.dtype.names
            self.check(table.tolist(), name, ",".join(names[:3]), ",".join(names[3:]))

    def test_comsol_exports(self):
        for name, fields in [("poisson1_cg_data.dat", "u"), ("lid_driven_a4.dat", "u,v,p")]:
            table = np.loadtxt(self.folder / name, comments="%", encoding="utf-8")
            self.check(table, name, "x,y", fields)


if __name__ == "__main__":
    unittest.main()
