"""A shot and a film file: their keys, their forms and their limits."""

import bisect
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
import tomli_w
from pydantic import BeforeValidator

from ..chronicle.names import one_line
from ..ecs.params import Param, Parameter
from ..errors import InputError, unknown, within
from ..files.schemas import check_table, fold_keys
from ..naming import canonical
from ..render.camera import Camera, Point, eased
from ..space.extent import Space

MOST_SECONDS = 86_400
MAIN, LEADER = "main", "leader"
_MOST_SHOTS, _MOST_KEYS, _MOST_RUNS, _MOST_CHARACTERS = 1000, 1000, 8, 500
_MEANT = {"duration": "seconds", "length": "seconds", "text": "caption", "subtitle": "caption"}
_OF_THE_FILM = "target", "seed", "size", "fps", "audio", "fade_out"

_Tick = Annotated[int, Param(0, 10**12)]
_Seconds = Annotated[float, Param(0, MOST_SECONDS)]
_Zoom = Annotated[float, Param(0.01, 10_000)]
_Flag = Annotated[bool, Param()]
_Several = BeforeValidator(lambda one: [one] if isinstance(one, str | Mapping) else one)


@dataclass(kw_only=True)
class Key:
    """Where the camera is, `at` so many seconds into a shot. What it leaves out stays as it was."""

    at: _Seconds | None = None
    centre: Any = None
    zoom: _Zoom | None = None

    def __post_init__(self) -> None:
        self.centre = _point(self.centre)


class Span(NamedTuple):
    """A shot's ticks. They need not be whole."""

    start: float
    end: float
    rate: float
    """Ticks in a frame."""
    frames: int

    @property
    def last(self) -> float:
        return self.time_of(self.frames - 1)

    def time_of(self, frame: float) -> float:
        return round(min(self.start + frame * self.rate, self.end), 6)


@dataclass(kw_only=True)
class Shot:
    """docs/recording.md explains each key."""

    start: _Tick | None = None
    end: _Tick | None = None
    seconds: _Seconds | None = None
    speed: Annotated[float, Param(0, 10**9)] | None = None
    centre: Any = None
    zoom: _Zoom | None = None
    camera: Annotated[list[Any], _Several, "[{ zoom = 1 }, { centre = [40, 30], zoom = 4 }]"] = (
        field(default_factory=list)
    )
    ease: _Flag = True
    follow: Any = None
    overlays: Annotated[list[str], _Several] | None = None
    title: str = ""
    caption: str = ""
    label: str = ""
    news: _Flag = False
    status: _Flag = False
    card: Any = None
    chart: str = ""
    tree: _Flag = False
    fade: _Seconds = 0
    runs: Annotated[list[str], _Several] = field(default_factory=lambda: [MAIN])

    is_composed: ClassVar[bool] = True
    """The camera is steadied and kept within walls, and the text fades in."""

    def __post_init__(self) -> None:
        self.centre = _point(self.centre)
        self.follow, self.card = _subject("follow", self.follow), _subject("card", self.card)
        self.title, self.caption, self.label = map(words, (self.title, self.caption, self.label))
        self.chart, self.runs = self.chart.strip(), list(map(canonical, self.runs))
        if len(self.camera) > _MOST_KEYS:
            raise InputError(f"its camera has more keys than the limit of {_MOST_KEYS:,}.")
        for number, key in enumerate(self.camera):
            with within(f"camera key {number + 1}:"):
                self.camera[number] = key if isinstance(key, Key) else check_table(Key, key)
        if self.follow is not None and any(key.centre for key in self.keys):
            raise InputError("it has both follow and a centre. Remove one.")
        if self.caption and self.news:
            raise InputError("it has both a caption and news, which share one place. Remove one.")
        if (self.card is not None) + bool(self.chart) + self.tree > 1:
            raise InputError("it has room for only one of card, chart and tree.")
        if not 1 <= len(self.runs) == len(set(self.runs)) <= 2:
            raise InputError('runs must name one run or two, as in: runs = ["main", "warm"]')

    @property
    def keys(self) -> list[Key]:
        first, *rest = self.camera or [Key()]
        zoom = first.zoom or self.zoom
        return [replace(first, centre=first.centre or self.centre, zoom=zoom), *rest]

    def span(self, tick: float, pace: float, fps: int) -> Span:
        """It starts at `tick` unless it says otherwise. At a speed of 1, a second is `pace`."""
        start, speed = (tick if self.start is None else self.start), self.speed
        if self.end is None:
            if self.seconds is None:
                raise InputError("it has no length. Give it seconds = 5, or the tick of its end.")
            seconds = self.seconds
            end = start + seconds * pace * (1 if speed is None else speed)
        elif (end := self.end) < start:
            raise InputError(f"its end, tick {end:,}, is before its start, tick {start:,.0f}.")
        elif self.seconds is None:
            if speed == 0:
                raise InputError("a freeze needs seconds, and no end.")
            seconds = (end - start) / pace / (speed or 1)
        elif speed is None:
            seconds = self.seconds
        else:
            raise InputError("any two of end, seconds and speed settle the third. Remove one.")
        if not 0 < seconds <= MOST_SECONDS:
            raise InputError(
                f"it must last above 0 and at most {MOST_SECONDS:,} seconds, not {seconds:,.6g}."
            )
        frames = max(1, round(seconds * fps))
        if self.fade > seconds:
            raise InputError(f"its fade is longer than its {seconds:.3g} seconds.")
        # Rounded as each frame's time is, or a shot might begin after its first frame.
        start, end = round(start, 6), round(end, 6)
        return Span(start, end, (end - start) / frames, frames)


