"""What the import contracts in pyproject.toml cannot hold."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import tomli

ROOT = Path(__file__).parent.parent
FOLDERS = ("engine", "systems", "worlds")


def test_every_package_is_listed_for_the_wheel():
    listed = tomli.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py"))
    assert {".".join(("animalcule", *p.relative_to(ROOT).parent.parts)) for p in found} <= set(
        listed
    )


def modules_after(code, **env):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | env,
        capture_output=True,
        text=True,
        check=True,
    )
    return set(done.stdout.split())


def test_stepping_imports_no_graphics():
    code = (
        "import animalcule\n"
        "from animalcule.engine.files.catalogue import Catalogue\n"
        "for world in Catalogue(): Catalogue()[world].parameters\n"
        "animalcule.load('physarum').step()"
    )
    assert not modules_after(code) & {"arcade", "pyglet", "imgui_bundle", "OpenGL", "av"}


def test_no_start_waits_for_the_libraries_of_the_lab():
    code = "import animalcule\nanimalcule.load('machines', set={'food': 7})"
    loaded = modules_after(code, NUMBA_DISABLE_JIT="1")
    assert not loaded & {"pydantic", "scipy.stats", "scipy.special", "matplotlib"}


def test_help_imports_nothing_heavy():
    assert not modules_after("import animalcule.engine.cli.commands") & {"numpy", "numba", "arcade"}


def test_the_worlds_work_unedited_in_a_package_of_their_own(tmp_path):
    shutil.copytree(ROOT / "worlds", tmp_path / "elsewhere")
    code = f"""
import importlib, pkgutil, animalcule
sys.path.insert(0, {str(tmp_path)!r})
import elsewhere
for found in pkgutil.walk_packages(elsewhere.__path__, "elsewhere."):
    module = importlib.import_module(found.name)
    if found.name.count(".") == 1:
        animalcule.Simulation(module.WORLD, empty=True)
animalcule.load(elsewhere.physarum.WORLD, set={{"agents": 50, "width": 20, "height": 20}}).step()
animalcule.load(elsewhere.arena.WORLD, set={{"cells": 50}}).step(2)
animalcule.load(elsewhere.agents.WORLD, set={{"agents": 3, "stock": "random"}}).step(2)
"""
    loaded = modules_after(code, NUMBA_DISABLE_JIT="1")
    assert "elsewhere.hive.rules.turns" in loaded
    assert [name for name in loaded if name.startswith("animalcule.worlds.")] == []
