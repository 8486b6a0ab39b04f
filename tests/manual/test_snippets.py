"""Each snippet of the manual is run, and does what its page says. `CHECKS` is at the end."""

import json
import pkgutil
import re
import runpy
import shutil
import tomllib
import zipfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from machines.rig import byte, holding
from manual.pages import PAGES, ROOT, blocks, commands
from manual.reader import bring_own_files, smaller, type_in

import animalcule
from animalcule import Chronicle, SystemFailure
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.folders import config_folder
from animalcule.engine.mods.blame import explain
from animalcule.engine.player.keys import Keymap

SNIPPETS = defaultdict(list)
for block in (block for page in PAGES for block in blocks(page) if block.language != "sh"):
    SNIPPETS[block.place].append(block)
STEPS = [block.text for block in blocks("docs/modding.md") if block.language == "python"]
IMPORTS = SNIPPETS["docs/library.md#the-library"][0].text
SMALL = {"agents": 200, "width": 64, "height": 48}


def saved(*texts, name="mine.py"):
    Path(name).write_text("\n\n".join(texts), "utf-8")
    return Path(name).resolve()


def slime(*mods, **settings):
    return animalcule.load("physarum", seed=1, set=SMALL | settings, mods=mods, threads=1)


def program(block):
    runpy.run_path(str(saved(smaller(block.text))))


def given_to(line):
    def check(block):
        type_in(f"animalcule {line.format(block.file)}")

    return check


def film(block):
    """The page's command records it."""
    assert f"animalcule record {block.file} -o film.mp4" in commands("docs/recording.md")


def newick(block):
    type_in("animalcule run hive --ticks 100 --phylogeny tree.nwk")
    program(block)


def keys(block):
    config_folder().mkdir(parents=True, exist_ok=True)
    shutil.copy(block.file, config_folder())
    keymap = Keymap.load(Catalogue()["physarum"])
    assert (keymap.command_for("Ctrl+P"), keymap.key_for("restart")) == ("pause", None)
    assert (keymap.key_for("overlay.ink"), keymap.problems) == ("K", [])


def counter(block):
    sim = holding(tomllib.loads(block.text))
    sim.step(10)
    assert byte(sim, "i") == 105


def veering(_):
    sim, plain = slime(saved(STEPS[0])), slime()
    sim.step()
    plain.step()
    turned = sim["agents"]["heading"] - plain["agents"]["heading"]
    np.testing.assert_allclose(turned, 0.1, atol=1e-5)


def tiring(_):
    sim = slime(saved(*STEPS[:2]))
    sim.step(100)
    assert sim["agents"]["fatigue"].min() < 5 < sim["agents"]["fatigue"].mean() < 60


def charting(_):
    sim = slime(saved(*STEPS[:3]))
    sim.step(121)
    assert 20 < sim.metrics()["tiredness"] < 60
    assert [entry.kind for entry in sim.record(Chronicle).entries] == ["march"]
    assert "Chronicle" in [panel.title for panel in sim.world.panels]
    assert len(sim.call(sim.world.overlays[-1]).position) == 200
    sim.apply("tool", name="refresh", x=32, y=24, radius=50)
    assert sim.metrics()["tiredness"] == 0


def borrowing(_):
    sim = slime(saved(*STEPS[:4]))
    mites = sim["mites"]["position"].copy()
    sim.step()
    assert np.median(np.hypot(*(sim["mites"]["position"] - mites).T)) == pytest.approx(0.5, 1e-3)
    assert len(sim.field("trail")) == 1
    assert len(sim.call(sim.world.layers[-1]).position) == 20


def evolving(_):
    sim = slime(saved(*STEPS, name="tutorial.py"), agents=1000, width=160, height=96)
    sim.step(2000)
    assert sim.metrics()["mites_generation"] > 5
    assert sim.deaths("mites")["starved"] > 100
    assert sim.metrics()["reach_gene.deviation"] > 0
    assert {"Brain", "Family tree"} <= {panel.title for panel in sim.world.panels}

    def trail_underfoot(forget):
        twin = sim.copy()
        if forget:
            twin["mites"]["wits"][:] = 0
        twin.step(40)
        x, y = twin["mites"]["position"].astype(int).T
        return twin.field("trail")[0, y, x].mean()

    assert trail_underfoot(forget=False) > 1.15 * trail_underfoot(forget=True)


def quoted_error(block):
    path = saved(STEPS[0].replace("heading[i] +=", "heading[i + 1] +="), name="tutorial.py")
    with pytest.raises(SystemFailure) as caught:
        slime(path).step()
    said = str(explain(caught.value)).replace(str(path), "/home/you/tutorial.py")
    assert block.text == f"error: {said}\n"


