"""Finds places at random all over a torus, apart from each other."""

import math

import numpy as np

from animalcule import Array, Space, kernel, maths

_TRIES = (12, 200)
"""For each disc: at first, and again if those left some without a place."""
_MOST_TRIES = 4_000_000
_SHOAL_SIZE = 70.0
_WAVES = 12
_FORBIDDEN = -1


def scatter(
    space: Space,
    rng: np.random.Generator,
    count: int,
    radius: float,
    patchiness: float = 0,
    taken: Array | None = None,
    clearing: float = 0,
) -> Array:
    """Centres for up to `count` discs, which keep out of the `clearing` around each of `taken`."""
    size = np.array([space.width, space.height], float)
    # Plots so small that no two centres can share one.
    across, down = np.ceil(size / (radius * math.sqrt(2))).astype(int)
    plots, side = np.zeros((down, across), np.int32), size / (across, down)
    for centre in () if taken is None else taken:
        low, high = (centre - clearing - radius) // side, (centre + clearing + radius) // side
        x, y = (np.arange(int(a), int(b) + 1) for a, b in zip(low, high, strict=True))
        plots[np.ix_(y % down, x % across)] = _FORBIDDEN
    for tries in sorted({min(each * count, _MOST_TRIES) for each in _TRIES}):
        spots = rng.random((tries, 2)) * size
        if patchiness:
            luck = rng.normal(size=len(spots))
            appeal = patchiness * _shoals(rng, spots, size) + (1 - patchiness) * luck
            spots = spots[np.argsort(-appeal, kind="stable")]
        if (kept := _keep_apart(spots, count, radius, space, plots.copy())) == count:
            break
    return np.asarray(spots[:kept])


def _shoals(rng: np.random.Generator, spots: Array, size: Array) -> Array:
    """Smooth noise of deviation 1 that joins up round the torus."""
    noise = np.zeros(len(spots))
    for across, down in np.rint(rng.normal(size=(_WAVES, 2)) * size / _SHOAL_SIZE) / size:
        noise += maths.cos(math.tau * (spots[:, 0] * across + spots[:, 1] * down + rng.random()))
    return noise / math.sqrt(_WAVES / 2)


@kernel
def _keep_apart(spots: Array, count: int, radius: float, space: Space, plots: Array) -> int:
    """Move to the front each spot that is clear of those before it, and return how many are."""
    (down, across), kept = plots.shape, 0
    for tried in range(len(spots)):
        x, y = spots[tried, 0], spots[tried, 1]
        column, line = int(x / space.width * across) % across, int(y / space.height * down) % down
        clear = kept < count and plots[line, column] == 0
        for near in range(25 * clear):
            other = plots[(line + near // 5 - 2) % down, (column + near % 5 - 2) % across] - 1
            if other >= 0:
                dx, dy = space.shortest(spots[other, 0] - x, spots[other, 1] - y)
                clear &= math.hypot(dx, dy) >= 2 * radius
        if clear:
            spots[kept, 0], spots[kept, 1], plots[line, column] = x, y, kept + 1
            kept += 1
    return kept
