"""Directing a film in the real window."""

import tomllib

import av
import pytest

import animalcule


def test_a_marked_shot_is_previewed_and_rendered_as_it_was_played(play, tmp_path):
    small = ("--set", "agents=2000", "--set", "width=128", "--set", "height=72")
    with play("play", "physarum", "--seed", 1, "--threads", 1, *small) as window:
        window.wait_for("game.shown and sim.tick > 5")
        window.key("p", "shift+i")
        window.click(450, 350)
        window.ask("game.step(30)")
        window.wait_for("sim.tick == window.editor.shots[0].start + 30")
        window.move(300, 300)
        window.xdotool("click", "--repeat", 3, 4)
        window.key("shift+k", "shift+o")
        played = window.ask("sim.hash()")
        window.click_widget("timeline", along=0.1)
        rewound = window.ask("sim.hash()")

        window.ask("window.editor.shots[0].words.update(caption='A stroke')")
        window.click_widget("preview_film")
        window.wait_for("window.editor.preview is None")
        assert window.ask("sim.hash()") == rewound

        window.ask("object.__setattr__(window.exports.shot, 'size', (854, 480))")
        window.click_widget("render_film")
        file = window.kept("*.toml")
        window.wait_for("not window.editor.renders")
        assert window.problems() == []
    (shot,) = tomllib.loads(file.read_text())["shots"]
    assert [key["zoom"] for key in shot["camera"]] == pytest.approx([1, 1.2**3], abs=0.01)
    assert "A stroke" in file.with_suffix(".srt").read_text()
    with av.open(str(file.with_suffix(".mp4"))) as film:
        assert len(list(film.decode(video=0))) == 15
    replayed = animalcule.load(file.with_suffix(".replay"))
    replayed.step(shot["end"] - replayed.tick)
    assert replayed.hash() == played
