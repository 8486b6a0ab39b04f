"""What an importer gets from `animalcule.files`."""

import re
from dataclasses import dataclass, field
from typing import Annotated

import pytest

from animalcule import InputError, Param
from animalcule.files import check_table, read_toml


@dataclass
class Garden:
    name: Annotated[str, '"Eden"']
    bed_colour: str = "green"
    rows: Annotated[int, Param(1, 9)] = 3
    depths: list[Annotated[float, Param(0, 1)]] = field(default_factory=list)


def test_keys_and_numbers_are_taken_as_people_write_them():
    written = {"Name": "a\ud800", "bed-color": "red", "ROWS": "4.0", "depths": ["0.5", 1]}
    assert check_table(Garden, written) == Garden("a\ud800", "red", 4, [0.5, 1.0])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([], "expected a table"),
        ({}, 'it has no name. Add one, as in: name = "Eden"'),
        ({"nam": "a"}, "Did you mean 'name'? See the guide."),
        ({"name": 1}, "name must be text in quotes, not 1"),
        ({"name": "a", "Name": "b"}, "Name is given twice"),
        ({"name": "a", "rows": True}, "rows must be a whole number from 1 to 9, not True"),
        ({"name": "a", "depths": 1}, "depths must be a list"),
        ({"name": "a", "depths": [0, "0,5"]}, "each of depths must be a number from 0 to 1. The"),
        ({"name": "a", "depths": [2] * 100_001}, "limit of 100,000"),
    ],
)
def test_a_mistake_names_its_key_and_the_way_out(table, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check_table(Garden, table, "See the guide.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_unicode_is_read_whole(tmp_path, encoding):
    mark = "\ufeff" * (encoding == "utf-16-be")
    (tmp_path / "a.toml").write_text(f'{mark}name = "é世🦠"', encoding)
    assert read_toml(tmp_path / "a.toml") == {"name": "é世🦠"}


@pytest.mark.parametrize(
    "raw",
    [
        'a = "é"'.encode("cp1252"),
        'a = "世界"'.encode("shift-jis"),
        'a = "é"'.encode("utf-16")[:-1],
        'a = "é"'.encode("utf-32"),
    ],
)
def test_another_encoding_is_refused_and_not_mangled(tmp_path, raw):
    (tmp_path / "a.toml").write_bytes(raw)
    with pytest.raises(InputError, match=r"a\.toml.*not (UTF-8|valid TOML)"):
        read_toml(tmp_path / "a.toml")
