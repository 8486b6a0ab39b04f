"""Runs a world, picks its best moments from the chronicle, and writes the shots that show them."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..chronicle.creature import creatures_of
from ..chronicle.highlights import member_of, weight_of
from ..chronicle.record import Chronicle, Entry, story_of, told_by
from ..chronicle.survey import traits_of
from ..ecs.components import Position
from ..ecs.declarations import Overlay
from ..ecs.simulation import BaseSimulation
from ..errors import InputError
from ..naming import canonical, label
from .captions import reading_seconds
from .commentary import Commentary
from .insets import check_chart
from .runs import Run
from .shots import LEADER

LIFE_FILMED = 4
"""Unless it is told how far, it runs the world for this many times the film's length."""
_Table = dict[str, Any]
"""A shot, as a film file has it."""
_LEAST_SECONDS, _ROOMY_SECONDS, _FADE_SECONDS = 5.0, 7.0, 0.5
_COPIES, _NEIGHBOURS, _LEAST_MERIT, _FASTEST = 16, 10, 1.9, 20
_ZOOMS = 4.0, 6.0
_DISTRICTS = 8
_ENDINGS = ("extinction", "fall", "turnover", "mission", "contest")


class Sighting(NamedTuple):
    """A member of a species in the news, as it was then."""

    name: str
    place: list[float]
    zoom: float
    """At which it is seen with its neighbours."""
    is_newborn: bool

    def approach(self, **start: list[float]) -> list[_Table]:
        return [{**start, "zoom": round(0.7 * self.zoom, 2)}, {"zoom": self.zoom}]


