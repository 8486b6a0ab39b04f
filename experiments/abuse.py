"""Rough treatment on many seeds, with bounds checks on and caps on memory and time. Linux only.

python experiments/abuse.py [--seeds N] [--first-seed N] [--only TREATMENT] [WORLD or FORMAT ...]
"""

import argparse
import functools
import logging
import os
import sys
import tempfile
import traceback
from pathlib import Path

import platformdirs

home = tempfile.TemporaryDirectory(prefix="animalcule-")
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "ANIMALCULE_HOME": home.name}
os.environ.setdefault("ANIMALCULE_CACHE", str(platformdirs.user_cache_path("animalcule-tests")))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import spoiling  # noqa: E402
from rough import samples, treatments  # noqa: E402
from rough.caps import Overdue, cap_memory, capped, processor_seconds  # noqa: E402

from animalcule.engine.files.catalogue import Catalogue  # noqa: E402

WORLDS, FORMATS = Catalogue(), spoiling.TEXT_FORMATS | samples.FORMATS
TREATMENTS = {
    "text": (functools.partial(spoiling.spoil_text, formats=FORMATS), FORMATS),
    "saves": (spoiling.spoil_saves, WORLDS),
    "replays": (spoiling.spoil_replays, WORLDS),
    "play": (treatments.play_wildly, WORLDS),
    "twins": (treatments.play_twins, WORLDS),
    "missions": (treatments.play_mission, WORLDS),
    "mission-saves": (treatments.spoil_mission_saves, WORLDS),
    "contests": (treatments.spoil_contests, [w for w in WORLDS if WORLDS[w].creatures]),
    "recorders": (treatments.spoil_recorders, WORLDS),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("subjects", nargs="*")
parser.add_argument("--seeds", type=int, default=10)
parser.add_argument("--first-seed", type=int, default=1)
parser.add_argument("--only", choices=TREATMENTS, action="append")
parser.add_argument("--tries", type=int, default=100, help="on each seed")
parser.add_argument("--cap-seconds", type=float, default=300, help="for one seed of one subject")
parser.add_argument("--cap-megabytes", type=int, default=4096)
given, failures = parser.parse_args(), 0
cap_memory(given.cap_megabytes)
logging.getLogger("animalcule").disabled = True
for name in given.only or TREATMENTS:
    treat, subjects = TREATMENTS[name]
    for subject in (s for s in subjects if s in (given.subjects or subjects)):
        total, began = spoiling.Tally(), processor_seconds()
        for seed in range(given.first_seed, given.first_seed + given.seeds):
            try:
                with capped(given.cap_seconds):
                    tally = treat(subject, seed, Path(home.name), given.tries)
            except (Exception, Overdue) as error:
                (tally := spoiling.Tally()).failures.append((f"{subject}, seed {seed}", error))
            total.update(tally, failed=len(tally.failures))
            for what, error in tally.failures:
                print("FAILED", what, flush=True)
                traceback.print_exception(error.__cause__ or error, limit=-2, chain=False)
        print(f"{name}, {subject}: {dict(total)}, {processor_seconds() - began:.1f} s", flush=True)
        failures += total["failed"]
home.cleanup()
sys.exit(failures > 0)
