"""The whole file is checked before the first run."""

import re

import numpy as np
import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.lab.plan import read_plan
from animalcule.engine.lab.sweep_file import read_design
from animalcule.engine.mods.discovery import mods_folder

SPAN = {"from": 0, "to": 1}


def doing(**keys):
    return {"interventions": [{"tick": 2} | keys]}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tick": 5}, "Did you mean 'ticks'"),
        ({"target": "taly"}, "Did you mean 'tally'"),
        ({"target": []}, "empty list"),
        ({"target": "a.replay"}, "cannot be swept"),
        ({"ticks": -1}, "ticks must be a whole number"),
        ({"ticks": "1,000"}, "thousands or decimals"),
        ({"ticks": 10**6, "every": 1}, "Use 100 or more"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": True}, "seeds"),
        ({"seeds": [1, 2, 1]}, "seeds has 1 twice"),
        ({"seeds": [1.5]}, "each of seeds"),
        ({"seeds": [1], "first_seed": 4}, "first_seed goes with a count"),
        ({"seeds": 60_000, "sweep": {"drift": [0, 1]}}, "120,000 runs"),
        ({"sweep": {"drif": [1]}}, "Did you mean 'drift'"),
        ({"sweep": {"drift": [0, 1, 999]}}, "from -100 to 100, not 999"),
        ({"sweep": {"drift": [1, 1.0]}}, "twice"),
        ({"sweep": {"drift": 1}}, "A fixed value goes in [params]"),
        ({"sweep": {"drift": []}}, "must be a list"),
        ({"sweep": {"drift": [1]}, "params": {"drift": 2}}, "set twice"),
        ({"sweep": {"walkers": {"from": 1, "to": 2, "steps": 3}}}, "whole number"),
        ({"sweep": {"stop": ["x"]}}, "above the tables"),
        ({"stop": "hight > 1"}, "Did you mean 'height'"),
        ({"stop": "passed > 1"}, "several parts"),
        ({"stop": "height.top > 1"}, "no parts"),
        ({"stop": "print('hello')"}, "does not compare"),
        ({"stop": "sides.abov > 0"}, "Did you mean 'above'"),
        ({"stop": "sides.left == 0"}, "Choose from: above, below"),
        ({"plot": ["sides.belo"]}, "Did you mean 'below'"),
        ({"seeds": [0.25, 0.75]}, "each of seeds"),
        ({"plot": ["hight"]}, "in plot, unknown metric"),
        ({"burn_in": 10}, "leaves none"),
        ({"record": ["walkers: hight"]}, "Did you mean 'height'"),
        ({"lives": True, "record": ["Lives"]}, "twice"),
        ({"record_format": "xlsx"}, "csv or as parquet"),
        ({"design": "sobel"}, "Did you mean 'sobol'"),
        ({"sweep": {"drift": SPAN}}, "needs steps, or else a design"),
        ({"design": "sobol", "sweep": {"drift": SPAN}}, "needs points"),
        ({"design": "sobol", "points": 20, "sweep": {"drift": SPAN}}, "16 or 32"),
        ({"design": "lhs", "points": 9, "sweep": {"n": SPAN}}, "is no number"),
        ({"design": "lhs", "points": 9, "sweep": {"walkers": SPAN}}, "from 1 to 100, not 0"),
        ({"sweep": {"drift": SPAN | {"steps": 3, "log": True}}}, "above 0"),
        (doing(), "does nothing"),
        (doing(tick=10, tool="lift"), "too late"),
        (doing(drift=1), "Parameters go in set"),
        (doing(set={"drfit": 1}), "Did you mean 'drift'"),
        (doing(set={"drift": 101}), "from -100 to 100"),
        (doing(set={"walkers": 5}), "only when a world starts"),
        (doing(tool="lfit"), "Did you mean 'lift'"),
        (doing(tool="lift", x=1), "both x and y"),
        (doing(tool="lift", x=2, y=0), "outside the world"),
        (doing(tool="lift", copies=2), "goes with a creature"),
        (doing(action="cull"), "above"),
        (doing(action="cull", arguments={"above": "two"}), "the cull at tick 2 fails"),
        (doing(tick=0, action="cull", arguments={"above": 9}), "nobody is so high"),
        (doing(creature="vole"), "has no creatures"),
        (doing(name="up", tool="lift") | {"sweep": {"intervention": ["upp"]}}, "mean 'up'"),
        (doing(name="up", tool="lift") | {"sweep": {"up.tick": [1, 10]}}, "too late"),
        (doing(name="up", tool="lift") | {"sweep": {"up.drif": [1]}}, "mean 'drift'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_run(bench, keys, message):
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        animalcule.sweep(bench.write(**keys), bench.output, mods=[bench.mod])
    assert str(bench.file) in str(raised.value)
    assert not bench.output.exists()
    assert not bench.attempts()


def test_a_missing_key_comes_with_an_example():
    with pytest.raises(InputError, match="seeds = 20"):
        read_plan({"target": "physarum", "ticks": 1})


def test_a_sweep_file_cannot_run_a_mod_by_naming_it(bench, tmp_path):
    (tmp_path / "sly.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    bench.write(mods=["sly.py"])
    with pytest.raises(InputError, match=re.escape(f"--mod {tmp_path / 'sly.py'}")):
        read_plan(bench.file, [bench.mod])
    assert not (tmp_path / "ran").exists()
    read_plan(bench.file, [bench.mod, tmp_path / "sly.py"])
    assert (tmp_path / "ran").exists()


def test_counts_and_ranges_are_spelt_out(bench):
    grid = {"drift": {"from": 0, "to": 0.3, "steps": 4}, "Walkers": ["2", 3.0]}
    plan = read_plan(bench.write(seeds=20, first_seed=101, sweep=grid), [bench.mod])
    assert plan.design.seeds == list(range(101, 121))
    assert [point.place for point in plan.points] == [
        {"walkers": n, "drift": drift} for n in (2, 3) for drift in (0, 0.1, 0.2, 0.3)
    ]


@pytest.mark.parametrize(
    ("span", "values"),
    [
        ((-0.1, 0.2, 4), [-0.1, 0, 0.1, 0.2]),
        ((0.7, -0.35, 4), [0.7, 0.35, 0, -0.35]),
        ((0, 1, 4), [0, 0.333333333333, 0.666666666667, 1]),
        ((1e-20, 0.1234567890123456, 2), [1e-20, 0.1234567890123456]),
        ((-1.7e308, 1.7e308, 3), [-1.7e308, 0, 1.7e308]),
    ],
)
def test_a_range_has_the_values_that_a_person_would_write(span, values):
    grid = {"x": dict(zip(("from", "to", "steps"), span, strict=True))}
    assert read_design({"target": "", "ticks": 1, "seeds": 1, "sweep": grid}).sweep["x"] == values


def test_a_seed_may_be_text_or_numpys():
    design = read_design({"target": "", "ticks": 1, "seeds": ["12", np.int64(2**62 + 1), 3.0]})
    assert design.seeds == [12, 2**62 + 1, 3]


def test_a_built_in_worlds_misspelt_part_is_refused_and_a_late_generation_is_not():
    design = {"target": "hive", "ticks": 1, "seeds": 1, "params": {"width": 32, "height": 32}}
    with pytest.raises(InputError, match="Did you mean 'mouth'"):
        read_plan(design | {"stop": "anatomy.mouths == 0"})
    with pytest.raises(InputError, match="unknown part of anatomy"):
        read_plan(design | {"stop": "anatomy.wing > 3"})
    late = design | {"target": "arena", "params": {"cells": 10}, "stop": "generations.5 > 0"}
    assert read_plan(late).points[0].job.stop == "generations.5 > 0"


def test_a_mod_that_no_run_would_have_is_refused(bench, tmp_path):
    (tmp_path / "other.py").write_text("import animalcule\nMOD = animalcule.Mod(worlds=['hive'])")
    with pytest.raises(InputError, match="no run would have it"):
        read_plan(bench.write(), [bench.mod, tmp_path / "other.py"])


def test_a_name_that_begins_with_a_tilde_is_a_path_like_any_other(bench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bench.mod.rename("~x.py")
    (tmp_path / "~p.toml").write_text('world = "tally"')
    bench.write(target="~p.toml", mods=["~x.py"], seeds=1).rename("~s.toml")
    (row,) = animalcule.sweep("~s.toml", "~out", mods=["~x.py"], workers=1)
    assert row["status"] == "ok"
    assert (tmp_path / "~out/results.csv").exists()


def test_a_long_seed_keeps_every_digit(bench):
    assert read_plan(bench.write(seeds=[2**63 - 1]), [bench.mod]).design.seeds == [2**63 - 1]


def test_an_installed_mod_joins_only_when_the_file_names_it(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))
    mods_folder().mkdir(parents=True)
    source = "import animalcule\n@animalcule.metric\ndef answer():\n    return 42\n"
    (mods_folder() / "oracle.py").write_text(source)
    assert [mod.path for mod in read_plan(bench.write(), [bench.mod]).mods] == [bench.mod]
    (row,) = animalcule.sweep(bench.write(mods=["oracle"], seeds=1), mods=[bench.mod], workers=1)
    assert row["metric.answer"] == 42
    assert "oracle.py" in row["play"]
    assert row["play"].endswith("--no-mods")
