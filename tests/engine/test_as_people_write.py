"""Files, names and paths as people really make them."""

import csv
import json
import re

import pytest
import spoiling
from markdown_it import MarkdownIt

import animalcule
from animalcule import InputError
from animalcule.engine.chronicle.export import ChronicleCopy
from animalcule.engine.errors import unknown
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.metrics_csv import write_csv
from animalcule.engine.files.presets import preset_paths, user_presets
from animalcule.engine.lab.plan import read_plan

NAME = "=1+1 'O'Neil' <b>*粘菌*</b> [a](b) | (x:1,y); `c`"


@pytest.mark.parametrize("kind", ["blueprint", "agent", "Life Engine world"])
def test_windows_text_with_numbers_in_quotes_opens_as_the_clean_file(tmp_path, kind):
    name, sample, _ = spoiling.TEXT_FORMATS[kind]
    suffix = name[1:]

    def loosened(data, key=""):
        if isinstance(data, dict):
            return {key: loosened(value, key) for key, value in data.items()}
        if isinstance(data, list):
            return [loosened(value) for value in data]
        return f"{data:.17e}" if type(data) in (int, float) and key != "version" else data

    clean, messy = tmp_path / name, tmp_path / f"мой файл 粘菌{suffix.upper()}"
    clean.write_bytes(spoiling.encoded(sample(), suffix))
    text = spoiling.encoded(loosened(sample()), suffix).decode()
    messy.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    settings = spoiling.SMALL["agents"] if kind == "agent" else {}
    assert len({animalcule.load(path, seed=1, set=settings).hash() for path in (clean, messy)}) == 1


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.toml", 'world = "physarum"\n[params]\nspeed = 1,5', "comma"),
        ("a.toml", "world = “physarum”", "curled"),
        ("a.toml", 'extends = "C:\\Users\\me\\b.toml"', "write / in place"),
        ("a.toml", 'world = "physarum"\n[params]\nspeed = 1\nSpeed = 2', "twice"),
        ("a.toml", 'world =\u00a0"physarum"', "special one"),
        ("a.toml", '```toml\nworld = "physarum"\n```', "copied with it"),
        ("a.json", "", "empty"),
        ("a.json", '{"foodProdProb": 5,}', "last item"),
        ("a.json", '// mine\n{"foodProdProb": 5}', "comment"),
        ("a.json", '{"foodProdProb": 0,5}', "comma"),
        ("a.json", '{"foodProdProb": "0,5"}', "comma"),
    ],
)
def test_an_ambiguous_form_is_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"(?s){name}.*{cause}"):
        animalcule.load(tmp_path / name)


def test_the_nearest_preset_wins_however_each_spells_a_name(tmp_path):
    for number, name in enumerate(["agents", "Agents", "agents"]):
        parent = f"{number - 1}.toml" if number else "physarum/slime-wars"
        (tmp_path / f"{number}.toml").write_text(
            f'extends = "{parent}"\n[params]\n{name} = {number}'
        )
    assert animalcule.load(tmp_path / "2.toml").params["agents"] == 2


def test_the_presets_folder_ignores_case_and_the_litter_of_macos(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))
    (folder := user_presets("physarum")).mkdir(parents=True)
    for name in ("Mine.TOML", "._Mine.toml"):
        (folder / name).touch()
    found = preset_paths(Catalogue()["physarum"])
    assert [name for name, path in found.items() if path.parent == folder] == ["Mine"]


def test_a_tilde_that_names_nobody_is_part_of_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~x.py").write_text("from animalcule import *\n@metric\ndef one(): return 1")
    (tmp_path / "~y.toml").write_text('world = "physarum"\n[params]\nagents = 9')
    (tmp_path / "~z.toml").write_text('target = "~y.toml"\nticks = 1\nseeds = 1\nstop = "ONE > 2"')
    assert read_plan("~z.toml", ["~x.py"]).points[0].job.params["agents"] == 9


def test_a_backslash_that_python_read_as_an_escape_is_named(tmp_path):
    sim = spoiling.small("hive", 1)
    for write in (sim.save, lambda path: sim.recorder("lives", path)):
        with pytest.raises(InputError, match="write / in place"):
            write(tmp_path / "runs\0a.csv")


def test_a_long_list_of_choices_is_cut_short():
    message = str(unknown("column", "x", [f"slot.{k:03}" for k in range(900)]))
    assert message.endswith("slot.099 and 800 more.")


def test_a_mods_world_can_import_json_too(tmp_path):
    (tmp_path / "dots.py").write_text(
        "import json\nfrom animalcule import *\n"
        "def read(path, _):\n"
        "    data = json.loads(path.read_text())\n"
        "    return Imported(data['dots']) if 'dots' in data else None\n"
        "def fill(sim: Simulation): sim['dots'].spawn(sim.scene)\n"
        "WORLD = World(name='dots', space=Space(9, 9), tables={'dots': Population([Position])},\n"
        "    setup=[fill], systems=[], importers={'.json': read})\n"
    )
    for data, world in (({"dots": 3, "grid": 1}, "dots"), ({"foodProdProb": 5}, "hive")):
        (tmp_path / "a.json").write_text(json.dumps(data))
        assert animalcule.load(tmp_path / "a.json", mods=[tmp_path / "dots.py"]).world.name == world


def test_a_creatures_name_stays_text(tmp_path):
    organism = spoiling.TEXT_FORMATS["classic organism"][1]() | {"species_name": f"{NAME}\n\ud800"}
    (tmp_path / "a.json").write_text(json.dumps(organism))
    sim = animalcule.load(tmp_path / "a.json", seed=1)
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(ChronicleCopy.of(sim).markdown())
    shown = [[(part.type, part.content) for part in token.children or ()] for token in tokens]
    assert [("em_open", ""), ("text", NAME), ("em_close", "")] in shown
    tree = re.fullmatch(r"\('((?:[^']|'')*)':0\[[^]]*\]\);\n", ChronicleCopy.of(sim).newick())
    assert tree[1].replace("''", "'") == NAME
    write_csv(tmp_path / "a.csv", [{NAME: name} for name in ("@a", "\t-b", 'c,"\r=d', -1)])
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert [*csv.reader(file)] == [[f"'{NAME}"], ["'@a"], ["'\t-b"], ['c,"\n=d'], ["-1"]]


def test_a_console_that_lacks_a_script_is_no_error(tmp_path, command):
    (tmp_path / "粘菌.toml").write_text('world = "physarum"')
    done = command("run", "粘菌.toml", "--ticks", 0, env={"PYTHONIOENCODING": "cp1252"}, fresh=True)
    assert done.stdout.startswith("physarum/\\u7c98\\u83cc, seed")
