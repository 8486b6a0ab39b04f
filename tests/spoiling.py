"""Sound files and commands with one thing made wrong. Each must be refused, or do no harm."""

import collections
import contextlib
import copy
import csv
import datetime
import io
import json
import math
import warnings

import numpy as np
import tomli
import tomli_w

import animalcule
from animalcule import InputError
from animalcule.assets import ASSETS
from animalcule.engine.ecs import snapshot
from animalcule.engine.ecs.commands import Command, keywords_of
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.replays import Replay, write_replay
from animalcule.engine.files.saves import write_save
from animalcule.engine.lab.plan import read_plan
from animalcule.engine.mods.discovery import switched_off
from animalcule.engine.player.keys import Keymap, keys_file
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose, status_line
from animalcule.worlds.hive.organism import Organism
from animalcule.worlds.hive.organism_files import write_organism

NUMBERS = (-1, 0, 0.5, 7, 255, 1 << 31, (1 << 63) - 1, -(1 << 62), 10**30, 1e300, 1e-300, math.nan)
TEXTS = ("", "x", "1,5", "-inf", "~x.toml", "a\0.toml", "../" * 9, "é" * 5000, "{0!r}%s", "\ud800")
SHAPES = (None, True, [], [[]], {}, [1, 2, 3], {"x": None}, datetime.date(2020, 1, 1))
NONSENSE = (*NUMBERS, *TEXTS, *SHAPES)
_SPLINTERS = (b"\0", b"\xff", b'"', b"[", b"{", b",", b"\n", b"-", b"9" * 400, b"e99", b"\\", b"#")

SMALL = {
    "physarum": {"agents": 200, "width": 64, "height": 48},
    "arena": {"cells": 1500},
    "hive": {"width": 48, "height": 32, "brain_size": 8},
    "agents": {"width": 32, "height": 32, "agents": 8},
    "machines": {"width": 48, "height": 32, "food": 60},
}


def pick(choices, rng):
    return choices[rng.integers(len(choices))]


def spoilt_data(data, rng):
    """Replace, remove or double one value, at any depth."""
    if not isinstance(data, dict | list) or not data or rng.random() < 0.05:
        return pick(NUMBERS if type(data) in (int, float) and rng.integers(2) else NONSENSE, rng)
    key, spoilt = pick(list(data) if isinstance(data, dict) else range(len(data)), rng), data.copy()
    if (fate := rng.random()) < 0.05:
        del spoilt[key]
    elif fate < 0.1 and isinstance(data, list):
        spoilt.append(data[key])
    else:
        spoilt[key] = spoilt_data(data[key], rng)
    return spoilt


def spoilt_bytes(raw, rng):
    place = rng.integers(len(raw))
    rest = raw[place + rng.integers(3) :] if rng.integers(8) else b""
    return raw[:place] + pick(_SPLINTERS, rng) + rest


def spoilt_array(array, rng):
    """One value, or a whole slot, goes to the edge of its type or just outside the usual."""
    if rng.random() < 0.05:
        return (
            pick([array[1:], array[:0], array[..., None], array.astype(bytes), array[0, ...]], rng)
            if (array.size and not array.dtype.names)
            else np.zeros(3)
        )
    spoilt = array.copy()
    part = spoilt[pick(array.dtype.names, rng)] if array.dtype.names else spoilt
    part = part.view(np.uint8) if part.dtype == bool else part
    if part.size:
        edges = np.finfo(part.dtype) if part.dtype.kind == "f" else np.iinfo(part.dtype)
        usual = part.min().item(), part.max().item()
        value = pick([edges.min, edges.max, 0, -1, 1e9, *usual, usual[0] - 1, usual[1] + 1], rng)
        place = [rng.integers(length) for length in part.shape]
        place[0] = place[0] if rng.integers(2) else slice(None)
        part[tuple(place)] = min(max(value, edges.min), edges.max)
    return spoilt


class Tally(collections.Counter):
    """How the attempts ended. Anything but an InputError is a failure, a warning included."""

    def __init__(self):
        super().__init__()
        self.failures = []

    @contextlib.contextmanager
    def attempt(self, what):
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                yield
        except InputError as error:
            self["refused"] += 1
            if _hides_a_stray_index(error):
                self.failures.append((what, error))
            elif len(str(error)) > 3000:
                self.failures.append((what, ValueError(f"a long message: {error!s:.200}")))
        except Exception as error:
            self.failures.append((what, error))
        else:
            self["accepted"] += 1


def _hides_a_stray_index(error):
    """Only the tests' bounds checks caught it. A player's kernel would have gone on."""
    stray = isinstance(error, IndexError) and str(error) == "index is out of bounds"
    return stray or (error is not None and _hides_a_stray_index(error.__context__))


def _live_on(sim, folder):
    """What was let in must step, and save, and open again."""
    sim.step(3)
    sim.metrics()
    sim.save(folder / "again.world")
    try:
        animalcule.load(folder / "again.world")
    except InputError as error:
        raise AssertionError(f"its own save is refused: {error}") from None


