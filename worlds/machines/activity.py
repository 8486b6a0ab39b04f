"""Machines at work: tokens that run, energy that flows, and children being built."""

import math
from collections.abc import Iterator

import numpy as np

from animalcule import Array, Discs, Dots, Drawable, Lines, Position, Read, layer
from animalcule.draw import faded, in_view
from animalcule.systems.places import offsets

from .anatomy import upstream_of
from .look import (
    FUNCTION_COLOURS,
    MOST_BEADS,
    MOTE_COLOUR,
    RADIUS,
    SITE_COLOUR,
    TOKEN_COLOUR,
    Scene,
)
from .rules.census import sizes_of
from .rules.softbody.matter import LEAST_ENERGY, REACH, Energy, Frame, Particle
from .rules.tokens.scanner import LONGEST_WALK, spiral
from .rules.tokens.state import Job

_DROPS, _TICKS_A_DROP = 3, 14
_MOST_PAIRS, _MOST_BEAMS = 400_000, 40


def _stream(scene: Scene, start: Array, way: Array, colour: str, radius: float) -> Discs:
    """Drops that run along each way."""
    time = scene.now / _TICKS_A_DROP
    along = (time + np.arange(_DROPS)[:, None]) / _DROPS % 1
    swell = np.broadcast_to(np.sin(math.pi * along) ** 0.5, (_DROPS, len(start)))
    return Discs((start + along[..., None] * way).reshape(-1, 2), radius * swell.ravel(), colour)


@layer
def particles(
    scene: Scene, position: Read[Position, Particle], energy: Read[Energy, Particle]
) -> Iterator[Drawable]:
    """Energy on the move: loose motes, brighter the more they hold, and what mouths draw in."""
    rows = in_view(position, scene.view, 1)
    colours = faded(MOTE_COLOUR, 0.3 + 0.7 * np.sqrt(energy[rows] / LEAST_ENERGY))
    if len(rows) > MOST_BEADS:
        yield Dots(position[rows], 0.17, colours, glow=True)
    else:
        yield Discs(position[rows], 0.13, colours, least_pixels=0.8)
    if scene.is_close:
        mouth, victim = bites(scene)
        start, way = scene.position[victim], scene.ways(victim, mouth)
        yield Lines(start, start + way, "#ffa03c60", width=0.26)
        yield _stream(scene, start, way, MOTE_COLOUR, 0.14)


def bites(scene: Scene) -> tuple[Array, Array]:
    """Each working mouth in view with each cell in its reach, but for those within two bonds."""
    shown = scene.shown()
    mouths = np.intersect1d(scene.biting(), shown)[: _MOST_PAIRS // (len(shown) + 1)]
    across = np.abs(scene.position[shown, 0] - scene.position[mouths, :1])
    near, other = np.nonzero((across < REACH) | (across > scene.sim.space.width - REACH))
    mouth, victim = mouths[near], shown[other]
    gap = np.hypot(*scene.ways(mouth, victim).T)
    mouth, victim = mouth[gap < REACH], victim[gap < REACH]
    own, theirs = np.c_[mouth, scene.bonds[mouth]][..., None], scene.bonds[victim][:, None]
    spared = ((own == theirs) & (own >= 0)).any(axis=(1, 2)) | scene.barrier[victim]
    return mouth[~spared], victim[~spared]


@layer
def sites(scene: Scene, frame: Frame) -> Iterator[Drawable]:
    """A cord feeds each construction site. Its ring fills as the child nears its parent's size."""
    if not scene.is_close:
        return
    site, builder = scene.working_sites()
    seen = in_view(scene.position[site], scene.view, 4)
    site, builder = site[seen], builder[seen]
    made, wanted = sizes_of(scene.body, scene.body[np.stack([site, builder])])
    end, cord = scene.position[site], scene.ways(site, builder)
    yield _stream(scene, end + 0.75 * cord, -0.5 * cord, "#fff6c8", 0.13)
    undone = math.pi * (1 - made / wanted).clip(0, 1)
    heading = np.arctan2(cord[:, 1], cord[:, 0])
    yield Discs(end, 1.55 * RADIUS, f"{SITE_COLOUR}40", hollow=0.84)
    yield Discs(end, 1.55 * RADIUS, SITE_COLOUR, heading, undone, hollow=0.84)
    if scene.is_detailed and len(site) <= _MOST_BEAMS:
        yield from _beams(scene, frame, builder, made)


def _beams(scene: Scene, frame: Frame, builders: Array, made: Array) -> Iterator[Drawable]:
    """From each parent's scanner to the cell that is next in its order."""
    path, pairs = np.empty(LONGEST_WALK, np.int64), []
    scanners = np.flatnonzero(scene.function == Job.SCANNER)
    for builder, count in zip(builders.tolist(), made.tolist(), strict=True):
        for scanner in scanners[scene.body[scanners] == scene.body[builder]][:1].tolist():
            source = upstream_of(scene.sim["cells"], scanner)
            if spiral(frame, scanner, source, min(count + 1, LONGEST_WALK), path) > count:
                pairs.append((scanner, path[count]))
    start, end = scene.position[np.array(pairs, int).reshape(-1, 2).T]
    way, colour = offsets(scene.sim, end, start), FUNCTION_COLOURS[Job.SCANNER]
    clear = RADIUS * way / np.hypot(*way.T).clip(2.4 * RADIUS)[:, None]
    yield Lines(start + clear, start + way - 1.4 * clear, f"{colour}38", width=0.2)
    yield Lines(start + clear, start + way - 1.4 * clear, "#e6d0ff", width=0.04)
    yield Discs(end, 1.4 * RADIUS, "#e6d0ff", hollow=0.92)


@layer
def tokens(scene: Scene) -> Iterator[Drawable]:
    """A spark for each token, larger the richer it is, with a tail along its last bond."""
    start, position, wealth = scene.token_marks()
    if not scene.is_close or len(position) > MOST_BEADS:
        yield Dots(position, 0.4, TOKEN_COLOUR, glow=True)
        return
    size = 0.09 + 0.055 * wealth.clip(0, 1.6)
    yield _rays(position, start - position, 1.1 * size, "#fff0c0d0")
    if scene.is_detailed:
        ways = 3.4 * size[:, None] * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[:, None]
        centres = np.tile(position, (4, 1))
        yield _rays(centres, ways.reshape(-1, 2), np.tile(size / 3, 4), TOKEN_COLOUR)
    yield Discs(position, size, TOKEN_COLOUR, least_pixels=1.7)


def _rays(base: Array, way: Array, half_width: Array, colour: str) -> Discs:
    """Each tapers to a point: it is a thin slice of a disc that is centred on its tip."""
    length, heading = np.hypot(*way.T), np.arctan2(way[:, 1], way[:, 0])
    return Discs(base + way, length, colour, heading, math.pi - np.arctan2(half_width, length))
