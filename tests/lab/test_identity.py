"""One table holds one model."""

import gc
import json
import shutil
import sys

import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.lab import code_digests, output_folder
from animalcule.engine.lab.file_mirror import Workplace
from animalcule.engine.lab.job import run_job, to_json
from animalcule.engine.lab.plan import job_for, read_plan
from animalcule.engine.lab.runner import Sweep


def sweep(bench, *mods):
    return animalcule.sweep(bench.file, bench.output, mods=[bench.mod, *mods], workers=1)


def test_whatever_a_mod_imports_or_reads_is_part_of_the_sweep(bench, monkeypatch):
    reader = bench.add_mod_with_files(monkeypatch)
    bench.write(seeds=2)
    rows = sweep(bench, reader)
    assert [row["metric.total"] for row in rows] == [111111] * 2
    elsewhere = ("../shared/helper.py", "../library/on_the_path.py", "../in_cwd.txt")
    for name in ("early.txt", "tables/late.csv", "parts/a.dat", *elsewhere):
        path = reader.parent / name
        path.write_text((before := path.read_text()).replace("1", "2"))
        with pytest.raises(InputError, match=f"different sweep: .*{path.name}"):
            sweep(bench, reader)
        path.write_text(before)
    (another := reader.parent / "parts/b.dat").write_text("5")
    with pytest.raises(InputError, match=r"different sweep: .*\*\.dat"):
        sweep(bench, reader)
    another.unlink()
    for unread in ("notes.txt", "log.txt", "script.py"):
        (reader.parent / unread).write_text("no part of it")
    assert sweep(bench, reader) == rows
    assert bench.seeds_begun() == [1, 2]


def test_a_file_that_changes_during_a_sweep_ends_it(bench, monkeypatch):
    reader = bench.add_mod_with_files(monkeypatch)
    monkeypatch.setenv("PYTHONPATH", str(reader.parents[1] / "library"))
    bench.write(params={"hangs": 2}, every=10)
    process = bench.start("--workers", "1", "--mod", reader)
    bench.worker_on(2)
    bench.wait_for((bench.output / "runs/1.json").exists)
    (reader.parent / "tables/late.csv").write_text("200")
    bench.release()
    _, said = process.communicate()
    assert process.returncode == 2
    assert "late.csv, which a mod uses, changed during the sweep" in said
    assert [path.name for path in (bench.output / "runs").iterdir()] == ["1.json"]


def test_a_worlds_installed_code_is_part_of_the_sweep(bench, tmp_path, monkeypatch):
    package = tmp_path / "site-packages/lab_pack"
    package.mkdir(parents=True)
    monkeypatch.syspath_prepend(package.parent)
    digests = []
    for text in (b"A = 1\n", b"A = 1\r\n", b"A = 2\n"):
        (package / "__init__.py").write_bytes(text)
        digests.append(code_digests.code_digest(["lab_pack"]))
    assert digests[0] == digests[1] != digests[2]

    plan = read_plan(bench.write(), [bench.mod])
    Sweep(plan, bench.output).folder.claim()
    monkeypatch.setattr(sys.modules[read_plan.__module__], "code_of", lambda _: "edited")
    with pytest.raises(InputError, match="code of the engine"):
        sweep(bench)
    shutil.rmtree(bench.output)
    assert "is not the sweep's" in sweep(bench)[0]["error"]


def test_of_two_sweeps_that_want_one_new_folder_the_second_is_refused(bench):
    first, second = (
        Sweep(read_plan(bench.write(ticks=ticks), [bench.mod]), bench.output) for ticks in (5, 6)
    )
    first.folder.claim()
    with pytest.raises(InputError, match="different sweep"):
        second.folder.claim()


def in_first_format(output, spoil=lambda run: None):
    """Rewrite a folder as the first release wrote it, with 0 for what is missing."""
    manifest = json.loads((output / "sweep.json").read_text())
    del manifest["code of the engine and worlds"], manifest["files that mods use"]
    (output / "sweep.json").write_text(json.dumps(manifest | {"format": "animalcule sweep 1"}))
    for path in (output / "runs").iterdir():
        run = json.loads(path.read_text())["run"]
        run["series"] = {
            name: [0 if v is None else v for v in row] for name, row in run["series"].items()
        }
        run["save"] = ""
        del run["files"]
        spoil(run)
        path.write_text(json.dumps({"digest": output_folder.digest(json.dumps(run)), "run": run}))


def test_a_folder_of_the_first_release_resumes_as_far_as_its_runs_still_hold(bench):
    bench.write(seeds=4, save=True, every=10, params={"drift": 3})
    rows = sweep(bench)
    series = (bench.output / "series.csv").read_text()
    (bench.output / "runs/4.json").unlink()
    in_first_format(bench.output)
    bench.diary.unlink()
    assert sweep(bench) == rows
    assert (bench.output / "series.csv").read_text() == series
    assert bench.seeds_begun() == [1, 4], "one run is the witness for the others"
    assert len(list((bench.output / "saves").iterdir())) == 4

    shutil.rmtree(bench.output / "format-1")
    in_first_format(bench.output, lambda run: run.update(hash="of another model"))
    (bench.output / "results.csv").write_text("the old table")
    bench.diary.unlink()
    assert sweep(bench) == rows
    assert bench.seeds_begun() == [1, 2, 3, 4]
    assert (bench.output / "format-1/results.csv").read_text() == "the old table"


def test_a_run_of_the_first_release_is_kept_without_the_metrics_that_came_since(bench, caplog):
    def as_measured_then(run, error=1e-6):
        del run["series"]["crowd"]
        run["series"]["height"] = [height * (1 + error) for height in run["series"]["height"]]

    bench.write(every=10, params={"drift": 3})
    sweep(bench)
    in_first_format(bench.output, as_measured_then)
    bench.diary.unlink()
    for _ in range(2):
        assert [str(row["metric.crowd"]) for row in sweep(bench)] == ["10", "nan", "nan"]
    assert (bench.seeds_begun(), caplog.text) == ([1], "")

    shutil.rmtree(bench.output / "format-1")
    in_first_format(bench.output, lambda run: as_measured_then(run, error=0.01))
    assert [row["metric.crowd"] for row in sweep(bench)] == [10, 10, 10]
    assert "all are done again" in caplog.text


def test_a_folder_of_the_first_release_resumes_though_its_world_has_gained_a_parameter(bench):
    bench.write(seeds=2, params={"drift": 3})
    rows = sweep(bench)
    in_first_format(bench.output)
    manifest = json.loads((path := bench.output / "sweep.json").read_text())
    path.write_text(json.dumps(manifest | {"set of parameters": ["of fewer"]}))
    bench.write(seeds=2, params={"drift": 4})
    with pytest.raises(InputError, match="its set of parameters is not the same"):
        sweep(bench)
    bench.write(seeds=2, params={"drift": 3})
    assert sweep(bench) == rows


@pytest.mark.parametrize("fails", [-1, 1])
def test_a_worker_keeps_no_world_after_its_run(bench, fails):
    job = to_json(job_for(read_plan(bench.write({"fails": fails}), [bench.mod]).runs[0], 1))
    gc.collect()
    gc.disable()
    try:
        before = sum(type(thing) is animalcule.Simulation for thing in gc.get_objects())
        assert bool(json.loads(run_job(job, Workplace()))["error"]) == (fails == 1)
        after = sum(type(thing) is animalcule.Simulation for thing in gc.get_objects())
    finally:
        gc.enable()
    assert after == before
