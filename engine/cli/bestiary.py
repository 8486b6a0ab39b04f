"""`animalcule bestiary`: list the creatures that are kept, or add some."""

import json
from typing import Annotated

import typer

from ..terminal.streams import say, show
from . import options


def bestiary(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="Creatures' files to add.")
    ] = None,
    as_json: options.Json = False,
    mods: options.Mods = None,
    no_mods: options.NoMods = False,
) -> None:
    """List the creatures of the bestiary, or add files to it."""
    from ..loading.creatures import bestiary_with

    kept = bestiary_with(options.read_mods(mods, no_mods))
    files = options.expand_wildcards(files or ())
    pages = [kept.keep(file)[0] for file in files] if files else list(kept.pages())
    for problem in kept.skipped:
        say(f"warning: skipped {problem}")
    if as_json:
        rows = [{"name": page.name, "world": page.world, "file": str(page.path)} for page in pages]
        show(json.dumps({"folder": str(kept.folder), "creatures": rows}))
        return
    for page in sorted(pages, key=lambda page: (page.world, page.name)):
        show(f"{page.world:<10} {page.name:<32} {'(shipped)' if page.is_shipped else page.path}")
    say(f"Your own are in {kept.folder}")
