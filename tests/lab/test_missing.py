"""A mean of nobody is missing, a count of nobody is 0, and a count asked for is the count given."""

import json
import math

import pandas as pd
import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.ecs.charts import Charts
from animalcule.engine.files.metrics_csv import write_metrics
from animalcule.engine.lab.plan import read_plan

SMALL = {"width": 32, "height": 32}
MEANS = {
    "agents": {"mean_generation", "appetite", "connections"},
    "hive": {"anatomy", "mean_mutability", "divergence"},
    "physarum": {"overlap", "concentration", "pattern"},
    "arena": set(),
    "machines": set(),
}
DESERTED = {
    "agents": SMALL | {"agents": 0},
    "hive": SMALL | {"restart_when_extinct": False},
    "physarum": {"agents": 0, "colonies": 2},
    "arena": {"cells": 0, "parents": 0},
    "machines": SMALL | {"machines": 0, "food": 0},
}


@pytest.mark.parametrize("world", MEANS)
def test_with_nobody_alive_only_the_means_are_missing(world, tmp_path):
    sim = animalcule.load(world, 1, DESERTED[world])
    if world == "hive":
        sim["organisms"].kill(slice(None))
        sim.step()
    missing = {name for name, value in sim.metrics().items() if math.isnan(value)}
    assert {name.partition(".")[0] for name in missing} == MEANS[world]
    sim.save(tmp_path / "empty.world")
    again = animalcule.load(tmp_path / "empty.world")
    assert again.metrics() == sim.metrics()
    assert again.record(Charts).to_data() == sim.record(Charts).to_data()


def test_charts_leave_gaps_for_means_and_for_a_mod_that_is_off(tmp_path):
    herd, flock = (animalcule.metric(lambda: 0).using(name=name) for name in ("herd", "flock"))
    charts = Charts()
    charts.add(0, {}, [herd])
    charts.add(1, {"herd.count": 2, "herd.mean": 1.5, "flock.count": 3}, [herd, flock])
    charts.add(2, {"herd.mean": math.nan}, [herd, flock])
    charts.add(3, {}, [herd])
    write_metrics(tmp_path / "charts.csv", charts.rows())
    assert (tmp_path / "charts.csv").read_text().split() == [
        "tick,herd.count,herd.mean,flock.count",
        *("0,0,,", "1,2,1.5,3", "2,0,,0", "3,0,,"),
    ]
    json.dumps(charts.to_data(), allow_nan=False)


def test_run_reports_what_is_missing_as_missing(bench, command, tmp_path):
    words = ("run", "tally", "--mod", bench.mod, "--ticks", 2, "--set", "noise=0")
    command(*words, "--set", "drift=3", "--metrics", "m.csv")
    table = pd.read_csv(tmp_path / "m.csv").fillna(-1)
    assert table["passed.5"].tolist() == [0, 0, 10]
    assert table["lead.5"].tolist() == [-1, -1, 1]
    assert json.loads(command(*words, "--json").stdout)["metrics"]["summit"] is None


@pytest.mark.parametrize(
    ("world", "settings", "cause"),
    [
        ("agents", {"agents": 5000}, "agents = 5000 is over max_agents = 2000"),
        ("machines", {"machines": 5000}, "machines = 5000 .* world of 128 by 72"),
        ("machines", {"companions": 500}, "companions = 500 .* world of 128 by 72"),
        ("machines", SMALL | {"food": 1500}, "food = 1500 .* world of 32 by 32"),
        ("machines", {"food": 1500, "max_cells": 100}, "food = 1500 .* max_cells = 100"),
    ],
)
def test_a_count_that_does_not_fit_is_refused_with_the_cause(world, settings, cause):
    with pytest.raises(InputError, match=cause):
        animalcule.load(world, 1, settings)


def test_a_presets_count_gives_way_to_a_smaller_map_except_in_a_sweep(caplog):
    sim = animalcule.load("machines", 1, SMALL)
    assert 0 < sim.metrics()["food"] == sim.params["food"] < 1500
    assert f"Starting with {sim.params['food']}" in caplog.text
    design = {"target": "machines", "ticks": 1, "seeds": 1, "params": SMALL}
    with pytest.raises(InputError, match="food = 1500 is too many"):
        read_plan(design)
