"""Kernels that choose their own vectors, which numba has no way to say.

A `vector_kernel` is run once, on stand-ins for its arguments, and what it does with
them is written down as LLVM code. So `range` and `if` act while it compiles, and
`loop` and `when` while it runs. Its floats are rounded alike on every CPU.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .compilation import written_by

# In lanes. They are not those of any one CPU, as the order of a sum depends on them.
WIDTHS = 32, 8, 0
BYTE, SHORT, INT, INDEX = map(ir.IntType, (8, 16, 32, 64))
FLOAT = ir.FloatType()
_builder: ContextVar[Any] = ContextVar("builder")

type Combine = Callable[[Value, Value], Value]


def _operator(for_integers: str, for_floats: str, reverse: bool = False) -> Any:
    def apply(self: Value, other: Value | float) -> Value:
        pair = _alike(self, other)[:: -1 if reverse else 1]
        name = for_floats if self.element == FLOAT else for_integers
        return Value(getattr(_builder.get(), name)(*pair))

    return apply


class Value:
    """A number, or a vector of them. In arithmetic a number stands for every lane."""

    def __init__(self, code: Any) -> None:
        self.code = code
        self.element = getattr(code.type, "element", code.type)
        self.lanes: int = getattr(code.type, "count", 0)

    __add__ = __radd__ = _operator("add", "fadd")
    __mul__ = __rmul__ = _operator("mul", "fmul")
    __sub__ = _operator("sub", "fsub")
    __truediv__, __rtruediv__ = _operator("", "fdiv"), _operator("", "fdiv", True)
    __lshift__, __rshift__ = _operator("shl", ""), _operator("ashr", "")
    __and__, __mod__ = _operator("and_", ""), _operator("urem", "")

    def __gt__(self, other: Value | float) -> Value:
        builder, pair = _builder.get(), _alike(self, other)
        if self.element == FLOAT:
            return Value(builder.fcmp_ordered(">", *pair, flags=["nnan", "nsz"]))
        return Value(builder.icmp_signed(">", *pair))

    def __abs__(self) -> Value:
        return (self.view(INT) & 0x7FFFFFFF).view(FLOAT)

    def sqrt(self) -> Value:
        return instruction("llvm.sqrt.f32", FLOAT, self)

    def to(self, element: Any) -> Value:
        """From a float to an integer, which rounds towards zero, or back."""
        if element == self.element:
            return self
        convert = _builder.get().sitofp if element == FLOAT else _builder.get().fptosi
        return Value(convert(self.code, _vector_of(element, self.lanes)))

    def view(self, element: Any) -> Value:
        """The same bits."""
        return Value(_builder.get().bitcast(self.code, _of_same_size(self, element)))

    def spread(self, lanes: int) -> Value:
        if self.lanes or not lanes:
            return self
        empty = ir.VectorType(self.element, 1)(None)
        alone = _builder.get().insert_element(empty, self.code, INT(0))
        return Value(alone)._pick([0] * lanes)

    def fold(self, combine: Combine, lanes: int) -> Value:
        """Into fewer lanes, half upon half."""
        if lanes == self.lanes:
            return self
        if half := self.lanes // 2:
            halves = [*range(half)], [*range(half, self.lanes)]
            return combine(*map(self._pick, halves)).fold(combine, lanes)
        return Value(_builder.get().extract_element(self.code, INT(0)))

    def _pick(self, lanes: list[int]) -> Value:
        mask = ir.VectorType(INT, len(lanes))(lanes)
        return Value(_builder.get().shuffle_vector(self.code, self.code, mask))


def _vector_of(element: Any, lanes: int) -> Any:
    return ir.VectorType(element, lanes) if lanes else element


def _of_same_size(value: Value, element: Any) -> Any:
    old, new = (getattr(kind, "width", 32) for kind in (value.element, element))
    lanes = value.lanes * old // new
    return _vector_of(element, lanes if lanes > 1 else 0)


def constant(number: float, element: Any = FLOAT, lanes: int = 0) -> Value:
    return Value(element(number)).spread(lanes)


def _alike(first: Value, second: Value | float) -> tuple[Any, Any]:
    other = second if isinstance(second, Value) else constant(second, first.element)
    return first.spread(other.lanes).code, other.spread(first.lanes).code


def _index(number: Value | int) -> Any:
    return number.code if isinstance(number, Value) else INDEX(number)


def _where(condition: Value, then: Value, otherwise: Value | float) -> Value:
    return Value(_builder.get().select(condition.code, *_alike(then, otherwise)))


def maximum(first: Value, second: Value | float) -> Value:
    return _where(first > second, first, second)


def minimum(first: Value, second: Value | float) -> Value:
    other = Value(_alike(first, second)[1])
    return _where(other > first, first, other)


def instruction(name: str, result: Any, *operands: Value) -> Value:
    """One of LLVM's intrinsics. `result` is its type of element."""
    codes = [operand.code for operand in operands]
    return Value(_call(name, _of_same_size(operands[0], result), codes))


def _call(name: str, result: Any, codes: list[Any]) -> Any:
    builder, kind = _builder.get(), ir.FunctionType(result, [c.type for c in codes])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), codes
    )


class Variable:
    """What a loop changes as it goes."""

    def __init__(self, first: Value) -> None:
        self._place = cgutils.alloca_once_value(_builder.get(), first.code)

    @property
    def value(self) -> Value:
        return Value(_builder.get().load(self._place))

    @value.setter
    def value(self, new: Value) -> None:
        _builder.get().store(new.code, self._place)


