"""`crosswave compare --emulate` sets one GPU's IR, machine code and driver against each other."""

import json

import pytest

SOURCE = """\
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
__device__ int twice(int n) { return 2 * n; }
__global__ void roots(float* out, int (**function)(int)) {
  float sum = 0;
  for (int n = 0; n <= threadIdx.x; n++) sum += __expf(-0.1f * n) / (n + 3);
  out[threadIdx.x] = sum;
  *function = twice;
}
// A function's address has its top byte set only where the IR runs.
__global__ void level(int* out) { *out = (size_t)twice >> 56; }
int main(int count, char** words) {
  float* out;
  int (**function)(int);
  if (hipHostMalloc(&out, 256) || hipMalloc(&function, 8)) return 2;
  roots<<<1, 64>>>(out, function);
  if (hipDeviceSynchronize()) return 3;
  printf("sum %.9f\\n", out[63]);
  if (count == 1) return 0;
  level<<<1, 1>>>((int*)out);
  if (hipDeviceSynchronize()) return 3;
  printf("level %d\\n", *(int*)out);
  return strcmp(words[1], "fail") ? 0 : *(int*)out;
}
"""


@pytest.fixture(scope="module")
def compare(crosswave, tmp_path_factory):
    folder = tmp_path_factory.mktemp("levels")
    (folder / "main.hip").write_text(SOURCE)

    def run(levels, *words, status):
        command = "compare", "--gpu", "mi210", "--emulate", levels, "main.hip", *words
        return crosswave(*command, cwd=folder, status=status)

    return run


def test_ir_and_machine_code_agree_within_the_tolerance(compare):
    assert "no difference in 1 launch" in compare("isa,ir", status=0).stderr


def test_a_difference_between_levels_names_both_and_the_line(compare):
    report = json.loads(compare("isa,ir", "--json", "-", "--", "print", status=1).stdout)

    (finding,) = report["findings"]
    assert (finding["launch"], finding["line"]) == (2, 13)
    assert finding["values"] == {"mi210 (isa)": "0", "mi210 (ir)": "1"}
    assert [run["emulate"] for run in report["runs"]] == ["isa", "ir"]


def test_the_driver_is_compared_by_its_output_and_the_report_says_so(compare):
    done = compare("ir,isa,driver", status=0)

    assert done.stdout.count("sum ") == 3
    assert "mi210 (driver) agrees with mi210 (ir); under AMD's own runtime, only the" in done.stderr
    assert "no difference in 1 launch" in done.stderr


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        (
            "print",
            "line 2 of the output is 'level 1' on mi210 (ir) and 'level 0' on mi210 (driver)",
        ),
        ("fail", "the exit status is 1 on mi210 (ir) and 0 on mi210 (driver)"),
    ],
)
def test_a_difference_under_the_driver_is_named(compare, argument, message):
    report = json.loads(compare("driver,ir", "--json", "-", "--", argument, status=1).stdout)

    assert [finding["message"] for finding in report["findings"]] == [message]
    assert [run["compared_by"] for run in report["runs"]] == ["output", "launches"]


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ("isa", "or different levels"),
        ("ir,ir", "or different levels"),
        ("ir,ptx", "no level 'ptx'"),
    ],
)
def test_two_different_runs_are_needed(compare, levels, message):
    assert message in compare(levels, status=2).stderr
