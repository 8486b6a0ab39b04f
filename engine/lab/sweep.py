"""`animalcule.sweep`. Importing it loads nothing else of the lab."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from typing import Any

from ..mods.inline import Mods


def sweep(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    output: str | os.PathLike[str] | None = None,
    *,
    mods: Mods = (),
    workers: int | None = None,
    threads: int = 1,
    scheduler: str | None = None,
) -> list[dict[str, Any]]:
    """Run a sweep file, or a dict of the same keys, and return rows for `pandas.DataFrame`.

    With an `output` folder it also writes the tables, plots and report there, and resumes if
    called again. A run that fails has the status "failed", and a missing value is NaN.
    `mods` are as `load` takes them. Raises InputError for any mistake.
    """
    from ..errors import InputError, log
    from ..files.disk import user_path
    from ..terminal.progress import progress
    from .plan import read_plan
    from .runner import Sweep

    plan = read_plan(experiment, mods)
    if (plan.design.save or plan.design.record) and output is None:
        raise InputError("saves, lives and records need an output folder to be kept in.")
    folder = user_path(tempfile.mkdtemp(prefix="animalcule-") if output is None else output)
    begun, results = Sweep(plan, folder, with_stills=output is not None), None
    try:
        with progress("Runs", len(plan.runs)) as show:
            results = begun.run(workers, threads, scheduler, show)
    finally:
        if output is None and results is None and begun.outcomes:
            advice = "the finished runs are in %s. Pass that as `output` to resume."
            log.warning(advice, folder)
        elif output is None:
            shutil.rmtree(folder, ignore_errors=True)
    if output is not None:
        from .report import write_report

        write_report(results)
    return results.rows()
