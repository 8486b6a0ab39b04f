"""Encodes frames on a thread of its own, into a file that stays playable if the process dies."""

import contextlib
import math
import os
import queue
import re
import shutil
import threading
from pathlib import Path

from PIL import Image

from ..ecs.components import Array
from ..errors import InputError
from ..files.disk import attempting, claim_path, is_stream, reason, replacing
from ..files.outputs import Output
from ..render.camera import Size

USUAL_SIZE, USUAL_FPS = (1280, 720), 30
SHAPES = {"16:9": (1920, 1080), "9:16": (1080, 1920), "square": (1080, 1080), "1:1": (1080, 1080)}
_LARGEST_SIDE = 8192
_MOST_MACROBLOCKS = 139_264
"""The squares of 16 pixels in a frame, at H.264's highest level."""
_FASTEST_GIF = 50
"""A GIF times frames in hundredths of a second, and browsers slow down any shorter than two."""


def parse_size(text: str) -> Size:
    if shape := SHAPES.get("".join(text.lower().split())):
        return shape
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise InputError(
            f"a size is WIDTHxHEIGHT, as in 1280x720, or 16:9, 9:16 or square, not '{text:.40}'."
        )
    return int(match[1]), int(match[2])


def check_film(path: Path, size: Size, fps: int, audio: Path | None = None) -> None:
    suffix, (width, height) = path.suffix.lower(), size
    if suffix not in (".mp4", ".webm", ".gif", ".png"):
        raise InputError(f"cannot write {path}: its name must end in .mp4, .webm, .gif or .png.")
    if min(size) < 16 or max(size) > _LARGEST_SIDE:
        raise InputError(f"size {width}x{height}: each side must be 16 to {_LARGEST_SIDE} pixels.")
    if suffix in (".mp4", ".webm") and (width % 2 or height % 2):
        even = f"{width + width % 2}x{height + height % 2}"
        raise InputError(f"size {width}x{height}: {suffix} needs even sides. Try {even}.")
    blocks = math.ceil(width / 16) * math.ceil(height / 16)
    if suffix == ".mp4" and blocks > _MOST_MACROBLOCKS:
        raise InputError(
            f"size {width}x{height} is {blocks:,} macroblocks of 16x16 pixels, and the limit for "
            f".mp4 is {_MOST_MACROBLOCKS:,}, as in 8192x4352. Make it smaller, or write a .webm."
        )
    if suffix == ".gif" and fps > _FASTEST_GIF:
        raise InputError(
            f"the limit for .gif is {_FASTEST_GIF} frames a second, not {fps}. Lower --fps, or "
            "write an .mp4 or .webm."
        )
    if audio and suffix in (".gif", ".png"):
        raise InputError(f"a {suffix} has no sound. Write an .mp4 or .webm, or leave out {audio}.")
    if audio:
        from .encoding import check_sound  # noqa: PLC0415 - FFmpeg is slow to load

        check_sound(audio)


def write_png(path: Path, pixels: Array) -> None:
    with replacing(path) as partial:
        Image.fromarray(pixels[..., :3]).save(partial, "PNG")


class Video:
    """It is written under the first free name, and replaces an older film only once finished."""

    def __init__(
        self,
        output: Output,
        size: Size,
        fps: int,
        audio: Path | None = None,
        seconds: float = math.inf,
    ) -> None:
        """If its length in `seconds` is known, the audio fades out at the end."""
        check_film(output.path, size, fps, audio)
        self._audio, self._seconds = audio, seconds
        self.frames = 0
        self._output, self._size, self._fps = output, size, fps
        self._streamed = is_stream(output.path)
        with attempting("write", output.path):
            self.path = output.path if self._streamed else claim_path(output.target)
            """Where the film is. Ending it can change that."""
            self._file = self.path.open("wb" if self._streamed else "r+b")
        self._waiting: queue.Queue[Array | None] = queue.Queue(maxsize=8)
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="encoder", daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._waiting.full()

    @property
    def has_failed(self) -> bool:
        return self._failure is not None

    def add(self, pixels: Array) -> None:
        """Take RGBA rows. Raises InputError once the encoder has failed."""
        if self._failure:
            self.close()
        self._waiting.put(pixels)
        self.frames += 1

    def abandon(self) -> None:
        """End what there is, but leave an older film in its place."""
        if self._thread.is_alive():
            self._waiting.put(None)
            self._thread.join()

    def close(self, finished: bool = True) -> None:
        self.abandon()
        output, kept = self._output, self.path.is_file()
        if kept and not self._failure:
            try:
                self.path = output.settle(self.path, finished)
            except OSError as error:
                self._failure = error
        if failure := self._failure:
            cause = reason(failure) if isinstance(failure, OSError) else failure
            left = f"What was written is in {self.path}." if kept else "No frame was kept."
            raise InputError(f"the video {output.path} stopped: {cause}. {left}")

    def _run(self) -> None:
        ended = False
        try:
            from .encoding import encoder, soundtrack  # noqa: PLC0415 - FFmpeg is slow to load

            suffix = self._output.path.suffix.lower()
            sound = soundtrack(self._audio, self._seconds) if self._audio else None
            with encoder(self._file, suffix, self._size, self._fps, sound) as encode:
                while (pixels := self._waiting.get()) is not None:
                    encode(pixels)
                ended = True
        except Exception as error:
            self._failure = error
        for step in (self._keep_hold, self._file.close, self._tidy):
            try:
                step()
            except Exception as error:
                self._failure = self._failure or error
        while not ended and self._waiting.get() is not None:
            pass  # so that `add` never blocks on a dead encoder

    def _keep_hold(self) -> None:
        """Another recording may have taken this one, standing still, for an older film."""
        with contextlib.suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(self._file.fileno()), self.path.stat()):
                return
        self.path = claim_path(self._output.target)
        self._file.seek(0)
        with self.path.open("wb") as copy:
            shutil.copyfileobj(self._file, copy)

    def _tidy(self) -> None:
        from .encoding import has_a_frame, index_mp4  # noqa: PLC0415

        if self._streamed:
            return
        if not (self.frames and (self._failure is None or has_a_frame(self.path))):
            self.path.unlink()
        elif self._output.path.suffix.lower() == ".mp4" and not self._failure:
            # With no room for the copy it stays in pieces, which play and stream too.
            with contextlib.suppress(InputError), replacing(self.path) as indexed:
                index_mp4(self.path, indexed)
