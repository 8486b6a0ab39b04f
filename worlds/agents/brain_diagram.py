"""Draws a brain as a circuit: inputs, hidden boxes by their depth, and outputs."""

import functools
from typing import NamedTuple

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui

from animalcule import Array, ramp, rgba
from animalcule.ui import ink, label, theme

from .rules.brain import CHANGE_GAIN
from .rules.brain_heredity import source_of
from .rules.brain_state import (
    BOXES,
    CONNECTION,
    HIDDEN,
    INPUTS,
    SIGNALS,
    SOURCES,
    BoxParam,
    Input,
    Output,
)
from .rules.genes import EYES
from .rules.genome import Genome

_CHANNELS = 3 * EYES
_FIRST_OUTPUT = INPUTS + HIDDEN
_INPUT_ROWS = [f"Eye {eye + 1}" for eye in range(EYES)] + [
    label(kind.name.lower()) for kind in Input if kind >= _CHANNELS
]
_OUTPUT_ROWS = [label(kind.name.lower()) for kind in Output]
_NAMES = [
    *(label(kind.name.lower()) for kind in Input),
    *(f"Box {box + 1}" for box in range(HIDDEN)),
    *_OUTPUT_ROWS,
]
_COLUMNS = 5
_ACTIVITY = (theme.FIELD, "#7c8aa8", "#ffffff")
_LIGHTS = ("#ff5c5c", "#5cff7a", "#5c9dff")
_MOST_LISTED = 8


class Activity(NamedTuple):
    inputs: Array
    values: Array
    changes: Array
    senses: dict[str, float]
    """Those of mods, by label."""
    actions: dict[str, float]


def _ends(wiring: Array, senses: int) -> tuple[Array, Array]:
    """Each connection's nodes. They run: inputs, boxes, the mods' senses, the mods' actions."""
    targets = wiring["target"].astype(int)
    return source_of(wiring["signal"]), INPUTS + targets + senses * (targets >= BOXES)


def _sides(senses: int, actions: int) -> tuple[Array, Array]:
    """The nodes at the left, and those at the right."""
    left = np.r_[:INPUTS, SOURCES : SOURCES + senses]
    return left, np.r_[_FIRST_OUTPUT:SOURCES, SOURCES + senses : SOURCES + senses + actions]


@functools.lru_cache(maxsize=4)
def _layout(wiring: bytes, senses: int, actions: int) -> Array:
    """A place in the unit square for each node; NaN for a box that is not wired in."""
    sources, targets = _ends(np.frombuffer(wiring, CONNECTION), senses)
    left, right = _sides(senses, actions)
    rows = np.r_[np.arange(_CHANNELS) / 3 - 1 / 3, EYES : len(_INPUT_ROWS) + senses]
    places = np.full((SOURCES + senses + actions, 2), np.nan)
    places[left, 0], places[left, 1] = 0, (rows + 0.5) / (len(_INPUT_ROWS) + senses)
    places[right, 0], places[right, 1] = 1, (np.arange(len(right)) + 0.5) / len(right)
    # Signals mostly flow towards higher numbers, so those go further right.
    used = np.intersect1d(np.concatenate([sources, targets]), np.arange(INPUTS, _FIRST_OUTPUT))
    for column, boxes in enumerate(np.array_split(used, _COLUMNS)):
        pull = [np.nanmean([0.5, *places[sources[targets == box], 1]]) for box in boxes]
        places[boxes, 0] = (column + 1) / (_COLUMNS + 1)
        places[boxes[np.argsort(pull)], 1] = (
            np.arange(len(boxes)) + 0.3 + 0.4 * (column % 2)
        ) / len(boxes)
    return places


def _packed(colours: Array) -> list[int]:
    return list(np.ascontiguousarray(colours).view("<u4").ravel().tolist())


def draw_brain(genome: Genome, activity: Activity) -> None:
    """Fill the rest of the window. Hovering over a node picks out its connections."""
    room, corner = imgui.get_content_region_avail(), imgui.get_cursor_screen_pos()
    width, height = max(room.x, 300), max(room.y, 320)
    imgui.dummy(ImVec2(width, height))
    margin = 92
    shape = genome.wiring.copy()
    shape["weight"] = 0  # learning must not redo the layout
    senses, actions = activity.senses, activity.actions
    places = _layout(shape.tobytes(), len(senses), len(actions))
    places = places * (width - 2 * margin, height) + (corner.x + margin, corner.y)
    levels = np.r_[activity.inputs, activity.values, [*senses.values(), *actions.values()]]
    left, right = _sides(len(senses), len(actions))

    mouse = imgui.get_mouse_pos()
    on_map = np.clip(mouse.x, corner.x + margin, corner.x + width - margin)
    distance = np.nan_to_num(np.hypot(*(places - (on_map, mouse.y)).T), nan=np.inf)
    hovered = int(distance.argmin()) if imgui.is_item_hovered() and distance.min() < 10 else -1

    signals = np.r_[levels[:SOURCES], CHANGE_GAIN * activity.changes, levels[SOURCES:]]
    _draw_wires(genome.wiring, len(senses), signals, places, hovered)
    _draw_rows([*_INPUT_ROWS, *senses], levels[left], corner, ImVec2(margin - 7, height), EYES)
    far = ImVec2(corner.x + width - margin + 7, corner.y)
    _draw_rows([*_OUTPUT_ROWS, *actions], levels[right], far, ImVec2(margin - 7, height))
    _draw_nodes(places, levels)
    if hovered >= 0:
        _explain(hovered, genome, activity, levels)


