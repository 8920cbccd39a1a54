"""CUDA programs that check their own results against host arithmetic, at both wave sizes."""

from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.cu"))
TARGETS = "gfx803,gfx90a,gfx942,gfx1030,gfx1100,gfx1201"


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_program_builds_for_every_generation_and_passes(crosswave, tmp_path, source):
    program = tmp_path / source.stem
    built = crosswave("build", source, "--target", TARGETS, "-o", program)
    assert "warning" not in built.stderr

    for gpu in ("mi210", "rx7900xtx"):
        assert crosswave("run", "--gpu", gpu, program).stdout.splitlines()[-1] == "PASS"
