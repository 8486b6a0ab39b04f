"""The measurements of `machines/loop` on the machines' page of the manual.

python experiments/machines/claims.py
"""

import numpy as np

import animalcule
from animalcule.engine.lab.intervals import mean_of
from animalcule.worlds.machines.anatomy import program_of
from animalcule.worlds.machines.rules.tokens.state import Job


def ring(sim, machine):
    """Function, branch number and program of each cell going round, or None if it is no ring."""
    cells = sim["cells"]
    own = np.flatnonzero(cells["body"] == sim["machines"]["body"][machine]).tolist()
    joined = {row: [other for other in cells["bonds"][row] if other in own] for row in own}
    path = [row for row in own if cells["function"][row] == Job.SCANNER][:1]
    if not path or any(len(others) != 2 for others in joined.values()):
        return None
    path.append(min(joined[path[0]], key=lambda row: cells["branch"][row]))
    while (following := next(row for row in joined[path[-1]] if row != path[-2])) != path[0]:
        path.append(following)
    return [(cells["function"][r], cells["branch"][r], program_of(cells, r)) for r in path]


def loop(seed):
    sim = animalcule.load("machines/loop", seed=seed, threads=1)
    founder, start, seen, faithful, history = ring(sim, 0), sim.metrics(), set(), set(), {}
    while sim.tick < 15_000:
        sim.step(50)
        history[sim.tick] = sim.metrics()
        for row, entity in enumerate(sim["machines"]["id"].tolist()):
            if entity not in seen and sim.tick <= 10_000 and ring(sim, row) == founder:
                faithful.add(int(sim["machines"]["generation"][row]))
            seen.add(entity)
    early, late = history[10_000], history[15_000]
    first = next(metrics for metrics in history.values() if metrics["births"] >= 20)
    return {
        "generations of faithful rings by tick 10,000": max(faithful),
        "share closed, first 20 births": first["closed_births"] / first["births"],
        "share closed by tick 10,000": early["closed_births"] / early["births"],
        "share closed by tick 15,000": late["closed_births"] / late["births"],
        **{f"machines at {t:,}": history[t]["machines"] for t in range(2500, 15_001, 2500)},
        **{f"food at {t:,}": history[t]["food"] for t in range(2500, 15_001, 2500)},
        "energy error, parts in 10^15": 1e15 * abs(early["energy"] / start["energy"] - 1),
    }


if __name__ == "__main__":
    runs = []
    for seed in range(101, 109):
        runs.append(loop(seed))
        print(f"seed {seed}: {runs[-1]}", flush=True)
    for name in runs[0]:
        values = [run[name] for run in runs]
        estimate = mean_of(values)
        print(
            f"{name}: {estimate.mean:.4g} (95% interval {estimate.low:.4g} to {estimate.high:.4g};"
            f" runs from {min(values):.3g} to {max(values):.3g})"
        )
