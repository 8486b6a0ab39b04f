"""Burn-in, interventions, branches, designs and the report, where the right answer is known."""

import html.parser
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.ecs.commands import Command
from animalcule.engine.lab import local
from animalcule.engine.lab.both_ways import BothWays
from animalcule.engine.lab.file_mirror import Workplace
from animalcule.engine.lab.job import Outcome, run_job, to_json
from animalcule.engine.lab.plan import read_plan
from animalcule.species import capture, write_creature

HEATH = Path(__file__).parents[1] / "heath.py"


@pytest.fixture(autouse=True)
def in_this_process(request, monkeypatch):
    """Other tests cover the workers, which take a second each to start."""

    def run(_, job):
        return Outcome(**json.loads(run_job(to_json(job), Workplace())))

    if "both_ways" not in request.node.name:
        monkeypatch.setattr(local._Worker, "run", run)


def sweep(bench, **keys):
    mods = [bench.mod]
    return pd.DataFrame(animalcule.sweep(bench.write(**keys), bench.output, mods=mods, workers=1))


def replayed(command, mod):
    sim = animalcule.load(shlex.split(command)[2], mods=[mod])
    sim.step(sim.script.end - sim.tick)
    assert sim.script.diverged_at is None
    return sim


def test_burn_in_gives_means_over_the_later_samples_and_needs_no_new_run(bench):
    keys = {
        "every": 2,
        "sweep": {"drift": [1, 2, 9]},
        "params": {"noise": 0},
        "stop": "height > 30",
    }
    rows = sweep(bench, burn_in=4, **keys)
    assert rows["mean.height"][::3].tolist() == pytest.approx([8, 16, np.nan], nan_ok=True)
    summary = pd.read_csv(bench.output / "summary.csv").query("metric == 'mean.height'")
    assert summary["n"].tolist() == [3, 3, 0]
    assert summary["change"].iloc[1] == 8
    rows = sweep(bench, burn_in=0, **keys)
    assert rows[["mean.height", "mean.summit", "mean.passed.5"]].iloc[0].tolist() == [6, 8, 6]
    assert len(bench.attempts()) == 9


def test_interventions_are_done_at_their_ticks_and_can_be_swept(bench):
    deeds = [
        {"tick": 8, "set": {"drift": -1}},
        {"name": "Push", "tick": 2, "set": {"drift": 1}},
        {"name": "up", "tick": 3, "tool": "lift", "radius": 100, "x": 0.25, "y": 0},
    ]
    grid = {"intervention": ["none", "push", "up + push"], "push": {"tick": [2, 6], "drift": [5]}}
    rows = sweep(bench, seeds=1, every=1, interventions=deeds, sweep=grid, params={"noise": 0})
    assert list(rows)[:4] == ["run", "intervention", "push.tick", "push.drift"]
    assert rows["metric.height"].tolist() == [-2, -2, 28, 8, 128.25, 108.25]
    series = pd.read_csv(bench.output / "series.csv").query("run == 5")
    assert series["metric.height"][:5].tolist() == [0, 0, 0, 5, 110.25]
    assert replayed(rows["play"][5], bench.mod).hash() == rows["hash"][5]

    deeds[0]["tick"] = 7
    with pytest.raises(InputError, match="its list of interventions is not the same"):
        sweep(bench, seeds=1, every=1, interventions=deeds, sweep=grid, params={"noise": 0})


def test_an_intervention_that_is_refused_fails_its_run(bench, caplog):
    cull = {"name": "cull", "tick": 5, "action": "cull", "arguments": {"above": 0}}
    rows = sweep(bench, seeds=1, interventions=[cull], sweep={"cull.above": [0, 99]}, lives=True)
    assert "may fail its run" in caplog.text
    assert rows["status"].tolist() == ["ok", "failed"]
    assert "at tick 5 was refused: nobody is so high" in rows["error"][1]
    lives = pd.read_csv(bench.output / "records/lives/1.csv")
    assert list(lives)[:3] == ["run", "cull.above", "seed"]
    assert (lives["died"] == 5).sum() == 10 - rows["metric.crowd"][0] > 0
    assert not (bench.output / ".unfinished").exists()


