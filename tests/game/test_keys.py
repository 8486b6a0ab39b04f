import itertools
import re

import pytest

from animalcule.engine.player.keys import Keymap, keys_file, spelling
from animalcule.engine.player.ui.command_palette import Command, matching
from animalcule.engine.player.ui.notes import _COLUMNS
from animalcule.worlds.physarum import WORLD


@pytest.fixture
def keymap(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))
    keys_file().parent.mkdir()

    def read(text, encoding="utf-8-sig", name="keys.toml"):
        keys_file().with_name(name).write_text(text, encoding=encoding, newline="\r\n")
        return Keymap.load(WORLD)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["keys.toml", "Keys.TOML", "keys.toml.txt"])
def test_keys_are_rebound_in_any_spelling(keymap, encoding, name):
    text = 'Pause = "shift + ctrl + k"\nrestart = ""\n[Overlay]\nINK = "p"\nculture = "x"'
    keys = keymap(text, encoding, name)
    assert keys.problems == []
    assert [keys.command_for(key) for key in ("Ctrl+Shift+K", "P", "R")] == [
        "pause",
        "overlay.ink",
        None,
    ]


@pytest.mark.parametrize(
    ("written", "usual"),
    [("Cmd-k", "Ctrl+K"), ("ESC", "Escape"), ("control++", "Ctrl+="), ("alt+-", "Alt+-"), (7, "7")],
)
def test_a_key_has_other_names(written, usual):
    assert spelling(written) == usual


def test_a_clash_is_reported_and_the_users_choice_wins(keymap):
    keys = keymap('step = "R"')
    assert (keys.command_for("R"), keys.key_for("restart")) == ("step", None)
    assert "R is bound to both step and restart" in keys.problems[0]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("pause = ", "line 1"),
        ('pause = "Spcae"', "Did you mean 'Space'?"),
        ('paws = "K"', "pause"),
        ('pause = "ß"', "a letter, a digit"),
        ('pause = "Win+K"', "only Ctrl, Alt and Shift"),
        ('pause = ["K", "J"]', "one key in quotes"),
        ("pause = false", "one key in quotes"),
    ],
)
def test_a_mistake_is_reported_and_the_usual_key_stays(keymap, text, problem):
    keys = keymap(text)
    assert problem in keys.problems[0]
    assert keys.command_for("P") == "pause"


def test_help_has_a_place_for_every_group_of_commands(keymap):
    assert {binding.group for binding in keymap("").bindings} <= {*itertools.chain(*_COLUMNS)}


def test_a_key_that_was_free_in_the_first_release_is_given_up_without_complaint(keymap):
    keys = keymap('step = "/"\nfit = "Enter"\nfollow = "Ctrl+S"')
    assert [keys.command_for(key) for key in ("/", "Enter", "Ctrl+S")] == ["step", "fit", "follow"]
    assert (keys.problems, keys.key_for("commands")) == ([], "Ctrl+K")
    assert keymap('step = "Ctrl+Y"\nfit = "Shift+T"').problems == []


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_no_command_needs_a_function_key(keymap, monkeypatch, system):
    monkeypatch.setattr("sys.platform", system)
    keys = keymap("")
    for binding in keys.bindings:
        assert not all(re.search(r"F\d", key) for key in keys.keys_for(binding.name).split(" or "))
    shown = {binding.name: binding.key for binding in keys.bindings}["full_screen"]
    assert shown == keys.key_for("full_screen") == ("Ctrl+F" if system == "darwin" else "F11")
    assert keys.command_for("F11") == keys.command_for("Ctrl+F") == "full_screen"

    keys = keymap('pause = "Ctrl+P"\nnotes = "F2"\ncharts = ""')
    assert [keys.command_for(key) for key in ("Ctrl+P", "F12", "F2", "Ctrl+G")] == [
        "pause",
        "screenshot",
        "notes",
        None,
    ]
    assert keys.problems == []


def test_a_search_finds_a_group_only_by_the_start_of_its_name():
    commands = [Command("Friction", "Parameter", "", print), Command("Meteor", "Tools", "", print)]
    assert [matching(commands, query) for query in ("param", "met")] == [[one] for one in commands]
