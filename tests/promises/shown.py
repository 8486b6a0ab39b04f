"""Reads the names that the manual shows. They are all that is promised."""

import re
from collections import defaultdict

import typer.main
from manual.pages import PAGES

from animalcule.engine.cli.commands import app
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import preset_paths

PROSE = "\n".join(PAGES.values())


def shown():
    """By owner. A function is written as a call, with `=` after each optional argument."""
    names = defaultdict(set)
    for section in re.split(r"^## ", PAGES["docs/reference.md"], flags=re.MULTILINE)[1:]:
        title, owner = section.partition("\n")[0], section.split("`")[1]
        if "Provisional" not in section.partition("|")[0] or owner == "animalcule":
            for key, name in (_of_world if "world" in title[:9] else _of_module)(owner, section):
                names[key].add(name)
    for line, words in command_words():
        names[line] = {word for word in words if re.search(rf"(?<![\w-]){word}(?![\w-])", PROSE)}
    return {owner: sorted(listed) for owner, listed in names.items() if listed}


def _call(text):
    bare = re.sub(r"=(\([^()]*\)|'[^']*'|[^,()]*)", "=", text)
    return bare if "(" in bare else bare.removesuffix("=")


def _first_cells(text):
    return map(_call, re.findall(r"^\| `([^`]+)` \|", text, re.MULTILINE))


def _of_module(module, section):
    first, *entries = section.split("\n### ")
    yield from ((module, name) for name in _first_cells(first))
    for entry in entries:
        if heading := re.match(r"`((\w+).*)`", entry):
            yield module, _call(heading[1])
            listed = re.findall(r"`([^`]+)`", "".join(re.findall(r"^Members: .*", entry, re.M)))
            for member in (*map(_call, listed), *_first_cells(entry)):
                yield f"{module}.{heading[2]}", member


def _of_world(world, section):
    for table in section.strip().split("\n\n")[1:]:
        heading, _, *rows = (
            [c.strip(" `") for c in line.split("|")[1:]] for line in table.strip().split("\n")
        )
        for row in rows:
            if heading[0] == "Parameter":
                yield f"{world} parameters", row[0]
            elif heading[0] == "Name":
                yield f"animalcule.worlds.{world}", _call(row[0])
            elif heading[0] == "Table":
                yield f"{world} state", f"{row[0]}.{row[1]}".removeprefix("(field).")
            else:
                yield f"{world} {'system' if heading[0] == 'Phase' else row[0]}s", row[1]
    yield from ((f"{world} presets", name) for name in preset_paths(Catalogue()[world]))


def command_words(line="$ animalcule", command=None):
    command = command or typer.main.get_command(app)
    inner = getattr(command, "commands", {})
    flags = (flag for option in command.params for flag in (*option.opts, *option.secondary_opts))
    yield line, [*inner, *(flag for flag in flags if flag.startswith("-"))]
    for name, child in inner.items():
        yield from command_words(f"{line} {name}", child)