def test_runs_branch_from_a_save_with_fresh_dice_and_a_creature(tmp_path):
    sim = animalcule.load("heath", seed=9, set={"room": 30}, mods=[HEATH])
    sim.step(20)
    sim.save(tmp_path / "late.world")
    sim["voles"]["claws"][0] = 40
    write_creature(capture(sim, 0), tmp_path / "brute.creature", sim.world)
    (tmp_path / "s.toml").write_text(
        'target = "late.world"\nticks = 8\nseeds = [1, 2]\nlives = true\nplot = []\n'
        'record = "voles: claws"\nrecord_format = "parquet"\n'
        '[params]\nplague = 0.01\n[sweep]\nintervention = ["none", "brute"]\n'
        '[[interventions]]\nname = "brute"\ntick = 3\ncreature = "brute.creature"\ncopies = 4'
    )

    def run():
        return animalcule.sweep(tmp_path / "s.toml", tmp_path / "out", mods=[HEATH], workers=1)

    rows, start = (
        run(),
        animalcule.load(tmp_path / "late.world", set={"plague": 0.01}, mods=[HEATH]),
    )
    assert len({row["hash"] for row in rows}) == 4
    (branch := start.branch(2)).step(8)
    assert (branch.hash(), start.seed) == (rows[1]["hash"], 9)
    lives = pd.read_parquet(tmp_path / "out/records/lives")
    guests = lives.query("claws == 40 and parent.isna()")
    assert guests[["intervention", "born"]].values.tolist() == [["brute", 23]] * 8
    before = lives.query("died <= 23").groupby("run")["id"].apply(set)
    assert before[1] == before[3] != before[2], "a seed's runs are one until the intervention"

    (lost := tmp_path / "out/records/voles/2.parquet").unlink()
    assert run() == rows
    assert pd.read_parquet(lost)["tick"].unique().tolist() == list(range(20, 29))
    branch.save(tmp_path / "late.world")
    with pytest.raises(InputError, match="its save to branch from is not the same"):
        run()
    assert replayed(rows[3]["play"], HEATH).hash() == rows[3]["hash"]


@pytest.mark.parametrize("design", ["Latin hypercube", "sobol"])
def test_a_design_has_a_point_in_each_slice_of_each_range(bench, design):
    ranges = {"drift": {"from": -8, "to": 8}, "noise": {"from": 1e-16, "to": 1, "log": True}}
    ranges |= {"walkers": {"from": 1, "to": 4}, "n": ["a", "b"]}
    file = bench.write(design=design, points=16, sweep=ranges)
    places = pd.DataFrame(point.place for point in read_plan(file, [bench.mod]).points)
    assert places["n"].tolist() == ["a", "b"] * 16
    assert sorted(np.floor(places["drift"][::2])) == list(range(-8, 8))
    assert sorted(np.floor(np.log10(places["noise"][::2]))) == list(range(-16, 0))
    assert places["walkers"].value_counts().to_dict() == dict.fromkeys(range(1, 5), 8)
    assert places.to_dict("records") == [p.place for p in read_plan(file, [bench.mod]).points]


def test_both_ways_finds_a_known_difference_and_leaves_the_game_alone(bench):
    sim = animalcule.load("tally", seed=77, mods=[bench.mod])
    sim.step(5)
    before, push = sim.hash(), Command(0, "set", {"values": {"drift": 0.5}})
    with pytest.raises(InputError, match="nobody is so high"):
        BothWays(sim, [Command(0, "cull", {"above": 99})], 10, 3)
    (trial := BothWays(sim, [push], ticks=10, seeds=3)).wait()
    found, futures = trial.comparison("height"), [sim.branch(seed) for seed in (1, 2, 3)]
    for future in futures:
        future.step(10)
    assert found.ends[0].mean == pytest.approx(np.mean([f.metric("height") for f in futures]))
    assert found.ends[0].sd > 0.1
    assert found.change[-2:] == pytest.approx([5, 5], abs=1e-4)
    assert found.verdict == "It ends 5 higher with the change."
    assert trial.comparison("crowd").verdict == "It makes no difference."
    assert (found.ticks[0], found.ticks[-1], sim.hash()) == (5, 15, before)


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text.strip())


LOOK = """
import animalcule as ac
@ac.layer
def sky(sim: ac.Simulation):
    yield ac.Discs([[0.5, 0.5]], 0.3, "#ff0000" if sim.params["drift"] else "#0000ff")
"""


def test_the_report_has_the_question_the_answer_a_still_of_each_point_and_each_command(bench):
    (look := bench.mod.with_name("look.py")).write_text(LOOK)
    title, note = "Does <script>alert(1)</script> {{ 7 * 7 }} help?", '"><img src=x>'
    file = bench.write(title=title, plot=["height"], sweep={"drift": [0, 3], "n": [note]})
    rows = animalcule.sweep(file, bench.output, mods=[bench.mod, look], workers=1)
    page = Page(bench.output / "report.html")
    assert {title, *(row["play"] for row in rows)} <= set(page.texts)
    assert any(text.startswith("Height: 30 higher with drift = 3.0") for text in page.texts)
    assert "script" not in dict(page.tags)
    stills = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
    assert [still[:16] for still in set(stills)] == ["data:image/jpeg;"] * 2
    assert sorted(path.name for path in (bench.output / "stills").iterdir()) == ["1.jpg", "2.jpg"]


def test_a_sampled_sweep_reports_which_range_matters(bench):
    ranges = {"drift": {"from": -9, "to": 9}, "noise": {"from": 1e-3, "to": 0.01, "log": True}}
    sweep(bench, seeds=2, design="sobol", points=8, sweep=ranges, plot=["height"])
    ranks = [text for text in Page(bench.output / "report.html").texts if text.startswith("ρ =")]
    assert [text == "ρ = 1.00" for text in ranks[::2]] == [True, False]
    assert (bench.output / "plots/height.png").exists()
