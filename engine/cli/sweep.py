"""`animalcule sweep`: run an experiment."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..naming import counted
from ..terminal.signals import INTERRUPTED, raise_on_ctrl_c
from ..terminal.streams import say, show_table
from . import options

if TYPE_CHECKING:
    from ..lab.results import Results

Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="Where the results go.")
]
Workers = Annotated[int | None, typer.Option(help="Runs at once. The default fills every core.")]
Threads = Annotated[int, typer.Option(help="Threads for each run.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Check = Annotated[bool, typer.Option("--check", help="Check the file; run nothing.")]

SOME_FAILED = 1
_MOST_LINES = 120


def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="What to run.")],
    output: Output,
    workers: Workers = None,
    threads: Threads = 1,
    scheduler: Scheduler = None,
    check: Check = False,
    mods: options.Mods = None,
) -> None:
    """Run an experiment over a grid of parameters and seeds. Given again, it resumes."""
    from ..files.disk import user_path
    from ..lab.plan import read_plan
    from ..lab.runner import Sweep, check_workers
    from ..terminal.progress import progress, status

    raise_on_ctrl_c()
    check_workers(workers, threads, scheduler)
    with status(f"Checking {file}"):
        plan = read_plan(file, mods or ())
        experiment = Sweep(plan, user_path(output), with_stills=True)
    total, done = len(plan.runs), len(experiment.outcomes)
    grid = f"{counted(len(plan.points), 'setting')} x {counted(len(plan.design.seeds), 'seed')}"
    runs = counted(total, "run")
    say(f"{runs}: {grid}." + (f" Already finished: {done:,}." if done else ""))
    if experiment.folder.in_first_format:
        say("An earlier Animalcule began this folder. Its runs are kept where they still hold.")
    if check:
        return
    try:
        with progress("Runs", total) as show:
            results = experiment.run(workers, threads, scheduler, show)
    except KeyboardInterrupt:
        done = sum(not outcome.error for outcome in experiment.outcomes.values())
        say(f"Interrupted with {done:,} of {runs} done. The same command resumes.")
        raise typer.Exit(INTERRUPTED) from None
    with status("Plotting"):
        from ..lab.plots import chosen_metrics
        from ..lab.report import write_report

        write_report(results)
    _print_summary(results, chosen_metrics(results))
    say(f"Open {output / 'report.html'}. The tables and plots are beside it.")
    if failures := results.failures:
        say(f"{len(failures):,} of {runs} failed. The same command tries them again.")
        raise typer.Exit(SOME_FAILED)


def _print_summary(results: "Results", metrics: list[str]) -> None:
    from ..lab.intervals import interval
    from ..lab.plan import spell

    axes = results.plan.axes
    names = [f"mean.{name}" for name in metrics] if results.plan.design.burn_in >= 0 else metrics
    shown = [row for row in results.summary() if row["metric"] in (*names, "tick", "stopped")]
    if not 0 < len(shown) <= _MOST_LINES:
        return
    compared = len(results.plan.points) > 1
    headings = ["metric", *axes, "n", "mean [95% interval]", *["change from first"] * compared]
    rows = []
    for row in shown:
        place = map(spell, list(row.values())[: len(axes)])
        mean = interval(row["mean"], row["low"], row["high"]) or "missing"
        change = interval(row["change"], row["change_low"], row["change_high"])
        rows.append([row["metric"], *place, str(row["n"]), mean, *[change] * compared])
    show_table(headings, rows)