class PlainShot(Shot):
    """Its camera does exactly as it is told."""

    is_composed = False


class CameraPath:
    def __init__(self, shot: Shot, seconds: float, space: Space, zoom: float) -> None:
        """`zoom` is for a first key that has none. Keys without a time are spread evenly."""
        keys, camera = shot.keys, Camera(zoom=zoom)
        self._space, self._eases, self._cameras = space, shot.ease, list[Camera]()
        for key in keys:
            if key.centre and shot.is_composed:
                _check_inside(key.centre, space)
            camera = replace(camera, zoom=key.zoom or camera.zoom)
            camera = camera.centred(space, *key.centre) if key.centre else camera
            self._cameras.append(camera)
        given = {n: key.at for n, key in enumerate(keys) if key.at is not None}
        known = dict(sorted(({len(keys) - 1: seconds} | {0: 0.0} | given).items()))
        if max(known.values()) > seconds + 0.05:
            raise InputError(f"a camera key is at {max(known.values()):g} s, of {seconds:.4g} s.")
        if any(later < earlier for earlier, later in itertools.pairwise(known.values())):
            raise InputError("its camera keys are out of order. Each `at` must follow the last.")
        self._times = np.interp(range(len(keys)), list(known), list(known.values())).tolist()

    def at(self, seconds: float) -> Camera:
        times, cameras = self._times, self._cameras
        if (after := bisect.bisect(times, seconds)) in (0, len(times)):
            return cameras[max(after - 1, 0)]
        share = (seconds - times[after - 1]) / (times[after] - times[after - 1])
        share = eased(share) if self._eases else share
        return cameras[after - 1].towards(self._space, cameras[after], share)


@dataclass(kw_only=True)
class Source:
    """What makes one run."""

    target: str = ""
    seed: Any = None
    params: dict[str, Any] = field(default_factory=dict)
    label: str = ""


