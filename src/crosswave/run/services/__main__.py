"""The service that companion/service.c starts for a program."""

import os
import sys
from collections.abc import Callable
from functools import partial

from crosswave.build.options import Language, Warp
from crosswave.cuda.level import Release
from crosswave.diagnostics import CrosswaveError
from crosswave.run.checking.coverage import note_uncompiled
from crosswave.run.services.compilation import compile_program, failure
from crosswave.run.services.linking import link_modules
from crosswave.run.services.nvvm import process_ir
from crosswave.run.services.random_numbers import compile_kernel, sobol_polynomials
from crosswave.run.services.retargeting import retarget_bundle
from crosswave.run.services.twins import make_twin
from crosswave.toolchain.service import OTHER_RELEASE, Message, pack, reply_to, serve, unpack

_JOBS: dict[str, Callable[[Message], Message]] = {
    "nvrtc": partial(compile_program, Language.CUDA, Warp.CUDA, Release.CUDA_12),
    "nvrtc-native": partial(compile_program, Language.CUDA, Warp.NATIVE, Release.CUDA_12),
    "nvrtc13": partial(compile_program, Language.CUDA, Warp.CUDA, Release.CUDA_13),
    "nvrtc13-native": partial(compile_program, Language.CUDA, Warp.NATIVE, Release.CUDA_13),
    "hiprtc": partial(compile_program, Language.HIP, Warp.CUDA, Release.CUDA_12),
    "nvvm": partial(process_ir, is_compiled=True),
    "nvvm-verify": partial(process_ir, is_compiled=False),
    "link": link_modules,
    "retarget": retarget_bundle,
    "curand-kernel": compile_kernel,
    "sobol-polynomials": sobol_polynomials,
    **dict.fromkeys(("twin", "turn"), make_twin),
}


def _do(job: str, request: Message) -> Message:
    try:
        return _JOBS[job](request) if job in _JOBS else OTHER_RELEASE
    except CrosswaveError as error:
        return failure("source", error)


def _answer(job: str, request: Message) -> Message:
    reply = reply_to(_do, job, request)
    if "module" not in reply:
        note_uncompiled(os.fsdecode(reply["log"][0]))
    return reply


if __name__ == "__main__":
    # These are for nvcc, and NVRTC does not read them.
    for variable in ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"):
        os.environ.pop(variable, None)
    if sys.argv[1:2] == ["1"]:  # Programs of that version name one job here, and give files.
        sys.stdout.buffer.write(pack(_answer(sys.argv[2], unpack(sys.stdin.buffer))))
    else:
        serve(_answer)
