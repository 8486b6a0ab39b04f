import pytest

import animalcule
from animalcule import InputError


def load_with(folder, manifest):
    (folder / "wind.py").write_text(f"from animalcule import *\nMOD = Mod({manifest})\n")
    return animalcule.load("physarum", set={"agents": 9}, mods=[folder / "wind.py"])


@pytest.mark.parametrize(
    "manifest",
    [
        "worlds=[1]",
        "disable=[None]",
        "setup=['begin']",
        "components={'agents': Position}",
        "tables={'rocks': [Position]}",
        "tables={'rocks': Population(['position'])}",
        "defaults={1: 2}",
    ],
)
def test_a_wrong_item_is_named_with_its_line(tmp_path, manifest):
    option = manifest.partition("=")[0]
    with pytest.raises(InputError, match=rf"(?s)wind\.py, line 2.*Mod's {option} holds"):
        load_with(tmp_path, manifest)


def test_a_worlds_name_ignores_letter_case(tmp_path):
    assert "wind" in load_with(tmp_path, "worlds=['Physarum']").world.mods
