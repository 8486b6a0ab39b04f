"""Text as pixels, for labels in the world and for captions and titles in films."""

import functools
import itertools
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ..ecs.components import Array
from ..ecs.services import View
from .camera import Size
from .culling import copies_in_view
from .drawables import Labels, Picture, Sprites
from .fonts import font_for, font_path

INK, PLATE = "#f1f3f8", "#0b0e14c8"
_BOLD = "Roboto/Roboto-Bold.ttf"
_LEAST_SIZE, _LEADING = 8, 1.28
_FEW_TEXTS = 12


@functools.lru_cache(maxsize=64)
def _font(path: Path, size: int, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_path(_BOLD) if bold and path == font_path() else path, size)


def _runs(text: str, size: int, bold: bool) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """The text in pieces, each with a font that has its characters."""
    pieces = itertools.groupby(text, font_for)
    return [("".join(piece), _font(path or font_path(), size, bold)) for path, piece in pieces]


def length_of(text: str, size: int, bold: bool = False) -> float:
    return sum(font.getlength(piece) for piece, font in _runs(text, size, bold))


def write(
    draw: ImageDraw.ImageDraw,
    start: tuple[float, float],
    text: str,
    size: int,
    colour: str,
    bold: bool = False,
    outline: int = 0,
) -> None:
    """From the middle of its left end."""
    x, y = start
    for piece, font in _runs(text, size, bold):
        draw.text((x, y), piece, colour, font, "lm", stroke_width=outline, stroke_fill=PLATE[:7])
        x += font.getlength(piece)


def _fitting(text: str, size: int, width: float, bold: bool) -> int:
    """How many of its first characters fit, or at least one."""
    lengths = itertools.accumulate(length_of(character, size, bold) for character in text)
    return max(sum(1 for _ in itertools.takewhile(lambda so_far: so_far <= width, lengths)), 1)


def clipped(text: str, size: int, width: float, bold: bool = False) -> str:
    if length_of(text, size, bold) <= width:
        return text
    return f"{text[: _fitting(text, size, width - size, bold)].rstrip()}…"


def wrapped(text: str, size: int, width: float, bold: bool = False) -> list[str]:
    """Broken at spaces or, in a long word or a script that has none, anywhere."""
    lines = []
    while text := text.lstrip():
        end = _fitting(text, size, width, bold)
        end = end if end == len(text) else text.rfind(" ", 1, end + 1) + 1 or end
        lines.append(text[:end].rstrip())
        text = text[end:]
    return lines


def _block(text: str, size: int, room: tuple[float, float], bold: bool) -> tuple[Image.Image, int]:
    """Centred lines of even length, made smaller only if they must be. Also the size used."""
    size = max(size, _LEAST_SIZE)
    while (count := len(wrapped(text, size, room[0], bold))) * size * _LEADING > room[1]:
        if size <= _LEAST_SIZE:
            break
        size = int(0.9 * size)
    widths = np.linspace(min(length_of(text, size, bold) / count, room[0]), room[0], 8)
    lines = next(tried for w in widths if len(tried := wrapped(text, size, w, bold)) <= count)
    lengths = [length_of(line, size, bold) for line in lines]
    image = Image.new("RGBA", (int(max(lengths)) + 4, round(count * size * _LEADING)), f"{INK}00")
    for number, (line, length) in enumerate(zip(lines, lengths, strict=True)):
        start = (image.width - length) / 2, (number + 0.5) * size * _LEADING
        write(ImageDraw.Draw(image), start, line, size, INK, bold)
    return image, size


def _plated(block: Image.Image, size: int) -> Image.Image:
    across, down = round(0.6 * size), round(0.3 * size)
    image = Image.new("RGBA", (block.width + 2 * across, block.height + 2 * down))
    ImageDraw.Draw(image).rounded_rectangle((0, 0, image.width - 1, image.height - 1), down, PLATE)
    image.alpha_composite(block, (across, down))
    return image


@functools.lru_cache(maxsize=4)
def caption_block(text: str, frame: Size) -> tuple[Image.Image, int, int]:
    """With its place, which in an upright frame is clear of a phone's controls."""
    (width, height), is_upright = frame, frame[1] > 1.25 * frame[0]
    size, room = round(min(frame) / (20 if is_upright else 24)), min(0.84 * width, 1.4 * height)
    image = _plated(*_block(text, size, (room, 0.26 * height), bold=False))
    foot = round(height * (0.83 if is_upright else 0.92))
    return image, (width - image.width) // 2, foot - image.height


