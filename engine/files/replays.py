"""`.replay` files: a start, the commands, camera moves and hashes that followed, and the end."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..ecs.commands import Command
from ..ecs.playback import CAMERA, CHECK, Script
from ..ecs.snapshot import Snapshot, checked_count
from ..errors import InputError
from .saves import open_archive, this_installation, write_archive

REPLAY_FORMAT, REPLAY_VERSION = "animalcule replay", 2
_LAST = "last/"


@dataclass(frozen=True)
class Replay:
    start: Snapshot
    """Without arrays when the world began from its seed, which keeps the file small."""
    commands: Sequence[Command]
    end: int
    made_with: Mapping[str, str] = field(default_factory=this_installation)
    save: str = ""
    """The name of a save beside it that holds the start, which many replays can then share."""
    last: Snapshot | None = None
    """The game as it was left, which outlives the model. `read_replay` leaves its arrays packed."""
    version: int = REPLAY_VERSION

    def script(self, mods: Mapping[str, str]) -> Script:
        """Its commands, for a world that has these mods. Each check learns where it came from."""
        facts = self.start.facts
        origin = {
            "covers": {*facts["arrays"], *facts["params"], *facts.get("also_hashed", ())},
            "cause": self._likely_cause(mods),
        }
        commands = (
            command._replace(arguments=command.arguments | origin)
            if command.name == CHECK
            else command
            for command in self.commands
        )
        return Script(commands, self.end, has_last=self.last is not None)

    def _likely_cause(self, mods: Mapping[str, str]) -> str:
        now, then = this_installation(), self.made_with
        if dict(mods) != self.start.facts["mods"]:
            return "Its mods are not the ones that it was made with, or have been edited."
        if self.version == 1:
            return (
                "The release that made it had other rules, or rounded numbers differently. To go "
                "on with that game, play it to its end there and save it: the save opens here."
            )
        if differing := [name for name in now if then.get(name) != now[name]]:
            theirs, ours = (
                " and ".join(f"{name} {side.get(name)!s:.40}" for name in differing)
                for side in (then, now)
            )
            return f"It was made with {theirs}, and this is {ours}."
        return "The world's rules may have changed since, or the file been edited."


def write_replay(replay: Replay, path: Path) -> None:
    facts = {
        "from_seed": not replay.start.arrays,
        "start": replay.start.facts,
        "commands": replay.commands,
        "end": replay.end,
    }
    arrays = replay.start.arrays
    if replay.save:
        arrays, facts["save"] = {}, replay.save
    if replay.last:
        facts["last"] = replay.last.facts
        arrays = arrays | {_LAST + name: array for name, array in replay.last.arrays.items()}
    write_archive(path, REPLAY_FORMAT, REPLAY_VERSION, facts, arrays)


def read_replay(path: Path) -> Replay:
    with open_archive(path, REPLAY_FORMAT, REPLAY_VERSION) as archive:
        manifest = archive.manifest
        commands = [_command(*entry) for entry in manifest["commands"]]
        facts, end = manifest["start"], checked_count(manifest["end"], "end")
        ticks = [checked_count(facts["tick"], "tick"), *(c.tick for c in commands), end]
        if ticks != sorted(ticks):
            raise ValueError("its commands are out of order")
        if (save := manifest.get("save", "")) != Path(save).name:
            raise ValueError("its save is not beside it")
        arrays = archive.arrays(() if manifest["from_seed"] or save else facts["arrays"])
        start, made_with = Snapshot(facts, arrays), dict(manifest["made_with"])
        last = Snapshot(manifest["last"], {}) if "last" in manifest else None
        return Replay(start, commands, end, made_with, save, last, manifest["version"])


def read_last(path: Path) -> Snapshot:
    with open_archive(path, REPLAY_FORMAT, REPLAY_VERSION) as archive:
        if (facts := archive.manifest.get("last")) is None:
            raise InputError("it does not hold its last state, so it can only be played.")
        arrays = archive.arrays(_LAST + name for name in facts["arrays"])
        return Snapshot(facts, {name.removeprefix(_LAST): a for name, a in arrays.items()})


def _command(tick: int, name: str, arguments: dict[str, Any]) -> Command:
    if not (isinstance(name, str) and isinstance(arguments, dict)):
        raise ValueError(f"its command at tick {tick} is not [tick, name, arguments]")
    if name == CHECK and not isinstance(arguments["hash"], str):
        raise ValueError("a check holds no hash")
    if name == CAMERA:
        x, y, zoom = (arguments[key] for key in ("x", "y", "zoom"))
        if not (math.hypot(x, y) < 1e12 and 1e-3 < zoom < 1e6):
            raise ValueError("a camera is out of range")
        arguments["overlays"] = list(map(str, arguments["overlays"]))
    return Command(checked_count(tick, "command's tick"), name, arguments)
