"""Input past each limit of docs/promises.md is refused, in 1 GB. Each prints its seconds."""

import json
import math
import resource
import struct
import time
import unittest
import zlib

from harness import IS_SANITISED, ProgramTest, limited

PROBLEM = {
    "domain": {"x": [0, 1]},
    "fields": ["u"],
    "equations": ["u_xx + 1"],
    "training": {"points": 8, "stages": [{"steps": 1}]},
}
PLANE = {"x": [-1, 1], "y": [-1, 1]}
MAT_HEADER = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"


def chain(length, link):
    return {"a0": "u"} | {f"a{i + 1}": link.replace("@", f"a{i}") for i in range(length)}


def balanced_sum(terms):
    half = len(terms) // 2
    return f"({balanced_sum(terms[:half])}+{balanced_sum(terms[half:])})" if half else terms[0]


def ring(count):
    angles = (2 * math.pi * i / count for i in range(count))
    return {"p": {"polygon": [[math.cos(a) / 2, math.sin(a) / 2] for a in angles]}}


def npy(header):
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header


def deflated(head, megabytes):
    """`head`, and then zeros. The one block is repeated."""
    packer = zlib.compressobj(wbits=-15)
    first, block = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (head, bytes(1 << 20))
    )
    return first + block * megabytes + packer.flush()


def npz(head, megabytes):
    name, data = b"u.npy", deflated(head, megabytes)
    sizes = len(data), len(head) + (megabytes << 20), len(name)
    member = struct.pack("<5H3I2H", 20, 0, 8, 0, 33, 0, *sizes, 0)
    local = b"PK\3\4" + member + name + data
    central = b"PK\1\2\x14\0" + member + bytes(14) + name
    return (
        local + central + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, 1, 1, len(central), len(local), 0)
    )


def mat_head(kind, count, name, bytes_after):
    """A variable, up to its values. Kind 1 is a cell, and 6 is double."""
    words = 14, 40 + bytes_after, 6, 8, kind, 0, 5, 8, count, 1, 1 << 16 | 1, ord(name)
    return struct.pack("<12I", *words)


