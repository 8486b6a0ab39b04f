"""Where mods come from: the command line, the user's folder, packages and the examples."""

import contextlib
import importlib.util
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path

import tomli_w

from ...presets import PRESETS
from ..errors import InputError, log, within
from ..files.disk import as_saved, is_same_file, read_text, read_toml, user_path, write_text
from ..files.schemas import fold_keys
from ..folders import config_folder
from ..naming import canonical, spelt
from .loader import read_mod
from .manifest import INLINE, ModFile

EXAMPLES = PRESETS.parent / "examples"


@dataclass(frozen=True)
class Source:
    """A mod that has been found but not run."""

    name: str
    path: Path
    installed: bool = False
    package: str = ""

    def read(self) -> ModFile:
        return read_mod(self.path, self.name, installed=self.installed, package=self.package)


class MissingModsError(InputError):
    def __init__(self, file: Path | None, names: list[str], dispensable: bool) -> None:
        """They are not `dispensable` if the world itself is one of theirs."""
        shown = spoken(names)
        which, them = ("mod", "it") if len(shown) == 1 else ("mods", "them")
        if shown == names:
            need = f"the {which} {', '.join(shown)}. Pass {them} with --mod FILE"
            without = "--no-mods"
        else:
            need = (
                f"{', '.join(shown)}, from a notebook or script. Pass {them} in load's mods=[...]"
            )
            without = "require_mods=False or --no-mods"
        otherwise = f", or open the file without {them} by adding {without}" * dispensable
        super().__init__(f"{file} needs {need}{otherwise}.")
        self.file, self.names, self.dispensable = file, names, dispensable


def spoken(names: Iterable[str]) -> list[str]:
    """Mods' names as their user knows them: an inline mod goes by those of its parts."""
    return [name.removeprefix(f"{INLINE}:") for name in names if name != INLINE]


def mods_folder() -> Path:
    return config_folder() / "mods"


def installed_mods() -> dict[str, Source]:
    """Packages' mods and then the folder's, each by name. The folder's wins a clash."""
    found = {}
    for entry in sorted(entry_points(group="animalcule.mods"), key=lambda entry: entry.name):
        try:
            spec = importlib.util.find_spec(entry.module)
        except Exception as error:  # finding it imports the package above it
            log.warning("mod %s is installed but broken: %r", entry.name, error)
            continue
        if spec and spec.origin:
            found[entry.name] = Source(entry.name, Path(spec.origin), True, spec.parent or "")
        else:
            log.warning("mod %s is installed, but its module %s is not.", entry.name, entry.module)
    return found | folder_mods()


def folder_mods() -> dict[str, Source]:
    files = sorted(mods_folder().glob("[!._]*.py"))
    return {path.stem: Source(path.stem, path, True) for path in files}


def example_mods() -> dict[str, Source]:
    """Those that come with Animalcule. A name such as "examples/wind" is also a TARGET."""
    files = {f"examples/{path.stem}": path for path in sorted(EXAMPLES.glob("[!._]*.py"))}
    return {name: Source(name, path) for name, path in files.items()}


def named_mods() -> dict[str, Source]:
    """Those that a name alone can ask for."""
    return installed_mods() | example_mods()


def unknown_world(name: str, refusal: InputError) -> InputError:
    """The refusal, or a hint if an installed mod seems to define that world. No mod is run."""
    for source in installed_mods().values():
        with contextlib.suppress(InputError):
            text = read_text(source.path)
            names = [source.name, *re.findall(r"""\bname\s*=\s*["']([^"']+)""", text)]
            if re.search(r"\bWorld\(", text) and canonical(name) in map(canonical, names):
                return InputError(
                    f"the world '{name}' seems to be in the installed mod {source.name}, which is "
                    f'not loaded. Pass mods=["{source.name}"] in Python, or --mod {source.name}.'
                )
    return refusal


def given_mods(files: Iterable[str | os.PathLike[str]]) -> dict[str, Source]:
    """Each is a path, or the name of an installed mod."""
    found: dict[str, Source] = {}
    for file in [files] if isinstance(files, str | os.PathLike) else files:
        path = user_path(file).absolute()
        source = Source(path.stem, path)
        if not os.path.isfile(path) and (named := named_mods().get(os.fspath(file))):
            source = replace(named, installed=False)
        if not is_same_file((other := found.setdefault(source.name, source)).path, source.path):
            raise InputError(f"{other.path} and {path} are both the mod {source.name}. Rename one.")
    return found


def _switches_file() -> Path:
    return as_saved(config_folder() / "mods.toml")


def switched_off() -> set[str]:
    """The installed mods that the user has unticked."""
    path = _switches_file()
    table = read_toml(path) if path.exists() else {}
    with within(f"{path}:"):
        names = {spelt("key", k, ["off"]): v for k, v in fold_keys(table).items()}.get("off", [])
        if not isinstance(names, list):
            raise InputError('off must be a list of names, as in off = ["wind"].')
    return set(map(str, names))


def remember_switch(name: str, on: bool) -> None:
    others = [other for other in switched_off() if canonical(other) != canonical(name)]
    write_text(_switches_file(), tomli_w.dumps({"off": sorted(others if on else [*others, name])}))


def wanted_mods(files: Iterable[str | os.PathLike[str]], clean: bool) -> dict[str, Source]:
    """The given mods, after the installed ones that are on unless the start is to be `clean`."""
    given = given_mods(files)
    if clean:
        return given
    off = set(map(canonical, switched_off()))
    on = {name: source for name, source in installed_mods().items() if canonical(name) not in off}
    return {name: source for name, source in on.items() if name not in given} | given
