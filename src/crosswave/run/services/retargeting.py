"""Code for GPUs that a program was not built for. companion/retargeted.c is the other side."""

import os
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

from crosswave.binary.bundle import write_portable_bundle
from crosswave.binary.code_object import read_portable_ir
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.compatibility import Loader
from crosswave.gpus.rocm import Rocm
from crosswave.llvm.worker import llvm_ready, with_llvm
from crosswave.retarget.parts import REST, part_of
from crosswave.retarget.pipeline import MODULES
from crosswave.run.gaps import Gap, filled, find_gaps
from crosswave.run.services.keeping import kept_reply, wanted_targets
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.service import Message

# The program asks only if its runtime has refused what it has, so generic code is finished too.
_WITHOUT_GENERIC_CODE = Rocm(6, 3)
_IN_THE_REST = b"-"  # In place of a bundle.
_lasting = ExitStack()


def retarget_bundle(request: Message) -> Message:
    """A `part` is a kernel's name, or that of the rest. Without one, all the code is wanted."""
    loaders = [Loader(target, _WITHOUT_GENERIC_CODE) for target in wanted_targets(request)]
    part = os.fsdecode(b"".join(request["part"]))
    with scratch_folder() as scratch:
        (scratch / "bundle").write_bytes(request["bundle"][0])
        try:
            for gap in find_gaps(scratch / "bundle", loaders):
                wanted = _narrowed(gap, part) if part else gap
                made = filled(wanted, _toolchain()) if wanted else _IN_THE_REST
                return kept_reply("retargeted", request, made)
        except CrosswaveError as error:  # The place is the scratch file.
            raise CrosswaveError(error.diagnostic.message, hint=error.diagnostic.hint) from error
    raise CrosswaveError(
        "it has code for that GPU, which AMD's runtime has refused",
        hint="AMD_LOG_LEVEL=1 may show why; for an older ROCm, build it with --rocm VERSION",
    )


@cache
def _toolchain() -> Toolchain:
    """LLVM stays loaded, as a program may ask for thousands of kernels."""
    toolchain = ready_toolchain(Reporter())
    _lasting.enter_context(llvm_ready(toolchain, *MODULES, part_of.__module__))
    return toolchain


def _narrowed(gap: Gap, part: str) -> Gap | None:
    """The gap that a bundle of this part alone would be. None if the kernel is in the rest."""
    carried = [(code, ir) for code in gap.codes if (ir := read_portable_ir(code))]
    if not carried or any(gap.found.values()):
        return gap if part == REST else None
    codes, packed = [], {}
    for code, ir in carried:
        failure = "cannot split the IR"
        if (bitcode := with_llvm(_toolchain(), failure, part_of, ir.bitcode, part)) is None:
            return None
        own = ir._replace(bitcode=bitcode)
        codes.append(replace(code, kind="bitcode", portable=own))
        packed[ir.lanes] = own.packed()
    return replace(gap, stored=write_portable_bundle(packed), codes=codes)
