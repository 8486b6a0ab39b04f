import textwrap

import pytest

import animalcule

HEADER = """\
import math
from typing import Annotated
import numpy as np
import animalcule as ac
from animalcule import *
"""
SMALL = {"agents": 200, "width": 64, "height": 48}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def write(tmp_path):
    """Write a mod under the usual imports."""

    def write(body, name="mine", folder=tmp_path, first=""):
        path = folder / f"{name}.py"
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(first + HEADER + textwrap.dedent(body), encoding="utf-8")
        return path

    return write


@pytest.fixture
def slime():
    """Open a small Physarum with some mods."""

    def slime(*mods, **settings):
        return animalcule.load("physarum", seed=1, set=SMALL | settings, mods=mods, threads=1)

    return slime
