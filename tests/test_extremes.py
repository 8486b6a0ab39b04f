"""Whatever the checks let into a world's state, its kernels can run on."""

import numpy as np
import pytest

import animalcule
from animalcule.engine.ecs import snapshot
from animalcule.engine.ecs.components import ON_DEMAND
from animalcule.engine.ecs.validation import validate

SMALL = {
    "agents": {"width": 16, "height": 16, "agents": 12},
    "arena": {"cells": 200, "parents": 3},
    "machines": {"width": 24, "height": 24, "food": 60, "max_cells": 500, "radiation": 0.001},
    "physarum": {"width": 24, "height": 24, "agents": 50},
}


def every_array(sim):
    for table in sim.tables.values():
        for kind in table.columns:
            if kind not in ON_DEMAND:
                yield f"{table.name}.{kind.name}", kind, table.values(kind)
    for kind, values in sim.layout.store.fields.items():
        yield kind.name, kind, values


def extremes(kind, dtype):
    if kind.link:
        return [-1, 0]
    if dtype.kind == "b":
        return [False, True]
    if dtype.kind == "f":
        return [*(kind.bounds() or (-1e15, 1e15)), 0]
    return kind.bounds() or [np.iinfo(dtype).min, np.iinfo(dtype).max]


@pytest.mark.parametrize("name", SMALL)
def test_a_value_at_its_limit_is_refused_or_harmless(name):
    sim, rng = animalcule.load(name, seed=1, set=SMALL[name], threads=1), np.random.default_rng(1)
    sim.step(14)
    if name == "agents":
        sim["corpses"].spawn(2, position=(100, 100))
    start, failures, ran = snapshot.take(sim), [], 0
    trials = [
        (label, part, value)
        for label, kind, values in every_array(sim)
        for part in values.dtype.names or [None]
        for value in extremes(kind, values.dtype[part] if part else values.dtype)
    ]
    for label, part, value in trials:
        snapshot.restore(sim, start)
        values = next(values for known, _, values in every_array(sim) if known == label)
        values = values[part] if part else values
        values[rng.random(values.shape) < 0.7] = value
        try:
            validate(sim)
        except ValueError:
            continue
        ran += 1
        try:
            for _ in range(3):
                sim.step()
                validate(sim)
            with np.errstate(over="raise"):
                sim.metrics()
        except (ValueError, FloatingPointError, animalcule.SystemFailure) as error:
            failures.append(f"{label} {part} = {value}: {error}")
    assert not failures, "\n".join(failures)
    assert ran > len(trials) / 2


@pytest.mark.parametrize("name", SMALL)
def test_a_table_with_no_rows_is_stepped_and_sorted(name):
    for table in animalcule.load(name, seed=1, set=SMALL[name], threads=1).tables:
        sim = animalcule.load(name, seed=1, set=SMALL[name], threads=1)
        for _ in range(2):  # a machine's cell may leave something behind
            sim[table].kill(np.arange(len(sim[table])))
        assert len(sim[table]) == 0
        sim[table].reorder(np.arange(0))
        sim.step(3)
        validate(sim)
