"""Every way into the state is checked alike, and a refusal loses nothing."""

import os
import signal
from dataclasses import replace

import numpy as np
import pytest
from pond import POND, Ancestry, Bonds, Footprints

import animalcule as ac
from animalcule import InputError, SystemFailure


class Tally(ac.Field, shape=4, dtype=np.int64):
    """A few counts."""


def pond(*systems, **parts):
    parts = {name: [*getattr(POND, name), *added] for name, added in parts.items()}
    return ac.load(replace(POND, systems=[*POND.systems, *systems], **parts), seed=1)


def dots(*systems, count=10, limit=1000, seed=1, threads=None, components=()):
    def place(sim: ac.Simulation, rng: np.random.Generator):
        sim["dots"].spawn(count, position=rng.random((count, 2)) * 10)

    tables = {"dots": ac.Population([ac.Position, *components], limit=limit)}
    world = ac.World(
        name="w", space=ac.Space(10, 10), tables=tables, setup=[place], systems=systems
    )
    return ac.load(world, seed=seed, threads=threads)


SPOILERS = {
    "bonds": lambda sim: sim["cells"]["bonds"][:3].fill(1_000_000),
    "prey": lambda sim: sim["grazers"].spawn(2, position=(1, 1), prey=99_999),
    "ancestry": lambda sim: sim["cells"]["ancestry"][0].fill(1 << 30),
    "position": lambda sim: sim["cells"]["position"][5].fill(np.nan),
    "traits": lambda sim: sim["cells"].values("traits").fill(np.inf),
    "ids": lambda sim: sim["cells"]["id"].fill(3),
}
every_spoiler = pytest.mark.parametrize("name", SPOILERS)


@every_spoiler
@pytest.mark.parametrize("then", ["step", "hash", "metrics", "copy", "restart"])
def test_a_bad_write_from_python_is_named_and_undone(name, then):
    sim = pond()
    sim.step(3)
    before = sim.hash()
    sim["cells"].set_run(Ancestry, 0, [1, 2, 3])
    SPOILERS[name](sim)
    with pytest.raises(InputError, match=name):
        getattr(sim, then)()
    assert sim.hash() == before
    sim.step()


@every_spoiler
def test_a_bad_write_by_any_part_of_a_mod_names_that_part(name, tmp_path):
    def spoil(sim: ac.Simulation):
        SPOILERS[name](sim)

    with pytest.raises(SystemFailure, match=f"spoil.*{name}"):
        pond(setup=[spoil])
    sim = pond(actions=[ac.action()(spoil)], tools=[ac.tool()(spoil)])
    before = sim.hash()
    for command, arguments in (("spoil", {}), ("tool", {"name": "spoil", "x": 1, "y": 1})):
        with pytest.raises(SystemFailure, match=f"spoil.*{name}"):
            sim.apply(command, **arguments)
        assert (sim.hash(), sim.log) == (before, [])
    with pytest.raises(SystemFailure, match=f"spoil.*{name}"):
        pond(ac.system(ac.Phase.LIVE)(spoil)).step()


def test_a_view_that_is_kept_across_ticks_is_still_checked():
    sim = pond()
    sim.set(bud_chance=0)
    sim.step(5)
    bonds, footprints = sim["cells"][Bonds][:, 0], sim[Footprints]
    sim.step(5)
    footprints[:] = 7
    sim.step(0)
    assert (sim[Footprints] == 7).all()
    bonds[len(sim["cells"]) :] = 1_000_000  # rows that have died since
    sim["cells"].spawn(0)
    sim.step()
    assert (sim["cells"].columns[Bonds][len(sim["cells"]) :] == -1).all()
    bonds[0] = 1_000_000
    with pytest.raises(InputError, match="bonds"):
        sim.step()


def test_a_command_that_fails_half_way_changes_nothing():
    @ac.action()
    def half(sim: ac.Simulation, footprints: ac.Write[Footprints]):
        footprints += 1
        sim["cells"].spawn(3, parents=[0, 1, 2])
        sim["cells"].kill([4])
        raise InputError("not here")

    sim = pond(actions=[half])
    before = sim.hash()
    with pytest.raises(InputError, match="not here"):
        sim.apply("half")
    assert sim.hash() == before


def test_looking_may_not_change_the_world():
    @ac.layer
    def meddle(sim: ac.Simulation):
        sim["cells"]["traits"][0] = 5
        yield ac.Discs(sim["cells"]["position"], 1, "#ffffff")

    sim = pond(layers=[meddle])
    before = sim.hash()
    with pytest.raises(SystemFailure, match="changed traits, but may only look"):
        sim.call(meddle)
    assert sim.hash() == before


