import enum
import pickle

import numpy as np
import pytest
from agents.scenes import QUIET, Puppet

import animalcule as ac
from animalcule import Chronicle, InputError
from animalcule.engine.ecs.validation import validate
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose
from animalcule.systems.replication import Gene, Shared

Diet = enum.IntEnum("Diet", "GRASS FRUIT MEAT")
Limb = enum.IntEnum("Limb", "ARM LEG TAIL FIN", start=0)


class Size(Gene, within=(0, 10), rate=0.5, step=0.5):
    """Its radius."""


class Eats(Gene, within=Diet, rate=0.3):
    pass


class Toes(Gene, dtype=np.int32, within=(-2, 2), rate=1, step=1):
    pass


class Mixed(Gene, shape=Limb, within=(0, 1), rate=0):
    pass


class Spliced(Gene, shape=4, within=(0, 1), rate=0, crossover="one-point"):
    pass


class Blended(Gene, shape=4, within=(0, 1), rate=0, crossover="blend"):
    pass


class Maternal(Gene, shape=4, within=(0, 1), rate=0, crossover="none"):
    pass


class Song(Gene, ac.Pool, dtype=np.uint8, within=(0, 9), rate=0, indels=1, longest=5):
    pass


class Energy(Shared, dtype=np.int32, default=10):
    pass


class Starved(ac.Cause):
    pass


class Drowned(ac.Cause):
    pass


def jar(*components, systems=(), seed=1, **settings):
    tables = {"bugs": ac.Population([ac.Position, ac.Births, *components])}
    world = ac.World(name="jar", space=ac.Space(9, 9), tables=tables, setup=[], systems=systems)
    return ac.load(world, seed, settings, threads=1)


def litter(sim, count=4000):
    """The children of the first row."""
    bugs, before = sim["bugs"], len(sim["bugs"])
    bugs["births"][0] = count
    sim.step()
    return {name: bugs[name][before:].copy() for name in bugs}


def generations(sim, count):
    """Each has one child, and dies."""
    for _ in range(count):
        parents = len(sim["bugs"])
        sim["bugs"]["births"][:] = 1
        sim.step()
        sim["bugs"].kill(np.arange(parents))


def test_children_mutate_as_declared_and_their_parents_do_not():
    sim = jar(Size, Eats)
    sim["bugs"].spawn(1)
    children = litter(sim)
    change = children["size"] - 5
    assert (change != 0).mean() == pytest.approx(0.5, abs=0.03)
    assert change[change != 0].std() == pytest.approx(0.5, rel=0.06)
    assert np.bincount(children["eats"]) / 4000 == pytest.approx([0, 0.7, 0.15, 0.15], abs=0.03)
    assert abs(np.corrcoef(change != 0, children["eats"] != 1)[0, 1]) < 0.06
    assert (sim["bugs"]["size"][0], set(children["generation"])) == (5, {1})
    assert sim.metrics()["eats_gene.grass"] == pytest.approx(0.7, abs=0.03)
    sim.set(size_mutation_rate=0)
    assert set(litter(sim)["size"]) == {5}


def test_mutation_alone_favours_no_part_of_the_range():
    sim = jar(Size, Toes, size_mutation_rate=1, size_mutation_step=6)
    sim["bugs"].spawn(2000, size=0, toes=2)
    generations(sim, 12)
    assert np.histogram(sim["bugs"]["size"], 5, (0, 10))[0] == pytest.approx([400] * 5, rel=0.2)
    assert np.bincount(sim["bugs"]["toes"] + 2) == pytest.approx([400] * 5, rel=0.2)
    validate(sim)


