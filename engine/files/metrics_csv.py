"""Metrics as CSV."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..ecs.metrics import absent
from .disk import replacing


def write_metrics(path: Path, rows: Sequence[Mapping[str, float]]) -> None:
    """A count that appears late, such as a new generation, is 0 until then. A mean is empty."""
    names = dict.fromkeys(name for row in rows for name in row)
    blank = {name: absent(row[name] for row in rows if name in row) for name in names}
    write_csv(path, ({**blank, **row} for row in rows))


def write_csv(path: Path, rows: Iterable[Mapping[str, object]], header: Sequence[str] = ()) -> None:
    """Every row has the keys of the first, in its order. A `header` stands even with no rows."""
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        if header:
            writer.writerow(map(safe_cell, header))
        for number, row in enumerate(rows):
            if not number and not header:
                writer.writerow(map(safe_cell, row))
            writer.writerow(map(safe_cell, row.values()))


def safe_cell(value: object) -> object:
    """A spreadsheet would take some texts for formulas; a leading apostrophe stops it."""
    if isinstance(value, str):
        text = value.replace("\r", "\n")
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return "" if isinstance(value, float) and math.isnan(value) else value
