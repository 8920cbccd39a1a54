"""NCCL between emulated GPUs. libraries/nccl.py checks its arithmetic against NumPy."""

import re
from pathlib import Path

import pytest
import vendor
from in_process import run_here
from marks import long, needs

from crosswave.toolchain.maths_libraries import RCCL_HEADER, STAND_INS

PROGRAM = Path(__file__).with_name("programs") / "libraries/ranks.cu"
SUM = """\
#include <nccl.h>
#include <stdio.h>
int main(void) {
  ncclComm_t ranks[2];
  int i, *values;
  cudaMallocManaged((void**)&values, 4 * sizeof *values, 1);
  values[0] = 3, values[1] = 4;
  ncclCommInitAll(ranks, 2, NULL);
  ncclGroupStart();
  for (i = 0; i < 2; i++)
    ncclAllReduce(values + i, values + 2 + i, 1, ncclInt, ncclSum, ranks[i], 0);
  ncclGroupEnd();
  for (i = 0; i < 2; i++) ncclCommDestroy(ranks[i]);
  printf("%d %d\\n", values[2], values[3]);
}
"""
# What projects' own modules have in common.
FIND_NCCL = """\
find_path(NCCL_INCLUDE_DIR nccl.h)
find_library(NCCL_LIBRARY ${WANTED})
file(STRINGS ${NCCL_INCLUDE_DIR}/nccl.h line REGEX "^[ \\t]*#define[ \\t]+NCCL_MINOR[ \\t]+[0-9]+")
message(STATUS "${line}")
"""
CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.21)
project(sum C)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})
find_package(NCCL)
add_executable(sum sum.c)
target_link_libraries(sum ${NCCL_LIBRARY} cudart)
"""
EXTRAS = """\
#include <rccl/rccl.h>
#include <stdio.h>
int main() {
  ncclComm_t ranks[2];
  int (*v)[8];
  const size_t counts[2][2] = {{0, 2}, {2, 0}}, starts[2] = {};
  (void)hipMallocManaged((void**)&v, 2 * sizeof *v);
  for (int i = 0; i < 16; i++) v[i / 8][i % 8] = i % 8 < 2 ? i + 1 : 0;
  ncclCommInitAll(ranks, 2, NULL);
  ncclGroupStart();
  for (int i = 0; i < 2; i++) {
    ncclAllToAll(v[i], v[i] + 2, 1, ncclInt, ranks[i], 0);
    ncclAllToAllv(v[i], counts[i], starts, v[i] + 4, counts[i], starts, ncclInt, ranks[i], 0);
    ncclGather(v[i], v[i] + 6, 1, ncclInt, 0, ranks[i], 0);
    ncclScatter(v[i], i ? v[1] + 6 : v[1] + 7, 1, ncclInt, 0, ranks[i], 0);
  }
  ncclGroupEnd();
  for (int i = 0; i < 2; i++) ncclCommDestroy(ranks[i]);
  for (int i = 0; i < 16; i++) printf("%d ", v[i / 8][i % 8]);
}
"""
WITH_MPI = """\
#include <mpi.h>
#include <nccl.h>
int main(void) {
  int rank, *value;
  ncclUniqueId id;
  ncclComm_t all;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!rank) ncclGetUniqueId(&id);
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
  ncclCommInitRank(&all, 4, id, rank);
  cudaMallocManaged((void**)&value, sizeof *value, 1);
  *value = 1 << rank;
  ncclAllReduce(value, value, 1, ncclInt, ncclSum, all, 0);
  cudaDeviceSynchronize();
  MPI_Finalize();
  return *value != 15;
}
"""


@pytest.fixture(scope="module")
def ranks(crosswave, tmp_path_factory):
    program = tmp_path_factory.mktemp("nccl") / "ranks"
    crosswave("build", PROGRAM, "--target", "gfx90a", "-o", program)

    def run(what, *options, **more):
        words = "run", *options, "--gpu", "mi210", "--count", "3", program, "--", what
        return crosswave(*words, **more)

    return run


@pytest.mark.parametrize("what", ["threads", "processes"])
def test_collectives_keep_their_place_in_streams_and_graphs(ranks, what):
    done = ranks(what)

    assert done.stdout == "PASS\n"
    assert "nccl" not in done.stderr.lower()


def test_the_checkers_find_nothing_in_a_right_program(ranks):
    assert ranks("threads", "--check", "--ignore", "leak").stdout == "PASS\n"


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("unequal", r"disagree: .*ncclAllReduce of 5 int32 by sum"),
        ("crossed", r"the ranks wait for each other: rank \d waits in "),
        ("killed", r"for rank 2, which has ended"),
        ("aborted", r"rank 1 waits in ncclAllReduce .* for rank 0, which has ended or given up"),
        ("forgotten", r"for rank 1, and every thread of the program waits for a GPU"),
        ("late", r"rank 0 waits in ncclCommInitRank for rank 1, and gives up after 0.2 s"),
        ("fp8", r"a reduction of 8-bit floats on this GPU is not supported"),
    ],
)
def test_a_call_that_cannot_end_gives_an_error(ranks, what, message):
    done = ranks(what, env={"CROSSWAVE_NCCL_TIMEOUT": 0.2 if what == "late" else 100})

    assert done.stdout == "PASS\n"
    assert re.search(message, done.stderr)


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("unnoticed", "an NCCL call failed in its stream, and the program did not notice"),
        ("long", "ncclAllReduce: the send buffer takes 2400000 bytes, and its allocation ends"),
    ],
)
def test_a_wrong_result_does_not_pass_for_success(ranks, what, message):
    assert message in ranks(what, status=1).stderr


@needs("cmake", "gcc")
@pytest.mark.parametrize("wanted", ["nccl", long("nccl_static")])
def test_a_projects_cmake_module_finds_it(crosswave, tmp_path, wanted):
    files = {"sum.c": SUM, "FindNCCL.cmake": FIND_NCCL, "CMakeLists.txt": CMAKE_LISTS}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    steps = f"cmake -B out -DWANTED={wanted} && cmake --build out && out/sum"

    done = crosswave("exec", "--gpu", "mi210", "--count", "2", "sh", "-c", steps, cwd=tmp_path)

    assert "#define NCCL_MINOR 27\n" in done.stdout
    assert done.stdout.endswith("\n7 7\n")


def test_doctor_knows_it_and_a_port_runs_with_rccls_own_collectives(crosswave, tmp_path):
    (tmp_path / "cuda").mkdir()
    (tmp_path / "cuda/sum.cu").write_text(SUM)
    (tmp_path / "cuda/Makefile").write_text("sum: sum.cu\n\tnvcc sum.cu -lnccl -o sum\n")
    (tmp_path / "extras.c").write_text(EXTRAS)
    steps = "make -s -C hip && hip/sum && hipcc -x hip extras.c -lrccl && ./a.out"

    run_here("doctor", tmp_path / "cuda", status=0)
    run_here("port", "cuda", "-o", "hip", cwd=tmp_path)
    done = crosswave("exec", "--gpu", "mi210", "--count", "2", "sh", "-c", steps, cwd=tmp_path)

    assert "-lrccl" in (tmp_path / "hip/Makefile").read_text()
    assert done.stdout == "7 7\n1 2 1 9 9 10 1 9 9 10 2 10 1 2 2 1 "


@needs("mpicc", "mpirun")
def test_ranks_of_mpi(crosswave, tmp_path):
    (tmp_path / "main.c").write_text(WITH_MPI)
    start = "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 4"
    steps = f"mpicc main.c -lnccl -lcudart && {start} ./a.out && echo agreed"

    done = crosswave("exec", "--gpu", "mi210", "sh", "-c", steps, cwd=tmp_path)

    assert done.stdout == "agreed\n"


def test_the_stand_in_for_rccls_header_declares_what_amds_does(tmp_path):
    def prototypes(path):
        text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", path.read_text())
        return dict(re.findall(r"((?:ncclResult_t|const char\*)\s+nccl\w+)\s*(\([^)]*\));", text))

    amds = vendor.packages() / "include" / RCCL_HEADER
    ours = "".join(f"{name}{rest};\n" for name, rest in prototypes(STAND_INS / RCCL_HEADER).items())
    known = set(re.findall(r"\bnccl\w+", amds.read_text()))
    shared = [line for line in ours.split(";") if known >= set(re.findall(r"\bnccl\w+", line))]
    (tmp_path / "both.hip").write_text(f'#include "{amds}"\nextern "C" {{{";".join(shared)}}}')

    assert len(shared) > 25
    vendor.assert_compiles(tmp_path / "both.hip")
