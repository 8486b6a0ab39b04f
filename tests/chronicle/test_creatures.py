"""Lives, ways of life, fossils and the clipboard, in a world whose truth is known."""

import copy
import json
from collections import Counter
from dataclasses import replace
from enum import IntEnum
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import animalcule as ac
from animalcule import Vital
from animalcule.engine.chronicle import phylogeny, species, survey
from animalcule.engine.chronicle.lives import living_children
from animalcule.engine.ecs import snapshot
from animalcule.species import capture, life_of, portrait, read_creature, specimen, write_creature
from animalcule.systems.chronicle import Founded, Lineage, with_chronicle

Novelty = Annotated[float, ac.Param(0, 1, "the share of births that found a species")]
Coat = IntEnum("Coat", "PLAIN SPOTTED", start=0)
Limb = IntEnum("Limb", "FORE HIND", start=0)


class Fangs(ac.Component, inherit=True, within=(0, 1)):
    """The chance that it kills in a tick."""


class Pelt(ac.Component, dtype=np.int32, within=Coat, inherit=True):
    """A choice."""


class Legs(ac.Component, shape=Limb, inherit=True):
    """Labelled slots."""


class Song(ac.Pool, inherit=True):
    """A run."""


class Truth(ac.Record):
    def __init__(self):
        self.parent, self.killer, self.lineage = {}, {}, {}


def settle(sim: ac.Simulation):
    """Hunters in the west, and grazers in the east."""
    beasts = sim["beasts"]
    for fangs, x in ((0.05, 2), (0.0, 38)):
        rows = beasts.spawn(60, position=(x, 20), fangs=fangs, legs=(1, 2), song=[[3, 4, 5]] * 60)
        beasts[Lineage][rows] = beasts[ac.Id][rows.start]


@ac.system(ac.Phase.LIVE)
def live(sim: ac.Simulation, rng: np.random.Generator, truth: Truth):
    beasts, count = sim["beasts"], len(sim["beasts"])
    ids, story = beasts[ac.Id].tolist(), beasts[ac.LifeStory]
    truth.lineage |= dict(zip(ids, beasts[Lineage].tolist(), strict=True))
    beasts.kill(rng.random(count) < 0.03, "old age")
    grazers = np.flatnonzero(beasts[Fangs] == 0)
    for hunter in np.flatnonzero(rng.random(count) < beasts[Fangs] * (len(grazers) > 30)):
        if not beasts[ac.Dead][prey := rng.choice(grazers)]:
            beasts.kill([prey], "wounds")
            story[prey, Vital.KILLER] = truth.killer[ids[prey]] = ids[hunter]
    for kind in (np.flatnonzero(beasts[Fangs] == 0), np.flatnonzero(beasts[Fangs] > 0)):
        if len(kind) and (room := 60 - np.count_nonzero(~beasts[ac.Dead][kind])) > 0:
            parents = rng.choice(kind, room)
            rows = beasts.spawn(room, parents)
            young = beasts[ac.Id][rows].tolist()
            truth.parent |= dict(zip(young, (ids[row] for row in parents), strict=True))


@ac.system(ac.Phase.BIRTH)
def speciate(sim: ac.Simulation, rows: ac.Newborn, ids: ac.Read[ac.Id], rng: np.random.Generator):
    beasts = sim["beasts"]
    for row in (row for row in rows if rng.random() < sim.params["novelty"]):
        sim.emit(Founded, ids[row], other=beasts[Lineage][row])
        beasts[Lineage][row] = ids[row]
        beasts[Legs][row, Limb.HIND] += 1


@ac.system(ac.Phase.PREPARE)
def shuffle(sim: ac.Simulation, rng: np.random.Generator, novelty: Novelty = 0.0):
    sim["beasts"].reorder(rng.permutation(len(sim["beasts"])))


BEASTS = ac.Population(
    [ac.Position, Lineage, Fangs, Pelt, Legs, Song], causes=("old age", "wounds")
)
SAVANNA = with_chronicle(
    ac.World(
        name="savanna",
        space=ac.Space(40, 40),
        tables={"beasts": BEASTS},
        setup=[settle],
        systems=[shuffle, live, speciate],
    ),
    every=5,
)
HUNTERS, GRAZERS = 0, 60


def savanna(ticks=0, **values):
    sim = ac.load(SAVANNA, seed=4, set=values)
    sim.step(ticks)
    return sim


def record(sim):
    return sim.record(ac.Chronicle)


