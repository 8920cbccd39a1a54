"""Compiles gemm.comp to SPIR-V, with a compiler that is fetched when it is first needed."""

from pathlib import Path

from crosswave.matrix.vulkan.plan import Plan
from crosswave.toolchain.cache import cache_root, digest, ensure_folder
from crosswave.toolchain.install import install
from crosswave.toolchain.locate import check_machine
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter

_SOURCE = Path(__file__).with_name("gemm.comp")
_COMPILER = Path(__file__).with_name("glslang.toml")


def spirv_for(plan: Plan) -> bytes:
    macros = {"COOPERATIVE": int(bool(plan.shape)), "THREADS": plan.threads}
    macros[f"INPUT_{plan.element.upper()}"] = 1
    macros |= {f"TILE_{side}": size for side, size in zip("MNK", plan.tile, strict=True)}
    if plan.shape:
        macros |= {f"SHAPE_{side}": size for side, size in zip("MNK", plan.shape[:3], strict=True)}
    flags = ["--target-env", "vulkan1.2" if plan.shape else "vulkan1.0"]
    flags += [f"-D{name}={value}" for name, value in macros.items()]

    def fill(folder: Path) -> None:
        check_machine()
        root = install(_COMPILER, cache_root() / "glslang", "the shader compiler", Reporter())
        command = [root / "bin/glslang", *flags, "-o", folder / "gemm.spv", _SOURCE]
        run_tool(list(map(str, command)), "cannot compile the GEMM's shader")

    key = digest(_SOURCE.read_bytes(), _COMPILER.read_bytes(), *flags)
    return (ensure_folder(cache_root() / "shaders" / key, fill) / "gemm.spv").read_bytes()
