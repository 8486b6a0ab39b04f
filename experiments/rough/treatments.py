"""Rough treatment of missions, contests and recorders, and of the ways to take the same ticks."""

import contextlib
import functools
import json
import pickle

import abuse
import numpy as np
import spoiling
from spoiling import NONSENSE, NUMBERS, SMALL, TEXTS, Tally, pick

import animalcule
from animalcule import InputError
from animalcule.engine.ecs import snapshot
from animalcule.engine.ecs.params import Effect
from animalcule.engine.ecs.validation import validate
from animalcule.engine.files.saves import write_save
from animalcule.engine.lab.contest import Tournament
from animalcule.engine.missions.files import mission_paths

from .samples import entrants

_ROUNDS = 12


def _once(play):
    """One game, in which even a refusal is a failure."""

    def treat(world, seed, folder, _):
        tally = Tally()
        try:
            tally["commands"] = play(world, np.random.default_rng(seed), seed, folder)
        except Exception as error:
            tally.failures.append((f"{world}, seed {seed}", error))
        return tally

    return treat


@_once
def play_wildly(world, _, seed, folder):
    return len(abuse.play_wildly(world, seed, folder))


@_once
def play_twins(world, rng, seed, folder):
    return _twins(spoiling.small(world, seed), rng, folder)


@_once
def play_mission(world, rng, seed, folder):
    missions = sorted(mission_paths(animalcule.load(world, set=SMALL.get(world)).world))
    return _twins(animalcule.load(missions[seed % len(missions)]), rng, folder)


def _twins(sim, rng, folder):
    """One takes many ticks at once. The other is recorded, copied, and stepped one at a time."""
    twin, count = sim.copy(), 0
    for _ in range(_ROUNDS):
        commands, ticks = [_any_command(sim, rng) for _ in range(3)], pick([1, 2, 7, 30], rng)
        twin.threads = pick([1, 2], rng)
        with contextlib.ExitStack() as stack:
            subjects = ["lives", "events", *sim.tables] if rng.integers(2) else []
            recorders = {what: stack.enter_context(twin.recorder(what)) for what in subjects}
            for each in (sim, twin):
                for name, arguments in commands:
                    with contextlib.suppress(InputError):
                        each.apply(name, **arguments)
            sim.step(ticks)
            for _ in range(ticks):
                twin.step()
        found = list(_differences(_outcome(sim), _outcome(twin)))
        assert not found, f"{found[:3]} at tick {sim.tick}, after {commands!r:.600}"
        if recorders:
            lives = recorders["lives"].to_dict()
            for table in set(lives["table"].tolist()):
                alive = lives["id"][lives["alive"] & (lives["table"] == table)]
                assert sorted(alive) == sorted(sim[table]["id"]), f"the lives of {table}"
        validate(sim)
        twin, count = _reopened(twin, rng, folder), count + len(commands)
    return count


def _any_command(sim, rng):
    space, table = sim.space, pick(list(sim.tables.values()), rng)
    x, y = (rng.random(2) * space[:2] + (space.left, space.top)).tolist()
    entity = int(pick(table["id"], rng)) if len(table) and rng.integers(3) else -1
    live = pick([p for p in sim.world.parameters.values() if p.effect is Effect.LIVE], rng)
    tool = {"name": pick(sim.world.tools, rng).name, "x": x, "y": y, "erase": rng.random() < 0.3}
    edit = {"entity": entity, "component": pick(list(table), rng), "value": pick([0, 1, 7], rng)}
    commands = [
        *[("tool", tool), ("edit", edit), ("select", {"entity": entity})] * 3,
        ("hold", {"forward": rng.integers(-1, 2), "turn": 1, "action": rng.random() < 0.5}),
        ("set", {"values": {live.name: abuse.extreme(live, rng)}}),
        ("reseed", {"seed": rng.integers(99)}),
        (pick([*(button.name for button in sim.world.buttons), "restart"], rng), {}),
    ]
    return pick(commands, rng)


def _outcome(sim):
    for kind in sim.world.record_kinds:
        sim.record(kind)  # each is made when it is first asked for
    facts = snapshot.take(sim, copy=False).facts
    data = facts["records"] | {"hash": sim.hash(), "totals": facts["event_totals"]}
    return json.loads(json.dumps(data), parse_constant=str)


