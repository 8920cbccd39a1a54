"""Lists the `__constant__` variables, in metadata that keeps none of them alive."""

from crosswave.llvm.api import api, array, sized
from crosswave.llvm.module import Module
from crosswave.llvm.values import Kind, Value, Variable
from crosswave.retarget.job import Job

_LIST = "crosswave.constants"
_MARK = b"crosswave.constant\0"  # From crt/host_defines.h.


def run(job: Job) -> None:
    if not (annotations := job.module.variable("llvm.global.annotations")):
        return
    for annotation in annotations.initializer.operands:
        subject, text = map(_uncast, annotation.operands[:2])
        if sized(api.GetAsString, Variable(text).initializer) == _MARK:
            node = api.MDNodeInContext2(api.context, array([api.ValueAsMetadata(subject)]), 1)
            api.AddNamedMetadataOperand(
                job.module, _LIST.encode(), api.MetadataAsValue(api.context, node)
            )
    annotations.erase()


def constant_variables(module: Module) -> list[Variable]:
    # The node of a variable that is gone holds nothing, once it has been through bitcode.
    listed = (subject for node in module.metadata(_LIST) for subject in node.elements)
    return [Variable(v) for v in dict.fromkeys(listed) if v and v.kind == Kind.VARIABLE]


def _uncast(address: Value) -> Value:
    return address.operand(0) if address.kind == Kind.EXPRESSION else address
