"""The guided experiments of the field notes."""

from animalcule import Experiment

EXPERIMENTS = (
    Experiment(
        "Watch life take hold",
        "Every brain here is random. Turn the speed up and watch the chart of generations: "
        "it stays near zero while founders spin and starve, until one family starts to climb.",
        preset="genesis",
        overlays=("generation",),
    ),
    Experiment(
        "Be an agent",
        "Press O to select the oldest and L to follow it. Drive with W, A, S and D, and watch "
        "its eyes change colour in the Brain panel. You eat only when you go gently. Can you keep "
        "it healthier than its own brain does?",
        preset="evolved",
        overlays=("fields-of-view",),
    ),
    Experiment(
        "Eat the world bare",
        "Plants no longer grow back. Watch the green drain away and the population follow it, then "
        "raise plant regrowth before the last agent starves.",
        preset="evolved",
        params={"plant_regrowth": 0},
        overlays=("plant",),
    ),
    Experiment(
        "Raise a barrier",
        "Lungs suit one elevation, and the wrong one is deadly. Paint mountains through a crowd to "
        "cut it in two, and speed up. Each half's species tag drifts its own way.",
        preset="evolved",
        params={"brush_terrain": "mountains", "species_drift": 40},
        overlays=("species",),
        tool="terrain",
    ),
    Experiment(
        "Start an arms race",
        "Every brain is random, and half the newcomers can eat only meat. Skip ahead until the red "
        "ones multiply, then follow one, and compare its species' card with its prey's.",
        preset="arms-race",
        overlays=("diet",),
    ),
    Experiment(
        "Disarm the hunters",
        "Red agents live on meat. Set spike damage and bite damage to 0, so that they can only "
        "scavenge, and watch the chart of diets.",
        preset="predators",
        overlays=("diet",),
    ),
)