def _differences(ours, theirs, place=""):
    if isinstance(ours, list) and isinstance(theirs, list):
        ours, theirs = dict(enumerate(ours)), dict(enumerate(theirs))
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in ours | theirs:
            yield from _differences(ours.get(key), theirs.get(key), f"{place}/{key}")
    elif ours != theirs:
        yield f"{place} is {ours!r:.200} or {theirs!r:.200}"


def _reopened(sim, rng, folder):
    if (way := rng.integers(4)) < 3:
        return [lambda: sim, sim.copy, lambda: pickle.loads(pickle.dumps(sim))][way]()
    sim.save(folder / "twin.world")
    return animalcule.load(folder / "twin.world")


def spoil_contests(world, seed, folder, tries):
    """Its arguments, and then its record in a save."""
    rng, tally = np.random.default_rng(seed), Tally()
    sound = {"seeds": [seed], "ticks": 3, "copies": 1, "set": {}, "target": None, "threads": 1}
    sound["set"] = {"arena": {"cells": 1500}}.get(world, {})
    for attempt in range(tries // 5):
        name, value = (
            pick(["seeds", "ticks", "copies", "threads", "target"], rng),
            pick(NUMBERS, rng),
        )
        value = pick([*TEXTS, "physarum", world], rng) if name == "target" else value
        is_long = name != "target" and value in (7, 255)
        with tally.attempt(
            f"{world} contest, seed {seed}, attempt {attempt}: {name}={value!r:.40}"
        ):
            animalcule.contest(entrants(world), **sound | {name: 2 if is_long else value})
    begun = Tournament(entrants(world), [seed], [], 9, 1, sound["set"], None, 1)
    return _spoil_record(begun.open(begun.match, seed), "contest", rng, folder, tries // 2, tally)


def spoil_mission_saves(world, seed, folder, tries):
    missions = sorted(mission_paths(spoiling.small(world, seed).world))
    sim, rng = animalcule.load(missions[seed % len(missions)]), np.random.default_rng(seed)
    return _spoil_record(sim, sim.referee.name, rng, folder, tries // 2, Tally())


def _spoil_record(sim, name, rng, folder, tries, tally):
    whole, path = snapshot.take(sim), folder / "spoilt.world"
    facts = json.loads(json.dumps(whole.facts))
    for attempt in range(tries):
        spoilt = json.loads(
            json.dumps(spoiling.spoilt_data(facts["records"][name], rng), default=str)
        )
        records = facts["records"] | {name: spoilt}
        write_save(snapshot.Snapshot(facts | {"records": records}, whole.arrays), path)
        with tally.attempt(f"{sim.world.name} save, attempt {attempt}: {name}"):
            (loaded := animalcule.load(path, threads=1)).step(10)
            command, arguments = _any_command(loaded, rng)
            for act in (functools.partial(loaded.apply, command, **arguments), loaded.restart):
                with contextlib.suppress(InputError):
                    act()
    return tally


def spoil_recorders(world, seed, folder, tries):
    rng, sim, tally = np.random.default_rng(seed), spoiling.small(world, seed), Tally()
    table = next(iter(sim.tables.values()))
    subjects = ["lives", f"lives.{table.name}", "events", f"{table.name}: {', '.join(table)}"]
    for attempt in range(tries):
        what, name, every = pick(subjects, rng), pick(["r.csv", "r.parquet", None], rng), 1
        match rng.integers(4):
            case 0:
                what = spoiling.spoilt_bytes(what.encode(), rng).decode(errors="replace")
            case 1:
                name = pick([text[:200] for text in TEXTS if ".." not in text], rng) + ".csv"
            case 2:
                every = pick(NONSENSE, rng)
        given = f"{what!r:.60}, {name!r:.40}, {every!r:.40}"
        with (
            tally.attempt(f"{world} recorder, seed {seed}, attempt {attempt}: {given}"),
            sim.recorder(what, name and folder / name, every),
        ):
            command, arguments = _any_command(sim, rng)
            with contextlib.suppress(InputError):
                sim.apply(command, **arguments)
            sim.step(2)
        assert not sim.observers
    return tally
