"""Interruptions, failures and deaths lose no finished run."""

import _thread
import contextlib
import os
import re
import signal
import sys
import tempfile
from unittest import mock

import pandas as pd
import psutil
import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.lab.runner import check_workers
from animalcule.engine.terminal import progress


def sweep(bench):
    return animalcule.sweep(bench.file, bench.output, mods=[bench.mod], workers=1)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_sweep_resumes_and_repeats_no_finished_run(bench, how):
    bench.write(seeds=4, params={"hangs": 3})
    process = bench.start("--workers", "1")
    worker = bench.worker_on(3)
    bench.wait_for((bench.output / "runs/2.json").exists)
    process.send_signal(getattr(signal, how))
    _, said = process.communicate(timeout=120)
    bench.wait_for(lambda: has_ended(worker))
    if how != "SIGKILL":
        assert process.returncode == 130
        assert "2 of 4 runs done" in said
        assert "Traceback" not in said
        assert pd.read_csv(bench.output / "results.csv")["seed"].tolist() == [1, 2]
    bench.release()
    assert [row["status"] for row in sweep(bench)] == ["ok"] * 4
    assert bench.seeds_begun() == [1, 2, 3, 3, 4]


def test_a_killed_workers_run_is_redone(bench):
    bench.write(params={"hangs": 2})
    process = bench.start("--workers", "1")
    psutil.Process(bench.worker_on(2)).kill()
    bench.release()
    process.communicate()
    assert process.returncode == 0
    assert bench.seeds_begun() == [1, 2, 2, 3]
    assert pd.read_csv(bench.output / "results.csv")["status"].tolist() == ["ok"] * 3


def test_runs_that_fail_or_crash_are_reported_and_lose_no_other(bench):
    bench.write(seeds=4, params={"fails": 2, "dies": 3})
    process = bench.start("--workers", "1")
    _, said = process.communicate()
    assert process.returncode == 1
    assert "run 2 (seed = 2) failed" in said
    results = pd.read_csv(bench.output / "results.csv")
    assert results["status"].tolist() == ["ok", "failed", "failed", "ok"]
    assert "an unlucky seed" in results["error"][1]
    assert "worker died" in results["error"][2]
    assert results["metric.height"].isna().tolist() == [False, True, True, False]
    assert pd.read_csv(bench.output / "summary.csv")["n"].max() == 2
    assert bench.seeds_begun() == [1, 2, 3, 3, 3, 4]


def test_a_damaged_run_is_done_again(bench):
    bench.write()
    rows = sweep(bench)
    (bench.output / "runs/1.json").write_text("{")
    edited = bench.output / "runs/3.json"
    edited.write_text(edited.read_text().replace("[0, 1,", "[0, 7,"))
    assert sweep(bench) == rows
    assert bench.seeds_begun() == [1, 1, 2, 3, 3]


def test_a_different_sweeps_folder_is_refused_and_left_alone(bench):
    bench.write()
    rows = sweep(bench)

    def contents():
        return {path: path.read_bytes() for path in bench.output.rglob("*.*")}

    before = contents()
    for change, named in [
        ({"ticks": 11}, "ticks"),
        ({"seeds": 4}, "seeds"),
        ({"params": {"drift": 1}}, "parameters"),
        ({"sweep": {"drift": [0]}}, "grid"),
        ({"stop": "height > 99"}, "stop"),
    ]:
        bench.write(**change)
        with pytest.raises(InputError, match=f"different sweep: its .*{named}"):
            sweep(bench)
    assert contents() == before
    bench.write(title="Only the title is new")
    assert sweep(bench) == rows
    bench.mod.write_text(bench.mod.read_text().replace("height += drift", "height -= drift"))
    with pytest.raises(InputError, match="code of mods"):
        sweep(bench)


def test_a_sweep_with_no_folder_says_where_its_finished_runs_are(bench, monkeypatch, caplog):
    @contextlib.contextmanager
    def interrupting(*_):
        yield lambda done: done == 2 and _thread.interrupt_main()

    monkeypatch.setattr(tempfile, "tempdir", str(bench.file.parent))
    with monkeypatch.context() as patch:
        patch.setattr(progress, "progress", interrupting)
        with pytest.raises(KeyboardInterrupt):
            animalcule.sweep(bench.write({"hangs": 3}), mods=[bench.mod], workers=1)
    (bench.output,) = re.findall(r"finished runs are in (.*)\. Pass", caplog.text)
    bench.release()
    assert [row["status"] for row in sweep(bench)] == ["ok"] * 3
    assert bench.seeds_begun()[:3] == [1, 2, 3]


@pytest.mark.skipif(sys.platform != "linux", reason="cgroups are Linux's")
def test_workers_are_counted_from_a_containers_quota(monkeypatch):
    quota, exists = "/sys/fs/cgroup/cpu.max", os.path.exists
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    with mock.patch("builtins.open", mock.mock_open(read_data="600000 100000")):
        assert check_workers(None, 2, None) == (3, 2)


def test_results_of_unknown_origin_are_not_overwritten(bench):
    bench.write()
    bench.output.mkdir()
    (bench.output / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="unknown origin"):
        sweep(bench)
    assert (bench.output / "results.csv").read_text() == "mine"
