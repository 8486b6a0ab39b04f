import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from animalcule import Chronicle, SystemFailure
from animalcule.engine.mods.blame import explain

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = (DOCS / "modding.md").read_text(encoding="utf-8")
STEPS = re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)


@pytest.fixture
def up_to(tmp_path):
    def up_to(step, change=("", "")):
        path = tmp_path / "tutorial.py"
        path.write_text("\n\n".join(STEPS[:step]).replace(*change), encoding="utf-8")
        return path

    return up_to


def test_the_first_step_turns_every_agent(up_to, slime):
    sim, plain = slime(up_to(1)), slime()
    sim.step()
    plain.step()
    np.testing.assert_allclose(
        sim["agents"]["heading"] - plain["agents"]["heading"], 0.1, atol=1e-5
    )


def test_the_first_four_steps_do_what_they_say(up_to, slime):
    sim = slime(up_to(4))
    mites = sim["mites"]["position"].copy()
    sim.step()
    assert np.median(np.hypot(*(sim["mites"]["position"] - mites).T)) == pytest.approx(0.5, 1e-3)
    assert len(sim.field("trail")) == 1
    sim.step(120)
    assert 20 < sim.metrics()["tiredness"] < 60
    assert [entry.kind for entry in sim.record(Chronicle).entries] == ["march"]
    assert "Chronicle" in [panel.title for panel in sim.world.panels]
    assert len(sim.call(sim.world.overlays[-1]).position) == 200
    assert len(sim.call(sim.world.layers[-1]).position) == 20
    sim.apply("tool", name="refresh", x=32, y=24, radius=50)
    assert sim.metrics()["tiredness"] == 0


def test_the_tutorial_ends_with_mites_that_evolve_to_follow_trails(up_to, slime):
    sim = slime(up_to(len(STEPS)), agents=1000, width=160, height=96)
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


def test_the_quoted_error_is_the_real_one(up_to, slime):
    path = up_to(1, ("heading[i] +=", "heading[i + 1] +="))
    with pytest.raises(SystemFailure) as caught:
        slime(path).step()
    assert str(explain(caught.value)).replace(str(path), "/home/you/tutorial.py") in TUTORIAL


def test_the_reference_is_current():
    fresh = runpy.run_path(str(DOCS / "reference.py"))["reference"]()
    is_current = (DOCS / "reference.md").read_text(encoding="utf-8") == fresh
    assert is_current, "run: python docs/reference.py"


def test_the_reference_describes_a_constant_and_not_its_type():
    page = (DOCS / "reference.md").read_text(encoding="utf-8")
    assert "| `SYSTEMS` | In order." in page
