"""Other processes fill the kernel cache, and none outlives its use."""

import os
import subprocess
import sys
import time

import psutil
import pytest

import animalcule
from animalcule.engine.loading import compiling


def wait_until(is_done):
    deadline = time.monotonic() + 240
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def sim():
    sim = animalcule.load("physarum", seed=1, threads=1)
    yield sim
    compiling.dismiss(sim.world)


def with_queue(sim, *systems, count=0):
    jobs = [f"compile physarum {system}" for system in systems]
    compiling._at_work["physarum"] = workers = compiling.Workers("compile physarum", jobs, count)
    return workers


def test_a_worker_leaves_the_file_that_we_will_look_for_and_ends(sim, tmp_path, monkeypatch):
    sim.compile()
    (kernel,) = (
        system.kernel.by_entry for system in sim.world.systems if system.name == "survey_terrain"
    )
    monkeypatch.setenv("ANIMALCULE_CACHE", str(tmp_path))
    (process,) = with_queue(sim, "survey_terrain", count=1)._processes
    wait_until(lambda: process.returncode is not None)
    left = list(tmp_path.rglob("*.kernel"))
    assert kernel._cache._path(kernel.signatures[0]) in left
    assert len(left) == 2  # with the chore that posts its events


def test_the_job_of_a_worker_that_fails_is_not_waited_for(sim):
    workers = compiling.Workers("compile physarum", ["compile nowhere walk"], 1)
    wait_until(lambda: not workers.queue)
    workers.wait_for("compile nowhere walk")
    assert not workers.running


def test_we_take_the_smallest_first_and_last_what_a_worker_has(sim):
    workers = with_queue(sim, "lay_trails", "walk")
    workers.running.add("compile physarum follow_trails")
    order = [
        b.routine.name for b in compiling.in_turn(sim.world, sim.runner.bindings, hurried=False)
    ]
    assert order[-3:] == ["walk", "lay_trails", "follow_trails"]
    assert sorted(order) == sorted(binding.routine.name for binding in sim.runner.bindings)
    assert not workers.queue


def test_a_system_that_was_left_for_later_runs_as_if_it_had_not_been(sim):
    from animalcule.worlds.physarum import FoodMap  # noqa: PLC0415

    sim[FoodMap][10:20, 10:20] = 1
    twin = sim.copy()
    twin.step(6)
    workers = with_queue(sim, "sense_terrain", "wipe_trails", "walk")
    sim.compile_with_help(None, hurried=True)
    assert [job.split()[-1] for job in workers.queue] == ["sense_terrain", "wipe_trails"]
    sim.step(6)
    assert sim.timings()["sense_terrain"] > 0
    assert sim.hash() == twin.hash()


UNGUARDED = """
import animalcule
print("begun", flush=True)
animalcule.load("hive", threads=2).compile()
"""


@pytest.mark.skipif(compiling.available_cores() < 2, reason="one core gets no worker")
def test_a_script_is_not_run_again_and_its_worker_dies_with_it(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    line, env = [sys.executable, tmp_path / "script.py"], {"ANIMALCULE_CACHE": str(tmp_path)}
    with psutil.Popen(line, env=os.environ | env, stdout=subprocess.PIPE, text=True) as script:
        try:
            wait_until(script.children)
            workers = script.children()
        finally:
            script.kill()
        assert script.stdout.read() == "begun\n"

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(has_ended, workers)))
    assert len(list(tmp_path.rglob("*.kernel"))) < 6
