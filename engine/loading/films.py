"""Opens the runs that a film file names."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from ..errors import within
from ..files.disk import read_toml, target_from, user_path
from ..files.presets import overlaid
from ..film.runs import Run
from ..film.shots import MAIN, FilmFile, is_film, read_film
from .opening import Opened
from .titles import title_of

Open = Callable[[str, int | None, Mapping[str, object]], Opened]


def film_file_at(target: str) -> FilmFile | None:
    path = user_path(target)
    if path.suffix.lower() != ".toml" or not os.path.isfile(path):
        return None
    table = read_toml(path)
    with within(f"{path}:"):
        return read_film(table) if is_film(table) else None


def run_of(opened: Opened, label: str = "") -> Run:
    is_files_name = opened.save and opened.title == opened.save.stem
    title = title_of(opened.sim) if is_files_name else opened.title
    return Run(opened.sim, title, opened.view, label)


def open_runs(
    film: FilmFile, path: Path, open_run: Open, seed: int | None, settings: Mapping[str, object]
) -> dict[str, Run]:
    """A run with no target of its own is the main one again, with the same seed.

    One that no shot shows is opened only to be checked.
    """
    main, runs = film.runs[MAIN], {}
    seed = main.seed if seed is None else seed
    shared = overlaid(main.params, settings)
    for name, source in film.runs.items():
        target = target_from(path.parent, source.target or main.target)
        with within(f"{path}:" if name == MAIN else f"{path}: in [runs.{name}],"):
            if name == MAIN:
                opened = open_run(target, seed, shared)
                seed = opened.sim.seed if opened.from_seed else seed
            else:
                params = overlaid({} if source.target else shared, source.params)
                opened = open_run(target, seed if source.seed is None else source.seed, params)
        if name == MAIN or any(name in shot.runs for shot in film.shots):
            runs[name] = run_of(opened, source.label)
    return runs
