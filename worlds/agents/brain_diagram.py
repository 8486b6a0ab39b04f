"""Draws a brain as a circuit: inputs, hidden boxes by their depth, and outputs."""

import functools
from typing import NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui

from animalcule import Array, ramp, rgba
from animalcule.ui import ink, label, theme

from .rules.brain import CHANGE_GAIN
from .rules.brain_heredity import source_of
from .rules.genes import EYES
from .rules.genome import Genome
from .rules.nerves import CONNECTION, HIDDEN, INPUTS, OUTPUTS, SOURCES, Input, Knob, Output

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


@functools.lru_cache(maxsize=4)
def _layout(wiring: bytes) -> Array:
    """A place in the unit square for each input and box; NaN for a box that is not wired in."""
    connections = np.frombuffer(wiring, CONNECTION)
    sources, targets = source_of(connections["signal"]), INPUTS + connections["target"].astype(int)
    rows = np.concatenate([np.arange(_CHANNELS) / 3 - 1 / 3, np.arange(EYES, len(_INPUT_ROWS))])
    places = np.full((SOURCES, 2), np.nan)
    places[:INPUTS] = np.stack([np.zeros(INPUTS), (rows + 0.5) / len(_INPUT_ROWS)], axis=1)
    places[_FIRST_OUTPUT:] = np.stack(
        [np.ones(OUTPUTS), (np.arange(OUTPUTS) + 0.5) / OUTPUTS], axis=1
    )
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
    places = _layout(shape.tobytes()) * (width - 2 * margin, height) + (corner.x + margin, corner.y)
    levels = np.concatenate([activity.inputs, activity.values])

    mouse = imgui.get_mouse_pos()
    on_map = np.clip(mouse.x, corner.x + margin, corner.x + width - margin)
    distance = np.nan_to_num(np.hypot(*(places - (on_map, mouse.y)).T), nan=np.inf)
    hovered = int(distance.argmin()) if imgui.is_item_hovered() and distance.min() < 10 else -1

    signals = np.concatenate([levels, CHANGE_GAIN * activity.changes])
    _draw_wires(genome.wiring, signals, places, hovered)
    _draw_rows(_INPUT_ROWS, levels[:INPUTS], corner, ImVec2(margin - 7, height))
    far = ImVec2(corner.x + width - margin + 7, corner.y)
    _draw_rows(_OUTPUT_ROWS, levels[_FIRST_OUTPUT:], far, ImVec2(margin - 7, height))
    _draw_nodes(places, levels)
    if hovered >= 0:
        _explain(hovered, genome, levels)


def _draw_wires(wiring: Array, signals: Array, places: Array, hovered: int) -> None:
    sources, targets = source_of(wiring["signal"]), INPUTS + wiring["target"].astype(int)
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


def _draw_rows(names: list[str], levels: Array, corner: ImVec2, size: ImVec2) -> None:
    """Labelled bars. An eye's three inputs share a bar, in the colour that it sees."""
    canvas, step = imgui.get_window_draw_list(), size.y / len(names)
    eyes = EYES if names is _INPUT_ROWS else 0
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
        canvas.add_text(imgui.get_font(), font_size, at, ink(theme.TEXT), name)


def _draw_nodes(places: Array, levels: Array) -> None:
    canvas, colours = imgui.get_window_draw_list(), ramp(levels, stops=_ACTIVITY)
    lights = np.tile(rgba(_LIGHTS)[:, :3], (EYES, 1))
    colours[:_CHANNELS, :3] = lights * (0.3 + 0.7 * levels[:_CHANNELS, None])
    for node, (place, colour) in enumerate(zip(places.tolist(), _packed(colours), strict=True)):
        if not np.isnan(place[0]):
            radius = 2.2 if node < _CHANNELS else 3.2 if node < INPUTS else 4.5
            canvas.add_circle_filled(place, radius + 1, ink(theme.RAISED))
            canvas.add_circle_filled(place, radius, colour)


def _explain(node: int, genome: Genome, levels: Array) -> None:
    if not imgui.begin_tooltip():
        return
    imgui.text(f"{_NAMES[node]}: {levels[node]:.2f}")
    wiring = genome.wiring[np.argsort(-abs(genome.wiring["weight"]))]
    sources, targets = source_of(wiring["signal"]), INPUTS + wiring["target"].astype(int)
    if node >= INPUTS:
        knobs = (f"{knob.name.lower()} {genome.boxes[knob, node - INPUTS]:.2f}" for knob in Knob)
        imgui.text_disabled(", ".join(knobs))
    for k in np.flatnonzero(targets == node)[:_MOST_LISTED]:
        change = "the change in " * int(wiring["signal"][k] >= SOURCES)
        imgui.text(f"{wiring['weight'][k]:+.1f} from {change}{_NAMES[sources[k]]}")
    for k in np.flatnonzero(sources == node)[:_MOST_LISTED]:
        imgui.text(f"{wiring['weight'][k]:+.1f} to {_NAMES[targets[k]]}")
    imgui.end_tooltip()