@pytest.fixture(scope="module")
def old():
    return savanna(100)


@pytest.fixture(scope="module")
def varied():
    return savanna(100, novelty=0.05)


def test_each_life_knows_its_parent_children_kills_and_death(old):
    truth = old.record(Truth)
    children, kills = Counter(truth.parent.values()), Counter(truth.killer.values())
    lives = [life_of(old, beast) for beast in range(int(old.next_id[0]))]
    assert len(lives) > 500
    for life in lives:
        assert life.parent == truth.parent.get(life.id, -1)
        assert (life.children, life.kills) == (children[life.id], kills[life.id])
        assert life.killer == truth.killer.get(life.id, -1)
        assert life.killer_lineage == truth.lineage.get(life.killer, -1)
        assert (life.died < 0) == bool(old.find(life.id))
        assert life.cause == ("" if life.died < 0 else "wounds" if life.killer >= 0 else "old age")
        assert life.born >= (lives[life.parent].born if life.parent >= 0 else 0)
    assert old.births("beasts") - sum(old.deaths("beasts").values()) == len(old["beasts"]) - 120
    mother = next(life for life in reversed(lives) if life.children and life.died < 0)
    young = [beast for beast, parent in truth.parent.items() if parent == mother.id]
    assert living_children(old, mother.id) == [b for b in reversed(young) if old.find(b)]


def test_the_death_of_the_selected_outlasts_all_others():
    sim = savanna()
    sim.apply("select", entity=3)
    sim["beasts"].kill([3, 4], "wounds")
    for _ in range(3):
        sim["beasts"].kill(sim["beasts"].spawn(3000))
    assert life_of(sim, 3).cause == "wounds"
    assert life_of(sim, 4) is None


def test_a_way_of_life_says_who_hunts_whom_and_where(old):
    hunters, grazers = (record(old).species.ways[lineage] for lineage in (HUNTERS, GRAZERS))
    killed = len(old.record(Truth).killer)
    assert (hunters.prey, grazers.hunters) == ({GRAZERS: killed}, {HUNTERS: killed})
    assert hunters.rates["kills"] == grazers.rates["died.wounds"] == (killed, killed / 2)
    assert hunters.rates["died.wounds"].seen == 0
    assert hunters.rates["births"].seen + grazers.rates["births"].seen == old.births("beasts")
    assert hunters.traits["fangs"] == pytest.approx(0.05)
    assert [divmod(way.range.index("9"), 12) for way in (hunters, grazers)] == [(6, 0), (6, 11)]
    mean, *deciles = record(old).species.samples[-1].traits["fangs"]
    assert (mean, deciles[4], deciles[6]) == pytest.approx((0.025, 0, 0.05))


def test_the_history_is_not_hashed_unless_a_mod_reads_it():
    @ac.system(ac.Phase.LIVE, python=True)
    def boast(story: ac.Read[ac.LifeStory]):
        pass

    for mods, is_hashed in (([], False), ([boast], True)):
        sim = ac.load(SAVANNA, seed=1, mods=mods)
        before = sim.hash()
        sim["beasts"][ac.LifeStory][0, Vital.KILLS] = 9
        assert (sim.hash() != before) == is_hashed


def test_a_save_and_a_rewind_go_on_with_the_same_record(varied, tmp_path):
    sim = varied.copy()
    sim.step(3)  # between two censuses
    state = snapshot.take(sim)
    sim.save(tmp_path / "s.world")
    sim.step(12)
    expected = record(sim).to_data()
    snapshot.restore(sim, state)
    for other in (sim, ac.load(tmp_path / "s.world", mods=[SAVANNA])):
        other.step(12)
        assert record(other).to_data() == expected


def test_an_extinct_species_is_revived_as_it_was_under_its_own_name(varied):
    sim, tree = varied.copy(), record(varied).lineages
    lost = next(k for k in record(sim).species.fossils if not tree[k].alive and tree[k].depth == 1)
    fossil, parent = specimen(sim, lost), specimen(sim, tree[lost].parent)
    assert sim.world.creatures.changes(parent.genome, fossil.genome) == [
        "legs hind rose from 2 to 3"
    ]
    sim.set(novelty=0)
    sim.apply("take_up", genome=fossil.genome, label=fossil.label, lineage=lost)
    for _ in range(2):
        sim.apply("tool", name="place", x=7, y=8)
    assert replace(capture(sim, -1), origin="", home={}) == replace(fossil, origin="", home={})
    (arrival,) = (entry for entry in record(sim).entries if entry.kind == "arrival")
    assert arrival.lineage == lost
    assert "novelty is 0, not 0.05" in arrival.text


