"""A sweep's output folder. Each finished run has a file of its own, so a sweep can resume."""

import contextlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.disk import attempting, check_writable, copy_file, put_in_place, read_json, write_text
from ..files.inputs import NO_FILE, digest, digest_of
from .file_mirror import senders_path
from .job import END, REPLAY, Outcome, start_name
from .migration import has_same_settings
from .plan import Plan

_OURS: tuple[str, ...] = ("results.csv", "series.csv", "summary.csv", "runs", "saves", "plots")
_OURS += ("records", "replays", "stills", "report.html")
_FORMAT, _FIRST_FORMAT = "animalcule sweep 2", "animalcule sweep 1"
_NOT_IN_FIRST_FORMAT = ("format", "Animalcule version", "code of the engine and worlds")
_INPUTS = "files that mods use"
_KEPT = ("error", "hash", "stopped", "ticks", "series", "files")


def read_manifest(manifest: Path, ours: Iterable[str]) -> dict[str, Any] | None:
    """None for a new folder of results, which may have none of the names that are `ours`."""
    if (folder := manifest.parent).is_file():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    if manifest.exists():
        return theirs if isinstance(theirs := read_json(manifest), dict) else {}
    if taken := [name for name in ours if os.path.lexists(folder / name)]:
        raise InputError(f"{folder} has a {taken[0]} of unknown origin. Choose another folder.")
    return None


def other_results(folder: Path, kind: str, differing: str) -> InputError:
    return InputError(
        f"{folder} holds the results of a different {kind}: its {differing} is not the same. "
        "Choose another folder, or delete that one."
    )


