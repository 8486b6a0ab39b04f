import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from meadow import MEADOW

import animalcule
from animalcule import Chronicle, InputError, Phase, Population, Position, Simulation, Space, World
from animalcule.engine.chronicle.export import ChronicleCopy
from animalcule.engine.chronicle.record import MOST_ENTRIES
from animalcule.engine.ecs import snapshot
from animalcule.systems.chronicle import Founded, Lineage, with_chronicle

JAR = World(
    name="jar", space=Space(9, 9), tables={"flies": Population([Lineage])}, setup=[], systems=[]
)


def meadow(ticks, seed=3, **settings):
    sim = animalcule.load(MEADOW, seed, settings, threads=1)
    sim.step(ticks)
    return sim


def story(sim):
    return [(entry.kind, entry.text) for entry in sim.record(Chronicle).entries]


def stage(sim, **members):
    """Make the jar hold these lineages, long enough for any news to be told. Return its kinds."""
    chronicle, flies = sim.record(Chronicle), sim["flies"]
    flies.kill(slice(None))
    for name, count in members.items():
        chronicle.lineages.found(sim.tick, ord(name), name=name)
        flies.spawn(count, lineage=ord(name))
    before = chronicle.told
    sim.step(20)
    return [entry.kind for entry in chronicle.entries[before:]]


def test_each_turn_of_fortune_is_told_once():
    sim = animalcule.load(with_chronicle(JAR, every=2), 1)
    assert stage(sim) == []
    assert stage(sim, A=2) == ["genesis"]
    assert stage(sim, A=300) == ["boom"]
    assert stage(sim, A=200, B=210) == []
    assert stage(sim, A=100, B=300) == ["dynasty"]
    assert stage(sim, B=300) == ["fall"]
    assert stage(sim, B=50) == ["crash"]
    assert stage(sim, B=3) == ["bottleneck"]
    assert stage(sim) == ["extinction"]
    assert stage(sim, C=1) == ["genesis"]
    told = dict(story(sim))
    assert told["dynasty"] == "B overtakes A, with 75% of all flies."
    assert "At their height there were 410." in told["extinction"]
    assert told["genesis"] == "Life begins again with a single founder, C."


def test_an_extinction_is_noticed_though_the_world_restarts_in_the_same_tick():
    def stock(sim: Simulation):
        sim["flies"].spawn(4)

    @animalcule.system(Phase.LIVE)
    def swat(sim: Simulation):
        if sim.age == 6:
            sim["flies"].kill(slice(None))
            sim.restart()

    sim = animalcule.load(with_chronicle(replace(JAR, setup=[stock], systems=[swat])), 1)
    sim.step(8)
    entries = [(e.tick, e.kind, e.epoch) for e in sim.record(Chronicle).entries]
    assert entries == [(0, "genesis", 1), (6, "extinction", 1), (7, "genesis", 2)]


def test_a_world_without_lineages_has_a_story_but_no_tree():
    world = with_chronicle(replace(JAR, tables={"flies": Population([Position])}), every=1)
    sim = animalcule.load(world, 1)
    sim["flies"].spawn(1200)
    sim.step()
    assert story(sim) == [("genesis", "Life begins with 1,200 flies.")]
    assert [panel.key for panel in world.panels] == ["C"]


@pytest.mark.parametrize(("found_strays", "living"), [(True, {0, 1, 2}), (False, {0})])
def test_strays_found_lineages_unless_they_are_not_alive(found_strays, living):
    sim = animalcule.load(with_chronicle(JAR, every=1, found_strays=found_strays), 1)
    sim["flies"].spawn(3, lineage=[0, -1, -1])
    sim.step()
    assert sim.record(Chronicle).lineages.living == living


def test_the_census_agrees_with_the_population_and_every_founding_is_in_the_tree():
    sim = meadow(500)
    tree = sim.record(Chronicle).lineages
    counted = {branch.id: branch.members for branch in tree.values() if branch.alive}
    assert counted == Counter(sim["weeds"][Lineage].tolist())
    assert tree.total == sim.total(Founded) + 1 > 100
    assert tree.clade(0) == set(tree)


def test_the_tree_and_the_story_outlive_a_restart():
    sim = meadow(200)
    before = set(sim.record(Chronicle).lineages)
    sim.restart()
    chronicle = sim.record(Chronicle)
    assert [kind for kind, _ in story(sim)[-2:]] == ["restart", "genesis"]
    assert set(chronicle.lineages) - chronicle.lineages.living == before
    assert chronicle.epoch == 2


