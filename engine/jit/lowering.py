"""Writes a function in LLVM's intermediate form, in far fewer instructions than numba would.

LLVM would strike the others out, but writing them and striking them out is much of a cold start.
"""

import collections
from typing import Any

from numba.core import cgutils, ir, lowering, types
from numba.core.datamodel import default_manager, models
from numba.np import arrayobj

from .entries import define_entry
from .rows import RowsType

_MEMINFO, _DATA, _SHAPE = 0, 4, 5
"""Fields of numba's array."""


class Lowerer(lowering.Lower):  # type: ignore[misc]
    fnargs: list[Any]

    @property
    def has_entry(self) -> bool:
        """Whether only a `Frame` will call it."""
        return not (self.flags.no_cfunc_wrapper or self.flags.no_cpython_wrapper)

    def pre_lower(self) -> None:
        """Arguments are used as they come, uncopied and uncounted: the caller keeps them alive."""
        super().pre_lower()
        self.library.symbol = self.fndesc.mangled_name
        if self.has_entry:
            self.fnargs = list(map(self._uncounted, self.fndesc.argtypes, self.fnargs))
        steps = [step for block in self.blocks.values() for step in block.find_insts(ir.Assign)]
        times = collections.Counter(step.target.name for step in steps)
        self._borrowed = {
            step.target.name: step.value.index
            for step in steps
            if isinstance(step.value, ir.Arg)
            and times[step.target.name] == 1
            and self.typeof(step.target.name) == self.fndesc.argtypes[step.value.index]
            and not self.generator_info
        }

    def _uncounted(self, kind: Any, value: Any) -> Any:
        """A frame's arrays have no count of references. Told so, LLVM drops the calls to it."""
        builder = self.builder
        if isinstance(kind, types.Array):
            return builder.insert_value(value, value.type.elements[_MEMINFO](None), _MEMINFO)
        for k, part in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
            value = builder.insert_value(
                value, self._uncounted(part, builder.extract_value(value, k)), k
            )
        return value

    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, ir.Del):
            if inst.value in self._borrowed or not self.context.enable_nrt:
                return
        elif isinstance(inst, ir.Assign) and inst.target.name in self._borrowed:
            return
        super().lower_inst(inst)

    def loadvar(self, name: str) -> Any:
        if name in self._borrowed:
            return self.fnargs[self._borrowed[name]]
        return super().loadvar(name)

    def create_cpython_wrapper(self, release_gil: bool = False) -> None:
        if self.has_entry:
            module = self.context.create_module("entry")
            kind = self.call_conv.get_function_type(self.fndesc.restype, self.fndesc.argtypes)
            kernel = cgutils.get_or_insert_function(module, kind, self.fndesc.mangled_name)
            define_entry(self.context, module, self.fndesc, kernel)
            self.library.add_ir_module(module)
        elif self.generator_info:
            super().create_cpython_wrapper(release_gil)
        else:
            self.wrapping_context().create_cpython_wrapper(
                self.library, self.fndesc, self.env, self.call_helper, release_gil
            )

    def create_cfunc_wrapper(self) -> None:
        """The entry stands in for it, whatever the kernel returns."""

    def wrapping_context(self) -> Any:
        """An array that cannot outlive the call needs no count of references to be made for it."""
        kinds = (self.fndesc.restype, *self.fndesc.argtypes)
        if _is_plain(kinds[0], ()) and all(_is_plain(kind, types.Array) for kind in kinds[1:]):
            return self.context.subtarget(enable_nrt=False)
        return self.context

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        self._check_if_flat(value, index)
        if (address := self._address_of_number(value, index)) is None:
            return super().lower_getitem(resty, expr, value, index, signature)
        kind = self.typeof(value.name)
        number = arrayobj.load_item(self.context, self.builder, kind, address)
        return self.context.cast(self.builder, number, kind.dtype, resty)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        self._check_if_flat(target, index)
        is_number = _is_number(self.typeof(value.name))
        if not is_number or (address := self._address_of_number(target, index)) is None:
            return super().lower_setitem(target, index, value, signature)
        kind, given = self.typeof(target.name), signature.args[2]
        number = self.context.cast(self.builder, self._cast_var(value, given), given, kind.dtype)
        return arrayobj.store_item(self.context, self.builder, kind, number, address)

    def _address_of_number(self, array: Any, index: Any) -> Any:
        """None for all but `array[i, j]` of one number in a contiguous array."""
        kind, index_kind = self.typeof(array.name), self.typeof(index.name)
        is_tuple = isinstance(index_kind, types.BaseTuple)
        kinds = list(index_kind) if is_tuple else [index_kind]
        if not (
            type(kind) is types.Array
            and kind.layout == "C"
            and _is_number(kind.dtype)
            and len(kinds) == kind.ndim
            and all(isinstance(each, types.Integer) for each in kinds)
        ):
            return None
        context, builder = self.context, self.builder
        whole, given = self.loadvar(array.name), self.loadvar(index.name)
        shape = [builder.extract_value(whole, [_SHAPE, axis]) for axis in range(kind.ndim)]
        places = cgutils.unpack_tuple(builder, given, kind.ndim) if is_tuple else [given]
        for axis, size in enumerate(shape):
            place = arrayobj.fix_integer_index(context, builder, kinds[axis], places[axis], size)
            if context.enable_boundscheck:
                self._check(place, size)
            places[axis] = place
        data = builder.extract_value(whole, _DATA)
        return cgutils.get_item_pointer2(context, builder, data, shape, None, "C", places)

    def _check(self, place: Any, size: Any) -> None:
        """Taken as unsigned, a negative place is too large, so one test serves for both ends."""
        with cgutils.if_unlikely(self.builder, self.builder.icmp_unsigned(">=", place, size)):
            self.call_conv.return_user_exc(self.builder, IndexError, ("index is out of bounds",))

    def _check_if_flat(self, flat: Any, index: Any) -> None:
        """numba never checks `array.flat[k]`, and does not count a negative k from the end."""
        kind = self.typeof(flat.name)
        if isinstance(kind, types.NumpyFlatType) and self.context.enable_boundscheck:
            length = self.context.get_function(len, types.intp(kind))
            size = length(self.builder, [self.loadvar(flat.name)])
            self._check(self._cast_var(index, types.intp), size)


def _is_number(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


def _is_plain(kind: Any, also: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(_is_plain(part, also) for part in kind)
    return _is_number(kind) or isinstance(kind, (types.NoneType, RowsType, also))


class _WholeTuple(models.TupleModel):  # type: ignore[misc]
    """numba would pass each of seven or more words of each array as an argument of its own."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


def _tuple_model(manager: Any, kind: Any) -> Any:
    """Another's tuple may meet code that numba cached with its own way of passing it."""
    is_ours = kind.instance_class.__module__.startswith("animalcule.")
    return (_WholeTuple if is_ours else models.TupleModel)(manager, kind)


default_manager.register(types.NamedTuple, _tuple_model)