class Limits(ProgramTest):
    def refused(self, message, line):
        cap = None if IS_SANITISED else limited(resource.RLIMIT_AS, 10**9)
        start = time.monotonic()
        with self.subTest(message):
            _, err = self.call(f"{line} --threads 1 --device cpu --out run", 2, preexec_fn=cap)
            print(f"{time.monotonic() - start:5.2f} s  {message}")
            self.assertIn(message, err)
            self.assertIn(".json: ", err)
            self.assertLess(len(err), 2000)

    def problem(self, message, **keys):
        (self.folder / "p.json").write_text(json.dumps(PROBLEM | keys))
        self.refused(message, "locres train p.json")

    def data(self, message, name, contents):
        (self.folder / name).write_bytes(contents)
        self.problem(message, data=[{"file": name}])

    def test_json(self):
        self.problem("over 16777216 bytes", let={"a": " " * (1 << 24)})
        self.problem("over 32 deep", let=json.loads("[" * 40 + "]" * 40))
        self.problem("over 500000 values", let=[0] * 10**6)
        self.problem("over 1000 keys", let={f"a{i}": 1 for i in range(10**5)})
        self.problem("1000 items at most", conditions=[{}] * 10**5)
        self.problem("over 100000 characters", equations=["u" + " " * 10**5])
        self.problem("over 1000000 characters", equations=["u" + " " * 10**4] * 200)
        self.problem("control character", data=[{"file": "p.json\0"}])

    def test_expressions(self):
        self.problem("over 100 characters", let={"a" * 101: 1})
        self.problem("unknown name", equations=["b" * 50_000])
        self.problem("over 200 deep", equations=["(" * 10**4 + "u"])
        self.problem("over 1000 deep", equations=["u" + "+x" * 10**4])
        self.problem("over 1000 deep", let=chain(600, "@*@*@"))
        self.problem("up to order 6", equations=["u_" + "x" * 500])
        axes = {"x" * i: [0, 1] for i in range(1, 7)}
        self.problem("can be read as", domain=axes, equations=["u_" + "x" * 36])
        self.problem("over 100000 operations", let=chain(900, "sin(@)"), equations=["a900_xxxxxx"])
        wide = {"a": balanced_sum([f"{i}*u" for i in range(2, 2000)])}
        self.problem("over 500000 operations", let=wide, equations=["a"] * 200)
        axes = {name: [0, 1] for name in "abcefg"}
        self.problem("derivative streams", domain=axes, equations=["u_abcefg*u_aabbcc"])

    def test_sizes(self):
        self.problem("from 1 to 1024", model={"width": 1025})
        self.problem("over 10000000 parameters", model={"width": 1024, "blocks": 32})
        self.problem("from 1 to 100000000", training={"points": 10**8 + 1})
        self.problem("points times equations", training={"points": 10**8}, equations=["u"] * 6)
        self.problem("over 1000 equations", equations=[{"hold": ["u"] * 600}] * 2)
        self.problem("to 2500000", reference={"exact": {"u": "x"}, "grid": {"x": 10**7}})

    def test_places(self):
        self.problem("20000 items at most", domain=PLANE, regions=ring(20_001))
        self.problem("over 50000 sides", domain=PLANE, regions=ring(500), shape="+".join("p" * 900))
        self.problem("100 inequalities", conditions=[{"at": "x=0" + ",x<1" * 10**4, "hold": "u"}])
        self.problem("5000 pairs", conditions=[{"at": "x = 0", "hold": ["u"] * 900}])
        places = ["+".join([f"c{i + 1}"] * 20) for i in range(5)] + ["x = 0"]
        conditions = [{"name": f"c{i}", "at": at, "hold": "u"} for i, at in enumerate(places)]
        self.problem("named too often", conditions=conditions)

    def test_data_files(self):
        self.data("over 100000 cells", "a.csv", b"x,u" + b"," * 10**7)
        self.data("over 32 deep", "a.npy", npy(b"{'descr':" + b"[('a'," * 10**4))
        self.data(
            "over 65536 bytes", "a.npz", npz(npy(b"")[:-4] + struct.pack("<I", 1 << 30), 1100)
        )
        table = b"{'descr':[('x','u1'),('u','u1')],'fortran_order':False,'shape':(%d,)}"
        self.data("unpacks to over", "a.npz", npz(npy(table % (200 << 20)), 400))
        size, u = 2000 << 20, mat_head(6, 1, "u", 16) + struct.pack("<2Id", 9, 8, 1)
        head = mat_head(6, size, "x", 8 + size) + struct.pack("<2I", 2, size)
        packed = b"\x78\xda" + deflated(head, 2000)
        self.data(
            "unpacks to over",
            "a.mat",
            MAT_HEADER + struct.pack("<2I", 15, len(packed)) + packed + u,
        )
        cells = b"".join(mat_head(1, 1, "u", 48 * left) for left in reversed(range(50_000)))
        self.data("no column 'x'", "a.mat", MAT_HEADER + cells)

    def test_studies(self):
        (self.folder / "p.json").write_text(json.dumps(PROBLEM))
        for message, keys in (
            ("over 1000 variants", {"vary": {name: list(range(100)) for name in "abcd"}}),
            ("over 10000 runs", {"vary": {"a": list(range(100))}, "seeds": list(range(101))}),
            ("over 32 things", {"vary": {f"a{i}": [1] for i in range(33)}}),
            ("65536 bytes at most", {"settings": {"a": "b" * 10**5}}),
        ):
            (self.folder / "s.json").write_text(json.dumps({"problem": "p.json", **keys}))
            self.refused(message, "locres sweep s.json")


if __name__ == "__main__":
    unittest.main(verbosity=2)
