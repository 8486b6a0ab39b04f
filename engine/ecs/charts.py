"""The history of every metric, in bounded memory."""

from collections.abc import Mapping
from typing import Any

from .services import Record

_MOST_SAMPLES = 1024


class Charts(Record):
    """When it fills, every second sample goes and sampling slows to match."""

    def __init__(self) -> None:
        self.ticks: list[int] = []
        self.series: dict[str, list[float]] = {}
        self.stride = 1

    def add(self, tick: int, metrics: Mapping[str, float]) -> None:
        for name in metrics:
            self.series.setdefault(name, [0] * len(self.ticks))
        for name, values in self.series.items():
            values.append(metrics.get(name, 0))
        self.ticks.append(tick)
        if len(self.ticks) > _MOST_SAMPLES:
            self.ticks = self.ticks[::2]
            self.series = {name: values[::2] for name, values in self.series.items()}
            self.stride *= 2

    def rows(self) -> list[dict[str, float]]:
        columns = {"tick": self.ticks, **self.series}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_data(self) -> Any:
        series = {name: list(values) for name, values in self.series.items()}
        return {"ticks": list(self.ticks), "series": series, "stride": self.stride}

    def from_data(self, data: Any) -> None:
        self.ticks = [int(tick) for tick in data["ticks"]]
        self.series = {name: [value + 0 for value in row] for name, row in data["series"].items()}
        self.stride = max(1, int(data["stride"]))
        if any(len(values) != len(self.ticks) for values in self.series.values()):
            raise ValueError("its charts differ in length")
