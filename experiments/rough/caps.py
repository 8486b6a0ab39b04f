"""Caps on memory and time, so that a runaway fails and the machine lives. Linux only."""

import contextlib
import faulthandler
import resource
import signal


class Overdue(BaseException):
    """No Exception, which the product would catch and put in its own words."""


def cap_memory(megabytes):
    """For this process, and for each that it starts. Past it, Python raises MemoryError."""
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))


@contextlib.contextmanager
def capped(seconds):
    """Machine code hears no signal, so at twice the time the whole process ends."""

    def ring(*_):
        raise Overdue(f"it took over {seconds:g} s")

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    faulthandler.dump_traceback_later(2 * seconds, exit=True)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()
