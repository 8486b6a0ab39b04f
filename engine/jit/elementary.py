"""Sines, exponentials and logarithms that give the same bits on every computer.

IEEE 754 fixes the result of + - × ÷ and the square root, but each maths library has a sine of its
own. These are built from those five alone: bring the argument near zero, sum a Taylor series, and
undo the first step. They have no branches. numpy runs them as written, and `tracing.py` turns the
same text into code for kernels.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

FORMULAS: dict[str, Callable[..., Any]] = {}
"""By numpy's names. Each takes and gives doubles."""


def _in_pieces(number: Fraction, count: int) -> list[float]:
    """They add up to it. All but the last are short, so that their multiples are exact."""
    pieces = []
    for _ in range(count - 1):
        scale = 1 << 32 - math.frexp(number)[1]
        pieces.append(round(number * scale) / scale)
        number -= Fraction(pieces[-1])
    return [*pieces, float(number)]


_QUARTER_TURN = _in_pieces(Fraction("1.57079632679489661923132169163975144209858469968755"), 3)
_LN_2, _LN_10 = (_in_pieces(Fraction(Decimal(base).ln(Context(40))), 2) for base in (2, 10))
_ARCTANGENT_OF_HALF = 0.4636476090008061
_SINE = [-((-1) ** k) / math.factorial(2 * k + 3) for k in range(8)]
_COSINE = [-((-1) ** k) / math.factorial(2 * k + 2) for k in range(9)]
_ARCTANGENT = [-((-1) ** k) / (2 * k + 3) for k in range(12)]
_EXPONENTIAL = [1 / math.factorial(k + 2) for k in range(12)]
_LOGARITHM = [2 / (2 * k + 3) for k in range(11)]
_WHOLE = float(1 << 52)
"""Adding this to a whole number leaves it in the lowest bits."""
_WHOLE_BITS, _ONE_BITS, _ROOT_HALF_BITS = 0x433 << 52, 0x3FF << 52, 0x3FE6A09E667F3BCD
_HUGE = float(1 << 600)


def _elementwise(formula: F) -> F:
    """Let it take numbers and arrays, as numpy's does. float32 stays float32."""
    FORMULAS[formula.__name__] = formula

    @functools.wraps(formula)
    def apply(*operands: Any) -> Any:
        given = (x if isinstance(x, int | float) else np.asarray(x) for x in operands)
        kind = np.float32 if np.result_type(*given) == np.float32 else np.float64
        with np.errstate(all="ignore"):
            if all(isinstance(x, int | float | np.floating | np.integer) for x in operands):
                return kind(formula(*map(np.float64, operands)))
            # A piece at a time, the temporary arrays stay in the cache.
            flags: Any = ["buffered", "external_loop", "zerosize_ok"]
            roles: Any = [["readonly"]] * len(operands) + [["writeonly", "allocate"]]
            kinds = [np.float64] * len(operands) + [kind]
            with np.nditer([*operands, None], flags, roles, kinds, casting="same_kind") as pieces:
                for *inputs, output in pieces:
                    output[...] = formula(*inputs)
                return pieces.operands[-1][()]

    return cast(F, apply)


def _is_single(x: Any) -> bool:
    """Whether a kernel will round the result to float32, so that less care will do."""
    return getattr(x, "is_single", False)


def _series(z: Any, terms: Iterable[Any], enough_for_single: int) -> Any:
    """By Estrin's scheme, whose steps can overlap."""
    terms = list(terms)[: enough_for_single if _is_single(z) else None]
    while len(terms) > 1:
        pairs = itertools.zip_longest(terms[::2], terms[1::2])
        terms, z = [a if b is None else a + b * z for a, b in pairs], z * z
    return terms[0]


def _sum_and_error(a: Any, b: Any) -> tuple[Any, Any]:
    """Knuth's two-sum."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def _product_and_error(a: Any, b: Any) -> tuple[Any, Any]:
    """Dekker's: the halves of two doubles multiply exactly."""
    a_high, b_high = (x * 134217729.0 - (x * 134217729.0 - x) for x in (a, b))
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _between(x: Any, low: float, high: float) -> Any:
    """NaN passes."""
    return np.where(x > high, high, np.where(x < low, low, x))


