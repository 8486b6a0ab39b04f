"""`animalcule contest`: set creatures against each other."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from ..naming import counted
from ..terminal.signals import INTERRUPTED, raise_on_ctrl_c
from ..terminal.streams import say, show, show_table
from . import options

if TYPE_CHECKING:
    from ..lab.contest import Outcome


def contest(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE FILE...", help="Creatures' files, or names in the bestiary."),
    ],
    seeds: Annotated[int, typer.Option(help="How many. Each has a round for each creature.")] = 10,
    seed: Annotated[int, typer.Option(help="The first of them.")] = 1,
    ticks: Annotated[int | None, typer.Option(help="In a round. The world has a default.")] = None,
    copies: Annotated[int | None, typer.Option(help="Of each creature, at the start.")] = None,
    target: Annotated[
        str | None, typer.Option("--in", metavar="TARGET", help="A preset to compete in.")
    ] = None,
    settings: options.Settings = None,
    mods: options.Mods = None,
    no_mods: options.NoMods = False,
    threads: Annotated[int, typer.Option(help="Threads for each round.")] = 1,
    as_json: options.Json = False,
) -> None:
    """Set creatures against each other on many seeds, from swapped starts."""
    from ..lab.contest import Tournament
    from ..terminal.progress import progress, status
    from .waiting import compile_with_progress

    raise_on_ctrl_c()
    files, values = options.expand_wildcards(files), options.parse_settings(settings)
    with status("Reading the creatures"):
        loaded = options.read_mods(mods, no_mods)
        tournament = Tournament(
            files, range(seed, seed + seeds), loaded, ticks, copies, values, target, threads
        )
        first = tournament.open(tournament.match, seed)
    options.tell_of_unasked(loaded, first.world)
    compile_with_progress(first)
    try:
        with progress("Rounds", seeds * len(files)) as advance:
            tournament.play(advance)
    except KeyboardInterrupt:
        say(f"Interrupted after {len(tournament.shares):,} of {counted(seeds, 'seed')}.")
    if tournament.shares:
        (_print_json if as_json else _print_table)(tournament.outcome())
    if len(tournament.shares) < seeds:
        raise typer.Exit(INTERRUPTED)


def _print_json(outcome: "Outcome") -> None:
    show(json.dumps(vars(outcome) | {"standings": [one._asdict() for one in outcome.standings]}))


def _print_table(outcome: "Outcome") -> None:
    seeds, copies = counted(len(outcome.seeds), "seed"), counted(outcome.copies, "copy", "copies")
    show(
        f"{outcome.world}: {seeds}, {len(outcome.standings)} rounds on each, "
        f"of up to {counted(outcome.ticks, 'tick')} and from {copies} a side."
    )
    headings = "creature", "wins", "draws", "chance to win [95%]", "share of the score [95%]"
    rows = []
    for one in outcome.standings:
        chance = one.wins / len(one.shares), *one.win_interval
        estimates = chance, (one.share, *one.share_interval)
        cells = (f"{mean:.0%} [{low:.0%}, {high:.0%}]" for mean, low, high in estimates)
        rows.append([one.name, str(one.wins), str(one.draws), *cells])
    show_table(headings, rows)
    show(outcome.verdict)
