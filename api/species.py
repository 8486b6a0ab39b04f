"""Creatures, lives and species, for a program, a tool or a narrator."""

from animalcule.engine.chronicle.abundance import colour_of
from animalcule.engine.chronicle.clipboard import capture, found_from_scene, introduce, specimen
from animalcule.engine.chronicle.contest import Contest
from animalcule.engine.chronicle.creature import creatures_of
from animalcule.engine.chronicle.findings import cause_of_crash, notice
from animalcule.engine.chronicle.lives import Life, Obituaries, ObituaryCounts, life_of, note_deaths
from animalcule.engine.chronicle.species import Rate, Sample, WayOfLife
from animalcule.engine.chronicle.survey import survey, traits_of
from animalcule.engine.files.bestiary import Bestiary
from animalcule.engine.files.creatures import read_creature, write_creature
from animalcule.engine.render.portraits import portrait

__all__ = [
    "Bestiary",
    "Contest",
    "Life",
    "Obituaries",
    "ObituaryCounts",
    "Rate",
    "Sample",
    "WayOfLife",
    "capture",
    "cause_of_crash",
    "colour_of",
    "creatures_of",
    "found_from_scene",
    "introduce",
    "life_of",
    "note_deaths",
    "notice",
    "portrait",
    "read_creature",
    "specimen",
    "survey",
    "traits_of",
    "write_creature",
]
