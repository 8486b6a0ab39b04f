"""For an importer or an action: reading and writing files, and checking what people typed."""

from animalcule.engine.chronicle.names import one_line
from animalcule.engine.ecs.params import Parameter, Value
from animalcule.engine.errors import ShortfallError, unknown, within
from animalcule.engine.files.disk import read_json, read_text, read_toml, write_text
from animalcule.engine.files.schemas import check_table

__all__ = [
    "Parameter",
    "ShortfallError",
    "Value",
    "check_table",
    "one_line",
    "read_json",
    "read_text",
    "read_toml",
    "unknown",
    "within",
    "write_text",
]
