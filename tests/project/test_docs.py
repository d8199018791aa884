"""The tour says what its programs print, links lead somewhere, and the examples in --help run."""

import json
import os
import re
import subprocess
import unittest

from harness import BUILD, ROOT, ProgramTest

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
CHAPTERS = sorted((ROOT / "docs/tour").glob("[0-9]*.md"))

HEAT = {
    "domain": {"x": [0, 1], "t": [0, 1]},
    "fields": ["u"],
    "equations": ["u_t = u_xx"],
    "conditions": [{"at": "t = 0", "hold": "u = sin(pi*x)"}, {"at": "boundary", "hold": "u = 0"}],
    "model": {"width": 4, "blocks": 1, "centres": 3},
    "training": {"points": 20, "stages": [{"steps": 3}]},
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def links(page):
    return [link.partition("#")[::2] for link in re.findall(r"\]\(([^)\s]+)\)", page.read_text())]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def squeezed(code):
    return "".join(code.split())


class Docs(ProgramTest):
    def test_each_chapter_shows_what_its_program_prints(self):
        self.assertEqual(len(CHAPTERS), len(list((ROOT / "docs/tour").glob("*.cpp"))))
        for chapter in CHAPTERS:
            with self.subTest(chapter.name):
                (session,) = blocks(chapter, "console")
                command, _, output = session.partition("\n")
                self.assertEqual(self.call(command.removeprefix("$ build/bin/"))[0], output)

    def test_the_tour_quotes_the_source_that_it_links_to(self):
        for chapter in CHAPTERS:
            files = [
                chapter.parent / path for path, _ in links(chapter) if not path.endswith(".md")
            ]
            sources = squeezed("".join(file.read_text() for file in files if file.is_file()))
            for quotation in blocks(chapter, "cpp"):
                self.assertTrue(squeezed(quotation) in sources, f"{chapter.name}:\n{quotation}")

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def examples(self, command):
        lines = self.call(f"{command} --help")[0].partition("Examples:")[2].strip().splitlines()
        self.assertTrue(lines, command)
        return lines

    def test_every_command_has_examples_that_run(self):
        (self.folder / "heat.json").write_text(json.dumps(HEAT))
        (self.folder / "study.json").write_text('{"problem": "heat.json"}')
        (self.folder / "points.csv").write_text("x,t\n0.5,0.5\n")
        listed = self.call("locres --help")[0].lower().partition("subcommands:")[2]
        commands = re.findall(r"^  (\w+)  ", listed, re.M)
        self.assertIn("explain", commands)
        lines = [line for name in ["", *commands] for line in self.examples(f"locres {name}")]
        for name in ("ekdv", "burgers", "wake"):
            lines += [f"{line} --steps 0" for line in self.examples(f"locres-{name}")]
        path = {**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
        for line in lines:
            shell = ["bash", "-o", "pipefail", "-c", line]
            done = subprocess.run(shell, cwd=self.folder, env=path, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, line + done.stderr)

    def test_version(self):
        newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.M)[1]
        for program in ("locres", "locres-ekdv"):
            self.assertRegex(
                self.call(f"{program} --version")[0],
                rf"^locres {newest}\nSIMD: (avx512|avx2|baseline)\nCUDA: .+\nGPU: .+\n$",
            )


if __name__ == "__main__":
    unittest.main(verbosity=2)