class Director:
    def __init__(self, run: Run, description: str) -> None:
        self._run, self._description, self._first = run, description, run.sim.tick
        self._sightings: dict[Entry, Sighting] = {}
        self._crowds: dict[int, _Table] = {}
        """By tick, a close-up of wherever the crowd was thickest."""
        self._shown: set[str] = set()
        """The species whose cards, and the kinds of news whose births, the film has."""

    def scout(self, ticks: int) -> None:
        run, first = self._run, self._first
        run.keep()
        run.returns |= set(range(first, first + ticks, ticks // _COPIES + 1))
        for tick in range(first + 1, first + ticks + 1):
            told = told_by(run.sim)
            run.go_to(tick)
            if run.sim.tick < tick:
                return
            if tick in run.returns and not run.sim.world.creatures:
                self._crowds[tick] = _crowd(run.sim)
            if (fresh := told_by(run.sim) - told) > 0:
                story = story_of(run.sim)
                known = self._sightings | dict(_sightings(run.sim, story[-fresh:]))
                self._sightings = {entry: known[entry] for entry in story if entry in known}
        run.returns.clear()

    def shots(self, seconds: float, *, is_narrow: bool = False) -> list[_Table]:
        """They last just so long in all. A narrow frame cannot hold the world, so it pans."""
        opening, closing = self._opening(), self._closing()
        if _need(opening) > seconds / 4:
            del opening["caption"]
        shots = [opening, closing] if _need(opening) + _need(closing) <= seconds / 2 else [opening]
        room, news = seconds - sum(map(_need, shots)), []
        for entry in self._ranked():
            if (need := _need({"caption": entry.text})) <= room:
                news.append(entry)
                room -= need
        moments, views = [self._moment(entry) for entry in sorted(news)], list[_Table]()
        for view in self._views():
            if view.get("chart") and any(shot.get("chart") == view["chart"] for shot in moments):
                continue
            if _need(view) <= room and seconds / len(shots + moments + views) > _ROOMY_SECONDS:
                views.append(view)
                room -= _need(view)
        for view in sorted(views, key=lambda view: "chart" in view):
            moments.append(self._placed(view, *self._widest_gap(moments)))
        shots[1:1] = sorted(moments, key=_order_of)
        self._time(shots, seconds)
        self._remark_on([shot for shot in shots if "remark" in shot])
        if is_narrow:
            self._pan([shot for shot in shots if _is_wide(shot)])
        return shots

    def _pan(self, shots: list[_Table]) -> None:
        """Across the world and back."""
        space = self._run.sim.space
        for number, shot in enumerate(shots):
            way = (0.3, 0.7) if number % 2 else (0.7, 0.3)
            places = (np.multiply((share, 0.5), space[:2]) + space[3:] for share in way)
            shot["camera"] = [{"centre": _rounded(place), "zoom": 1} for place in places]

    def _placed(self, view: _Table, low: int, high: int) -> _Table:
        """A view, in a gap between those ticks."""
        if "chart" in view:
            return view | {"start": low, "end": high}
        start = (low + high) // 2
        if view["remark"] == "crowd" and self._crowds:
            start = min(self._crowds, key=lambda tick: abs(tick - start))
            view |= self._crowds[start]
        elif view["remark"] == "leader" and (found := self._commentary.leader(start)):
            start, name, captions = found
            view |= {"follow": name, "card": name, "captions": captions}
        return view | {"start": start}

    def _remark_on(self, shots: list[_Table]) -> None:
        """Give each the best caption that can be read in its time. No metric is told twice."""
        commentary, told = self._commentary, set[str]()
        for shot in sorted(shots, key=lambda shot: ("chart" not in shot, shot["remark"])):
            about, start, end = shot.pop("remark"), shot["start"], shot["end"]
            choices, changes = [(t, "") for t in shot.pop("captions", ())], commentary.changes(end)
            if about == "species":
                choices = [(commentary.turnover(start, end), "")]
            elif about == "overlay" and (metric := commentary.namesake(shot["overlays"][-1])):
                choices = [(commentary.shares(metric, (start + end) // 2), "")]
                choices += [change[1:] for change in changes if change.metric == metric.name]
            elif about in ("metric", "overlay"):
                choices = [change[1:] for change in changes]
            for text, name in choices:
                if text and name not in told and _need({"caption": text}) <= shot["seconds"]:
                    shot["caption"] = text
                    shot |= {"chart": f"metric.{name}"} if shot.get("chart") == "" else {}
                    told |= {name} - {""}
                    break
            if shot.get("chart") == "":
                del shot["chart"]
            if (speed := (end - start) / shot["seconds"] / self._run.pace) >= 1.5:
                shot.setdefault("label", f"Time-lapse · {speed:.0f}×")

    @property
    def _commentary(self) -> Commentary:
        return Commentary(self._run.sim, self._first)

    def _widest_gap(self, shots: list[_Table]) -> tuple[int, int]:
        spans = [(self._first,) * 2, (self._run.sim.tick,) * 2]
        spans += [_order_of(shot)[::-1] for shot in shots]
        gaps = ((before[1], after[0]) for before, after in itertools.pairwise(sorted(spans)))
        return max(gaps, key=lambda gap: gap[1] - gap[0])

    def _time(self, shots: list[_Table], seconds: float) -> None:
        """Share the seconds out, and keep each shot from going over another's ticks if it can."""
        last, ends = self._run.sim.tick, np.cumsum([0, *map(_need, shots)])
        lengths = np.diff((ends * seconds / ends[-1] * 2).round() / 2)
        lengths[-1] += seconds - lengths.sum()
        nexts, reached = [*(shot["start"] for shot in shots[1:]), last], self._first
        for shot, length, following in zip(shots, lengths.tolist(), nexts, strict=True):
            shot |= {"seconds": round(length, 3), "fade": min(_FADE_SECONDS, round(length / 4, 3))}
            life = min(self._run.pace, (last - self._first) / seconds) * length
            if "end" in shot:
                start = min(max(shot["start"], reached), shot["end"] - round(life))
                shot["start"] = max(start, shot["end"] - round(_FASTEST * life), self._first)
            else:
                reach = min(max(following - shot["start"], life), shot.pop("speed", 1) * life)
                shot["end"] = min(shot["start"] + math.ceil(reach), last)
            reached = shot["end"]

    def _ranked(self) -> Iterator[Entry]:
        """The weightiest first, but each pick counts against its like and what is near it."""
        sim, picked, told = self._run.sim, list[Entry](), Counter[object]()
        story = (e for e in story_of(sim) if e.tick >= self._first)
        left = {e.text: e for e in reversed([e for e in story if e.tick or _has_subject(e)])}
        apart, tree = (sim.tick - self._first) / 8, sim.record(Chronicle).lineages if left else {}

        def merit(entry: Entry) -> float:
            nearest = min((abs(entry.tick - other.tick) for other in picked), default=apart)
            repeats = 0.6 ** told[entry.kind] * 0.85 ** (told[entry.lineage] * (entry.lineage >= 0))
            branch = tree.get(entry.lineage)
            is_fleeting = branch and branch.peak == 1 and not branch.alive
            worth = weight_of(entry) * (0.6 if is_fleeting else 1)
            return worth * repeats * min(0.45 + 0.55 * nearest / apart, 1)

        while left and merit(best := max(left.values(), key=merit)) >= _LEAST_MERIT:
            yield left.pop(best.text)
            told.update((best.kind, best.lineage))
            picked.append(best)

    def _opening(self) -> _Table:
        run, zoom, world = self._run, self._run.view.zoom, self._run.sim.world.heading[:200]
        story = [e.text for e in story_of(run.sim) if e.kind == "genesis" and e.tick == self._first]
        return {
            "start": self._first,
            "speed": 2,
            "camera": _zooms(round(1.5 * zoom, 2), zoom),
            "title": run.title[:200],
            "caption": story[0] if story else _sentence(self._description),
        } | ({"label": world} if world != run.title else {})

    def _closing(self) -> _Table:
        run, sim = self._run, self._run.sim
        shot: _Table = {"start": sim.tick, "end": sim.tick, "camera": _zooms(2, 1)}
        shot["label"] = f"{run.title[:60]} · seed {sim.seed} · tick {sim.tick:,}"
        if sim.world.creatures and (tree := sim.record(Chronicle).lineages).total > 1:
            counts = {0: "none is", 1: "one is", tree.total: "all are"}
            alive = counts.get(len(tree.living), f"{len(tree.living):,} are")
            caption = f"Of the {tree.total:,} species that have lived, {alive} alive."
            return shot | {"tree": True, "caption": caption}
        return shot | {"remark": "metric"}

    def _moment(self, entry: Entry) -> _Table:
        """A close-up of where or who, or else a time-lapse of how it came about."""
        run, seen, chart = self._run, self._sightings.get(entry), self._chart(entry)
        shot: _Table = {"caption": entry.text}
        shot["label"] = f"{label(entry.kind)} · tick {entry.tick:,}"
        known = min(entry.tick + 1, run.sim.tick)
        before = max(entry.tick - round(1.25 * run.pace), self._first)
        if seen and seen.is_newborn and entry.kind not in self._shown:
            self._shown.add(entry.kind)
            return shot | {
                "start": before,
                "speed": 0.5,
                "camera": seen.approach(centre=seen.place),
            }
        if entry.at:
            camera = [{"centre": _rounded(run.sim.space.confine(*entry.at)), "zoom": 2.5}]
            return shot | {"start": before, "camera": [*camera, {"zoom": 1.5}]}
        if seen and seen.name not in self._shown and chart in ("", "species"):
            self._shown.add(seen.name)
            branch = run.sim.record(Chronicle).lineages.get(entry.lineage)
            left = math.inf if branch is None or branch.alive else branch.ended - known
            speed = min(max(left / run.pace / _ROOMY_SECONDS, 0.05), 0.5)
            shot |= {"start": known, "speed": speed, "camera": seen.approach()}
            return shot | {"follow": seen.name, "card": seen.name}
        shot["camera"] = _zooms(1, 1.25)
        for overlay in run.sim.world.overlays:  # one that is called as the news is shows it
            if canonical(overlay.name) == canonical(entry.kind):
                shot["overlays"] = [*run.view.overlays, overlay.name]
        if chart or entry.kind in _ENDINGS:
            start = entry.since if 0 <= entry.since < entry.tick else entry.tick - 10 * run.pace
            start = max(int(start), self._first)
            end = min(known + (known - start) // 4, run.sim.tick)  # so that the outcome is seen
            return shot | {"start": start, "end": end} | ({"chart": chart} if chart else {})
        if seen:
            return shot | {"start": known, "follow": seen.name, "camera": _zooms(2.5, 1.6)}
        return shot | {"start": known, "speed": 2}

    def _chart(self, entry: Entry) -> str:
        sim = self._run.sim
        try:
            traits = list(traits_of(sim)) if sim.world.creatures else []
            return entry.chart and check_chart(sim, entry.chart, traits)
        except InputError:  # a mod's entry can link to anything
            return ""

    def _views(self) -> Iterator[_Table]:
        """For a run with little news: time-lapses, a close-up, and what the overlays show.

        Each has a `remark`: what its caption is to be about, once its ticks are known.
        """
        world, view = self._run.sim.world, self._run.view
        lapse = {"camera": _zooms(1.2, 1), "chart": "", "remark": "metric"}
        close = {"speed": 0.25, "camera": _zooms(3, 5), "label": "Slow motion"}
        if world.creatures:
            yield lapse | {"chart": "species", "remark": "species"}
            if self._shown.isdisjoint(seen.name for seen in self._sightings.values()):
                leader = {"follow": LEADER, "card": LEADER, "label": "The leading species"}
                yield close | leader | {"speed": 0.5, "remark": "leader"}
        else:
            yield close | {"remark": "crowd"}
        yield dict(lapse)
        # In a film nothing is selected.
        unseen = [o for o in world.overlays if o.name not in view.overlays]
        unseen = [overlay for overlay in unseen if "select" not in overlay.help.lower()]
        unseen.sort(key=lambda overlay: not self._commentary.namesake(overlay.name))
        for number, overlay in enumerate(o for o in unseen if not self._is_usual(o)):
            yield {
                "camera": _zooms(1.2, 2) if number % 2 else _zooms(2.5, 1.2),
                "overlays": [*view.overlays, overlay.name],
                "label": label(overlay.name),
                "remark": "overlay",
            } | ({"follow": LEADER} if world.creatures else {})
            if number == 1:
                yield lapse | {"camera": _zooms(1, 1.2)}

    def _is_usual(self, overlay: Overlay) -> bool:
        """It only puts back a layer of the world's own."""
        layers = self._run.sim.world.layers
        return not self._run.view.overlays and overlay.function in [one.function for one in layers]


def _zooms(first: float, last: float) -> list[_Table]:
    return [{"zoom": first}, {"zoom": last}]


def _need(shot: _Table) -> float:
    """Seconds."""
    least = 3.0 if "title" in shot else _ROOMY_SECONDS if "remark" in shot else _LEAST_SECONDS
    return max(reading_seconds(shot.get("caption", "")) + _FADE_SECONDS, least)


def _has_subject(entry: Entry) -> bool:
    """At the very start, any other news only repeats the opening."""
    return entry.kind != "genesis" and (entry.lineage >= 0 or bool(entry.at))


def _is_wide(shot: _Table) -> bool:
    keys = shot["camera"]
    return "follow" not in shot and all("centre" not in k and k["zoom"] <= 1.25 for k in keys)


def _order_of(shot: _Table) -> tuple[int, int]:
    """A time-lapse goes by where it leads."""
    return shot.get("end") or shot["start"], shot["start"]


def _sentence(text: str) -> str:
    first = text.partition(". ")[0].rstrip(".")[:300]
    return first and f"{first}."


def _rounded(place: Any) -> list[float]:
    return [math.floor(at * 1000) / 1000 for at in place]


def _crowd(sim: BaseSimulation) -> _Table:
    """Of the largest table that has places."""
    placed = [name for name, table in sim.tables.items() if Position in table and len(table)]
    if not placed:
        return {}
    places = sim[name := max(placed, key=lambda name: len(sim[name]))][Position]
    shares = ((places - sim.space[3:]) / sim.space[:2]).clip(0, 0.999)
    districts = (shares * _DISTRICTS).astype(int) @ (1, _DISTRICTS)
    crowd = places[districts == np.bincount(districts).argmax()]
    middle = crowd[np.square(crowd - crowd.mean(axis=0)).sum(axis=1).argmin()]
    times = len(crowd) * _DISTRICTS**2 / len(places)
    text = (
        f"The thickest crowd: {len(crowd):,} {label(name).lower()}, {times:.2g} times the average."
    )
    return {
        "camera": [{"centre": _rounded(sim.space.confine(*middle)), "zoom": 2}, {"zoom": 5}],
        "captions": [text] * (len(crowd) > _NEIGHBOURS and times > 1.5),
    }


def _sightings(sim: BaseSimulation, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Sighting]]:
    tree = sim.record(Chronicle).lineages
    for entry in (e for e in entries if sim.world.creatures and e.lineage in tree):
        table, branch = sim[creatures_of(sim.world).table], tree[entry.lineage]
        if Position in table and (row := member_of(sim, entry.lineage)) >= 0:
            place = creatures_of(sim.world).centre(sim, row) or table[Position][row]
            distances = np.sort(np.hypot(*(table[Position] - place).T))
            reach = distances[min(_NEIGHBOURS, len(distances) - 1)]
            zoom = round(float(np.clip(sim.space.height / (2 * reach + 1e-9), *_ZOOMS)), 2)
            zoom = creatures_of(sim.world).film_zoom or zoom
            is_newborn = branch.parent >= 0 and sim.tick - branch.founded <= 1
            inside = _rounded(sim.space.confine(*place))
            yield entry, Sighting(branch.name, inside, zoom, is_newborn)
