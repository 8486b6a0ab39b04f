"""`animalcule missions`: list them."""

import json

from ..errors import log
from ..terminal.streams import show
from . import options


def missions(
    as_json: options.Json = False, mods: options.Mods = None, no_mods: options.NoMods = False
) -> None:
    """List the missions."""
    from ..loading.opening import catalogue_with
    from ..missions.files import missions_of

    listed = []
    for world in catalogue_with(options.read_mods(mods, no_mods)).working():
        found, problems = missions_of(world)
        listed += found
        for problem in problems:
            log.warning("%s", problem)
    if as_json:
        rows = (
            {"target": target, "world": world, "title": terms.mission, "ticks": terms.ticks}
            | {"solution": str(solution) if solution else None}
            for target, world, terms, solution in listed
        )
        show(json.dumps(list(rows)))
        return
    for target, _, terms, _ in listed:
        show(f"{target:<40} {'*' * terms.level:<5} {' '.join(terms.mission.split())}")