def manifest(block):
    Path("presets").mkdir()
    saved('world = "physarum"\nparams.agents = 7', name="presets/gale.toml")
    sim = animalcule.load("physarum/gale", mods=[saved(block.text)])
    storm = sim.world.experiments[-1]
    sim.set(**storm.params)
    assert (len(sim["agents"]), storm.preset) == (7, "gale")
    assert "downwind" in sim.world.notes


def gene(block):
    sim = slime(saved(IMPORTS, block.text))
    assert (sim["agents"]["size"] == 3).all()
    assert (sim.params["size_mutation_rate"], sim.params["size_mutation_step"]) == (0.2, 0.2)
    assert {"size_gene", "agents_generation"} <= {metric.name for metric in sim.world.metrics}
    assert "size-gene" in [overlay.name for overlay in sim.world.overlays]


def brain(block):
    sim = slime(saved(IMPORTS, block.text))
    sim.step(2)
    assert sim["agents"]["wheels"].std() > 0.1


def creatures(block):
    sim = animalcule.load("meadow", seed=1, mods=[saved(IMPORTS, block.text)], threads=1)
    genome = sim.world.creatures.capture(sim, 0)
    assert len(animalcule.species.portrait(sim.world, genome, 48).getcolors(48**2)) > 4


def crowds(block):
    sim = slime(saved(IMPORTS, block.text), agents=501)
    sim.step(201)
    told = [entry.text for entry in sim.record(Chronicle).entries if entry.kind == "crowd"]
    assert told == ["There are 501 of them now."]


def branching(block):
    meadow = SNIPPETS["docs/library.md#creatures"][0].text
    listed = meadow.replace("systems=[]", "systems=[branch_off]")
    sim = animalcule.load("meadow", seed=1, mods=[saved(IMPORTS, block.text, listed)], threads=1)
    sim["fireflies"]["births"][0] = 1
    sim.step()
    parent, child = sim["fireflies"]["id"][[0, -1]]
    assert sim.record(Chronicle).lineages[child].parent == parent


def wandering(block):
    sim = slime(saved(IMPORTS, block.text, 'MOD = ac.Mod(disable=["walk", "sort_agents"])'))
    before = sim["agents"]["position"].copy()
    sim.step()
    assert np.median(abs(sim["agents"]["position"] - before).max(axis=1)) == pytest.approx(
        1, abs=0.5
    )


def law(block):
    attraction = runpy.run_path(saved(block.text))["attraction"]
    assert attraction(0.25, 1) < 0 < attraction(0.75, 1) == -attraction(0.75, -1)


def season(block):
    sim = slime(saved(IMPORTS, block.text))
    sim.step(500)
    assert abs(sim.varied["speed"] / sim.params["speed"] - 1) == pytest.approx(0.5, abs=0.01)


def disasters(block):
    sim = animalcule.load("hive", seed=1, mods=[saved(IMPORTS, block.text)], threads=1)
    usual = sim.params["food_production"]
    sim.apply("tool", name="comet", x=50, y=50)
    sim.apply("heat_wave")
    assert sim.deaths("organisms")["a comet"] > 0
    assert sim.params["food_production"] == 3 * usual


def migration(migrating, warning):
    old = slime(saved('import animalcule as ac\nclass Slip(ac.Component, on="agents"): ...'))
    old["agents"]["slip"][:] = 3
    old.save("old.world")
    sim = animalcule.load("old.world", mods=[saved(migrating.text)])
    assert (sim["agents"]["drift"] == (3, 0)).all()

    bring_own_files("game.replay")
    with zipfile.ZipFile("game.replay") as file:
        members = {name: file.read(name) for name in file.namelist()}
    facts = json.loads(members["manifest.json"])
    facts["made_with"]["animalcule"], facts["start"]["params"]["speed"] = "0.0.1", 2
    with zipfile.ZipFile("game.replay", "w") as file:
        for name, data in (members | {"manifest.json": json.dumps(facts)}).items():
            file.writestr(name, data)
    with mock.patch("logging.Logger.warning") as warn:
        animalcule.load("game.replay").step(4)
    form, *values = warn.call_args.args
    said = (re.sub(r"\d+", "0", text).split() for text in (form % tuple(values), warning.text))
    assert ["warning:", *next(said)] == next(said)


def senses(block):
    sim = animalcule.load("agents", 1, {"agents": 5}, [saved(block.text)], threads=1)
    genome = sim.world.creatures.capture(sim, 0)
    genome["wiring"].append(["sense seniority", "action rest", 2])
    sim.apply("carry", agent=genome)
    sim.apply("tool", name="place", x=100, y=100)
    sim["agents"]["age"][-1] = 2500
    sim.step()
    assert sim["agents"]["rest"][-1] == pytest.approx(0.5)


