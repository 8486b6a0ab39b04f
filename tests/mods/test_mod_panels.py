"""A mod's panel is found, or refused, when the mod loads."""

import pkgutil
import sys

import pytest

from animalcule import InputError

RULES = """
class Rules(WorldPanel):
    def look(self, sim): return sim.tick
    def draw(self, seen, game): pass
"""


def panel_class(sim):
    return pkgutil.resolve_name(sim.world.panels[-1].source)


def test_a_panel_in_the_mods_own_file_follows_its_edits(write, slime):
    declared = "PANEL = Panel('Rules', 'mine:Rules')"
    sim = slime(write(RULES + declared))
    assert panel_class(sim)().look(sim) == 0
    sim = slime(write(RULES.replace("sim.tick", "7") + declared))
    assert panel_class(sim)().look(sim) == 7


def test_a_panel_beside_the_mod_is_imported_only_when_opened(write, slime):
    write(RULES.replace("sim.tick", "ANSWER") + "from . import ANSWER", "rules_ui")
    sim = slime(write("ANSWER = 42\nPANEL = Panel('Rules', 'rules_ui:Rules')"))
    assert [name for name in sys.modules if name.endswith("rules_ui")] == []
    assert panel_class(sim)().look(sim) == 42


@pytest.mark.parametrize(
    ("source", "body", "advice"),
    [
        ("'mine:Rulez'", RULES, "Did you mean 'Rules'"),
        ("'mymod:Rules'", RULES, "no module 'mymod'. This file is 'mine'"),
        ("'mine.Rules'", RULES, "mine:MyPanel"),
        ("Rules", RULES, "in quotes"),
        ("'mine:Rules'", RULES.replace("def draw", "def paint"), "needs a method draw"),
        ("'mine:Rules'", RULES + "    def __init__(self, sim): pass\n", "no arguments"),
        ("'beside:Other'", "", "unknown class of beside.py 'Other'"),
        ("'beside:Rules'", "", r"from \. import"),
        ("'json:Rules'", "", "unknown class"),
    ],
)
def test_a_mistaken_panel_is_named_at_load(write, slime, source, body, advice):
    write("import mine" + RULES, "beside")
    with pytest.raises(InputError, match=f"(?s)line.*PANEL = .*the panel 'Laws'.*{advice}"):
        slime(write(f"{body}PANEL = Panel('Laws', {source})"))