def test_positions_come_back_inside_whoever_wrote_them():
    @ac.system(ac.Phase.LIVE)
    def disperse(sim: ac.Simulation):
        sim["dots"].spawn(1, position=sim["dots"]["position"][-1] + np.array([4, 0]))

    sim = dots(disperse, count=1)
    sim["dots"]["position"][0] = (25, -1)
    sim.step(3)
    assert sim["dots"]["position"].tolist() == [[5, 9], [9, 9], [3, 9], [7, 9]]


def shifted(index):
    return index + 1


@ac.system(ac.Phase.LIVE)
def overreach(tally: ac.Write[Tally]):
    tally[shifted(3)] = 1


@ac.system(ac.Phase.LIVE, on="cells")
def overreach_a_pool(ancestry: ac.WritePool[Ancestry]):
    ancestry.resize(100_000_000, 1)


def test_a_world_object_gets_the_checks_of_a_file(monkeypatch):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK")  # or the tests' own setting would do the checking
    for sim in (dots(overreach), pond(overreach_a_pool)):
        with pytest.raises(SystemFailure, match="IndexError"):
            sim.step()


def test_a_failed_tick_is_neither_stepped_on_nor_saved(tmp_path):
    @ac.system(ac.Phase.LIVE, python=True)
    def fail(clock: ac.Clock):
        assert clock.tick != 2

    sim = pond(fail)
    with pytest.raises(SystemFailure):
        sim.step(5)
    for go_on in (sim.step, sim.copy, lambda: sim.save(tmp_path / "half.world")):
        with pytest.raises(InputError, match="fail failed at tick 2"):
            go_on()
    assert not list(tmp_path.iterdir())


def test_ctrl_c_leaves_a_whole_tick():
    @ac.system(ac.Phase.STEER, python=True)
    def interrupt(clock: ac.Clock):
        if clock.tick == 2:
            os.kill(os.getpid(), signal.SIGINT)

    sim, straight = pond(interrupt), pond()
    with pytest.raises(KeyboardInterrupt):
        sim.step(10)
    straight.step(3)
    assert sim.hash() == straight.hash()


def test_the_killed_go_at_once_and_by_the_rules_for_death():
    @ac.system(ac.Phase.LIVE, python=True)
    def act(at: ac.Read[ac.Position], tally: ac.Write[Tally]):
        tally[0] += len(at)

    @ac.system(ac.Phase.DEATH, python=True)
    def bury(dead: ac.Read[ac.Dead], tally: ac.Write[Tally]):
        tally[1] += dead.sum()

    sim = dots(act, bury)
    sim["dots"].kill([0, 1, 2])
    assert (len(sim["dots"]), sim[Tally][1]) == (7, 3)
    sim["dots"]["dead"][0] = True
    sim.step()
    assert sim[Tally][:2].tolist() == [6, 4]


