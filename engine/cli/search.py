"""`animalcule search`: look for the best, or for the most varied."""

import threading
from pathlib import Path
from typing import Annotated

import typer

from ..naming import counted
from ..terminal.signals import INTERRUPTED, raise_on_ctrl_c
from ..terminal.streams import say
from . import options
from .sweep import SOME_FAILED, Check, Output, Scheduler, Threads, Workers


def search(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="What to look for.")],
    output: Output,
    workers: Workers = None,
    threads: Threads = 1,
    scheduler: Scheduler = None,
    check: Check = False,
    mods: options.Mods = None,
) -> None:
    """Search parameters or a creature's form. Given again, it resumes."""
    from ..files.disk import user_path
    from ..files.metrics_csv import write_csv
    from ..lab.finds import write_contact_sheet, write_finds
    from ..lab.intervals import interval
    from ..lab.runner import check_workers, runner_on
    from ..lab.search import Search
    from ..lab.search_file import Problem
    from ..terminal.progress import progress, status

    raise_on_ctrl_c()
    workers, threads = check_workers(workers, threads, scheduler)
    with status(f"Checking {file}"):
        problem = Problem(user_path(file), mods or ())
        begun = Search(problem, user_path(output))
    design = problem.design
    say(f"{begun.total:,} runs: {counted(design.rounds, 'round')} of {design.batch:,} candidates.")
    if check:
        return
    try:
        with runner_on(workers, scheduler, threading.Event()) as runner:
            with progress("Runs", begun.total) as show:
                finds = begun.run(runner, threads, show)
            rows = write_finds(begun, finds)
            with status("Drawing the contact sheet"):
                write_contact_sheet(begun, finds)
    except KeyboardInterrupt:
        say(f"Interrupted with {counted(begun.done, 'run')} done. The same command resumes.")
        raise typer.Exit(INTERRUPTED) from None
    finally:
        if begun.rounds:
            write_csv(begun.folder / "rounds.csv", begun.rounds)
    if problem.axes:
        say(f"It has filled {counted(len(finds), 'square')} of the map.")
    for row in [] if problem.axes else rows:
        line = f"{row['find']:8}{interval(row['score'], row['low'], row['high']) or 'missing'}"
        change = interval(row["change"], row["change_low"], row["change_high"])
        say(line if row["find"] == "start" or not change else f"{line}, a change of {change}")
    say(f"See {output / 'contact-sheet.png'}. The play column of finds.csv opens any find.")
    if begun.failed:
        say(f"{counted(begun.failed, 'run')} failed. The same command tries them again.")
        raise typer.Exit(SOME_FAILED)
