"""The name tables, against both vendors' headers and against hipify-perl."""

import re
from collections import Counter

import pytest
import vendor

from crosswave.cuda import names as cuda_names
from crosswave.gpus.tables import read_table
from crosswave.porting.names import TABLES, all_rows, headers, names

OUR_HEADERS = TABLES.parents[1] / "include"
ROWS = [{"cuda": row.name, "hip": row.hip, "note": row.note} for row in all_rows()]
INDEX = {path.stem: read_table(path) for path in TABLES.glob("libraries/index/*.tsv")}
SHARED = {
    cuda: hip
    for table in {"compiler_macros", *(table for header in headers() for table in header.tables)}
    for cuda, hip in names(table).items()
}
# No package that we can pin declares HIP 7's 4-bit floats, RCCL's later macros, or MIOpen's names.
UNCHECKED = re.compile(r"__hip_\w*fp4|__HIP_E2M1|hipRound|NCCL_(COMM|CONFIG|CTA|S[HIP]|UNDEF|WIN)")


def code_of(paths):
    text = "\n".join(path.read_text(errors="replace") for path in paths)
    return re.sub(r"(?s)/\*.*?\*/|//[^\n]*+|(?m:^ *+# [^\n]*+)", " ", text)


def words_in(text):
    return set(re.findall(r"\b[A-Za-z_]\w*+", text))


def parameter_counts(text):
    declared = re.findall(r"\b(\w++)\s*+\(([^(){};]*+)\)\s*+(?:;|except|noexcept)", text)
    counts = {}
    for name, parameters in declared:
        count = 0 if parameters.strip() in ("", "void") else parameters.count(",") + 1
        counts.setdefault(name, set()).add(count)
    return counts


@pytest.fixture(scope="module")
def hip6():
    runtime = vendor.amd_headers()[0]
    patterns = ("hip/**/*.h", "hipcub/**/*.hpp", "thrust/system/hip/*.h")
    return words_in(code_of(path for pattern in patterns for path in runtime.glob(pattern)))


@pytest.fixture(scope="module")
def amd_libraries():
    own, others = vendor.amd_headers()
    found = [*own.glob("hip[bfrs]*/**/*.h"), *others.rglob("*.h")]
    return code_of([*found, *vendor.later_amd_declarations()])


def test_each_name_that_hipify_perl_maps_has_a_row():
    script = vendor.hipify_perl().read_text()
    mapped = {
        cuda: hip
        for body in re.findall(r"(?s)sub (?:simple|experimental)Substitutions \{.*?\n\}", script)
        for cuda, hip, kind in re.findall(r'subst\("(.*?)", "(.*?)", "(.*?)"\)', body)
    }
    assert len(mapped) >= 5463
    known = {row["cuda"] for row in ROWS + INDEX["headers"]} | SHARED.keys()
    known |= {header.name for header in headers()}
    missing = {cuda.replace("\\", "") for cuda, hip in mapped.items() if cuda != hip} - known

    # These are Caffe2's and the samples' own, and a usual name for a variable.
    assert missing == {
        *("CUDAContext", "cuda_stream", "REGISTER_CUDA_OPERATOR", "REGISTER_CUDA_OPERATOR_CREATOR"),
        *("caffe2/core/common_cudnn.h", "caffe2/operators/spatial_batch_norm_op.h"),
        *("helper_cuda.h", "helper_math.h"),
    }


def test_each_hip_name_is_declared_by_amd(hip6, amd_libraries):
    declared = hip6 | words_in(amd_libraries)
    wanted = [row["hip"] for row in ROWS + INDEX["plain"]] + list(SHARED.values())
    theirs = {name for name in wanted if re.match(r"(?i)(_*i?hip|make_hip|nccl|roctx)\w*$", name)}

    assert len(theirs) > 3800
    assert [name for name in sorted(theirs - declared) if not UNCHECKED.match(name)] == []


def test_a_runtime_name_that_hip_6_lacks_says_so(hip6):
    own = {row.name for table in ("runtime", "driver", "nvrtc") for row in cuda_names.rows(table)}
    rows = [row for row in ROWS if row["cuda"] in own]
    rows += [*read_table(TABLES / "libraries/small_floats.tsv"), *INDEX["plain"]]
    later = [row for row in rows if re.match("_*hip|HIP_", row["hip"]) and row["hip"] not in hip6]
    libraries = ("hipblas", "hiprand", "hipfft", "hipsparse")

    silent = [r for r in later if "needs" not in r["note"] and not r["hip"].startswith(libraries)]

    assert len(later) > 100
    assert silent == []


def test_a_call_whose_parameters_differ_in_number_has_a_note(amd_libraries):
    nvidia = parameter_counts(code_of(vendor.nvidia_headers().glob("*.h")))
    amd = parameter_counts(amd_libraries)
    compared = {
        row["cuda"]: (counts, amd[row["hip"]])
        for row in ROWS
        # cublas_v2.h gives the plain names to the _v2 forms.
        if (counts := nvidia.get(row["cuda"] + "_v2") or nvidia.get(row["cuda"]))
        and row["hip"] in amd
        and not row["note"]
    }

    assert len(compared) > 1300
    assert {name for name, (cuda, hip) in compared.items() if cuda.isdisjoint(hip)} == set()


def test_a_name_has_one_row_and_is_never_renamed_twice():
    # cublas_v2.h gives the legacy API's names other meanings.
    counts = Counter(row["cuda"] for row in ROWS)
    counts -= Counter(row.name for row in cuda_names.rows("cublas_legacy") if counts[row.name] > 1)

    assert [name for name, count in counts.items() if count > 1] == []
    renamed = {row["cuda"] for row in ROWS if row["hip"] not in ("", row["cuda"])}
    assert [row for row in ROWS if row["hip"] in renamed] == []


def test_each_header_is_one_of_amds_or_ours():
    folders = [*vendor.amd_headers(), OUR_HEADERS]
    bound = "".join(path.read_text() for path in vendor.later_amd_declarations())
    wanted = {row["hip"] for row in INDEX["headers"] + INDEX["plain_headers"]}
    wanted |= {row["bridge"] for row in INDEX["headers"]}

    missing = {
        header
        for header in wanted - {""}
        if f'"{header}"' not in bound and not any((f / header).is_file() for f in folders)
    }

    assert missing == {"miopen/miopen.h", "hip/hip_fp4.h", "hip/hip_fp6.h"}