def small(world, seed):
    return animalcule.load(world, seed=seed, set=SMALL.get(world))


# Saves and replays


def spoil_saves(world, seed, folder, tries):
    rng, sim, tally = np.random.default_rng(seed), small(world, seed), Tally()
    for command in (commands := sample_commands(sim)):
        with contextlib.suppress(InputError):
            sim.apply(command.name, **command.arguments)
    sim.step(pick([0, 30], rng))
    whole, path = snapshot.take(sim), folder / "spoilt.world"
    facts, names = json.loads(json.dumps(whole.facts)), rng.permutation(list(whole.arrays))
    for attempt in range(tries):
        if attempt % 3:
            name = names[attempt * 2 // 3 % len(names)]
            state = facts, whole.arrays | {name: spoilt_array(whole.arrays[name], rng)}
        else:
            name = pick([*facts, *["records"] * 10], rng)
            state = facts | {name: _as_json(spoilt_data(facts[name], rng))}, whole.arrays
        if not isinstance(state[0]["records"], dict):
            continue  # the writer looks into them
        write_save(snapshot.Snapshot(*state), path)
        with tally.attempt(f"{world} save, seed {seed}, attempt {attempt}: {name}"):
            loaded = animalcule.load(path)
            with np.errstate(all="ignore"):  # the largest float is finite, so it is let in
                _draw(loaded, rng)
                loaded.step(3)
                loaded.metrics()
                command = pick(commands, rng)
                with contextlib.suppress(InputError):
                    loaded.apply(command.name, **command.arguments)
                _draw(loaded, rng)
    return tally


def _draw(sim, rng):
    overlays = [pick(sim.world.overlays, rng).name]
    compose(sim, Camera(zoom=pick([1, 8], rng)), (160, 90), overlays, footer=status_line(sim))


def sample_commands(sim):
    """One sound use of each command, tool and action."""
    space, (main, *_) = sim.space, sim.tables.values()
    entity, middle = (
        int(main["id"][0]),
        [space.left + space.width / 2, space.top + space.height / 2],
    )
    x, y = map(float, middle)
    known = {
        "cell": entity,
        "setting": "branch",
        "value": 1,
        "code": "add i, 1",
        "energy": 60,
        "token": int(sim["tokens"]["id"][0]) if "tokens" in sim.tables else 0,
        "address": 3,
        "eater": "blue",
        "victim": "red",
        "factor": 0.5,
        "lineage": -1,
        "organism": _hunter(),
        "agent": _agents()["agents"][0],
        "blueprint": _blueprint(),
    }
    stroke = {"x": x, "y": y, "last": [x - 1, y], "radius": 2, "erase": False}
    listed = [
        ("select", {"entity": entity}),
        ("hold", {"forward": 1, "turn": -1, "action": True}),
        ("edit", {"entity": entity, "component": "position", "value": x, "slot": 0}),
        ("set", {"values": {sim.world.main_params[0]: sim.params[sim.world.main_params[0]]}}),
        *(
            (
                action.name,
                {key.name: known.get(key.name, 0) for key in keywords_of(action.function)},
            )
            for action in sim.world.actions
            if action.name not in ("delete_cell", "remove_tokens")
        ),
        *(("tool", {"name": tool.name} | stroke) for tool in sim.world.tools),
    ]
    return [Command(sim.tick, *command) for command in listed]


def spoil_replays(world, seed, folder, tries):
    rng, sim, tally = np.random.default_rng(seed), small(world, seed), Tally()
    start, path = json.loads(json.dumps(snapshot.take(sim).facts)), folder / "spoilt.replay"
    camera = Command(0, "(camera)", {"x": 1, "y": 2, "zoom": 3, "overlays": []})
    sound = [camera, *sample_commands(sim), Command(0, "restart", {})]
    sound.append(Command(0, "(check)", {"hash": "0"}))
    for attempt in range(tries):
        facts, commands = start, [list(command) for command in sound]
        if attempt % 6:
            which = rng.integers(len(commands))
            name, arguments = commands[which][1:]
            commands = [*commands[1:3], [0, name, spoilt_data(arguments, rng)], commands[-1]]
            commands[2] = commands[2] if rng.integers(8) else spoilt_data(commands[2], rng)
        else:
            name = pick(list(start), rng)
            facts, commands = start | {name: spoilt_data(start[name], rng)}, commands[-1:]
        write_replay(Replay(snapshot.Snapshot(_as_json(facts), {}), _as_json(commands), 3), path)
        with tally.attempt(f"{world} replay, seed {seed}, attempt {attempt}: {name}"):
            _live_on(animalcule.load(path), folder)
    return tally


def _as_json(data):
    return json.loads(json.dumps(data, default=str))


# Text files


def _blueprint():
    table = tomli.loads((ASSETS / "machines" / "dart.toml").read_text(encoding="utf-8"))
    table["cells"][0] |= {"memory": [1, 2], "energy": 100, "max_bonds": 6, "blocked": False}
    return table


def _agents():
    data = json.loads((ASSETS / "agents" / "evolved.agent").read_text(encoding="utf-8"))
    return data | {"agents": data["agents"][:1]}


def _hunter():
    cells = [("mouth", 0, 0), ("mover", 1, 0), ("eye", 0, 1), ("killer", -1, 0)]
    return {
        "c": 7,
        "r": 7,
        "lifetime": 3,
        "food_collected": 1,
        "damage": 0,
        "living": True,
        "rotation": 1,
        "direction": 2,
        "move_count": 1,
        "ignore_brain_for": 0,
        "species_name": "Hunter",
        "mutability": 5,
        "move_range": 4,
        "anatomy": {
            "cells": [
                {"loc_col": x, "loc_row": y, "state": {"name": kind}, "direction": 1}
                for kind, x, y in cells
            ]
        },
        "brain": {"decisions": {"food": 2, "killer": 1}},
    }


def _thinker():
    table = small("hive", 1)["organisms"]
    return write_organism(Organism.of(table, 0, name="Thinker"))


def _controls():
    sides = [[0, 1], [0, -1], [1, 0], [-1, 0]]
    numbers = {"foodProdProb": 5, "lifespanMultiplier": "100", "lookRange": 20, "maxOrganisms": -1}
    return numbers | {"instaKill": False, "edibleNeighbors": sides, "addProb": 33}


def _colony():
    grid = {"cols": 30, "rows": 20, "food": [{"c": 1, "r": 2}], "walls": [{"c": 3, "r": 2}]}
    return {"grid": grid, "organisms": [_hunter(), _hunter() | {"c": 15}], "controls": _controls()}


def _preset():
    view = {"overlays": ["network"], "paused": False, "pace": 60, "zoom": 1}
    return {
        "world": "physarum",
        "extends": "slime-wars",
        "title": "T",
        "description": "D",
        "mods": [],
        "params": {"agents": 100, "layout": "dual-stream", "speed": 1.5},
        "view": view,
        "bench": {"ticks": 3},
    }


def _sweep():
    return {
        "title": "T",
        "target": ["physarum/slime-wars"],
        "ticks": 10,
        "seeds": 2,
        "every": 5,
        "first_seed": 3,
        "stop": "overlap > 0.5",
        "stop_every": 2,
        "mods": [],
        "save": False,
        "plot": ["overlap"],
        "params": {"agents": 50},
        "sweep": {"speed": [1], "rival_weight": {"from": 0, "to": 1, "steps": 2}},
    }


def _opener(world=None):
    settings = {"agents": 2} if world == "agents" else {}
    return lambda path: _live_on(
        animalcule.load(path, seed=1, set=SMALL.get(world, {}) | settings), path.parent
    )


def _read_keys(_):
    if problems := Keymap.load(Catalogue()["physarum"]).problems:
        raise InputError(problems[0][:1000])


TEXT_FORMATS = {
    "preset": ("a.toml", _preset, _opener()),
    "blueprint": ("a.toml", _blueprint, _opener("machines")),
    "agent": ("a.agent", _agents, _opener("agents")),
    "classic organism": ("a.json", _hunter, _opener()),
    "neural organism": ("a.json", _thinker, _opener()),
    "Life Engine world": ("a.json", _colony, _opener()),
    "Life Engine controls": ("a.json", _controls, _opener("hive")),
    "sweep": ("a.toml", _sweep, read_plan),
    "keys": ("keys.toml", lambda: {"pause": "Ctrl+P", "overlay": {"network": "J"}}, _read_keys),
    "mod switches": ("mods.toml", lambda: {"off": ["wind"]}, lambda _: switched_off()),
}


def encoded(data, suffix):
    if isinstance(data, bytes):
        return data
    if suffix == ".csv":
        csv.writer(text := io.StringIO()).writerows(map(list, data))
        return text.getvalue().encode()
    if suffix == ".toml":
        return tomli_w.dumps(data).encode()
    return json.dumps(data, default=str).encode()


def spoil_text(kind, seed, folder, tries, formats=TEXT_FORMATS):
    """Keys and mod switches are written in the config folder, so set ANIMALCULE_HOME."""
    (name, sample, read), rng, tally = formats[kind], np.random.default_rng(seed), Tally()
    path, sound = (folder if name[:2] == "a." else keys_file().parent) / name, sample()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.write_bytes(whole := encoded(sound, path.suffix))
        read(path)
        for attempt in range(tries):
            raw = spoilt_bytes(whole, rng)
            if attempt % 4 and not isinstance(sound, bytes):
                with contextlib.suppress(TypeError, AttributeError, UnicodeError):  # not in TOML
                    raw = encoded(spoilt_data(copy.deepcopy(sound), rng), path.suffix)
            path.write_bytes(raw)
            with tally.attempt(f"{kind}, seed {seed}, attempt {attempt}"):
                read(path)
    finally:
        path.unlink()
    return tally
