"""The options of NVRTC, which are mostly nvcc's, and of hipRTC, which are mostly clang's."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from crosswave.build.compiler_flags import read_invocation
from crosswave.build.invocation import Phase
from crosswave.build.nvcc_options import translate
from crosswave.build.options import BuildOptions, Language, Warp
from crosswave.cuda.level import Release
from crosswave.diagnostics import CrosswaveError

_DEFAULT_DEVICE = {"-default-device", "--device-as-default-execution-space"}
_LINK_TIME = {b"-dlto", b"--dlink-time-opt"}
# NVRTC's own, which ask for what is always so here, or only for a quicker compilation.
_WITHOUT_EFFECT = re.compile(
    r"--?(builtin-(move-forward|initializer-list)(=\w+)?|no-source-include|device-int128|minimal"
    r"|modify-stack-limit(=\w+)?|dopt(=on)?|no-cache|pch)"
)
# One string may hold an option and its value.
_WITH_VALUE = re.compile(r"(-[\w-]+)\s+(.*)", re.DOTALL)


def read_options(
    given: Sequence[bytes], language: Language, warp: Warp, release: Release
) -> tuple[BuildOptions, bool]:
    """Also gives whether a function with no qualifier is a device function."""
    words = [word for option in given for word in _words(os.fsdecode(option).strip())]
    if language == Language.CUDA:
        kept = [w for w in words if w not in _DEFAULT_DEVICE and not _WITHOUT_EFFECT.fullmatch(w)]
        kept += ["-rdc=true"] * wants_lto_ir(given)
        # NVRTC has no C library, so its programs define NULL and INFINITY themselves.
        flags = [*translate(kept), "-D__CUDACC_RTC__", "-Wno-macro-redefined"]
    else:
        flags = [re.sub("^--gpu-architecture=", "--offload-arch=", word) for word in words]
        flags[:0] = ["-include", "hip/hip_runtime.h"]
    flags += ["--warp", warp, "--cuda-version", release]
    call = read_invocation(flags, cuda=language == Language.CUDA)
    if call.files or call.output or call.phase not in (Phase.LINK, Phase.COMPILE):
        raise CrosswaveError(
            f"these options name a file or a step: {' '.join(words)}",
            hint="a compilation at run time has one source, and gives one module",
        )
    options = replace(call.options, language=language)
    return options, not _DEFAULT_DEVICE.isdisjoint(words)


def wants_lto_ir(given: Sequence[bytes]) -> bool:
    return not _LINK_TIME.isdisjoint(given)


def _words(option: str) -> Sequence[str]:
    if pair := _WITH_VALUE.fullmatch(option):
        return pair.groups()
    return [option] if option else []
