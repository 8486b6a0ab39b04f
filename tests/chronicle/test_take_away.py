"""The chronicle as a page, and the family tree as a table."""

import csv
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from heath import HEATH
from meadow import MEADOW
from pond import POND

import animalcule
from animalcule import Chronicle
from animalcule.engine.files.phylogeny_csv import FounderWatch, write_phylogeny_csv

HOSTILE = [
    '</title></style></svg><script>alert(1)</script><img src=x onerror="alert(2)">',
    "\" onmouseover='alert(3)' {{ 7 * 7 }} &amp;",
    '=HYPERLINK("x","y"), ' + "W" * 50,
]


class Page(HTMLParser):
    def __init__(self, sim, folder):
        super().__init__()
        self.tags, self.text = [], ""
        sim.write_chronicle(folder / "story.HTML")
        self.feed((folder / "story.HTML").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def heath():
    sim = animalcule.load(HEATH, 2, {"claws_pay": 0.2}, threads=1)
    sim.step(402)
    chronicle = sim.record(Chronicle)
    largest = sorted(chronicle.lineages.values(), key=lambda branch: -branch.members)
    for branch, name in zip(largest, HOSTILE, strict=False):
        sim.apply("rename_species", lineage=branch.id, name=f"\u202e{name}")
        chronicle.tell(sim.tick, name, f"{name} is here.", branch.id, chart="trait.claws", since=9)
    return sim


def test_the_page_holds_the_story_the_cards_and_the_charts_and_its_links_lead_somewhere(
    heath, tmp_path
):
    before = json.dumps(heath.record(Chronicle).to_data())
    page = Page(heath, tmp_path)
    assert all(entry.text in page.text for entry in heath.record(Chronicle).entries)
    assert {"species", "story", "cards", "tree", "trait", "modes"} <= set(page.values("id"))
    assert len(set(page.values("id"))) == len(page.values("id"))
    assert {link.removeprefix("#") for link in page.values("href")} <= set(page.values("id"))
    assert any(link.startswith("#moment") for link in page.values("href"))
    assert {source[:22] for source in page.values("src")} == {"data:image/png;base64,"}
    assert json.dumps(heath.record(Chronicle).to_data()) == before


def test_names_stay_text_in_the_page(heath, tmp_path):
    page = Page(heath, tmp_path)
    assert "\u202e" not in page.text
    assert all(page.text.count(name) >= 4 and name in page.values("alt") for name in HOSTILE)
    assert "script" not in {tag for tag, _ in page.tags}
    assert not [name for _, attributes in page.tags for name in attributes if name[:2] == "on"]


@pytest.mark.parametrize(("world", "settings"), [(POND, {}), (MEADOW, {}), (HEATH, {"room": 0})])
def test_a_world_with_little_to_tell_still_gets_its_files(world, settings, tmp_path):
    sim = animalcule.load(world, 1, settings, threads=1)
    assert f"Chronicle of {sim.world.heading}" in Page(sim, tmp_path).text
    sim.write_phylogeny(tmp_path / "tree.csv")
    assert (tmp_path / "tree.csv").read_text().startswith("id,ancestor_list,origin_time,")


def test_the_table_follows_the_standard_and_keeps_names_as_text(heath, tmp_path):
    heath.write_phylogeny(tmp_path / "tree.csv")
    rows, tree, born = rows_of(tmp_path / "tree.csv"), heath.record(Chronicle).lineages, {}
    assert [int(row["id"]) for row in rows] == list(tree)
    for row, branch in zip(rows, tree.values(), strict=True):
        born[branch.id] = int(row["origin_time"])
        parents = json.loads(row["ancestor_list"])
        assert parents == [branch.parent] * (branch.parent >= 0)
        assert all(born[parent] <= branch.founded == born[branch.id] for parent in parents)
        assert (row["destruction_time"] == "") == branch.alive
        assert bool(row["claws"]) == bool(row["traits_of"]) >= (branch.abundance > 0)
    assert {row["traits_of"] for row in rows} == {"founder", "member", ""}
    assert {*HOSTILE[:2], f"'{HOSTILE[2]}"} <= {row["name"] for row in rows}


def test_a_watched_run_has_the_true_traits_of_every_founder_and_the_same_chronicle(tmp_path):
    sim, twin = (animalcule.load(HEATH, 3, threads=1) for _ in range(2))
    watch, truth = FounderWatch(), {}
    for _ in range(61):
        truth |= dict(zip(sim["voles"]["id"].tolist(), sim["voles"]["tint"].tolist(), strict=True))
        watch.look(sim)
        write_phylogeny_csv(sim, tmp_path / "tree.csv", watch) if sim.tick == 60 else sim.step()
    rows = rows_of(tmp_path / "tree.csv")
    assert len(rows) > 100
    assert all(float(row["tint"]) == truth[int(row["id"])] for row in rows)
    assert {row["traits_of"] for row in rows} == {"founder"}
    twin.step(60)
    assert sim.record(Chronicle).to_data() == twin.record(Chronicle).to_data()


def test_the_command_writes_both(command, tmp_path):
    heath = Path(__file__).parents[1] / "heath.py"
    outputs = "--chronicle", "a.html", "--phylogeny", "a.csv"
    command("run", "heath", "--mod", heath, "--ticks", 30, *outputs)
    assert (tmp_path / "a.html").read_text(encoding="utf-8").startswith("<!doctype html>")
    assert {row["traits_of"] for row in rows_of(tmp_path / "a.csv")} == {"founder"}
