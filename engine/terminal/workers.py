"""Worker processes: a line in for each job, and a line out.

Each is a program of its own, so the script or notebook that starts one is never imported again.
It ends when its input closes, and so with its parent, however that ends.
"""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue


class Worker:
    def __init__(self, module: str, *, quiet: bool = False) -> None:
        """A `quiet` one cannot write to the terminal."""
        # Its own session or group keeps Ctrl-C for us. Linux heeds priorities only in a session.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],  # -P keeps the current folder off the import path
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            text=True,
            start_new_session=not quiet,
            process_group=0 if quiet and os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def ask(self, job: str) -> str:
        """Its answer, or "" if it has died."""
        with contextlib.suppress(OSError, ValueError):
            print(job, file=self.process.stdin, flush=True)
            answer = self.process.stdout.readline() if self.process.stdout else ""
            return answer if answer.endswith("\n") else ""
        return ""

    def close(self, patience: float = 0) -> None:
        """It has so many seconds to end by itself."""
        with contextlib.suppress(OSError, subprocess.TimeoutExpired), self.process as process:
            try:
                assert process.stdin
                process.stdin.close()
                process.wait(patience)
            finally:
                process.kill()


def serve(prepare: Callable[[], Callable[[str], str]]) -> None:
    """`prepare` does the slow imports, and gives the function that answers a job."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a mod may print
    # On Windows, a library that looks at standard input as it loads would wait for our read.
    requests = os.fdopen(os.dup(sys.stdin.fileno()))
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    jobs: SimpleQueue[str] = SimpleQueue()
    busy = threading.Event()

    def listen() -> None:
        for line in requests:
            jobs.put(line)
        jobs.put("")
        busy.wait()  # an idle worker exits in the ordinary way
        os._exit(0)  # an exception would wait for the end of a tick, which may never come

    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=listen, daemon=True).start()
        answer_to = prepare()
        while job := jobs.get():
            busy.set()
            answer = answer_to(job)
            busy.clear()
            print(answer, file=answers, flush=True)


def lower_priority() -> None:
    """From now on this thread gets only the time that nothing else wants."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            import ctypes  # noqa: PLC0415

            this_process, idle_class = ctypes.c_void_p(-1), subprocess.IDLE_PRIORITY_CLASS
            ctypes.windll.kernel32.SetPriorityClass(this_process, idle_class)
        else:
            os.nice(19)
        if sys.platform == "linux":
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
