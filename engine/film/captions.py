"""Captions that last long enough to be read, and the same as a subtitle file."""

from collections.abc import Sequence

from ..chronicle.highlights import weight_of
from ..chronicle.record import Entry

_CHARACTERS_A_SECOND, _SECONDS_TO_NOTICE, _LEAST_SECONDS = 16, 1.0, 3.0
_STALE_SECONDS = 8


def reading_seconds(text: str) -> float:
    return max(_SECONDS_TO_NOTICE + len(text) / _CHARACTERS_A_SECOND, _LEAST_SECONDS)


def news_at(story: Sequence[Entry], tick: float, pace: float, since: float = 0) -> str:
    """The caption at a tick, in a film that shows `pace` ticks a second `since` some tick.

    News that comes meanwhile waits its turn, the weightiest first, unless it goes stale.
    """
    coming = [entry for entry in reversed(story) if since <= entry.tick <= tick]
    waiting: list[Entry] = []
    free = since
    while coming or waiting:
        free = free if waiting else max(free, coming[-1].tick)
        while coming and coming[-1].tick <= free:
            waiting.append(coming.pop())
        waiting.remove(shown := max(waiting, key=weight_of))
        free += reading_seconds(shown.text) * pace
        if tick < free:
            return shown.text
        waiting = [entry for entry in waiting if entry.tick > free - _STALE_SECONDS * pace]
    return ""


class Subtitles:
    """Told each frame's words in turn."""

    def __init__(self, fps: int) -> None:
        self._fps, self._frames = fps, 0
        self._changes: list[tuple[int, str]] = [(0, "")]

    def add(self, text: str) -> None:
        if text != self._changes[-1][1]:
            self._changes.append((self._frames, text))
        self._frames += 1

    def srt(self) -> str:
        """In the SubRip format, or empty if nothing was said."""
        ends = [*(frame for frame, _ in self._changes[1:]), self._frames]
        cues = [(a, b, text) for (a, text), b in zip(self._changes, ends, strict=True) if text]
        return "".join(
            f"{number}\n{self._time(start)} --> {self._time(end)}\n{_plain(text)}\n\n"
            for number, (start, end, text) in enumerate(cues, 1)
        )

    def _time(self, frame: int) -> str:
        seconds, rest = divmod(round(1000 * frame / self._fps), 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{rest:03}"


def _plain(text: str) -> str:
    """SubRip has no escapes, so what a player would take for markup gets a look-alike."""
    return text.replace("-->", "→").translate(str.maketrans("<>{}\\", "‹›()⧵"))
