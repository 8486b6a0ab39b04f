"""Summarise the output of evolve.py, with 95% intervals."""

import argparse
import json
import math
from collections.abc import Iterable
from pathlib import Path

from scipy.stats import t

from animalcule.engine.lab.intervals import Estimate, mean_of, share_of


def show(title: str, found: Estimate) -> None:
    if found.n:
        print(f"  {title:34} {found.mean:8.3f}  [{found.low:.3f}, {found.high:.3f}]  n = {found.n}")


def ratio(logs: Iterable[float]) -> Estimate:
    found = mean_of(logs)
    return found._replace(**{k: math.exp(getattr(found, k)) for k in ("mean", "low", "high")})


def difference(one: Estimate, other: Estimate) -> Estimate:
    """Welch's interval."""
    first, second = one.sd**2 / one.n, other.sd**2 / other.n
    freedom = (first + second) ** 2 / (first**2 / (one.n - 1) + second**2 / (other.n - 1))
    mean, margin = one.mean - other.mean, t.ppf(0.975, freedom) * math.sqrt(first + second)
    return Estimate(one.n + other.n, mean, math.nan, mean - margin, mean + margin)


def report(path: Path) -> None:
    runs = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]

    def mean(condition: str, key: str) -> Estimate:
        return mean_of(run.get(key, math.nan) for run in runs if run["condition"] == condition)

    for condition in dict.fromkeys(run["condition"] for run in runs):
        own = [run for run in runs if run["condition"] == condition]
        print(condition, "thinkers at the end:", [run["thinkers"] for run in own])
        show("thinkers alive", share_of(run["thinkers"] > 0 for run in own))
        show("had an extinction", share_of(run["epoch"] > 1 for run in own))
        for key in ("mean_thinkers", "mean_organisms", "intake", "heard_gap", "thought_gap"):
            show(key, mean(condition, key))
        for other in ("random", "silenced"):
            pairs = [(run["evolved"], run[other]) for run in own if other in run]
            show(f"food eaten, evolved / {other}", ratio(math.log(a / b) for a, b in pairs))
            show(f"evolved ahead of {other}", share_of(a > b for a, b in pairs))
    print("hive and no-hive together")
    logs = [math.log(run["evolved"] / run["random"]) for run in runs if "random" in run]
    show("food eaten, evolved / random", ratio(logs))
    show("evolved ahead", share_of(log > 0 for log in logs))
    print("hive minus no-hive")
    for key in ("mean_thinkers", "mean_organisms", "intake"):
        show(key, difference(mean("hive", key), mean("no-hive", key)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("runs", type=Path)
    report(parser.parse_args().runs)
