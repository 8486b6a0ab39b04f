"""`.replay` files: a start, and the commands, camera moves and hashes that followed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..ecs.commands import Command
from ..ecs.script import CAMERA, CHECK
from ..ecs.snapshot import Snapshot
from .saves import blaming, read_archive, write_archive

REPLAY_FORMAT, REPLAY_VERSION = "animalcule replay", 1


@dataclass(frozen=True)
class Replay:
    start: Snapshot
    """Without arrays when the world began from its seed, which keeps the file small."""
    commands: Sequence[Command]
    end: int


def write_replay(replay: Replay, path: Path) -> None:
    manifest = {
        "format": REPLAY_FORMAT,
        "version": REPLAY_VERSION,
        "start": replay.start.facts,
        "commands": replay.commands,
        "end": replay.end,
    }
    write_archive(path, manifest, replay.start.arrays)


def read_replay(path: Path) -> Replay:
    manifest, arrays = read_archive(path, REPLAY_FORMAT, REPLAY_VERSION)
    with blaming(path):
        commands = [_command(*entry) for entry in manifest["commands"]]
        start = Snapshot(manifest["start"], arrays)
        ticks = [start.tick, *(command.tick for command in commands), int(manifest["end"])]
        if ticks != sorted(ticks):
            raise ValueError("its commands are out of order")
        return Replay(start, commands, ticks[-1])


def _command(tick: int, name: str, arguments: dict[str, object]) -> Command:
    command = Command(int(tick), str(name), dict(arguments))
    if name == CHECK and not isinstance(arguments["hash"], str):
        raise ValueError("a check holds no hash")
    if name == CAMERA:
        x, y, zoom = (command.arguments[key] for key in ("x", "y", "zoom"))
        if not (math.isfinite(x + y) and 1e-3 < zoom < 1e6):
            raise ValueError("a camera is out of range")
        command.arguments["overlays"] = list(map(str, command.arguments["overlays"]))
    return command