def _draw_wires(wiring: Array, senses: int, signals: Array, places: Array, hovered: int) -> None:
    sources, targets = _ends(wiring, senses)
    flow = wiring["weight"] * signals[wiring["signal"]]
    strength = np.tanh(abs(flow) / 6)
    alpha = (0.05 + 0.6 * strength) * min(1, (120 / max(len(wiring), 1)) ** 0.5)
    if hovered >= 0:
        alpha = np.where((sources == hovered) | (targets == hovered), 1, 0.15 * alpha)
    colours = np.where(wiring["weight"][:, None] > 0, rgba(theme.ACCENT), rgba(theme.WARNING))
    colours[:, 3] = 255 * alpha
    canvas, points = imgui.get_window_draw_list(), places.tolist()
    widths = (1 + 0.8 * strength).tolist()
    for source, target, colour, width in zip(
        sources.tolist(), targets.tolist(), _packed(colours), widths, strict=True
    ):
        (x, y), (to_x, to_y) = points[source], points[target]
        bend = max(abs(to_x - x) / 2, 14)
        lift = 14 * (source == target)
        canvas.add_bezier_cubic(
            (x, y),
            (x + bend, y - lift),
            (to_x - bend, to_y - lift),
            (to_x, to_y),
            colour,
            width,
            12,
        )


def _draw_rows(
    names: list[str], levels: Array, corner: ImVec2, size: ImVec2, eyes: int = 0
) -> None:
    """Labelled bars. An eye's three inputs share a bar, in the colour that it sees."""
    canvas, step = imgui.get_window_draw_list(), size.y / len(names)
    fills = _packed(rgba(0.8 * levels[: 3 * eyes].reshape(-1, 3))) + [ink(theme.CHOSEN)] * len(
        names
    )
    shares = [1.0] * eyes + levels[3 * eyes :].tolist()
    font_size = min(0.84 * imgui.get_font_size(), step - 2)
    for row, (name, share) in enumerate(zip(names, shares, strict=True)):
        x, top, bottom = corner.x, corner.y + row * step + 1, corner.y + (row + 1) * step - 1
        canvas.add_rect_filled((x, top), (x + size.x, bottom), ink(theme.FIELD), 3)
        canvas.add_rect_filled((x, top), (x + share * size.x, bottom), fills[row], 3)
        at = (x + 4, (top + bottom - font_size) / 2)
        bar = ImVec4(x, top - 1, x + size.x, bottom + 1)  # a mod's name may not fit
        canvas.add_text(imgui.get_font(), font_size, at, ink(theme.TEXT), name, 0, bar)


def _draw_nodes(places: Array, levels: Array) -> None:
    canvas, colours = imgui.get_window_draw_list(), ramp(levels, stops=_ACTIVITY)
    lights = np.tile(rgba(_LIGHTS)[:, :3], (EYES, 1))
    colours[:_CHANNELS, :3] = lights * (0.3 + 0.7 * levels[:_CHANNELS, None])
    for node, (place, colour) in enumerate(zip(places.tolist(), _packed(colours), strict=True)):
        if not np.isnan(place[0]):
            radius = 2.2 if node < _CHANNELS else 3.2 if node < INPUTS else 4.5
            canvas.add_circle_filled(place, radius + 1, ink(theme.RAISED))
            canvas.add_circle_filled(place, radius, colour)


def _explain(node: int, genome: Genome, activity: Activity, levels: Array) -> None:
    if not imgui.begin_tooltip():
        return
    names = [*_NAMES, *activity.senses, *activity.actions]
    imgui.text(f"{names[node]}: {levels[node]:.2f}")
    wiring = genome.wiring[np.argsort(-abs(genome.wiring["weight"]))]
    sources, targets = _ends(wiring, len(activity.senses))
    if INPUTS <= node < SOURCES:
        params = (
            f"{param.name.lower()} {genome.boxes[param, node - INPUTS]:.2f}" for param in BoxParam
        )
        imgui.text_disabled(", ".join(params))
    for k in np.flatnonzero(targets == node)[:_MOST_LISTED]:
        change = "the change in " * int(SOURCES <= wiring["signal"][k] < SIGNALS)
        imgui.text(f"{wiring['weight'][k]:+.1f} from {change}{names[sources[k]]}")
    for k in np.flatnonzero(sources == node)[:_MOST_LISTED]:
        imgui.text(f"{wiring['weight'][k]:+.1f} to {names[targets[k]]}")
    imgui.end_tooltip()
