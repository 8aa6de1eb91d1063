"""numba, with the steps left out that kernels do not need. A first run waits for all the rest.

By itself numba makes optimized machine code for each function, and again within each of its
callers. Here that is done once, for a kernel that Python calls together with all that it calls.
This reaches into numba, so pyproject.toml has a narrow range of versions.
"""

import gc
import logging
import mmap
import operator
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from types import ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, typed_passes, types, untyped_passes
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.targetconfig import ConfigStack
from numba.extending import intrinsic
from numba.np import arrayobj

# They serve closures, exceptions, printing and whole-array expressions.
_NEEDLESS_PASSES = (
    untyped_passes.InlineClosureLikes,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.GenericRewrites,
    typed_passes.NopythonRewrites,
)


def _relink(module: Any, old: str, new: str) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage.name == old:
            function.linkage = new


class _Unoptimized(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def add_linking_library(self, library: Any) -> None:
        super().add_linking_library(library)
        if isinstance(library, _Callee):
            self._linking_libraries += library._linking_libraries


class _Callee(_Unoptimized):
    """Only parsed. What it calls is left for its caller to link."""

    def finalize(self) -> None:
        self._linking_libraries: list[Any] = list(dict.fromkeys(self._linking_libraries))
        self._shared_module = self._final_module.clone()
        _relink(self._shared_module, "external", "linkonce_odr")
        # numba needs the module's variables in memory; this linkage makes no machine code.
        _relink(self._final_module, "external", "available_externally")
        self._codegen._add_module(self._final_module)
        self._finalized = True


class _Whole(_Unoptimized):
    def _optimize_final_module(self) -> None:
        module = self._final_module
        _relink(module, "linkonce_odr", "internal")
        # Our inner loops are short, so unrolling them would cost time and gain none.
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization, tuning.loop_unrolling = True, False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(module, builder)


class _Lower(Lower):  # type: ignore[misc]
    """Reads or writes an element in a few instructions, where numba would emit dozens."""

    def pre_lower(self) -> None:
        super().pre_lower()
        # One huge function takes LLVM much longer than its parts do.
        if not self.flags.forceinline:
            self.function.attributes.add("noinline")

    def _address(self, array: Any, index: Any) -> Any:
        kind, parts = self.typeof(array.name), self.typeof(index.name)
        several = isinstance(parts, types.BaseTuple)
        parts = list(parts) if several else [parts]
        if self.context.enable_boundscheck or not (
            isinstance(kind, types.Array)
            and (kind.layout, kind.ndim) == ("C", len(parts))
            and all(isinstance(part, types.Integer) for part in parts)
        ):
            return None
        builder, model = self.builder, self.context.data_model_manager[kind]
        whole, given, offset = self.loadvar(array.name), self.loadvar(index.name), None
        shape = model.get(builder, whole, "shape")
        for axis, part in enumerate(parts):
            place = builder.extract_value(given, axis) if several else given
            place = self.context.cast(builder, place, part, types.intp)
            size = builder.extract_value(shape, axis)
            if part.signed:
                from_end = builder.icmp_signed("<", place, place.type(0))
                place = builder.select(from_end, builder.add(place, size), place)
            offset = builder.add(builder.mul(offset, size), place) if axis else place
        return builder.gep(model.get(builder, whole, "data"), [offset], inbounds=True)

    def lower_getitem(self, wanted: Any, expression: Any, array: Any, index: Any, call: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_getitem(wanted, expression, array, index, call)
        kind = self.typeof(array.name)
        element = arrayobj.load_item(self.context, self.builder, kind, address)
        return self.context.cast(self.builder, element, kind.dtype, wanted)

    def lower_setitem(self, array: Any, index: Any, value: Any, call: Any) -> Any:
        if (address := self._address(array, index)) is None:
            return super().lower_setitem(array, index, value, call)
        kind, given = self.typeof(array.name), self.typeof(value.name)
        element = self.context.cast(self.builder, self.loadvar(value.name), given, kind.dtype)
        return arrayobj.store_item(self.context, self.builder, kind, element, address)

    def alloca_lltype(self, name: str, lltype: Any, datamodel: Any = None) -> Any:
        """Without measuring the variable for a debugger."""
        return cgutils.alloca_once(self.builder, lltype, name=name, zfill=False)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name, lowering_class = "oigsat_lowering", _Lower


@contextmanager
def _in_haste() -> Iterator[None]:
    """Type each kind of call once, and collect no garbage. numba's lock keeps other threads out."""
    resolve, known = types.BaseFunction.get_call_type, {}

    def remembered(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return resolve(function, context, arguments, keywords)
        key = function, ConfigStack().top().nrt, *arguments
        if key not in known:
            known[key] = resolve(function, context, arguments, keywords)
        return known[key]

    types.BaseFunction.get_call_type, was_collecting = remembered, gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        types.BaseFunction.get_call_type = resolve
        if not gc.get_freeze_count():
            # This makes the new objects old, or they would be scanned at once in every generation.
            gc.freeze()
            gc.unfreeze()
        if was_collecting:
            gc.enable()


class _Pipeline(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (manager,) = super().define_pipelines()
        manager.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in manager.passes
            if step not in _NEEDLESS_PASSES
        ]
        return [manager]

    def compile_extra(self, function: Any) -> Any:
        state, inner = self.state, self.state.flags.no_cpython_wrapper
        state.library = (_Callee if inner else _Whole)(state.targetctx.codegen(), function.__name__)
        state.library.enable_object_caching()
        with nullcontext() if inner else _in_haste():
            return super().compile_extra(function)


def _choice(beats: Any) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def choose(typing: Any, one: Any, other: Any) -> Any:
        kind = typing.unify_types(types.unliteral(one), types.unliteral(other))

        def generate(context: Any, builder: Any, _signature: Any, both: Any) -> Any:
            compare = context.get_function(beats, types.boolean(kind, kind))
            return builder.select(compare(builder, both[::-1]), *both[::-1])

        return kind(kind, kind), generate

    return choose


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, given: Any) -> None:
        model = context.data_model_manager[array]
        stride = builder.extract_value(model.get(builder, given[0], "strides"), 0)
        if array.ndim == 1 and array.layout == "C":
            stride = stride.type(context.get_abi_sizeof(context.get_data_type(array.dtype)))
        offset = builder.mul(stride, context.cast(builder, given[1], index, types.intp))
        data = builder.bitcast(model.get(builder, given[0], "data"), cgutils.voidptr_t)
        # For writing, into every level of the cache, and as data.
        arguments = [builder.gep(data, [offset]), *map(cgutils.int32_t, (1, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), arguments)

    return types.none(array, index), generate


def _ask_for_huge_pages(builder: Any, data: Any, size: Any) -> None:
    """As NumPy does on Linux. Otherwise faults and address translation cost more than a pass."""
    if (advice := getattr(mmap, "MADV_HUGEPAGE", None)) is None:
        return
    with builder.if_then(builder.icmp_signed(">=", size, size.type(1 << 22)), likely=False):
        page = builder.and_(builder.ptrtoint(data, size.type), size.type(-mmap.PAGESIZE))
        kind = ir.FunctionType(cgutils.int32_t, [size.type, size.type, cgutils.int32_t])
        madvise = cgutils.get_or_insert_function(builder.module, kind, "madvise")
        builder.call(madvise, [page, size, cgutils.int32_t(advice)])


def _allocation(*, zeroed: bool) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def allocate(_typing: Any, shape: Any, element: Any) -> Any:
        kind = types.Array(element.dtype, getattr(shape, "count", 1), "C")

        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            sizes = arrayobj._parse_shape(context, builder, signature.args[0], given[0])
            array = arrayobj._empty_nd_impl(context, builder, kind, sizes)
            size = builder.mul(array.itemsize, array.nitems)
            _ask_for_huge_pages(builder, array.data, size)
            if zeroed:
                cgutils.memset(builder, array.data, size, 0)
            return array._getvalue()

        return kind(shape, element), generate

    return allocate


_NUMPY = ModuleType("numpy")
vars(_NUMPY).update(vars(np), zeros=_allocation(zeroed=True), empty=_allocation(zeroed=False))

# What these names mean in a kernel. numba would compile its own for each combination of types.
PRIMITIVES = {
    "np": _NUMPY,
    "int": np.int64,
    "min": _choice(operator.lt),
    "max": _choice(operator.gt),
    "prefetch": _prefetch,
}


@cache
def _announce() -> None:
    logging.getLogger("oigsat").warning(
        "compiling kernels, which are then kept; a first run is best made with no time limit"
    )


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A file that is damaged or cannot be written only means compiling again."""

    def load_overload(self, *signature: Any) -> Any:
        try:
            if (kept := super().load_overload(*signature)) is not None:
                return kept
        except Exception:
            with suppress(OSError):
                self.flush()
        _announce()
        return None

    def save_overload(self, *compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(*compiled)


def is_switched_off() -> bool:
    """By ``NUMBA_DISABLE_JIT``, which people set to debug their own code."""
    return bool(numba.config.DISABLE_JIT)


def dispatcher(function: Any, *, inner: bool, **flags: bool) -> Any:
    """The compiled function: for other kernels to call if ``inner``, else for Python."""
    compiled = numba.njit(
        function,
        pipeline_class=_Pipeline,
        nogil=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        no_cpython_wrapper=inner,
        **flags,
    )
    if not inner:
        # numba raises this if there is no folder that it can write to.
        with suppress(RuntimeError):
            compiled._cache = _ForgivingCache(function)
    return compiled
