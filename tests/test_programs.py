"""CUDA programs that check their own results against host arithmetic."""

from pathlib import Path

import pytest

# test_cccl.py runs the one that is left out.
PROGRAMS = sorted(
    p for p in Path(__file__).with_name("programs").glob("*.cu") if "cub" not in p.stem
)
EVERY_GENERATION = ("rx580", "mi100", "mi210", "mi300x", "rx6800xt", "rx7900xtx", "rx9070xt")
# Most programs run as mi210, where a CUDA warp is half a wave and so more can go wrong.
GPUS = {
    **dict.fromkeys(("blocks", "groups", "ptx", "threads", "warps"), ("mi210", "rx7900xtx")),
    **dict.fromkeys(("accuracy", "mma", "surfaces"), ("rx7900xtx",)),
    "float8": ("mi300x", "rx9070xt"),  # Each has instructions of its own for those.
}


@pytest.fixture
def build(crosswave, tmp_path):
    def run(source, gpus):
        built = crosswave("build", source, "--target", ",".join(gpus), "-o", tmp_path / "program")
        assert "warning" not in built.stderr
        return tmp_path / "program"

    return run


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_program_passes(crosswave, build, elsewhere, source):
    gpus = GPUS.get(source.stem, ("mi210",))
    program = build(source, gpus)

    for gpu in gpus:  # One runs the IR that the program carries, and the others the debug files'.
        done = crosswave("run", "--gpu", gpu, program, env=elsewhere if gpu == "rx7900xtx" else {})
        assert done.stdout.splitlines()[-1] == "PASS"


def test_the_checkers_find_nothing_in_a_graph_with_conditions(crosswave):
    source = Path(__file__).with_name("programs") / "conditions.cu"

    assert crosswave("run", "--gpu", "mi210", "--check", source).stdout == "PASS\n"


@pytest.mark.parametrize("name", ["mma", "threads"])
def test_program_passes_if_its_kernels_are_outlined_as_very_long_ones_are(crosswave, build, name):
    gpu = GPUS[name][0]
    program = build(next(path for path in PROGRAMS if path.stem == name), GPUS[name])

    done = crosswave("run", "--gpu", gpu, program, env={"CROSSWAVE_OUTLINE": 0})

    assert done.stdout.splitlines()[-1] == "PASS"


@pytest.mark.long
@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_program_passes_on_every_generation_from_the_ir_that_it_carries(
    crosswave, build, elsewhere, source
):
    program = build(source, EVERY_GENERATION)

    for gpu in EVERY_GENERATION:
        done = crosswave("run", "--gpu", gpu, program, env={**elsewhere, "EVERY_BLOCK_SIZE": "1"})
        assert done.stdout.splitlines()[-1] == "PASS"
