"""Errors that nobody foresaw, planted in the real game while it runs."""

import signal

import av
import pytest

import animalcule

FAIL = "lambda *_: 1 / 0"
HALF_A_TICK = (
    "lambda *given, go=sim.runner.tick, now=sim.tick: "
    "go(*given) if sim.tick < now else (sim.field('trail').fill(9), 1 / 0)"
)
BAD_LAYER = (
    "lambda part, *view, call=sim.call: "
    "1 / 0 if getattr(part, 'name', '') == 'ink' else call(part, *view)"
)
SURVIVED = {
    "Paused at the last good state": (f"setattr(sim.runner, 'tick', {HALF_A_TICK})", "n"),
    "ink cannot be drawn": (f"setattr(sim, 'call', {BAD_LAYER})", "i"),
    "Drawing failed": (f"setattr(window._canvas, 'draw', {FAIL})", "v"),
    "The panel inspector broke": (f"setattr(game, 'watch', {FAIL})", "F7"),
}


def test_each_kind_of_error_leaves_one_save_and_one_report(play):
    with play("play", "physarum/sparse-scouts", "--seed", 77) as window:
        window.wait_for("sim.tick > 5")
        window.key("p")
        (tick, state), seen = window.ask("sim.tick, sim.hash()"), set()

        def new_report():
            (report,) = set((window.home / "state/rescued").glob("*.txt")) - seen
            seen.add(report)
            assert f"physarum/sparse-scouts, seed 77, tick {tick}\n" in report.read_text()
            assert "ZeroDivisionError" in report.read_text()
            assert animalcule.load(report.with_suffix(".world")).hash() == state
            return str(report)

        for told, (plant, key) in SURVIVED.items():
            window.ask(plant)
            window.key(key)
            shown = (
                f"[t for t, _ in list(window.interface._notices._messages) if {told[1:]!r} in t]"
            )
            window.wait_for(shown)
            window.settle(6)
            assert new_report() in window.ask(shown)[0]

        window.ask(f"setattr(window.interface._timeline, 'draw', {FAIL})")  # the game cannot go on
        assert window.game.wait(window.patience) == 1
        assert new_report() in window.log.read_text()


@pytest.mark.parametrize("how", ["a log-out", "a closed terminal", "the screen's end"])
def test_however_the_game_is_ended_it_autosaves_and_finishes_its_video(play, how):
    with play("play", "physarum/sparse-scouts") as window:
        window.key("p", "F10", "n")
        window.click(400, 300)
        window.wait_for("game.session.recording.video.frames")
        state = window.ask("sim.hash()")
        if how == "the screen's end":
            window.server.terminate()
        else:
            window.game.send_signal(signal.SIGTERM if how == "a log-out" else signal.SIGHUP)
        assert window.game.wait(window.patience) == (how == "the screen's end")
        (autosave,) = (window.home / "state/autosaves").glob("*.world")
        (film,) = (window.home / "output").glob("*.mp4")
    assert animalcule.load(autosave).hash() == state
    with av.open(str(film)) as video:
        assert list(video.decode(video=0))
