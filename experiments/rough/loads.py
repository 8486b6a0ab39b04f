"""Work for the soak. Each yields a function that does a little, and says how much.

That is the rounds done, which for a simulation are ticks, and the population summed over them.
"""

import contextlib
import itertools
import shutil
import threading
import time

import tomli_w

import animalcule
from animalcule.engine.chronicle.clipboard import capture
from animalcule.engine.ecs.validation import validate
from animalcule.engine.lab.contest import Tournament
from animalcule.engine.lab.finds import write_finds
from animalcule.engine.lab.runner import runner_on
from animalcule.engine.lab.search import Search
from animalcule.engine.lab.search_file import Problem

from . import samples

_STRIDE_SECONDS = 0.1


def _stepper(sim):
    """Many ticks to a call, as the game and the commands step."""
    ticks = 1

    def advance():
        nonlocal ticks
        began, before, done = time.process_time(), sim.entity_ticks, ticks
        sim.step(ticks)
        ticks = ticks * 2 if time.process_time() - began < _STRIDE_SECONDS else -(-ticks // 2)
        return done, sim.entity_ticks - before

    return advance


@contextlib.contextmanager
def stepping(target, folder, threads):
    sim = animalcule.load(target, seed=1, threads=threads)
    yield _stepper(sim)
    validate(sim)
    sim.save(folder / "soaked.world")
    assert animalcule.load(folder / "soaked.world").hash() == sim.hash()


def mapping(name, folder, threads):
    (path := folder / name).write_bytes(
        b"x,y\n1,2\n9,4\n5,9\n" if name.endswith(".csv") else samples.picture("PNG")
    )
    return stepping(path, folder, threads)


@contextlib.contextmanager
def recording(world, folder, threads):
    sim = animalcule.load(world, seed=1, threads=threads)
    with (
        sim.recorder("lives", folder / "lives.parquet"),
        sim.recorder("events", folder / "events.csv"),
        sim.recorder(f"{next(iter(sim.tables))}: id", folder / "ids.csv", every=500),
    ):
        yield _stepper(sim)
    validate(sim)


@contextlib.contextmanager
def filming(world, folder, threads):
    sim = animalcule.load(world, seed=1, threads=threads)
    shots = itertools.cycle([{"news": True}, {"chart": sim.world.metrics[0].name, "zoom": 2}])

    def shoot():
        before = sim.tick, sim.entity_ticks
        for shot in itertools.islice(shots, 2):
            film.shot(seconds=0.2, speed=0.5, **shot)
        return sim.tick - before[0], sim.entity_ticks - before[1]

    with sim.film(folder / "film.mp4", (320, 180), fps=15) as film:
        yield shoot


@contextlib.contextmanager
def competing(world, _, threads):
    def match():
        Tournament(samples.entrants(world), [next(seeds)], [], 50, 2, None, None, threads).play()
        return 1, 1

    seeds = itertools.count(1)
    yield match


@contextlib.contextmanager
def collecting(world, _, threads):
    """Keep a creature, rename it, open a world with it, and let it go."""
    sim, shelf = animalcule.load(world, seed=1, threads=threads), samples.shelf()

    def collect():
        sim.step(10)
        if not len(sim[sim.world.creatures.table]):
            sim.restart()
        page, is_new = shelf.keep(capture(sim, len(sim[sim.world.creatures.table]) - 1))
        page = shelf.rename(page, "Soaked") if is_new else page
        animalcule.load(page.path, seed=1, threads=threads).step()
        if is_new:
            shutil.rmtree(shelf.retire(page).parent)
        return 1, 1

    yield collect


@contextlib.contextmanager
def searching(aim, folder, threads):
    """Whole searches, by one worker that outlives them."""
    design, seeds = samples.search(), itertools.count(1)
    design |= {} if aim == "map" else {"map": {}}

    def search():
        (path := folder / "a.toml").write_text(tomli_w.dumps(design | {"first_seed": next(seeds)}))
        begun = Search(Problem(path), folder / "finds")
        assert write_finds(begun, begun.run(runner, threads or 1, lambda _: None))
        assert not begun.failed
        shutil.rmtree(begun.folder)
        return begun.done, begun.done

    with runner_on(1, None, threading.Event()) as runner:
        yield search
