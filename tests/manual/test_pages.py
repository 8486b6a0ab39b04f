"""The manual's commands work, its links lead somewhere, and its lists are the code's."""

import itertools
import os
import re
import runpy

import pytest
from manual.pages import FENCED, PAGES, ROOT, anchors, commands, prose
from manual.reader import type_in

from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import preset_paths
from animalcule.engine.player.keys import _ENGINE
from animalcule.presets import GALLERY_ORDER, PRESETS
from animalcule.worlds.machines.rules.tokens.symbols import ADDRESSES, CONSTANTS


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_every_command_works(page, follow):
    follow(page)
    for line in commands(page):
        print("$", line)
        type_in(line)


@pytest.mark.parametrize(
    "line",
    [
        "animalcule run hive --tick 5",
        "animalcule play hive/no-such-preset",
        "animalcule describe TARGET --yaml",
        "python experiments/hive/minds.py --shop",
        "python experiments/gone.py",
        'pip install ".[no_such_extra]"',
        "pip install git+URL#subdirectory=no-such-folder",
        "uv tool install WHEEL --with ./no-such-folder",
        "uv tool instal SOURCE",
        "dask scheduler --hots 127.0.0.1",
        "python3 start.py test tests/no-such-folder",
        "animalcule run UNHEARD_OF",
        "make install",
    ],
)
def test_a_wrong_command_would_be_noticed(line, follow):
    with pytest.raises((Exception, SystemExit)):
        type_in(line)


def test_every_link_leads_somewhere_and_every_page_is_linked():
    texts = {page: prose(page) for page in PAGES}
    texts["CHANGELOG.md"] = (ROOT / "CHANGELOG.md").read_text("utf-8")
    broken, reached = [], {"README.md"}
    for page, text in texts.items():
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
            file, _, anchor = link.partition("#")
            path = os.path.normpath((ROOT / page).parent / file) if file else ROOT / page
            reached.add(name := os.path.relpath(path, ROOT).replace(os.sep, "/"))
            if not os.path.exists(path) or (anchor and anchor not in anchors(texts[name])):
                broken.append((page, link))
    assert broken == []
    assert {*PAGES, *(f"docs/pictures/{n}" for n in os.listdir(ROOT / "docs/pictures"))} <= reached


def test_no_block_is_fenced_in_a_way_that_would_be_missed():
    assert [p for p, text in PAGES.items() if re.search("```|~~~", FENCED.sub("", text))] == []


@pytest.mark.parametrize("page", ["docs/architecture.md", "docs/contributing.md"])
def test_the_source_files_that_a_page_names_exist(page):
    paths = [path for top in ("engine", "tests") for path in (ROOT / top).rglob("*.py")]
    paths += ROOT.glob("*.py")
    named = re.findall(r"`([\w/]+\.py)`", prose(page))
    assert [name for name in named if not any(p.match(name) for p in paths)] == []


def test_the_table_of_keys_is_the_games():
    cells = [cell.strip() for cell in PAGES["docs/playing.md"].split("|")]
    pairs = itertools.pairwise(cells)
    shown = {name: keys for keys, text in pairs for name in re.findall(r"`([\w.]+)`", text)}
    for name, key, _ in (row for rows in _ENGINE.values() for row in rows):
        if not name.startswith("pan_"):
            assert (key.split(" or ")[0] or "none") in re.split(r",? (?:or |and )?", shown[name]), (
                name
            )


@pytest.mark.parametrize("name", GALLERY_ORDER)
def test_a_worlds_page_names_each_preset_mission_and_disaster(name):
    page, world = PAGES[f"docs/worlds/{name}.md"], Catalogue()[name]
    missions = (path.stem for path in PRESETS.glob(f"{name}/missions/*.toml"))
    assert [one for one in (*preset_paths(world), *missions) if f"`{one}`" not in page] == []
    disasters = (part.name.replace("_", " ").capitalize() for part in world.disasters)
    assert [one for one in disasters if f"| {one} |" not in page] == []


def test_cell_code_lists_every_symbol():
    names = (name.rpartition(":")[2] for name in (*ADDRESSES, *CONSTANTS))
    assert [name for name in names if f"`{name}`" not in PAGES["docs/cell-code.md"]] == []


def test_the_reference_is_current():
    is_current = (
        PAGES["docs/reference.md"] == runpy.run_path(ROOT / "docs/reference.py")["reference"]()
    )
    assert is_current, "run: python docs/reference.py"


def test_the_reference_describes_a_constant_and_not_its_type():
    assert "| `SYSTEMS` | In order." in PAGES["docs/reference.md"]
    assert "| `TURN` | 2π as a float32. |" in PAGES["docs/reference.md"]  # from an inner module
