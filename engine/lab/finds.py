"""What a search writes: a file for each find, their table, and a contact sheet."""

import math
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from ..chronicle.creature import creatures_of
from ..files.creatures import write_creature
from ..files.disk import replacing
from ..files.metrics_csv import write_csv
from ..files.presets import write_preset
from ..film.offscreen import THUMBNAIL
from ..naming import label
from ..render.fonts import font_path
from ..render.portraits import portrait
from .intervals import mean_of
from .job import END
from .search import Search, Trial
from .stills import draw_still

_GROUND, _INK, _DIM = "#0b0e14", "#e8ecf4", "#8b95a7"
_GAP, _CAPTION, _HEADING = 8, 26, 64
_WIDEST = 2400


def write_finds(search: Search, finds: Mapping[str, Trial]) -> list[dict[str, Any]]:
    """Returns the rows of `finds.csv`. `change` is from the start, paired by seed."""
    problem, rows = search.problem, []
    for name, trial in finds.items():
        path, score = _write_find(search, name, trial), mean_of(trial.scores)
        row = {"find": name, "score": score.mean, "low": score.low, "high": score.high}
        if "start" in finds:
            change = mean_of(
                a - b for a, b in zip(trial.scores, finds["start"].scores, strict=True)
            )
            row |= {"change": change.mean, "change_low": change.low, "change_high": change.high}
        row |= {f"metric.{k}": v for k, v in zip(problem.axes, trial.measures, strict=True)}
        row |= {f"param.{k}": v for k, v in problem.settings(trial.numbers).items()}
        play = problem.plan.play_command(str(path.resolve()), "--seed", str(trial.seeds[0]))
        rows.append(row | {"play": play})
    write_csv(search.folder / "finds.csv", rows)
    return rows


def _write_find(search: Search, name: str, trial: Trial) -> Path:
    problem, world = search.problem, search.problem.world
    title = f"{problem.design.title} {name}".strip() if problem.axes else label(name)
    if problem.design.form:
        path = search.folder / "finds" / (name + creatures_of(world).suffix)
        return write_creature(problem.creature(trial.numbers, title), path, world)
    path = search.folder / "finds" / f"{name}.toml"
    write_preset(path, world, title, problem.job(trial.numbers, 0).params, [])
    return path


def write_contact_sheet(search: Search, finds: Mapping[str, Trial]) -> None:
    """A map's finds lie in their squares, with its first metric growing to the right."""
    problem, pictures = search.problem, _pictures(search, finds)
    places = {name: (k, 0) for k, name in enumerate(finds)}
    heading = (
        f"Mean of {problem.design.score.strip()}, over {problem.design.final_seeds} fresh seeds"
    )
    columns, lines = len(finds), 1
    if problem.axes:
        columns, lines, *_ = *(axis.steps for axis in problem.axes.values()), 1
        squares = {name: [*map(int, name.split("-")), 1] for name in finds}
        places = {name: (x - 1, lines - y) for name, (x, y, *_) in squares.items()}
        ways = zip(("Across", "Up"), problem.axes.items(), strict=False)
        heading = "    ".join(f"{way}: {name}, {a.start:g} to {a.end:g}" for way, (name, a) in ways)
    width, height = (THUMBNAIL[1],) * 2 if problem.design.form else THUMBNAIL
    scale = min(1, max(_WIDEST / (max(columns, lines) * width), 0.25))
    width, height = int(width * scale), int(height * scale)
    across, down = width + _GAP, height + _CAPTION + _GAP
    sheet = Image.new("RGB", (max(columns * across + _GAP, 640), lines * down + _HEADING), _GROUND)
    pen = ImageDraw.Draw(sheet)
    large, small = (ImageFont.truetype(font_path(), size) for size in (22, 15))
    pen.text((_GAP, _GAP), " ".join(problem.design.title.split()) or "Finds", _INK, large)
    pen.text((_GAP, 38), heading, _DIM, small)
    for name, picture in pictures.items():
        x, y = places[name][0] * across + _GAP, places[name][1] * down + _HEADING
        tile = picture.convert("RGBA").resize((width, height), Image.Resampling.LANCZOS)
        sheet.paste(tile, (x, y), tile)
        is_scored = problem.weights and math.isfinite(finds[name].score)
        caption = f"{name}   {finds[name].score:.4g}" if is_scored else name
        pen.text((x + width / 2, y + height + 4), caption, _INK, small, anchor="ma")
    with replacing(search.folder / "contact-sheet.png") as partial:
        sheet.save(partial, "PNG")


def _pictures(search: Search, finds: Mapping[str, Trial]) -> dict[str, Image.Image]:
    """A creature's portrait, or else the end of the find's first run, which is done again."""
    problem = search.problem
    if problem.design.form:
        genomes = {name: problem.creature(trial.numbers).genome for name, trial in finds.items()}
        return {name: portrait(problem.world, one, THUMBNAIL[1]) for name, one in genomes.items()}
    jobs = [problem.job(trial.numbers, trial.seeds[0]) for trial in finds.values()]
    paths = [search.path_of(job, ".jpg") for job in jobs]
    with tempfile.TemporaryDirectory(prefix="animalcule-", ignore_cleanup_errors=True) as folder:
        due = {
            k: replace(job, still=True, outbox=f"{folder}/{k}")
            for k, job in enumerate(jobs)
            if not paths[k].exists()
        }
        for k, outcome in search.carry_out(due):
            if END in outcome.files:
                draw_still(save := Path(due[k].outbox, END), problem.plan.mods, paths[k])
                save.unlink()
    pictures = {}
    for name, path in zip(finds, paths, strict=True):
        if path.exists():
            with Image.open(path) as picture:
                pictures[name] = picture.copy()
    return pictures
