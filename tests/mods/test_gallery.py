"""An example opens by its name alone."""

from pathlib import Path

import pytest
from PIL import Image

import animalcule as ac
from animalcule.engine.film.offscreen import THUMBNAIL
from animalcule.engine.loading.opening import catalogue_with
from animalcule.engine.mods.discovery import example_mods

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_has_a_picture_and_a_description(path):
    mod = example_mods()[f"examples/{path.stem}"].read()
    assert Image.open(path.with_suffix(".jpg")).size == THUMBNAIL
    assert mod.description
    assert not mod.worlds or path.stem in catalogue_with([mod]), "its games are listed by this name"


def test_an_example_is_a_target_and_its_save_needs_no_more(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, part in (("boids", "flock"), ("maze", "walk"), ("wind", "wind")):
        sim = ac.load(f"examples/{name}", 1)
        assert [s.checked for s in sim.world.systems if s.name == part] == [True]
        sim.save("a.world")
        assert ac.load("a.world").hash() == sim.hash()


def test_a_save_of_the_users_own_mod_never_gets_the_example_of_that_name(write, slime, tmp_path):
    slime(write("MOD = Mod()", "wind")).save(tmp_path / "a.world")
    with pytest.raises(ac.InputError, match="needs the mod wind"):
        ac.load(tmp_path / "a.world")
