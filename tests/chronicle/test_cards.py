"""What cards, biographies and the stacked chart say, in a world whose truth is known."""

import json

import numpy as np
import pytest
from heath import HEATH
from hypothesis import given
from hypothesis import strategies as st

import animalcule
from animalcule import Chronicle, LifeStory, Vital
from animalcule.engine.chronicle.abundance import colour_of, leaders_of, stack_of
from animalcule.engine.chronicle.biography import biography_of
from animalcule.engine.chronicle.cards import card_of, sound_specimen
from animalcule.engine.chronicle.fortunes import strengths, weaknesses
from animalcule.engine.chronicle.highlights import latest_finding
from animalcule.engine.chronicle.species import Rate, WayOfLife
from animalcule.engine.player.ui.tree_layout import arrange, is_junction


def heath(seed, ticks, **parameters):
    sim = animalcule.load(HEATH, seed, parameters, threads=1)
    sim.step(ticks)
    return sim, sim.record(Chronicle)


def great_cards(sim, chronicle):
    great = (b for b in chronicle.lineages.values() if b.peak >= 30 and b.parent >= 0)
    return [card_of(sim, branch.id) for branch in great]


@pytest.fixture(scope="module")
def clawed():
    return heath(1, 200, claws_pay=0.6, novelty=0.004)


def test_a_winner_is_told_what_it_gained_and_that_it_bred_more(clawed):
    cards = great_cards(*clawed)
    gainers = [card for card in cards if "claws rose" in card.change.lower()]
    assert len(gainers) >= 4
    explained = [card for card in gainers if "bred" in card.why_it_rose]
    assert len(explained) >= 0.75 * len(gainers)
    assert not any("died" in reason.text for card in cards for reason in card.strengths)
    assert any("bred" in card.why_it_fell for card in cards if not card.branch.alive)
    assert all(card.forebears[-1][0].name in card.descent for card in cards)


def test_a_species_that_won_by_drift_is_seldom_given_a_reason():
    cards = [card for seed in range(2) for card in great_cards(*heath(seed, 300, novelty=0.02))]
    assert len(cards) >= 20
    assert sum(bool(card.strengths) for card in cards) <= 0.1 * len(cards)


def test_reasons_need_counts_beyond_chance_and_the_decline_is_counted_from_the_peak():
    rise = {"births": Rate(8, 4), "died.cold": Rate(100, 250), "died.age": Rate(90_000, 92_000)}
    rates = rise | {"died.cold": Rate(400, 350)}
    way = WayOfLife({}, {}, "", rates, rise, {}, {})
    assert [reason.text for reason in strengths(way, 50)] == ["died of cold 60% less often"]
    assert [reason.text for reason in weaknesses(way)] == ["died of cold 3.0 times as often"]


def test_dying_young_of_one_thing_is_no_strength_against_another():
    rise = {"births": Rate(900, 400), "died.age": Rate(30, 200), "died.wounds": Rate(800, 200)}
    way = WayOfLife({}, {}, "", rise, rise, {}, {})
    assert [reason.text for reason in strengths(way, 50)] == ["bred 2.2 times as often"]


def test_a_finding_is_news_while_it_is_recent_and_its_species_lives(clawed):
    chronicle = clawed[0].copy().record(Chronicle)
    tree, now = chronicle.lineages, clawed[0].tick
    living, dead = min(tree.living), min(tree.keys() - tree.living)
    chronicle.entries.clear()
    chronicle.tell(0, "niche", "Long ago.", living)
    assert latest_finding(chronicle) is None
    for kind, lineage in (("arms race", living), ("dynasty", living), ("sweep", dead)):
        chronicle.tell(now, kind, "Just now.", lineage)
    assert latest_finding(chronicle).kind == "arms race"


