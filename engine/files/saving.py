"""`Simulation.save`: a save or a replay, and only one that will open again."""

from pathlib import Path

from ..ecs import snapshot
from ..ecs.commands import Command
from ..ecs.playback import CHECK
from ..ecs.simulation import BaseSimulation
from ..ecs.validation import validate
from ..errors import InputError, within
from .replays import Replay, write_replay
from .saves import write_save


def save(sim: BaseSimulation, path: Path) -> None:
    try:
        validate(sim)
    except ValueError as error:
        raise InputError(f"{path} was not written: {error}") from None
    if path.suffix.lower() != ".replay":
        write_save(snapshot.take(sim, copy=False), path)
    else:
        with within(f"{path} was not written:"):
            replay = replay_of(sim)
        write_replay(replay, path)


def replay_of(sim: BaseSimulation) -> Replay:
    if sim.start is None:
        raise InputError(
            "a replay holds only commands, and this state was also changed directly. "
            "Save it as a .world file."
        )
    return replay_to_now(sim, sim.start, sim.log)


def replay_to_now(sim: BaseSimulation, start: snapshot.Snapshot, log: list[Command]) -> Replay:
    commands = [*log, Command(sim.tick, CHECK, {"hash": sim.hash()})]
    return Replay(start, commands, sim.tick, last=snapshot.take(sim))
