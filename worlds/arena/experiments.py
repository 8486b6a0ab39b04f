"""The guided experiments of the field notes."""

from animalcule import Experiment

EXPERIMENTS = (
    Experiment(
        "Spheres first",
        "Let the round parents swim for 160 simulated seconds; raise the speed if you like. They "
        "plough long ridges and seldom leave a heap. Note the highest generation, then try the "
        "next experiment, which has the same number of cells.",
        preset="spheres",
    ),
    Experiment(
        "Give them a mouth",
        "Only the parents' shape has changed. Watch a mouth fill, and empty when its owner bounces "
        "off the rim. A gold ring means that a pile is maturing. How many "
        "generations are there after 160 seconds now?",
        preset="pac-man",
        overlays=["piles"],
    ),
    Experiment(
        "Starve the dish",
        "The same Pac-Men, with 10,000 cells. A mouth is seldom full when it reaches the rim, so "
        "what it leaves is too little. Click to drop cells in their way: how many handfuls does "
        "it take to get a hatch?",
        preset="starved-dish",
        tool="cells",
    ),
    Experiment(
        "Flood the dish",
        "With 60,000 cells even the round offspring build piles. Watch new colours climb the "
        "generations chart, and the count of loose cells fall as they do.",
        preset="flood",
    ),
    Experiment(
        "What would heredity add?",
        "Here a hatchling has its parent's mouth, which no xenobot does. Every new mouth can build "
        "piles, but it also holds on to a load. Open the family tree with T: is it any bushier "
        "than Pac-Man's? Try a few seeds before you decide.",
        preset="pac-man-dynasty",
    ),
    Experiment(
        "Is it the shape, or the threshold?",
        "These are spheres, but a pile needs only 300 cells. Scraps of ridge are now enough, and "
        "spheres, which hoard nothing, keep up with Pac-Men. Drag hatch size up to find where they "
        "stall.",
        preset="spheres",
        params={"hatch_size": 300},
        overlays=["piles"],
    ),
    Experiment(
        "Build one by hand",
        "Lead the bot through the cells until its mouth holds a thousand or so. Then hold S to "
        "back away, and keep clear for three seconds while the ring fills. A and D turn it.",
        preset="pac-man",
        params={"parents": 1},
        overlays=["piles"],
        tool="steer",
    ),
)
