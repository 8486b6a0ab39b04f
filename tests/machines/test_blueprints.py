import contextlib
import copy

import numpy as np
import pytest
import tomli
from hypothesis import given, settings
from hypothesis import strategies as st
from machines.rig import holding, ring, run_fed, shipped

import animalcule
from animalcule import InputError
from animalcule.assets import ASSETS
from animalcule.engine.ecs.validation import validate
from animalcule.worlds.machines.anatomy import cluster_of
from animalcule.worlds.machines.blueprint import parse_blueprint
from animalcule.worlds.machines.capture import blueprint_text, capture

LOOP = (ASSETS / "machines" / "loop.toml").read_text("utf-8")


def test_a_blueprint_is_a_target_and_a_preset_is_still_one(tmp_path):
    (tmp_path / "seeker.toml").write_bytes((ASSETS / "machines" / "seeker.toml").read_bytes())
    (tmp_path / "mine.toml").write_text('world = "machines"\n[params]\nfood = 0\nmachines = 2')
    sim = animalcule.load(tmp_path / "seeker.toml", set={"food": 0})
    assert len(sim["cells"]) == 12
    sim.save(tmp_path / "seeker.world")
    resumed = animalcule.load(tmp_path / "seeker.world")
    resumed.restart()
    assert len(resumed["cells"]) == 12
    assert len(animalcule.load(tmp_path / "mine.toml")["cells"]) == 16


def test_a_machine_saved_halfway_through_a_birth_finishes_it():
    sim = holding(shipped("loop"), at=(0, 0))  # across both seams
    run_fed(sim, 330)
    text = blueprint_text(
        capture(sim, cluster_of(sim["cells"], 0)) | {"machine": 'A "loop" \\ née [memory]'}
    )
    assert "# The scanner has just described cell i." in text
    twin = holding(tomli.loads(text))
    run_fed(twin, 900)
    assert ring(twin, -1) == ring(sim, 0)


def test_a_mutant_can_be_saved():
    sim = holding(shipped("loop"), cell_mutation=1)
    sim.step(30)
    twin = holding(tomli.loads(blueprint_text(capture(sim, cluster_of(sim["cells"], 0)))))
    assert sorted(twin["cells"]["function"]) == sorted(sim["cells"]["function"])
    assert sorted(twin["cells"]["program_length"]) == sorted(sim["cells"]["program_length"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('function = "scanner"', 'function = "scaner"', "cell 'scanner': .*Did you mean 'scanner'"),
        ("branch = 5", "branch = 6", "cell 'right muscle': branch must be .* 0 to 5"),
        ("branch = 5", "brunch = 5", "cell 'right muscle': .*Did you mean 'branch'"),
        ("xor j, 1", "xor jj, 1", r"cell 'clock': code: line 10: unknown symbol 'jj'"),
        ('["mouth", "clock"]', '["mouth", "clok"]', "bond .*Did you mean 'clock'"),
        ('["mouth", "clock"]', '["mouth", "planner"]', "apart"),
        ('["mouth", "clock"]', '["mouth", "left muscle"]', "not yet bonded"),
        ("at = [1.0, 0.18]", "at = [nan, 0]", "each of at must be a number"),
        ('name = "mouth"', 'name = "clock"', "another cell is named"),
        ('"HARVEST_CELL"', '"HARVEST"', "token 1: memory.ENERGY_GUIDANCE_IN: .*HARVEST_CELL"),
        ("max_bonds = 3", "angles = [90, 90]", "sum to 360"),
        ("max_bonds = 3", "bonds = []", "above the first"),
    ],
)
def test_a_faulty_blueprint_is_refused_with_its_place(tmp_path, old, new, message):
    (tmp_path / "bad.toml").write_text(LOOP.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"bad.toml: .*{message}"):
        animalcule.load(tmp_path / "bad.toml")


oddities = st.recursive(
    st.sampled_from([None, True, -1, 0, 7, 1e30, float("nan"), 10**400, "", "mouth", "i"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["at", "i", "300"]), inner)
    ),
    max_leaves=4,
)
KEYS = ["machine", "bonds", "cells", "tokens", "name", "at", "angles", "code", "data", "memory"]
KEYS += ["function", "branch", "energy", "max_bonds", "on", "from"]


@settings(max_examples=150)
@given(st.sampled_from(KEYS), oddities, st.integers(0, 2))
def test_any_value_gives_a_machine_or_an_input_error(key, value, level):
    table = copy.deepcopy(tomli.loads(LOOP))
    (table, table["cells"][2], table["tokens"][0])[level][key] = value
    with contextlib.suppress(InputError):
        blueprint = parse_blueprint(table)
        assert all(np.isfinite(column).all() for column in blueprint.cells.values())


@pytest.mark.parametrize(
    ("column", "place", "value"),
    [("bonds", (0, 0), 4), ("bonds", (0, 0), 0), ("bonds", (0, 3), 4), ("bond_count", 0, 9)],
)
def test_damaged_bonds_are_refused(column, place, value):
    sim = holding(shipped("loop"))
    validate(sim)
    sim["cells"][column][place] = value
    with pytest.raises(ValueError, match="bond"):
        validate(sim)
