"""How far each world's hottest system is from what this machine could do, on one thread.

    python benchmarks/limits.py

A floor is the work that a system cannot avoid, at the rate of a loop that does nothing else. The
two are timed in turn. Each line also gives the most memory that a tick borrows.
"""

import statistics
import time
import tracemalloc

import numpy as np

import animalcule
from animalcule import kernel

RNG = np.random.default_rng(0)
STREAM = np.ones(8 << 20, np.int32)  # 32 MB, as a large world's columns are
LINES = RNG.permutation(1 << 16).astype(np.uint32) * 16  # 4 MB, beyond the second-level cache
SMALL = RNG.uniform(1, 2, 2048).astype(np.float32)
COINS = RNG.integers(0, 2, 1 << 20).astype(np.uint8)


@kernel
def stream_bytes(values):
    total = np.int32(0)
    for k in range(len(values)):
        total = np.int32(total + values[k])
    return values.nbytes + (total == -1)


@kernel
def fetch_lines(values, lines):
    total = 0
    for k in range(len(lines)):
        total += values[lines[k]]
    return total


@kernel
def divide_by_roots(values):
    for _ in range(500):
        for k in range(len(values)):
            values[k] = np.float32(1) / np.sqrt(values[k])
    return 500 * len(values)


@kernel
def branch_at_random(coins, tally):
    for k in range(len(coins)):
        if coins[k]:
            tally[k & 255] //= k | 1  # too costly to do without a branch
    return len(coins)


def candidate_pairs(sim):
    near = sim.neighbours("cells")
    counts = np.diff(near.starts).reshape(near.bins_y, near.bins_x)
    felt = np.pad(np.minimum(counts, sim.params["neighbour_limit"]), 1)
    around = np.lib.stride_tricks.sliding_window_view(felt, (3, 3)).sum(axis=(2, 3))
    return int((counts * around).sum()) // 2  # the forces are found in every second tick


BYTES = "bytes streamed", lambda: stream_bytes(STREAM)
FETCHES = "scattered cache lines", lambda: fetch_lines(STREAM, LINES)
ROOTS = "roots and divisions", lambda: divide_by_roots(SMALL)
BRANCHES = "unpredictable branches", lambda: branch_at_random(COINS, np.ones(256, np.int32))

# World, ticks to settle, system, its limit, and how much of that a tick needs.
CASES = [
    # A position is read, and a heading read and written.
    ("physarum", 150, "follow_trails", BYTES, lambda sim: 16 * len(sim["agents"])),
    # Each organism's body and surroundings decide what it does.
    ("hive", 6000, "take_turns", BRANCHES, lambda sim: len(sim["organisms"])),
    ("arena", 2000, "stick_and_repel", ROOTS, candidate_pairs),
    # Five rows of five layers to see, and on every fourth tick eleven rows of four to smell.
    ("agents", 300, "sense", FETCHES, lambda sim: 36 * len(sim["agents"])),
    # Eight bytes a connection, and five numbers read and two written for each of 90 boxes.
    (
        "agents",
        300,
        "think",
        BYTES,
        lambda sim: int((8 * sim["agents"]["wiring"][:, 1] + 2520).sum()),
    ),
    # Six slots of link, length, angle and joint, a position, and a pull for each bond.
    (
        "machines",
        300,
        "strain_bonds",
        BYTES,
        lambda sim: int((86 + 8 * sim["cells"]["bond_count"]).sum()),
    ),
]


def seconds_each(probe):
    probe()
    began = time.perf_counter()
    count = probe()
    return (time.perf_counter() - began) / count


def borrowed_kilobytes(sim, ticks=130):
    """In the median tick and in the worst, which is one that sorts or takes a census."""
    tracemalloc.start()
    peaks = []
    for _ in range(ticks):
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        sim.step()
        peaks.append((tracemalloc.get_traced_memory()[1] - before) / 1024)
    tracemalloc.stop()
    return statistics.median(peaks), max(peaks)


for world, settling, system, (unit, probe), work in CASES:
    sim = animalcule.load(f"{world}/bench", seed=1, threads=1)
    sim.step(settling)
    spent, floors = [], []
    for _ in range(9):
        before = sim.timings()[system]
        sim.step(16)
        spent.append((sim.timings()[system] - before) / 16)
        floors.append(work(sim) * seconds_each(probe))
    ratio = statistics.median(a / b for a, b in zip(spent, floors, strict=True))
    usual, most = borrowed_kilobytes(sim)
    print(
        f"{world} {system}: {1e3 * statistics.median(spent):.2f} ms, {ratio:.1f} times the "
        f"{1e3 * statistics.median(floors):.2f} ms of {work(sim):,} {unit}; "
        f"a tick borrows {usual:,.0f} kB, and at most {most:,.0f}",
        flush=True,
    )
