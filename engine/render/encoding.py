"""The codecs, and settings with which a file stays playable if the process dies."""

import contextlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import av.filter
import numpy as np

from ..ecs.components import Array
from .camera import Size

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


@contextlib.contextmanager
def encoder(path: Path, size: Size, fps: int) -> Iterator[Callable[[Array], None]]:
    """Yield a function that adds one frame of RGBA rows."""
    suffix, count = path.suffix.lower(), 0
    codec, codec_options, options = _FORMATS[suffix]
    convert = _GifPalette(size, fps) if codec == "gif" else _to_yuv
    # "file:" keeps FFmpeg from reading a name such as "udp:x.mp4" as a protocol.
    name = f"file:{path.absolute()}"
    with av.open(name, "w", suffix[1:], options | {"flush_packets": "1"}) as container:
        stream: Any = container.add_stream(codec, fps, codec_options)
        stream.width, stream.height = size
        stream.pix_fmt = "pal8" if codec == "gif" else "yuv420p"
        settings = stream.codec_context
        settings.gop_size = fps
        settings.colorspace = settings.color_primaries = settings.color_trc = _BT709

        def encode(pixels: Array) -> None:
            nonlocal count
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgba")
            frame.pts, frame.time_base = count, Fraction(1, fps)
            container.mux(stream.encode(convert(frame)))
            count += 1

        yield encode
        container.mux(stream.encode() if count else [])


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
