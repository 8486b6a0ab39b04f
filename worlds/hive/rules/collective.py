"""The shared half of every mind: a field of tiles that thinkers read and write around them."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Component,
    Field,
    Param,
    Phase,
    Read,
    Rows,
    Space,
    Write,
    kernel,
    system,
)
from animalcule.vectors import LANES, add_lanes, lanes_of, load_lanes, multiply_add, store_lanes

from .bodies import Habit, Lifestyle, Origin
from .recurrent_brain import BrainSize, Thought, within

_FAINTEST, _ONE = np.float32(1e-4), np.float32(1)

SharedFraction = Annotated[
    float, Param(0, 0.9, "share of the state that is collective", default=0.5)
]


class Collective(NamedTuple):
    tile_size: Annotated[int, Param(1, 32, "squares along a tile of the field", restart=True)] = 6
    world_wide_field: Annotated[
        bool, Param(help="the whole world shares one tile", restart=True)
    ] = False


FieldRadius = Annotated[float, Param(2, 80, "radius in squares of a mind's disc", default=20.0)]


def shared_channels(brain_size: BrainSize, shared_fraction: SharedFraction) -> int:
    wanted = int(brain_size * shared_fraction + 0.5)
    return min(max(wanted, 1), brain_size - 1) if shared_fraction else 0


def tile_grid(space: Space, tiling: Collective) -> tuple[int, int]:
    if tiling.world_wide_field:
        return 1, 1
    return math.ceil(space.height / tiling.tile_size), math.ceil(space.width / tiling.tile_size)


def tile_side(space: Space, tiling: Collective) -> int:
    return int(max(space.width, space.height)) if tiling.world_wide_field else tiling.tile_size


def _channels_by_tile(
    space: Space, tiling: Collective, brain_size: BrainSize, shared_fraction: SharedFraction
) -> tuple[int, int, int]:
    return (*tile_grid(space, tiling), shared_channels(brain_size, shared_fraction))


class Hive(Field, shape=_channels_by_tile, within=(-1.1, 1.1)):  # rounding can pass 1
    """The collective state, by the row and column of a tile and then by channel."""


class Stirred(Field, dtype=np.bool_, shape=tile_grid):
    """The tiles that hold anything. The rest are passed over, however large the world."""


class Chorus(Field, shape=_channels_by_tile, scratch=True):
    """The weighted sum of what was said to each tile in this tick."""


class Loudness(Field, shape=tile_grid, scratch=True):
    """The sum of those weights."""


class Heard(Component, shape=shared_channels, within=(-1, 1)):
    """What it last read from the collective field."""


class SpokeAt(Component, dtype=np.int32, shape=2, default=-1, scratch=True):
    """The square that it thought on in this tick, or -1."""


class Voice(NamedTuple):
    heard: Read[Heard]
    spoke_at: Write[SpokeAt]


@kernel(allocates=True)
def _disc(radius: float, tiling: Collective) -> Array:
    """A raised cosine, without its rim of zeros."""
    tiles = max(1, int(radius / tiling.tile_size + 0.5))
    disc = np.empty((2 * tiles - 1, 2 * tiles - 1), np.float32)
    for y in range(len(disc)):
        for x in range(len(disc)):
            distance = min(math.hypot(x - tiles + 1, y - tiles + 1) / tiles, 1.0)
            disc[y, x] = (1 + math.cos(math.pi * distance)) / 2
    return disc


@kernel(inline=True)
def _window(square: int, tile_size: int, tiles: int, disc: Array) -> tuple[int, int, int]:
    """Along one axis: the first tile under a disc, the one after the last, and the disc's edge."""
    edge = min(max(square // tile_size, 0), tiles - 1) - len(disc) // 2
    return max(edge, 0), min(edge + len(disc), tiles), edge


@kernel(rare=True)  # its loops are too short to be worth unrolling
def _read(hive: Array, disc: Array, origin: Array, side: int, rows: Array, heard: Array) -> None:
    columns, channels = hive.shape[1:]
    for i in rows:
        top, bottom, top_edge = _window(origin[i, 1], side, len(hive), disc)
        left, right, left_edge = _window(origin[i, 0], side, columns, disc)
        for first in range(0, channels, LANES):
            total, weights, count = lanes_of(0), np.float32(0), channels - first
            for row in range(top, bottom):
                for column in range(left, right):
                    weight = disc.flat[(row - top_edge) * len(disc) + column - left_edge]
                    place = (row * columns + column) * channels + first
                    total, weights = add_lanes(hive, place, count, weight, total), weights + weight
            store_lanes(heard, i * channels + first, count, within(total / lanes_of(weights), 1))


@system(Phase.SENSE, parallel=True)
def listen(
    rows: Rows,
    habit: Read[Lifestyle],
    origin: Read[Origin],
    heard: Write[Heard],
    hive: Read[Hive],
    tiling: Collective,
    field_radius: FieldRadius,
) -> None:
    """Each thinker reads the mean of the field around it."""
    count = np.int32(0)
    for i in rows:
        count = np.int32(count + (habit[i] == Habit.THINKER))
    if count and hive.size:
        thinkers, found = np.empty(count + 1, np.uint32), 0
        for i in rows:  # with no branch to guess wrong
            thinkers[found], found = i, found + (habit[i] == Habit.THINKER)
        _read(hive, _disc(field_radius, tiling), origin, tiling.tile_size, thinkers[:count], heard)


class Speech(NamedTuple):
    chorus: Write[Chorus]
    loudness: Write[Loudness]
    stirred: Write[Stirred]


@kernel(rare=True)  # as `_read`
def _write(speech: Speech, disc: Array, at: Array, side: int, rows: Array, said: Array) -> None:
    chorus, loudness, (columns, channels) = speech.chorus, speech.loudness, speech.chorus.shape[1:]
    for i in rows:
        top, bottom, top_edge = _window(at[i, 1], side, len(chorus), disc)
        left, right, left_edge = _window(at[i, 0], side, columns, disc)
        at[i, 0] = -1
        for first in range(0, channels, LANES):
            count = channels - first
            thought = load_lanes(said, i * said.shape[1] + first, count)
            for row in range(top, bottom):
                for column in range(left, right):
                    weight = disc.flat[(row - top_edge) * len(disc) + column - left_edge]
                    place = (row * columns + column) * channels + first
                    total = multiply_add(
                        thought, lanes_of(weight), load_lanes(chorus, place, count)
                    )
                    store_lanes(chorus, place, count, total)
        for row in range(top, bottom):
            speech.stirred.flat[row * columns + left_edge + len(disc) // 2] = True  # for `_commit`
            for column in range(left, right, LANES):
                weights = load_lanes(
                    disc, (row - top_edge) * len(disc) + column - left_edge, right - column
                )
                tile = row * columns + column
                total = load_lanes(loudness, tile, loudness.size - tile) + weights
                store_lanes(loudness, tile, loudness.size - tile, total)


@kernel(inline=True)
def _blend(hive: Array, chorus: Array, tile: int, kept: float, taken: float) -> None:
    channels = hive.shape[2]
    for first in range(0, channels, LANES):
        place, count = tile * channels + first, channels - first
        old = add_lanes(hive, place, count, kept, lanes_of(0))
        store_lanes(hive, place, count, add_lanes(chorus, place, count, taken, old))
        store_lanes(chorus, place, count, lanes_of(0))


@kernel(inline=True)
def _fade(state: Array, kept: float) -> bool:
    """Return whether anything is left."""
    left = False
    for channel in range(len(state)):
        audible = abs(state[channel] * kept) >= _FAINTEST
        state[channel] = state[channel] * kept if audible else np.float32(0)
        left |= audible
    return left


@kernel
def _commit(hive: Array, speech: Speech, leak: float) -> None:
    for row in range(hive.shape[0]):
        stirred = False
        for column in range(hive.shape[1]):  # this vectorises, and most rows are silent
            stirred |= speech.stirred[row, column]
        for column in range(hive.shape[1] if stirred else 0):
            if speech.loudness[row, column] > 0:
                taken = (_ONE - leak) / speech.loudness[row, column]
                _blend(hive, speech.chorus, row * hive.shape[1] + column, leak, taken)
                speech.loudness[row, column], speech.stirred[row, column] = 0, True
            elif speech.stirred[row, column]:
                speech.stirred[row, column] = _fade(hive[row, column], leak * leak * leak)


@system(Phase.LIVE)
def speak(
    spoke_at: Write[SpokeAt],
    thought: Read[Thought],
    hive: Write[Hive],
    speech: Speech,
    tiling: Collective,
    field_radius: FieldRadius,
    field_leak: Annotated[float, Param(0, 0.99, "share of its state that a tile keeps")] = 0.85,
) -> None:
    """Each tile moves towards the mean of what was thought near it, or fades in silence."""
    if not hive.size:
        return
    count, across = np.int32(0), spoke_at.flat
    for i in range(len(spoke_at)):
        count = np.int32(count + (across[2 * i] >= 0))
    if count:
        speakers, found = np.empty(count + 1, np.uint32), 0
        for i in range(len(spoke_at)):
            speakers[found], found = i, found + (across[2 * i] >= 0)
        disc = _disc(field_radius, tiling)
        _write(speech, disc, spoke_at, tiling.tile_size, speakers[:count], thought)
    _commit(hive, speech, field_leak)