def test_names_follow_the_seed():
    assert story(meadow(0, seed=1)) == story(meadow(0, seed=1)) != story(meadow(0, seed=2))


@pytest.mark.parametrize("ticks", [0, 333])
def test_a_save_and_a_rewind_go_on_to_tell_the_same_story(tmp_path, ticks):
    sim = meadow(ticks, novelty=0.2)
    sim.save(tmp_path / "a.world")
    moment = snapshot.take(sim)
    loaded = animalcule.load(tmp_path / "a.world", mods=[Path(__file__).parents[1] / "meadow.py"])

    def sequel(sim):
        sim.step(500)
        return ChronicleCopy.of(sim).markdown(), ChronicleCopy.of(sim).newick(), sim.hash()

    expected = sequel(sim)
    assert sim.record(Chronicle).lineages.total > len(sim.record(Chronicle).lineages)
    assert sequel(loaded) == expected
    snapshot.restore(sim, moment)
    assert sequel(sim) == expected


def leaves(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from leaves(value)


@given(st.randoms(), st.sampled_from([None, -7, 0, 2**70, 1.5, float("nan"), "x\n", [], {}]))
def test_a_damaged_chronicle_is_refused_or_harmless(dice, junk):
    sim = meadow(70)
    data = json.loads(json.dumps(sim.record(Chronicle).to_data()))
    holder, key = dice.choice(list(leaves(data)))
    holder[key] = junk
    try:
        sim.record(Chronicle).from_data(data)
    except ValueError:
        return
    sim.step(30)
    assert ChronicleCopy.of(sim).markdown().startswith("# Chronicle")
    assert ChronicleCopy.of(sim).newick().endswith(";\n")


def test_a_full_log_drops_the_commonplace_and_keeps_the_rare():
    chronicle = Chronicle()
    chronicle.tell(0, "genesis", "Once.")
    for tick in range(1, 1000):
        chronicle.tell(np.int64(tick), "hatch", "Again.", np.int64(tick))
    assert (len(chronicle.entries), chronicle.told) == (MOST_ENTRIES, 1000)
    assert [chronicle.entries[0].kind, chronicle.entries[-1].tick] == ["genesis", 999]
    json.dumps(chronicle.to_data())


def test_news_can_be_held_back_or_told_only_once():
    chronicle = Chronicle()
    assert [chronicle.tell(t, "rain", "", quiet=10) for t in (0, 9, 10)] == [True, False, True]
    assert [chronicle.first("eye"), chronicle.first("eye")] == [True, False]


def test_an_entry_keeps_its_link_and_one_from_before_links_has_none():
    chronicle = Chronicle()
    chronicle.tell(9, "trend", "Up.", chart="trait.size", since=4)
    data = json.loads(json.dumps(chronicle.to_data()))
    data["entries"].append([10, "boom", "More.", -1, 1])
    chronicle.from_data(data)
    assert [(e.chart, e.since) for e in chronicle.entries] == [("trait.size", 4), ("", -1)]


def test_a_players_name_stays_text_in_markdown():
    sim, name = meadow(0), "<b>*a*</b> | [x](y) `c` &amp; \\"
    sim.record(Chronicle).lineages.found(0, 99, name=name)
    sim.record(Chronicle).tell(0, "import", f"{name}\n# arrives", 99)
    page = MarkdownIt().enable("table").render(ChronicleCopy.of(sim).markdown())
    assert page.count("&lt;b&gt;*a*&lt;/b&gt; | [x](y) `c` &amp;amp; \\") == 2
    assert page.count("<h1>") == 1


def test_a_highlight_rings_a_lineage_and_its_descendants_and_changes_no_state():
    sim = meadow(300)
    tree, lineage, twin = sim.record(Chronicle).lineages, sim["weeds"][Lineage], sim.copy()
    chosen = next(b.parent for b in tree.values() if b.alive and b.parent in tree.living - {0})
    rings = sim.world.layers[-1]
    assert not list(sim.call(rings))
    sim.apply("highlight_lineage", lineage=chosen)
    _, descendants, members = sim.call(rings)
    assert np.array_equal(members.position, sim["weeds"][Position][lineage == chosen])
    assert len(descendants.position) == sum(tree[k].members for k in tree.clade(chosen) - {chosen})
    sim.step()
    twin.step()
    assert sim.hash() == twin.hash()
    with pytest.raises(InputError, match="no lineage"):
        sim.apply("highlight_lineage", lineage=10**9)
