"""A real Dask scheduler and workers, which listen on loopback only and serve no dashboard."""

import contextlib
import json
import os
import signal
import socket
import subprocess

import pandas as pd
import psutil
import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.lab import cluster

PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def start_cluster(bench, folder, workers, flags=("--no-nanny",)):
    """Return its address and its processes, the scheduler first."""
    folder.mkdir()
    card, quiet = folder / "scheduler.json", {"stderr": subprocess.DEVNULL, "cwd": folder}
    words = ("dask", "scheduler", *PRIVATE, "--port", 0, "--scheduler-file", card)
    processes = [bench.spawn(*words, **quiet)]
    bench.wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("\n}"))
    address = json.loads(card.read_text())["address"]
    words = ("dask", "worker", address, *PRIVATE, "--nthreads", 1, *flags)
    processes += [bench.spawn(*words, "--local-directory", folder, **quiet) for _ in range(workers)]
    return address, processes


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(bench, tmp_path):
    address, processes = start_cluster(bench, tmp_path / "cluster", workers=2)
    (tmp_path / "mine.toml").write_text('world = "tally"\n[params]\nwalkers = 7')
    keys = {"lives": True, "record": "walkers", "interventions": [{"tick": 5, "tool": "lift"}]}
    params = {"hangs": 1, "fails": 4}
    bench.write(target="mine.toml", seeds=4, sweep={"drift": [0, 1]}, params=params, **keys)
    process = bench.start("--scheduler", address)
    victim = bench.worker_on(1)
    # The workers must manage without the sender's files.
    sources = {path: path.read_text() for path in (bench.mod, tmp_path / "mine.toml")}
    for path in sources:
        path.unlink()
    bench.wait_for(lambda: len({pid for _, pid in bench.attempts()}) == 2)
    sockets = [c for p in processes for c in psutil.Process(p.pid).net_connections()]
    assert {c.laddr.ip for c in sockets if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    next(worker for worker in processes if worker.pid == victim).kill()
    bench.release()
    process.communicate()
    assert process.returncode == 1
    assert {pid for _, pid in bench.attempts()} == {worker.pid for worker in processes[1:]}
    assert bench.seeds_begun() == [1, 1, 1, 2, 2, 3, 3, 4, 4]

    for path, text in sources.items():
        path.write_text(text)
    animalcule.sweep(bench.file, tmp_path / "local", mods=[bench.mod], workers=1)
    tables = sorted(path.relative_to(bench.output) for path in bench.output.rglob("*.csv"))
    assert len(tables) == 3 + 2 * 6
    for name in tables:
        local = (tmp_path / "local" / name).read_text()
        assert (bench.output / name).read_text() == local.replace("/local/", "/out/")
    assert pd.read_csv(bench.output / "results.csv")["hash"].nunique() == 6


def test_losing_the_scheduler_keeps_the_finished_runs(bench, tmp_path):
    address, (scheduler, _) = start_cluster(bench, tmp_path / "cluster", workers=1)
    bench.write(params={"hangs": 2})
    process = bench.start("--scheduler", address)
    bench.worker_on(2)
    scheduler.terminate()
    _, said = process.communicate(timeout=180)
    assert process.returncode == 2
    assert "lost the scheduler" in said
    assert "Traceback" not in said
    assert pd.read_csv(bench.output / "results.csv")["seed"].tolist() == [1]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_ctrl_c_frees_the_worker_and_each_sweep_brings_its_own_files(bench, tmp_path, monkeypatch):
    address, _ = start_cluster(bench, tmp_path / "cluster", workers=1)
    bench.write(params={"hangs": 1})
    process = bench.start("--scheduler", address)
    bench.worker_on(1)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=120)
    assert process.returncode == 130

    # The only worker can take these only if it has left the run that hangs.
    reader = bench.add_mod_with_files(monkeypatch)
    bench.write(seeds=2)
    for number, total in enumerate((111111, 111112)):
        rows = animalcule.sweep(
            bench.file, tmp_path / str(number), mods=[bench.mod, reader], scheduler=address
        )
        assert [(row["error"], row["metric.total"]) for row in rows] == [("", total)] * 2
        (reader.parent / "../shared/helper.py").write_text("VALUE = 2\n")
    assert not (reader.parent / "log.txt").exists(), "the worker used the sender's disk"
    with pytest.raises(InputError, match=r"helper\.py"):
        animalcule.sweep(bench.file, tmp_path / "0", mods=[bench.mod, reader], scheduler=address)


PAUSER = """
import animalcule

@animalcule.system(animalcule.Phase.RECORD)
def pause(sim: animalcule.Simulation):
    # As if this run had left the worker near its limit.
    from distributed import Worker
    if sim.seed == 1:
        for worker in Worker._instances:
            worker.memory_manager.memory_pause_fraction = 0.001
        while any(worker.status.name != "paused" for worker in Worker._instances):
            pass
"""


@pytest.mark.parametrize("nanny", ["--nanny", "--no-nanny"])
def test_a_paused_worker_is_explained_and_not_waited_for(
    bench, tmp_path, monkeypatch, caplog, nanny
):
    monkeypatch.setattr(cluster, "_STUCK_SECONDS", 0.5)
    flags = (nanny, "--memory-limit", "4GB")
    address, _ = start_cluster(bench, tmp_path / "cluster", workers=1, flags=flags)
    (tmp_path / "pauser.py").write_text(PAUSER)
    mods = [bench.mod, tmp_path / "pauser.py"]
    refusal = pytest.raises(InputError, match="every worker has paused for lack of memory")
    with refusal if nanny == "--no-nanny" else contextlib.nullcontext():
        animalcule.sweep(bench.write(), bench.output, mods=mods, scheduler=address)
    assert "near its memory limit of 4 GB" in caplog.text
    finished = pd.read_csv(bench.output / "results.csv").query("status == 'ok'")["seed"]
    assert finished.tolist() == ([1, 2, 3] if nanny == "--nanny" else [1])


def test_an_unreachable_scheduler_is_explained(bench, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            animalcule.sweep(bench.write(), bench.output, mods=[bench.mod], scheduler=address)
    assert not bench.output.exists()