def test_each_way_of_crossing():
    sim = jar(Mixed, Spliced, Blended, Maternal)
    genes = dict.fromkeys(("mixed", "spliced", "blended", "maternal"), ((0,), (1,)))
    sim["bugs"].spawn(2, **genes)
    alone = litter(sim, 5)
    assert not any(alone[name].any() for name in genes)
    assert alone["life_story"][:, :2].tolist() == [[0, -1]] * 5
    sim["bugs"]["mate"][0] = 1
    children = litter(sim)
    assert len(np.unique(children["mixed"], axis=0)) == 16
    assert np.unique(children["spliced"], axis=0).tolist() == [
        [0, 0, 0, 1],
        [0, 0, 1, 1],
        [0, 1, 1, 1],
    ]
    assert children["blended"].std() == pytest.approx(12**-0.5, rel=0.05)
    assert not children["maternal"].any()
    assert np.unique(children["life_story"][:, :2], axis=0).tolist() == [[0, 1]]
    assert set(children["mate"]) == {-1}
    assert sim.metrics()["mixed_gene.tail"] == pytest.approx(0.5, abs=0.03)


def test_a_pool_doubles_and_loses_values_within_its_limits():
    sim = jar(Song)
    bugs = sim["bugs"]
    bugs.spawn(2, song=[[1, 2, 3], [7, 7]])
    litter(sim, 300)
    songs = {"".join(map(str, bugs.run(Song, row))) for row in range(2, len(bugs))}
    assert songs == {"1123", "1223", "1233", "23", "13", "12"}
    sim.set(song_indel_rate=0)
    bugs["mate"][0] = 1
    litter(sim, 50)
    songs = {"".join(map(str, bugs.run(Song, row))) for row in range(302, len(bugs))}
    assert songs == {"123", "723", "173", "773"}
    sim.set(song_indel_rate=1)
    generations(sim, 10)
    assert set(bugs["song"][:, 1]) == {1, 2, 3, 4, 5}
    validate(sim)


def test_a_lineage_branches_where_a_child_is_a_gap_from_its_founder():
    sim = jar(Size, size_mutation_rate=1, size_mutation_step=2)
    sim["bugs"].spawn(1)
    children = litter(sim, 300)
    is_far = abs(children["size"] - 5) >= 2.5
    assert 20 < is_far.sum() < 200
    assert (children["lineage"] == np.where(is_far, children["id"], 0)).all()
    tree = sim.record(Chronicle).lineages
    assert [branch.parent for branch in tree.branches()] == [-1] + [0] * is_far.sum()


def test_a_crowd_of_founders_is_one_lineage():
    sim = jar(Size)
    for count, lineages in ((3, 3), (1000, 4)):
        sim["bugs"].spawn(count)
        sim.step()
        assert len(sim.record(Chronicle).lineages) == len(set(sim["bugs"]["lineage"])) == lineages


def test_a_mod_sets_up_the_newborn_by_their_mutated_genes():
    @ac.system(ac.Phase.BIRTH, python=True)
    def express(rows: ac.Newborn, size: ac.Read[Size], position: ac.Write[ac.Position]):
        position[rows.start :, 0] = size[rows.start :] / 2

    sim = jar(Size, systems=[express])
    sim["bugs"].spawn(1)
    children = litter(sim, 50)
    assert children["size"].std() > 0
    assert (children["position"][:, 0] == children["size"] / 2).all()


def test_evolution_goes_on_alike_in_a_copy_and_a_pickle_and_draws():
    sim = jar(Size, Eats, Mixed, Spliced, Song, Starved)
    overlays = [overlay.name for overlay in sim.world.overlays]
    assert {"size-gene", "mixed-gene-leg", "song-gene"} <= set(overlays)
    compose(sim, Camera(), (64, 64), overlays)
    sim["bugs"].spawn(30)
    generations(sim, 2)
    twins = sim.copy(), pickle.loads(pickle.dumps(sim))
    for one in (sim, *twins):
        generations(one, 2)
    assert {(twin.hash(), twin.births("bugs")) for twin in twins} == {(sim.hash(), 120)}
    assert len(compose(sim, Camera(), (64, 64), overlays).items) == 2 * len(overlays)


