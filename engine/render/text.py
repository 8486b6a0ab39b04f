"""Text as pixels, for labels in the world and captions in films."""

import functools
import itertools
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..ecs.components import Array
from ..ecs.services import View
from .culling import copies_in_view
from .drawables import Labels, Picture
from .fonts import font_for, font_path


@functools.lru_cache(maxsize=32)
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def _runs(text: str, size: int) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """The text in pieces, each with a font that has its characters."""
    pieces = itertools.groupby(text, lambda character: font_for(character) or font_path())
    return [("".join(piece), _font(path, size)) for path, piece in pieces]


def _length(text: str, size: int) -> float:
    return sum(font.getlength(piece) for piece, font in _runs(text, size))


@functools.lru_cache(maxsize=1024)
def _lettering(text: str, size: int, colour: str, plate: bool) -> Image.Image:
    length, margin = _length(text, size), size // 2 if plate else 2
    image = Image.new("RGBA", (int(length) + 2 * margin, size + 2 + 2 * margin))
    draw = ImageDraw.Draw(image)
    if plate:
        draw.rounded_rectangle((0, 0, image.width - 1, image.height - 1), margin, "#0b0e14c8")
    x = (image.width - length) / 2
    for piece, font in _runs(text, size):
        start = (x, image.height / 2)
        draw.text(start, piece, colour, font, "lm", stroke_width=not plate, stroke_fill="#0b0e14")
        x += font.getlength(piece)
    return image


def _placed(image: Image.Image, x: float, y: float, view: View) -> Picture:
    left, top = view.left + round(x) * view.pixel, view.top + round(y) * view.pixel
    rect = (left, top, image.width * view.pixel, image.height * view.pixel)
    return Picture(np.asarray(image), smooth=False, rect=rect)


def caption(text: str, view: View, *, at_top: bool = False) -> Picture:
    """One line on a plate: at the bottom left, or centred at the top."""
    width, height = view.width / view.pixel, view.height / view.pixel
    size = max(10, round(height / (32 if at_top else 48)))
    while size > 8 and _length(text, size) > width - 3 * size:
        size -= 1
    image = _lettering(text, size, "#e6e9f0", plate=True)
    if at_top:
        return _placed(image, (width - image.width) / 2, size, view)
    return _placed(image, size * 0.6, height - image.height - size * 0.6, view)


def label_sheet(labels: Labels, view: View, scale: float) -> Picture | None:
    """All the labels on one image, which costs one draw."""
    points: Array = np.asarray(labels.position, float).reshape(-1, 2)
    shown, shifts = copies_in_view(points, points, view)
    if not len(shown):
        return None
    size = max(6, round(labels.size * scale))
    images = [_lettering(labels.texts[k], size, labels.colour, plate=False) for k in shown.tolist()]
    sizes = np.array([image.size for image in images])
    centres = (points[shown] + shifts - (view.left, view.top)) / view.pixel
    corners = np.rint(centres - sizes / 2).astype(int)
    origin = corners.min(axis=0)
    sheet = Image.new("RGBA", tuple((corners + sizes).max(axis=0) - origin))
    for image, corner in zip(images, corners - origin, strict=True):
        sheet.alpha_composite(image, tuple(corner.tolist()))
    return _placed(sheet, origin[0], origin[1], view)