@dataclass(kw_only=True)
class FilmFile(Source):
    target: Annotated[str, '"hive"  # above any [table]'] = field()
    size: Annotated[str, '"9:16"'] = "1280x720"
    fps: Annotated[int, Param(1, 240)] = 30
    audio: str = ""
    fade_out: _Seconds = 0
    runs: dict[str, Any] = field(default_factory=dict)
    """Each `Source` by name, the main one included, once it has been read."""
    shots: Annotated[list[Any], _Several, "[{ seconds = 5 }]"]

    def __post_init__(self) -> None:
        if not 1 <= len(self.shots) <= _MOST_SHOTS or len(self.runs) > _MOST_RUNS:
            raise InputError(f"it may have 1 to {_MOST_SHOTS:,} shots, and {_MOST_RUNS} more runs.")
        if MAIN in (others := fold_keys(self.runs)):
            raise InputError(f"{MAIN} is the run at the top of the file. Rename [runs.{MAIN}].")
        main = Source(target=self.target, seed=self.seed, params=self.params, label=self.label)
        self.runs = {MAIN: main}
        for name, table in others.items():
            with within(f"in [runs.{name:.40}],"):
                self.runs[name] = check_table(Source, table, "Parameters go in its params.")
        for source in self.runs.values():
            source.target, source.label = source.target.strip(), words(source.label)
        for number, table in enumerate(self.shots):
            with within(f"shot {number + 1}:"):
                self.shots[number] = shot = read_shot(table)
                for name in (name for name in shot.runs if name not in self.runs):
                    raise unknown("run", name, self.runs)


def is_film(table: Mapping[str, Any]) -> bool:
    keys = set(map(canonical, table))
    return bool(keys & {"shots", "shot"}) or ("target" in keys and "mission" not in keys)


def read_film(table: Mapping[str, Any]) -> FilmFile:
    return check_table(
        FilmFile, table, "Parameters go in [params], and a shot's keys in [[shots]]."
    )


def film_text(table: Mapping[str, Any], shots: Sequence[Mapping[str, Any]]) -> str:
    """As a person would lay it out: the keys in the manual's order, and a camera key to a line."""
    lines = [tomli_w.dumps(table).rstrip()]
    for shot in shots:
        lines += ["", "[[shots]]"]
        lines += [f"{k.name} = {_inline(shot[k.name])}" for k in fields(Shot) if k.name in shot]
    return "\n".join([*lines, ""])


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{key} = {_inline(item)}' for key, item in value.items())} }}"
    if not isinstance(value, list):
        return tomli_w.dumps({"": value}).partition(" = ")[2].strip()
    items = list(map(_inline, value))
    if sum(map(len, items)) < 70:
        return f"[{', '.join(items)}]"
    return "\n".join(["[", *(f"    {item}," for item in items), "]"])


def read_shot(table: object, kind: type[Shot] = Shot) -> Shot:
    for key in table if isinstance(table, Mapping) else ():
        if meant := _MEANT.get(canonical(key)):
            raise InputError(f"unknown key {key!r}. Did you mean {meant!r}?")
        if canonical(key) in map(canonical, _OF_THE_FILM):
            raise InputError(f"{key} is for the whole film. Move it to the top, above any [table].")
    return check_table(kind, table)


def words(text: str) -> str:
    if len(text := " ".join(text.split())) > _MOST_CHARACTERS:
        raise InputError(f"{text[:30]!r}… is over the limit of {_MOST_CHARACTERS} characters.")
    return one_line(text, _MOST_CHARACTERS)


def _point(given: Any) -> Point | None:
    if given is None:
        return None
    if not isinstance(given, list | tuple | np.ndarray) or len(given) != 2:
        raise InputError(f"centre must be x and y, as in [40, 30], not {given!r:.40}.")
    x, y = map(Parameter("each of centre", float, Param(-1e12, 1e12)).check, given)
    return float(x), float(y)


def _subject(key: str, given: object) -> int | str | None:
    """An id, or a species' name. True is the leader."""
    if given is None or isinstance(given, bool):
        return LEADER if given else None
    if isinstance(given, str) and not given.strip().isdecimal():
        return words(given)
    return int(Parameter(f"{key}, unless it is a name,", int, Param(0, 2**53 - 1)).check(given))


def _check_inside(centre: Point, space: Space) -> None:
    (x, y), left, top = centre, float(space.left), float(space.top)
    right, bottom, slack = left + float(space.width), top + float(space.height), 0.001
    if not (left - slack <= x <= right + slack and top - slack <= y <= bottom + slack):
        raise InputError(
            f"the centre [{x:g}, {y:g}] is outside the world, where x is "
            f"{left:g} to {right:g} and y is {top:g} to {bottom:g}."
        )
