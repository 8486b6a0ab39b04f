"""A local worker: a line of JSON in for each run, and a line out.

It is a program of its own, so a script or notebook that starts a sweep is never imported again.
"""

import contextlib
import os
import sys
import threading
from queue import SimpleQueue


def serve() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a mod may print
    # On Windows, a library that looks at standard input as it loads would wait for our read.
    requests = os.fdopen(os.dup(sys.stdin.fileno()))
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    jobs: SimpleQueue[str] = SimpleQueue()
    busy = threading.Event()

    def listen() -> None:
        """The input closes when the sweep ends, however it ends; so then does a run under way."""
        for line in requests:
            jobs.put(line)
        jobs.put("")
        busy.wait()  # an idle worker exits in the ordinary way
        os._exit(0)  # an exception would wait for the end of a tick, which may never come

    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=listen, daemon=True).start()
        from .file_mirror import Workplace
        from .job import run_job

        workplace = Workplace()
        while job := jobs.get():
            busy.set()
            answer = run_job(job, workplace)
            busy.clear()
            print(answer, file=answers, flush=True)


if __name__ == "__main__":
    serve()
