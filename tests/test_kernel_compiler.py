"""Generated kernels must give what the same code gives on the host, one thread at a time."""

import os

import pytest
from kernel_generator import generate_program

from crosswave.emulator.host import usable_isas

KERNELS = 6
SEEDS = range(int(os.environ.get("KERNEL_SEEDS", "3")))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("gpu", ["mi210", "rx7900xtx"])
@pytest.mark.parametrize("isa", usable_isas())
def test_generated_kernels_agree_with_scalar_code(run_source, isa, gpu, seed):
    program = generate_program(f"{isa} {gpu} {seed}", KERNELS)

    printed = run_source(program, gpu=gpu, env={"CROSSWAVE_ISA": isa}).stdout

    assert printed.splitlines() == [f"{number} agrees" for number in range(KERNELS)]
