import json
import shlex

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import animalcule
from animalcule.engine.lab.plan import read_plan
from animalcule.engine.lab.plots import draw_figure
from animalcule.engine.lab.runner import Sweep


def run_sweep(bench, **keys):
    plan = read_plan(bench.write(**keys), [bench.mod])
    return Sweep(plan, bench.output).run(1, 1, None, lambda _: None)


def table(bench, name):
    return pd.read_csv(bench.output / f"{name}.csv")


def rerun(command, row, *flags):
    """A row's play command, with `run` for `play`."""
    program, verb, *words = shlex.split(row["play"])
    assert (program, verb) == ("animalcule", "play")
    return json.loads(command("run", *words, "--json", *flags).stdout.splitlines()[-1])


def test_the_command_writes_rows_series_a_summary_and_plots(bench, command):
    bench.write(seeds=5, every=4, sweep={"drift": [0.0, 10.0]}, plot=["height"])
    process = bench.start("--workers", "2")
    printed, _ = process.communicate()
    assert process.returncode == 0
    assert "95% interval" in printed
    assert "a mod may print" not in printed

    results, series, summary = (table(bench, name) for name in ("results", "series", "summary"))
    assert results[["drift", "seed"]].values.tolist() == [
        [drift, seed] for drift in (0, 10) for seed in range(1, 6)
    ]
    assert results["hash"].nunique() == 10
    assert results["metric.passed.50"].tolist() == [0] * 5 + [10] * 5
    assert series["tick"].tolist() == [0, 4, 8, 10] * 10
    assert series.query("tick == 10")["metric.height"].tolist() == list(results["metric.height"])

    heights, grouped = (
        summary.query("metric == 'height'"),
        results.groupby("drift")["metric.height"],
    )
    assert heights["mean"].tolist() == pytest.approx(grouped.mean().tolist())
    assert heights["high"].tolist() == pytest.approx(
        list(grouped.mean() + 2.776445 * grouped.sem())
    )
    # One seed gives the same noise at both drifts, so pairing leaves the pure effect.
    change = heights.iloc[1][["change_low", "change_high"]].tolist()
    assert change == pytest.approx([100, 100], abs=1e-3)

    assert len(Image.open(bench.output / "plots/height.png").getcolors(1 << 20)) > 50
    assert (bench.output / "plots/height.pdf").read_bytes().startswith(b"%PDF")
    assert rerun(command, results.iloc[7], "--ticks", "10")["hash"] == results["hash"][7]


def test_python_gets_rows_for_pandas_that_match_a_plain_run(bench):
    design = {"target": "tally", "ticks": 6, "seeds": range(2), "sweep": {"drift": np.arange(2)}}
    frame = pd.DataFrame(animalcule.sweep(design, mods=[bench.mod], workers=1))
    assert len(frame) == 4
    for row in frame.to_dict("records"):
        sim = animalcule.load("tally", row["seed"], {"drift": row["drift"]}, [bench.mod])
        sim.step(6)
        assert (row["hash"], row["metric.height"]) == (sim.hash(), sim.metrics()["height"])


def test_a_run_stops_on_the_tick_that_its_condition_holds(bench):
    stop, grid = "height >= 6 and passed.5 = 10 or metric.height < -1e1", {"drift": [2, 0, -4]}
    results = run_sweep(bench, stop=stop, every=10, sweep=grid, params={"noise": 0}, seeds=2)
    ends = [(row["tick"], row["stopped"]) for row in results.rows()[::2]]
    assert ends == [(3, True), (10, False), (3, True)]
    assert table(bench, "summary").query("metric == 'stopped'")["mean"].tolist() == [1, 0, 1]
    assert [found.mean for found in results.course(0, "height", [0, 3, 10])] == [0, 6, 6]


def test_a_condition_is_tested_at_both_ends_and_never_holds_of_what_is_missing(bench):
    stop = "height == 0 and sides.above == 0 and crowd > 10 or height >= 10"
    stop += " or summit != 7 or lead.5 < 0"
    grid = {"drift": [1, -1], "walkers": [10, 11]}
    results = run_sweep(bench, stop=stop, stop_every=7, sweep=grid, params={"noise": 0}, seeds=1)
    ends = [(row["tick"], row["stopped"]) for row in results.rows()]
    assert ends == [(10, True), (0, True), (10, False), (0, True)]


