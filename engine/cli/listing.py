"""`animalcule list`: the worlds and their presets."""

import json

from ..terminal.streams import show
from . import options


def list_worlds(
    as_json: options.Json = False, mods: options.Mods = None, no_mods: options.NoMods = False
) -> None:
    """List the worlds and their presets."""
    from ..errors import InputError
    from ..files.presets import preset_paths, read_preset
    from ..loading.opening import catalogue_with

    worlds = catalogue_with(options.read_mods(mods, no_mods))
    if as_json:
        show(json.dumps({world.name: list(preset_paths(world)) for world in worlds.working()}))
        return
    for world in worlds.working():
        show(f"{world.name}: {world.description}")
        for name, path in preset_paths(world).items():
            try:
                description = read_preset(path, worlds).description
            except InputError as error:
                description = f"(broken) {error}"
            show(f"  {f'{world.name}/{name}':<30} {description}")
        show()
