import numpy as np
import pytest
from machines.rig import byte, scene, visit

from animalcule.worlds.machines.rules.tokens.language import compile_code
from animalcule.worlds.machines.rules.tokens.symbols import (
    Built,
    Digested,
    Flexed,
    Scanned,
    Sensed,
    decode_angle,
)

BUILD = {"CONSTR_IN": "CONSTRUCT", "CONSTR_IN_DIST": 100}


def fork(energy, blocked=False):
    arms = [{"at": [21, 19], "branch": 1}, {"at": [21, 21], "branch": 1, "blocked": blocked}]
    cells = [{"at": [20, 20], "energy": 200}, *arms, {"at": [19, 20], "branch": 2}]
    token = {"on": 1, "energy": energy, "memory": {"i": 7}}
    sim = scene(cells, [(1, 2), (1, 3), (1, 4)], [token])
    sim.step()
    return sim


def test_a_token_splits_between_the_cells_with_the_next_number():
    sim = fork(40)
    assert sim["tokens"]["host"].tolist() == [1, 2]
    assert sim["tokens"]["energy"].tolist() == [20, 20]
    assert sim["tokens"]["memory"][:, [0, 255]].tolist() == [[1, 7], [1, 7]]
    assert sim["cells"]["energy"].tolist() == [125, 150, 125, 100]
    assert fork(40, blocked=True)["tokens"]["host"].tolist() == [1]
    assert fork(4)["tokens"]["energy"].tolist() == [3.1, 3.1]


def test_a_token_with_nowhere_to_go_feeds_its_host():
    sim = fork(40)
    sim.step()
    assert not len(sim["tokens"])
    assert sim["cells"]["energy"].tolist() == [125, 170, 145, 100]


def test_a_cell_admits_three_tokens_a_tick():
    sim = scene([{"at": [20, 20]}, {"at": [21, 20], "branch": 1}], [(1, 2)], [{"on": 1}] * 5)
    sim.step()
    assert len(sim["tokens"]) == 3


@pytest.mark.parametrize(
    ("mode", "cell_level", "token_level", "gain"),
    [
        (0, 0, 0, 0),
        (1, 0, 0, 10),
        (1, 45, 0, -10),
        (2, 0, 0, -10),
        (2, 0, 200, 10),
        (3, 0, 0, 0),
        (3, 0, 200, 10),
        (3, 60, 0, -10),
        (4, 0, 0, 10),
        (4, 45, 0, 0),
        (5, 0, 0, -10),
        (130, 0, 0, 0),
    ],
)
def test_energy_guidance(mode, cell_level, token_level, gain):
    sim = visit("inert", {"1": mode, "2": cell_level, "3": token_level}, energy=100)
    assert (sim["tokens"]["energy"][0], sim["cells"]["energy"][1]) == (100 + gain, 100 - gain)


