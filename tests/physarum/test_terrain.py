"""Food, walls and light; the maze; and the war."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import animalcule
from animalcule import Chronicle, InputError
from animalcule.engine.files.presets import write_preset
from animalcule.engine.player.keys import Keymap
from animalcule.worlds.physarum.rules.sap import flow_of
from animalcule.worlds.physarum.rules.terrain import Terrain

ROOT = Path(__file__).parents[2]
foraging = SimpleNamespace(**runpy.run_path(ROOT / "experiments/physarum/foraging.py"))
MAPS = ("food_map", "wall_map", "light_map")
SMALL = {"width": 90, "height": 60, "agents": 900, "layout": "uniform"}


def small(preset="foraging-network", seed=1, mods=(), **params):
    return animalcule.load(f"physarum/{preset}", seed, SMALL | params, mods, threads=1)


def share_within(sim, x, y, radius):
    return (np.hypot(*(sim["agents"]["position"] - (x, y)).T) < radius).mean()


@pytest.mark.parametrize("colonies", [1, 3])
def test_food_draws_agents_and_light_repels_them(colonies):
    shares = []
    for tool, radius in ("shine_light", 14), (None, 0), ("place_food", 4):
        sim = small(colonies=colonies)
        if tool:
            sim.apply("tool", name=tool, x=45, y=30, radius=radius)
        sim.step(200)
        shares.append(share_within(sim, 45, 30, 12))
    lit, plain, fed = shares
    assert 4 * lit < plain < fed / 1.5


@pytest.mark.parametrize(
    ("params", "mods"),
    [({"speed": 7}, ()), ({"speed_gain": 5}, ()), ({"wind_speed": 5}, [ROOT / "examples/wind.py"])],
)
def test_no_move_crosses_a_diagonal_wall_one_square_thick(params, mods):
    y, x = np.indices((60, 90))
    distance = abs(x - 45) + abs(y - 30)
    plan = "\n".join(map("".join, np.where(distance == 20, "#", ".")))
    sim = small(plan=plan, mods=mods, **params)

    def enclosed():
        x, y = sim["agents"]["position"].astype(int).T
        assert (distance[y, x] != 20).all()
        return set(sim["agents"]["id"][distance[y, x] < 20])

    before = enclosed()
    sim.step(100)
    assert enclosed() == before != set()
    assert not sim.field("trail")[:, distance == 20].any()


def test_terrain_adds_to_what_is_sensed_and_wipes_the_trail_as_the_plain_rule_does():
    plan = "..F.#.9\n4..#..."
    sim = small(plan=plan, colonies=2, rival_weight=0, agents=0, retention=1, diffusion=0)
    sim.step(20)
    sim.field("trail")[...] = trail = np.random.default_rng(1).uniform(0, 9, (2, 60, 90))
    sim.step()
    light, walls = sim.field("light_map") / 255, sim.field("wall_map")
    smell = sim.field("food_smell").repeat(3, 0).repeat(3, 1)
    sensed = sim.field("appeal")[..., :90]
    assert np.allclose(sensed, trail + 12 * (3 * smell - light - walls), atol=1e-4)
    assert np.allclose(sim.field("trail"), trail * (1 - 0.2 * light) * ~walls, rtol=1e-5)


def test_sap_divides_between_branches_by_their_lengths_and_enters_no_dead_end():
    plan = ["#########", "#F....F.#", "#.####.##", "#......##", "#########"]
    marks = np.array([list(line) for line in plan])
    terrain = Terrain(np.uint8(marks == "F"), marks == "#", np.zeros(marks.shape, np.uint8))
    flow = flow_of(np.ones(marks.shape), terrain, 1, np.random.default_rng(1))
    assert flow[[1, 3, 1], [3, 3, 7]] == pytest.approx([9 / 14, 5 / 14, 0], abs=1e-5)


def test_a_drawn_map_is_in_saves_and_replays_and_once_kept_in_restarts_and_presets(tmp_path):
    sim = small()
    for x, tool in enumerate(("place_food", "build_wall", "shine_light")):
        sim.apply("tool", name=tool, x=15 + 30 * x, y=40, last=(15 + 30 * x, 20), radius=4)
        sim.step(5)
    drawn = [sim.field(name).copy() for name in MAPS]
    assert all(field.any() for field in drawn)
    sim.save(tmp_path / "drawn.world")
    sim.apply("keep_map")
    sim.restart()
    sim.save(tmp_path / "game.replay")
    write_preset(tmp_path / "kept.toml", sim.world, "Kept", sim.params, [])
    for name in ("drawn.world", "game.replay", "kept.toml"):
        opened = animalcule.load(tmp_path / name)
        opened.step(15)
        assert all(map(np.array_equal, map(opened.field, MAPS), drawn))


@pytest.mark.parametrize(
    ("plan", "cause"), [("##\n#", "line 2 has 1 marks"), ("#x", "line 1 has 'X'")]
)
def test_a_faulty_plan_names_its_line(plan, cause):
    with pytest.raises(InputError, match=cause):
        small(plan=plan)


def test_dead_ends_empty_and_the_shorter_branch_survives():
    found = foraging.maze(21)
    assert found["in dead ends"] < 0.05 < 0.3 < found["in dead ends at first"]
    assert found["foods joined"]
    assert found["only the shorter branch"]


def test_each_new_maze_is_another_and_can_be_solved():
    sim, seen = animalcule.load("physarum/maze", seed=1, set={"maze_rooms": 12}), set()
    for _ in range(5):
        sim.apply("new_maze")
        puzzle = foraging.Maze(sim, (15, 25))
        assert foraging.nx.has_path(puzzle.ways, *puzzle.foods)
        seen.add(sim.field("wall_map").tobytes())
    assert len(seen) == 5


def test_the_released_maze_example_works_beside_the_worlds_own_tools():
    sim = animalcule.load("physarum", seed=11, mods=[ROOT / "tests/promises/v1/maze.py"])
    assert Keymap(sim.world, {}).problems == []
    sim.apply("tool", name="wall", x=150, y=35)
    assert not sim.field("wall_map").any()
    ground = sim.field("ground").copy()
    sim.apply("tool", name="build_wall", x=50, y=49)
    sim.step(50)
    x, y = sim["agents"]["position"].astype(int).T
    assert np.array_equal(sim.field("ground"), ground)
    assert sim.field("wall_map").any()
    assert not sim.field("wall_map")[y, x].any()


def test_each_portion_that_is_eaten_makes_one_agent_and_without_food_a_colony_shrinks():
    sim = small("food-war", food_fall=0, war_starvation=0, plan="....\n.F..\n....")
    food = sim.field("food_map").sum()
    sim.step(100)
    assert len(sim["agents"]) - 900 == food - sim.field("food_map").sum() > 100
    hungry = small("food-war", food_fall=0, war_starvation=0.005)
    hungry.step(160)
    assert len(hungry["agents"]) == pytest.approx(900 * 0.995**160, rel=0.15)


def test_one_colony_takes_all_the_ground_and_the_chronicle_tells_it():
    sim = small("food-war", war_starvation=0, food_fall=0, conquest=0.1)
    sim.apply("tool", name="place_food", x=20, y=20, radius=1)
    sim.step(600)
    metrics, story = sim.metrics(), sim.record(Chronicle).entries
    [winner] = [name for name in ("purple", "orange", "teal") if metrics[f"score.{name}"]]
    held = {name: share for name, share in metrics.items() if "territory" in name and share}
    assert held.keys() == {f"territory.{winner}"}
    assert held[f"territory.{winner}"] > 0.8
    assert {"backing", "war", "lead", "fall"} < {entry.kind for entry in story}
    assert story[-1].text.startswith(f"{winner.title()} wins")
    told = " ".join(entry.text for entry in story)
    backed = f"You back {winner.title()}" in told
    assert ("You have won" in told) == backed != ("You have lost" in told)


def test_the_larger_colony_takes_a_front_but_not_through_a_wall():
    sizes = []
    for plan in ("", "#......##......#"):
        sim = small(
            "food-war", colonies=2, layout="homelands", food_fall=0, war_starvation=0, plan=plan
        )
        sim.set(conquest=0.05, dissolve_chance=0.6, random_turn=1)
        sim.apply("tool", name="dissolve", x=67, y=30, radius=20)
        before = sim.metrics()["score.orange"]
        sim.step(300)
        sizes.append(sim.metrics()["score.orange"] / before)
    assert sizes[0] < 0.5 < sizes[1] == 1


def test_the_supply_runs_out_and_a_side_once_backed_stays_backed():
    sim = small("food-war", food_supply=500, layout="homelands")
    for x in range(45, 0, -10):
        sim.apply("tool", name="place_food", x=x, y=30)
    sim.apply("tool", name="seed", x=5, y=5)
    assert sim.field("food_map").sum() + len(sim["agents"]) - 900 == 500
    assert [entry.text for entry in sim.record(Chronicle).entries] == ["You back Orange."]
    sim.restart()
    assert "500 portions" in sim.call(sim.world.status)


def test_the_chronicle_tells_when_the_foods_are_joined():
    sim = animalcule.load("physarum/missions/short-cut", threads=1)
    sim.step(201)
    (told,) = (e.text for e in sim.record(animalcule.Chronicle).entries if e.kind == "joining")
    assert f"both foods, with veins {sim.metrics()['network.cost']:.1f} times" in told
