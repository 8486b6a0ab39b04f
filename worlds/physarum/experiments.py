"""The guided experiments of the field notes."""

from animalcule import Experiment

EXPERIMENTS = (
    Experiment(
        "How long must a trace live?",
        "Retention starts low, so a mark is gone before another agent finds it and the traffic "
        "wanders in fragments. Raise it towards 1 and watch corridors form, and then lock in.",
        preset="foraging-network",
        params={"retention": 0.5},
    ),
    Experiment(
        "Does looking further organise more?",
        "The sensors start close to the body, and the mesh is fine. Drag sensor distance up: "
        "corridors merge, and the gaps between them grow.",
        preset="foraging-network",
        params={"sensor_distance": 4},
    ),
    Experiment(
        "Write a route",
        "Draw a curve from a busy corridor into an empty gap, and go over it a few times. Agents "
        "turn on to a road that none of them has travelled. Whether it lasts is up to them.",
        preset="foraging-network",
        params={"retention": 0.98},
        tool="trail",
    ),
    Experiment(
        "Stage an invasion",
        "Paint a purple trail through orange ground, then switch to Seed and drop purple agents "
        "on it. Look for a bridgehead, a new seam, or a retreat.",
        preset="slime-wars",
        tool="trail",
    ),
    Experiment(
        "Can smell alone solve a maze?",
        "Streaming starts at 0, so no agent follows the sap, and the dead ends stay full. Raise "
        "it to 0.02 and watch them drain.",
        preset="maze",
        params={"streaming": 0},
    ),
    Experiment(
        "Cut the railway",
        "A red link is one whose loss cuts off a part. Once the towns are joined, dissolve a blue "
        "one, and see which others turn red. Does the slime mend the old link, or find another?",
        preset="tokyo",
        overlays=["graph"],
        tool="dissolve",
    ),
)
