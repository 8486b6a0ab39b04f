"""What a layer can draw, as plain data in world units.

A colour is "#rrggbb" or "#rrggbbaa", or an array of RGB or RGBA rows: uint8, or floats from 0
to 1. Sizes and colours are one for all or one each. Arrays may be views of live columns: they
are packed into the frame before the next tick.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.components import Array

Colour = str | ArrayLike
PLAIN = "vec4 shade(vec2 uv) { return texture(pixels, uv); }"
"""The shader of a picture that has none."""
_MOST_IMAGES = 256
"""OpenGL 3.3 promises no more layers in a texture."""


@dataclass(frozen=True)
class Picture:
    """An image stretched over the world, or over `rect`: left, top, width, height.

    `pixels` is (y, x) or (y, x, up to 4 channels), uint8 or float32. Without a shader it is RGB
    or RGBA. `shader` is GLSL 3.30 that defines `vec4 shade(vec2 uv)`. It sees `sampler2D pixels`,
    one sampler for each of `textures`, `vec2 texel` (the size of one of `pixels`' own in uv),
    `float zoom` (screen pixels in one of those) and whatever it declares for `uniforms`: floats,
    vectors, or arrays of vectors.

    A world's first picture, if it is costly and changes slowly, may state a `lag`: a window
    without a graphics card then redraws it in strips, none more than so many ticks old. An array
    that is read-only and no view of another is taken never to change, and is sent only once.

    If each channel is the amount of one thing in a legend, `channels` lists their colours. A shader
    that looks its colours up should call that texture "palette".

    Close up, a `cubic` picture is interpolated along curves, so that a shader's thresholds give
    round contours. Its `uv` then spans only the part in view. `where`, a (y, x) array of bools,
    lets the drawing skip the other squares, so the picture must be clear in those.

    Between two ticks the values of a `smooth` picture are blended. One of codes is not `smooth`.
    """

    pixels: Array
    smooth: bool = True
    rect: tuple[float, float, float, float] | None = None
    shader: str | None = None
    uniforms: Mapping[str, ArrayLike] = field(default_factory=dict)
    textures: Mapping[str, Array] = field(default_factory=dict)
    lag: int = 0
    channels: Sequence[str] = ()
    cubic: bool = False
    where: Array | None = None


@dataclass(frozen=True)
class Discs:
    """Anti-aliased discs, rings, arcs and wedges, for up to a few thousand on screen.

    `opening` is the half-angle of a wedge cut out around `heading`. `hollow` is the share of the
    radius left empty. `outline` is a line width in pixels, drawn in place of the fill. `relief`,
    from 0 to 1, shades a disc like a bead.
    """

    position: ArrayLike
    radius: ArrayLike
    colour: Colour
    heading: ArrayLike = 0.0
    opening: ArrayLike = 0.0
    hollow: ArrayLike = 0.0
    outline: float = 0.0
    relief: float = 0.0
    least_pixels: float = 1.0


@dataclass(frozen=True)
class Dots:
    """A crowd of small discs, up to millions. `glow` adds them up like light."""

    position: ArrayLike
    radius: float
    colour: Colour
    glow: bool = False


@dataclass(frozen=True)
class Lines:
    """Segments with round ends, `width` across but never thinner than `least_pixels`."""

    start: ArrayLike
    end: ArrayLike
    colour: Colour
    width: ArrayLike = 0.0
    least_pixels: float = 1.0


@dataclass(frozen=True)
class Sprites:
    """Images from a `sheet`, drawn in the order given, for up to several thousand on screen.

    `sheet` is uint8 RGBA of shape (images, y, x, 4), and `image` picks one of its up to 256. Make
    it read-only, as for a `Picture`. An image's right-hand edge lies `radius` along `heading` from
    its middle. It is `aspect` times as wide as it is long, and mirrored if that is negative.

    Mid-grey takes the `colour`, while black and white stay: the blend known as hard light.
    """

    sheet: Array
    position: ArrayLike
    radius: ArrayLike
    image: ArrayLike = 0
    colour: Colour = "#808080"
    heading: ArrayLike = 0.0
    aspect: ArrayLike = 1.0

    def __post_init__(self) -> None:
        sheet, image = self.sheet, np.asarray(self.image)
        if sheet.dtype != np.uint8 or sheet.shape[3:] != (4,) or not sheet.size:
            raise ValueError(
                f"a sheet is uint8 of shape (images, y, x, 4), not {sheet.dtype} of {sheet.shape}"
            )
        if len(sheet) > _MOST_IMAGES:
            raise ValueError(f"a sheet holds at most {_MOST_IMAGES} images, not {len(sheet)}")
        if not 0 <= image.min(initial=0) <= image.max(initial=0) < len(sheet):
            raise ValueError(f"the images of this sheet are numbered from 0 to {len(sheet) - 1}")


@dataclass(frozen=True)
class Labels:
    """Short texts of a fixed size on screen, centred on their points. Up to a few hundred."""

    position: ArrayLike
    texts: Sequence[str]
    colour: str = "#ffffff"
    size: float = 13.0


@dataclass(frozen=True)
class Afterimage:
    """Lets all that is drawn so far linger: each frame keeps this share of the last.

    It is the bright parts that linger, or on a pale ground the `dark` ones.
    """

    persistence: float
    dark: bool = False


Drawable = Picture | Discs | Dots | Lines | Sprites | Labels | Afterimage
