"""The map of a token's memory: the names of its bytes, their values, and how numbers are coded."""

import enum

from animalcule import kernel

from .state import Job


class At(enum.IntEnum):
    """Addresses. Where several names share one, the first is the one usually shown."""

    BRANCH_NUMBER = 0
    ENERGY_GUIDANCE_IN = 1
    ENERGY_GUIDANCE_IN_VALUE_CELL = 2
    ENERGY_GUIDANCE_IN_VALUE_TOKEN = 3
    CONSTR_OUT = SCANNER_OUT = DIGESTION_OUT = SENSOR_OUT = MUSCLE_OUT = 5
    CONSTR_IN = 6
    CONSTR_IN_OPTION = 7
    SENSOR_IN_COLOR = DIGESTION_IN_COLOR = 8
    SCANNER_INOUT_CELL_NUMBER = 12
    CONSTR_IN_UNIFORM_DIST = 13
    SCANNER_OUT_ENERGY = 14
    CONSTR_INOUT_ANGLE = SCANNER_OUT_ANGLE = 15
    CONSTR_IN_DIST = SCANNER_OUT_DISTANCE = 16
    CONSTR_IN_CELL_MAX_CONNECTIONS = SCANNER_OUT_CELL_MAX_CONNECTIONS = 17
    CONSTR_IN_CELL_BRANCH_NUMBER = SCANNER_OUT_CELL_BRANCH_NUMBER = 18
    CONSTR_IN_CELL_COLOR = SCANNER_OUT_CELL_COLOR = 19
    SENSOR_IN = 20
    SENSOR_INOUT_ANGLE = 21
    SENSOR_IN_MIN_DENSITY = 22
    SENSOR_IN_MAX_DENSITY = 23
    SENSOR_OUT_DENSITY = SENSOR_OUT_MASS = 24
    SENSOR_OUT_DISTANCE = 25
    MUSCLE_IN = 36
    CONSTR_IN_ANGLE_ALIGNMENT = 38
    CONSTR_IN_CELL_FUNCTION = SCANNER_OUT_CELL_FUNCTION = 39
    CONSTR_IN_CELL_FUNCTION_DATA = SCANNER_OUT_CELL_FUNCTION_DATA = 40
    m = 251
    l = 252  # noqa: E741 - the language's own name
    k = 253
    j = 254
    i = 255


class Guidance(enum.IntEnum):
    DEACTIVATED = 0
    BALANCE_CELL = 1
    BALANCE_TOKEN = 2
    BALANCE_BOTH = 3
    HARVEST_CELL = 4
    HARVEST_TOKEN = 5


class Built(enum.IntEnum):
    SUCCESS = 0
    ERROR_NO_ENERGY = 1
    ERROR_CONNECTION = 2
    ERROR_LOCK = 3
    ERROR_DIST = 4


class Option(enum.IntEnum):
    STANDARD = 0
    CREATE_EMPTY_TOKEN = 1
    CREATE_DUP_TOKEN = 2
    FINISH_NO_SEP = 3
    FINISH_WITH_SEP = 4
    FINISH_WITH_EMPTY_TOKEN_SEP = 5
    FINISH_WITH_DUP_TOKEN_SEP = 6


class Scanned(enum.IntEnum):
    SUCCESS = 0
    FINISHED = 1


class Digested(enum.IntEnum):
    NO_TARGET = 0
    SUCCESS = 1
    POISONED = 2


class Search(enum.IntEnum):
    DO_NOTHING = 0
    SEARCH_VICINITY = 1
    SEARCH_BY_ANGLE = 2


class Sensed(enum.IntEnum):
    NOTHING_FOUND = 0
    CLUSTER_FOUND = 1


class Stroke(enum.IntEnum):
    DO_NOTHING = 0
    CONTRACT = 1
    CONTRACT_RELAX = 2
    EXPAND = 3
    EXPAND_RELAX = 4


class Flexed(enum.IntEnum):
    SUCCESS = 0
    LIMIT_REACHED = 1


def _names(values: type[enum.IntEnum]) -> tuple[str, ...]:
    return tuple(values.__members__)


_FUNCTIONS = ("COMPUTATION", "NEURALNET", "SCANNER", "DIGESTION", "CONSTR", "SENSOR", "MUSCLE")

ADDRESSES = {name: int(address) for name, address in At.__members__.items()}
VALUE_NAMES: dict[str, tuple[str, ...]] = {
    "ENERGY_GUIDANCE_IN": _names(Guidance),
    "CONSTR_OUT": _names(Built),
    "SCANNER_OUT": _names(Scanned),
    "DIGESTION_OUT": _names(Digested),
    "SENSOR_OUT": _names(Sensed),
    "MUSCLE_OUT": _names(Flexed),
    "CONSTR_IN": ("DO_NOTHING", "CONSTRUCT"),
    "CONSTR_IN_OPTION": _names(Option),
    "CONSTR_IN_UNIFORM_DIST": ("NO", "YES"),
    "CONSTR_IN_CELL_MAX_CONNECTIONS": ("AUTO",),
    "SENSOR_IN": _names(Search),
    "MUSCLE_IN": _names(Stroke),
    "CONSTR_IN_CELL_FUNCTION": _FUNCTIONS,
    "SCANNER_OUT_CELL_FUNCTION": _FUNCTIONS,
}
"""For a byte that has named values, those names from 0 up."""
CONSTANTS = {
    f"{symbol}::{name}": value
    for symbol, names in VALUE_NAMES.items()
    for value, name in enumerate(names)
}

_RESULTS = {
    Job.SCANNER: "SCANNER_OUT",
    Job.DIGESTION: "DIGESTION_OUT",
    Job.SENSOR: "SENSOR_OUT",
    Job.MUSCLE: "MUSCLE_OUT",
}
_USUAL_NAMES = {address.value: address.name for address in At}


def address_name(address: int, after: Job | None = None) -> str:
    """All functions report in one byte, which is named for the one that a token comes `after`."""
    if address == At.CONSTR_OUT and after in _RESULTS:
        return _RESULTS[after]
    return _USUAL_NAMES.get(address, f"[{address}]")


def value_name(symbol: str, value: int) -> str | None:
    names = VALUE_NAMES.get(symbol, ())
    return names[value] if value < len(names) else None


@kernel
def signed(byte: int) -> int:
    return int(byte) - 256 if byte > 127 else int(byte) + 0


@kernel
def decode_angle(byte: int) -> float:
    return (byte + 0.5 if byte < 128 else byte - 256.5) * 180 / 128


@kernel
def encode_angle(degrees: float) -> int:
    return int(((degrees + 180) % 360 - 180) * 128 / 180) % 256


@kernel
def decode_distance(byte: int) -> float:
    return (byte + 0.5) / 100


@kernel
def encode_distance(length: float) -> int:
    # The float32 nearest to a length such as 1.04 may lie just under it.
    return min(int(length * 100 + 1e-4), 255)