def test_a_creature_goes_through_its_file_into_a_world_of_its_own(tmp_path):
    sim = savanna(novelty=0.25)
    sim["beasts"][Pelt][0] = Coat.SPOTTED
    creature = replace(capture(sim, 0), name="Bête <b>", note="Spotted.")
    assert creature.genome["pelt"] == "spotted"
    path = write_creature(creature, tmp_path / "beast.creature", sim.world)
    assert read_creature(path, [sim.world]) == creature
    home = ac.load(path, mods=[SAVANNA])
    assert home.params["novelty"] == 0.25
    assert home["beasts"][Pelt].tolist() == [Coat.SPOTTED] * 120
    assert [branch.name for branch in record(home).lineages.values()] == ["Bête <b>"]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "spotted"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["fore", "hind", "home", "name"]), inner, max_size=2)
    ),
    max_leaves=5,
)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(["fangs", "pelt", "legs", "song", "?"]), JSON), JSON)
def test_any_genome_is_placed_and_drawn_or_else_refused_plainly(old, genome, label):
    sim, usual = old.copy(), capture(old, 0).genome
    for given_label in (label, None):
        try:
            sim.apply("take_up", genome=genome, label=given_label)
            portrait(sim.world, genome, 16)
            sim.world.creatures.changes(usual, genome)
            sim.world.creatures.describe(genome)
            sim.apply("tool", name="place", x=1, y=1)
        except ac.InputError:
            continue
        assert 0 <= sim["beasts"][Fangs][-1] <= 1


def test_memory_stays_flat_and_the_great_keep_their_fossils(monkeypatch):
    monkeypatch.setattr(phylogeny, "FOSSILS_KEPT", 20)
    monkeypatch.setattr(species, "MOST_SAMPLES", 16)
    monkeypatch.setattr(survey, "FOSSIL_BYTES", 12_000)
    sim, sizes = savanna(novelty=0.1), []
    sim.apply("rename_species", lineage=GRAZERS, name="Eve")
    for _ in range(10):
        sim.step(100)
        sizes.append(len(json.dumps(record(sim).species.to_data())))
    kept, tree = record(sim).species, record(sim).lineages
    assert tree.total > 400
    assert max(sizes[5:]) < 1.3 * max(sizes[:5])
    assert sum(len(fossil.packed) for fossil in kept.fossils.values()) <= 12_000
    assert {*kept.fossils, *kept.ways} <= {*tree}
    assert {*sorted(tree, key=lambda key: tree[key].abundance)[-20:]} <= {*kept.fossils}
    assert len({*np.diff([sample.tick for sample in kept.history[1:]])}) == 1
    assert tree[GRAZERS].name == "Eve"
    with pytest.raises(ac.InputError, match="another species is named Eve"):
        sim.apply("rename_species", lineage=max(tree), name=" Eve ")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[0][0].__setitem__(2, -5),
        lambda data: data[0][0][5].__setitem__("fangs", [1.0]),
        lambda data: data[0][0][5]["fangs"].__setitem__(0, float("nan")),
        lambda data: data[2]["0"].__setitem__(2, "x" * 144),
        lambda data: data.__setitem__(0, []),
        lambda data: data.__setitem__(5, 0),
    ],
)
def test_a_damaged_record_is_refused(old, spoil):
    data = json.loads(json.dumps(record(old).species.to_data()))
    species.Species().from_data(copy.deepcopy(data))
    spoil(data)
    with pytest.raises(ValueError, match="damaged"):
        species.Species().from_data(data)


def test_a_portrait_fits_its_shapes_into_the_frame():
    class Dumbbells(ac.Creatures):
        def portrait(self, genome, parent=None):
            yield ac.Lines([(100, 7)], [(108, 7)], "#0000ff", 0.5)
            yield ac.Discs([(100, 7), (108, 7)], 1, ["#ff0000", "#00ff00"], opening=[0, 0.8])

    pixels = np.array(portrait(replace(SAVANNA, creatures=Dumbbells()), {}, 100))
    assert pixels[50, [10, 50, 80]].tolist() == [
        [255, 0, 0, 255],
        [0, 0, 255, 255],
        [0, 255, 0, 255],
    ]
    assert (
        pixels[50, 92, 3] == pixels[35, 15, 3] == pixels[50, 3, 3] == 0
    )  # the mouth, and the margins
