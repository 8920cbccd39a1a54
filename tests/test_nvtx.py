"""NVTX's headers against NVIDIA's."""

import re
import subprocess
from pathlib import Path

import vendor
from marks import needs

from crosswave.cuda.headers import include_folder

PROGRAM = Path(__file__).with_name("programs") / "libraries/annotations.cpp"


@needs("g++")
def test_a_program_sees_what_it_does_under_nvidias_headers(tmp_path):
    def output(*flags):
        build = ["g++", "-Wall", "-Werror", *flags, "-I.", PROGRAM, "-ldl"]
        subprocess.run(build, cwd=tmp_path, check=True)
        return subprocess.check_output(tmp_path / "a.out", text=True).splitlines()

    theirs = vendor.nvidia_nvtx_headers()
    files = (theirs / f"nvtx3/nvToolsExt{part}.h" for part in ("", "Cuda", "CudaRt", "Sync"))
    text = re.sub(r"(?s)/\*.*?\*/", "", "".join(path.read_text() for path in files))
    constants = re.findall(r"(?m)^\s*(NVTX_\w+)\s*=", text)
    constants += re.findall(r"#define (NVTX_(?:ERR|FAIL|SUCCESS|RESOURCE_CLASS)\w*) ", text)
    functions = re.findall(r"NVTX_API (nvtx\w+)", text)
    lines = [*(f"SHOW({name});" for name in constants), *(f"(void)&{name};" for name in functions)]
    (tmp_path / "constants.inc").write_text("\n".join(lines))

    assert len(constants) > 50 and len(functions) > 45
    assert output(f"-I{include_folder()}") == output(f"-I{theirs}", *vendor.nvidia_include_flags())
