"""Damages code objects at random, and loads, decodes and lifts each.

    python tests/fuzz_machine_code.py [SEEDS]

A CrosswaveError is a refusal. Any other exception, or a case that takes seconds, is a fault, and is
listed with its seed. test_machine_code.py gives it a short run.
"""

import random
import signal
import sys
import tempfile
import traceback
from functools import cache
from pathlib import Path

import crosswave
from crosswave.binary.elf import Elf
from crosswave.binary.regions import Region
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.compiler.request import BlockShape
from crosswave.emulator.host import host_isa
from crosswave.emulator.isa.image import Image
from crosswave.emulator.isa.kernel import host_ir
from crosswave.llvm.worker import with_llvm
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter

GPUS = ("rx580", "mi210", "mi300x", "rx6700xt", "rx7900xtx", "rx9070xt")
SOURCE = """__device__ int held = 3;
__device__ int* pointer = &held;
extern "C" __global__ void work(float* out, int n) {
  __shared__ float cells[64];
  for (int i = threadIdx.x; i < n; i += 64) cells[i % 64] = out[i] * *pointer;
  __syncthreads();
  atomicAdd((int*)out, cells[n % 64]);
}"""
MOST_SECONDS, SEEDS_A_JOB = 5, 200


@cache
def code_object(gpu):
    return crosswave.compile(SOURCE, gpu=gpu, language="hip").code_object


def damaged(whole, seed):
    """A third each: the file's tables, bits of its instructions, and whole instructions."""
    generator, data = random.Random(seed), bytearray(whole)
    elf = Elf(Region.of_bytes(whole))
    code = next(symbol for symbol in elf.symbols if symbol.name == "work")
    start = elf.section(".text").offset + code.value - elf.section(".text").address
    if seed % 3 == 0 and seed % 2:
        data[0x28:0x30] = bytes(8)  # With no sections, as the emulated driver gives it.
    for _ in range(generator.randint(1, 4)):
        word = start + 4 * generator.randrange(code.size // 4)
        if seed % 3 == 0:
            at = generator.choice([generator.randrange(start), -generator.randrange(1, 1200)])
            data[at] = generator.choice([0, 1, 0x7F, 0xFF, generator.randrange(256)])
        elif seed % 3 == 1:
            data[word + generator.randrange(4)] ^= 1 << generator.randrange(8)
        else:
            sparse = (
                generator.getrandbits(64) & generator.getrandbits(64)
                | generator.getrandbits(16) << 16
            )
            data[word : word + 8] = sparse.to_bytes(8, "little")
    return bytes(data)


def too_slow(*_):
    raise TimeoutError


def faults_in(whole, seeds):
    """It runs in LLVM's process."""
    address = next(s.value for s in Elf(Region.of_bytes(whole)).symbols if s.name == "work.kd")
    signal.signal(signal.SIGPROF, too_slow)
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            data = damaged(whole, seed)
            signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
            try:
                Image(data).write_manifest(Path(folder))
                host_ir(data, address, BlockShape(64, 1, 1), host_isa(), Path(folder), False)
            except CrosswaveError:
                pass
            except Exception:
                faults.append(f"seed {seed}: {traceback.format_exc(-2)}")
    signal.setitimer(signal.ITIMER_PROF, 0)
    return faults


def fuzz(gpu, seeds):
    return with_llvm(ready_toolchain(Reporter()), "it crashed", faults_in, code_object(gpu), seeds)


if __name__ == "__main__":
    from fuzz_machine_code import fuzz  # LLVM's process cannot import __main__.

    starts = range(0, int(sys.argv[1]) if sys.argv[1:] else 6000, SEEDS_A_JOB)
    jobs = [(GPUS[n % len(GPUS)], range(at, at + SEEDS_A_JOB)) for n, at in enumerate(starts)]
    sys.exit("\n".join(f"{job[0]}, {fault}" for job in jobs for fault in fuzz(*job)) or 0)
