"""Towns, from a table of points as a spreadsheet saves it."""

import csv
import functools
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from animalcule import Array, InputError, maths
from animalcule.files import one_line

MOST_TOWNS = 1000
_MARGIN = 0.08
"""Around the towns, as a share of their longer span."""
_KM_IN_A_DEGREE = 111.2
_MOST_TITLE_ROWS = 30
_HEADINGS = {
    "x": r"x|easting",
    "y": r"y|northing",
    "latitude": r"lat|latitud\w*|breite\w*",
    "longitude": r"lon|lng|long|longitud\w*|länge\w*",
    "name": r"name|town|city|place|label|station|site|village|location",
}
_SUMMARY = r"(?i)((grand )?totals?|sum|average|mean):?"
_DEGREES = {"longitude": (360, "E", "W"), "latitude": (90, "N", "S")}
_IN_THOUSANDS = r"[-+]?[1-9]\d{0,2}(%s\d{3})+"
_Row = tuple[int, list[str]]
"""A line's number, and its cells."""


class Towns(NamedTuple):
    names: list[str]
    axes: tuple[str, str]
    """Either x and y, or longitude and latitude."""
    coordinates: Array

    @property
    def text(self) -> str:
        """As plain CSV."""
        rows = zip(self.names, *self.coordinates.T.tolist(), strict=True)
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
            [("name", *self.axes), *rows]
        )
        return text.getvalue()

    def fitted(self) -> tuple[Array, Array]:
        """Each town as a share of the map's width and height, and those two, in km or as given."""
        x, y = self.coordinates.T
        if "latitude" in self.axes:
            # The map is cut at the widest gap between towns, which need not be the date line.
            around = np.sort(x % 360)
            west = around[np.diff(around, prepend=around[-1] - 360).argmax()]
            x = (x % 360 - west) % 360 * maths.cos(np.radians(y.max() + y.min()) / 2)
            x, y = x * _KM_IN_A_DEGREE, y * _KM_IN_A_DEGREE
        points = np.stack([x - x.min(), y.max() - y], axis=1)
        span = points.max(axis=0)
        size = span + 2 * _MARGIN * (span.max() or 1)
        return (points + (size - span) / 2) / size, size


@functools.lru_cache(maxsize=4)
def read_towns(text: str) -> Towns:
    """Raises InputError, naming the line at fault."""
    columns, rows = _table(unicodedata.normalize("NFC", text))
    if not rows:
        raise InputError("it has no points under its headings.")
    axes = ("x", "y") if "x" in columns and "y" in columns else ("longitude", "latitude")
    cells = [(line, axis, _cell(row, columns[axis])) for line, row in rows for axis in axes]
    mark = _decimal_mark(cells)
    coordinates = np.reshape([_number(*cell, mark) for cell in cells], (-1, 2))
    names = [one_line(_cell(row, columns.get("name")), 60) for _, row in rows]
    return Towns(names, axes, coordinates)


def _cell(row: list[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def _table(text: str) -> tuple[dict[str, int], list[_Row]]:
    """The columns by meaning, and the rows of points below their headings."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ((reader.line_num, row) for row in reader if "".join(row).strip())
        try:
            for _, headings in itertools.islice(rows, _MOST_TITLE_ROWS):
                if columns := _columns(headings):
                    return columns, _points(rows, headings, columns.get("name"))
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}. Is a quote left open?") from None
    raise InputError(
        "no heading says which columns are the coordinates. Head two of them x and y, or latitude "
        "and longitude."
    )


def _points(rows: Iterator[_Row], headings: list[str], name: int | None) -> list[_Row]:
    """Without totals, and without headings that are repeated."""
    points: list[_Row] = []
    for line, row in rows:
        if "".join(row[len(headings) :]).strip():
            raise InputError(
                f"line {line} has more cells than there are headings. Put quotes round a name or a "
                "number that holds a comma."
            )
        if row != headings and not re.fullmatch(_SUMMARY, _cell(row, name)):
            points.append((line, row))
        if len(points) > MOST_TOWNS:
            raise InputError(f"it has over {MOST_TOWNS:,} points, which is the limit.")
    return points


def _columns(headings: list[str]) -> dict[str, int]:
    """Empty, unless the row heads a pair of coordinates. One word will do, as in `Lat (°N)`."""
    words = [re.findall(r"[^\W\d_]+", heading.lower()) for heading in headings]
    found = {
        meaning: [k for k, some in enumerate(words) if any(re.fullmatch(word, w) for w in some)]
        for meaning, word in _HEADINGS.items()
    }
    for degrees, plain in ("longitude", "x"), ("latitude", "y"):  # as in "Longitude (X)"
        found[plain] = [k for k in found[plain] if k not in found[degrees]]
    pairs = [
        pair
        for pair in (("x", "y"), ("latitude", "longitude"))
        if all(found[axis] for axis in pair) and found[pair[0]] != found[pair[1]]
    ]
    if not pairs:
        return {}
    taken = [k for pair in pairs for axis in pair for k in found[axis]]
    if len(taken) > 2:
        rivals = ", ".join(repr(headings[k].strip()) for k in sorted(taken))
        raise InputError(f"the coordinates could be in any of {rivals:.200}. Keep one pair.")
    others = [k for k in (*found["name"], *range(len(headings))) if k not in taken]
    return dict(zip((*pairs[0], "name"), (*taken, *others), strict=False))


def _decimal_mark(cells: list[tuple[int, str, str]]) -> str:
    """One for the whole table, going by the numbers that can be read in only one way."""
    with_commas = [cell for cell in cells if "," in cell[2]]
    for _, axis, text in with_commas:
        if axis in _DEGREES or not re.fullmatch(_IN_THOUSANDS % "," + r"(\.\d*)?", text):
            return ","
    if with_commas and not any("." in text or text.count(",") > 1 for _, _, text in cells):
        line, _, text = with_commas[0]
        raise InputError(
            f"line {line}: the comma in {text!r} could mean thousands or decimals. "
            "Write 1500 or 1.5."
        )
    return "."


def _number(line: int, axis: str, text: str, mark: str) -> float:
    limit, forward, backward = _DEGREES.get(axis, (1e15, "", ""))
    text = unicodedata.normalize("NFKC", text)
    digits, sign = re.sub(r"[\s°]", "", text).replace("−", "-").upper(), 1
    if side := axis in _DEGREES and re.fullmatch(
        rf"([{forward}{backward}]?)([\d.,]+)([{forward}{backward}]?)", digits
    ):
        digits, sign = side[2], -1 if backward in (side[1], side[3]) else 1
    whole, point, fraction = digits.partition(mark)
    if axis not in _DEGREES and re.fullmatch(_IN_THOUSANDS % "[,.'’]", whole):
        whole = re.sub("[,.'’]", "", whole)
    digits = whole + "." * len(point) + fraction
    if re.search(r"°\s*\d|\d\s+\d" if axis in _DEGREES else "°", text) or not re.fullmatch(
        r"[-+]?(\d+\.?\d*|\.\d+)(E[-+]?\d+)?", digits
    ):
        raise InputError(f"line {line}: {axis} must be a number such as 35.68, not {text!r:.40}.")
    if not abs(number := sign * float(digits)) <= limit:
        advice = " Are the two columns swapped?" * (axis == "latitude")
        raise InputError(f"line {line}: {axis} {text:.40} is beyond ±{limit:g}.{advice}")
    return number
