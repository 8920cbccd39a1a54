"""The emulator's C++ runtime."""

from crosswave.emulator.runtime_library import DEVICE_SOURCES, HIP_SOURCES, compile_command
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter


def test_the_sources_compile_together_without_warnings():
    """They are built in batches, so no two may define one private name."""
    sources = sorted([*DEVICE_SOURCES.glob("*.cpp"), *HIP_SOURCES.glob("*.cpp")])
    text = "".join(f'#include "{source}"\n' for source in sources)
    command = [*compile_command(ready_toolchain(Reporter())), "-fsyntax-only", "-x", "c++", "-"]

    assert run_tool(command, "clang", stdin=text.encode()).log == ""
