"""The commands of `animalcule`, gathered for typer."""

from typing import Annotated

import typer

from ..errors import InputError
from . import options
from .bench import bench
from .bestiary import bestiary
from .contest import contest
from .describe import describe
from .listing import list_worlds
from .missions import missions
from .new import new
from .play import play, play_or_record
from .record import record
from .run import run
from .search import search
from .sweep import sweep

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(play)
app.command()(run)
app.command()(record)
app.command()(sweep)
app.command()(search)
app.command()(contest)
app.command()(bestiary)
app.command()(bench)
app.command("list")(list_worlds)
app.command()(missions)
app.command()(describe)
app.add_typer(new, name="new")


@app.callback(invoke_without_command=True)
def _without_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    no_mods: options.NoMods = False,
) -> None:
    """An artificial-life sandbox. With no command, it opens the game."""
    if version:
        from importlib.metadata import version as version_of

        print(version_of("animalcule"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        play_or_record(no_mods)
    elif no_mods:
        raise InputError(f"put --no-mods after the word {context.invoked_subcommand}.")
