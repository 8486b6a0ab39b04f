"""The `animalcule` command. It imports nothing until it is ready for Ctrl-C."""

import os
import sys

_MISTAKE = 2

# After any matrix product, numpy's own threads would spin on the cores that step the world.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    try:
        from ..terminal import signals

        signals.watch()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    from ..terminal.streams import prepare_streams

    output = prepare_streams()
    status = _run()
    output.flush()
    # A reader that has had enough, such as `head`, is no mistake.
    if output.failure and not isinstance(output.failure, BrokenPipeError):
        from ..files.disk import reason

        _complain(f"cannot write to standard output: {reason(output.failure)}.")
        status = status or _MISTAKE
    sys.exit(status)


def _run() -> int | str | None:
    from ..errors import InputError, SystemFailure
    from .commands import app

    try:
        # On Windows, Typer would take `-o take[1].mp4` for a pattern, and write over take1.mp4.
        arguments = [os.path.expanduser(w) if w[:2] in ("~/", "~\\") else w for w in sys.argv[1:]]
        app(arguments, prog_name="animalcule", windows_expand_args=False)
    except SystemExit as end:
        return end.code
    except MemoryError:
        _complain("this computer has too little memory. Make the world smaller.")
    except Exception as error:
        blame = sys.modules.get("animalcule.engine.mods.blame")  # without it, no mod has run
        mistake = (blame and blame.explain(error)) or error
        if not isinstance(mistake, InputError | SystemFailure):
            raise
        _complain(str(mistake))
    return _MISTAKE


def _complain(message: str) -> None:
    from ..terminal.streams import say

    say(f"error: {message}")