def test_means_of_nobody_are_left_out_and_counts_of_nobody_are_not(bench, tmp_path):
    other = bench.mod.read_text().replace('name="tally"', 'name="bare"')
    (tmp_path / "bare.py").write_text(other.replace("[height, passed, lead, summit,", "[height,"))
    file = bench.write(target=["tally", "bare"], seeds=8, params={"walkers": 1, "drift": 0.5})
    mods = [bench.mod, tmp_path / "bare.py"]
    rows = pd.DataFrame(animalcule.sweep(file, bench.output, mods=mods, workers=1))
    beyond = rows["metric.height"][:8][lambda height: height > 5]
    assert 1 < len(beyond) < 8
    summary = table(bench, "summary").set_index(["target", "metric"])[["n", "mean"]]
    assert summary.loc["tally", "summit"].tolist() == pytest.approx([len(beyond), beyond.mean()])
    assert summary.loc["tally", "lead.5"].tolist() == pytest.approx(
        [len(beyond), beyond.mean() - 5]
    )
    assert summary.loc["tally", "passed.5"].tolist() == [8, len(beyond) / 8]
    assert summary.loc["bare", "passed.5"]["n"] == 0


def test_presets_beside_the_file_are_compared_and_their_ends_saved(bench, command, tmp_path):
    for name, drift in (("up hill", 1), ("down", -1)):
        (tmp_path / f"{name}.toml").write_text(f'world = "tally"\n[params]\ndrift = {drift}')
    targets = ["up hill.toml", "down.toml"]
    up, down = run_sweep(bench, target=targets, seeds=1, save=True, params={"noise": 0}).rows()
    assert (up["target"], up["metric.height"], down["metric.height"]) == (targets[0], 10, -10)
    assert rerun(command, up, "--ticks", "0")["hash"] == up["hash"]


def test_text_stays_text_and_no_column_is_overwritten(bench):
    notes = ["=1+1", 'a,"b"\nc', "$x^$ é"]
    results = run_sweep(bench, seeds=1, sweep={"n": notes})
    assert [row["param.n"] for row in results.rows()] == notes
    assert table(bench, "results")["param.n"].tolist() == ["'=1+1", *notes[1:]]
    assert table(bench, "summary")["n"].max() == 1


@pytest.mark.parametrize(
    "grid",
    [{"drift": [10, 0.1, 1]}, {"drift": [0, 1, 2], "noise": [0, 1, 2]}],
    ids=["curves", "map"],
)
def test_a_figure_shows_the_summarys_means_and_intervals(bench, grid):
    results = run_sweep(bench, sweep=grid)
    left, right, *_ = draw_figure(results, "height").axes
    summary = table(bench, "summary").query("metric == 'height'")
    bars = [bar.lines[2][0].get_segments()[0][:, 1].tolist() for bar in right.containers]
    assert np.allclose(sorted(bars), sorted(summary[["low", "high"]].values.tolist()))
    dots = [line for line in right.lines if line.get_marker() == "."]
    assert {x for line in dots for x in line.get_xdata()} == set(grid["drift"])
    assert not any(line._marker.get_transform().transform((0, 0)).any() for line in dots)
    if left.images:
        shown = left.images[0].get_array().T.ravel()
    else:
        shown = [line.get_ydata()[-1] for line in left.lines]
    assert np.allclose(shown, summary["mean"])


@pytest.mark.parametrize(
    ("keys", "drawn"),
    [
        ({"ticks": 0, "seeds": 1}, True),
        ({"sweep": {"fails": [1, -1], "n": ["$x^$"]}, "seeds": 1, "title": "$\\broken{$"}, True),
        ({"params": {"fails": 1}, "seeds": 1}, False),
    ],
    ids=["no ticks", "a point lost, and odd text", "every run lost"],
)
def test_plots_cope_with_scant_results(bench, keys, drawn):
    animalcule.sweep(
        bench.write(plot=["height"], **keys), bench.output, mods=[bench.mod], workers=1
    )
    assert (bench.output / "plots/height.png").exists() == drawn
