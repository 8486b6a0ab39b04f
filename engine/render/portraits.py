"""A creature's portrait, drawn without OpenGL so that any thread and any machine can."""

import math
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..chronicle.creature import creatures_of
from ..ecs.components import Array
from ..ecs.creatures import Genome
from ..ecs.genomes import entries
from ..ecs.world import World
from ..errors import InputError
from .colours import hues, rgba
from .drawables import Discs, Drawable, Lines, Picture, Sprites

if TYPE_CHECKING:
    from PIL.Image import Image

_MARGIN = 0.06
_MOST_PETALS = 48


def portrait(
    world: World, genome: Genome, size: int = 128, parent: Genome | None = None
) -> "Image":
    """A square Pillow image with a clear ground. Given a `parent`, what differs is marked."""
    from PIL import Image  # noqa: PLC0415 - stepping never needs it

    drawn = creatures_of(world).portrait(genome, parent)
    shapes = [
        shape for part in (_flower(genome) if drawn is None else drawn) for shape in _split(part)
    ]
    canvas = np.zeros((size, size, 4), np.float32)
    if shapes:
        boxes = np.array([box for box, *_ in shapes])
        low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        pixel = (float((high - low).max()) or 1) / (size * (1 - 2 * _MARGIN))
        x, y = (low + high)[:, None] / 2 + (np.arange(size) + 0.5 - size / 2) * pixel
        for box, paint, *shape in shapes:
            across = slice(*x.searchsorted([box[0] - 3 * pixel, box[2] + 3 * pixel]))
            down = slice(*y.searchsorted([box[1] - 3 * pixel, box[3] + 3 * pixel]))
            colour, cover = paint(x[across] + 1j * y[down, None], pixel, *shape)
            alpha = (cover.clip(0, 1) * colour[..., 3])[..., None]
            canvas[down, across] *= 1 - alpha
            canvas[down, across] += alpha * np.where(np.arange(4) < 3, colour, 1)
    return Image.frombytes("RGBa", (size, size), rgba(canvas).tobytes()).convert("RGBA")


def _split(part: Drawable) -> Iterator[tuple[Any, ...]]:
    """Each shape's box, the function that paints it, and that function's arguments."""
    if isinstance(part, Discs):
        each = part.radius, part.heading, part.opening, part.hollow
        for colour, at, radius, *rest in _one_by_one(part.colour, _points(part.position), *each):
            box = at.real - radius, at.imag - radius, at.real + radius, at.imag + radius
            yield box, _disc, part, colour, at, radius, *rest
    elif isinstance(part, Lines):
        ends = _points(part.start), _points(part.end)
        for colour, start, end, width in _one_by_one(part.colour, *ends, part.width):
            (left, right), (top, bottom) = np.sort([[start.real, end.real], [start.imag, end.imag]])
            box = left - width / 2, top - width / 2, right + width / 2, bottom + width / 2
            yield box, _line, colour, start, end, width, part.least_pixels
    elif isinstance(part, Sprites):
        each = part.image, part.radius, part.heading, part.aspect
        for colour, at, image, radius, heading, aspect in _one_by_one(
            part.colour, _points(part.position), *each
        ):
            if radius * aspect:
                along = radius * np.exp(1j * heading)
                across, down = np.abs([along.real, along.imag]) + np.abs(
                    aspect * np.array([along.imag, along.real])
                )
                box = at.real - across, at.imag - down, at.real + across, at.imag + down
                yield box, _sprite, part.sheet[int(image)], colour, at, along, aspect
    elif isinstance(part, Picture) and part.rect and not part.shader:
        left, top, width, height = part.rect
        yield (left, top, left + width, top + height), _picture, rgba(part.pixels) / 255, part.rect
    else:
        raise InputError(
            "a portrait is made of Discs, Lines, Sprites and plain Pictures with a rect."
        )


def _points(position: Any) -> Array:
    points: Array = np.asarray(position, float).reshape(-1, 2) @ [1, 1j]
    return points


def _one_by_one(colour: Any, points: Array, *values: Any) -> Iterator[tuple[Any, ...]]:
    colours = np.broadcast_to(rgba(colour) / 255, (len(points), 4))
    return zip(colours, points, *(np.broadcast_to(v, len(points)) for v in values), strict=True)


