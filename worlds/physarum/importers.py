"""Opens a picture or a table of points as a map."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import numpy as np

from animalcule import Array, Imported, InputError
from animalcule.files import read_text, read_toml, within
from animalcule.presets import PRESETS

from .maps import FOOD, LIGHTS, OPEN, WALL, plan_text, stretched
from .towns import read_towns

_MOST_CSV_BYTES, _MOST_PICTURE_BYTES, _MOST_PIXELS = 16 << 20, 128 << 20, 64_000_000
_SORTED_SIDE = 1600
"""A larger picture is shrunk to this before its colours are sorted."""
_CORRIDOR, _SIDES = 13, (300, 900)
"""A picture is scaled to have corridors about so wide, and a longer side in this range."""
_LAND_FOR_A_TOWN, _MOST_TOWN_SIDE = 2500, 1200


def _settings(preset: str, marks: Array) -> dict[str, Any]:
    """A preset's, with as many agents for each open square as it has."""
    params = read_toml(PRESETS / "physarum" / f"{preset}.toml")["params"]
    open_share = 1 - params["plan"].count(WALL) / len("".join(params["plan"].split()))
    density = params["agents"] / (params["width"] * params["height"] * open_share)
    agents = round(density * np.count_nonzero(marks != WALL))
    sizes = {"height": marks.shape[0], "width": marks.shape[1], "agents": agents}
    return dict(params, **sizes, plan=plan_text(marks), towns="")


def _framed(marks: Array, thickness: int) -> Array:
    """Walled in, so that nothing takes a short cut round the torus."""
    return np.pad(marks, thickness, constant_values=WALL)


def import_towns(path: Path, settings: Mapping[str, Any]) -> Imported:
    warnings = []
    try:
        text = read_text(path, _MOST_CSV_BYTES)
    except InputError:
        text = read_text(path, _MOST_CSV_BYTES, "windows-1252")  # as Excel's plain "CSV" is
        warnings.append("it is not UTF-8. If names look wrong, save it as CSV UTF-8.")
    with within(f"{path}:"):
        towns = read_towns(text)
    shares, size = towns.fitted()
    side = math.sqrt(_LAND_FOR_A_TOWN * max(len(shares), 16) * size.max() / size.min())
    width, height = np.rint(size / size.max() * min(side, _MOST_TOWN_SIDE)).astype(int).tolist()
    params = _settings("tokyo", np.full((height, width), OPEN))
    frame = _framed(np.full((height // 3 - 2, width // 3 - 2), OPEN), 1)
    params |= {"plan": plan_text(frame), "towns": towns.text, "layout": "uniform"}
    return Imported(None, params, warnings, overlays=["graph"])


def import_picture(path: Path, settings: Mapping[str, Any]) -> Imported:
    from scipy import ndimage  # noqa: PLC0415 - slow to import

    with within(f"{path}:"):
        wall, food, light = _sort_colours(_pixels(path))
        if wall.all():
            raise InputError("it is dark all over, so all wall. Draw dark walls on a pale ground.")
    # Half of a corridor lies within a quarter of its width from a wall.
    corridor = 4 * np.median(ndimage.distance_transform_edt(np.pad(~wall, 1))[1:-1, 1:-1][~wall])
    scale = np.clip(max(wall.shape) * _CORRIDOR / corridor, *_SIDES) / max(wall.shape)
    shape = tuple(max(1, round(count * scale)) for count in wall.shape)
    marks = np.full(shape, OPEN)
    for mark, mask in ((LIGHTS[-1], light), (FOOD, food), (WALL, wall)):
        marks[stretched(mask, shape)] = mark
    foods = ndimage.label(marks == FOOD, np.ones((3, 3)))[1]
    params = _settings("maze" if foods <= 2 else "tokyo", _framed(marks, 3))
    params |= {"layout": "uniform"} | ({"sap_mesh": 3} if wall.any() else {})
    warnings = ["it has no red or green, so no food. Lay some with Place food."] * (not foods)
    return Imported(None, params, warnings)


def _pixels(path: Path) -> Array:
    """Hue, saturation and value, the right way up and on white."""
    from PIL import Image, ImageOps, JpegImagePlugin, PngImagePlugin  # noqa: PLC0415

    if path.stat().st_size > _MOST_PICTURE_BYTES:
        raise InputError(f"it is over the limit of {_MOST_PICTURE_BYTES >> 20} MB.")
    try:
        # Pillow warns of damaged EXIF, and then does without it.
        with path.open("rb") as file, catch_warnings(action="ignore", category=UserWarning):
            # Not `Image.open`, which warns of a large picture before its size can be named.
            is_png = file.peek(4).startswith(b"\x89PNG")
            picture: Image.Image = (
                PngImagePlugin.PngImageFile if is_png else JpegImagePlugin.JpegImageFile
            )(file)
            if picture.width * picture.height > _MOST_PIXELS:
                raise InputError(
                    f"it has {picture.width:,} by {picture.height:,} pixels, and the limit is "
                    f"{_MOST_PIXELS:,} in all. Scale it down."
                )
            picture = ImageOps.exif_transpose(picture)
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"it is not a whole PNG or JPEG picture: {error}.") from None
    if picture.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    picture = picture.convert("RGBA")
    picture.thumbnail((_SORTED_SIDE, _SORTED_SIDE), Image.Resampling.BOX)
    white = Image.new("RGBA", picture.size, "white")
    return np.asarray(Image.alpha_composite(white, picture).convert("RGB").convert("HSV")) / 255  # type: ignore[no-any-return]


def _sort_colours(pixels: Array) -> tuple[Array, Array, Array]:
    """Dark is wall, red or green is food, and yellow or blue is light."""
    hue, saturation, value = np.moveaxis(pixels, -1, 0)
    coloured = saturation * value > 0.25
    lit = ((hue > 42 / 360) & (hue < 72 / 360)) | ((hue > 170 / 360) & (hue < 270 / 360))
    return ~coloured & (value < 0.55), coloured & ~lit, coloured & lit
