"""Caps on memory and time, so that a runaway fails and the machine lives. Linux only."""

import contextlib
import faulthandler
import resource
import signal

import psutil

PATIENCE = 20
"""A busy machine may stretch processor time by this factor on the wall."""
_CHECK_SECONDS = 5


class Overdue(BaseException):
    """No Exception, which the product would catch and put in its own words."""


def _over_processes(measure):
    """The sum over this process and its descendants."""
    total, this = 0, psutil.Process()
    for process in [this, *this.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total


def processor_seconds():
    """User and system time, with that of children, whether they run or have ended."""
    return _over_processes(lambda process: sum(process.cpu_times()[:4]))


def megabytes():
    return _over_processes(lambda process: process.memory_info().rss) / (1 << 20)


def cap_memory(megabytes):
    """For this process, and for each that it starts. Past it, Python raises MemoryError."""
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))


@contextlib.contextmanager
def capped(seconds):
    """On processor time. A deadlock uses none, and machine code hears no signal, so after
    `PATIENCE` times as long on the wall the whole process ends."""
    deadline = processor_seconds() + seconds

    def check(*_):
        if processor_seconds() > deadline:
            raise Overdue(f"it took over {seconds:g} s of processor time")

    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS, _CHECK_SECONDS)
    faulthandler.dump_traceback_later(PATIENCE * seconds, exit=True)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()
