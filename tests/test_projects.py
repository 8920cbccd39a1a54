"""Whole projects, built by their own tools under `crosswave exec`."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from in_process import run_here
from marks import long, needs
from under_exec import exec_variables

TESTS = Path(__file__).parent
SEPARABLE = "-Iinclude '-DTITLE=\"sum\"'"

TRIPLE = """
__global__ void triple(int* value) { *value *= 3; }
extern "C" int tripled(int value) {
  int* shared;
  cudaMalloc(&shared, sizeof value);
  cudaMemcpy(shared, &value, sizeof value, cudaMemcpyHostToDevice);
  triple<<<1, 1>>>(shared);
  cudaMemcpy(&value, shared, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my project").mkdir()
    return tmp_path / "my project"


@pytest.fixture
def shell(crosswave, folder):
    """Saves files in the project, and runs a script there."""

    def run(script, files=None, options=(), **keywords):
        for name, text in (files or {}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        env = exec_variables("mi210", *options)
        return crosswave("-ec", script, command="/bin/sh", cwd=folder, env=env, **keywords)

    return run


@pytest.fixture
def separable(folder):
    shutil.copytree(TESTS / "projects/separable", folder, dirs_exist_ok=True)


@pytest.fixture(scope="module")
def compiled(crosswave, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    shutil.copytree(TESTS / "projects/separable", folder, dirs_exist_ok=True)
    script = f"nvcc -dc {SEPARABLE} src/*.cu src/*.c; g++ -c -Iinclude src/sum.cpp"
    crosswave("exec", "--gpu", "mi210", "sh", "-ec", script, cwd=folder)
    return folder


@pytest.fixture
def objects(compiled, folder):
    """The separable project with its objects, which hold relocatable code."""
    shutil.copytree(compiled, folder, dirs_exist_ok=True)


@needs("cmake", "g++", "make", "ninja")
@pytest.mark.parametrize("generator", ["Ninja", long("Unix Makefiles")])
def test_cmake_project_with_separable_compilation_passes_ctest(shell, separable, generator):
    script = f"cmake -G '{generator}' -B 'out dir'; cd 'out dir'; cmake --build .; ctest -V"

    assert "1015050, on one of 2 GPUs" in shell(script, options=["--count", "2"]).stdout

    build = "cmake --build 'out dir'"
    assert "Building" not in shell(build).stdout
    assert shell(f"touch include/series.h; {build} -t series").stdout.count("Building CUDA") == 2


@needs("cmake", "g++", "ninja")
def test_a_missing_library_stops_only_the_cmake_targets_that_use_it(shell, folder):
    lists = """cmake_minimum_required(VERSION 3.18)
    project(parts CXX)
    find_package(CUDAToolkit REQUIRED)
    foreach(name plain npp cupti)
      add_executable(${name} ${name}.cpp)
    endforeach()
    target_link_libraries(plain CUDA::cudart CUDA::cuda_driver CUDA::nvjpeg CUDA::cufftw_static)
    target_link_libraries(npp CUDA::nppc CUDA::nppig)
    target_link_libraries(cupti CUDA::cupti)
    """
    files = {f"{name}.cpp": f"#include <{name}.h>\nint main() {{}}" for name in ("npp", "cupti")}
    files |= {"CMakeLists.txt": lists, "plain.cpp": "int main() {}"}

    done = shell("cmake -G Ninja -B out; ninja -C out -k 0", files, status=1)

    assert "CUPTI is not supplied" in done.stdout
    assert [name for name in ("plain", "npp", "cupti") if (folder / "out" / name).exists()] == [
        "plain"
    ]


@needs("make")
def test_a_makefiles_nvcc_options_reach_the_code(shell, folder):
    shutil.copytree(TESTS / "cases/makefile_flags", folder, dirs_exist_ok=True)

    done = shell("make -s; ./main")

    assert (done.stdout, done.stderr) == ("PASS\n", "")


@needs("g++", "ld", "ar")
@pytest.mark.parametrize(
    "link",
    [
        "nvcc -lib terms.o -o libterms.a; nvcc -L. -lterms series.o sum.o devices.o",
        "ar rcT thin.a terms.o series.o; nvcc thin.a thin.a sum.o devices.o",
        "ld -r terms.o series.o -o both.o; nvcc both.o sum.o devices.o",
        "nvcc -dlink terms.o series.o; nvcc *.o",
        'nvcc -dlink terms.o series.o; g++ *.o -L"$CUDA_HOME/lib64" -lcudart',
        "nvcc -shared terms.o series.o devices.o -o libs.so; g++ sum.o ./libs.so -lcudart",
    ],
)
def test_relocatable_code_links_by_every_route(shell, objects, link):
    assert "1015050" in shell(f"{link}; ./a.out").stdout


@needs("g++")
def test_mistakes_with_relocatable_code_are_explained(shell, objects):
    def complaint(script):
        return shell(script, status=1).stderr

    assert "compile both with -rdc=true" in complaint(f"nvcc -c {SEPARABLE} src/series.cu")
    assert "has not been linked" in complaint("nvcc -nodlink *.o")
    assert "device code uses term(int)" in complaint("nvcc -dlink series.o")
    shell(f"nvcc -dc {SEPARABLE} --offload-arch=gfx1100 src/terms.cu")
    assert "compiled for different GPUs (gfx90a and gfx1100)" in complaint("nvcc series.o terms.o")


@pytest.mark.parametrize(
    "targets", ["gfx90a,gfx1100", pytest.param("gfx803,gfx90a,gfx1100", marks=pytest.mark.long)]
)
def test_build_links_device_code_for_several_targets(crosswave, folder, separable, targets):
    sources = sorted(folder.glob("src/*"))
    flags = ["-rdc", "-Iinclude", '-DTITLE="sum"', "-o", "sum"]

    run_here("build", *sources, *flags, "--target", targets, cwd=folder)

    assert (folder / "sum").read_bytes().count(b"__CLANG_OFFLOAD_BUNDLE__") == 1
    done = crosswave("run", "--gpu", "rx7900xtx", "--count", "3", folder / "sum")
    assert done.stdout == "sum: 1015050, on one of 3 GPUs\n"


@needs("gcc", "g++")
def test_a_shared_library_can_be_linked_or_opened_again_and_again(shell):
    opener = """
    #include <dlfcn.h>
    #include <stdio.h>
    int main(void) {
      for (int i = 1; i < 4; ++i) {
        void* library = dlopen("./libtriple.so", RTLD_NOW);
        printf("%d ", ((int (*)(int))dlsym(library, "tripled"))(i));
        dlclose(library);
      }
    }
    """
    user = """
    #include <iostream>
    extern "C" int tripled(int);
    int main() { std::cout << tripled(5); }
    """
    script = """
    nvcc -shared -Xcompiler -fPIC triple.cu -o libtriple.so
    gcc opener.c -ldl -o opener; ./opener
    g++ user.cpp ./libtriple.so -o user; ./user
    """

    done = shell(script, {"triple.cu": TRIPLE, "opener.c": opener, "user.cpp": user})

    assert done.stdout == "3 6 9 15"


@needs("g++")
def test_objects_use_the_cxx_library_of_the_host_compiler(shell):
    text = "#include <iostream>\nint {}() {{ std::cout << __GLIBCXX__ << ' '; return {}; }}"
    files = {"a.cu": text.format("a", 0), "b.cpp": "int a();\n" + text.format("main", "a()")}

    ours, theirs = shell("nvcc -c a.cu; g++ b.cpp a.o -lcudart; ./a.out", files).stdout.split()

    assert ours == theirs


def test_no_host_compiler_is_needed(shell):
    files = {"triple.cu": TRIPLE, "main.c": "int tripled(int); int main() { return tripled(2); }"}

    shell('PATH="$CUDA_HOME/bin"; nvcc -O2 triple.cu main.c -lm -run', files, status=6)


@needs("g++")
def test_openmp_code_of_both_compilers_shares_one_team(shell):
    files = {
        "main.cu": """
        #include <omp.h>
        #include <stdio.h>
        extern "C" int tripled(int);
        int thread();
        __global__ void escapes(float4* out) {  // OpenMP's code for GPUs would share `local`.
          float local[4] = {1};
          *out = *reinterpret_cast<float4*>(&local[0]);
        }
        int main() {
          int sum = 0, team = 3;
          #pragma omp parallel num_threads(team) reduction(+ : sum)
          sum += tripled(omp_get_thread_num() * thread());
          printf("%d", sum);
        }
        """,
        "thread.cpp": "#include <omp.h>\nint thread() { return omp_get_thread_num(); }",
        "triple.cu": TRIPLE,
    }
    script = """
    nvcc -c -std=c++11 -Xcompiler -fopenmp,-Wall,-Werror main.cu triple.cu
    g++ -fopenmp thread.cpp main.o triple.o -lcudart; ./a.out
    """

    assert shell(script, files).stdout == "15"


@needs("gcc")
def test_native_warp_reaches_both_compilers(shell):
    text = "#include <cuda_runtime.h>\n#ifndef CW_NATIVE_WARP\n#error 32 lanes\n#endif\n"
    files = {"a.cu": text, "b.c": text}

    shell("nvcc -M a.cu; gcc -c b.c", files, options=["--warp", "native"])
    assert "32 lanes" in shell("gcc -c b.c", status=1).stderr


@needs("make")
def test_dependency_files_name_both_sides_headers(shell, folder):
    files = {
        "a.cu": '#include <stdio.h>\n#ifdef __CUDA_ARCH__\n#include "for $gpu.h"\n'
        "#else\n#include <host.h>\n#endif\n",
        "for $gpu.h": "",
        "inc/host.h": "",
    }
    rule = "a.cu \\\n  for\\ $$gpu.h \\\n  inc/host.h\n"

    shell("nvcc -Iinc -MMD -MP -c a.cu -o b.o", files)

    assert (folder / "b.d").read_text() == f"b.o: {rule}\nfor\\ $$gpu.h:\n\ninc/host.h:\n"
    assert shell("nvcc -Iinc -MM -MT x a.cu").stdout == f"x: {rule}"
    assert "stdio.h" in shell("nvcc -Iinc -M -D__CUDACC__ a.cu").stdout


def test_preprocessing_shows_the_device_side(shell):
    assert "arch = 800;" in shell("echo 'arch = __CUDA_ARCH__;' | nvcc -E -x cu -").stdout


def test_fmad_decides_whether_products_are_rounded(shell):
    text = """
    #include <stdio.h>
    __global__ void error_of_square(float x, float square) { printf("%d", x * x - square != 0); }
    int main() { error_of_square<<<1, 1>>>(0.1f, 0.1f * 0.1f); cudaDeviceSynchronize(); }
    """

    assert shell("nvcc -run a.cu; nvcc -fmad=false -run a.cu", {"a.cu": text}).stdout == "10"


def test_a_per_thread_default_stream_uses_hips_entries_for_it(shell, folder):
    files = {"a.cu": TRIPLE + "int main() { return tripled(2); }"}

    shell("nvcc --default-stream per-thread -run a.cu", files, status=6)

    program = (folder / "a.out").read_bytes()
    assert b"hipLaunchKernel_spt" in program
    assert b"hipMemcpy_spt" in program


def test_code_that_only_clang_frowns_on_builds(shell):
    files = {
        "a.cu": """
        void old() throw(int) { register int wide = 300; char narrow[] = {wide}; }
        char* text = "text";
        __device__ alignas(64) float aligned[4];
        static_assert(__alignof__(aligned) == 64, "");
        #pragma nv_diag_suppress 177
        int main() { cudaFree(0); }
        """,
        "b.c": "f() { int* pointer = undeclared(); } int undeclared() { return 0; }",
    }
    flags = "-std=c++11 -Werror all-warnings -Xcompiler -Wall,-Werror,-fno-gnu-unique,-Wlogical-op"

    assert "unused variable 'narrow'" in shell(f"nvcc {flags} a.cu b.c", files).stderr


def test_hipcc_builds_hip_from_cpp_files(shell, folder):
    files = {
        "a.cpp": """
        #include <hip/hip_runtime.h>
        __device__ int lanes();
        __global__ void report() { printf("%d", lanes()); }
        int main() { report<<<1, 1>>>(); return hipDeviceSynchronize(); }
        """,
        "b.hip": "#include <hip/hip_runtime.h>\n__device__ int lanes() { return warpSize; }",
    }
    script = "hipcc -std=c++17 -fgpu-rdc -c a.cpp b.hip; hipcc -fgpu-rdc --hip-link a.o b.o"

    assert shell(f"{script}; ./a.out; hipcc --genco b.hip -o b.co", files).stdout == "64"
    assert (folder / "b.co").read_bytes().startswith(b"__CLANG_OFFLOAD_BUNDLE__")


def test_the_toolkit_says_which_cuda_it_stands_for(crosswave):
    toolkit = Path(crosswave("toolkit").stdout.strip())

    version = subprocess.check_output([toolkit / "bin/nvcc", "--version"], text=True)

    assert "release 12.9," in version
    assert "Crosswave" in version
    assert (toolkit / "include/cuda_runtime.h").is_file()


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["--gpu", "mi210"], 2, "name the command"),
        (["--gpu", "mi210", "no-such-command"], 1, "cannot find the command"),
        (["--gpu", "mi210", "--count", "0", "true"], 1, "cannot emulate 0 GPUs"),
        (["--gpu", "mi210", "--", "sh", "-c", "echo $0 >&2; exit 7", "--gpu"], 7, "--gpu"),
    ],
)
def test_exec_fails_for_itself_or_for_its_command(crosswave, words, status, complaint):
    assert complaint in crosswave("exec", *words, status=status).stderr


@needs("make", "g++")
@pytest.mark.parametrize(
    ("names", "gpus"),
    [
        ("cppIntegration", "mi210,rx7900xtx"),
        ("cudaOpenMP simpleSeparateCompilation", "mi210"),
        pytest.param("cudaOpenMP simpleSeparateCompilation", "rx7900xtx", marks=pytest.mark.long),
    ],
)
def test_nvidias_samples_build_with_their_own_makefiles(samples, tmp_path, names, gpus):
    words, count = ["--work", tmp_path, "--gpu", gpus, *names.split()], len(names.split())
    command = [sys.executable, "-m", "benchmarks.cuda_samples", *words]

    done = subprocess.run(command, cwd=TESTS.parent, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.splitlines()[-1].count(f"{count} of {count}") == len(gpus.split(","))


def test_cuda_and_hip_files_of_one_device_link_share_their_variables(crosswave, tmp_path):
    (tmp_path / "set.hip").write_text("""#include <hip/hip_runtime.h>
    __device__ int value;
    __global__ void set() { value = 42; }
    void set_value() { set<<<1, 1>>>(); }""")
    (tmp_path / "main.cu").write_text("""extern __device__ int value;
    __global__ void show() { printf("%d", value); }
    void set_value();
    int main() { set_value(); show<<<1, 1>>>(); return cudaDeviceSynchronize(); }""")

    done = crosswave("run", "--gpu", "mi210", "-rdc", "main.cu", "set.hip", cwd=tmp_path)

    assert done.stdout == "42"
