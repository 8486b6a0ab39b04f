import os
import tempfile

import platformdirs

# Both are read on import, and subprocesses inherit them.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("ANIMALCULE_CACHE", str(platformdirs.user_cache_path("animalcule-tests")))
_home = tempfile.TemporaryDirectory(prefix="animalcule-")
os.environ["ANIMALCULE_HOME"] = _home.name

from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_unconfigure():
    _home.cleanup()
