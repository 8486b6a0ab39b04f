"""The codecs, and settings with which a file stays playable if the process dies."""

import contextlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
import av.filter
import numpy as np

from ..ecs.components import Array
from ..render.camera import Size
from .sound import RATE

_FORMATS: dict[str, tuple[str, dict[str, str], dict[str, str]]] = {
    ".mp4": (
        "libx264",
        {"crf": "19", "preset": "veryfast", "rc-lookahead": "4"},
        # The header waits for the first piece, to say how far B-frames put off the start.
        {"movflags": "empty_moov+delay_moov+frag_keyframe+default_base_moof"},
    ),
    ".webm": (
        "libvpx-vp9",
        {"crf": "28", "b": "0", "deadline": "realtime", "cpu-used": "6", "lag-in-frames": "0"},
        {"cluster_time_limit": "1000"},
    ),
    ".gif": ("gif", {}, {}),
}
_SOUND_CODECS = {".mp4": "aac", ".webm": "libopus"}
_BT709, _SRGB, _LIMITED_RANGE = 1, 13, 1
"""FFmpeg's numbers. sRGB has the primaries of BT.709, and a transfer curve of its own."""


@contextlib.contextmanager
def encoder(
    file: BinaryIO, suffix: str, size: Size, fps: int, sound: Iterator[av.AudioFrame] | None = None
) -> Iterator[Callable[[Array], None]]:
    """Yield a function that adds one frame of RGBA rows."""
    count = samples = 0
    codec, codec_options, options = _FORMATS[suffix]
    convert = _GifPalette(size, fps) if codec == "gif" else _to_yuv
    with av.open(file, "w", suffix[1:], options | {"flush_packets": "1"}) as container:
        stream: Any = container.add_stream(codec, fps, codec_options)
        stream.width, stream.height = size
        stream.pix_fmt = "pal8" if codec == "gif" else "yuv420p"
        settings = stream.codec_context
        settings.gop_size = fps
        settings.colorspace = settings.color_primaries = _BT709
        settings.color_trc, settings.color_range = _SRGB, _LIMITED_RANGE
        track: Any = sound and container.add_stream(_SOUND_CODECS[suffix], RATE, bit_rate=192_000)

        def encode(pixels: Array) -> None:
            nonlocal count, samples
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgba")
            frame.pts, frame.time_base = count, Fraction(1, fps)
            container.mux(stream.encode(convert(frame)))
            count += 1
            while sound and samples * fps < count * RATE:
                container.mux(track.encode(block := next(sound)))
                samples += block.samples
            file.flush()

        yield encode
        for unfinished in filter(None, (stream, track)) if count else ():
            container.mux(unfinished.encode())


def index_mp4(pieces: Path, whole: Path) -> None:
    """Copy the frames as they are behind one index, which every player and editor can seek in."""
    with (
        av.open(_url(pieces)) as source,
        av.open(_url(whole), "w", "mp4", {"movflags": "faststart"}) as copy,
    ):
        streams = [copy.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            if packet.size:
                packet.stream = streams[packet.stream.index]
                copy.mux(packet)


def has_a_frame(path: Path) -> bool:
    with contextlib.suppress(av.FFmpegError, IndexError), av.open(_url(path)) as film:
        return next(film.decode(video=0), None) is not None
    return False


def _url(path: Path) -> str:
    """So that FFmpeg does not read a name such as "udp:x.mp4" as a protocol."""
    return f"file:{path.absolute()}"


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
