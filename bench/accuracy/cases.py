"""A command's first word is a program, and DATA stands for the public data's folder."""

from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
GALLERY = HERE.parents[1] / "experiments/gallery"
BUILD = HERE.parents[1] / "build"


@dataclass(frozen=True)
class Case:
    name: str
    command: tuple[str, ...]
    quantities: tuple[str, ...] = ()  # to score; by default, all
    by_deviation: bool = False  # errors are shares of the reference's deviation, not of its norm

    @property
    def needs_data(self) -> bool:
        return any(word.startswith("DATA") for word in self.command)


def gallery(name: str, *flags: str) -> tuple[str, ...]:
    return ("locres", "train", str(GALLERY / f"{name}.json"), "--data", "DATA", *flags)


CASES = [
    Case("paper/ekdv", ("locres-ekdv",)),
    Case("paper/burgers", ("locres-burgers", "--data", "DATA/burgers_shock.mat")),
    Case("paper/synthetic_wake", ("locres-wake",), by_deviation=True),
    Case("paper/les_wake", ("locres-wake", "--data", "DATA/les_hub_height.csv"), ("U",)),
    Case("public/burgers_by_default", gallery("burgers", "--set=model={}", "--set=training={}")),
    *(Case(f"public/{name}", gallery(name)) for name in ("burgers", "allen_cahn", "kdv")),
    Case("public/poisson_holes", gallery("poisson_holes")),
    *(Case(f"public/{name}", gallery(name), ("u", "v")) for name in ("cavity", "cylinder")),
    *(
        Case(f"{half}/{file.stem}", ("locres", "train", str(file)), by_deviation=True)
        for half in ("tuning", "held_out")
        for file in sorted((HERE / half).glob("*.json"))
    ),
]
