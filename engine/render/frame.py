"""One moment of a simulation, ready to be drawn by another thread."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..ecs.components import Position
from ..ecs.declarations import Layer, Overlay
from ..ecs.events import Event
from ..ecs.services import View
from ..ecs.simulation import BaseSimulation
from ..ecs.world import World
from ..errors import SystemFailure
from ..jit.compile import is_mod_code
from ..naming import spelt
from .camera import Camera, Size
from .colours import faded, rgba
from .drawables import Discs, Drawable
from .magnify import magnified
from .motion import Motion
from .packing import Packed, pack
from .spotlight import Spotlight, legend_of, spotlit
from .text import caption, footnote

_SPLASH_SECONDS = 0.8
_MOST_SPLASHES = 40
_CLEAR_PIXELS = 30
"""A smaller splash is fainter, or from afar a crowd's would blot it out."""


@dataclass(frozen=True)
class Frame:
    tick: int
    view: View
    background: str
    items: Sequence[Packed]
    overlays: Sequence[str] = ()
    share: float = 1.0
    """Below 1, it lies only so far through its tick."""


def find_overlay(world: World, name: str) -> Overlay:
    known = {overlay.name: overlay for overlay in world.overlays}
    return known[spelt(f"overlay of {world.name}", name, known)]


def with_overlays(world: World, shown: Iterable[str], added: Iterable[str] = ()) -> list[str]:
    """Switch overlays on. Of those that replace one layer, the last named wins."""
    slots = {}
    for overlay in (find_overlay(world, name) for name in (*shown, *added)):
        slots[overlay.replaces or overlay] = overlay.name
    return list(slots.values())


def _layers(world: World, overlays: Sequence[str]) -> list[Layer]:
    shown = [overlay for overlay in world.overlays if overlay.name in overlays]
    stand_ins = {overlay.replaces: overlay for overlay in shown}
    hidden = {name for overlay in shown for name in overlay.hides} - stand_ins.keys()
    base = [stand_ins.get(layer.name, layer) for layer in world.layers if layer.name not in hidden]
    return base + [overlay for overlay in shown if overlay not in base]


def compose(
    sim: BaseSimulation,
    camera: Camera,
    size: Size,
    overlays: Sequence[str] = (),
    *,
    scale: float = 1.0,
    footer: str = "",
    headline: str = "",
    spotlight: Spotlight | None = None,
    guides: Sequence[Layer] = (),
    motion: Motion | None = None,
    on_failure: Callable[[SystemFailure], None] | None = None,
) -> Frame:
    """Call it inside `motion.at` for a moment between ticks.

    With `on_failure`, a layer that raises is reported and left out.
    """
    view = camera.view(sim.space, size)
    if sim.world.repeats and not sim.call(sim.world.repeats):
        view = view._replace(wrap=(0.0, 0.0))
    share = motion.share if motion else 1.0
    items: list[Packed | None] = []
    lit: list[Packed | None] = []
    for number, layer in enumerate((*_layers(sim.world, overlays), *guides)):
        try:
            drawn = sim.call(layer, view._replace(share=share)) or ()
            drawables = [drawn] if isinstance(drawn, Drawable) else drawn
            if not is_mod_code(layer.function):
                with sim.in_control():  # or a generator's every read of the state would be a copy
                    drawables = list(drawables)
            packed = lit if layer in guides else items
            if spotlight and isinstance(layer, Overlay) and layer.name == spotlight.overlay:
                drawables, legend = list(drawables), legend_of(sim, layer)
                if spotlight.meaning in legend:
                    chosen = spotlit(drawables, legend, spotlight.meaning, layer.ramp, view)
                    lit += [pack(drawable, sim.space, view, scale) for drawable in chosen]
            for place, drawable in enumerate(drawables):
                item = pack(drawable, sim.space, view, scale)
                packed.append(motion.dissolved((layer.name, place), item) if motion else item)
            if not number:  # a highlighted ground must not cover what stands on it
                items, lit = items + lit, []
        except Exception as error:
            if on_failure is None:
                raise SystemFailure(layer.name, sim.tick, error) from error
            on_failure(SystemFailure(layer.name, sim.tick, error))
    splashes = _splashes(sim, view, sim.tick - 1 + share)
    items += [pack(drawable, sim.space, view, scale) for drawable in splashes]
    items += lit + [pack(drawable, sim.space, view, scale) for drawable in _selection(sim)]
    items += [footnote(footer, view)] if footer else []
    items += [caption(headline, view)] if headline else []
    fitted = [magnified(item, view, scale) for item in items if item]
    return Frame(sim.tick, view, sim.world.background, fitted, overlays, share)


def scale_for(size: Size) -> float:
    """The pixels of a film or a still in one nominal pixel."""
    return max(1.0, min(size) / 720)


def status_line(sim: BaseSimulation) -> str:
    own = [sim.call(sim.world.status)] if sim.world.status else []
    return "  ·  ".join([*own, f"tick {sim.tick:,}", f"seed {sim.seed}"])


def place_of(sim: BaseSimulation, entity: int) -> tuple[float, float] | None:
    if (found := sim.find(entity)) is None or Position not in found[0]:
        return None
    x, y = found[0][Position][found[1]].tolist()
    return x, y


def _selection(sim: BaseSimulation) -> Iterator[Drawable]:
    if place := place_of(sim, sim.selected):
        creatures = sim.world.creatures
        row = creatures.row_of(sim, sim.selected) if creatures else -1
        radius = creatures.extent(sim, row) if creatures and row >= 0 else 0
        yield Discs(place, radius, "#0b0e14c0", outline=4, least_pixels=14)
        yield Discs(place, radius, "#ffffff", outline=1.6, least_pixels=14)


def _splashes(sim: BaseSimulation, view: View, now: float) -> Iterator[Drawable]:
    """Each kind of event has its own allowance, so that a common one does not hide the rest."""
    life = _SPLASH_SECONDS * sim.world.pace
    recent: dict[type[Event], list[tuple[float, float, int]]] = defaultdict(list)
    for tick, kind, events in reversed(sim.events.splashes):
        if now - tick >= life:
            break
        if room := _MOST_SPLASHES - len(recent[kind]):
            recent[kind] += [(x, y, tick) for _, _, x, y, _ in events[:room].tolist()]
    if counts := [len(found) for found in recent.values()]:
        rings = np.reshape([ring for found in recent.values() for ring in found], (-1, 3))
        age = (now - rings[:, 2]).clip(0) / life
        widest = np.repeat(
            [kind.splash_radius or 0.03 * sim.space.width for kind in recent], counts
        )
        colours = rgba([kind.splash or "" for kind in recent]).repeat(counts, axis=0)
        colours = faded(colours, (1 - age) * np.minimum(widest / view.pixel / _CLEAR_PIXELS, 1))
        yield Discs(rings[:, :2], widest * np.sqrt(age + 0.05), colours, outline=2)


def replayed_view(sim: BaseSimulation) -> tuple[Camera, Sequence[str]] | None:
    """The camera and overlays of the player whose replay this is."""
    if not (sim.script and sim.script.camera):
        return None
    seen = sim.script.camera.arguments
    known = [overlay.name for overlay in sim.world.overlays if overlay.name in seen["overlays"]]
    return Camera(seen["x"], seen["y"], seen["zoom"]), known
