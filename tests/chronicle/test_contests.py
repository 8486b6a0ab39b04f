import json

import grove
import numpy as np
import pytest
from scipy import stats

import animalcule
from animalcule import Creature, InputError
from animalcule.engine.chronicle.contest import Contest
from animalcule.engine.lab.contest import Tournament, play_out
from animalcule.engine.loading.creatures import world_named
from animalcule.engine.mods.inline import inline_mods
from animalcule.engine.player.history import History
from animalcule.species import write_creature

MODS = inline_mods([grove.GROVE])
OAK, ASH, ELM = (
    Creature("grove", {"vigour": vigour}, name)
    for name, vigour in (("oak", 0.16), ("ash", 0.15), ("elm", 0.08))
)


def contest(*creatures, seeds=3, ticks=40, **more):
    return animalcule.contest(creatures, seeds, ticks=ticks, mods=grove.GROVE, **more)


def tournament(*creatures, ticks=40):
    return Tournament(creatures, [1], MODS, ticks, None, None, None, 1)


@pytest.fixture
def files(tmp_path):
    world = world_named("grove", MODS)
    return [write_creature(c, tmp_path / f"{c.name}.creature", world).name for c in (ELM, OAK)]


def test_the_fitter_creature_wins():
    outcome = contest(ELM, OAK, seeds=6)
    oak, elm = outcome.standings
    assert (oak.name, oak.wins, elm.wins) == ("oak", 6, 0)
    assert oak.share_interval[0] > 0.5 > elm.share_interval[1]
    assert outcome.verdict == "oak wins: it is ahead of elm on 6 of 6 seeds."


def test_a_seed_is_one_trial_however_many_rounds_it_has():
    outcome = contest(ELM, OAK, seeds=4)
    oak = outcome.standings[0]
    assert oak.win_interval == pytest.approx(stats.binomtest(4, 4).proportion_ci(method="wilson"))
    low, high = stats.t.interval(0.95, 3, np.mean(oak.shares), stats.sem(oak.shares))
    assert oak.share_interval == pytest.approx((low, min(high, 1)))
    assert "could be luck" in outcome.verdict


def test_swapping_cancels_both_ground_and_luck():
    twins = tournament(OAK, OAK)
    first, second = play_out(twins.open(play_out(twins.open(twins.match, 1)), 1)).results
    assert first[0] != first[1]
    assert first == second[::-1]


def test_a_creature_draws_with_its_copy_in_any_company():
    for company in ([], [ELM]):
        outcome = contest(OAK, *company, OAK, seeds=2)
        assert [(one.wins, one.draws) for one in outcome.standings[:2]] == [(0, 2), (0, 2)]
        assert outcome.verdict == "oak and oak (2) draw."


def test_neither_order_nor_names_matter():
    def shares(*creatures):
        named = [Creature("grove", c.genome, f"{k} {c.name}") for k, c in enumerate(creatures)]
        return {one.name[2:]: one.shares for one in contest(*named, seeds=2).standings}

    assert shares(OAK, ASH, ELM) == shares(ELM, ASH, OAK) == shares(ASH, OAK, ELM)


def test_sides_begin_apart_and_keep_their_new_species():
    match = tournament(OAK, ASH)
    sim = match.open(match.match, 1)
    teams, east = sim.record(Contest).teams(sim), sim["trees"]["position"][:, 0] > 20
    assert np.bincount(teams).tolist() == [10, 10]
    assert abs(east[teams == 0].mean() - east[teams == 1].mean()) >= 0.8
    sim.step(30)
    assert len(set(sim["trees"]["lineage"])) > 5
    vigour = np.float32([ASH.genome["vigour"], OAK.genome["vigour"]])
    np.testing.assert_array_equal(sim["trees"]["vigour"], vigour[sim.record(Contest).teams(sim)])


def test_a_round_ends_when_one_side_is_left():
    match = tournament(OAK, Creature("grove", {"vigour": 0.0}, "stump"), ticks=2000)
    sim = match.open(match.match, 1)
    assert play_out(sim).results[0][1] == 0
    assert sim.tick < 500


def test_a_contest_survives_save_replay_and_rewind(tmp_path):
    match = tournament(OAK, ASH)
    sim = match.open(play_out(match.open(match.match, 1)), 1)
    history = History(sim, from_seed=False)
    sim.step(20)
    sim.save(tmp_path / "half.world")
    end = play_out(sim)
    assert end.is_over
    sim.save(tmp_path / "all.replay")
    for name in ("half.world", "all.replay"):
        assert play_out(animalcule.load(tmp_path / name, mods=grove.GROVE)) == end
    history.stepped(0)
    history.go_to(15)
    assert len(sim.record(Contest).match.results) == 1
    assert play_out(sim) == end


@pytest.mark.parametrize(
    ("creatures", "more", "complaint"),
    [
        ([OAK], {}, "two creatures or more"),
        ([OAK] * 9, {}, "from 2 to 8 creatures"),
        ([OAK, ELM], {"seeds": 0}, "from 1 to 100,000 seeds"),
        ([OAK, ELM], {"seeds": 0.0}, "from 1 to 100,000 seeds"),
        ([OAK, ELM], {"seeds": 2.5}, "whole number"),
        ([OAK, ELM], {"ticks": 0}, "ticks, not 0"),
        ([OAK, ELM], {"copies": 600}, "room for only 500 of 600 copies"),
        ([OAK, "nobody.json"], {}, "there is no file nobody.json"),
        ([OAK, "nobody"], {}, "unknown creature 'nobody'"),
        ([OAK, Creature("pond", {}, "perch")], {}, "different worlds cannot compete"),
    ],
)
def test_mistakes_are_named(creatures, more, complaint):
    with pytest.raises(InputError, match=complaint):
        contest(*creatures, **more)


def test_the_command_prints_standings_best_first(command, files):
    options = "--mod", grove.__file__, "--seeds", 2, "--ticks", 40
    standings = json.loads(command("contest", *files, *options, "--json").stdout)["standings"]
    assert [(one["file"], one["wins"]) for one in standings] == [(files[1], 2), (files[0], 0)]
