"""The guide, news, disasters and a mission, played with the mouse in a mod's small world."""

import json

import av
import pytest

MOD = '''
import animalcule as ac
from animalcule.systems.chronicle import Lineage, with_chronicle
from animalcule.systems.disasters import disaster


def plant(sim: ac.Simulation):
    sim["trees"].spawn(2, position=[(20, 10), (30, 12)])


@ac.system(ac.Phase.RECORD)
def tell(chronicle: ac.Chronicle, clock: ac.Clock):
    if clock.tick % 1000 == 999:
        chronicle.tell(clock.tick, "omen", "A stone glows.", at=(8, 5))


@ac.tool(drag=False)
def sow(sim: ac.Simulation, brush: ac.Brush):
    """Plant a tree."""
    sim["trees"].spawn(1, position=[(brush.x, brush.y)])


@ac.tool(icon="tre")
def prune(sim: ac.Simulation, brush: ac.Brush):
    """Do nothing."""


@disaster("A meteor strikes.", radius=50)
def meteor(sim: ac.Simulation, brush: ac.Brush):
    """Fell the first tree."""
    sim["trees"].kill([0])


@ac.metric
def wood(position: ac.Read[ac.Position]):
    return len(position)


@ac.overlay("V", legend={"shade": "#4040ff"})
def shade(position: ac.Read[ac.Position]):
    return ac.Discs(position, 2, "#4040ff")


WORLD = with_chronicle(
    ac.World(
        name="wood",
        space=ac.Space(40, 22),
        tables={"trees": ac.Population([ac.Position, Lineage])},
        setup=[plant],
        systems=[tell],
        tools=[sow, prune, meteor],
        metrics=[wood],
        overlays=[shade],
    )
)
'''
MISSION = """
mission = "{}"
target = "wood"
ticks = 20
hints = ["Sow twice."]
allowed = {{ sow = 2 }}
goals = [{{ text = "Have four trees", when = "wood >= 4" }}]
"""


@pytest.fixture
def mod(tmp_path):
    (path := tmp_path / "wood.py").write_text(MOD)
    return path


def test_the_guide_is_done_by_doing_and_news_leads_to_its_place(play, mod):
    with play("play", "wood", "--mod", mod, "--size", "1000x600") as window:
        steps = iter([1, 2, 3, 4, 5, None])

        def go_on():
            assert window.ask("window.interface.guide.step") == next(steps)

        assert ["Did you mean 'tree'" in problem for problem in window.problems()] == [True]
        window.run("guide")
        assert window.ask("window.interface.guide.step") == 0
        window.click(*window.to_screen(15, 8))
        go_on()
        window.choose("tool.meteor")
        window.click(550, 200)
        news = "[item.entry.text for item in window.interface.news.items]"
        window.wait_for(f"len(sim['trees']) == 2 and 'A meteor strikes.' in {news}")
        go_on()
        window.key("ctrl+z")
        window.wait_for(f"len(sim['trees']) == 3 and 'A meteor strikes.' not in {news}")
        window.choose("overlay.shade")
        go_on()
        window.key("q")
        window.click(*window.to_screen(20, 10))
        go_on()
        window.click_widget("timeline", along=0.8)
        window.click_widget("pause")
        go_on()
        window.key("ctrl+r", "ctrl+r")
        go_on()
        window.click_widget("Close")
        assert json.loads((window.home / "state/window.json").read_text())["guided"]

        window.key("minus", "minus", "minus", "minus", "shift+n")
        window.wait_for("game.session.paused")
        assert window.ask("sim.tick % 1000") == 0
        window.click_widget("news.0")
        window.wait_for("game.camera.zoom > 2 and not game.flight")
        window.settle()
        left, top, width, height = window.ask("window.pointer.area")
        assert window.to_screen(8, 5) == pytest.approx((left + width / 2, top + height / 2), abs=2)

        assert len(window.problems()) == 1


def test_a_mission_is_lost_tried_again_won_filmed_and_remembered(play, mod, tmp_path):
    (folder := tmp_path / "home/config/presets/wood/missions").mkdir(parents=True)
    for name in ("one", "two"):
        (folder / f"{name}.toml").write_text(MISSION.format(name))
    with play("play", "wood/missions/one", "--mod", mod, "--size", "800x500") as window:
        window.key("2")
        tools = window.ask("[name for name in widgets if name.startswith(('tool.', 'disasters'))]")
        assert (tools, window.ask("game.tool")) == (["tool.select", "tool.sow"], "sow")
        window.click_widget("start mission")
        window.click_widget("again")
        window.wait_for("game.in_mission")
        assert window.ask("game.session.results") == {"wood/missions/one": [False, 0]}
        for x in (5, 10, 15):
            window.click(*window.to_screen(x, 5))
        assert window.problems()[1:] == ["Sow is used up."]
        window.key("p")
        window.ask("object.__setattr__(window.exports.shot, 'size', (320, 180))")
        window.click_widget("film")
        assert window.ask("widgets['next'][2]") < 800, "the verdict is cut off"
        assert "Mission won, with 625 points." in window.kept("*.srt").read_text()
        with av.open(str(window.kept("*.mp4"))) as video:
            assert sum(1 for _ in video.decode(video=0)) > 90
        window.kept("*.replay").rename(folder / "two.replay")
        window.wait_for("game.shelves.examples")
        window.ask("game.shelves._stock()")

        window.click_widget("next")
        window.click_widget("hint")
        window.click_widget("solution")
        window.wait_for("game.now.replaying and game.now.mission.verdict == 'won'")
        results = json.loads((window.home / "state/missions.json").read_text())
        assert results == {"wood/missions/one": {"won": True, "score": 625}}
        assert len(window.problems()) == 2
