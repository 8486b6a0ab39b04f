"""What a release offered, every later one offers: its names, its flags and its files."""

import ast
import functools
import importlib
import inspect
import json
import operator
import re
import runpy
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest
from manual.pages import ROOT
from pond import POND
from promises.shown import PROSE, command_words, shown

import animalcule
from animalcule.engine.chronicle.cards import card_of
from animalcule.engine.ecs import snapshot
from animalcule.engine.ecs.creatures import with_clipboard
from animalcule.engine.ecs.hashing import state_hash
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import preset_paths
from animalcule.engine.lab.plan import read_plan
from animalcule.engine.mods.discovery import remember_switch, wanted_mods
from animalcule.engine.player.keys import Keymap
from animalcule.presets import GALLERY_ORDER
from animalcule.species import portrait
from animalcule.worlds.hive.organism import Organism
from animalcule.worlds.hive.organism_files import write_organism

HERE = Path(__file__).parent
KEPT = tomllib.loads((HERE / "names.toml").read_text(encoding="utf-8"))


def every(suffix):
    paths = sorted(HERE.glob(f"v*/*{suffix}"))
    assert {path.stem for path in paths} == set(GALLERY_ORDER)
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))


def keeps_its_arguments(function, promise):
    """A call that the promise allows still works, with each argument in its old place."""
    declared = ast.parse(f"def {promise.replace('=', '=0')}: pass").body[0].args
    placed = [argument.arg for argument in (*declared.posonlyargs, *declared.args)]
    named = {argument.arg for argument in declared.kwonlyargs}
    optional = set(re.findall(r"(\w+)=", promise))
    now = inspect.signature(getattr(function, "py_func", function)).parameters
    now = {n: a for n, a in now.items() if n not in ("self", "cls") and "*" not in str(a)[:1]}
    by_place = [name for name, argument in now.items() if argument.kind != argument.KEYWORD_ONLY]
    required = {name for name, argument in now.items() if argument.default is argument.empty}
    return (
        by_place[: len(placed)] == placed
        and named <= now.keys()
        and required <= {*placed, *named} - optional
    )


@functools.cache
def offered_by(owner):
    """An object with the owner's names as attributes, or a list of them."""
    if owner.startswith("$"):
        return dict(command_words())[owner]
    if owner.startswith("animalcule.worlds."):
        return importlib.import_module(owner)
    if owner.startswith("animalcule."):
        thing = operator.attrgetter(owner.removeprefix("animalcule."))(animalcule)
        sim = animalcule.Simulation(POND, empty=True)
        made = (sim, sim["cells"], animalcule.Chronicle(), animalcule.SystemFailure("", 0, None))
        made += (animalcule.Clipboard(), animalcule.Creatures())
        return next((instance for instance in made if type(instance) is thing), thing)
    if owner == "animalcule":
        return animalcule
    name, part = owner.split()
    world = Catalogue()[name]
    if part == "state":
        columns = (
            f"{n}.{kind.name}" for n, held in world.tables.items() for kind in held.components
        )
        return [*columns, *(kind.name for kind in world.named_data)]
    parts = preset_paths(world) if part == "presets" else getattr(world, part)
    return [getattr(each, "name", each) for each in parts]


def is_kept(owner, promise):
    offered, name = offered_by(owner), promise.partition("(")[0]
    if isinstance(offered, list):
        return promise in offered
    if not hasattr(offered, name):
        return name in getattr(
            offered,
            "__dataclass_fields__",
            inspect.get_annotations(offered) if isinstance(offered, type) else (),
        )
    return name == promise or keeps_its_arguments(getattr(offered, name), promise)


def test_no_promised_name_argument_or_flag_is_gone():
    assert [(o, name) for o, names in KEPT.items() for name in names if not is_kept(o, name)] == []


@pytest.mark.parametrize(
    "broken", ["stride(ticks=)", "step(count=)", "step(ticks=, *, quiet=)", "field(name=)", "tock"]
)
def test_a_broken_promise_would_be_noticed(broken):
    assert not is_kept("animalcule.Simulation", broken)


def test_what_is_promised_is_what_the_manual_shows():
    def bare(listing):
        return {(o, name.partition("(")[0]) for o, names in listing.items() for name in names}

    assert bare(shown()) == bare(KEPT), "to promise more, run: python tests/promises/keep.py"


@pytest.mark.parametrize(
    ("prefix", "owner"), [("sim", "animalcule.Simulation"), ("ac", "animalcule")]
)
def test_whatever_the_manual_and_the_examples_use_is_promised(prefix, owner):
    text = PROSE + "".join(path.read_text("utf-8") for path in ROOT.glob("examples/*.py"))
    promised = {name.partition("(")[0] for name in KEPT[owner]}
    promised |= {"systems", "worlds", *runpy.run_path(ROOT / "docs/reference.py")["NAMESPACES"]}
    assert set(re.findall(rf"(?<![\w.]){prefix}\.(\w+)", text)) <= promised