def roots(block, command):
    """Uncompiled, since a new cell has all of the organisms' turns compiled again."""
    line = "run hive --no-jit --json --seed 1 --ticks 3 --set width=60 --set height=40 --mod"
    report = json.loads(command(*line.split(), saved(block.text), fresh=True).stdout)
    assert report["metrics"]["anatomy.root"] > 0


def plan(block):
    sim = animalcule.load(saved(block.text, name="plan.toml"), seed=1, threads=1)
    assert sim.params["plan"].count("F") == 2
    sim.step()


def layers(block):
    recipe = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    order = recipe["tool"]["importlinter"]["contracts"][0]["layers"]
    folders = [n for n in re.findall(r"\w+", " ".join(order)) if (ROOT / "engine" / n).is_dir()]
    assert re.findall(r"│ (\w+)/ ", block.text.partition("╞")[2]) == folders


def new_world(_recipe, _preset, _entry_point):
    sim = animalcule.load("moths", seed=1, threads=1)
    assert len(sim["moths"]) == 1000
    assert len(sim.image((160, 90)).getcolors(160 * 90)) > 2


def new_system(_, test):
    runpy.run_path(test.file)["test_moths_gather_at_the_lamp"]()


def new_panel(_, press):
    sim = animalcule.load("moths", seed=1, threads=1)
    panel = pkgutil.resolve_name(sim.world.panels[0].source)()
    press(panel, sim, sim, "Switch")
    assert sim.params["lure"] == 0


CHECKS = {
    "README.md#animalcule": program,
    "docs/architecture.md#the-layers": layers,
    "docs/cell-code.md#blueprints": counter,
    "docs/chronicle.md#export": newick,
    "docs/contributing.md#add-a-world": new_world,
    "docs/contributing.md#add-a-system": new_system,
    "docs/contributing.md#add-a-panel": new_panel,
    "docs/formats.md#presets": given_to("run {}"),
    "docs/formats.md#in-a-later-version-or-on-another-computer": migration,
    "docs/lab.md#the-lab": given_to("sweep {} -o out --check"),  # the page's command runs it
    "docs/lab.md#interventions": given_to("sweep {} -o out"),
    "docs/lab.md#large-spaces": given_to("sweep {} -o out"),
    "docs/lab.md#from-python": program,
    "docs/lab.md#mods-in-a-notebook": program,
    "docs/library.md#the-library": program,
    "docs/library.md#genes": gene,
    "docs/library.md#brains": brain,
    "docs/library.md#creatures": creatures,
    "docs/library.md#the-chronicle": crowds,
    "docs/library.md#lineages": branching,
    "docs/library.md#the-grid": wandering,
    "docs/library.md#forces": law,
    "docs/library.md#seasons": season,
    "docs/library.md#disasters": disasters,
    "docs/missions.md#write-your-own": given_to("run {}"),
    "docs/modding.md#1-a-system": veering,
    "docs/modding.md#2-state-of-your-own": tiring,
    "docs/modding.md#3-a-chart-an-overlay-a-tool-and-a-story": charting,
    "docs/modding.md#4-replace-disable-and-borrow": borrowing,
    "docs/modding.md#5-a-creature-that-evolves": evolving,
    "docs/modding.md#mistakes": quoted_error,
    "docs/modding.md#presets-panels-and-other-files": manifest,
    "docs/playing.md#keys": keys,
    "docs/recording.md#film-files": film,
    "docs/recording.md#from-python": program,
    "docs/running.md#from-python": program,
    "docs/running.md#records": program,
    "docs/search.md#the-file": given_to("search {} -o out"),
    "docs/worlds/agents.md#new-senses-and-actions": senses,
    "docs/worlds/hive.md#a-new-kind-of-cell": roots,
    "docs/worlds/physarum.md#food-walls-and-light": plan,
}
"""By page and heading. Each is given all the blocks there, and then any fixture that it names."""


@pytest.mark.parametrize("where", {**SNIPPETS, **CHECKS})
def test_a_snippet_does_what_its_page_says(where, follow, request):
    assert where in CHECKS, "this snippet needs a row in CHECKS"
    check = CHECKS[where]
    names = check.__code__.co_varnames[: check.__code__.co_argcount]
    fixtures = {n: request.getfixturevalue(n) for n in names if n in ("command", "press")}
    follow(where.partition("#")[0])
    check(*SNIPPETS[where], **fixtures)
