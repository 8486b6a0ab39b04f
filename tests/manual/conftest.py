import json
import signal
import sys
import tomllib
from pathlib import Path

import pytest
from manual import reader

import animalcule.presets
import animalcule.worlds
from animalcule.engine.files import catalogue
from animalcule.engine.lab import local, runner
from animalcule.engine.lab.file_mirror import Workplace
from animalcule.engine.lab.job import Outcome, run_job, to_json


class InProcess:
    """In place of a worker, which takes seconds to start. tests/lab starts real ones."""

    def run(self, job):
        return Outcome(**json.loads(run_job(to_json(job), Workplace())))

    def close(self):
        pass


@pytest.fixture
def follow(tmp_path, monkeypatch, opengl):
    """Begins a page: the working folder is empty but for the files that the page shows."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("animalcule.engine.render.context.has_screen", lambda: True)
    monkeypatch.setattr("animalcule.engine.player.launch.launch", reader.play)
    monkeypatch.setattr(runner, "available_cores", lambda: 1)
    monkeypatch.setattr(local, "_Worker", InProcess)
    monkeypatch.setattr(runner, "MOST_STILLS", 0)
    monkeypatch.setattr(signal, "signal", lambda number, _: signal.getsignal(number))

    def follow(page):
        reader.save_files(page)
        if Path("pyproject.toml").exists():
            install(tmp_path, monkeypatch)

    yield follow
    catalogue._entry_points.cache_clear()
    vars(animalcule.worlds).pop("moths", None)
    for name in [name for name in sys.modules if name.startswith("animalcule.worlds.moths")]:
        del sys.modules[name]


def install(folder, monkeypatch):
    """As if the folder's worlds, presets and entry points were in the checkout."""
    groups = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["entry-points"]
    lines = [f"{name} = {value}" for name, value in groups["animalcule.worlds"].items()]
    (facts := folder / "added-1.dist-info").mkdir()
    (facts / "METADATA").write_text("Name: added\nVersion: 1\n")
    (facts / "entry_points.txt").write_text("\n".join(["[animalcule.worlds]", *lines]))
    monkeypatch.syspath_prepend(folder)
    places = [*animalcule.worlds.__path__, str(folder / "worlds")]
    monkeypatch.setattr(animalcule.worlds, "__path__", places)
    catalogue._entry_points.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr(animalcule.presets, "PRESETS", folder / "presets")
        catalogue.Catalogue()["moths"]
