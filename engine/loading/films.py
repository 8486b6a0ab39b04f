"""Opens the runs that a film file names."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from ..errors import within
from ..files.disk import read_toml, user_path
from ..film.runs import Run
from ..film.shots import MAIN, FilmFile, is_film, read_film
from ..naming import canonical
from .targets import Opened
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
    """A run with no target of its own is the main one again, with the same seed."""
    main, runs = film.runs[MAIN], {}
    seed = main.seed if seed is None else seed
    shared = {canonical(name): value for name, value in {**main.params, **settings}.items()}
    for name, source in film.runs.items():
        if name != MAIN and not any(name in shot.runs for shot in film.shots):
            continue
        target = source.target or main.target
        beside = path.parent / user_path(target)
        target = str(beside.absolute()) if beside.suffix and os.path.isfile(beside) else target
        own = {canonical(name): value for name, value in source.params.items()}
        params = shared if name == MAIN else own if source.target else shared | own
        with within(f"{path}:" if name == MAIN else f"{path}: in [runs.{name}],"):
            is_own_seed = name != MAIN and source.seed is not None
            opened = open_run(target, source.seed if is_own_seed else seed, params)
        if name == MAIN and opened.from_seed:
            seed = opened.sim.seed
        runs[name] = run_of(opened, source.label)
    return runs
