"""Tables, printed as Markdown and kept as JSON."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tabulate import tabulate

Row = dict[str, Any]


def cell(value: Any) -> str:
    return f"{float(f'{value:.3g}'):g}" if isinstance(value, float) else str(value)


@dataclass
class Table:
    title: str
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    details: list[Row] = field(default_factory=list)  # for the JSON file only

    def markdown(self) -> str:
        cells = [{key: cell(value) for key, value in row.items()} for row in self.rows]
        grid = tabulate(cells, headers="keys", tablefmt="github", disable_numparse=True)
        lines = [f"- {note}" for note in self.notes] + [f"- FAILED: {f}" for f in self.failures]
        return "\n\n".join(filter(None, [f"## {self.title}", grid, "\n".join(lines)])) + "\n"


class Report:
    """Saved after every table, so that an interrupted run keeps what it has."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.tables: list[Table] = []
        out.parent.mkdir(parents=True, exist_ok=True)

    def add(self, table: Table) -> None:
        print(table.markdown(), flush=True)
        self.tables.append(table)
        as_json = json.dumps({table.title: asdict(table) for table in self.tables}, indent=1)
        self.out.with_suffix(".json").write_text(as_json)
        self.out.with_suffix(".md").write_text("\n".join(t.markdown() for t in self.tables))

    def failed(self) -> bool:
        return any(table.failures for table in self.tables)
