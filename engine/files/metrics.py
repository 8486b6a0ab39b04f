"""Metrics as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from .disk import write_text


def write_metrics(path: Path, rows: Sequence[Mapping[str, float]]) -> None:
    """A series that appears late, such as a new generation, is 0 until then."""
    text = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, names, restval=0, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_text(path, text.getvalue())