def test_a_shared_store_is_split_and_none_is_lost():
    sim = jar(Energy)
    sim["bugs"].spawn(3)
    sim["bugs"]["births"][:] = 2, 0, 1
    sim.step()
    assert sim["bugs"]["energy"].tolist() == [4, 10, 5, 3, 3, 5]


def test_each_death_counts_once_under_its_cause():
    seen = []

    @ac.system(ac.Phase.LIVE, python=True)
    def perish(starved: ac.Write[Starved], drowned: ac.Write[Drowned]):
        starved[:2] = drowned[1:4] = True

    @ac.system(ac.Phase.LIVE, python=True)
    def look(dead: ac.Write[ac.Dead]):
        seen.append(int(dead.sum()))
        dead[-1] = True

    sim = jar(Starved, Drowned, systems=[perish, look])
    sim["bugs"].spawn(10)
    sim.step()
    assert (seen, sim.deaths("bugs")) == ([4], {"starved": 2, "drowned": 2, "other": 1})
    sim["bugs"].kill([0], Drowned)
    sim["bugs"]["starved"][0] = True
    assert (sim.metrics()["bugs_died.starved"], sim.metrics()["bugs_died.drowned"]) == (3, 3)
    assert len(sim["bugs"]) == 3
    with pytest.raises(InputError, match="unknown cause of death of bugs 'position'"):
        sim["bugs"].kill([0], "position")
    with pytest.raises(InputError, match="not counted"):
        jar().deaths("bugs")


@pytest.mark.parametrize(
    ("declaration", "words"),
    [
        ("Gene", "needs a range"),
        ("Gene, within=(2, 1)", "needs a range"),
        ("Gene, within=5", "needs a range"),
        ("Gene, within=(0, np.inf)", "needs a range"),
        ("Gene, within=(0, 1), rate=5", "rate must be a number from 0 to 1"),
        ("Gene, within=(0, 1), step='big'", "step must be a number"),
        ("Gene, within=(1, 2), default=0", "default must be a number from 1 to 2"),
        ("Gene, within=(0, 300), dtype=np.uint8", "from 0 to 255"),
        ("Gene, within=(0, 1), crossover='blended'", "Did you mean 'blend'"),
        ("Gene, within=(0, 1), indels=0.1", "only a pool"),
        ("Brain, inputs=ac.Position", "needs outputs="),
        ("Brain, inputs=ac.Id, outputs=ac.Heading", "needs inputs="),
        ("Brain, inputs=ac.Position, outputs=ac.Heading, hidden=-1", "whole number"),
    ],
)
def test_a_mistake_is_named_with_its_line(declaration, words, tmp_path):
    (path := tmp_path / "wrong.py").write_text(
        "import numpy as np, animalcule as ac\n"
        "Gene, Brain = ac.systems.replication.Gene, ac.systems.brains.Brain\n"
        f"class Odd({declaration}): pass\n"
    )
    with pytest.raises(InputError, match=rf"(?s)line 3.*{words}"):
        ac.load("physarum", mods=[path])


def test_a_gene_on_the_agents_comes_from_both_of_a_courting_pair(tmp_path):
    (path := tmp_path / "kin.py").write_text(
        "import animalcule as ac\n"
        "class Mark(ac.systems.replication.Gene, on='agents', shape=40, within=(0, 1), rate=0):\n"
        "    pass\n"
    )
    sim = ac.load("agents/classic", 1, QUIET, [path], threads=1)
    mother = Puppet(sim, sexual_bias=0).hold(projection=0.7)
    father = Puppet(sim, 40, health=0.2, sexual_bias=0).hold(projection=0.7)
    mother["fertility"] = father["fertility"] = father["mark"] = 1
    sim.step(3)
    assert sim["agents"]["life_story"][2:, :2].tolist() == [[mother.id, father.id]]
    assert set(sim["agents"]["mark"][2]) == {0.5, 1}
    assert sim.births("agents") == sim.metrics()["births"] == 1