class Folder:
    def __init__(self, path: Path, plan: Plan) -> None:
        """Raises InputError, having changed nothing, if the folder holds other results."""
        self.path, self._plan, self._saves = path, plan, plan.design.save
        self._manifest, self._identity = path / "sweep.json", _identity(plan)
        self._stamp = digest(json.dumps(self._identity))
        self._earlier, self._unfinished = path / "format-1", path.absolute() / ".unfinished"
        self._outboxes = self._unfinished / uuid.uuid4().hex[:8]
        self._starts = {start_name(p.job): p.job.start[0] for p in plan.points if p.job.start}
        self._seeds, self.stills = len(plan.design.seeds), path / "stills"
        self._anchor = Path(*plan.points[0].job.mod_paths[:1]).parent
        self.inputs: dict[str, str] = {}
        """The digest of each file that the finished runs have read."""
        self._check()

    def _check(self) -> None:
        self.in_first_format = False
        if (theirs := read_manifest(self._manifest, _OURS)) is None:
            return
        self.in_first_format = theirs.get("format") == _FIRST_FORMAT
        excused = [*_NOT_IN_FIRST_FORMAT] if self.in_first_format else []
        if excused and has_same_settings(self.path / "results.csv", self._plan):
            excused.append("set of parameters")  # the witnesses will tell
        for key, own in self._identity.items():
            if theirs.get(key) != own and key not in excused:
                raise other_results(self.path, "sweep", key)
        self.inputs = theirs.get(_INPUTS, {})
        if not isinstance(self.inputs, dict):
            raise other_results(self.path, "sweep", "list of files")
        for name, known in self.inputs.items():
            if digest_of(path := os.path.normpath(os.path.join(self._anchor, name))) != known:
                raise other_results(self.path, "sweep", f"input {path}, which a mod uses,")

    def claim(self) -> None:
        self._check()  # another sweep may have come since
        check_writable(self.path / "results.csv")
        if self.in_first_format:
            self._set_aside()
        self._write_manifest()
        for name, save in self._starts.items():
            if not (copy := self.path / "replays" / name).exists():
                copy_file(Path(save), copy)

    def tidy(self, finished: bool) -> None:
        """Delete the files of runs that were cut short: at the end, those of any attempt."""
        shutil.rmtree(self._unfinished if finished else self._outboxes, ignore_errors=True)
        with contextlib.suppress(OSError):
            self._unfinished.rmdir()

    def _set_aside(self) -> None:
        with attempting("move the earlier results to", self._earlier):
            self._earlier.mkdir(exist_ok=True)
            for name in _OURS:
                if (self.path / name).exists():
                    (self.path / name).rename(self._earlier / name)

    def _write_manifest(self) -> None:
        manifest = self._identity | {_INPUTS: self.inputs}
        write_text(self._manifest, json.dumps(manifest, indent=1) + "\n")

    def outbox(self, number: int) -> Path:
        return self._outboxes / str(number)

    def still_path(self, point: int) -> Path:
        return self.stills / f"{point + 1}.jpg"

    def path_of(self, number: int, name: str) -> Path:
        """Where a file of a run's outbox is kept."""
        stem, suffix = os.path.splitext(name)
        folder = {END: "saves", REPLAY: "replays"}.get(name, f"records/{stem}")
        return self.path / folder / f"{number}{suffix}"

    def keep(self, number: int, outcome: Outcome, still: bool = False) -> Outcome:
        """Write a run down, and return what is worth holding in memory."""
        if outcome.error:
            return outcome
        self._admit(outcome.inputs)
        outbox = self.outbox(number)
        if still and END in outcome.files:
            copy_file(
                outbox / END, self.still_path((number - 1) // self._seeds).with_suffix(".world")
            )
        files = [name for name in outcome.files if name != END or self._saves]
        for name in files:
            check_writable(place := self.path_of(number, name))
            put_in_place(outbox / name, place)
        shutil.rmtree(outbox, ignore_errors=True)
        outcome = replace(outcome, files=files, inputs={})
        run = {key: getattr(outcome, key) for key in _KEPT}
        kept = {"sweep": self._stamp, "digest": digest(json.dumps(run)), "run": run}
        write_text(self.path / "runs" / f"{number}.json", json.dumps(kept) + "\n")
        return outcome

    def _admit(self, inputs: Mapping[str, str]) -> None:
        """A run must have read what all others did, and what is on this computer."""
        new = {}
        for reported, seen in inputs.items():
            path = senders_path(reported)
            # Named from the first mod's folder if they share one, so that a project can be moved.
            near = path.parts[:2] == self._anchor.parts[:2]
            name = Path(os.path.relpath(path, self._anchor) if near else path).as_posix()
            expected = self.inputs.get(name) or digest_of(str(path))
            if name not in self.inputs and expected == NO_FILE != seen:
                continue  # only the workers have it
            if seen != expected:
                raise InputError(
                    f"{path}, which a mod uses, changed during the sweep or is different on a "
                    "worker. Finished runs are kept: put it back to resume, or use another folder."
                )
            new[name] = seen
        if new.keys() - self.inputs.keys():
            self.inputs |= new
            self._write_manifest()

    def finished(self, number: int) -> Outcome | None:
        """A run whose files are missing or damaged is simply done again."""
        return self._read(self.path, number, self._stamp)

    def earlier(self, number: int) -> Outcome | None:
        """A run from before the folder was brought to this format."""
        return self._read(self._earlier, number, None)

    def adopt(self, number: int, outcome: Outcome) -> Outcome:
        if self._saves:
            copy_file(self._earlier / "saves" / f"{number}.world", self.outbox(number) / END)
        return self.keep(number, replace(outcome, files=[END] * self._saves))

    def _read(self, folder: Path, number: int, stamp: str | None) -> Outcome | None:
        if self._saves and not (folder / "saves" / f"{number}.world").is_file():
            return None
        try:
            kept = read_json(folder / "runs" / f"{number}.json")
            sound = kept["digest"] == digest(json.dumps(kept["run"])) and kept.get("sweep") == stamp
            outcome = Outcome(**{key: kept["run"][key] for key in _KEPT if key in kept["run"]})
            whole = all(self.path_of(number, name).is_file() for name in outcome.files)
            return outcome if sound and whole else None
        except (InputError, TypeError, KeyError):
            return None


def _identity(plan: Plan) -> dict[str, Any]:
    """All that decides the results, and so not the title, the plots or the place of the files."""
    job, jobs = plan.points[0].job, [point.job for point in plan.points]
    recording = [job.record, job.record_every, job.record_format] if job.record else None
    commands = [digest(json.dumps(j.commands, sort_keys=True)) for j in jobs if j.commands]
    params = [digest(json.dumps([j.params, j.scene], sort_keys=True)) for j in jobs]
    mods = [[name, digest(source)] for name, source, _ in job.mods]
    return {
        "format": _FORMAT,
        "Animalcule version": job.version,
        "target": list(dict.fromkeys(f"{p.job.world}/{p.job.preset or ''}" for p in plan.points)),
        "grid": [list(map(list, point.place.items())) for point in plan.points],
        "list of seeds": plan.design.seeds,
        "number of ticks": job.ticks,
        "sampling": job.every,
        "stop condition": [job.stop, job.stop_every],
        "choice to save": job.save,
        "list of records": recording,
        "save to branch from": [*dict.fromkeys(j.start[1] for j in jobs if j.start)] or None,
        "list of interventions": commands or None,
        "code of mods": mods + [plan.inline] * bool(plan.inline),
        "set of parameters": params,
        "code of the engine and worlds": [*dict.fromkeys(j.code for j in jobs), *plan.packages],
    }
