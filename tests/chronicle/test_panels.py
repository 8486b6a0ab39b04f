"""The story and the tree, in the real window."""

import os
from pathlib import Path

import dendropy
import pytest
from heath import HEATH
from meadow import MEADOW
from window import Window, missing_programs

import animalcule
from animalcule import Chronicle

pytestmark = pytest.mark.skipif(
    os.name == "nt" or bool(missing_programs()), reason="needs Xvfb and xdotool"
)
HIGHLIGHTED = "sim.records['chronicle'].highlighted"


def export(window, kind):
    for widget in ("Export", kind, "confirm"):
        window.click_widget(widget)


def test_clicks_highlight_lineages_and_the_buttons_export(tmp_path):
    sim = animalcule.load(MEADOW, 3, {"founders": 3}, threads=1)
    sim.step(600)
    sim.set(novelty=0)
    sim.save(tmp_path / "a.world")
    tree, mod = sim.record(Chronicle).lineages, Path(__file__).parents[1] / "meadow.py"
    with Window(tmp_path, "play", tmp_path / "a.world", "--mod", mod, "--threads", 1) as window:
        window.key("p", "t")
        window.wait_for("'Export' in widgets")
        left, top, _, _ = window.ask("widgets['Export']")
        window.click(left + 150, top + 80, button=3)  # the first row
        assert window.ask(HIGHLIGHTED) in {b.id for b in tree.values() if b.parent < 0}
        window.click_widget("Clear highlight")
        assert window.ask(HIGHLIGHTED) == -1

        plot = (left, top + 50, left + 400, top + 350)
        window.move(left + 100, top - 20)
        fitted = window.screenshot().crop(plot)
        window.drag((left + 150, top + 200), (left + 110, top + 170), (left + 70, top + 140))
        window.move(left + 100, top - 20)
        assert window.screenshot().crop(plot) != fitted
        assert window.ask(HIGHLIGHTED) == -1, "a drag is no click"

        export(window, "Newick (.nwk)")
        exported = dendropy.Tree.get(path=window.kept("*.nwk"), schema="newick")
        assert len(exported.nodes()) == 1 + window.ask("len(sim.records['chronicle'].lineages)")

        window.key("t", "c")
        window.click_widget("##search")
        window.type("dynasty")
        left, top, _, _ = window.ask("widgets['Export']")
        window.click(left + 100, top + 55, button=3)  # the first entry
        ruler = next(e.lineage for e in sim.record(Chronicle).entries if e.kind == "dynasty")
        assert window.ask(HIGHLIGHTED) == ruler
        for kind, suffix in (("Markdown", "md"), ("Web page", "html")):
            export(window, f"{kind} (.{suffix})")
            assert tree[ruler].name in window.kept(f"*.{suffix}").read_text(encoding="utf-8")
        assert window.problems() == []


def test_a_newcomer_can_click_from_the_bar_to_a_card_a_life_a_chart_and_a_moment(tmp_path):
    sim = animalcule.load(HEATH, 1, {"claws_pay": 0.6, "novelty": 0.004}, threads=1)
    sim.step(201)
    sim.save(tmp_path / "a.world")
    mod, tree = Path(__file__).parents[1] / "heath.py", "sim.records['chronicle'].lineages"
    founder = next(iter(sim.record(Chronicle).lineages.values()))
    assert not founder.alive
    (preset := tmp_path / "a.toml").write_text('world="heath"\nsave="a.world"\nview.paused=true')
    with Window(tmp_path, "play", preset, "--mod", mod, "--threads", 1) as window:
        window.click_widget("leader")
        assert window.ask("sim.tick") == 201
        window.click_widget("rename")
        window.type("100% ## <b>\n")
        assert window.ask(f"{tree}[game.species].name") == "100% ## <b>"

        window.click_widget("Watch one")
        window.wait_for("'life' in game.open_panels and game.following")
        vole = window.ask("sim.selected")
        assert window.ask(f"sim['voles']['lineage'][sim['voles'].row_of({vole})] == game.species")
        ids, parents = window.ask("sim['voles']['id'], sim['voles']['life_story'][:, 0]")
        vole = int(min(set(ids) & set(parents)))
        window.ask(f"game.follow({vole})")
        window.click_widget("Child")
        assert (
            window.ask("sim['voles']['life_story'][sim['voles'].row_of(sim.selected), 0]") == vole
        )

        window.key("shift+c")
        kinds, last = window.ask("sim['voles']['lineage'], game.species")
        row = next(row for row, kind in enumerate(kinds) if kind != last)
        window.ask(f"game.follow({ids[row]})")
        window.settle()
        window.key("shift+c")
        window.wait_for(f"game.species == {kinds[row]}")  # and not the card that was last open

        window.key("shift+l", "F8")
        left, top, _, _ = window.ask("widgets['Open-endedness']")
        window.click(left + 34, top - 45)  # the bottom left of the stack
        assert window.ask("game.species") == founder.id
        window.click_widget("take up")
        window.key("F8", "shift+c", "ctrl+z")  # the undo empties the clipboard
        window.click(400, 300)
        assert window.ask("sim['voles']['claws'][-1]") == 3

        window.key("r", "n", "n", "n", "c")
        entry = window.ask("game.now.story[-1]")
        name = f"{entry[0]}.{entry[1]}.{entry[3]}"
        window.click_widget(f"moment.{name}")
        assert window.ask("sim.tick") == entry[0] + 1
        window.click_widget(f"chart.{name}")
        assert window.ask("'evolution' in game.open_panels and game.charted") == entry

        window.key("shift+b")
        assert window.ask("'leader' not in widgets")
        assert window.problems() == []
