"""How nvcc's and hipcc's command lines are read. Nothing is compiled here."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from crosswave.build.compiler_flags import read_invocation
from crosswave.build.invocation import Phase
from crosswave.build.nvcc_options import translate
from crosswave.build.options import Language, Warp
from crosswave.cuda.level import DEFAULT_RELEASE
from crosswave.diagnostics import CrosswaveError
from crosswave.run.services.rtc_options import read_options


def nvcc(*words):
    return read_invocation(translate(words), cuda=True)


def hipcc(*words):
    return read_invocation(words, cuda=False)


@pytest.mark.parametrize(
    "words",
    [
        ["-DA=1", "-DB"],
        ["-D", "A=1,B"],
        ["-D=A=1,B"],
        ["--define-macro", "A=1", "--define-macro=B"],
        ["-Xcompiler", "-DA=1,-DB"],
        ["-Xcompiler", "-DA=1 -D B"],
        ["-Xcompiler", ',"-DA=1","-DB"'],
        ["-Xcompiler", r",\"-DA=1\",\"-DB\""],
        ["--compiler-options=-Wp\\,-DA=1\\,-DB"],
    ],
)
def test_every_spelling_of_an_option_means_the_same(words):
    assert nvcc(*words, "a.cu") == nvcc("-DA=1", "-DB", "a.cu")
    assert nvcc(*words).options.preprocessor_flags == ("-DA=1", "-DB")


def test_quotes_and_backslashes_protect_commas():
    call = nvcc('-DTEXT="a, b"', "-DPAIR=1\\,2", "-Xcompiler", '"-Wl,-rpath,/a"')

    assert call.options.preprocessor_flags == ('-DTEXT="a, b"', "-DPAIR=1,2")
    assert call.inputs == ("-Wl,-rpath,/a",)


def test_the_host_compilers_words_are_split_twice_and_sorted():
    flags = r"-DA=\\\"x\\\",-export-dynamic,-fsched-pressure -fno-tree-pre,-Wl\,-z\,now"
    call = nvcc("-Xcompiler", flags, "-Xcompiler", "-Wl,-rpath,/a")

    assert call.options.preprocessor_flags == ('-DA="x"',)
    assert call.inputs == ("-rdynamic", "-Wl,-z,now", "-Wl,-rpath,/a")
    assert call.options.host.flags == call.options.device.flags == ()


@pytest.mark.parametrize(
    "option", ["-ftz=false", "-fmad=false", "-prec-div=true", "-prec-sqrt=true"]
)
def test_an_explicit_option_beats_fast_math_in_either_order(option):
    (explicit,) = nvcc(option).options.device.flags
    for words in ([option, "--use_fast_math"], ["--use_fast_math", option]):
        at_run_time, _ = read_options(
            [word.encode() for word in words], Language.CUDA, Warp.CUDA, DEFAULT_RELEASE
        )

        assert nvcc(*words).options.device.flags[-1] == explicit  # Clang takes the last.
        assert at_run_time.device.flags[-1] == explicit


@pytest.mark.parametrize("question", ["--version", "-dumpfullversion -dumpversion", "-dumpmachine"])
def test_the_host_compiler_answers_questions_about_itself(crosswave, question):
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    expected = subprocess.check_output(["g++", *question.split()], text=True)

    assert crosswave(".c", "-Xcompiler", question, command="crosswave-nvcc").stdout == expected


def test_an_option_is_not_taken_for_a_letter_and_its_value():
    call = nvcc("-lineinfo", "-lm", "--forward-unknown-opts", "-march=native", "-m64", "-t4")

    assert call.inputs == ("-lm", "-march=native")


def test_nvcc_keeps_the_hosts_code_generation_from_the_device():
    options = nvcc("-O1", "-g", "-Xcompiler", "-ffast-math").options

    assert (options.host.optimization, options.host.debug) == ("1", True)
    assert options.host.flags == ("-ffast-math",)
    assert options.device == nvcc("-lineinfo").options.device
    assert nvcc("-G").options.device.optimization == "0"
    assert nvcc("-G", "-dopt", "on").options.device.optimization == "3"


def test_hipcc_gives_its_flags_to_both_sides():
    options = hipcc("-O1", "-g", "-ffast-math").options

    assert options.host == options.device


def test_languages_follow_each_compilers_own_rule():
    def languages(call):
        return [source.language for source in call.sources]

    assert languages(nvcc("a.cpp", "b.c", "c.cu")) == [Language.CXX, Language.C, Language.CUDA]
    assert languages(nvcc("a.cpp", "-x", "cu", "b.o")) == [Language.CUDA]
    assert languages(hipcc("a.cpp", "-x", "c++", "b.cpp")) == [Language.HIP, Language.CXX]


def test_the_earliest_phase_counts():
    assert nvcc("-c", "-M").phase == Phase.DEPENDENCIES
    assert nvcc("-shared", "-dlink").phase == Phase.DEVICE_LINK
    assert not nvcc("-dc", "-rdc=false").options.relocatable


def test_nvidias_architectures_are_ignored_and_amds_are_not():
    assert not nvcc(
        "-gencode", "arch=compute_70,code=[sm_70,sm_75]", "-arch=sm_90a"
    ).options.targets
    targets = nvcc("-arch=gfx90a", "--offload-arch=rx580").options.targets
    assert list(map(str, targets)) == ["gfx90a", "gfx803"]


def test_the_environment_adds_options(monkeypatch):
    monkeypatch.setenv("NVCC_PREPEND_FLAGS", "-DFIRST")
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-DLAST")
    monkeypatch.setenv("CROSSWAVE_WARP", "native")

    assert nvcc("-DX").options.preprocessor_flags == (
        "-DCW_NATIVE_WARP",
        "-DFIRST",
        "-DX",
        "-DLAST",
    )
    assert "-DCW_NATIVE_WARP" not in nvcc("--warp", "32").options.preprocessor_flags


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_option_files_nest_and_may_come_from_windows(tmp_path, monkeypatch, encoding, newline):
    monkeypatch.chdir(tmp_path)
    Path("outer file").write_text('-I"my café" \\\n@inner\n', encoding, newline=newline)
    Path("inner").write_text('-DTEXT=\\"x\\"\n\n-o\nout', encoding, newline=newline)

    for call in (nvcc("--options-file", "outer file"), hipcc("@outer file")):
        assert call.options.include_folders == (Path("my café"),)
        assert call.options.preprocessor_flags[-1] == '-DTEXT="x"'
        assert call.output == Path("out")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (
            ["-cuda", "--optix-ir", "a.cu"],
            "(?s)-cuda is not supported.*--optix-ir is not supported",
        ),
        (["--use-fast-math", "a.cu"], "did you mean --use_fast_math"),
        (["-fPIC", "a.cu"], "goes after -Xcompiler"),
        (["-rdc=yes", "a.cu"], "it takes true, false"),
        (["-arch=ampere", "a.cu"], "-arch cannot be 'ampere'"),
        (["--offload-arch=gfx1", "a.cu"], "neither a known GPU nor a target ID"),
        (["a.cu", "-o"], "-o needs a value"),
        (["-Xcompiler", "-static", "a.cu"], "-static is not supported"),
        (["-Xcompiler", "'-Wall", "a.cu"], "balance the quotes"),
        (["-optf", "loop"], "loop: this option file includes itself"),
        (["@absent"], "absent: cannot read this option file"),
        (["@binary"], "binary: this option file is not text"),
        ([], "there is no input file"),
        (["absent.cu"], "absent.cu: cannot read it"),
        (["loop"], "cannot tell the language"),
        (["-c", "a.cu", "b.cu", "-o", "a.o"], "one output file cannot serve 2 sources"),
        (["-c", "a.cu", "-o", "b.cu"], "b.cu: refusing to overwrite"),
        (["a.cu", "-o", "nowhere/a"], "there is no folder nowhere"),
        (["-ccbin", "no-such-compiler", "a.cu"], "cannot find the host compiler"),
    ],
)
def test_a_bad_command_is_explained_and_changes_nothing(crosswave, tmp_path, words, complaint):
    files = {"a.cu": "int a;", "b.cu": "int b;", "loop": "-optf loop", "binary": "\0\1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    done = crosswave(*words, command="crosswave-nvcc", cwd=tmp_path, status=1)

    assert re.search(complaint, done.stderr)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_every_option_that_nvidias_nvcc_lists_is_known():
    real = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    text = subprocess.run([real, "--help"], capture_output=True, text=True).stdout if real else ""
    names = re.findall(r"^(--[\w-]+) .*\((-[\w-]+)\)", text, re.MULTILINE)
    if not names:
        pytest.skip("NVIDIA's nvcc is not installed")

    for name in (name for pair in names for name in pair):
        try:
            translate([name, "1"])
        except CrosswaveError as error:
            assert "is not an option" not in str(error)