@functools.lru_cache(maxsize=4)
def label_block(text: str, frame: Size) -> Image.Image:
    room = 0.84 * frame[0], 0.1 * frame[1]
    return _plated(*_block(text, round(min(frame) / 30), room, bold=True))


@functools.lru_cache(maxsize=2)
def title_block(text: str, frame: Size) -> Image.Image:
    """Large, on a soft shadow."""
    block, size = _block(text, round(min(frame) / 8.5), (0.8 * frame[0], 0.4 * frame[1]), bold=True)
    margin = min(size, (frame[0] - block.width) // 2)
    shadow = Image.new("L", (block.width + 2 * margin, block.height + 2 * margin))
    shadow.paste(block.getchannel("A"), (margin, margin))
    shadow = shadow.filter(ImageFilter.GaussianBlur(margin / 3.2))
    image = Image.new("RGBA", shadow.size, PLATE)
    image.putalpha(shadow.point([round(225 * (1 - np.exp(-level / 36))) for level in range(256)]))
    image.alpha_composite(block, (margin, margin))
    return image


def _placed(image: Image.Image, x: float, y: float, view: View) -> Picture:
    left, top = view.left + round(x) * view.pixel, view.top + round(y) * view.pixel
    rect = (left, top, image.width * view.pixel, image.height * view.pixel)
    return Picture(np.asarray(image), smooth=False, rect=rect)


def caption(text: str, view: View) -> Picture:
    frame = round(view.width / view.pixel), round(view.height / view.pixel)
    return _placed(*caption_block(text, frame), view)


def footnote(text: str, view: View) -> Picture:
    """One line, at the bottom left."""
    width, height = view.width / view.pixel, view.height / view.pixel
    size = max(10, round(height / 48))
    while size > _LEAST_SIZE and length_of(text, size) > width - 3 * size:
        size -= 1
    image = _plated(_line(text, size, INK, outline=0), size)
    return _placed(image, size * 0.6, height - image.height - size * 0.6, view)


def _line(text: str, size: int, colour: str, outline: int) -> Image.Image:
    image = Image.new("RGBA", (int(length_of(text, size)) + 4, size + 6))
    write(ImageDraw.Draw(image), (2, image.height / 2), text, size, colour, outline=outline)
    return image


_label = functools.lru_cache(maxsize=1024)(_line)


@functools.lru_cache(maxsize=8)
def _stacked(texts: tuple[str, ...], size: int, colour: str) -> Array:
    images = [np.asarray(_label(text, size, colour, 1)) for text in texts]
    sheet = np.zeros((len(images), *np.max([image.shape for image in images], axis=0)), np.uint8)
    for page, image in zip(sheet, images, strict=True):
        page[:, : image.shape[1]] = image
    sheet.flags.writeable = False
    return sheet


def label_sheet(labels: Labels, view: View, scale: float) -> Picture | Sprites | None:
    """All the labels in one draw. A few texts that repeat are stamped, which spares the gaps."""
    points: Array = np.asarray(labels.position, float).reshape(-1, 2)
    shown, shifts = copies_in_view(points, points, view)
    if not len(shown):
        return None
    size = max(6, round(labels.size * scale))
    images = [_label(labels.texts[k], size, labels.colour, 1) for k in shown.tolist()]
    sizes = np.array([image.size for image in images])
    centres = (points[shown] + shifts - (view.left, view.top)) / view.pixel
    corners = np.rint(centres - sizes / 2).astype(int)
    texts, which = np.unique([labels.texts[k] for k in shown], return_inverse=True)
    if len(texts) < len(shown) and len(texts) <= _FEW_TEXTS:
        stack = _stacked(tuple(texts.tolist()), size, labels.colour)
        half = np.array(stack.shape[2:0:-1]) / 2
        middles = view[:2] + (corners + half) * view.pixel
        return Sprites(stack, middles, half[0] * view.pixel, which, aspect=half[1] / half[0])
    origin = corners.min(axis=0)
    sheet = Image.new("RGBA", tuple((corners + sizes).max(axis=0) - origin))
    for image, corner in zip(images, corners - origin, strict=True):
        sheet.alpha_composite(image, tuple(corner.tolist()))
    return _placed(sheet, origin[0], origin[1], view)
