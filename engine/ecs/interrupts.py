"""Lets Ctrl-C wait for the end of a tick, so that a notebook's simulation stays whole."""

import _signal as signal  # type: ignore[import-not-found]  # without its enums, ten times as quick
import threading


class DeferredInterrupt:
    """A second Ctrl-C is not deferred. A program's own handler is left alone."""

    def __enter__(self) -> "DeferredInterrupt":
        self.is_waiting = False
        self._installed = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if self._installed:
            signal.signal(signal.SIGINT, self._hear)
        return self

    def _hear(self, *_: object) -> None:
        if self.is_waiting:
            raise KeyboardInterrupt
        self.is_waiting = True

    def __exit__(self, kind: object, *_: object) -> None:
        if self._installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self.is_waiting and kind is None:
            raise KeyboardInterrupt