@pytest.mark.parametrize("asked", [1, 2**31 - 1])
def test_a_cap_favours_nobody(asked):
    @ac.system(ac.Phase.LIVE, python=True)
    def breed(births: ac.Write[ac.Births]):
        births[:] = asked

    @ac.system(ac.Phase.BIRTH, python=True)
    def note(born: ac.Newborn, parent: ac.Read[ac.Parent], tally: ac.Write[Tally]):
        tally[:] = np.bincount(parent[born] // 5, minlength=4)

    by_age = np.zeros(4)
    for seed in range(40):
        sim = dots(breed, note, count=20, limit=30, seed=seed)
        sim.step()
        by_age += sim[Tally]
    assert by_age.sum() == 400
    assert (np.abs(by_age - 100) < 30).all()


def test_a_table_gives_the_count_asked_for_or_refuses():
    with pytest.raises(InputError, match="no room for 50 more dots"):
        dots(count=50, limit=30)
    sim = dots(limit=10)
    with pytest.raises(InputError, match="the limit is 10"):
        sim["dots"].spawn(1)


@ac.kernel
def visit(tally, at, row):
    tally[int(at[row, 0]) // 3] += 1


def scatter(rows: ac.Rows, at: ac.Read[ac.Position], tally: ac.Write[Tally]):
    for i in rows:
        visit(tally, at, i)


def read_a_neighbour(rows: ac.Rows, at: ac.Read[ac.Position], to: ac.Write[ac.Position]):
    for i in rows:
        to[i, 0] = at[i - 1, 0]


def through_a_slice(rows: ac.Rows, at: ac.Write[ac.Position]):
    xs = at[:, 0]
    for i in rows:
        xs[0] += i


def by_a_changed_row(rows: ac.Rows, at: ac.Write[ac.Position]):
    for i in rows:
        if at[i, 0] > 5:
            i = 0
        at[i, 1] += 1


def along_both_axes(rows: ac.RowsOf[Footprints], footprints: ac.Write[Footprints]):
    for y in rows:
        footprints[y, 0] = footprints[0, y]


def own_rows(rows: ac.Rows, at: ac.Write[ac.Position], ancestry: ac.WritePool[Ancestry]):
    for i in range(len(at)):
        shifted(i)
    for i in rows:
        at[i, 0] += at[i][1] * at.shape[1]
        ancestry.of(i)[0] = ancestry.length(i)


def test_blocks_share_threads_only_where_they_cannot_race(caplog):
    parallel = ac.system(ac.Phase.MOVE, parallel=True, block=100)
    racing = [scatter, read_a_neighbour, through_a_slice, by_a_changed_row, along_both_axes]
    assert [f.__name__ for f in racing if parallel(f).can_share_rows] == []
    assert "scatter runs on one thread, since its blocks might race on tally" in caplog.text
    sound = [parallel(own_rows), *(system for system in POND.systems if system.parallel)]
    assert [system.name for system in sound if not system.can_share_rows] == []
    sim = dots(parallel(scatter), count=200_000, limit=200_000, threads=2)
    sim.step(20)
    assert sim[Tally].sum() == 4_000_000


def test_a_query_wraps_round_the_torus():
    sim = dots(count=1)
    sim["dots"]["position"][0] = (5, 5)
    near = sim.neighbours("dots")

    @ac.kernel
    def found(near, x, radius):
        return len(near.within(x, 5.0, radius, near.buffer()))

    cases = [(25.0, 0.5), (-35.0, 0.5), (28.0, 0.5), (5.0, -0.5), (5.0, np.nan)]
    assert [found(near, *case) for case in cases] == [1, 1, 0, 0, 0]


def test_a_declaration_works_or_says_what_happened(caplog):
    walk, sim = ac.systems.physics.walk, pond()
    for mistake in ({"fixed": {"sped": 0}}, {"renamed": {"sped": "pace"}}):
        with pytest.raises(InputError, match="Did you mean 'speed'"):
            walk.using(**mistake)
    with pytest.raises(InputError, match="walk: unknown parameter 'gait'"):
        dots(walk.using(fixed={"gait": 0}), components=[ac.Heading])
    with pytest.raises(InputError, match="every is a whole number"):
        walk.using(every=0)
    with pytest.raises(InputError, match="each of the 10 rows of grazers once"):
        sim["grazers"].reorder([0] * 10)
    assert np.array_equal(sim["cells"].values("ancestry"), sim["cells"].values(Ancestry))

    class Diary(ac.Record):
        pass

    def read(diary: Diary):
        pass

    with pytest.raises(InputError, match="two records named 'diary'"):
        pond(setup=[read])
    sim.set(cells=100)
    sim.step()
    assert "cells will change only at a restart" in caplog.text


@pytest.mark.parametrize("seed", [0.25, -1, "1.5", "twelve", float("nan"), [1]])
def test_a_seed_is_a_whole_number(seed):
    assert ac.load(POND, seed="12").hash() == ac.load(POND, seed=12.0).hash()
    with pytest.raises(InputError, match="a seed is a whole number"):
        ac.load(POND, seed=seed)


def test_a_system_can_wait_for_a_birth():
    @ac.system(ac.Phase.PREPARE, every=3)
    def add(sim: ac.Simulation):
        next(iter(sim.tables.values())).spawn(1)

    @ac.system(ac.Phase.BIRTH, when=ac.Newborn, python=True)
    def greet(rows: ac.Newborn, tally: ac.Write[Tally]):
        tally[0] += 1

    sim = dots(add, greet)
    sim.step(6)
    assert sim[Tally][0] == 2


def test_a_system_can_wait_for_an_event():
    class Bell(ac.Event):
        pass

    @ac.system(ac.Phase.LIVE, when=Bell, python=True)
    def answer(tally: ac.Write[Tally]):
        tally[0] += 1

    sim = dots(answer)
    sim.step(2)
    sim.emit(Bell)
    sim = sim.copy()
    sim.step(3)
    assert sim[Tally][0] == 1


class Surveyed(ac.Component, dtype=np.bool_, reset_by=[ac.Position]):
    """Nothing has moved since."""


@ac.system(ac.Phase.MOVE, every=2)
def shift(position: ac.Write[ac.Position]):
    position[0, 0] = 3


@pytest.mark.parametrize(
    "move",
    [
        lambda sim: sim["dots"]["position"][0].fill(2),
        lambda sim: sim.apply(
            "edit", entity=int(sim["dots"]["id"][0]), component="position", value=2
        ),
        lambda sim: sim.step(),
    ],
    ids=["a program", "the inspector", "a compiled mod"],
)
def test_a_cache_is_reset_when_its_source_is_written_and_only_then(move):
    sim = dots(shift, components=[Surveyed])
    sim.step()
    sim["dots"]["surveyed"][:] = True
    assert sim["dots"]["position"].any()
    sim.step()
    assert sim["dots"]["surveyed"].all()
    move(sim)
    sim.hash()
    assert not sim["dots"]["surveyed"].any()
