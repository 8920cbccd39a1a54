"""AMD's runtime and libraries on a card with no ROCm. The card and the packages are made up."""

import hashlib
import re
import sys
import tomllib
from pathlib import Path

import pytest
from mirror import debian_package, serving

from crosswave.build.libraries import library_folder
from crosswave.gpus.processors import PROCESSORS
from crosswave.gpus.tables import read_table
from crosswave.toolchain import amd_libraries, maths_libraries, runtimes
from crosswave.toolchain.locate import choose_toolchain, ready_toolchain
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter

pytestmark = pytest.mark.skipif(
    bool(choose_toolchain().rocm) or Path("/opt/rocm").exists(), reason="ROCm is installed"
)

# Every Python that a command starts reads this.
MACHINE = """
import os
from pathlib import Path
from crosswave.devices import kfd
from crosswave.gpus.targets import parse_target
from crosswave.toolchain import runtimes
home = Path(__file__).parent
cards = os.environ["CARDS"].split()
kfd.kfd_gpus = lambda root=None: [kfd.KfdGpu(name, parse_target(name), "") for name in cards]
runtimes.machine_glibc = lambda: runtimes.parse_glibc(os.environ["GLIBC"])
runtimes.amd_root = lambda: Path(os.environ["DOWNLOADS"])
runtimes.NEWER_PACKAGES = home / "runtime.toml"
from crosswave.toolchain import amd_libraries
amd_libraries.TABLE, amd_libraries.LOADER_CACHE = home / "libraries.tsv", home / "ld.so.cache"
"""
LIBRARIES = {
    "libroctx64.so.4": "",
    "libfmt.so.11": "",
    "libamdhip64.so.6": "int hipRuntimeGetVersion(int* n) { *n = 60499999; return 0; }",
    "librocblas.so.4": "double rocblas_work(double x) { return x / 2; }",
    "librocsolver.so.0": "int rocsolver_dgetrf_batched(void) { return 9; }",
    "libhipblaslt.so.1": "int hipblasLtCreate(void) { return 5; }",
    "libhipblas.so.2": """
        #include <dlfcn.h>
        double rocblas_work(double);
        double hipblasCreate(int n, double x) { return n + rocblas_work(x); }
        int hipblasDgetrfBatched(void) {
          void* solver = dlopen("librocsolver.so.0", RTLD_NOW);
          return solver ? ((int (*)(void))dlsym(solver, "rocsolver_dgetrf_batched"))() : -1;
        }""",
}
KERNELS = ["Kernels-gfx90a-xnack+.hsaco", "Library_gfx1030.dat", "Library_fallback.dat"]
PROGRAMS = {
    "version": ("", """
        int n = 0;
        void* runtime = dlopen("libamdhip64.so", RTLD_LAZY);
        ((int (*)(int*))dlsym(runtime, "hipRuntimeGetVersion"))(&n);
        printf("%d.%d", n / 10000000, n / 100000 % 100);"""),
    "blas": ("-lhipblas", """
        double hipblasCreate(int, double);
        int hipblasDgetrfBatched(void);
        printf("start ");
        if (count < 3) printf("%g", hipblasCreate(40, 5));
        if (count == 2) printf(" %d", hipblasDgetrfBatched());"""),
    "lt": ("-lhipblaslt", 'int hipblasLtCreate(void); printf("%d", hipblasLtCreate());'),
    "ranks": ("-lrccl", "int ncclGroupStart(void); ncclGroupStart();"),
    "foreign": ("-l:librocblas.so.4", """
        double rocblas_work(double);
        printf("%g", rocblas_work(3));"""),
    "bundled": ("-l:librocblas.so.4 -Wl,-rpath,$ORIGIN", "int rocblas_work(); rocblas_work();"),
    "later": ("-l:librocblas.so.5", "double rocblas_work(double); rocblas_work(3);"),
}  # fmt: skip


