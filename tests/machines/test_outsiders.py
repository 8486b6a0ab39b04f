"""Births and deaths that a mod or a program asks for, and those that meet a cap."""

import numpy as np
import pytest
from asking import PHASES, alike_after_a_save, bearing, killing, with_system
from machines.rig import CALM, holding, run_fed, scene, shipped

from animalcule import Chronicle, Phase, Simulation, SystemFailure, system
from animalcule.engine.ecs.validation import validate
from animalcule.worlds.machines.blueprint import parse_blueprint
from animalcule.worlds.machines.rules.census import Born
from animalcule.worlds.machines.stamping import place

ONE_LOOP = CALM | {"machines": 1, "food": 70, "max_cells": 5000}
GRID = np.mgrid[4:60:6, 4:60:6].reshape(2, -1).T + 0.5


def energy(sim):
    return sum(sim[name]["energy"].sum() for name in ("cells", "tokens", "particles"))


def assert_bonds_whole(sim):
    validate(sim)
    cells = sim["cells"]
    np.testing.assert_array_equal((cells["bonds"] >= 0).sum(axis=1), cells["bond_count"])


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("table", ["cells", "tokens", "machines"])
def test_a_mod_s_kill_keeps_the_energy_and_leaves_no_loose_end(table, phase):
    sim = with_system("machines", killing(table, slice(None, None, 2), phase), **ONE_LOOP)
    before = energy(sim)
    sim.step()
    doomed = sim[table]["id"][::2].copy()
    sim.step()
    assert not np.isin(doomed, sim[table]["id"]).any()
    assert table == "cells" or not len(sim["tokens"])
    assert (sim["tokens"]["host"] >= 0).all()
    assert_bonds_whole(sim)
    sim.step(5)
    assert energy(sim) == pytest.approx(before, rel=1e-12)


def test_a_massacre_leaves_a_particle_for_each_cell_and_token():
    sim = holding(shipped("loop"))
    sim["cells"].spawn(900, position=np.mgrid[1:61:2, 1:61:2].reshape(2, -1).T, energy=60)
    before, count = energy(sim), len(sim["cells"]) + len(sim["tokens"])
    sim["cells"].kill(slice(None))
    assert (len(sim["particles"]), len(sim["tokens"])) == (count, 0)
    assert energy(sim) == pytest.approx(before, rel=1e-12)


def test_a_famine_too_great_for_the_nursery_loses_no_energy():
    sim = scene([{"at": [0.2, 0.2]}])
    sim["cells"].spawn(900, position=np.mgrid[3:63:2, 3:63:2].reshape(2, -1).T, energy=40)
    sim["particles"].spawn(3, position=(0.2, 0.2), energy=1)
    before = energy(sim)
    sim.step()
    assert sim["particles"]["energy"].tolist() == [40] * 900
    assert energy(sim) == pytest.approx(before, rel=1e-12)


def test_erase_takes_the_energy_too():
    sim = holding(shipped("loop"))
    sim.apply("tool", name="erase", x=32, y=32, radius=10)
    assert energy(sim) == len(sim["particles"]) == 0


@pytest.mark.parametrize("phase", PHASES)
def test_a_cell_s_child_is_a_copy_that_shares_its_energy_and_steps_aside(phase):
    sim = with_system("machines", bearing("cells", [1], phase), **CALM)
    chain = [{"at": [x, 0], "energy": 300, "function": "muscle", "branch": 3} for x in range(3)]
    place(sim, parse_blueprint({"cells": chain, "bonds": [[1, 2], [2, 3]]}), (20, 20), 0)
    sim.step(4)
    cells = sim["cells"]
    assert cells["energy"].tolist() == [300, 150, 300, 150]
    assert (len(set(cells["function"])), set(cells["branch"])) == (1, {3})
    assert cells["bond_count"].tolist() == [1, 2, 1, 0]
    assert np.hypot(*(cells["position"][3] - cells["position"][1])) > 0.3


def test_a_token_s_children_ride_with_it_and_share_its_energy():
    sim = holding(shipped("loop"))
    tokens, before = sim["tokens"], energy(sim)
    tokens.spawn(2, parents=[0, 0])
    for column in ("host", "memory", "energy"):
        assert (tokens[column] == tokens[column][0]).all()
    assert energy(sim) == pytest.approx(before, rel=1e-12)


def test_a_machine_with_no_body_is_refused():
    sim = with_system("machines", bearing("machines", [0], Phase.LIVE), **ONE_LOOP)
    with pytest.raises(SystemFailure, match="constructor"):
        sim.step(2)


@pytest.mark.parametrize("bonded", [False, True])
def test_cells_on_one_spot_part_in_any_direction(bonded):
    sim = scene([{"at": [0, 0]}], friction=0.02)
    pair = {"cells": [{"at": [0, 0]}, {"at": [1, 0]}], "bonds": [[1, 2]] * bonded}
    ends = place(sim, parse_blueprint(pair), GRID, 0)
    position = sim["cells"]["position"]
    position[ends[:, 1]] = position[ends[:, 0]]
    sim.step(4)
    spots = sim["cells"]["position"][np.argsort(sim["cells"]["id"])][1:] @ [1, 1j]
    gaps = spots[::2] - spots[1::2]
    assert (abs(gaps) > 0.5).all()
    assert abs(np.mean((gaps / abs(gaps)) ** 2)) < 0.25


