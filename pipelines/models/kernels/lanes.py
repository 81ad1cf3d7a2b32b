"""Eight numbers side by side, one for each start, as a type that numba understands.

A kernel is written as if for one start, and every `+` or `*` becomes one vector instruction.
numba's own vectoriser gives up on loops as short as a model's states. No operation mixes lanes,
so a start's result never depends on its neighbours.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from learnmap.pipelines.compiling import compiled

WIDTH = 8
LOCAL_ROWS = 9  # the most states with a recursion of their own
IMPOSSIBLE = -1e100  # stands for log(0), and stays finite when added, subtracted or weighted

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Lanes = Any  # WIDTH floats
View = Any  # `view[i]` is row i of a (rows, WIDTH) array, and `view + i` is the view from that row on

# Kernels allocate nothing, so they can do without reference counts, which are atomic and slow.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True}
Compiler = Callable[[Callable[..., Any]], Any]
kernel: Compiler = compiled(**_OPTIONS)  # called from Python
part: Compiler = njit(**_INNER)  # called from kernels only
inlined: Compiler = njit(forceinline=True, **_INNER)
intrinsic: Compiler = extending.intrinsic


def allocate(rows: int) -> Floats:
    """A (rows, WIDTH) array of zeros, each of whose rows is one cache line."""
    memory = np.zeros((rows + 1) * WIDTH)
    first = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[first : first + rows * WIDTH].reshape(rows, WIDTH)


def _declare(name: str, representation: ir.Type) -> types.Type:
    kind = type(name, (types.Type,), {"__module__": __name__})
    globals()[name] = kind  # numba's cache finds a type by its name
    register_model(kind)(lambda manager, declared: models.PrimitiveModel(manager, declared, representation))
    return kind(name)


_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_lanes = _declare("_LanesType", _FLOATS)
_mask = _declare("_MaskType", ir.VectorType(ir.IntType(1), WIDTH))
_view = _declare("_ViewType", _FLOATS.as_pointer())


def _spread(context: Any, builder: Any, value: Any, kind: types.Type) -> Any:
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float64)
    single = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(function: Any, result: types.Type, emit: Callable[..., Any]) -> None:
    """An operator between lanes, or between lanes and a number."""

    def typer(left: types.Type, right: types.Type) -> types.Type | None:
        numeric = all(one == _lanes or isinstance(one, types.Number) for one in (left, right))
        return result if numeric and _lanes in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, value, kind) for value, kind in pairs))

    type_callable(function)(lambda context: typer)
    for kinds in ((_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes)):
        lower_builtin(function, *kinds)(lower)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=["contract"])


for _name in ("add", "sub", "mul", "truediv"):
    for _function in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(_function, _lanes, _arithmetic("f" + _name.removeprefix("true")))
_define(operator.gt, _mask, lambda builder, left, right: builder.fcmp_ordered(">", left, right))


@type_callable(operator.getitem)
def _type_row(context: Any) -> Any:
    return lambda rows, index: _lanes if rows == _view else None


@lower_builtin(operator.getitem, _view, types.Integer)
def _read_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(builder.gep(values[0], [values[1]]), align=8)


@type_callable(operator.setitem)
def _type_assignment(context: Any) -> Any:
    return lambda rows, index, value: types.none if rows == _view else None


@lower_builtin(operator.setitem, _view, types.Integer, types.Any)
def _write_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = _spread(context, builder, values[2], signature.args[2])
    builder.store(value, builder.gep(values[0], [values[1]]), align=8)
    return context.get_dummy_value()


@type_callable(operator.add)
def _type_shift(context: Any) -> Any:
    return lambda rows, index: _view if rows == _view else None


@lower_builtin(operator.add, _view, types.Integer)
def _shift(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(values[0], [values[1]])


@intrinsic
def view(typing: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(
            context.make_array(array)(context, builder, values[0]).data, _FLOATS.as_pointer()
        )

    return _view(array), emit


@intrinsic
def local(typing: Any) -> Any:
    """LOCAL_ROWS rows that nothing else can point to, so that the compiler may keep them in registers."""
    return _view(), lambda _, builder, __, ___: cgutils.alloca_once(builder, _FLOATS, size=LOCAL_ROWS)


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _lanes(number), lambda context, builder, _, values: _spread(context, builder, values[0], number)


@intrinsic
def lane(typing: Any, numbers: Any, index: Any) -> Any:
    return types.float64(_lanes, types.intp), lambda _, builder, __, values: builder.extract_element(*values)


@intrinsic
def where(typing: Any, condition: Any, yes: Any, no: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choices = _spread(context, builder, values[1], yes), _spread(context, builder, values[2], no)
        return builder.select(values[0], *choices)

    return _lanes(_mask, yes, no), emit


@intrinsic
def anywhere(typing: Any, condition: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(values[0], ir.IntType(WIDTH)))

    return types.boolean(_mask), emit


@intrinsic
def sqrt(typing: Any, numbers: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f64"), values
        )

    return _lanes(_lanes), emit


# Adding 2**52 to a small whole number leaves that number in the low bits. 1023 is the exponent's bias.
_BIASED = _FLOATS([2.0**52 + 1023] * WIDTH)
_MANTISSA_BITS = _BITS([52] * WIDTH)


@intrinsic
def exponent(typing: Any, numbers: Any) -> Any:
    """floor(log2(x)) of positive numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        field = builder.lshr(builder.bitcast(values[0], _BITS), _MANTISSA_BITS)
        shifted = builder.or_(field, builder.bitcast(_FLOATS([2.0**52] * WIDTH), _BITS))
        return builder.fsub(builder.bitcast(shifted, _FLOATS), _BIASED)

    return _lanes(_lanes), emit


