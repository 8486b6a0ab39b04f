"""Print the manual's tables from the sweeps: `python report.py FOLDER...`."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from animalcule.engine.lab.intervals import mean_of

VARIED = ("hatch_size", "stiffness", "stickiness", "rim_turn")
RESAMPLES = 20_000


def with_interval(values: list[float]) -> str:
    estimate = mean_of(values)
    return f"{estimate.mean:,.1f} ({estimate.low:,.1f} to {estimate.high:,.1f})"


def ratio(over: list[float], under: list[float]) -> str:
    """Of the means, with a percentile bootstrap over the seeds that both share."""
    picks = np.random.default_rng(0).integers(len(over), size=(RESAMPLES, len(over)))
    with np.errstate(all="ignore"):
        ratios = np.array(over)[picks].sum(axis=1) / np.array(under)[picks].sum(axis=1)
        low, high = np.nanquantile(ratios, [0.025, 0.975], method="nearest")
        return f"{np.sum(over) / np.sum(under):.1f} ({low:.1f} to {high:.1f})"


def report(folders: list[Path]) -> None:
    runs = defaultdict(list)
    for folder in folders:
        with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as file:
            for row in sorted(csv.DictReader(file), key=lambda row: int(row["seed"])):
                setting = " ".join(f"{name}={row[name]}" for name in VARIED if name in row)
                runs[setting, row.get("target", folder.name)].append(row)

    def column(key: tuple[str, str], name: str) -> list[float]:
        return [float(row[f"metric.{name}"]) for row in runs[key]]

    for key in sorted(runs):
        print(*key)
        for name in ("hatches", "max_generation", "cells"):
            values = column(key, name)
            print(f"  {name}: {with_interval(values)}, by seed", *map(int, values))
        if key[1] == "arena/pac-man" and (key[0], "arena/spheres") in runs:
            spheres = column((key[0], "arena/spheres"), "hatches")
            print("  hatches over spheres':", ratio(column(key, "hatches"), spheres))
        elif (key[0], "arena/pac-man") in runs and key[1] not in ("arena/pac-man", "arena/spheres"):
            for name in ("hatches", "max_generation"):
                gains = np.subtract(column(key, name), column((key[0], "arena/pac-man"), name))
                print(f"  {name} more than Pac-Man's:", with_interval(gains.tolist()))


def report_specks(folder: Path) -> None:
    with (folder / "series.csv").open(encoding="utf-8-sig", newline="") as file:
        shares = [
            100 * float(row["metric.in_specks"])
            for row in csv.DictReader(file)
            if "metric.in_specks" in row
            and (row["target"], row["tick"]) == ("arena/pac-man", "3000")
        ]
    if shares:
        print(f"% in specks at tick 3,000: {with_interval(shares)}, at most {max(shares):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    report(folders := parser.parse_args().folders)
    for folder in folders:
        report_specks(folder)
