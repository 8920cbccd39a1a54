"""What a built program gives away, and what the machine that built it still knows."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from marks import needs

import crosswave as package
from crosswave.binary.contents import find_code
from crosswave.binary.elf import Elf
from crosswave.binary.relocatable import find_units
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter

# A name with "secret" in it is one that nvcc's output does not hold.
SOURCE = """\
#include <cuda_fp16.h>
#include <stdio.h>
struct SecretPair { float secret_first, secret_second; };
__device__ float secret_unused(float x) { return x * 12345.f; }
__device__ float secret_helper(const float* __restrict__ secret_from, float* __restrict__ to) {
  SecretPair secret_local = {secret_from[threadIdx.x], secret_from[threadIdx.x + 1]};
  const float secret_table[] = {0, 7, 1, 8, 2}; asm volatile("" ::: "memory");
  return *to = secret_local.secret_first + secret_local.secret_second + secret_table[blockIdx.x];
}
__global__ void add_next(const float* from, float* to, __half2* halves) {
  secret_helper(from, to + threadIdx.x);
  halves[threadIdx.x] = __hmul2(halves[threadIdx.x], halves[threadIdx.x]);
}
int main() {
  float *from, *to;
  __half2* halves;
  if (cudaError_t error = cudaMallocManaged(&from, 32 * 4)) return puts(cudaGetErrorName(error)), 3;
  cudaMallocManaged(&to, 32 * 4), cudaMallocManaged(&halves, 32 * 4);
  for (int i = 0; i < 32; i++) from[i] = i, halves[i] = __float2half2_rn(1);
  add_next<<<1, 32>>>(from, to, halves);
  cudaDeviceSynchronize();
  printf("%g\\n", to[20]);
  cudaFree(from), cudaFree(to), cudaFree(halves);
}
"""
READS_PAST_THE_END = "main.cu:6:"
MULTIPLIES_HALVES = 12
TARGET = ("--target", "gfx90a")
GPU = ("--gpu", "mi210")


def new_project(folder, text=SOURCE):
    folder.mkdir(exist_ok=True)
    (folder / "main.cu").write_text(text)
    return folder


@pytest.fixture(scope="module")
def twins(crosswave, tmp_path_factory):
    """One source, built in two folders."""
    root = tmp_path_factory.mktemp("twins")
    folders = [new_project(root / name) for name in ("secret folder", "another secret")]
    for folder in folders:
        crosswave("build", "main.cu", *TARGET, "-o", "app", cwd=folder)
    return folders


def text_of(bitcode):
    command = [ready_toolchain(Reporter()).tool("llvm-dis"), "-o", "-"]
    return subprocess.run(command, input=bitcode, capture_output=True, check=True).stdout


def ir_of(program):
    (code,) = find_code(program)
    elf = Elf(code.region)
    return elf.content(elf.section(".crosswave.ir")).whole("the IR")[48:]


def has_line_tables(program):
    return any(Elf(code.region).section(".debug_line") for code in find_code(program))


def forget_building(program):
    """As the size limit would. The entry's name is the start of the hash in the IR's header."""
    for digest in re.findall(rb"CWAVEIR\0.{8}(.{16})", program.read_bytes(), re.DOTALL):
        shutil.rmtree(cache_root() / "debug" / digest.hex())


def assert_tells_nothing(content):
    places = [cache_root(), Path(package.__file__).parent, Path(sys.prefix), Path.home() / "."]
    assert not re.findall(rb"(?i)[ -~]*secret[ -~]*", content)
    assert not [place for place in places if os.fsencode(f"{place}/") in content]
    assert b"!DILocation" not in content
    assert b"!srcloc" not in content


def test_a_program_holds_no_path_line_or_local_name(twins):
    program = twins[0] / "app"
    ir = text_of(ir_of(program))

    assert_tells_nothing(program.read_bytes() + ir)
    assert not has_line_tables(program)
    assert b"alloca" not in re.search(rb"^define .*add_next(?s:.*?)^}", ir, re.MULTILINE)[0]
    assert b"1.234500e+04" not in ir


def test_nor_does_the_code_object_of_a_module_from_python(tmp_path):
    text = "__global__ void twice(float* p) { float secret = *p; *p = secret + secret; }"

    (tmp_path / "code").write_bytes(package.compile(text, gpu="mi210").code_object)

    assert_tells_nothing((tmp_path / "code").read_bytes() + text_of(ir_of(tmp_path / "code")))


def test_two_folders_give_the_same_bytes(twins):
    assert (twins[0] / "app").read_bytes() == (twins[1] / "app").read_bytes()


def test_findings_name_the_source_that_each_program_was_built_from(crosswave, twins):
    for folder in twins:
        done = crosswave("run", "--check", *GPU, folder / "app", status=1)

        assert f"{folder}/{READS_PAST_THE_END}" in done.stderr
        assert "SecretPair secret_local" in done.stderr


def test_inspect_names_the_lines_of_what_was_built_here(crosswave, twins):
    done = crosswave("inspect", "--json", "--instructions", twins[0] / "app")

    (kernel,) = json.loads(done.stdout)["code_objects"][0]["kernels"]
    places = {(line["file"], line["line"]) for line in kernel["instructions"]["lines"]}
    assert (str(twins[0] / "main.cu"), MULTIPLIES_HALVES) in places


def test_elsewhere_it_runs_without_lines_until_it_is_built_again(crosswave, tmp_path):
    build = ["build", new_project(tmp_path) / "main.cu", *TARGET, "-o", tmp_path / "app"]
    crosswave(*build)
    assert_tells_nothing((tmp_path / "app").read_bytes() + text_of(ir_of(tmp_path / "app")))
    assert os.fsencode(tmp_path) not in (tmp_path / "app").read_bytes()
    forget_building(tmp_path / "app")

    done = crosswave("run", "--check", *GPU, tmp_path / "app", status=1)
    assert done.stdout == "41\n"
    assert "main.cu" not in done.stderr
    assert "-lineinfo" in done.stderr

    crosswave(*build)
    done = crosswave("run", "--check", *GPU, tmp_path / "app", status=1)
    assert READS_PAST_THE_END in done.stderr


@pytest.mark.parametrize("flag", ["-lineinfo", "-g", "-G"])
def test_lines_are_left_in_on_request(crosswave, tmp_path, flag):
    words = [flag, "--offload-arch=gfx90a", "-fatbin", "main.cu"]
    crosswave(*words, cwd=new_project(tmp_path), command="crosswave-nvcc")

    assert has_line_tables(tmp_path / "main.fatbin")
    assert b"!DILocation(line: 6" in text_of(ir_of(tmp_path / "main.fatbin"))


def test_a_program_without_ir_runs_elsewhere_only_as_machine_code(crosswave, elsewhere, tmp_path):
    crosswave("build", "main.cu", *TARGET, "--no-ir", "-o", "app", cwd=new_project(tmp_path))

    assert ir_of(tmp_path / "app") == b""
    assert "no LLVM IR" in crosswave("inspect", "--ir", tmp_path / "app", status=1).stderr
    assert crosswave("run", *GPU, tmp_path / "app").stdout == "41\n"
    assert crosswave("run", *GPU, tmp_path / "app", env=elsewhere).stdout == "41\n"
    refused = crosswave("run", *GPU, "--emulate", "ir", tmp_path / "app", status=1, env=elsewhere)
    assert "--no-ir" in refused.stderr


def test_programs_without_ir_that_differ_in_an_unseen_header_stay_apart(crosswave, tmp_path):
    text = """#define HEADER "value.h"
        #include HEADER
        __managed__ int result;
        __global__ void set() { result = VALUE; }
        int main() { return set<<<1, 1>>>(), cudaDeviceSynchronize(), result; }"""
    for value in "34":
        (new_project(tmp_path, text) / "value.h").write_text(f"#define VALUE {value}")
        crosswave("build", "main.cu", *TARGET, "--no-ir", "-o", value, cwd=tmp_path)

    crosswave("run", *GPU, tmp_path / "3", status=3)


def test_relocatable_code_is_as_discreet_and_as_reproducible(crosswave, tmp_path):
    # Other files may call a function that is not static, so its name must stay.
    text = SOURCE.replace("__device__ float", "static __device__ float")
    folders = [new_project(tmp_path / name, text) for name in ("secret one", "secret two")]
    for folder in folders:
        for words in (["-dc", "main.cu"], ["main.o", "-o", "app"]):
            crosswave("--offload-arch=gfx90a", *words, cwd=folder, command="crosswave-nvcc")

    one, two = ([(f / name).read_bytes() for name in ("main.o", "app")] for f in folders)
    (unit,) = find_units(folders[0] / "main.o")
    assert one == two
    assert_tells_nothing(b"".join([*one, text_of(unit.bitcode["gfx90a"])]))
    done = crosswave("run", "--check", *GPU, folders[0] / "app", status=1)
    assert f"{folders[0]}/{READS_PAST_THE_END}" in done.stderr


def test_objects_of_one_source_from_two_folders_link_together(crosswave, tmp_path):
    text = """#include <stdio.h>
        static __global__ void greet() { printf("hello\\n"); }
        inline void (*launchers[2])();
        inline int count;
        static auto added = launchers[count++] = [] { greet<<<1, 1>>>(); };
        __attribute__((weak)) int main() {
          for (auto launch : launchers) launch();
          return cudaDeviceSynchronize();
        }"""
    for name in "ab":
        folder = new_project(tmp_path / name, text)
        crosswave("--offload-arch=gfx90a", "-c", "main.cu", cwd=folder, command="crosswave-nvcc")

    done = crosswave("run", *GPU, "a/main.o", "b/main.o", cwd=tmp_path)

    assert done.stdout == "hello\n" * 2


def test_relocatable_placeholders_from_two_folders_link_together(crosswave, tmp_path):
    nvcc = partial(crosswave, "--offload-arch=gfx90a", command="crosswave-nvcc")
    for name in "ab":
        nvcc("-dc", "main.cu", cwd=new_project(tmp_path / name, ""))

    nvcc("-shared", "a/main.o", "b/main.o", cwd=tmp_path)


@pytest.mark.skipif(Path("/dev/kfd").exists(), reason="this machine has an AMD GPU")
def test_a_program_finds_the_runtime_in_the_cache_of_whoever_starts_it(twins, tmp_path):
    def start(cache):
        environment = {"CROSSWAVE_CACHE_DIR": str(cache)}
        return subprocess.run([twins[0] / "app"], capture_output=True, text=True, env=environment)

    if not Path("/opt/rocm").exists():
        lost = start(tmp_path)
        assert lost.returncode == 127
        assert re.search(r"libamdhip64\.so\.\d.*crosswave run", lost.stderr, re.DOTALL)
    (tmp_path / "toolchain").symlink_to(cache_root() / "toolchain")
    assert start(tmp_path).stdout == "cudaErrorNoDevice\n"


@needs("g++")
@pytest.mark.parametrize("named", [("-L", "{}", "-lanswer"), ("{}/libanswer.so",)])
def test_a_program_finds_its_own_shared_library_after_both_have_moved(crosswave, tmp_path, named):
    project = new_project(tmp_path / "secret", "int answer(); int main() { return answer(); }")
    (project / "lib").mkdir()
    command = ["g++", "-shared", "-fPIC", "-x", "c++", "-", "-o", project / "lib/libanswer.so"]
    subprocess.run(command, input=b"int answer() { return 42; }", check=True)
    words = [word.format(project / "lib") for word in named]
    crosswave("build", "-x", "c++", "main.cu", *words, *TARGET, "-o", "app", cwd=project)

    moved = project.rename(tmp_path / "moved")

    assert_tells_nothing((moved / "app").read_bytes())
    assert subprocess.run([moved / "app"], check=False).returncode == 42


@needs("cmake", "g++", "make")
def test_cmake_writes_no_path_of_hips_packages_into_a_program(crosswave, tmp_path):
    (tmp_path / "main.cpp").write_text("int main() {}")
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.20)
        project(app CXX)
        find_package(hipblas REQUIRED)
        add_executable(app main.cpp)
        target_link_libraries(app hip::host roc::hipblas)""")

    crosswave("exec", *GPU, "sh", "-ec", "cmake -B out; make -C out; out/app", cwd=tmp_path)

    assert_tells_nothing((tmp_path / "out/app").read_bytes())
