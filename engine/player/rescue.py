"""What an unexpected error leaves behind: a save, and a report with the seed and tick."""

import contextlib
import platform
import traceback
from importlib.metadata import version

from ..errors import InputError
from ..files.disk import write_text
from ..loading.simulation import Simulation
from . import save_paths


def rescue(sim: Simulation | None, error: BaseException) -> str:
    """Write both if possible, and say where they are."""
    save = save_paths.new_rescue(sim.world.name if sim else "game")
    report, left = save.with_suffix(".txt"), []
    facts = f"Animalcule {version('animalcule')}, Python {platform.python_version()}, "
    facts += f"{platform.platform()}\n"
    facts += f"{sim.world.name}/{sim.preset}, seed {sim.seed}, tick {sim.tick}\n" if sim else ""
    with contextlib.suppress(InputError):
        write_text(report, facts + "".join(traceback.format_exception(error)))
        left.append(f"a report in {report}")
    if sim:
        with contextlib.suppress(Exception):
            sim.save(save)
            left.append(f"a rescue save in {save}")
    return f"There is {' and '.join(left)}." if left else ""