def test_constructors_draw_lots_for_the_last_cells():
    cells = [{"at": [0, 0]}, {"at": [1, 0], "function": "constructor", "branch": 1}]
    token = {"on": 1, "energy": 500, "memory": {"CONSTR_IN": 1}}
    sim = holding({"cells": cells, "bonds": [[1, 2]], "tokens": [token]}, GRID, max_cells=250)
    sim.step()
    built = sim["tokens"]["energy"] < 450
    assert built.sum() == 50
    assert 17 <= built[:50].sum() <= 33


def test_rich_particles_draw_lots_for_the_last_cells():
    sim = holding({"cells": [{"at": [0, 0]}]}, GRID[:50] + 3, max_cells=100)
    first = sim["particles"].spawn(100, position=GRID, energy=80).start
    elders = sim["particles"]["id"][first : first + 50].copy()
    sim.step()
    assert len(sim["particles"]) == 50
    assert 17 <= np.isin(sim["particles"]["id"], elders).sum() <= 33


def test_forking_tokens_draw_lots_for_room():
    cells = [{"at": [0, 0]}, *({"at": at, "branch": 1} for at in ([1, 0], [0, 1], [-1, 0]))]
    fork = {"cells": cells, "bonds": [[1, 2], [1, 3], [1, 4]], "tokens": [{"on": 1, "energy": 90}]}
    sim = holding(fork, np.mgrid[2:62:4, 2:62:4].reshape(2, -1).T)
    sim.step()
    forked = sim["tokens"]["energy"][:225] < 50
    assert forked.sum() == (512 - 225) // 2  # the nursery's room, at two more rows a fork
    assert 50 <= forked[:112].sum() <= 78


@pytest.mark.parametrize("phase", [Phase.SENSE, Phase.MOVE, Phase.RECORD])
def test_a_mod_may_cut_every_bond_in_any_phase(phase):
    @system(phase)
    def cut(sim: Simulation):
        sim["cells"]["bonds"][:] = -1

    sim = with_system("machines", cut, **ONE_LOOP)
    sim.step(4)
    assert_bonds_whole(sim)


def test_rubbish_in_working_space_crashes_nothing():
    @system(Phase.PREPARE)
    def scribble(sim: Simulation):
        sim["cells"]["partner"][:] = 1_000_000
        for name in ("squares", "particle_squares"):
            sim.field(name)[:] = 1_000_000

    sim = with_system("machines", scribble, **ONE_LOOP | {"radiation": 0.001})
    before = energy(sim)
    sim.step(20)
    assert energy(sim) == pytest.approx(before, rel=1e-12)


@pytest.mark.parametrize(
    ("column", "value"), [("bonds", -1), ("bonds", 0), ("bond_count", 0), ("home", 9000)]
)
def test_a_lopsided_bond_or_a_stray_home_is_refused(column, value):
    sim = holding(shipped("loop"))
    sim["cells"][column][0] = value
    with pytest.raises(ValueError, match=column):
        validate(sim)


def test_a_snap_asked_for_between_ticks_is_saved(tmp_path):
    sim = holding(shipped("loop"))
    sim["cells"]["snapped"][0] = True
    assert alike_after_a_save(sim, tmp_path)
    assert sim["cells"]["bond_count"].min() == 0


def test_a_kill_at_the_last_moment_keeps_the_energy():
    @system(Phase.DEATH, before="dissolve_the_killed")
    def take_another(sim: Simulation):
        sim["tokens"].kill([0])

    sim = with_system("machines", take_another, **ONE_LOOP)
    sim["cells"]["energy"][-1] = 0
    before = energy(sim)
    sim["cells"].kill([-1])
    assert (len(sim["tokens"]), energy(sim)) == (0, pytest.approx(before, rel=1e-12))


def test_a_partner_written_from_outside_fuses():
    sim = scene([{"at": [x, 20], "max_bonds": 1} for x in (20, 22)])
    sim.step()
    sim["cells"]["partner"][0] = 2
    sim.step()
    assert sim["cells"]["bond_count"].tolist() == [1, 1]


def test_a_child_that_a_mod_kills_at_birth_is_no_news():
    @system(Phase.BIRTH, on="machines", when=Born)
    def kill_all(sim: Simulation):
        sim["machines"].kill(slice(None))

    sim = with_system("machines", kill_all, **CALM | {"machines": 1, "max_cells": 5000})
    run_fed(sim, 700)
    assert (sim.metric("births"), len(sim["machines"])) == (1, 0)
    assert "birth" not in [entry.kind for entry in sim.record(Chronicle).entries]
