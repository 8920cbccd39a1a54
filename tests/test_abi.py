"""The headers that we declare CUDA in, against NVIDIA's own."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import abi_probe
import pytest
import vendor
from abi_probe import clang, including
from marks import long, needs

from crosswave.cuda import names
from crosswave.cuda.generated_headers import HEADERS
from crosswave.cuda.headers import include_folder
from crosswave.cuda.level import Release
from crosswave.gpus.tables import read_table
from crosswave.toolchain.maths_libraries import RCCL_HEADER, STAND_INS

RUNTIME = ("cuda_runtime_api.h", "library_types.h", "cuda_profiler_api.h")
# Headers that can be read together, and the tables that they declare. The runtime is apart, so
# that no template of cuda_runtime.h stands in for a function.
GROUPS = {
    "runtime": (RUNTIME, ("runtime",)),
    "driver": (
        ("cudaTypedefs.h", "cudaProfilerTypedefs.h", "nvrtc.h", "nvml.h", "nvJitLink.h"),
        ("driver", "nvrtc", "nvml", "nvjitlink"),
    ),
    "maths": (
        (
            *("cublasXt.h", "cublasLt.h", "cufftXt.h", "curand.h", "cusolverDn.h", "cusolverRf.h"),
            "cusolverSp_LOWLEVEL_PREVIEW.h",
        ),
        ("cublas", "cublaslt", "cufft", "curand", "cusolver", "cusparse"),
    ),
    "legacy": (("cublas.h",), ("cublas_legacy",)),
}
ALL = [header for group in ("runtime", "driver", "maths") for header in GROUPS[group][0]]
HAND_WRITTEN = ("cuda_runtime.h", "cuda_fp16.h", "cuda_bf16.h", "cuComplex.h")
RELEASES = (12, 13)
PER_THREAD = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"
CUDA_NAME = re.compile(r"cu|CU|nvrtc|NVRTC|nvml|NVML|PFN_cu")
# The helpers of NVIDIA's own headers, and macros for parts of NVML that no AMD GPU has.
NOT_DECLARED = re.compile(
    r"_DEPRECATED|_CPP_VERSION|^NVML_(255_MASK|VGPU|POWER_SMOOTHING|GPU_FABRIC|NVLINK_ERROR)"
    r"|^cubin$"  # An argument in an inline function.
)


def ours(release=12):
    return (f"-I{include_folder(Release(str(release)))}",)


def theirs(release=12):
    return tuple(vendor.nvidia_include_flags(release))


@cache
def preprocessed(headers, flags):
    return clang(including(headers), "-E", "-dD", "-P", "-w", *flags, "-xc++")


def words_in(text):
    return set(re.findall(r"\b[A-Za-z_]\w*", re.sub(r'"[^"\n]*"', "", text)))


def facts_in(group, release=12):
    libraries = (names.library(table, Release(str(release))) for table in GROUPS[group][1])
    return [fact for library in libraries for fact in abi_probe.facts_of(library)]


def differences(headers, lines, flags, tmp_path, our_flags=None):
    found = abi_probe.run(headers, lines, our_flags or ours(), tmp_path / "ours")
    wanted = abi_probe.run(headers, lines, flags, tmp_path / "theirs")
    assert len(wanted) >= len(lines)
    return {what: (found[what], wanted[what]) for what in wanted if found[what] != wanted[what]}


@pytest.mark.parametrize(
    ("group", "least"), [("runtime", 1200), ("driver", 3400), ("maths", 3200), ("legacy", 150)]
)
@pytest.mark.parametrize("release", RELEASES)
def test_values_layouts_and_signatures_are_nvidias(group, least, release, tmp_path):
    headers = GROUPS[group][0]
    known = words_in(preprocessed(headers, theirs(release)))
    lines = [line for name, line in facts_in(group, release) if name in known]

    assert len(lines) >= least
    assert differences(headers, lines, theirs(release), tmp_path, ours(release)) == {}


def test_cuda_13_has_no_row_that_nvidia_lacks():
    known = set().union(*(words_in(preprocessed(h, theirs(13))) for h, _ in GROUPS.values()))
    rows = [row for table in names.LIBRARIES for row in names.changes(table, Release.CUDA_13)]

    assert len(rows) > 300
    assert [row.name for row in rows if (row.name in known) != bool(row.declaration)] == []


@pytest.mark.long
def test_nccl_and_the_stand_in_for_rccl_are_as_nvidia_declares_nccl(tmp_path):
    header = vendor.nvidia_nccl_header()
    flags = (f"-I{header.parent}", *theirs())
    facts = dict(abi_probe.facts_of(names.library("nccl")))
    for type_, start in (("ncclConfig_t", "CONFIG"), ("ncclSimInfo_t", "SIM_INFO")):
        value = f"{type_} NCCL_{start}_INITIALIZER"
        fields = names.resolve(names.find_type(type_).type)
        facts[f"NCCL_{start}_INITIALIZER"] = " ".join(
            f'NUMBER("first {type_}.{field.name}", (long)({value}).{field.name})'
            for field in names.find_type(fields.name).fields
        )
    declared = set(re.findall(r"\b(?:nccl|NCCL_)\w+", preprocessed(("nccl.h",), flags)))
    rccl = (STAND_INS / RCCL_HEADER).read_text().replace("hipStream_t", "cudaStream_t")
    (tmp_path / "nccl.h").write_text(rccl.replace("hip/hip_runtime_api", "cuda_runtime_api"))
    shared = [line for name, line in facts.items() if name in words_in(rccl)]

    assert declared - {row.name for row in names.rows("nccl")} == {"NCCL_H_"}
    assert differences(["nccl.h"], [*facts.values()], flags, tmp_path) == {}
    assert differences(["nccl.h"], shared, flags, tmp_path, (f"-I{tmp_path}", *ours())) == {}


def test_what_nvidia_has_removed_is_as_it_was_in_cuda_11(tmp_path):
    known = set().union(*(words_in(preprocessed(h, theirs())) for h, _ in GROUPS.values()))
    headers = ("cuda_runtime_api.h", "cuda.h")
    earlier = words_in(preprocessed(headers, theirs(11)))
    removed = {name: line for g in GROUPS for name, line in facts_in(g) if name not in known}
    # CUDA 12 gave this struct the plain name, so here it has both.
    lines = [line for n, line in removed.items() if n in earlier and "Desc_v2" not in n + line]
    lines = [line for line in lines if "TextureObject_v2" not in line]

    assert {"textureReference", "cudaBindTexture2D"} < removed.keys() & earlier
    assert differences(headers, lines, theirs(11), tmp_path) == {}
    # The only packages with the cuSPARSE of CUDA 10 and 11 are hundreds of MB.
    assert [n for n in removed.keys() - earlier if not re.match(r"(?i)cusparse|csr", n)] == []


@pytest.mark.parametrize("release", RELEASES)
def test_hand_written_types_have_nvidias_sizes_and_alignments(release, tmp_path):
    vectors = [name for name in names.names("vectors") if not name.startswith("make_")]
    halves = ["__half", "__half2", "__nv_bfloat16", "__nv_bfloat162"]
    types = [*vectors, *halves, *(f"{name}_raw" for name in halves), "dim3", "cuDoubleComplex"]
    if release >= 13:
        wide = ("long", "ulong", "longlong", "ulonglong", "double")
        types += [f"{name}4_{alignment}a" for name in wide for alignment in (16, 32)]
    lines = [f'{abi_probe.layout_fact(name)} TYPE("{name}", {name})' for name in types]

    assert differences(HAND_WRITTEN, lines, theirs(release), tmp_path, ours(release)) == {}


def test_the_comparison_sees_a_wrong_value_offset_and_signature(tmp_path):
    def spoil(header, old, new):
        text = (folder / header).read_text()
        assert old in text
        (folder / header).write_text(text.replace(old, new))

    folder = shutil.copytree(include_folder(), tmp_path / "include")
    spoil("driver_types.h", "cudaMemcpyDefault = 4", "cudaMemcpyDefault = 5")
    spoil("driver_types.h", "size_t x;\n  size_t y;", "size_t y;\n  size_t x;")
    facts = dict(facts_in("runtime"))
    lines = [facts[name] for name in ("cudaMemcpyDefault", "cudaPos", "cudaFree")]
    compare = RUNTIME, lines, theirs(), tmp_path, [f"-I{folder}"]

    assert differences(*compare).keys() == {"cudaMemcpyDefault", "cudaPos.x", "cudaPos.y"}
    spoil("cuda_runtime_api.h", "cudaFree(void*)", "cudaFree(char*)")
    with pytest.raises(AssertionError, match="static_cast"):
        differences(*compare)


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("release", RELEASES)
def test_all_that_nvidia_declares_has_a_declaration(group, release):
    def declared(flags):
        text = re.sub(r"(?m)^#define (\w+).*", r"\1", preprocessed(GROUPS[group][0], flags))
        # A parameter's name follows a type, and is the last word before a comma or a bracket.
        return words_in(re.sub(r"(?<=[\w*&])[ *&]+\w+\s*(?=[,)\[]|= *\(?\w+\)?\s*\))", "", text))

    missing = declared(theirs(release)) - words_in(preprocessed(GROUPS[group][0], ours(release)))

    assert [n for n in sorted(missing) if CUDA_NAME.match(n) and not NOT_DECLARED.search(n)] == []


@pytest.mark.parametrize("flags", [(), (PER_THREAD,)])
@pytest.mark.parametrize("release", RELEASES)
def test_a_call_reaches_the_symbol_that_it_does_under_nvidias_headers(flags, release):
    tables = [table for table in names.LIBRARIES if table != "cublas_legacy"]
    libraries = [names.library(table, Release(str(release))) for table in tables]
    known = words_in(preprocessed(tuple(ALL), theirs(release)))
    functions = [function for library in libraries for function in library.functions.values()]
    calls = [name for f in functions for name in f.aliases or [f.name] if name in known]
    text = including(ALL) + "".join(f'@ "{name}" {name}\n' for name in calls)

    def symbols(folders):
        return dict(re.findall(r'@ "(\w+)" (\w+)', clang(text, "-E", *flags, *folders, "-xc")))

    found, wanted = symbols(ours(release)), symbols(theirs(release))

    assert wanted["cuMemcpyHtoD"] == "cuMemcpyHtoD_v2" + "_ptds" * len(flags)
    assert {n: (found[n], s) for n, s in wanted.items() if found[n] != s} == {}


@pytest.mark.parametrize("release", RELEASES)
def test_default_arguments_are_nvidias(release):
    def defaults(flags):
        text = preprocessed(RUNTIME, flags).replace("__null", "0")
        declared = re.findall(r"\b(cuda\w+)\(([^(){};]*=[^(){};]*)\)", text)
        return {name: re.findall(r"= *(\w+)", parameters) for name, parameters in declared}

    found, wanted = defaults(ours(release)), defaults(theirs(release))

    assert wanted["cudaMemcpyToSymbol"] == ["0", "cudaMemcpyHostToDevice"]
    assert {name: found.get(name) for name in wanted} == wanted
    assert all(re.search(r"cudaBind|_v\d$|MultiDevice", name) for name in found.keys() - wanted)


def test_no_cuda_name_is_a_macro_unless_nvidias_is():
    def macros(flags):
        return set(re.findall(r"(?m)^#define (\w+)", preprocessed((*ALL, *HAND_WRITTEN), flags)))

    rows = {row.name for table in names.tables() for row in names.rows(table)}

    assert (macros(ours()) - macros(theirs())) & rows == set()


@pytest.mark.parametrize("language", ["c", "c++", "cuda"])
def test_no_hip_name_is_in_sight(language):
    folder = include_folder()
    headers = sorted({path.name for path in folder.glob("*.h")} - {"cublas.h"})
    words = [f"-x{language}"]
    if language == "c":
        headers = [*ALL, *HAND_WRITTEN]
    elif language == "c++":
        headers = [*ALL, *HAND_WRITTEN, "nvToolsExt.h"]
    else:
        words = ["-nocudainc", "-nocudalib", "--cuda-device-only", "-D__CUDACC__", *words]
        words = ["--cuda-gpu-arch=sm_80", "-include", "cuda_runtime.h", theirs()[-1], *words]

    text = clang(including(headers), "-E", "-dD", "-P", "-w", *ours(), *words)

    seen = words_in(text)
    assert "cudaMalloc" in seen
    assert {
        word for word in seen if re.match(r"(?i)_*(?:hip|roc(?:blas|fft|rand|prim))", word)
    } == set()


@needs("gcc")
@pytest.mark.parametrize("release", [12, long(13)])
def test_each_header_is_c89_alone_and_all_are_in_either_order(release):
    generated = [row["name"] for row in read_table(HEADERS) if row["guard"]]
    together = [header for header in generated if header != "cublas.h"]
    for headers in [*([header] for header in generated), together, together[::-1]]:
        command = [
            "gcc",
            "-std=gnu89",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-fsyntax-only",
            *ours(release),
        ]
        text = including(headers)
        done = subprocess.run([*command, "-xc", "-"], input=text, text=True, capture_output=True)
        assert done.returncode == 0, (headers, done.stderr[:2000])


@needs("g++")
def test_small_floats_convert_as_nvidias_do(tmp_path):
    def table(flags):
        source = Path(__file__).with_name("programs") / "small_floats/table.cpp"
        subprocess.run(["g++", *flags, source, "-o", tmp_path / "table"], check=True)
        return subprocess.check_output(tmp_path / "table", text=True).splitlines()

    wanted = table(theirs())

    assert len(wanted) > 100
    assert table(ours()) == wanted


def test_a_programs_macros_may_have_the_names_of_nvidias_parameters():
    macros = [f"-D{name}=5" for name in ("rows", "n", "alpha", "lda", "incx", "nbytes")]

    clang(including(ALL), "-fsyntax-only", *macros, *ours(), "-xc")
