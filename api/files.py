"""For an importer or an action: reading and writing files, and checking what people typed."""

from animalcule.engine.chronicle.names import one_line
from animalcule.engine.ecs.params import Parameter, Value
from animalcule.engine.errors import ShortfallError, unknown
from animalcule.engine.files.disk import read_json, read_toml, write_text

__all__ = [
    "Parameter",
    "ShortfallError",
    "Value",
    "one_line",
    "read_json",
    "read_toml",
    "unknown",
    "write_text",
]
