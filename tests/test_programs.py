"""CUDA programs that check their own results against host arithmetic, at both wave sizes."""

from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.cu"))
TARGETS = "gfx803,gfx90a,gfx942,gfx1030,gfx1100,gfx1201"
# These take another path on nearly every generation.
MATRIX_PROGRAMS = ("mma", "wave_tiles", "wmma")
MATRIX_GPUS = ("rx580", "mi100", "mi210", "mi300x", "rx6800xt", "rx7900xtx", "rx9070xt")


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_program_builds_for_every_generation_and_passes(crosswave, tmp_path, source):
    program = tmp_path / source.stem
    is_matrix = source.stem in MATRIX_PROGRAMS
    targets = ",".join(MATRIX_GPUS) if is_matrix else TARGETS
    built = crosswave("build", source, "--target", targets, "-o", program)
    assert "warning" not in built.stderr

    for gpu in MATRIX_GPUS if is_matrix else ("mi210", "rx7900xtx"):
        assert crosswave("run", "--gpu", gpu, program).stdout.splitlines()[-1] == "PASS"
