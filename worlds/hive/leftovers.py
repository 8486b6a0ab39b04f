"""Names whatever a Life Engine file holds that does not come through the import."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from animalcule.files import one_line

from .loose_json import number, shown
from .organism import Organism
from .rules.grid import Square
from .rules.recurrent_brain import MOST_WEIGHT, MOVES, SENSES
from .world_files import COUNTERS

Known = Mapping[str, "Known | None"]
"""The keys that are read, or that follow from others. None marks a value with no keys to check."""


def _plain(keys: str) -> Known:
    return dict.fromkeys(keys.split())


_PLACE = _plain("c r")
_CELL: Known = {**_plain("loc_col loc_row direction"), "state": _plain("name mod")}
_ORGANISM: Known = {
    **_plain("c r living direction rotation can_rotate move_range mutability brain_coupling"),
    **dict.fromkeys(["species_name", "animalcule", *COUNTERS]),
    "anatomy": {**_plain("birth_distance is_producer is_mover has_eyes"), "cells": _CELL},
    "brain": {
        **_plain("type N shared_n sense_n action_n gain W Win b Wout"),
        **_plain("state num_states independent_eye_decisions"),
        "decisions": {kind.name.lower(): _plain("decision state") for kind in Square},
    },
}
_WORLD: Known = {
    **_plain("num_cols num_rows total_mutability largest_cell_count data_update_rate"),
    **_plain("total_ticks reset_count fossil_record controls"),
    "grid": {**_plain("cols rows cell_size"), "food": _PLACE, "walls": _PLACE},
    "organisms": _ORGANISM,
}
_HISTORY = ("total_ticks", "reset_count", "fossil_record")
_MOST_NAMED = 100


def _unknown_keys(data: object, known: Known, path: str) -> Iterator[str]:
    """A list is as its entries are. An empty value loses nothing."""
    waiting = [data]
    for entry in waiting:
        if isinstance(entry, list):
            waiting += entry
        elif isinstance(entry, dict):
            for key, value in entry.items():
                if key not in known and value not in (None, [], {}):
                    yield path + one_line(key, 60)
                elif inner := known.get(key):
                    yield from _unknown_keys(value, inner, f"{path}{key}.")


def _naming(text: str, names: Iterable[str]) -> Iterator[str]:
    if distinct := list(dict.fromkeys(names)):
        more = f" and {len(distinct) - _MOST_NAMED:,} more" * (len(distinct) > _MOST_NAMED)
        yield text.format(", ".join(distinct[:_MOST_NAMED]) + more)


def _ignored(names: Iterable[str]) -> Iterator[str]:
    return _naming("the hive has nothing for {}, and opens without.", names)


def left_of_controls(controls: dict[str, Any], known: Iterable[str]) -> Iterator[str]:
    return _ignored(_unknown_keys(controls, dict.fromkeys(known), "controls."))


def left_of_organism(data: dict[str, Any], creature: Organism) -> Iterator[str]:
    """A lone organism starts its life afresh, as it does when The Life Engine drops it."""
    yield from _ignored(_unknown_keys(data, _ORGANISM, ""))
    yield from _left_of_creatures([data], [creature], {})


def left_of_world(
    data: dict[str, Any], creatures: Sequence[Organism], rotation: bool
) -> Iterator[str]:
    yield from _ignored(_unknown_keys(data, _WORLD, ""))
    yield from _naming(
        "its history starts afresh, without {}.", (key for key in _HISTORY if data.get(key))
    )
    living = [one for one in data["organisms"] if one.get("living") is not False]
    counters = {key: (0, most) for key, (_, most) in COUNTERS.items()}
    yield from _left_of_creatures(living, creatures, counters)
    if any(one.get("can_rotate") is (not rotation) for one in living):
        yield f"can_rotate is a rule of the world here, and is {shown(rotation)} for all."


def _left_of_creatures(
    organisms: Sequence[dict[str, Any]],
    creatures: Sequence[Organism],
    limits: Mapping[str, tuple[float, float]],
) -> Iterator[str]:
    changed, renamed = [], []
    for data, creature in zip(organisms, creatures, strict=True):
        given = data | {"gain": (data.get("brain") or {}).get("gain")}
        kept = {"mutability": creature.mutability, "move_range": creature.move_range}
        kept |= {"gain": creature.gain, "brain_coupling": creature.coupling}
        for key, (low, high) in {**limits, **{k: (v, v) for k, v in kept.items()}}.items():
            if not low - 1e-6 <= number(given.get(key), key, low) <= high + 1e-6:
                changed.append(key)
        if any(np.abs(part).max() >= np.float32(MOST_WEIGHT) for part in creature.network or ()):
            changed.append("weights")
        if str(name := data.get("species_name") or "").strip() != creature.name:
            renamed.append(shown(name))
    yield from _naming("some organisms' {} became the nearest value allowed.", changed)
    yield from _naming("a name is one line of at most 80 letters, so {} is cut.", renamed)


def left_of_networks(creatures: Sequence[Organism], size: int) -> Iterator[str]:
    shapes = {
        (len(network.bias), network.sensory.shape[1], len(network.motor))
        for creature in creatures
        if (network := creature.network)
    }
    if shapes - {(size, SENSES, MOVES)}:
        yield (
            f"brains here have an N of {size}, a sense_n of {SENSES} and an action_n of {MOVES}. "
            "Others lose the weights beyond that, and those that they lack are random."
        )
