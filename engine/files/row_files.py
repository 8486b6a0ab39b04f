"""Rows that go to a CSV or Parquet file as they come, so that it can be read at any time.

A batch of rows is a dict of columns: arrays of one length, masked where a value is missing. A later
batch may bring new columns.
"""

import csv
import io
import itertools
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..ecs.components import Array
from ..errors import InputError, log, missing_extra
from .disk import attempting, claim_path, is_stream, put_in_place, replacing, scratch_beside
from .metrics_csv import safe_cell
from .outputs import Output

Batch = dict[str, Any]
FORMATS = ("csv", "parquet")
_CELLS_AT_ONCE = 200_000
_MOST_BATCHES = 500
_SECONDS_BETWEEN_WRITES = 5


def check_format(name: str) -> str:
    if (kind := name.strip().lower().lstrip(".")) not in FORMATS:
        raise InputError(f"records are written as csv or as parquet, not as {name!r:.40}.")
    if kind == "parquet" and not find_spec("pyarrow"):
        raise missing_extra("Parquet", "pyarrow", "parquet")
    return kind


def length_of(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def joined(batches: Sequence[Batch], names: Sequence[str] = ()) -> Batch:
    """One batch, with these columns first. A column that some lack is missing there."""
    whole = {}
    for name in dict.fromkeys(itertools.chain(names, *batches)):
        kind = next((batch[name].dtype for batch in batches if name in batch), float)
        parts = [b[name] if name in b else _missing(length_of(b), kind) for b in batches]
        masked = any(np.ma.isMaskedArray(part) for part in parts)
        whole[name] = (np.ma.concatenate if masked else np.concatenate)(parts)
    return whole


class RowFile:
    """Until it is closed as finished, it has a numbered name if the one asked for was taken."""

    def __init__(self, output: Output) -> None:
        suffix = output.path.suffix.lower()
        is_parquet = suffix in (".parquet", ".pq") and check_format("parquet")
        self._output, self._waiting, self._cells = output, list[Batch](), 0
        self._written_at = time.monotonic()
        is_free = is_stream(output.path) or output.may_replace(finished=False)
        self.path = output.path if is_free else claim_path(output.target)
        self._writer = (_Parquet if is_parquet else _Csv)(self.path)

    def add(self, batch: Batch) -> None:
        self._waiting.append(batch)
        self._cells += len(batch) * length_of(batch)

    def write_if_due(self) -> None:
        is_late = time.monotonic() > self._written_at + _SECONDS_BETWEEN_WRITES
        if is_late or self._cells >= _CELLS_AT_ONCE or len(self._waiting) >= _MOST_BATCHES:
            self.write()

    def write(self) -> None:
        waiting, self._waiting, self._cells = self._waiting, [], 0
        if waiting:
            with attempting("write", self.path):
                self._writer.write(waiting)
        self._written_at = time.monotonic()

    def close(self, finished: bool) -> None:
        self.write()
        with attempting("write", self._output.path):
            self._writer.close()
            self.path = self._output.settle(self.path, finished)
        if self.path == self._output.target:
            self.path = self._output.path


class _Csv:
    def __init__(self, path: Path) -> None:
        self._path, self._names = path, list[str]()
        self._file = path.open("wb", buffering=0)

    def write(self, batches: list[Batch]) -> None:
        whole = joined(batches, self._names)
        if not self._names:
            self._append([list(map(safe_cell, whole))])
        elif len(whole) > len(self._names):
            self._widen(list(whole))
        self._names = list(whole)
        step = max(1, _CELLS_AT_ONCE // len(whole))
        for first in range(0, length_of(whole), step):
            cells = (_cells(column[first : first + step]) for column in whole.values())
            self._append(zip(*cells, strict=True))

    def _append(self, rows: Any) -> None:
        """Whole lines in one write, so that a process that is killed leaves no half of one."""
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        rest = memoryview(whole := text.getvalue().encode(errors="replace"))
        try:
            while rest:
                rest = rest[self._file.write(rest) or 0 :]
        except OSError:
            if self._file.seekable():  # the disk is full
                self._file.truncate(self._file.seek(len(rest) - len(whole), os.SEEK_CUR))
            raise

    def _widen(self, names: list[str]) -> None:
        """It is rare: a creature has a trait that none had before."""
        if is_stream(self._path):
            log.warning("rows now also have %s.", ", ".join(names[len(self._names) :]))
            return
        self._file.close()
        blanks = [""] * (len(names) - len(self._names))
        with (
            replacing(self._path) as partial,
            self._path.open(encoding="utf-8", newline="") as old,
            partial.open("w", encoding="utf-8", errors="replace", newline="") as new,
        ):
            writer = csv.writer(new, lineterminator="\n")
            writer.writerow(map(safe_cell, names))
            writer.writerows(row + blanks for row in itertools.islice(csv.reader(old), 1, None))
        self._file = self._path.open("ab", buffering=0)

    def close(self) -> None:
        with self._file:
            if not is_stream(self._path):
                os.fsync(self._file.fileno())


def _cells(column: Any) -> list[Any]:
    values, missing = np.ma.getdata(column), np.ma.getmaskarray(column)
    if values.dtype.kind == "f":
        missing = missing | np.isnan(values)
        if values.itemsize < 8:  # or 0.1 would have seventeen digits
            values = values.astype(str)
    cells: list[Any] = np.ma.array(values, mask=missing).tolist()
    if values.dtype.kind == "O":
        safe = {text: safe_cell(text) for text in set(cells)}
        return [safe[text] for text in cells]
    return cells


class _Parquet:
    """A Parquet file is unreadable until it ends, so till then it is a folder of whole parts.

    pandas, Arrow and others read such a folder as they read a file.
    """

    def __init__(self, path: Path) -> None:
        if is_stream(path):
            raise InputError(f"{path} is no file, so it cannot take Parquet.")
        self._path, self._parts = Path(os.path.realpath(path)), 0
        self._schema: Any = None
        self._path.unlink()  # it is empty
        self._path.mkdir()

    def _part(self, number: int) -> Path:
        return self._path / f"part-{number:08}.parquet"

    def write(self, batches: list[Batch]) -> None:
        import pyarrow as pa  # noqa: PLC0415 - an extra
        from pyarrow import parquet  # noqa: PLC0415

        arrays = {}
        for name, column in joined(batches).items():
            values, missing = np.ascontiguousarray(column), np.ma.getmaskarray(column)
            kind = pa.string() if values.dtype.kind == "O" else None
            arrays[name] = pa.array(values, kind, mask=missing)
        table = pa.table(arrays)
        schemas = [self._schema or table.schema, table.schema]
        self._schema = pa.unify_schemas(schemas, promote_options="permissive")
        with scratch_beside(self._part(self._parts)) as partial:
            with partial.open("wb") as file:
                parquet.write_table(table, file)
            partial.replace(self._part(self._parts))
        self._parts += 1

    def _tables(self) -> Iterator[Any]:
        """The parts, gathered so that many small ones make few groups of rows."""
        import pyarrow as pa  # noqa: PLC0415
        from pyarrow import parquet  # noqa: PLC0415

        held, rows = [self._schema.empty_table()], 0
        for number in range(self._parts):
            with self._part(number).open("rb") as file:
                held.append(parquet.ParquetFile(file).read(use_threads=False))
            rows += len(held[-1])
            if rows * len(self._schema) >= 5 * _CELLS_AT_ONCE or number == self._parts - 1:
                yield pa.concat_tables(held, promote_options="permissive")
                held, rows = held[:1], 0

    def close(self) -> None:
        from pyarrow import parquet  # noqa: PLC0415

        with scratch_beside(self._path) as whole:
            with whole.open("wb") as file:
                with parquet.ParquetWriter(file, self._schema) as writer:
                    for table in self._tables():
                        writer.write_table(table)
                file.flush()
                os.fsync(file.fileno())
            parts = self._path.rename(whole.with_suffix(".parts"))
            put_in_place(whole, self._path)
        shutil.rmtree(parts, ignore_errors=True)


def _missing(length: int, kind: Any) -> Array:
    return np.ma.masked_array(np.zeros(length, kind), mask=True)
