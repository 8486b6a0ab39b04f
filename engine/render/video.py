"""Encodes frames on a thread of its own, into a file that stays playable if the process dies."""

import os
import queue
import re
import threading
from pathlib import Path

from PIL import Image

from ..ecs.components import Array
from ..errors import InputError
from ..files.disk import check_writable, replacing
from .camera import Size

_LARGEST_SIDE = 8192


def parse_size(text: str) -> Size:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise InputError(f"a size is written WIDTHxHEIGHT, as in 1280x720, not '{text}'.")
    return int(match[1]), int(match[2])


def check_film(path: Path, size: Size) -> None:
    suffix, (width, height) = path.suffix.lower(), size
    if suffix not in (".mp4", ".webm", ".gif", ".png"):
        raise InputError(f"cannot write {path}: its name must end in .mp4, .webm, .gif or .png.")
    if min(size) < 16 or max(size) > _LARGEST_SIDE:
        raise InputError(f"size {width}x{height}: each side must be 16 to {_LARGEST_SIDE} pixels.")
    if suffix in (".mp4", ".webm") and (width % 2 or height % 2):
        even = f"{width + width % 2}x{height + height % 2}"
        raise InputError(f"size {width}x{height}: {suffix} needs even sides. Try {even}.")
    check_writable(path)


def write_png(path: Path, pixels: Array) -> None:
    with replacing(path) as partial:
        Image.fromarray(pixels[..., :3]).save(partial, "PNG")


class Video:
    """A file already at `path` is kept until the new one is finished; until then it has a twin."""

    def __init__(self, path: Path, size: Size, fps: int) -> None:
        check_film(path, size)
        self.path, self.frames = path, 0
        self._size, self._fps = size, fps
        self._working = path.with_suffix(f".{os.getpid()}{path.suffix}") if path.exists() else path
        self._waiting: queue.Queue[Array | None] = queue.Queue(maxsize=8)
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="encoder", daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._waiting.full()

    def add(self, pixels: Array) -> None:
        """Take RGBA rows. Raises InputError once the encoder has failed."""
        if self._failure:
            self.close()
        self._waiting.put(pixels)
        self.frames += 1

    def abandon(self) -> None:
        """Finish what there is, but leave an older film in its place."""
        if self._thread.is_alive():
            self._waiting.put(None)
            self._thread.join()

    def close(self) -> None:
        self.abandon()
        if not self._failure and self._working != self.path and self._working.exists():
            try:
                os.replace(self._working, self.path)
            except OSError as error:
                self._failure = error
        if self._failure:
            kept = f" What was written is in {self._working}." if self._working.exists() else ""
            raise InputError(f"the video {self.path} stopped: {self._failure}.{kept}")

    def _run(self) -> None:
        ended = False
        try:
            from .encoding import encoder  # noqa: PLC0415 - FFmpeg is slow to load

            with encoder(self._working, self._size, self._fps) as encode:
                while (pixels := self._waiting.get()) is not None:
                    encode(pixels)
                ended = True
        except Exception as error:
            self._failure = error
            while not ended and self._waiting.get() is not None:
                pass  # so that `add` never blocks on a dead encoder
