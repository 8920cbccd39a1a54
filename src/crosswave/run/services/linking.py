"""cuLink* and nvJitLink: one module, from modules and from relocatable objects or archives."""

from pathlib import Path

from crosswave.binary import bundle, compression
from crosswave.binary.code_object import read_embedded_ir
from crosswave.binary.contents import find_code
from crosswave.binary.elf import ET_REL, Elf
from crosswave.binary.module_text import as_text, without_text
from crosswave.binary.relocatable import DeviceUnit
from crosswave.build.device_link import link_device_bundle, unlinked_units
from crosswave.diagnostics import CrosswaveError
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.service import Message

_HOST_FILES = (b"\177ELF", b"!<arch>", b"!<thin>")


def link_modules(request: Message) -> Message:
    toolchain = ready_toolchain(Reporter())
    units, finished = [], []
    with scratch_folder() as scratch:
        for number, content in enumerate(map(without_text, request["input"]), 1):
            path = scratch / f"input {number}"
            path.write_bytes(content)
            if content.startswith((bundle.MAGIC, compression.MAGIC)):
                units.append(_unit_in_module(path))
                finished += [content] * _is_finished(path)
            elif content.startswith(_HOST_FILES):
                units += unlinked_units([path], toolchain)
            else:
                raise CrosswaveError(
                    f"{path.name} is no module, object or archive that Crosswave made",
                    hint="AMD GPUs cannot run NVIDIA's PTX or LTO IR; compile the CUDA source",
                )
    if not units:
        raise CrosswaveError("there is no device code to link", hint="compile it with -rdc=true")
    if len(units) == 1 and finished:
        return _reply(finished[0], "")
    linked = link_device_bundle(units, toolchain)
    return _reply(linked.path.read_bytes(), linked.log)


def _reply(module: bytes, log: str) -> Message:
    return {"module": [module], "text": [as_text(module)], "log": [log.encode()]}


def _is_finished(module: Path) -> bool:
    return all(Elf(code.region).type != ET_REL for code in find_code(module))


def _unit_in_module(path: Path) -> DeviceUnit:
    bitcode = {}
    for code in find_code(path):
        if not (ir := read_embedded_ir(code.region)):
            raise CrosswaveError(
                f"{path.name} has no IR to link", hint="build it with Crosswave, without --no-ir"
            )
        bitcode[code.target] = ir.bitcode
    return DeviceUnit(path.name, [], bitcode, optimization="3", debug=False)
