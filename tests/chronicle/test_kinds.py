"""The kinds of news that the bell offers."""

from dataclasses import replace

import pytest

import animalcule as ac
from animalcule.engine.chronicle.kinds import kinds_told
from animalcule.engine.files.catalogue import Catalogue

GENERAL = {"genesis", "boom", "crash", "bottleneck", "extinction", "dynasty", "fall", "restart"}
GENERAL |= {"trend", "arms race", "sweep", "convergence", "niche", "turnover", "guest"}
OMEN, SEASONS = "omen", {0: "spring", 1: "autumn"}


@pytest.mark.parametrize(
    ("world", "own"),
    [
        ("arena", {"hatch", "generation", "lull"}),
        ("agents", {"diet", "habitat", "sex", "climate", "generation"}),
        ("hive", {"first", "predator", "record", "mind", "darkness", "culture"}),
        ("machines", {"variant", "birth"}),
    ],
)
def test_a_fresh_world_lists_all_that_it_can_tell(world, own):
    kinds = set(kinds_told(Catalogue()[world]))
    assert kinds >= GENERAL | own
    assert ("hatch" in kinds) == (world == "arena")
    assert [kind for kind in kinds if not kind.replace(" ", "").isalpha()] == []


def announce(chronicle, what):
    chronicle.tell(0, text="Something.", kind=what)


def never_called(chronicle):
    chronicle.tell(0, "unheard", "Nothing.")


@ac.system(ac.Phase.RECORD)
def narrate(chronicle: ac.Chronicle, clock: ac.Clock):
    chronicle.tell(0, OMEN, "words")
    chronicle.tell(0, SEASONS[clock.tick % 2], "words")
    announce(chronicle, "ebb" if clock.tick else "flow")


def test_kinds_are_found_however_a_mod_spells_them():
    silent = replace(Catalogue()["physarum"], systems=[], setup=[], tools=[], actions=[])
    assert kinds_told(silent) == []
    found = kinds_told(replace(silent, systems=[narrate]))
    assert found == ["autumn", "ebb", "flow", "omen", "spring"]