@intrinsic
def power_of_two(typing: Any, whole_numbers: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        field = builder.bitcast(builder.fadd(values[0], _BIASED), _BITS)
        return builder.bitcast(builder.shl(field, _MANTISSA_BITS), _FLOATS)

    return _lanes(_lanes), emit


@inlined
def larger(left: Lanes, right: Lanes) -> Lanes:
    return where(left > right, left, right)


@inlined
def smaller(left: Lanes, right: Lanes) -> Lanes:
    return where(right > left, left, right)


LOG_2 = math.log(2)
_ROUNDER = 1.5 * 2.0**52
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(21, 0, -2))


@inlined
def exp(x: Lanes) -> Lanes:
    """For x below 700. The C library would take the lanes one at a time."""
    doublings = (x * (1 / LOG_2) + _ROUNDER) - _ROUNDER
    rest = x - doublings * LOG_2
    series = spread(0.0)
    for coefficient in _EXP_SERIES:
        series = series * rest + coefficient
    return where(x > -600.0, series * power_of_two(doublings), 0.0)


@inlined
def log(x: Lanes) -> Lanes:
    doublings = exponent(x * math.sqrt(2))
    near_one = x * power_of_two(0.0 - doublings)
    ratio = (near_one - 1.0) / (near_one + 1.0)
    series = spread(0.0)
    for coefficient in _ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return where(x > 1e-307, doublings * LOG_2 + series * ratio, IMPOSSIBLE)


@inlined
def softmax(logs: View, size: int, shares: View) -> Lanes:
    """Write exp(logs), scaled to sum to 1, into `shares`, and return the log of what it summed to."""
    top = logs[0]
    for index in range(1, size):
        top = larger(top, logs[index])
    total = spread(0.0)
    for index in range(size):
        shares[index] = exp(logs[index] - top)
        total += shares[index]
    inverse = 1.0 / total
    for index in range(size):
        shares[index] *= inverse
    return top + log(total)


@inlined
def clear(array: Floats) -> None:
    rows = view(array)
    for row in range(len(array)):
        rows[row] = 0.0
