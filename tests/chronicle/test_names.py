import re

from hypothesis import given
from hypothesis import strategies as st

from animalcule import Epithet
from animalcule.engine.chronicle import names
from animalcule.engine.chronicle.phylogeny import Phylogeny


def test_no_genus_is_spelt_twice_and_all_can_be_pronounced():
    genera = [names.genus(serial, salt=5) for serial in range(60_000)]
    assert len(set(genera)) == len(genera)
    assert all(re.fullmatch("[A-Z][a-z]{4,15}", genus) for genus in genera)
    assert not any(re.search("[^aeiouy]{4}|[aeiou]{3}", genus.lower()) for genus in genera)


def test_the_word_lists_keep_the_rules_that_make_longer_genera_distinct_too():
    assert sum(a.startswith(b) for a in names._OPENINGS for b in names._OPENINGS) == len(
        names._OPENINGS
    )
    assert sum(a.endswith(b) for a in names._ENDINGS for b in names._ENDINGS) == len(names._ENDINGS)
    assert {len(link) for link in names._LINKS} == {2}


def test_a_hint_picks_the_epithet_and_close_kin_share_a_genus():
    tree = Phylogeny()
    genus, _ = tree.found(0, 0).name.split()
    for child, hint in enumerate(Epithet, 1):
        _, epithet = tree.found(1, child, 0, float(hint)).name.split()
        assert epithet in names._WORDS[hint]
    kin = [branch for branch in tree.values() if branch.name.startswith(f"{genus} ")]
    assert len(kin) == names.MOST_SPECIES_IN_A_GENUS


@given(st.integers(0, 2**63 - 1), st.floats())
def test_any_seed_and_hint_give_a_binomial(salt, hint):
    tree = Phylogeny()
    tree.salt = salt
    assert re.fullmatch("[A-Z][a-z]+ [a-z]+", tree.found(0, 0, -1, hint).name)


def test_a_players_name_is_kept_and_never_given_to_another():
    due = Phylogeny()
    due.found(0, 0, name="x")
    taken = due.found(0, 1).name
    tree = Phylogeny()
    assert tree.found(0, 0, name=taken).name == taken
    assert tree.found(0, 1).name != taken
    assert tree.found(0, 2, name=taken).name == f"{taken} (2)"
