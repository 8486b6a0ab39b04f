import math

import numpy as np
import pytest
from machines.rig import holding, shipped
from window import Window, missing_programs

import animalcule
from animalcule import InputError
from animalcule.engine.ecs.validation import validate
from animalcule.species import capture

HEXAGON = [(20 + math.cos(k * math.tau / 6), 12 + math.sin(k * math.tau / 6)) for k in range(6)]


def stroke(sim, tool, *points, **options):
    for last, (x, y) in zip([None, *points], points, strict=False):
        sim.apply("tool", name=tool, x=x, y=y, last=last, **options)


def ring_by_hand():
    sim = animalcule.load("machines/workbench", seed=1)
    for point in HEXAGON:
        stroke(sim, "cell", point)
    stroke(sim, "bond", HEXAGON[5], HEXAGON[0])
    return sim


def test_the_ring_shown_is_where_a_new_cell_bonds():
    (guide,) = (
        t.guide for t in animalcule.load("machines/workbench").world.tools if t.name == "cell"
    )
    for share, bonds in ((0.98, 1), (1.02, 0)):
        sim = animalcule.load("machines/workbench", seed=1)
        stroke(sim, "cell", (20, 12))
        ring = next(sim.call(guide, animalcule.View(0, 0, 40, 24, 0.05)))
        assert ring.position.tolist() == [20, 12]
        remark = sim.apply("tool", name="cell", x=20 + share * ring.radius, y=12)
        assert sim["cells"]["bond_count"][-1] == bonds
        assert ("out of bonding range" in (remark or "")) == (not bonds)


def test_a_ring_built_by_hand_runs_its_program():
    sim = ring_by_hand()
    sim.apply("set_code", cell=2, code="add i, 1")
    sim.apply("add_token", cell=0)
    sim.step(60)
    assert sim["tokens"]["memory"][0, 255] == 10
    assert sim.metrics()["intact"] == 1
    replayed = animalcule.load("machines/workbench", seed=1)
    for command in sim.log:
        replayed.apply(command.name, **command.arguments)
    replayed.step(60)
    assert replayed.hash() == sim.hash()


def test_a_dragged_cell_stays_where_it_was_put():
    sim = ring_by_hand()
    stroke(sim, "drag", HEXAGON[0], (21.8, 12.2), (30, 12))
    sim.step(100)
    assert sim["cells"]["position"][0] == pytest.approx([21.8, 12.2], abs=0.01)
    stroke(sim, "drag", (21.8, 12.2), (31.8, 12.2), erase=True)
    assert sim["cells"]["position"][3] == pytest.approx([29, 12], abs=0.02)


def test_bonds_are_cut_and_cells_deleted():
    sim = ring_by_hand()
    stroke(sim, "bond", *HEXAGON[:2], erase=True)
    stroke(sim, "cell", HEXAGON[3], erase=True)
    assert sim["cells"]["bond_count"].tolist() == [1, 1, 1, 1, 2]
    validate(sim)


def test_a_machine_picked_up_can_be_stamped():
    sim = holding(shipped("dart"), blueprint="carried")
    with pytest.raises(InputError, match="no machine is carried"):
        stroke(sim, "stamp", (10, 10))
    sim.apply("carry", blueprint=capture(sim, 0).genome)
    stroke(sim, "stamp", (10, 10))
    sim.step(200)
    assert len(set(sim["machines"]["lineage"])) == 1
    assert sim["cells"]["velocity"][6:].mean(axis=0)[0] > 0.1


def test_food_is_scattered_pushed_and_erased():
    sim = animalcule.load("machines/workbench", seed=1)
    stroke(sim, "food", *[(20, 12)] * 10)
    sim.step(5)
    cells = sim["cells"]
    assert len(cells) > 20
    assert np.abs(cells["velocity"]).max() < 1e-4  # nothing was dropped on anything
    stroke(sim, "push", (19, 12), (20, 12), radius=10)
    assert (cells["velocity"][:, 0] > 0.01).all()
    stroke(sim, "erase", (20, 12), radius=10)
    assert not len(cells)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("set_code", {"cell": 1, "code": "mov i"}),
        ("set_code", {"cell": 1, "code": 7}),
        ("set_code", {"cell": 10**30, "code": ""}),
        ("set_cell", {"cell": 1, "setting": "branch", "value": 6}),
        ("set_cell", {"cell": 1, "setting": ["bonds"], "value": 6}),
        ("set_token", {"token": 8, "address": 256, "value": 0}),
        ("add_token", {"cell": 1, "energy": -5}),
        ("delete_cell", {"cell": "1"}),
        ("carry", {"blueprint": []}),
        ("set_diet", {"eater": "pink", "victim": "red", "factor": 1}),
    ],
)
def test_a_refused_edit_changes_nothing(command, arguments):
    sim = holding(shipped("loop"))
    before = sim.hash()
    with pytest.raises(InputError):
        sim.apply(command, **arguments)
    assert sim.hash() == before


@pytest.mark.skipif(bool(missing_programs()), reason="needs Xvfb and xdotool")
def test_the_panels_edit_code_follow_a_token_and_pick_up_a_machine(tmp_path):
    with Window(tmp_path, "play", "machines/workbench", "--threads", "1") as window:
        window.click_widget("tool.stamp")
        window.click(*window.to_screen(20, 12))
        window.wait_for("len(sim['cells']) == 8")
        window.click_widget("tool.select")
        window.click(*window.to_screen(*window.ask("sim['cells']['position'][6]")))
        window.key("m")
        window.wait_for("'##code' in widgets")
        window.settle()
        left, top, *_ = window.ask("widgets['##code']")
        window.click(left + 50, top + 20)
        window.xdotool("keydown", "ctrl")  # and then as quickly as can be, within one frame
        window.xdotool("keydown", "--delay", 0, "a", "keyup", "--delay", 0, "ctrl", "a")
        window.type("mov m, 9 # a line that is so long that the box must scroll to its end")
        assert window.ask("widgets['##code'][0]") < left - 50
        window.click_widget("Apply")
        window.wait_for("sim['cells']['program_length'][6] == 3")
        window.click_widget("Save blueprint")
        window.click_widget("Cancel")
        window.click_widget("Pick up")
        window.wait_for("game.tool == 'stamp' and sim.params['blueprint'] == 'carried'")
        window.key("m", "i")
        window.click_widget("Hop")
        window.wait_for("sim.tick == 1 and '##byte251' in widgets")
        window.key("i")
        lengths = "sorted(sim['cells']['program_length'].tolist())"
        edited = window.ask(lengths)
        again = "'machines/workbench', 2, {'blueprint': 'carried'}"
        window.ask(f"game.open(type(game.now.initial_view.request)({again}))")
        window.wait_for("sim.seed == 2 and game.now.initial_view.request.seed == 2")
        window.click_widget("tool.stamp")
        window.click(*window.to_screen(20, 12))
        window.settle()
        assert window.ask(lengths) == edited
        assert window.problems() == []


@pytest.mark.skipif(bool(missing_programs()), reason="needs Xvfb and xdotool")
def test_a_mission_follows_its_machine_and_offers_only_the_edits_that_it_allows(tmp_path):
    with Window(tmp_path, "play", "machines/missions/repair", "--threads", "1") as window:
        window.key("m")
        window.wait_for("'Add token' in widgets")
        assert not window.ask("'Delete cell' in widgets or game.following")
        window.click_widget("start mission")
        window.wait_for("game.following")
