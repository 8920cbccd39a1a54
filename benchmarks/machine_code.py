"""Times the kernels of speed.py from their machine code, from their IR and on tinygrad."""

import argparse
import ctypes
import importlib
import math
import os
import struct
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import crosswave
from benchmarks.emulated import time_emulated
from benchmarks.references import Array
from benchmarks.workloads import WORKLOADS, Workload
from crosswave.emulator.isa.image import Image
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter

ROUNDS = 3
PEERS_GPU = "rx7900xtx"
# Each block of these does the same work, so the peer's time for one gives that for all.
FOR_PEER = ("saxpy", "reduction", "hashing", "matmul")
_LDS_FIELD, _LDS_GRANULE = 15, 512
# The peer does not know this instruction, and has no cache for it to invalidate.
_BUFFER_GL0_INV, _S_NOP = struct.pack("<Q", 0xE0AC0000), struct.pack("<I", 0xBF800000)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", help="run only these")
    parser.add_argument("--gpu", default="rx7900xtx,mi210", help="the GPUs to emulate")
    parser.add_argument("--cores", type=int, default=0, help="default: all")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="default: %(default)s")
    parser.add_argument(
        "--tinygrad", metavar="DIR", type=Path, help="tinygrad's source, with its test folder"
    )
    return parser.parse_args()


def time_tinygrad(workload: Workload, expected: Array, source: Path) -> float:
    """From the first block of the same machine code, once the peer has compiled its steps."""
    sys.path.insert(0, str(source))
    os.environ["CC"] = str(ready_toolchain(Reporter()).compiler("clang")[0])
    run_asm = importlib.import_module("test.mockgpu.amd.emu").run_asm
    text = Path(__file__).with_name("kernels.h").read_text()
    image = Image(crosswave.compile(text, gpu=PEERS_GPU, language="cuda").code_object)
    address = next(s.value for s in image.elf.symbols if s.name == f"{workload.name}.kd")
    descriptor, kernel = image.descriptor_at(address), image.kernel_at(address)
    instructions = image.code_at(descriptor.entry, sys.maxsize)
    code = ctypes.create_string_buffer(instructions.replace(_BUFFER_GL0_INV, 2 * _S_NOP))

    arrays = [np.zeros_like(expected), *workload.inputs()]
    given = struct.pack(f"<{len(arrays)}Qi", *(array.ctypes.data for array in arrays), workload.n)
    arguments = ctypes.create_string_buffer(given, kernel.argument_bytes)
    sizes = dict(zip(("hidden_group_size_x", "hidden_group_size_y"), workload.block, strict=True))
    for argument in kernel.arguments:
        if argument.kind in sizes:
            struct.pack_into("<H", arguments, argument.offset, sizes[argument.kind])
    resources = descriptor.second | math.ceil(descriptor.shared_bytes / _LDS_GRANULE) << _LDS_FIELD
    launch = ctypes.addressof(code), len(code), 1, 1, 1, *workload.block, 1
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        run_asm(*launch, ctypes.addressof(arguments), resources)
        times.append(time.perf_counter() - start)
    if not (written := arrays[0] != 0).any():
        raise SystemExit(f"{workload.name} on tinygrad wrote nothing")
    workload.check("tinygrad", arrays[0][written], expected[written])
    return min(times) * math.prod(workload.grid)


def main() -> None:
    arguments = parse_arguments()
    ratios: dict[str, list[float]] = {gpu: [] for gpu in arguments.gpu.split(",")}
    leads = []
    print("Milliseconds from IR and from machine code, and their ratio.")
    print(f"{'':16}", *(f"{gpu:>25}" for gpu in ratios))
    with tempfile.TemporaryDirectory() as scratch:
        for workload in WORKLOADS:
            if arguments.kernels and workload.name not in arguments.kernels:
                continue
            expected, cells = workload.expected(), []
            for gpu, own in ratios.items():
                times = [
                    time_emulated(
                        workload, expected, gpu, Path(scratch), "", arguments.cores, level
                    )
                    for level in ("ir", "isa") * arguments.rounds
                ]
                ir, isa = min(times[::2]), min(times[1::2])
                own.append(isa / ir)
                cells.append(f"{1000 * ir:9.2f}{1000 * isa:9.2f}{isa / ir:6.2f}x")
                if arguments.tinygrad and gpu == PEERS_GPU and workload.name in FOR_PEER:
                    leads.append(time_tinygrad(workload, expected, arguments.tinygrad) / isa)
                    cells[-1] += f" ({leads[-1]:,.0f}x tinygrad's speed)"
            print(f"{workload.name:16}", *cells, flush=True)
    print(f"{'geometric mean':16}", *(f"{geometric_mean(own):24.2f}x" for own in ratios.values()))
    if leads:
        print(f"over tinygrad's emulator: {min(leads):,.0f}x to {max(leads):,.0f}x")


if __name__ == "__main__":
    main()