class Span(NamedTuple):
    """As an array's last index: a vector's items, or with no lanes a single one."""

    start: Value | int
    lanes: int

    def after(self, items: Value) -> Span:
        return Span(items + self.start, self.lanes)


class Array:
    """One in C order. Fewer indices than it has axes give a smaller Array."""

    def __init__(self, pointer: Any, element: Any, shape: list[Any]) -> None:
        self._pointer, self.element, self.shape = pointer, element, shape

    @classmethod
    def on_stack(cls, element: Any, *shape: int) -> Array:
        with (builder := _builder.get()).goto_entry_block():
            (pointer := builder.alloca(element, math.prod(shape))).align = 64
        return cls(pointer, element, [constant(size, INDEX) for size in shape])

    def __getitem__(self, indices: Any) -> Any:
        pointer, rest = self._locate(indices)
        if rest:
            return Array(pointer, self.element, rest)
        return Value(_builder.get().load(pointer, align=1))

    def __setitem__(self, indices: Any, value: Value) -> None:
        pointer, _ = self._locate(indices)
        _builder.get().store(value.code, pointer, align=1)

    def or_else(self, other: Array, unless: Value) -> Array:
        pointer = _builder.get().select(unless.code, other._pointer, self._pointer)
        return Array(pointer, self.element, self.shape)

    def prefetch(self, index: Value) -> None:
        """Start to bring that item's cache line into the second-level cache."""
        pointer = _builder.get().bitcast(self._locate(index)[0], BYTE.as_pointer())
        _call("llvm.prefetch.p0", ir.VoidType(), [pointer, INT(0), INT(2), INT(1)])

    def index(self, *indices: Any) -> Value:
        """An item that is not negative, for use as an index."""
        return Value(_builder.get().zext(self[indices].code, INDEX))

    def _locate(self, indices: Any) -> tuple[Any, list[Any]]:
        builder, offset, lanes = _builder.get(), constant(0, INDEX), 0
        indices = [*indices] if type(indices) is tuple else [indices]
        if isinstance(indices[-1], Span):
            indices[-1], lanes = indices[-1]
        for axis, size in enumerate(self.shape):
            offset = offset * size + (indices[axis] if axis < len(indices) else 0)
        first = builder.bitcast(self._pointer, self.element.as_pointer())
        pointer = builder.gep(first, [offset.code], inbounds=True)
        kind = _vector_of(self.element, lanes).as_pointer()
        return builder.bitcast(pointer, kind), self.shape[len(indices) :]


def loop(start: Value | int, end: Value | int, step: int = 1) -> Iterator[Value]:
    """As `range`. LLVM neither unrolls nor vectorises it, so it compiles quickly."""
    builder = _builder.get()
    place = Variable(Value(_index(start)))
    test = builder.append_basic_block("loop")
    builder.branch(test)
    builder.position_at_end(test)
    body, after = map(builder.append_basic_block, ("body", "after"))
    builder.cbranch((Value(_index(end)) > place.value).code, body, after)
    builder.position_at_end(body)
    yield (now := place.value)
    place.value = now + step
    builder.branch(test).set_metadata("llvm.loop", _as_written(builder.module))
    builder.position_at_end(after)


def _as_written(module: Any) -> Any:
    hint = module.add_metadata(["llvm.loop.disable_nonforced"])
    # A loop's description starts with itself.
    own = ir.MDValue(module, [], name=str(len(module.metadata)))
    own.operands = own, hint
    return own


def spans(size: Value, widths: Sequence[int] = WIDTHS) -> Iterator[Span]:
    """Loop over that many items, in the widest vectors that fit."""
    done = constant(0, INDEX)
    for lanes in widths:
        for start in loop(done, done := size & -(step := lanes or 1), step):
            yield Span(start, lanes)


def total(
    size: Value, term: Callable[[Span], Value], combine: Combine = operator.add
) -> Value:
    """Of 0 and that many terms."""
    result, done = constant(0, FLOAT, WIDTHS[0]), constant(0, INDEX)
    for lanes in WIDTHS:
        so_far = Variable(result.fold(combine, lanes))
        for start in loop(done, done := size & -(step := lanes or 1), step):
            so_far.value = combine(so_far.value, term(Span(start, lanes)))
        result = so_far.value
    return result


def when(condition: Value) -> AbstractContextManager[Any]:
    return _builder.get().if_then(condition.code)


def vector_kernel(function: Callable[..., None]) -> Callable[..., None]:
    """For kernels to call, with arrays in C order, numbers, or NamedTuples of them."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def stand_in(kind: Any, code: Any) -> Any:
            if isinstance(kind, types.BaseNamedTuple):
                parts = cgutils.unpack_tuple(builder, code)
                return kind.instance_class(*map(stand_in, kind, parts, strict=True))
            if not isinstance(kind, types.Array):
                return Value(code)
            if kind.layout != "C":
                raise TypeError(f"{function.__name__} takes arrays in C order.")
            array = context.make_array(kind)(context, builder, code)
            shape = map(Value, cgutils.unpack_tuple(builder, array.shape))
            return Array(array.data, context.get_data_type(kind.dtype), [*shape])

        with _builder.set(builder):
            function(*map(stand_in, signature.args, arguments, strict=True))

    return written_by(generate, function)
