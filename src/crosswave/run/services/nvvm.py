"""libNVVM: a module from NVVM IR that a program holds in memory."""

import os
import re

from crosswave.binary.module_text import as_text
from crosswave.binary.portable_ir import PortableIr
from crosswave.build.blockers import explained
from crosswave.build.device_code import pack_bundle
from crosswave.build.nvvm import finish_portable_ir
from crosswave.build.options import CodeFormat
from crosswave.diagnostics import CrosswaveError
from crosswave.llvm.worker import with_llvm
from crosswave.retarget.foreign_ir import adopted
from crosswave.run.services.compilation import failure, targets_in_use
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.service import Message

# Only -ftz and -opt have an effect. The others allow less precision, or are about NVIDIA's GPUs.
_OPTION = re.compile(
    r"-(g|generate-line-info|opt=[03]|(ftz|prec-sqrt|prec-div|fma)=[01]|arch=compute_\d+[af]?"
    r"|(maxreg|jump-table-density|split-compile)=\d+)"
)


def process_ir(request: Message, *, is_compiled: bool) -> Message:
    options = list(map(os.fsdecode, request["option"]))
    if unknown := next((word for word in options if not _OPTION.fullmatch(word)), None):
        hint = "leave it out; the result is always a finished module"
        return failure("option", CrosswaveError(f"libNVVM has no option {unknown}", hint=hint))
    values = dict(word.partition("=")[::2] for word in options)
    toolchain, flushes = ready_toolchain(Reporter()), values.get("-ftz") == "1"
    given = request["input"], request["library"]
    bitcode = with_llvm(toolchain, "the IR is not valid", adopted, *given, flushes=flushes)
    if not is_compiled:
        return {"module": [b""], "log": [b""]}
    flags = ("-fgpu-flush-denormals-to-zero",) * flushes
    ir = PortableIr(bitcode, 0, flags, values.get("-opt", "3"))
    with scratch_folder() as scratch, explained():
        code = {t: finish_portable_ir(ir, t, toolchain, scratch).data for t in targets_in_use()}
    module = pack_bundle(code, CodeFormat())
    return {"module": [module], "text": [as_text(module)], "log": [b""]}