def _disc(
    points: Array, pixel: float, part: Discs, colour: Array, at: complex, *shape: float
) -> tuple[Array, Array]:
    radius, heading, opening, hollow = shape
    radius, offset = max(radius, part.least_pixels * pixel / 2), points - at
    distance = np.abs(offset)
    depth = np.minimum(radius - distance, distance - hollow * radius if hollow else radius)
    if opening:
        past_jaw = np.abs(np.angle(offset * np.exp(-1j * heading))) - opening
        depth = np.minimum(depth, distance * np.sin(past_jaw.clip(-math.pi / 2, math.pi / 2)))
    cover = part.outline / 2 - np.abs(depth) / pixel if part.outline else depth / pixel
    light = 1 + part.relief * (0.35 - 0.6 * np.abs(offset / radius + 0.35 + 0.35j) ** 2)
    lit = np.where(np.arange(4) < 3, (colour * light[..., None]).clip(0, 1), colour)
    return lit, cover + 0.5


def _line(
    points: Array, pixel: float, colour: Array, start: complex, end: complex, *widths: float
) -> tuple[Array, Array]:
    along = ((points - start) / ((end - start) or 1)).real.clip(0, 1)
    distance = np.abs(points - start - along * (end - start))
    return colour, max(widths[0] / pixel, widths[1]) / 2 - distance / pixel + 0.5


def _sprite(
    points: Array,
    pixel: float,
    image: Array,
    colour: Array,
    at: complex,
    along: complex,
    aspect: float,
) -> tuple[Array, Array]:
    from PIL import Image  # noqa: PLC0415

    width, height = (math.ceil(2 * abs(along * side) / pixel) for side in (1, aspect))
    small = Image.fromarray(image).resize((width, height), Image.Resampling.HAMMING)
    # Where the patch's corner, and a step across it and down it, fall in the small image.
    steps = np.array([pixel, 1j * pixel, points[0, 0] - pixel * (0.5 + 0.5j) - at]) / (2 * along)
    middle = np.array([0, 0, 0.5])
    u, v = width * (steps.real + middle), height * (steps.imag / aspect + middle)
    turned = small.transform(
        points.shape[::-1], Image.Transform.AFFINE, (*u, *v), Image.Resampling.BICUBIC
    )
    paint = np.asarray(turned) / 255
    light = 2 * paint - 1
    lit = colour * (1 - np.abs(light)) + light.clip(0)
    return np.where(np.arange(4) < 3, lit, colour), paint[..., 3]


def _picture(points: Array, _: float, pixels: Array, rect: Any) -> tuple[Array, Array]:
    u, v = (points.real - rect[0]) / rect[2], (points.imag - rect[1]) / rect[3]
    y, x = ((t * n).astype(int).clip(0, n - 1) for t, n in zip((v, u), pixels.shape, strict=False))
    return pixels[y, x], 1.0 * ((np.minimum(u, v) >= 0) & (np.maximum(u, v) < 1))


def _flower(genome: Genome) -> Iterator[Drawable]:
    """Petals for each gene, as long as it is large, so that kin look alike."""
    genes = [
        zlib.crc32(value.encode()) % 7 - 3 if isinstance(value, str) else value
        for _, value in entries(genome)
    ]
    values = np.concatenate([[], *map(np.ravel, genes)])[:_MOST_PETALS]
    owners = np.repeat(np.arange(len(genes)), [np.size(gene) for gene in genes])[:_MOST_PETALS]
    repeats = -(-8 // max(len(values), 1))
    values, owners = np.tile(values, repeats), np.tile(owners, repeats)
    reach = 0.62 + 0.24 * np.arctan(values)
    turns = np.linspace(0, math.tau, len(values), endpoint=False)
    tips = reach[:, None] * np.column_stack([np.sin(turns), -np.cos(turns)])
    colours, width = hues(owners + 0.5 * np.arctan(values)), min(0.26, 3 / max(len(values), 1))
    yield Discs([(0, 0)], 1.15, "#ffffff10")
    yield Lines(0.3 * tips, tips, colours, width)
    yield Discs([(0, 0)], 0.26, "#f4ecd0", relief=0.6)
