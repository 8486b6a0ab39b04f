"""Winning games of the hive's missions, for experiments/missions.py."""


def design(*cells):
    """A classic body, as the editor gives it."""
    parts = [{"loc_col": x, "loc_row": y, "state": {"name": name}} for name, x, y in cells]
    return {"anatomy": {"cells": parts}}


def drop(sim, *places):
    for x, y in places:
        sim.apply("tool", name="drop", x=x, y=y)


def new_shores(sim):
    drop(sim, (64, 14), (110, 20), (20, 66), (66, 60), (110, 66))


def the_fence(sim):
    sim.apply("tool", name="wall", x=36, y=0)
    sim.apply("tool", name="wall", x=0, y=36, last=(36, 0))


def smothered(sim):
    sim.step(200)
    sim.apply("carry", organism=design(("mouth", 0, 0), ("mover", -1, 0)))
    drop(sim, (20, 24), (40, 20), (70, 22), (24, 42), (56, 42), (74, 42))


def outlast_the_hunter(sim):
    leaves = ("producer", -1, -1), ("producer", 1, 1)
    stings = ("killer", 1, -1), ("killer", -1, 1)
    sim.apply("carry", organism=design(("mouth", 0, 0), *leaves, *stings))
    drop(sim, (10, 10), (10, 54), (22, 30), (35, 12), (35, 50))


def nations(sim):
    sim.step(50)
    sim.set(field_radius=40)
