"""Missions in a toy garden, where every number is known."""

import json
from typing import Annotated

import numpy as np
import pytest
import tomli_w

import animalcule as ac
from animalcule.engine.chronicle.goals import Comparison
from animalcule.engine.ecs import snapshot
from animalcule.species import capture, write_creature
from animalcule.systems.chronicle import Lineage, with_chronicle


class Water(ac.Field, shape=3):
    """Dabs, the length of all strokes, and the last radius."""


class Vigour(ac.Component, inherit=True):
    """It has a child in every tenth tick if this is 1."""


class Poured(ac.Event):
    """The can was used."""


@ac.system(ac.Phase.LIVE, every=10, python=True)
def sprout(
    vigour: ac.Read[Vigour],
    births: ac.Write[ac.Births],
    poured: ac.Happened[Poured],
    sun: Annotated[float, ac.Param(0, 1, "unused")] = 0.5,
    can: Annotated[float, ac.Param(0, 1, "has a tool's name")] = 0.5,
):
    births[:] = vigour


@ac.tool(radius=2)
def can(sim: ac.Simulation, water: ac.Write[Water], brush: ac.Brush):
    water[:2] += 1, np.hypot(brush.x - brush.last_x, brush.y - brush.last_y)
    water[2] = brush.radius
    sim.emit(Poured)


@ac.action()
def drain(water: ac.Write[Water]):
    water[:] = 0


@ac.metric
def wet(water: ac.Read[Water]):
    return float(water[0])


GARDEN = with_chronicle(
    ac.World(
        name="garden",
        space=ac.Space(100, 100),
        tables={"plants": ac.Population([ac.Position, Lineage, Vigour])},
        setup=[],
        systems=[sprout],
        metrics=[wet],
        tools=[can],
        actions=[drain],
    )
)
DAB = {"name": "can", "x": 1, "y": 2}
WATER_THRICE = [{"text": "Water thrice", "when": "wet >= 3"}]


@pytest.fixture
def begin(tmp_path):
    def begin(**keys):
        usual = {"mission": "A test", "target": "garden", "ticks": 100, "goals": WATER_THRICE}
        (tmp_path / "m.toml").write_text(tomli_w.dumps(usual | {"allowed": {"can": 4}} | keys))
        return ac.load(tmp_path / "m.toml", mods=[GARDEN])

    return begin


def pour(sim, times=1, x=5, **more):
    for _ in range(times):
        sim.apply("tool", name="can", x=x, y=5, **more)


def test_it_is_won_with_a_score_for_the_time_and_budget_left_and_its_replay_wins(begin, tmp_path):
    sim = begin()
    pour(sim, 2)
    sim.step(15)
    assert (sim.mission.verdict, sim.mission.state.goals[0].reading) == ("open", "2 (>= 3)")
    assert sim.mission.state.goals[0].progress == pytest.approx(2 / 3)
    pour(sim)
    sim.step(5)
    assert (sim.mission.verdict, sim.mission.state.score) == (
        "won",
        round(500 + 250 * (0.8 + 0.25)),
    )
    sim.save(tmp_path / "won.replay")
    replay = ac.load(tmp_path / "won.replay", mods=[GARDEN])
    assert replay.mission.verdict == "open"
    replay.step(20)
    assert replay.mission.state == sim.mission.state
    sim.apply("drain")  # the world is a sandbox again, and the verdict stands
    sim.step(100)
    assert sim.mission.verdict == "won"


def test_a_goal_that_held_at_the_start_and_is_narrowly_lost_still_counts_as_near():
    assert Comparison("agents", ">=", 20).progress(24, 14) == pytest.approx(0.7)


def test_doing_nothing_loses_when_time_is_up(begin):
    sim = begin(ticks=25)
    sim.step(24)
    assert sim.mission.verdict == "open"
    sim.step()
    assert (sim.mission.verdict, sim.mission.state.reason) == ("lost", "Time is up.")


def test_only_what_is_allowed_can_be_done_and_only_so_often(begin):
    sim = begin(allowed={"can": 2})
    for command, arguments in [
        ("drain", {}),
        ("restart", {}),
        ("set", {"values": {"sun": 1}}),
        ("set", {"values": {"can": 1}}),
        ("begin_mission", {"terms": {}}),
    ]:
        with pytest.raises(ac.InputError, match="this mission has no"):
            sim.apply(command, **arguments)
    sim.apply("hold", forward=1)
    pour(sim, radius=50)
    pour(sim, 9, x=50, last=(5, 5))  # a drag gets no more out of one use
    pour(sim)
    with pytest.raises(ac.InputError, match="Can is used up"):
        pour(sim)
    assert (sim[Water].tolist(), sim.held) == ([2, 0, 2], (0, 0, 0))


def test_a_stroke_is_paid_for_by_its_length_and_ends_where_that_runs_out(begin):
    sim = begin(allowed={"can": {"length": 31, "radius": 1}})
    pour(sim, x=0)
    for x in np.linspace(0, 90, 400).tolist():
        pour(sim, x=x, last=(x - 0.2, 5))
    assert sim[Water][1:].tolist() == pytest.approx([30, 1])
    with pytest.raises(ac.InputError, match="used up"):
        pour(sim)


