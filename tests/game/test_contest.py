"""The bestiary and a contest, in the real window."""

import grove
from dropping import drop

import animalcule
from animalcule import Creature
from animalcule.species import write_creature


def test_keep_drop_rename_place_and_compete(play, tmp_path):
    world = animalcule.load(grove.GROVE).world
    stump = Creature("grove", {"vigour": 0.0}, "stump", "grove, seed 9, tick 1", {"room": 7})
    gift = write_creature(stump, tmp_path / "gift.creature", world)
    with play("play", "grove", "--mod", grove.__file__, "--seed", 1) as window:
        window.key("p")
        window.click(*window.to_screen(*window.ask("sim['trees']['position'][0]")))
        window.key("Return", "Return")
        window.wait_for("game.collection.chosen and not game.collection.is_busy")
        (kept,) = (window.home / "output" / "bestiary").iterdir()

        assert drop(window, gift.as_uri())
        window.wait_for("game.now.seen.get('far from home') == ['room is 200, not 7']")
        window.click_widget("##rename")
        window.key("ctrl+a")
        window.type("Log\n")
        window.wait_for("game.collection.chosen.name == 'Log' and not game.collection.is_busy")
        window.click_widget("place")
        window.click(500, 300)
        assert window.ask("game.now.story[-1].text").startswith("Log arrives from grove, seed 9")
        state = window.ask("sim.hash()")

        window.key("ctrl+b")
        window.click_widget("enter")
        window.click_widget(f"page.{kept}")
        window.click_widget("enter")
        window.click_widget("start")
        window.wait_for("game.now.match and game.now.match.is_over and game.session.paused")
        names, shares, seed = window.ask("(m := game.now.match).names, m.shares, sim.seed")
        assert (names[0], shares) == ("Log", [0, 1])
        assert window.ask("game.now.match.verdict").startswith(f"{names[1]} wins the contest")
        window.click_widget("Rematch")
        window.wait_for(f"sim.seed != {seed}")
        window.click_widget("Leave")
        window.wait_for("not game.now.match")
        assert window.ask("sim.hash()") == state
        assert window.problems() == []
