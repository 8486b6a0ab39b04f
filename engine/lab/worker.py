"""A local worker: a line of JSON in for each run, and a line out."""

from collections.abc import Callable

from ..terminal.workers import serve


def _prepare() -> Callable[[str], str]:
    from .file_mirror import Workplace
    from .job import run_job

    workplace = Workplace()
    return lambda job: run_job(job, workplace)


if __name__ == "__main__":
    serve(_prepare)