def test_a_goal_can_have_to_last_or_to_hold_at_the_end(begin):
    drought = [{"tick": 35, "do": "drain"}]
    for goal, tick in (({"hold": 30}, 80), ({"at_end": True}, 100), ({}, 10)):
        sim = begin(goals=[WATER_THRICE[0] | goal], commands=drought, allowed={"can": True})
        pour(sim, 3)
        sim.step(45)
        pour(sim, 3)
        sim.step(55)
        assert (sim.mission.verdict, sim.mission.state.ended) == ("won", tick)


def test_a_failure_on_events_ends_it_even_if_the_goals_are_met(begin):
    sim = begin(failures=[{"text": "You drowned them.", "when": "events.poured > 3"}])
    pour(sim, 4)
    sim.step(10)
    assert (sim.mission.verdict, sim.mission.state.reason) == ("lost", "You drowned them.")


def test_sides_are_counted_with_their_descendants_through_a_save_and_a_rewind(begin, tmp_path):
    nursery = ac.load(GARDEN)
    nursery["plants"].spawn(1, vigour=1)
    write_creature(weed := capture(nursery, 0), tmp_path / "weed.creature", nursery.world)
    weeds = [{"side": "weeds", "creature": "weed.creature", "at": [[1, 1]], "tick": 15}]
    goals = [{"text": "Outgrow them", "when": "side.yours >= 32 and side.weeds == 4"}]
    sim = begin(creatures=weeds, goals=goals, allowed={"place": 2})
    sim.apply("take_up", genome=weed.genome)
    for _ in range(2):
        sim.apply("tool", name="place", x=9, y=9)
    sim.step(12)
    state = snapshot.take(sim)
    sim.save(tmp_path / "half.world")
    sim.step(88)
    snapshot.restore(sim, state)
    for game in (sim, ac.load(tmp_path / "half.world", mods=[GARDEN])):
        assert (game.mission.verdict, game.mission.left("place").uses) == ("open", 0)
        game.step(88)
        assert (game.mission.verdict, game.mission.state.ended) == ("won", 40)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"goals": []}, "from 1 to 12 goals"),
        ({"goals": [{"text": "x"}]}, "number 1, it has no when"),
        ({"goals": [{"text": "x", "when": "wett > 1"}]}, "Did you mean 'wet'"),
        ({"goals": [{"text": "x", "when": "events.pored > 1"}]}, "Did you mean 'poured'"),
        ({"goals": [{"text": "x", "when": "side.mine > 1"}]}, "part of side"),
        ({"allowed": {"cann": 1}}, "Did you mean 'can'"),
        ({"allowed": {"can": -1}}, "uses must be a number from 0"),
        ({"commands": [{"tick": 50, "do": "drian"}]}, "Did you mean 'drain'"),
        ({"commands": [{"tick": 50, "do": "tool", "name": "can", "x": 1}]}, "missing.*'y'"),
        ({"commands": [{"tick": 50, "do": "set", "values": {"sun": 2}}]}, "from 0 to 1"),
        ({"commands": [{"tick": 50, "do": "hold", "turn": "left"}]}, "turn must be a whole"),
        ({"commands": [{"tick": 50, "do": "tool"} | DAB | {"last": [1]}]}, "last must be a place"),
        (
            {"commands": [{"tick": 50, "do": "edit", "entity": 0, "component": [], "value": 1}]},
            "component must be text",
        ),
        ({"creatures": [{"side": "a", "creature": "a\0.creature", "at": [[1, 1]]}]}, "write / in"),
        ({"commands": [{"tick": 500, "do": "drain"}]}, "from 0 to 100"),
        ({"creatures": [{"side": "a", "creature": "no.creature", "at": [[1, 1]]}]}, "no.creature"),
        ({"params": {"moon": 1}}, "moon"),
        ({"target": "m.toml"}, "must be a world, a preset or a save"),
        ({"sun": 1}, "Parameters go in"),
    ],
)
def test_a_mistake_is_named_before_it_starts(begin, keys, message):
    with pytest.raises(ac.InputError, match=rf"m\.toml.*{message}"):
        begin(**keys)


def test_a_command_is_read_as_people_type_it(begin):
    typed = {"Tick": "2", "Do": "Tool", "Name": "Can", "x": "1", "y": 2.0, "radius": "3"}
    sim = begin(commands=[typed | {"erase": "false", "last": ["1", 6]}])
    sim.step(2)
    assert sim[Water].tolist() == [1, 4, 3]
    assert sim.mission.terms.commands[0]["erase"] is False


def test_a_damaged_mission_in_a_save_is_refused(begin):
    mission = begin().mission
    for spoilt in ({"goals": []}, {"verdict": "drawn"}, {"uses": {"can": None}}, {"sides": {}}):
        with pytest.raises(ValueError, match="damaged"):
            mission.from_data(json.loads(json.dumps(begin().mission.to_data() | spoilt)))
