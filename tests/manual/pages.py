"""The manual's pages, and the commands and snippets in them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_PROGRAM = r"(?:animalcule|python3?|pip|uv) |\.ci/run"
_SCRIPT = r"(?:experiments|benchmarks)/\S+\.py"
_NAME = r"uv tool|animalcule (play|run|record|sweep|search|contest|describe)"
"""These need arguments, so a sentence that gives none only names them."""
PLACEHOLDERS = {
    "WORLD": "hive",
    "TARGET": "hive",
    "S": "1",
    "N": "500",
    "COMMIT": "HEAD",
    "SOURCE": ".",
    "URL": ROOT.as_uri(),
    "WHEEL": "animalcule.whl",
    "FOLDER": "folder",
    "DIR": "folder",
    "PYTHON": "python",
    "MESA_PYTHON": "python",
}


class Block(NamedTuple):
    place: str
    """Its page and heading, as a link names them."""
    language: str
    text: str

    @property
    def file(self):
        """A block that begins with `# NAME.SUFFIX` is that file."""
        return (named := re.match(r"# (\S+\.\w+)\n", self.text)) and named[1]


def prose(page):
    return FENCED.sub("", PAGES[page])


def anchors(text):
    titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def blocks(page):
    for found in FENCED.finditer(PAGES[page]):
        heading = anchors(FENCED.sub("", PAGES[page][: found.start()]))[-1]
        yield Block(f"{page}#{heading}", *found.groups())


def commands(page):
    """Those of its `sh` blocks, and then those in its sentences. Each comes once."""
    text = "".join(block.text for block in blocks(page) if block.language == "sh")
    lines = (line.partition(" # ")[0].strip() for line in text.splitlines())
    found = [command for line in lines for command in line.split(" && ")]
    for span in re.findall(rf"`((?:{_PROGRAM}|{_SCRIPT})[^`]*)`", prose(page)):
        if not re.fullmatch(_NAME, span := " ".join(span.split())):
            found.append("python " * bool(re.match(_SCRIPT, span)) + span)
    return list(dict.fromkeys(found))


def filled_in(line):
    """With a value for each word in capitals."""
    return re.sub(r"\b[A-Z][A-Z_]*\b", lambda word: PLACEHOLDERS[word[0]], line)
