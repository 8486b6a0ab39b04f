"""The guided experiments of the field notes."""

from animalcule import Experiment

EXPERIMENTS = (
    Experiment(
        "Read a mind",
        "Click something with a white eye, and pause. Step a tick at a time: the Organism panel "
        "shows what it sees, what it hears from the field, what it says back, and which move wins.",
        preset="diverse-crowd",
        overlays=["eye-rays"],
    ),
    Experiment(
        "Do they use their eyes?",
        "These brains were random 60,000 ticks ago. Zoom in on a shower: when a ray at one's side "
        "turns blue, it turns that way. Now drag look range down to 1, and see the food pile up.",
        preset="minds-evolved",
        overlays=["eye-rays"],
    ),
    Experiment(
        "How far does a thought carry?",
        "Each mind reaches only its own tile, so the map is confetti. Drag field radius up, and "
        "watch the patches merge into nations. Then raise field leak, and their borders slow down.",
        preset="cultures",
        params={"field_radius": 6},
        overlays=["culture"],
    ),
    Experiment(
        "What is sight worth?",
        "Here an eye costs nothing: sighted bodies farm as fast as plants. Let thinkers spread, "
        "then drag sighted production to 0 and see how many can live off others' crops.",
        preset="diverse-crowd",
        params={"sighted_production": 1},
    ),
    Experiment(
        "Breach a wall",
        "Let the islands evolve apart for a minute. Then rub out a stretch of wall with the right "
        "button. Does one side's species sweep the other away, or do they share the land?",
        preset="islands",
        overlays=["species"],
        tool="wall",
    ),
    Experiment(
        "Design an invader",
        "Press U for the body editor. Give a mouth an eye and a killer, press Drop, and scatter "
        "dozens through the plants. Each gets a random brain, and selection does the rest.",
        preset="ancestor",
        tool="drop",
    ),
)
