"""The history of every metric, in bounded memory."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from .declarations import Metric
from .metrics import absent, metric_of
from .records import Record

_MOST_SAMPLES = 1024


class Charts(Record):
    """When it fills, every second sample goes and sampling slows to match."""

    def __init__(self) -> None:
        self.ticks: list[int] = []
        self.series: dict[str, list[float | None]] = {}
        """None is a gap: nothing to measure, or a mod's metric while the mod was off."""
        self.since: dict[str, int] = {}
        """For each of the world's metrics, the tick from which it has been sampled."""
        self.stride = 1

    def add(self, tick: int, measured: Mapping[str, float], metrics: Iterable[Metric]) -> None:
        self.since = {metric.name: self.since.get(metric.name, tick) for metric in metrics}
        for name, value in measured.items():
            if name not in self.series:
                before, since = _or_gap(absent([value])), self.since.get(metric_of(name), tick)
                self.series[name] = [before if t >= since else None for t in self.ticks]
        for name, values in self.series.items():
            if name in measured:
                values.append(_or_gap(measured[name]))
            else:
                values.append(
                    _or_gap(absent(values[-1:])) if metric_of(name) in self.since else None
                )
        self.ticks.append(tick)
        if len(self.ticks) > _MOST_SAMPLES:
            self.ticks = self.ticks[::2]
            self.series = {name: values[::2] for name, values in self.series.items()}
            self.stride *= 2

    def rows(self) -> list[dict[str, float]]:
        series = {n: [math.nan if v is None else v for v in row] for n, row in self.series.items()}
        return [
            {"tick": tick} | {name: values[sample] for name, values in series.items()}
            for sample, tick in enumerate(self.ticks)
        ]

    def to_data(self) -> Any:
        series = {name: list(values) for name, values in self.series.items()}
        since = dict(self.since)
        return {"ticks": list(self.ticks), "series": series, "stride": self.stride, "since": since}

    def from_data(self, data: Any) -> None:
        self.ticks = [int(tick) for tick in data["ticks"]]
        self.series = {name: list(map(_or_gap, row)) for name, row in data["series"].items()}
        since = data.get("since", dict.fromkeys(map(metric_of, self.series), 0))
        self.since = {name: int(tick) for name, tick in since.items()}
        self.stride = max(1, int(data["stride"]))
        if any(len(values) != len(self.ticks) for values in self.series.values()):
            raise ValueError("its charts differ in length")


def _or_gap(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else value + 0
