"""The tests' rough treatment on more seeds, with bounds checks on.

python experiments/abuse.py [SEEDS] [WORLD ...]
"""

import faulthandler
import os
import sys
import tempfile
import traceback
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import abuse

from animalcule.engine.files.catalogue import Catalogue

HANG_SECONDS = 300

seeds, failures = range(int(sys.argv[1]) if sys.argv[1:] else 20), 0
with tempfile.TemporaryDirectory() as folder:
    for world in sys.argv[2:] or Catalogue():
        for seed in seeds:
            for treatment, more in ((abuse.play_wildly, ()), (abuse.scramble_files, (40,))):
                faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
                try:
                    treatment(world, seed, Path(folder), *more)
                except Exception:
                    failures += 1
                    traceback.print_exc(limit=-2)
        print(f"{world}: done, {failures} failures so far", flush=True)
sys.exit(failures > 0)
