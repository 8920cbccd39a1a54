"""A kernel's twin for a huge grid or much shared memory. See cuda/libraries/mends/twins.h."""

import json
import os
from pathlib import Path

from crosswave.binary.bundle import write_bundle
from crosswave.binary.code_object import read_original_ir
from crosswave.binary.device_code import DeviceCode
from crosswave.binary.elf import Elf
from crosswave.binary.selection import examine
from crosswave.build.device_code import DeviceIr, finish_code_object
from crosswave.build.nvvm import device_library
from crosswave.build.options import CodeFormat, Ir, Side
from crosswave.build.steps import Product, cached_step
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.compatibility import Loader
from crosswave.gpus.targets import Target
from crosswave.llvm.worker import llvm_ready, with_llvm
from crosswave.retarget.settings import Meaning
from crosswave.retarget.twins.changes import Changes, twin_of
from crosswave.run.services.keeping import wanted_targets
from crosswave.toolchain.cache import digest
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.service import Message

_FAILURE = "cannot compile it again"


def make_twin(request: Message) -> Message:
    (bundle,), (kernel,) = request["bundle"], request["kernel"]
    block = tuple(int(size) for sizes in request.get("block", ()) for size in sizes.split())
    changes = Changes(block, next(map(int, request.get("odd-bytes", ())), None))
    with scratch_folder() as scratch:
        (scratch / "bundle").write_bytes(bundle)
        code = _loaded_code(scratch / "bundle", *wanted_targets(request))
        twin = _twin(code, os.fsdecode(kernel), changes)
    variables = list(map(os.fsencode, json.loads(twin.log)))
    return {"module": [twin.path.read_bytes()], "variable": variables, "log": [b""]}


def _loaded_code(bundle: Path, device: Target) -> DeviceCode:
    for choice in examine(bundle, Loader(device)).choices:
        return choice.code
    raise CrosswaveError(f"Crosswave finds no code for {device} in it", hint="upgrade Crosswave")


def _twin(code: DeviceCode, kernel: str, changes: Changes) -> Product:
    """Its log lists the shared variables."""
    toolchain, ir = ready_toolchain(Reporter()), read_original_ir(code.region)
    if not ir or not code.for_loader:
        raise CrosswaveError("it carries no IR", hint="build it with Crosswave, without --no-ir")
    target, form = code.for_loader.target, CodeFormat(ir.wave_size, code.version, ir=Ir.ORIGINAL)
    exported = {symbol.name for symbol in Elf(code.region).symbols if not symbol.is_local}
    library = device_library(target, form, Meaning(), toolchain)

    def make(scratch: Path) -> Product:
        with llvm_ready(toolchain):
            bitcode, names = with_llvm(
                toolchain, _FAILURE, twin_of, ir.bitcode, kernel, exported, changes, library
            )
            (path := scratch / "twin.bc").write_bytes(bitcode)
            twin = DeviceIr(path, digest(bitcode))
            finished = finish_code_object(twin, target, Side(), form, toolchain, _FAILURE)
        (scratch / "twin").write_bytes(write_bundle({target: finished.data}))
        return Product(scratch / "twin", [], json.dumps(names))

    own = Path(__file__).read_bytes()
    return cached_step(
        [toolchain.identity, own, code.read(), ir.bitcode, kernel, str(changes)], make
    )
