"""Chooses the toolchain: an installed ROCm if there is a whole one, else the private one."""

import os
import platform
import shutil
from pathlib import Path

from crosswave.diagnostics import CrosswaveError
from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install, install_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.reporter import Reporter

_PACKAGES = Path(__file__).with_name("packages.toml")
_OLDEST_HIP = (6, 2)
_OLDEST_GLIBC = (2, 28)


def rocm_installs() -> list[Toolchain]:
    """Folders that claim to be ROCm, usable or not, best first."""
    if os.environ.get("CROSSWAVE_TOOLCHAIN") == "private":
        return []
    roots = [Path("/opt/rocm")]
    if hipconfig := shutil.which("hipconfig"):
        roots.insert(0, Path(hipconfig).resolve().parent.parent)
    roots = [root for root in roots if root.is_dir()]
    if named := os.environ.get("ROCM_PATH"):
        roots.insert(0, Path(named))
    return [Toolchain(root, private=False) for root in dict.fromkeys(map(Path.resolve, roots))]


def objection(toolchain: Toolchain) -> str:
    """Why the toolchain cannot be used, or an empty string."""
    if missing := toolchain.missing_parts():
        names = [str(path.relative_to(toolchain.root)) for path in missing]
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        return f"it lacks {', '.join(names[:3])}{more}"
    if toolchain.hip_version < _OLDEST_HIP:
        return "its HIP is {}.{}, and {}.{} is needed".format(*toolchain.hip_version, *_OLDEST_HIP)
    return ""


def choose_toolchain() -> Toolchain:
    """The toolchain that commands use. The private one may not be installed yet."""
    for rocm in rocm_installs():
        if not objection(rocm):
            return rocm
    # Resolved, as clang reports its own headers so.
    return Toolchain(
        install_folder(_PACKAGES, (cache_root() / "toolchain").resolve()), private=True
    )


def ready_toolchain(reporter: Reporter) -> Toolchain:
    toolchain = choose_toolchain()
    if not toolchain.private:
        return toolchain
    if not toolchain.root.is_dir():
        check_machine()
        install(_PACKAGES, toolchain.root.parent, "the toolchain", reporter)
    check_whole(toolchain)
    return toolchain


def check_whole(toolchain: Toolchain) -> None:
    if damage := objection(toolchain):
        raise CrosswaveError(
            f"the toolchain in {toolchain.root} is damaged: {damage}",
            hint="delete that folder; the next command installs it again",
        )


def check_machine() -> None:
    library, version = platform.libc_ver()
    new_enough = library == "glibc" and tuple(map(int, version.split(".")[:2])) >= _OLDEST_GLIBC
    if (platform.system(), platform.machine()) != ("Linux", "x86_64") or not new_enough:
        raise CrosswaveError(
            f"the toolchain does not run on this machine ({platform.platform()})",
            hint="use x86-64 Linux with glibc {}.{} or later".format(*_OLDEST_GLIBC),
        )
