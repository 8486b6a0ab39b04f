"""Breeds a new look from the present one."""

from typing import Any

import numpy as np

from animalcule import Position, Simulation, action, load
from animalcule.systems.places import wrapped
from animalcule.systems.trails import Trail

from .maps import clear_walls

_RANGES = {
    "sensor_distance": (1, 25),
    "sensor_angle": (0.15, 2),
    "turn_angle": (0.05, 1.3),
    "random_turn": (0, 0.35),
    "speed": (0.3, 3),
    "diffusion": (0.05, 1),
    "retention": (0.7, 0.97),
    "sensor_distance_gain": (-12, 40),
    "sensor_angle_gain": (-1.8, 2),
    "turn_angle_gain": (-1, 1.5),
    "speed_gain": (-1, 6),
    "sensor_distance_power": (0.4, 4),
    "sensor_angle_power": (0.4, 4),
    "turn_angle_power": (0.4, 4),
    "speed_power": (0.4, 4),
}
_STEP = 0.2
"""The deviation of a mutation, as a share of the range."""
_LITTER, _TRIAL_SIDE, _TRIAL_TICKS = 8, 96, 100
_HAZY, _COARSE, _GOOD = 0.9, 16, 0.65
"""The `concentration` of a haze, the grain of blobs, and the merit that ends the trials."""


def _mutant(sim: Simulation, rng: np.random.Generator) -> dict[str, float]:
    bred = {}
    for name in filter(sim.params.__contains__, _RANGES):  # a mod may have taken some away
        low, high = _RANGES[name]
        share = (float(sim.params[name]) - low) / (high - low) + rng.normal(0, _STEP)
        bounced = abs(1 - abs(1 - np.clip(share, -1, 2)))
        bred[name] = round(float(low + (high - low) * bounced), 3)
    return bred


def _merit(sim: Simulation, bred: dict[str, Any]) -> float:
    """How sharp, fine and stringy a small patch grows. Most settings give haze or blobs."""
    crowding = len(sim["agents"]) / len(sim[Trail]) / (sim.space.width * sim.space.height)
    patch = {"width": _TRIAL_SIDE, "height": _TRIAL_SIDE, "colonies": 1, "layout": "uniform"}
    patch |= {"agents": round(np.clip(crowding, 0.05, 1) * _TRIAL_SIDE**2)}
    patch |= {name: sim.params[name] for name in ("deposit", "deposit_cap") if name in sim.params}
    trial = load("physarum", 1, patch | bred, threads=1)
    trial.step(_TRIAL_TICKS)
    found = trial.metrics()
    sharp = min(found["concentration"] / _HAZY, 1)
    fine = _COARSE / max(found["pattern.grain"], _COARSE)
    return float(np.nan_to_num(sharp * fine * found["pattern.stringiness"]))


@action("Shift+S", icon="dice")
def surprise_me(sim: Simulation, rng: np.random.Generator) -> None:
    """Breed a new look from this one. Undo brings the old one back."""
    litter: list[tuple[float, dict[str, float]]] = []
    while len(litter) < _LITTER and not any(merit >= _GOOD for merit, _ in litter):
        litter.append((_merit(sim, bred := _mutant(sim, rng)), bred))
    sim.set(**max(litter, key=lambda child: child[0])[1])
    # A coarse pattern never grows fine again, so the new look starts from a scatter.
    position = sim["agents"][Position]
    position[:] = wrapped(sim, rng.random(position.shape) * sim.space[:2])
    sim[Trail][:] = 0
    clear_walls(sim, rng)
    if len(sim[Trail]) == 1 and "trail_hue" in sim.params:  # rivals are known by their colours
        hue = round(float(sim.params["trail_hue"]) + rng.normal(0, 50)) % 360
        sim.set(trail_hue=hue, faint_hue=round(rng.uniform(-80, 80)))
