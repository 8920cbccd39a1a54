"""The tables of processors and GPUs, against clang."""

import json
import re

import pytest

from crosswave.gpus.processors import PROCESSORS
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter


def test_the_named_gpus_are_listed(crosswave):
    listed = {gpu["name"]: gpu for gpu in json.loads(crosswave("gpus", "--json").stdout)["gpus"]}
    table = crosswave("gpus").stdout

    for name, target in {
        **{"rx580": "gfx803", "vega7": "gfx90c", "mi100": "gfx908", "mi210": "gfx90a"},
        **{"mi300x": "gfx942", "rx5500xt": "gfx1012", "rx6700xt": "gfx1031"},
        **{"rx7900xtx": "gfx1100", "rx9070xt": "gfx1201"},
    }.items():
        assert listed[name]["target"] == target
        assert re.search(rf"^{name} +{target} ", table, re.MULTILINE)


@pytest.mark.parametrize("processor", PROCESSORS.values(), ids=PROCESSORS)
def test_a_processor_is_as_clang_knows_it(processor):
    toolchain = ready_toolchain(Reporter())
    target = ":".join([processor.name, *(f"{feature}+" for feature in processor.features)])
    command = [*toolchain.compiler("clang"), "--target=amdgcn-amd-amdhsa", f"-mcpu={target}"]
    source = f"""kernel void idle() {{}}
    kernel void fills_lds(global char* out) {{
      local volatile char bytes[{processor.lds_bytes}];
      *out = bytes[*out];
    }}"""

    assembly = run_tool(
        [*command, *toolchain.code_object_flags(), "-nogpulib", "-x", "cl", "-S", "-o", "-", "-"],
        "clang",
        stdin=source.encode(),
    ).text

    assert re.search(r"wavefront_size: +(\d+)", assembly)[1] == str(processor.wave_size)
    assert re.search(r"Occupancy: (\d+)", assembly)[1] == str(processor.waves_per_simd)