def part_like(old, new, is_row=False):
    """What `new` holds of `old`. A dict may have gained keys, and a row of a list last fields."""
    if isinstance(old, dict):
        return {key: part_like(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [part_like(*pair, is_row=True) for pair in zip(old, new, strict=not is_row)]
    return new


def comparable(data):
    """NaN equals nothing, so it becomes a word."""
    return json.loads(json.dumps(data), parse_constant=str)


@every(".world")
def test_an_old_save_opens_whole_and_lives_on(path, caplog):
    manifest, held = manifest_of(path), json.loads(path.with_suffix(".json").read_text())
    sim = animalcule.load(path)
    assert not caplog.records
    covered = {*manifest["arrays"], *manifest["params"], *manifest.get("also_hashed", ())}
    assert state_hash(sim, covered) == held["hash"]
    assert sim.params.items() >= manifest["params"].items()
    metrics = {name: sim.metrics()[name] for name in held["metrics"]}
    assert metrics == pytest.approx(held["metrics"], rel=1e-4, nan_ok=True)
    records = json.loads(json.dumps(snapshot.take(sim).facts["records"]))
    old = with_clipboard(manifest["records"], sim.world.creatures or animalcule.Creatures())
    assert comparable(part_like(old, records)) == comparable(old)
    sim.step(20)
    assert sim.entity_ticks > 0


@every(".replay")
def test_an_old_replay_plays_every_command(path, caplog):
    """It need not end in the recorded state, but then it says why."""
    manifest, sim = manifest_of(path), animalcule.load(path)
    script = sim.script
    sim.step(manifest["end"] - sim.tick)
    assert [list(command) for command in sim.log] == manifest["commands"][:-1]
    if manifest["version"] == 1:
        assert ("rounded numbers differently" in caplog.text) == bool(script.diverged_at)
        assert not (path.stem == "physarum" and script.diverged_at)


def test_old_text_files_open():
    folder = HERE / "v1"
    preset = animalcule.load(folder / "preset.toml")
    assert (preset.params["colonies"], len(preset["agents"])) == (3, 600)
    machine = animalcule.load(folder / "blueprint.toml", set={"food": 0})
    assert len(machine["tokens"]) > 0
    herds = (HERE / version / "herd.agent" for version in ("v1", "v2"))
    first, second = (animalcule.load(herd, seed=1, set={"agents": 2}) for herd in herds)
    assert (len(first["agents"]), first.hash()) == (2, second.hash())
    assert len(read_plan(folder / "sweep.toml").points) == 3


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))
    (tmp_path / "config" / "mods").mkdir(parents=True)
    return tmp_path / "config"


def test_old_key_bindings_hold(config):
    shutil.copy(HERE / "v1" / "keys.toml", config)
    keymap = Keymap.load(Catalogue()["physarum"])
    chosen = {"pause": "Ctrl+P", "restart": None, "overlay.ink": "K", "tool.select": "F8"}
    chosen |= {"full_screen": "Alt+Shift+F11", "step": "N"}
    assert {name: keymap.key_for(name) for name in chosen} == chosen
    assert keymap.problems == []


def test_mods_that_were_switched_off_stay_off(config):
    shutil.copy(HERE / "v1" / "mods.toml", config)
    for name in ("wind", "marée haute", "plague"):
        (config / "mods" / f"{name}.py").touch()
    assert list(wanted_mods((), clean=False)) == ["plague"]
    remember_switch("wind", on=True)
    assert list(wanted_mods((), clean=False)) == ["plague", "wind"]


@pytest.mark.parametrize("name", ["thinker-design", "walker-design"])
def test_an_old_hive_design_opens_whole(name, caplog):
    path = HERE / "v1" / f"{name}.json"
    sim = animalcule.load(path, set={"food_drop": 5})
    lineage = sim["organisms"]["lineage"][0]
    name = sim.record(animalcule.Chronicle).name_of(lineage)
    creature = Organism.of(sim["organisms"], 0, name=name)
    assert write_organism(creature) == json.loads(path.read_text(encoding="utf-8"))
    assert not caplog.records


@pytest.mark.parametrize("world", ["hive", "agents", "arena"])
def test_the_living_species_of_an_old_save_have_portraits(world):
    sim = animalcule.load(HERE / "v1" / f"{world}.world")
    lineages = sim[sim.world.creatures.table]["lineage"]
    card = card_of(sim, int(lineages[lineages >= 0][0]))
    assert len(portrait(sim.world, card.specimen.genome, 48).getcolors(48**2)) > 4
