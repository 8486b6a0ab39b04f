"""A player's own audio file, laid under a film."""

import contextlib
import itertools
from collections.abc import Generator, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from ..ecs.components import Array
from ..errors import InputError
from ..files.disk import attempting

RATE = 48_000
_BLOCK = 960
_FADE_SECONDS = 1.0
_FORMATS = "aac,aiff,flac,matroska,mov,mp3,ogg,wav"
"""Playlists are left out, since they name other files and addresses."""


def check_sound(path: Path) -> None:
    with attempting("read", path), contextlib.closing(_decoded(path)) as blocks:
        try:
            next(blocks)
        except (av.FFmpegError, IndexError, StopIteration):
            raise InputError(
                f"{path} holds no sound that can be read. Use MP3, WAV, FLAC, Ogg, Opus or M4A."
            ) from None


def soundtrack(path: Path, seconds: float) -> Iterator[av.AudioFrame]:
    """It fades out just before so many `seconds`. Silence follows, without end."""
    silence = itertools.repeat(np.zeros((2, _BLOCK), np.float32))
    fade, done = min(_FADE_SECONDS, seconds / 4), 0
    for block in itertools.chain(_decoded(path), silence):
        left = seconds - (done + np.arange(block.shape[1])) / RATE
        faded = (block * (left / fade).clip(0, 1)).astype(np.float32, order="C")
        frame = av.AudioFrame.from_ndarray(faded, "fltp", "stereo")
        frame.rate, frame.pts, frame.time_base = RATE, done, Fraction(1, RATE)
        yield frame
        done += frame.samples


def _decoded(path: Path) -> Generator[Array, None, None]:
    options = {"format_whitelist": _FORMATS, "protocol_whitelist": "file"}
    with (
        path.open("rb") as file,
        av.open(file, "r", options=options, metadata_errors="replace") as source,
    ):
        resampler = av.AudioResampler("fltp", "stereo", RATE, _BLOCK)
        for packet in source.demux(source.streams.audio[0]):
            with contextlib.suppress(av.InvalidDataError):  # such as a tag amid an MP3
                for frame in packet.decode():
                    frame.pts = None
                    yield from (block.to_ndarray() for block in resampler.resample(frame))
        yield from (block.to_ndarray() for block in resampler.resample(None))
