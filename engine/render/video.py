"""Encodes frames on a thread of its own, into a file that stays playable if the process dies."""

import contextlib
import os
import queue
import re
import threading
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image

from ..ecs.components import Array
from ..errors import InputError
from ..files.disk import check_writable, replacing
from .camera import Size

_LARGEST_SIDE = 8192
_FORMATS: dict[str, tuple[str, dict[str, str], dict[str, str]]] = {
    ".mp4": (
        "libx264",
        {"crf": "19", "preset": "veryfast", "rc-lookahead": "4"},
        {"movflags": "hybrid_fragmented+frag_keyframe"},
    ),
    ".webm": (
        "libvpx-vp9",
        {"crf": "28", "b": "0", "deadline": "realtime", "cpu-used": "6", "lag-in-frames": "0"},
        {"cluster_time_limit": "1000"},
    ),
    ".gif": ("gif", {}, {}),
}
_BT709 = 1


def parse_size(text: str) -> Size:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise InputError(f"a size is written WIDTHxHEIGHT, as in 1280x720, not '{text}'.")
    return int(match[1]), int(match[2])


def check_film(path: Path, size: Size) -> None:
    suffix, (width, height) = path.suffix.lower(), size
    if suffix not in (*_FORMATS, ".png"):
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
        self._size, self._fps, self._suffix = size, fps, path.suffix.lower()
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
            with self._open() as (container, stream):
                convert = _GifPalette(self._size, self._fps) if self._suffix == ".gif" else _to_yuv
                count = 0
                while (pixels := self._waiting.get()) is not None:
                    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgba")
                    frame.pts, frame.time_base = count, Fraction(1, self._fps)
                    container.mux(stream.encode(convert(frame)))
                    count += 1
                ended = True
                container.mux(stream.encode() if count else [])
        except Exception as error:
            self._failure = error
            while not ended and self._waiting.get() is not None:
                pass  # so that `add` never blocks on a dead encoder

    @contextlib.contextmanager
    def _open(self) -> Any:
        codec, codec_options, options = _FORMATS[self._suffix]
        # "file:" keeps FFmpeg from reading a name such as "udp:x.mp4" as a protocol.
        name = f"file:{self._working.absolute()}"
        with av.open(name, "w", self._suffix[1:], options | {"flush_packets": "1"}) as container:
            stream: Any = container.add_stream(codec, self._fps, codec_options)
            stream.width, stream.height = self._size
            stream.pix_fmt = "pal8" if codec == "gif" else "yuv420p"
            encoder = stream.codec_context
            encoder.gop_size = self._fps
            encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
            yield container, stream


def _to_yuv(frame: av.VideoFrame) -> av.VideoFrame:
    return frame.reformat(format="yuv420p", dst_colorspace="ITU709")


class _GifPalette:
    """The best 256 colours for each frame, so that nothing need be held back to the end."""

    def __init__(self, size: Size, fps: int) -> None:
        self._graph = graph = av.filter.Graph()
        source = graph.add_buffer(None, *size, av.VideoFormat("rgba"), time_base=Fraction(1, fps))
        split, palette = graph.add("split"), graph.add("palettegen", "stats_mode=single")
        dither = graph.add("paletteuse", "new=1:dither=bayer:bayer_scale=4")
        source.link_to(split)
        split.link_to(dither, 0, 0)
        split.link_to(palette, 1, 0)
        palette.link_to(dither, 0, 1)
        dither.link_to(graph.add("buffersink"))
        graph.configure()

    def __call__(self, frame: av.VideoFrame) -> Any:
        self._graph.push(frame)
        return self._graph.pull()
