"""A sweep's output folder. Each finished run has a file of its own, so a sweep can resume."""

import base64
import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.disk import check_writable, read_json, replacing, write_text
from .job import Outcome, to_json
from .plan import Plan

_OURS = ("results.csv", "series.csv", "summary.csv", "runs", "saves", "plots")


class Folder:
    def __init__(self, path: Path, plan: Plan) -> None:
        """Raises InputError, having changed nothing, if the folder holds other results."""
        self.path = path
        self._manifest, self._identity = path / "sweep.json", _identity(plan)
        if path.is_file():
            raise InputError(f"{path} is a file. Name a folder for the results.")
        if self._manifest.exists():
            theirs = read_json(self._manifest)
            theirs = theirs if isinstance(theirs, dict) else {}
            differing = [key for key, ours in self._identity.items() if theirs.get(key) != ours]
            if differing:
                raise InputError(
                    f"{path} holds the results of a different sweep: its {differing[0]} is not "
                    "the same. Choose another folder, or delete that one."
                )
        elif taken := [name for name in _OURS if (path / name).exists()]:
            raise InputError(f"{path} has a {taken[0]} of unknown origin. Choose another folder.")

    def claim(self) -> None:
        check_writable(self.path / "results.csv")
        write_text(self._manifest, json.dumps(self._identity, indent=1) + "\n")

    def save_path(self, number: int) -> Path:
        return self.path / "saves" / f"{number}.world"

    def _run_path(self, number: int) -> Path:
        return self.path / "runs" / f"{number}.json"

    def keep(self, number: int, outcome: Outcome) -> Outcome:
        """Write a run down, and return what is worth holding in memory."""
        if outcome.save:
            with replacing(self.save_path(number)) as partial:
                partial.write_bytes(base64.b64decode(outcome.save))
        outcome = replace(outcome, save="")
        if not outcome.error:
            text = to_json(outcome)
            write_text(self._run_path(number), f'{{"digest": "{_digest(text)}", "run": {text}}}\n')
        return outcome

    def finished(self, number: int) -> Outcome | None:
        """A run whose file is missing or damaged is simply done again."""
        try:
            kept = read_json(self._run_path(number))
            outcome = Outcome(**kept["run"])
            return outcome if kept["digest"] == _digest(to_json(outcome)) else None
        except (InputError, TypeError, KeyError):
            return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _identity(plan: Plan) -> dict[str, Any]:
    """All that decides the results, and so not the title, the plots or the place of the files."""
    job = plan.points[0].job
    return {
        "format": "animalcule sweep 1",
        "Animalcule version": job.version,
        "target": list(dict.fromkeys(f"{p.job.world}/{p.job.preset or ''}" for p in plan.points)),
        "grid": [list(map(list, point.place.items())) for point in plan.points],
        "list of seeds": plan.design.seeds,
        "number of ticks": job.ticks,
        "sampling": job.every,
        "stop condition": [job.stop, job.stop_every],
        "choice to save": job.save,
        "code of mods": [[name, _digest(source)] for name, source, _ in job.mods],
        "set of parameters": [
            _digest(json.dumps([point.job.params, point.job.scene], sort_keys=True))
            for point in plan.points
        ],
    }
