"""Runs `animalcule ...` in a process of its own, forked from one that has done the slow imports."""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_PATIENCE = 600


def run(words, folder, env, typed, fresh):
    """A `fresh` one starts as a user's does, so it heeds what Python and numba read on import."""
    if fresh or not _CAN_FORK:
        line = [sys.executable, "-m", "animalcule", *words]
        options = {"capture_output": True, "text": True, "timeout": _PATIENCE}
        return subprocess.run(line, cwd=folder, env=env, input=typed, **options)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["animalcule.engine.loading.targets"])
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        streams[0].write_text(typed)
        process = context.Process(target=_main, args=(words, folder, env, streams))
        process.start()
        try:
            process.join(_PATIENCE)
        finally:
            process.kill()
        printed = (path.read_text() for path in streams[1:])
        return subprocess.CompletedProcess(words, process.exitcode, *printed)


def _main(words, folder, env, streams):
    from animalcule.engine.cli.app import main  # noqa: PLC0415

    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    sys.stdin, sys.argv = os.fdopen(0), ["animalcule", *words]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # a forked process would not