def test_a_card_compares_with_the_nearest_ancestor_that_left_a_specimen(clawed):
    sim = clawed[0].copy()
    chronicle = sim.record(Chronicle)
    tree, fossils = chronicle.lineages, chronicle.species.fossils
    branch = next(b for b in tree.values() if b.depth == 2 and b.peak > 60)
    parent = tree[branch.parent]
    assert card_of(sim, branch.id).descent == f"From {parent.name}."
    fossils[parent.id] = fossils[parent.id]._replace(packed="damaged")
    card = card_of(sim, branch.id)
    assert card.descent.startswith(f"From {tree[parent.parent].name}, by way of 1 species")
    assert (card.parent, card_of(sim, parent.id).specimen) == (parent, None)


def test_every_species_has_a_card_and_all_that_the_tree_offers_have_specimens():
    sim, chronicle = heath(2, 40, novelty=0.2)
    assert all(card_of(sim, lineage).dates for lineage in list(chronicle.lineages)[::10])
    sim.set(novelty=0)
    sim.step(4)
    rows = arrange(chronicle, 500, False)
    junctions = [branch for branch in rows if is_junction(chronicle, branch)]
    assert junctions
    assert [b for b in rows if sound_specimen(sim, b.id) is None] == junctions


def test_the_stack_ends_with_the_living_and_keeps_kin_together(clawed):
    _, chronicle = clawed
    stack, tree = stack_of(chronicle), chronicle.lineages
    assert (stack.members.sum(axis=0) == stack.population).all()
    assert stack.members[:, -1].tolist() == [branch.members for branch in stack.species]
    assert stack.species[stack.members[:, -1].argmax()] == leaders_of(chronicle, 1)[0]
    for branch in stack.species:
        clade = tree.clade(branch.id)
        bands = [k for k, other in enumerate(stack.species) if other.id in clade]
        assert bands == list(range(bands[0], bands[-1] + 1))


def test_kin_are_near_in_hue_and_colours_outlast_pruning_and_old_saves(clawed):
    tree = clawed[0].copy().record(Chronicle).lineages
    colours = {lineage: colour_of(branch) for lineage, branch in tree.items()}
    steps = [(b.hue - tree[b.parent].hue) % 360 for b in tree.values() if b.parent >= 0]
    assert all(0 < min(step, 360 - step) <= 45 for step in steps)
    data = json.loads(json.dumps(tree.to_data()))
    data["branches"] = [row[:-1] for row in data["branches"]]
    tree.from_data(data)
    tree.prune(())
    assert all(colour_of(branch) == colours[lineage] for lineage, branch in tree.items())


@given(seed=st.integers(0, 1 << 32))
def test_the_painted_stack_is_the_mean_of_a_finer_one(opengl, seed):
    from animalcule.engine.player.ui.stack_plot import rasterised  # noqa: PLC0415

    rng, fine = np.random.default_rng(seed), 400
    edges = np.vstack([np.zeros(2), np.sort(rng.random((6, 2)), axis=0)])
    colours = np.column_stack([rng.integers(0, 256, (6, 3)), np.full(6, 255)])
    image = rasterised(np.array([0, 9]), edges, colours, (2, 5))
    palette = np.vstack([colours, [*colours[-1, :3], 0]])
    for x in range(2):
        bands = edges[1:, x].searchsorted((np.arange(5 * fine) + 0.5) / (5 * fine))
        assert np.abs(palette[bands].reshape(5, fine, 4).mean(axis=1) - image[::-1, x]).max() < 3


def test_a_life_is_told_to_its_end():
    sim, _ = heath(1, 20)
    voles = sim["voles"]
    row = int(voles[LifeStory][:, Vital.CHILDREN].argmax())
    vole, story = int(voles["id"][row]), voles[LifeStory][row].tolist()
    told = biography_of(sim, vole)
    assert f"to #{story[Vital.PARENT]}" in told.story
    assert f"has had {story[Vital.CHILDREN]} children" in told.story
    assert voles[LifeStory][voles.row_of(told.kin["child"]), Vital.PARENT] == vole
    assert not told.end

    killer = int(voles["id"][-1])
    voles[LifeStory][row, Vital.KILLER] = killer
    voles.kill([row], "wounds")
    sim.step(1)
    ended = biography_of(sim, vole, told)
    assert ended.end.startswith("It died of wounds")
    assert f"killed by #{killer}" in ended.end
    assert ended.genome is told.genome