def fused(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` for float32 values held as doubles, to be rounded to float32 just once.

    An inexact sum is moved to its odd neighbour, which is no tie (Boldo and Melquiond).
    """
    total, error = _sum_and_error(a * b, c)
    bits = total.view(np.uint64)
    odd = np.where((error > 0) ^ (total > 0), bits - 1, bits) | 1
    return np.where(abs(error) > 0, odd.view(np.float64), total)


def _sine(x: Any, quarters_on: int) -> Any:
    quarters = np.rint(x * (2 / math.pi))
    for piece in _QUARTER_TURN:
        x = x - quarters * piece
    x = np.where(abs(x) > 1, 0.0, x)  # past 1e15, a double no longer tells an angle
    z, quadrant = x * x, (quarters + 1.5 * _WHOLE).view(np.uint64) + quarters_on
    sine, cosine = x + x * z * _series(z, _SINE, 5), 1 + z * _series(z, _COSINE, 6)
    value = np.where((quadrant & 1) == 0, sine, cosine)
    return np.where((quadrant & 2) == 0, value, -value)


def _angle(y: Any, x: Any) -> Any:
    steep = abs(y) > abs(x)
    long, short = np.where(steep, abs(y), abs(x)), np.where(steep, abs(x), abs(y))
    short = np.where(long == math.inf, np.where(short == math.inf, 1.0, 0 * short), short)
    long = np.where((long == 0) | (long == math.inf), 1.0, long)
    # Measure from the nearest of the slopes 0, 1/2 and 1.
    low, high = short < 0.236 * long, short > 0.72 * long
    slope = np.where(low, 0.0, np.where(high, 1.0, 0.5))
    start = np.where(low, 0.0, np.where(high, math.pi / 4, _ARCTANGENT_OF_HALF))
    t = (short - slope * long) / (long + slope * short)
    angle = start + (t + t * (t * t) * _series(t * t, _ARCTANGENT, 7))
    angle = np.where(steep, math.pi / 2 - angle, angle)
    return np.copysign(np.where(np.copysign(1.0, x) < 0, math.pi - angle, angle), y)


def _length(x: Any, y: Any) -> Any:
    if _is_single(x):
        return np.sqrt(x * x + y * y)
    large, small = abs(x) + abs(y) > 1e150, abs(x) + abs(y) < 1e-150
    scale = np.where(large, 1 / _HUGE, np.where(small, _HUGE, 1.0))
    x, y = x * scale, y * scale
    return np.sqrt(x * x + y * y) * np.where(large, _HUGE, np.where(small, 1 / _HUGE, 1.0))


def _two_to(whole: Any) -> Any:
    return ((whole + (_WHOLE + 1023)).view(np.uint64) << 52).view(np.float64)


def _doublings(x: Any, error: Any) -> tuple[Any, Any, Any]:
    """e to the `x + error` is `(1 + most + rest) * 2**count`."""
    count = np.rint(x * (1 / _LN_2[0]))
    most, little = x - count * _LN_2[0], error - count * _LN_2[1]
    left = most + little
    return count, most, little + left * left * _series(left, _EXPONENTIAL, 8)


def _exponential(x: Any, error: Any = 0.0) -> Any:
    if _is_single(x):
        count, most, rest = _doublings(_between(x, -200, 200), 0.0)
        return (1 + most + rest) * _two_to(count)
    count, most, rest = _doublings(_between(x, -800, 800), error)
    (most, lost), half = _sum_and_error(1.0, most), np.rint(0.5 * count)
    return (most + (lost + rest)) * _two_to(half) * _two_to(count - half)


def _exponential_less_one(x: Any) -> Any:
    count, most, rest = _doublings(_between(x, -50, 710), 0.0)
    half = _two_to(count - 1)
    return 2 * (half * (most + rest) + (half - 0.5))


def _logarithm(x: Any) -> tuple[Any, Any]:
    """With its rounding error. `x` is `m * 2**count`, and log m is 2 artanh((m - 1) / (m + 1))."""
    tiny = x < 1e-300
    bits = (x * np.where(tiny, _HUGE, 1.0)).view(np.uint64) + (_ONE_BITS - _ROOT_HALF_BITS)
    count = ((bits >> 52) | _WHOLE_BITS).view(np.float64) - (_WHOLE + 1023)
    count = count - np.where(tiny, 600.0, 0.0)
    m = ((bits & (1 << 52) - 1) + _ROOT_HALF_BITS).view(np.float64)
    s = (m - 1) / (m + 1)
    most, rest = count * _LN_2[0], count * _LN_2[1] + s * (s * s) * _series(s * s, _LOGARITHM, 6)
    if _is_single(x):
        value, error = most + 2 * s + rest, 0.0
    else:
        product, lost = _product_and_error(s, m + 1)
        missed = (m - 1 - product - lost - s * (m - (m + 1 - 1))) / (m + 1)
        most, lost = _sum_and_error(most, 2 * s)
        value, error = _sum_and_error(most, rest + (lost + 2 * missed))
    at_edge = np.where(x > 0, x, np.where(x == 0, -math.inf, math.nan))
    return np.where((x > 0) & (x < math.inf), value, at_edge), error


def _logarithm_to(base: list[float], x: Any) -> Any:
    """A first guess, short enough to check exactly, and then what it missed by."""
    value, error = _logarithm(x)
    guess = np.rint(value * (1024 / base[0])) / 1024
    missed = (value - guess * base[0] - guess * base[1] + error) / (base[0] + base[1])
    return np.where(abs(value) < math.inf, guess + missed, value)


def _logarithm_of_one_plus(x: Any) -> Any:
    value, error = _logarithm(1 + x)
    return np.where(abs(value) < math.inf, value + (error + (x - (1 + x - 1)) / (1 + x)), value)


def _power(x: Any, y: Any) -> Any:
    logarithm, error = _logarithm(abs(x))
    product, lost = _product_and_error(y, logarithm)
    size = _exponential(product, np.where(abs(product) < 800, lost + y * error, 0.0))
    size = np.where((abs(x) == 1) | (y == 0), 1.0, size)
    is_whole, is_even = np.rint(y) == y, np.rint(0.5 * y) == 0.5 * y
    value = np.where(is_whole ^ is_even, np.copysign(size, x), size)
    value = np.where((x < 0) & (x > -math.inf) & ~is_whole, math.nan, value)
    # With one of these as a constant, the compiler drops all the rest.
    return np.where(y == 2, x * x, np.where(y == 0.5, np.sqrt(x), value))


@_elementwise
def sin(x: Any) -> Any:
    """Beyond a million, it is only as exact as `x` itself."""
    return _sine(x, 0)


@_elementwise
def cos(x: Any) -> Any:
    return _sine(x, 1)


@_elementwise
def tan(x: Any) -> Any:
    return _sine(x, 0) / _sine(x, 1)


@_elementwise
def arctan2(y: Any, x: Any) -> Any:
    return _angle(y, x)


@_elementwise
def arctan(x: Any) -> Any:
    return _angle(x, 1.0)


@_elementwise
def arcsin(x: Any) -> Any:
    return _angle(x, np.sqrt((1 - x) * (1 + x)))


@_elementwise
def arccos(x: Any) -> Any:
    return _angle(np.sqrt((1 - x) * (1 + x)), x)


@_elementwise
def hypot(x: Any, y: Any) -> Any:
    return _length(x, y)


@_elementwise
def exp(x: Any) -> Any:
    return _exponential(x)


@_elementwise
def exp2(x: Any) -> Any:
    x = _between(x, -1100, 1100)
    product, lost = _product_and_error(x, _LN_2[0])
    return _exponential(*_sum_and_error(product, lost + x * _LN_2[1]))


@_elementwise
def expm1(x: Any) -> Any:
    return _exponential_less_one(x)


@_elementwise
def log(x: Any) -> Any:
    return _logarithm(x)[0]


@_elementwise
def log2(x: Any) -> Any:
    return _logarithm_to(_LN_2, x)


@_elementwise
def log10(x: Any) -> Any:
    return _logarithm_to(_LN_10, x)


@_elementwise
def log1p(x: Any) -> Any:
    return _logarithm_of_one_plus(x)


@_elementwise
def power(x: Any, y: Any) -> Any:
    """`x ** y`, as floats."""
    return _power(x, y)


@_elementwise
def sinh(x: Any) -> Any:
    grown = _exponential_less_one(abs(x))
    return np.copysign(0.5 * (grown + np.where(grown < 1e20, grown / (grown + 1), 1.0)), x)


@_elementwise
def cosh(x: Any) -> Any:
    grown = _exponential(abs(x))
    return 0.5 * (grown + 1 / grown)


@_elementwise
def tanh(x: Any) -> Any:
    grown = _exponential_less_one(_between(2 * abs(x), 0, 50))
    return np.copysign(grown / (grown + 2), x)


@_elementwise
def arcsinh(x: Any) -> Any:
    bend = np.where(abs(x) < 1e20, abs(x) / (1 + np.sqrt(x * x + 1)), 1.0)
    return np.copysign(_logarithm_of_one_plus(abs(x) + abs(x) * bend), x)


@_elementwise
def arccosh(x: Any) -> Any:
    return _logarithm_of_one_plus(x - 1 + np.sqrt(x - 1) * np.sqrt(x + 1))


@_elementwise
def arctanh(x: Any) -> Any:
    return np.copysign(0.5 * _logarithm_of_one_plus(2 * abs(x) / (1 - abs(x))), x)


def angle(z: Any) -> Any:
    """Of a complex number."""
    return arctan2(np.imag(z), np.real(z))


def magnitude(z: Any) -> Any:
    """`abs` of a complex number."""
    return hypot(np.real(z), np.imag(z))


def rotated(z: Any, radians: Any) -> Any:
    """`z * exp(1j * radians)`. A product of two complex numbers rounds by processor."""
    return z * cos(radians) + z * 1j * sin(radians)