def scan_lattice(scanner, number):
    """Each cell of a 4 x 4 lattice carries its own index in its data."""
    cells = [{"at": [20 + k % 4, 20 + k // 4], "data": [k], "branch": 3} for k in range(16)]
    cells[scanner] |= {"function": "scanner", "branch": 1}
    bonds = [(k + 1, k + 2) for k in range(16) if k % 4 < 3] + [(k, k + 4) for k in range(1, 13)]
    token = {"on": scanner, "memory": {"BRANCH_NUMBER": 0, "12": number, "15": 99}}
    sim = scene(cells, bonds, [token])
    sim.step()
    return sim["tokens"]["memory"][0]


@pytest.mark.parametrize(
    ("scanner", "numbering"),
    [
        (6, "9 8 7 6 10 1 0 5 11 2 3 4 12 13 14 15"),
        (10, "- - - - 9 8 7 6 10 1 0 5 11 2 3 4"),
    ],
)
def test_the_scanner_numbers_cells_along_a_spiral(scanner, numbering):
    found = ["-"] * 16
    for number in range(16):
        memory = scan_lattice(scanner, number)
        found[memory[41]] = str(number)
        if memory[5] == Scanned.FINISHED:
            break
    assert " ".join(found) == numbering


@pytest.mark.parametrize(
    ("asked", "cell", "result", "following", "angle", "length"),
    [
        (0, 6, 0, 1, 99, 0),
        (1, 5, 0, 2, 64, 100),
        (3, 10, 0, 4, 0, 100),
        (15, 15, 1, 0, 99, 100),
        (255, 15, 1, 0, 99, 100),
    ],
)
def test_the_scanners_special_cases(asked, cell, result, following, angle, length):
    memory = scan_lattice(6, asked)
    assert memory[[41, 5, 12, 15, 16]].tolist() == [cell, result, following, angle, length]


def test_stage_one_builds_what_the_token_describes_in_the_widest_gap():
    code = compile_code("add i, 3")
    data = dict(zip(map(str, range(40, 46)), [3, *code, 1, 9], strict=True))
    orders = BUILD | data | {"15": 64, "18": 10, "19": 9, "39": 13, "7": 2}
    sim = visit("constructor", orders)
    cells = sim["cells"]
    assert cells["position"][2] == pytest.approx([19.98, 21.6], abs=0.01)
    assert [cells[name][2] for name in ("function", "branch", "colour", "blocked")] == [6, 4, 2, 1]
    assert (cells["program"][2, :3].tobytes(), cells["cell_memory"][2, 0]) == (code, 9)
    assert cells["max_bonds"].tolist() == [1, 2, 1]
    assert sim["tokens"]["energy"].tolist() == [400]  # stage 1 never makes a token
    assert byte(sim, "CONSTR_INOUT_ANGLE") == 0


def extend(memory, energy=500, others=()):
    cells = [
        {"at": [19, 20]},
        {"at": [20, 20], "function": "constructor", "branch": 1},
        {"at": [21.6, 20], "blocked": True},
        *others,
    ]
    token = {"on": 1, "energy": energy, "memory": BUILD | {"i": 7} | memory}
    sim = scene(cells, [(1, 2), (2, 3)], [token])
    sim.step()
    return sim


@pytest.mark.parametrize(
    ("option", "blocked", "attached", "childs_i"),
    [
        (0, 1, 1, []),
        (1, 1, 1, [0]),
        (2, 1, 1, [7]),
        (3, 0, 1, []),
        (4, 0, 0, []),
        (5, 0, 0, [0]),
        (6, 0, 0, [7]),
    ],
)
def test_the_seven_options(option, blocked, attached, childs_i):
    sim = extend({"CONSTR_IN_OPTION": option, "CONSTR_INOUT_ANGLE": 32})
    cells, tokens = sim["cells"], sim["tokens"]
    assert cells["position"][3] == pytest.approx([20.595, 20], abs=1e-3)
    assert cells["blocked"].tolist() == [0, 0, 0, blocked]
    assert cells["bonds"][3, :2].tolist() == ([1, 2] if attached else [2, -1])
    assert cells["rest_angles"][3, 1] == pytest.approx(attached * (180 + decode_angle(32)))
    assert tokens["memory"][1:, 255].tolist() == childs_i
    assert tokens["energy"][0] == 400 - 60 * len(childs_i)


@pytest.mark.parametrize(
    ("memory", "energy", "result"),
    [
        ({"CONSTR_IN_DIST": 130, "17": 1}, 50, Built.ERROR_DIST),
        ({"CONSTR_IN_DIST": 129}, 500, Built.SUCCESS),
        ({"17": 1}, 50, Built.ERROR_CONNECTION),
        ({}, 103, Built.ERROR_NO_ENERGY),
        ({"CONSTR_IN_OPTION": 6}, 163, Built.ERROR_NO_ENERGY),
    ],
)
def test_a_refusal_builds_and_costs_nothing(memory, energy, result):
    sim, built = extend(memory, energy), result is Built.SUCCESS
    assert byte(sim, "CONSTR_OUT") == result
    assert (len(sim["cells"]), sim["tokens"]["energy"][0]) == (3 + built, energy - 100 * built)


def test_a_constructor_without_a_free_slot_cannot_start():
    assert byte(visit("constructor", BUILD | {"17": 2}), "CONSTR_OUT") == Built.ERROR_CONNECTION


def test_extra_bonds_form_on_the_clockwise_side_only():
    bystanders = [{"at": [20.8, 21.3]}, {"at": [20.8, 18.7]}]
    cells = extend({}, others=bystanders)["cells"]
    assert cells["bond_count"][3:].tolist() == [1, 0, 3]
    assert cells["rest_lengths"][3, 0] == 1
    assert extend({"17": 3}, others=bystanders)["cells"]["bond_count"][3] == 0


@pytest.mark.parametrize(
    ("stroke", "length", "after", "speed"),
    [
        (0, 1, 1, 0),
        (1, 1.2, 1, 0.1),
        (2, 1.2, 1, 0),
        (3, 1, 1.2, -0.1),
        (4, 1, 1.2, 0),
        (3, 1.1, 1.1, 0),
    ],
)
def test_muscles(stroke, length, after, speed):
    sim = visit("muscle", {"MUSCLE_IN": stroke}, length=length, friction=0)
    assert sim["cells"]["rest_lengths"][:, 0] == pytest.approx([after, after])
    assert sim["cells"]["velocity"].sum(axis=0) == pytest.approx([speed, 0], abs=1e-5)
    assert byte(sim, "MUSCLE_OUT") == (Flexed.LIMIT_REACHED if length == 1.1 else Flexed.SUCCESS)


def test_a_bite_is_shared_and_spares_kin_barriers_and_the_distant():
    others = [{"at": [21.5, 20]}, {"at": [20, 21.5], "barrier": True}, {"at": [20, 18.3]}]
    sim = visit("digestion", {}, others=others, digestion_cost=0.2)
    assert sim["cells"]["energy"] == pytest.approx([100, 105.3, 89, 100, 100])
    assert sim["tokens"]["energy"][0] == pytest.approx(505.5)
    assert byte(sim, "DIGESTION_OUT") == Digested.SUCCESS


@pytest.mark.parametrize(
    ("params", "diet", "bite"),
    [
        ({}, 1, 11 * 0.67),
        ({"colour_armour": 0.5, "bond_armour": 0}, 1, 5.5),
        ({"shape_armour": 1, "bond_armour": 0}, 1, 5.5),
        ({"bond_armour": 0}, -1, -11),
    ],
)
def test_armour_and_poison(params, diet, bite):
    mouth = [{"at": [19, 20]}, {"at": [20, 20], "function": "digestion", "branch": 1}]
    prey = [{"at": [21.5, y], "colour": "red"} for y in (20, 19, 21)]
    sim = scene([*mouth, *prey], [(1, 2), (3, 4), (3, 5)], [{"on": 1}], **params)
    sim.apply("set_diet", eater="blue", victim="red", factor=diet)
    sim.step()
    assert sim["cells"]["energy"][2] == pytest.approx(100 - bite, abs=1e-4)
    assert byte(sim, "DIGESTION_OUT") == (Digested.SUCCESS if diet > 0 else Digested.POISONED)


@pytest.mark.parametrize(
    ("orders", "found"),
    [
        ({"20": 1}, True),
        ({"20": 2, "21": 64}, True),
        ({"20": 2, "21": 0}, False),
        ({"20": 1, "8": 1}, False),
        ({"20": 1, "22": 3}, False),
        ({"20": 1, "23": 2}, False),
    ],
)
def test_the_sensor_finds_a_crowd_of_its_colour(orders, found):
    crowd = [{"at": [17 + 2 * k, 50], "colour": "green"} for k in range(3)]
    sim = visit("sensor", {"8": 2} | orders, others=crowd, width=600, height=600)
    assert byte(sim, "SENSOR_OUT") == (Sensed.CLUSTER_FOUND if found else Sensed.NOTHING_FOUND)
    if found:
        assert byte(sim, "SENSOR_OUT_DENSITY") == 3
        assert 28 <= byte(sim, "SENSOR_OUT_DISTANCE") < 36
        assert decode_angle(byte(sim, "SENSOR_INOUT_ANGLE")) == pytest.approx(90, abs=2)


def test_mutation_strikes_at_its_rate():
    cells = [{"at": [x, y]} for x in range(0, 60, 2) for y in range(0, 60, 2)]
    sim = scene(cells, cell_mutation=0.3)
    sim.step()
    assert np.count_nonzero(sim["cells"]["program"]) == pytest.approx(900 * 0.3 * 48 / 51, rel=0.15)
    assert np.count_nonzero(visit("inert", {}, token_mutation=1)["tokens"]["memory"][0, 1:]) == 1


def test_only_worn_cells_wear_out():
    sim = scene([{"at": [10, 10]}, {"at": [20, 20]}], wear=1)
    sim["cells"]["visits"][:] = 40_000, 40_001
    young, worn = sim["cells"]["id"].tolist()
    sim.step()
    assert sim.find(young)
    assert not sim.find(worn)
