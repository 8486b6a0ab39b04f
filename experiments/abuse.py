"""The tests' rough treatment on more seeds, with bounds checks on.

python experiments/abuse.py [--seeds N] [--first-seed N] [--only TREATMENT] [WORLD or FORMAT ...]
"""

import argparse
import faulthandler
import logging
import os
import sys
import tempfile
import traceback
from pathlib import Path

import platformdirs

HANG_SECONDS, TRIES = 300, 100

home = tempfile.TemporaryDirectory(prefix="animalcule-")
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "ANIMALCULE_HOME": home.name}
os.environ.setdefault("ANIMALCULE_CACHE", str(platformdirs.user_cache_path("animalcule-tests")))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import abuse  # noqa: E402
import spoiling  # noqa: E402

from animalcule.engine.files.catalogue import Catalogue  # noqa: E402


def play(world, seed, folder, _):
    tally = spoiling.Tally()
    try:
        tally["commands"] = len(abuse.play_wildly(world, seed, folder))
    except Exception as error:
        tally.failures.append((f"{world}, seed {seed}", error))
    return tally


TREATMENTS = {
    "text": (spoiling.spoil_text, spoiling.TEXT_FORMATS),
    "saves": (spoiling.spoil_saves, Catalogue()),
    "replays": (spoiling.spoil_replays, Catalogue()),
    "play": (play, Catalogue()),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("subjects", nargs="*")
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--first-seed", type=int, default=1)
parser.add_argument("--only", choices=TREATMENTS, action="append")
given, failures = parser.parse_args(), 0
logging.getLogger("animalcule").disabled = True
for name in given.only or TREATMENTS:
    treat, subjects = TREATMENTS[name]
    for subject in (s for s in subjects if s in (given.subjects or subjects)):
        total = spoiling.Tally()
        for seed in range(given.first_seed, given.first_seed + given.seeds):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            tally = treat(subject, seed, Path(home.name), TRIES)
            total.update(tally, failed=len(tally.failures))
            for what, error in tally.failures:
                print("FAILED", what, flush=True)
                traceback.print_exception(error.__cause__ or error, limit=-2, chain=False)
        print(f"{name}, {subject}: {dict(total)}", flush=True)
        failures += total["failed"]
home.cleanup()
sys.exit(failures > 0)
