import pond
import pytest

import animalcule
from animalcule.engine.ecs import snapshot
from animalcule.engine.files.saves import read_save
from animalcule.engine.player import keeping


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))


def test_autosaves_rotate():
    sim = animalcule.load(pond.POND, seed=1)
    for _ in range(5):
        sim.step()
        keeping.autosave(snapshot.take(sim))
    assert [read_save(path).tick for path in keeping.autosaves("pond")] == [5, 4, 3]
