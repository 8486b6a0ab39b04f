"""The guided experiments of the field notes."""

from animalcule import Experiment

EXPERIMENTS = (
    Experiment(
        "Watch a machine read itself",
        "Click a cell of the loop and open the token panel (I). The numbers are the scanner's "
        "order, and i is the cell to be copied next. Press Hop: the token bounces between clock "
        "and mouth until k runs out, and then makes one lap, past scanner and constructor.",
        preset="loop",
        overlays=["scan-order"],
    ),
    Experiment(
        "Change a parent",
        "Click one of the loop's orange muscles, open the editor (M) and give it another colour. "
        "There is no genome to edit: the next time that the scanner reads that cell, the change "
        "goes into the child, and the family tree gains a branch.",
        preset="loop",
        overlays=["colours"],
    ),
    Experiment(
        "Blind the scanner",
        "Click the violet cell and make it inert in the editor (M). The constructor goes on "
        "building whatever the token last described. Is anything that comes off it alive?",
        preset="loop",
    ),
    Experiment(
        "Copy a lattice",
        "Stamp the lattice and press P. Its scan is a single spiral, yet the child gets all twelve "
        "bonds, because each new cell takes hold of the neighbours that it finds beside it.",
        preset="workbench",
        params={"blueprint": "lattice"},
        tool="stamp",
    ),
    Experiment(
        "Meet the loop's heirs",
        "This is the evolution preset after 130,000 ticks, in a run where a mutation paid. Open "
        "the family tree (T) and click the branch that replaced the Loop. Its card names the line "
        "of the clock that changed. Then stamp a few of the old loops, and see how they fare.",
        preset="evolution-evolved",
        tool="stamp",
    ),
    Experiment(
        "How much error can a lineage bear?",
        "Every colour is a lineage. Raise cell mutation a little at a time. New colours appear "
        "faster, until copies go wrong more often than right and the machines dwindle.",
        preset="evolution",
        overlays=["lineage"],
    ),
)
