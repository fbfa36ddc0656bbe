"""Calls from one kernel to another by address, so that neither is compiled for the other's sake.

A compiled generator has two addresses. The first sets it up, in memory that the caller provides,
and the second resumes it there.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.generators import GeneratorDescriptor
from numba.extending import lower_builtin, type_callable

RETURNED, EXHAUSTED = 0, -3  # Numba's statuses; a kernel that yields has returned


def call(address: int, result: int, arguments: tuple[Any, ...]) -> int:
    """Within a kernel, call another with these numbers, and give its status.

    What it returns is written at the address `result`.
    """
    raise NotImplementedError("only compiled code can call by address")


def address_of(compiled: Any) -> int:
    """Of one of a kernel's `overloads`."""
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def resumption_of(compiled: Any) -> tuple[int, int]:
    """The address that resumes a compiled generator, and the bytes in which its state is kept."""
    context, kind = compiled.target_context, compiled.signature.return_type
    resume = GeneratorDescriptor.from_generator_fndesc(None, compiled.fndesc, kind, context.mangler)
    size = context.get_abi_sizeof(context.get_data_type(kind))
    return compiled.library.get_pointer_to_function(resume.llvm_func_name), size


@type_callable(call)
def _signature(_: Any) -> Any:
    return lambda address, result, arguments: types.int32


@lower_builtin(call, types.Integer, types.Integer, types.BaseTuple)
def _lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    packer = context.get_arg_packer(list(signature.args[2]))
    arguments = [
        builder.inttoptr(values[1], cgutils.voidptr_t),
        cgutils.alloca_once(builder, cgutils.voidptr_t),  # for an exception, which is not read
        *packer.as_arguments(builder, cgutils.unpack_tuple(builder, values[2])),
    ]
    kind = ir.FunctionType(cgutils.int32_t, [argument.type for argument in arguments])
    return builder.call(builder.inttoptr(values[0], kind.as_pointer()), arguments)
