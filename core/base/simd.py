"""A SIMD type for compiled code: eight floats that are processed by one instruction.

A filter is a chain of dependent operations, so evaluating one model at a time leaves the processor mostly
idle. On `Float64x8`, the same loops evaluate eight models for about the cost of one: a parameter vector and
seven finite differences. LLVM splits the vector to match the processor's register width.

The Python definitions are only signatures; the `_emit` functions generate their LLVM code.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array

LANE_COUNT = 8
_VECTOR_BYTES = 8 * LANE_COUNT
_LLVM_VECTOR = ir.VectorType(ir.DoubleType(), LANE_COUNT)


class Float64x8(Protocol):
    """Eight floats. Arithmetic is elementwise, and a scalar operand is broadcast."""

    def __getitem__(self, lane: int) -> float: ...
    def __add__(self, other: Float64x8 | float) -> Float64x8: ...
    def __sub__(self, other: Float64x8 | float) -> Float64x8: ...
    def __mul__(self, other: Float64x8 | float) -> Float64x8: ...
    def __truediv__(self, other: Float64x8 | float) -> Float64x8: ...
    def __radd__(self, other: float) -> Float64x8: ...
    def __rsub__(self, other: float) -> Float64x8: ...
    def __rmul__(self, other: float) -> Float64x8: ...
    def __rtruediv__(self, other: float) -> Float64x8: ...


VectorArray = list[Float64x8]  # when compiled, a one-dimensional array


def broadcast_scalar(value: float) -> Float64x8:
    """Return `value` in every lane."""
    raise NotImplementedError


def unit_vector(lane: int) -> Float64x8:
    """Return 1 in `lane` and 0 in the others; all zeros if `lane` is out of range."""
    raise NotImplementedError


def sqrt_lanes(value: Float64x8) -> Float64x8:
    """Return the square roots; NaN where the value is negative."""
    raise NotImplementedError


def all_below(value: Float64x8, limit: float) -> bool:
    """Return whether every lane is below `limit`, ignoring lanes that hold NaN."""
    raise NotImplementedError


def allocate_vectors(length: int) -> VectorArray:
    """Return a zero-filled array of `length` vectors."""
    raise NotImplementedError


def allocate_uninitialized(length: int) -> VectorArray:
    """Return an array of `length` vectors with undefined contents."""
    raise NotImplementedError


def allocate_on_stack(length: int) -> VectorArray:
    """Return a zero-filled array of at most a few hundred vectors, valid until the caller returns."""
    raise NotImplementedError


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Float64x8")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


_VECTOR_TYPE = _VectorType()
_ARRAY_TYPE = types.Array(_VECTOR_TYPE, 1, "C")
Emitter = Callable[..., Any]


def _register_lowering(function: Any, result: Any, *type_classes: Any) -> Callable[[Emitter], Emitter]:
    """Register `emit(context, builder, *arguments)` as the code of `function` on `type_classes`."""

    def register(emit: Emitter) -> Emitter:
        def resolve_type(arguments: tuple[Any, ...]) -> Any:
            return (
                result
                if len(arguments) == len(type_classes)
                and all(map(isinstance, arguments, type_classes, strict=False))
                else None
            )

        unary, binary = (lambda a: resolve_type((a,))), (lambda a, b: resolve_type((a, b)))
        type_callable(function)(lambda _: unary if len(type_classes) == 1 else binary)
        lower_builtin(function, *type_classes)(
            lambda context, builder, _, arguments: emit(context, builder, *arguments)
        )
        return emit

    return register


def _splat(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.Constant(ir.VectorType(value.type, LANE_COUNT), None)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(cgutils.int32_t, LANE_COUNT), None))


def _make_arithmetic_emitter(instruction: str) -> Emitter:
    # "contract" lets a multiplication and an addition fuse; NaN keeps its meaning.
    return lambda _, builder, a, b: getattr(builder, instruction)(
        _splat(builder, a), _splat(builder, b), flags=("contract",)
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        for _operand_types in (
            (_VectorType, _VectorType),
            (_VectorType, types.Float),
            (types.Float, _VectorType),
        ):
            _register_lowering(_operator, _VECTOR_TYPE, *_operand_types)(
                _make_arithmetic_emitter(_instruction)
            )


@_register_lowering(operator.getitem, types.float64, _VectorType, types.Integer)
def _emit_getitem(_: Any, builder: Any, value: Any, lane: Any) -> Any:
    return builder.extract_element(value, lane)


@_register_lowering(broadcast_scalar, _VECTOR_TYPE, types.Float)
def _emit_broadcast(_: Any, builder: Any, value: Any) -> Any:
    return _splat(builder, value)


@_register_lowering(unit_vector, _VECTOR_TYPE, types.Integer)
def _emit_unit_vector(_: Any, builder: Any, lane: Any) -> Any:
    indices = ir.Constant(ir.VectorType(lane.type, LANE_COUNT), list(range(LANE_COUNT)))
    return builder.uitofp(builder.icmp_signed("==", indices, _splat(builder, lane)), _LLVM_VECTOR)


@_register_lowering(sqrt_lanes, _VECTOR_TYPE, _VectorType)
def _emit_sqrt(_: Any, builder: Any, value: Any) -> Any:
    signature = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, "llvm.sqrt.v8f64"), [value])


@_register_lowering(all_below, types.boolean, _VectorType, types.Float)
def _emit_all_below(_: Any, builder: Any, value: Any, limit: Any) -> Any:
    reached = builder.fcmp_ordered(">=", value, _splat(builder, limit))
    return builder.icmp_unsigned(
        "==", builder.bitcast(reached, ir.IntType(LANE_COUNT)), ir.IntType(LANE_COUNT)(0)
    )


def _make_allocation_emitter(is_zeroed: bool, is_on_stack: bool) -> Emitter:
    # NumPy's constructors know neither the type nor its alignment.
    def emit(context: Any, builder: Any, length: Any) -> Any:
        size, memory = builder.mul(length, length.type(_VECTOR_BYTES)), None
        if is_on_stack:
            data = builder.alloca(_LLVM_VECTOR, length)
        else:
            memory = context.nrt.meminfo_alloc_aligned(builder, size, _VECTOR_BYTES)
            data = context.nrt.meminfo_data(builder, memory)
        if is_zeroed:
            cgutils.memset(builder, data, size, 0)
        array = context.make_array(_ARRAY_TYPE)(context, builder)
        pointer = builder.bitcast(data, array.data.type)
        populate_array(array, pointer, [length], [length.type(_VECTOR_BYTES)], _VECTOR_BYTES, memory)
        return array._getvalue()

    return emit


for _function in (allocate_vectors, allocate_uninitialized, allocate_on_stack):
    _register_lowering(_function, _ARRAY_TYPE, types.Integer)(
        _make_allocation_emitter(_function is not allocate_uninitialized, _function is allocate_on_stack)
    )
