import pytest

from animalcule.engine.player.keys import Keymap, keys_file
from animalcule.worlds.physarum import WORLD


@pytest.fixture
def keymap(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))
    keys_file().parent.mkdir()

    def read(text):
        keys_file().write_text(text, encoding="utf-8-sig")
        return Keymap.load(WORLD)

    return read


def test_keys_are_rebound_in_any_spelling(keymap):
    keys = keymap('Pause = "shift + ctrl + k"\nrestart = ""\n[overlay]\nink = "p"\nculture = "x"')
    assert keys.problems == []
    assert [keys.command_for(key) for key in ("Ctrl+Shift+K", "P", "R")] == [
        "pause",
        "overlay.ink",
        None,
    ]


def test_a_clash_is_reported_and_the_users_choice_wins(keymap):
    keys = keymap('step = "R"')
    assert (keys.command_for("R"), keys.key_for("restart")) == ("step", None)
    assert "R is bound to both step and restart" in keys.problems[0]


@pytest.mark.parametrize(
    ("text", "problem"),
    [("pause = ", "line 1"), ('pause = "Spcae"', "unknown key"), ('paws = "K"', "pause")],
)
def test_a_mistake_is_reported_and_the_usual_key_stays(keymap, text, problem):
    keys = keymap(text)
    assert problem in keys.problems[0]
    assert keys.command_for("P") == "pause"
