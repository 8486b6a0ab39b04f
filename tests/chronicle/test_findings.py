"""What the chronicle notices, in a world where the truth is known. None of these seeds tuned it."""

import functools
import re

import pytest
from heath import HEATH

import animalcule
from animalcule import Chronicle
from animalcule.engine.chronicle.findings import _Findings
from animalcule.species import Rate, capture

FINDINGS = {"trend", "arms race", "sweep", "convergence", "niche", "crash", "bottleneck"}


@functools.cache
def heath(seed, ticks=400, **params):
    sim = animalcule.load(HEATH, seed, params, threads=1)
    sim.step(ticks)
    return sim


def told(sim, *kinds):
    return [entry for entry in sim.record(Chronicle).entries if entry.kind in kinds]


def test_a_quiet_world_stays_quiet():
    assert sum(len(told(heath(seed), *FINDINGS)) for seed in range(4)) <= 1


def test_a_selected_trait_is_a_trend_and_those_that_hitch_a_ride_seldom_are():
    trends = [told(heath(seed, vigour_pays=0.3), "trend") for seed in range(4)]
    charts = [{entry.chart for entry in entries} for entries in trends]
    assert all("trait.vigour" in found for found in charts)
    assert sum(len(found) - 1 for found in charts) <= 1  # of 12


def test_a_trend_gives_the_figures_of_its_chart():
    sim = heath(0, vigour_pays=0.3)
    entry = next(entry for entry in told(sim, "trend") if entry.chart == "trait.vigour")
    means = {s.tick: s.traits["vigour"][0] for s in sim.record(Chronicle).species.samples}
    stated = re.search(r"rose from ([\d.]+) to ([\d.]+)\.$", entry.text).groups()
    assert [*map(float, stated)] == pytest.approx([means[entry.since], means[entry.tick]], abs=0.5)


def test_weapons_make_an_arms_race_only_if_they_kill():
    claws = {"claws_pay": 0.5, "novelty": 0.004}
    assert not told(heath(1, **claws), "arms race")
    race = told(heath(1, fights=0.02, **claws), "arms race")[0]
    assert (race.chart, "killings from" in race.text) == ("trait.claws", True)


def test_a_sweep_names_what_was_new():
    sweeps = told(heath(1, claws_pay=0.5, novelty=0.004), "sweep")
    assert sweeps
    assert "claws" in sweeps[0].text


def test_two_lines_that_gain_the_same_thing_converge():
    sim = heath(2, claws_pay=0.3, novelty=0.02)
    (entry,) = (e for e in told(sim, "convergence") if e.chart == "trait.claws")
    first, second, old = map(float, re.findall(r"(?:to|and|had) ([\d.]*\d)", entry.text)[-3:])
    assert min(first, second) > old


def test_a_species_that_lives_on_what_few_eat_has_a_niche():
    sim = heath(0).copy()
    chronicle = sim.record(Chronicle)
    findings, ways = _Findings(sim, chronicle, "voles"), chronicle.species.ways
    key = findings.leaders[0].id
    for moss, expected in ((40, 0), (60, 1), (70, 1)):
        diet = {"moss": Rate(moss, 10), "seeds": Rate(100 - moss, 90)}
        ways[key] = ways[key]._replace(diet=diet)
        findings.tell_niches()
        assert len(told(sim, "niche")) == expected
    assert "60% of its food from moss, which is 10%" in told(sim, "niche")[0].text


@pytest.mark.parametrize(("blow", "cause"), [({"plague": 0.3}, "plague"), ({"room": 60}, "hunger")])
def test_a_crash_is_put_down_to_its_cause(blow, cause):
    sim = heath(0).copy()
    sim.set(**blow)
    sim.step(30)
    crash = told(sim, "crash")[0]
    assert f"died of {cause}" in crash.text
    assert 392 <= crash.since <= 404


def test_routine_extinctions_are_summed_up():
    sim = heath(0).copy()
    sim.step(10)
    tree, rulers = (
        sim.record(Chronicle).lineages,
        {e.lineage for e in told(sim, "genesis", "dynasty")},
    )
    assert {entry.lineage for entry in told(sim, "fall")} <= rulers
    (summary,) = told(sim, "turnover")
    count = sum(0 <= branch.ended <= summary.tick for branch in tree.values())
    assert f"{count:,} lineages have died out" in summary.text


@pytest.mark.parametrize(("vigour", "fate"), [(20, "has taken hold"), (0, "ends after")])
def test_the_chronicle_follows_a_newcomer(vigour, fate):
    sim = heath(0).copy()
    sim["voles"]["vigour"][0] = vigour
    guest = capture(sim, 0)
    sim["voles"].kill([0])
    sim.set(vigour_pays=0.3)
    sim.apply("take_up", genome=guest.genome, label=guest.label | {"name": "Guest"})
    for _ in range(5):
        sim.apply("tool", name="place", x=1, y=1)
    sim.step(48)
    assert [fate in entry.text for entry in told(sim, "guest")] == [True]
