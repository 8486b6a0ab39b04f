"""Sound missions, films, searches, maps and creatures, each with what reads and uses it."""

import contextlib
import functools
import io
import json

from PIL import Image, ImageDraw

import animalcule
from animalcule import InputError
from animalcule.engine.files.bestiary import SHIPPED
from animalcule.engine.film.editing import Edit
from animalcule.engine.film.video import check_film, parse_size
from animalcule.engine.lab.search import Search
from animalcule.engine.lab.search_file import Problem
from animalcule.engine.loading.films import film_file_at, open_runs
from animalcule.engine.loading.targets import open_target

HIVE = {"width": 48, "height": 32}
NETTLE = (SHIPPED / "nettle.json").as_posix()
_LAST_FILMED_TICK, _MOST_FILMED_PIXELS = 300, 4_000_000
"""A sound film may ask for years of stepping."""


def mission():
    return {
        "mission": "A good year",
        "target": "hive/ancestor",
        "ticks": 6,
        "seed": 2,
        "level": 1,
        "every": 2,
        "brief": "Feed it.",
        "hints": ["Nearby."],
        "params": HIVE,
        "view": {"pace": 20, "overlays": ["age"]},
        "allowed": {"food": 10, "wall": {"length": 80, "radius": 2}, "food_production": True},
        "goals": [{"text": "Thrive", "when": "organisms >= 300 or side.weeds < 1", "hold": 2}],
        "failures": [{"text": "They all died.", "when": "organisms == 0", "at_end": False}],
        "creatures": [{"side": "weeds", "creature": NETTLE, "at": [[9, 9], [36, 20]], "tick": 1}],
        "commands": [
            {"tick": 2, "do": "set", "values": {"food_production": 1}},
            {"tick": 3, "do": "tool", "name": "kill", "x": 5, "y": 5, "last": [4, 4], "radius": 2},
            {"tick": 3, "do": "hold", "forward": 1},
            {"tick": 4, "do": "select", "entity": 0},
            {"tick": 4, "do": "edit", "entity": 0, "component": "position", "value": 9, "slot": 0},
            {"tick": 5, "do": "reseed", "seed": 4},
        ],
    }


def play(path, **options):
    sim = animalcule.load(path, threads=1, **options)
    for last in (None, [8, 8]) if sim.mission else ():
        with contextlib.suppress(InputError):
            sim.apply("tool", name="wall", x=12, y=8, last=last)
    sim.step(7)
    sim.save(again := path.with_name("again.world"))
    try:
        animalcule.load(again, threads=1)
    except InputError as error:
        raise AssertionError(f"its own save is refused: {error}") from None
    return sim.hash(), sim.mission and sim.mission.verdict


def film():
    keys = [{"zoom": 3}, {"at": 0.5, "centre": [20, 10], "zoom": 1}]
    return {
        "target": "hive/ancestor",
        "seed": 1,
        "size": "320x180",
        "fps": 5,
        "fade_out": 0.5,
        "params": HIVE,
        "runs": {"lean": {"label": "Lean", "seed": 2, "params": {"food_production": 1}}},
        "shots": [
            {"seconds": 1, "speed": 0.05, "title": "Who eats", "camera": keys, "ease": False},
            {"end": 20, "seconds": 1, "chart": "organisms", "fade": 0.5, "runs": ["main", "lean"]},
            {"start": 3, "seconds": 1, "follow": "leader", "card": True, "caption": "Close"},
            {"seconds": 1, "speed": 0, "tree": True, "overlays": ["age"], "news": True},
        ],
    }


def shoot(path):
    """The first frame of each shot, as far as pixels."""
    if (read := film_file_at(str(path))) is None:
        raise InputError("it is no film.")
    check_film(path.with_suffix(".mp4"), size := parse_size(read.size), read.fps)
    runs = open_runs(read, path, functools.partial(open_target, threads=1), None, {})
    edit = Edit.of(read.shots, runs, size, read.fps, read.fade_out)
    is_small = size[0] * size[1] <= _MOST_FILMED_PIXELS
    clips = [clip for clip in edit.clips if is_small and clip.span.start <= _LAST_FILMED_TICK]
    return size, [(clip.span, next(clip.scenes([0])).words) for clip in clips]


def search():
    return {
        "title": "T",
        "target": "hive/ancestor",
        "ticks": 30,
        "rounds": 2,
        "batch": 4,
        "seeds": 1,
        "final_seeds": 2,
        "first_seed": 3,
        "spread": 0.25,
        "score": "organisms - 0.5 * species",
        "stop": "organisms > 500",
        "params": HIVE,
        "vary": {"food_production": {"from": 1, "to": 10}, "look_range": {"from": 2, "to": 30}},
        "map": {"organisms": {"from": 0, "to": 40, "steps": 4}},
    }


def propose(path):
    """The first round's runs."""
    begun = Search(problem := Problem(path), path.with_name("finds"))
    return begun.total, [problem.job(one, 1).params for one in begun._scheduler.ask().clip(0, 1)]


def towns():
    rows = [("Zürich", 47.37, 8.54), ("Bern", 46.95, 7.45), ("Chur", 46.85, 9.53)]
    return [["name", "lat", "lon"], *map(list, rows)]


def plan():
    params = {"plan": "#####\n#F.9#\n#.#F#\n#####", "towns": "x,y\n1,2\n3,5", "maze_rooms": 0}
    return {"world": "physarum", "params": params | {"agents": 200, "width": 64, "height": 48}}


def picture(kind):
    draw = ImageDraw.Draw(image := Image.new("RGB", (60, 40), "white"))
    for box, colour in ((28, 0, 32, 28), "black"), ((5, 5, 9, 9), "red"), ((50, 5, 54, 9), "red"):
        draw.rectangle(box, colour)
    (exif := Image.Exif())[0x0112] = 6  # a photograph that lies on its side
    image.save(file := io.BytesIO(), kind, exif=exif)
    return file.getvalue()


def creature():
    return json.loads((SHIPPED / "labrys.creature").read_text(encoding="utf-8"))


def labelled_organism():
    return json.loads((SHIPPED / "nettle.json").read_text(encoding="utf-8"))


shelf = functools.cache(animalcule.bestiary)


def entrants(world):
    return [page.path for page in shelf().pages() if page.is_shipped and page.world == world][:2]


def keep(path):
    """Into the bestiary, under another name, and out again."""
    found, (page, is_new) = shelf().read(path), shelf().keep(path)
    if is_new:
        shelf().retire(shelf().rename(page, f"{page.name} II")).unlink()
    settings = {"arena": {"cells": 1500}, "hive": HIVE}[found.world]
    return found.label, play(path, seed=1, set=settings)


_open_map = functools.partial(play, seed=1, set={"agents": 200})
FORMATS = {
    "mission": ("a.toml", mission, play),
    "film": ("a.toml", film, shoot),
    "search": ("a.toml", search, propose),
    "towns": ("a.csv", towns, _open_map),
    "plan": ("a.toml", plan, functools.partial(play, seed=1)),
    "png": ("a.png", lambda: picture("PNG"), _open_map),
    "jpeg": ("a.jpg", lambda: picture("JPEG"), _open_map),
    "creature": ("a.creature", creature, keep),
    "labelled organism": ("a.json", labelled_organism, keep),
}
