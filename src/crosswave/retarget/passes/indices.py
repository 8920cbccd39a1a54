"""Says that threadIdx, its kin and a kernel's arguments are never poison, so conditions can merge.

Clang would, but not under the flags that let code pass unset values around, as nvcc does.
"""

from crosswave.llvm.api import api
from crosswave.llvm.values import Opcode, attribute_kind
from crosswave.retarget.job import Job


def run(job: Job) -> None:
    defined = api.CreateEnumAttribute(api.context, attribute_kind("noundef"), 0)
    for kernel in (function for function in job.module.functions if function.is_kernel):
        for index in range(1, len(kernel.parameters) + 1):
            api.AddAttributeAtIndex(kernel, index, defined)
    for register in job.module.functions:
        for call in register.calls if register.name.startswith("llvm.nvvm.read.ptx.sreg") else ():
            if call.next.opcode == Opcode.RET and call.next.operands == [call]:
                api.AddAttributeAtIndex(call.function, 0, defined)
