"""What the game remembers between runs: the panels' places, the guide, and missions' results."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import MALFORMED, InputError, log
from ..files.disk import read_json, unused_path, write_text
from ..folders import state_folder

WINDOW, MISSIONS = "window.json", "missions.json"


def recall(name: str) -> dict[str, Any]:
    """A file that is damaged is set aside, and counts as empty."""
    if not (path := state_folder() / name).is_file():
        return {}
    with contextlib.suppress(InputError):
        if isinstance(table := read_json(path), dict):
            return table
    with contextlib.suppress(OSError):
        aside = path.replace(unused_path(path.with_suffix(".damaged")))
        log.warning("%s could not be read, and was set aside as %s", name, aside)
    return {}


def remember(name: str, changes: Mapping[str, Any]) -> None:
    """The file is read again first, since another game may have added to it."""
    try:
        write_text(state_folder() / name, json.dumps({**recall(name), **changes}, indent=1))
    except InputError as error:
        log.warning("%s", error)


class Result(NamedTuple):
    won: bool
    score: int


def best_results() -> dict[str, Result]:
    """By the mission's TARGET."""
    results = {}
    for target, row in recall(MISSIONS).items():
        with contextlib.suppress(*MALFORMED):
            results[target] = Result(row["won"] is True, int(row["score"]))
    return results


def keep_result(target: str, result: Result) -> dict[str, Result]:
    """Returns the best of each mission, which a worse result leaves as they were."""
    results = best_results()
    if target not in results or result > results[target]:
        remember(MISSIONS, {target: result._asdict()})
        results[target] = result
    return results