def compile_c(text, output, *flags):
    toolchain = ready_toolchain(Reporter())
    command = [*toolchain.compiler("clang"), f"--ld-path={toolchain.tool('ld.lld')}"]
    command += [f"-L{library_folder(toolchain)}", f"-L{output.parent}", "-x", "c", "-", "-ldl"]
    run_tool([*command, *filter(None, flags), "-o", output], "cannot build", stdin=text.encode())


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The programs, and the real tables with the small packages pinned in them."""
    home = tmp_path_factory.mktemp("card")
    for soname, text in (LIBRARIES | {"librocblas.so.5": LIBRARIES["librocblas.so.4"]}).items():
        needs = "-l:librocblas.so.4" * (soname == "libhipblas.so.2")
        compile_c(text, home / soname, "-shared", "-fPIC", f"-Wl,-soname,{soname}", needs)
    for name, (library, body) in PROGRAMS.items():
        text = "#include <dlfcn.h>\n#include <stdio.h>\nint main(int count, char** words) {%s}"
        compile_c(text % body, home / name, *library.split(), "-Wl,--allow-shlib-undefined")

    def pin(name, soname):
        files = {soname: (home / soname).read_bytes() if soname in LIBRARIES else b""}
        files |= {f"rocblas/library/{file}": b"" for file in KERNELS if name == "rocblas"}
        package = debian_package({f"lib/x86_64-linux-gnu/{k}": v for k, v in files.items()})
        (home / f"{name}.deb").write_bytes(package)
        sha256 = hashlib.sha256(package).hexdigest()
        return {"path": f"{name}.deb", "sha256": sha256, "size": len(package)}

    rows = read_table(amd_libraries.TABLE)
    rows = [r | pin(r["name"], r["sonames"].split(",")[0]) if r["path"] else r for r in rows]
    lines = ["\t".join(map(str, cells)) for cells in (rows[0], *(row.values() for row in rows))]
    (home / "libraries.tsv").write_text("\n".join(lines))
    first = runtimes.NEWER_PACKAGES.read_text().split("[[package]]")[1]
    for key, value in pin("runtime", "libamdhip64.so.6").items():
        first = re.sub(rf"(?m)^{key} = .*", f"{key} = {value!r}", first)
    (home / "runtime.toml").write_text(f"[[package]]{first}")
    (home / "sitecustomize.py").write_text(MACHINE)
    return home


@pytest.fixture
def mirror(home, monkeypatch):
    with serving(monkeypatch) as server:
        server.files |= {f"/{path.name}": path.read_bytes() for path in home.glob("*.deb")}
        yield server


@pytest.fixture
def on_card(crosswave, home, mirror, tmp_path):
    """Runs a command. Its `downloads` are the packages that it asked the mirror for."""

    def run(*words, cards="gfx90a", glibc="2.43", status=0, **variables):
        machine = {"PYTHONPATH": home, "CARDS": cards, "GLIBC": glibc, "DOWNLOADS": tmp_path}
        mirror.requests.clear()
        variables = {"CROSSWAVE_RUNTIME": "", "LD_LIBRARY_PATH": ""} | machine | variables
        done = crosswave(*words, cwd=home, env=variables, status=status)
        done.downloads = [Path(path).stem for path in mirror.requests if path.endswith(".deb")]
        return done

    return run


def test_the_newest_runtime_that_glibc_allows_is_downloaded_once(on_card):
    old = on_card("run", "./version", glibc="2.37")
    first, second = (on_card("run", "./version", glibc="2.38") for _ in range(2))
    asked = on_card("run", "./version", CROSSWAVE_RUNTIME="6.3")

    assert (old.stdout, old.downloads) == (asked.stdout, asked.downloads) == ("6.3", [])
    assert (first.stdout, first.downloads) == ("6.4", ["runtime"])
    assert re.search(r"AMD's runtime 6.4 .* \d+ KiB to download", first.stderr)
    assert (second.stdout, second.stderr, second.downloads) == ("6.4", "", [])


def test_offline_the_older_runtime_serves_the_gpus_that_it_knows(on_card, mirror):
    mirror.files.clear()

    known = on_card("run", "./version")
    newer = on_card("run", "./version", cards="gfx950", status=1)

    assert known.stdout == "6.3"
    assert "runtime 6.3 is used in place of 6.4" in known.stderr
    assert "cannot download runtime.deb" in newer.stderr


def test_a_runtime_that_cannot_serve_is_refused(on_card):
    newer = on_card("run", "./version", cards="gfx950", glibc="2.36", status=1)
    wrong = on_card("run", "./version", CROSSWAVE_RUNTIME="7", status=1)

    assert "gfx950 needs AMD's runtime 6.4" in newer.stderr
    assert "needs glibc 2.38, and this machine has 2.36" in newer.stderr
    assert "give 6.3 or 6.4" in wrong.stderr


@pytest.mark.parametrize("command", ["run", "exec"])
def test_a_program_gets_just_the_libraries_that_it_calls(on_card, command, tmp_path):
    solve = ["--", "solve"] if command == "run" else ["solve"]

    first = on_card(command, "./blas")
    solving, again = (on_card(command, "./blas", *solve) for _ in range(2))

    assert first.stdout == "start 42.5"
    assert first.downloads == ["runtime", "roctx", "rocblas", "hipblas"]
    assert re.search(r"installing rocBLAS .* \d+ KiB to download", first.stderr)
    assert (solving.stdout, solving.downloads) == ("start 42.5 9", ["fmt", "rocsolver"])
    assert (again.stdout, again.stderr) == ("start 42.5 9", "")
    kept = {path.name for path in tmp_path.glob("*/rocblas/library/*")}
    assert kept == {"Kernels-gfx90a-xnack+.hsaco", "Library_fallback.dat"}


def test_hipblaslt_answers_to_the_name_that_programs_link(on_card):
    assert on_card("run", "./lt", cards="gfx1036 gfx1201").stdout == "5"


@pytest.mark.parametrize(
    ("words", "cards", "glibc", "reason", "cure"),
    [
        (["./blas"], "gfx90a", "2.36", "rocBLAS needs glibc 2.38", "hipblas-dev"),
        (["./blas"], "gfx1201", "2.43", "rocBLAS has no code for gfx1201", "hipblas-dev"),
        (["./blas"], "gfx1031", "2.43", "no code for gfx1031", "HSA_OVERRIDE_GFX_VERSION=10.3.0"),
        (["./blas", "--", "solve"], "gfx90a", "2.41", "needs glibc 2.43", "rocsolver-dev"),
        (["./ranks"], "gfx90a", "2.43", "there is no pinned RCCL", "rccl-dev"),
    ],
)
def test_a_call_that_cannot_be_served_says_what_to_install(
    on_card, words, cards, glibc, reason, cure
):
    done = on_card("run", *words, cards=cards, glibc=glibc, status=127)

    assert reason in done.stderr
    assert cure in done.stderr.partition("hint:")[2]


def test_a_library_that_cannot_be_had_does_not_stop_a_program_that_never_calls_it(on_card):
    assert on_card("run", "./blas", "--", "call", "nothing", glibc="2.36").stdout == "start "


def test_a_wrong_download_is_refused(on_card, mirror):
    mirror.files["/rocblas.deb"] = mirror.files["/hipblas.deb"]

    done = on_card("run", "./blas", status=1)

    assert "pinned SHA-256" in done.stderr
    assert "hipblas-dev" in done.stderr


def test_the_machines_own_library_is_preferred(on_card, home, tmp_path):
    (own := tmp_path / "own/lib").mkdir(parents=True)
    (own / "librocblas.so.4").symlink_to(home / "librocblas.so.4")

    listed = on_card("run", "./blas", cards="gfx1201", LD_LIBRARY_PATH=own)
    named = on_card("run", "./blas", cards="gfx1201", ROCM_PATH=own.parent)

    assert listed.stdout == named.stdout == "start 42.5"
    assert listed.downloads == ["runtime", "hipblas"]


def test_a_foreign_program_gets_rocblas_or_is_told_what_it_lacks(on_card):
    served, later = on_card("run", "./foreign"), on_card("run", "./later", status=1)

    assert (served.stdout, served.downloads) == ("1.5", ["runtime", "roctx", "rocblas"])
    assert "it needs AMD's librocblas.so.5" in later.stderr
    assert on_card("run", "./bundled", cards="gfx1201").stderr == ""


def test_a_library_that_is_installed_is_not_given_to_a_machine_that_it_cannot_serve(on_card):
    on_card("run", "./lt")

    assert "needs glibc 2.38" in on_card("run", "./lt", glibc="2.37", status=127).stderr


def test_nccl_returns_an_error_without_rccl(on_card):
    text = "import ctypes; print(ctypes.CDLL('libnccl.so.2').ncclGroupStart())"

    done = on_card("exec", sys.executable, "-c", text)

    assert done.stdout == "2\n"  # ncclSystemError
    assert "install ROCm's package rccl" in done.stderr


def test_doctor_downloads_ahead_for_another_machine(on_card, mirror):
    before = on_card("doctor", cards="gfx1030")
    on_card("doctor", "--install", "--library", "hipblas", "--target", "gfx1030", cards="")
    mirror.files.clear()
    after = on_card("doctor", cards="gfx1030")

    assert before.downloads == []
    assert re.search(r"hipBLAS +downloaded when a program needs it", before.stdout)
    assert re.search(r"hipBLAS +pinned, in", after.stdout)
    assert re.search(r"hipBLASLt +the pinned hipBLASLt has no code for gfx1030", after.stdout)
    assert on_card("run", "./blas", cards="gfx1030").stdout == "start 42.5"


def test_the_pins_are_of_the_release_whose_headers_programs_are_built_with():
    pinned = amd_libraries.amd_libraries()
    toolchain = tomllib.loads(runtimes.NEWER_PACKAGES.with_name("packages.toml").read_text())
    headers = {Path(package["path"]).name for package in toolchain["package"]}

    for row in read_table(maths_libraries.TABLE):
        library = pinned[row["name"]]
        assert library.sonames[-1] == row["soname"]
        assert f"lib{library.name}-dev_{library.path.partition('_')[2]}" in headers
    assert {name for each in pinned.values() for name in each.targets} <= set(PROCESSORS)
