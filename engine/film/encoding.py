"""The codecs, with settings under which a file stays playable if the process dies, and sound."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
import av.filter
import numpy as np

from ..ecs.components import Array
from ..errors import InputError
from ..files.disk import attempting
from ..render.camera import Size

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
_RATE = 48_000
_BLOCK = 960
_FADE_SECONDS = 1.0
_SOUND_FORMATS = "aac,aiff,flac,matroska,mov,mp3,ogg,wav"
"""Playlists are left out, since they name other files and addresses."""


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
        track: Any = sound and container.add_stream(_SOUND_CODECS[suffix], _RATE, bit_rate=192_000)

        def encode(pixels: Array) -> None:
            nonlocal count, samples
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgba")
            frame.pts, frame.time_base = count, Fraction(1, fps)
            container.mux(stream.encode(convert(frame)))
            count += 1
            while sound and samples * fps < count * _RATE:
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
        left = seconds - (done + np.arange(block.shape[1])) / _RATE
        faded = (block * (left / fade).clip(0, 1)).astype(np.float32, order="C")
        frame = av.AudioFrame.from_ndarray(faded, "fltp", "stereo")
        frame.rate, frame.pts, frame.time_base = _RATE, done, Fraction(1, _RATE)
        yield frame
        done += frame.samples


def _decoded(path: Path) -> Generator[Array, None, None]:
    options = {"format_whitelist": _SOUND_FORMATS, "protocol_whitelist": "file"}
    with (
        path.open("rb") as file,
        av.open(file, "r", options=options, metadata_errors="replace") as source,
    ):
        resampler = av.AudioResampler("fltp", "stereo", _RATE, _BLOCK)
        for packet in source.demux(source.streams.audio[0]):
            with contextlib.suppress(av.InvalidDataError):  # such as a tag amid an MP3
                for frame in packet.decode():
                    frame.pts = None
                    yield from (block.to_ndarray() for block in resampler.resample(frame))
        yield from (block.to_ndarray() for block in resampler.resample(None))
