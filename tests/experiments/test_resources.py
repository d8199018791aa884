"""What the programs do when the machine, or the problem, lets them down."""

import json
import os
import resource
import subprocess
import unittest

from harness import IS_SANITISED, ProgramTest, limited

PROBLEM = {
    "domain": {"t": [0, 1]},
    "fields": ["u"],
    "equations": ["u_t = -u"],
    "conditions": [{"at": "t = 0", "hold": "u = 1"}],
    "model": {"width": 4, "blocks": 1, "centres": 2},
    "training": {"points": 8, "log_every": 1, "stages": [{"steps": 2000}]},
}
TRAIN = "locres train p.json --threads 1 --device cpu"


class Resources(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "p.json").write_text(json.dumps(PROBLEM))
        (self.folder / "points.csv").write_text("t\n" + "0.5\n" * 10_000)

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def test_a_run_survives_a_full_disk(self):
        self.call(f"{TRAIN} --out whole")
        line = f"{TRAIN} --out run --resume --checkpoint-every 0"
        for size, file in (20_000, "history.csv"), (3000, "checkpoint.safetensors"):
            _, err = self.call(line, status=1, preexec_fn=limited(resource.RLIMIT_FSIZE, size))
            self.assertIn(f"error: cannot write run/{file}: File too large", err)
        self.assertFalse(list(self.folder.glob("run/.*.part")))
        _, err = self.call(f"{TRAIN} --out run --resume")
        self.assertRegex(err, r"resuming from step [1-9]")
        self.assertEqual(self.weights("run"), self.weights("whole"))

    def test_a_folder_that_cannot_be_written_is_named(self):
        for folder in "p.json/run", "/proc/run":
            self.assertIn(folder, self.call(f"{TRAIN} --out {folder}", status=2)[1])

    def test_losing_the_display_loses_no_run(self):
        self.call(f"{TRAIN} --out a", stderr=self.closed_pipe())
        _, err = self.call(f"{TRAIN} --out b", status=1, stdout=self.closed_pipe())
        self.assertIn("error: cannot write", err)
        self.call(f"{TRAIN} --out c", status=1, preexec_fn=lambda: os.close(1))
        self.assertEqual({self.weights("b"), self.weights("c")}, {self.weights("a")})
        with open("/dev/full", "w") as full:
            for output, cause in (self.closed_pipe(), "Broken pipe"), (full, "No space"):
                _, err = self.call("locres predict a --points points.csv", status=1, stdout=output)
                self.assertRegex(err, f"error: cannot write.*{cause}")

    @unittest.skipIf(IS_SANITISED, "AddressSanitizer needs terabytes of addresses")
    def test_too_little_memory(self):
        line = f"{TRAIN} --out run --set training.points=100000000"
        _, err = self.call(line, status=1, preexec_fn=limited(resource.RLIMIT_AS, 500 << 20))
        self.assertIn("error: out of memory", err)

    def test_threads_follow_the_affinity(self):
        one_core = {min(os.sched_getaffinity(0))}
        _, err = self.call(
            "locres train p.json --steps 1 --device cpu",
            preexec_fn=lambda: os.sched_setaffinity(0, one_core),
            env={key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"},
        )
        self.assertIn(", 1 thread)", err)

    def test_an_unsolved_problem_never_reads_as_a_success(self):
        line = f'{TRAIN} --set training={{}} --set equations=["u_t=-u","u_t=1"]'
        out, err = self.call(f"{line} --out run", status=1)
        self.assertRegex(out.splitlines()[-1], "^not converged")
        self.assertIn("error: training did not solve the problem", err)
        self.assertFalse(self.summary("run")["converged"])
        _, err = self.call("locres predict run --points points.csv", stdout=subprocess.DEVNULL)
        self.assertIn("note: this run ended with: not converged", err)
        # It did what was asked.
        self.assertIn("not converged", self.call(f"{line} --out short --steps 5")[0])

    def test_names_stay_text(self):
        (self.folder / "seen.csv").write_text("t,u (\x1b[31m\x9b31m)\n0.5,1\n")
        data = '--set data=[{"file":"seen.csv"}] --set reference={"exact":{"u\\t+u":"t"}}'
        out, err = self.call(f"{TRAIN} --steps 1 --out a;b'c {data}")
        self.assertIn("unit: u in", err)
        self.assertNotRegex(out + err, "[\x1b\x9b]")
        self.assertIn("locres report 'a;b'\\''c'", err)
        self.assertNotIn("\t", self.text("a;b'c/prediction.csv"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
