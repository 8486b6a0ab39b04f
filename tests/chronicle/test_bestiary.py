import json
from dataclasses import replace

import grove
import pytest

import animalcule
from animalcule import Creature, InputError
from animalcule.engine.files import bestiary as bestiary_file
from animalcule.species import capture, write_creature

OAK = Creature("grove", {"vigour": 0.25}, "Old Oak", "grove, seed 1, tick 5", {"room": 50})
ELM = Creature("grove", {"vigour": 0.125}, "elm")


@pytest.fixture
def bestiary(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path / "home"))
    return animalcule.bestiary(grove.GROVE)


def kept(bestiary):
    return [page for page in bestiary.pages() if not page.is_shipped]


def test_a_creature_is_kept_across_games_with_its_name_origin_and_home(bestiary):
    sim = animalcule.load(grove.GROVE, seed=3, set={"room": 50})
    sim.step(5)
    page, is_new = bestiary.keep(creature := capture(sim, 0))
    assert is_new
    assert page.path.parent == bestiary.folder
    again = animalcule.bestiary(grove.GROVE).read(creature.name.upper())
    assert again == creature
    assert again.origin == "grove, seed 3, tick 5"
    assert again.far_from_home(animalcule.load(grove.GROVE)) == ["room is 200, not 50"]


def test_keeping_twice_makes_no_duplicate_and_a_namesake_overwrites_nothing(bestiary):
    first, _ = bestiary.keep(OAK)
    assert bestiary.keep(replace(OAK, name="Another name")) == (first, False)
    assert bestiary.keep(first.path) == (first, False)
    second, _ = bestiary.keep(replace(ELM, name=OAK.name))
    assert [bestiary.read(page.path).genome for page in (first, second)] == [OAK.genome, ELM.genome]
    with pytest.raises(InputError, match="Give its path"):
        bestiary.read("old oak")
    assert bestiary.read("old-oak-2").genome == ELM.genome


def test_any_name_stays_text(bestiary):
    names = ["../../x", "/etc/x", "C:\\x", "NUL", ".", "~", ".hidden", "🐛" * 80, "a.json", "<b>##"]
    for number, name in enumerate(names):
        page, _ = bestiary.keep(Creature("grove", {"vigour": number / 16}, name))
        assert page.path.parent == bestiary.folder
    assert sorted(page.name for page in kept(bestiary)) == sorted(names)


def test_an_added_file_is_copied_whole_and_renaming_loses_none_of_it(bestiary, tmp_path):
    path = write_creature(replace(ELM, name=""), tmp_path / "My Elm.txt", bestiary.worlds["grove"])
    text = json.dumps(json.loads(path.read_text()) | {"notes": "from a friend"})
    path.write_text(text, encoding="utf-16")
    page, _ = bestiary.keep(path)
    assert (page.name, page.path.read_bytes()) == ("My Elm", path.read_bytes())
    renamed = bestiary.rename(page, "Wych elm")
    assert kept(bestiary) == [renamed]
    assert bestiary.read("wych elm").genome == ELM.genome
    assert (bestiary.folder / "retired" / page.path.name).read_bytes() == path.read_bytes()


def test_damaged_files_are_named_skipped_and_left(bestiary):
    whole = bestiary.keep(OAK)[0].path.read_bytes()
    damaged = {
        "cut.creature": whole[:30],
        "empty.json": b"",
        "binary.agent": bytes(range(256)),
        "list.json": b"[1]",
        "gene.creature": whole.replace(b"0.25", b"null"),
        "stranger.creature": whole.replace(b'"grove"', b'"mars"'),
        "odd.json": b'{"anatomy": 7, "animalcule": {"world": []}}',
    }
    for name, data in damaged.items():
        (bestiary.folder / name).write_bytes(data)
    assert [page.name for page in kept(bestiary)] == [OAK.name]
    assert all(sum(name in problem for problem in bestiary.skipped) == 1 for name in damaged)
    assert {name: (bestiary.folder / name).read_bytes() for name in damaged} == damaged
    (bestiary.folder / "cut.creature").write_bytes(whole.replace(b"0.25", b"0.5"))
    assert (len(kept(bestiary)), len(bestiary.skipped)) == (2, len(damaged) - 1)


def test_a_file_is_read_once_until_it_changes(bestiary, monkeypatch):
    bestiary.keep(OAK)
    pages = list(bestiary.pages())
    monkeypatch.setattr(bestiary_file, "read_creature", None)
    assert list(bestiary.pages()) == pages


def test_a_folder_that_cannot_be_made_is_named(bestiary):
    bestiary.folder.parent.mkdir(parents=True)
    bestiary.folder.write_text("a file")
    with pytest.raises(InputError, match=r"cannot write .*bestiary"):
        bestiary.keep(OAK)


def test_the_command_adds_and_lists(bestiary, command, tmp_path):
    write_creature(replace(OAK, name="[red]oak"), tmp_path / "a.creature", bestiary.worlds["grove"])
    assert "[red]oak" in command("bestiary", "a.creature", "--mod", grove.__file__).stdout
    assert [page.name for page in kept(bestiary)] == ["[red]oak"]
