"""Compiles one source file to an object file."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from crosswave.binary.bundle import write_bundle
from crosswave.build.cuda_headers import cuda_include_folder
from crosswave.build.device_code import finish_code_object, frontend_flags, target_flags
from crosswave.build.flags import source_flags, user_flags, user_include_folders
from crosswave.build.messages import explained, merge_logs
from crosswave.build.options import BuildOptions, Language
from crosswave.build.overlay import overlay_flags
from crosswave.build.precompiled import precompiled_flags
from crosswave.build.sources import SourceFile, language_of, reachable_files
from crosswave.build.steps import Product, cached_step, dependency_flags, read_dependency_file
from crosswave.gpus.targets import Target
from crosswave.toolchain.cache import cache_root, digest
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import Output, in_parallel, run_tool

_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")


def compile_source(source: Path, options: BuildOptions, toolchain: Toolchain) -> Product:
    job = _Compilation(source, options, toolchain)
    # The scan is in the key so that a new header which hides an old one is noticed.
    key = [toolchain.identity, str(Path.cwd()), *job.command, repr(options), *map(str, job.files)]
    key += [os.environ.get(name, "") for name in _SEARCH_VARIABLES]
    with explained():
        return cached_step(key, job.make)


class _Compilation:
    def __init__(self, source: Path, options: BuildOptions, toolchain: Toolchain) -> None:
        self.source, self.options, self.toolchain = source, options, toolchain
        self.language = options.language or language_of(source)
        self.folders = user_include_folders(options)
        self.files: dict[Path, SourceFile] = reachable_files([source], self.folders)
        driver = "clang" if self.language == Language.C else "clang++"
        self.start = [*toolchain.compiler(driver), *source_flags(self.language, options, toolchain)]
        self.command = [*self.start, *user_flags(options), _as_operand(source)]

    def make(self, scratch: Path) -> Product:
        while True:
            product = self._run_passes(scratch)
            # Only the compiler can follow an #include whose name a macro computes.
            unseen = reachable_files(filter(self._is_unseen, product.inputs), self.folders)
            unseen = {path: file for path, file in unseen.items() if path not in self.files}
            if self.language == Language.HIP or all(f.rewritten is None for f in unseen.values()):
                return product
            self.files |= unseen

    def _is_unseen(self, path: Path) -> bool:
        foreign = path.is_relative_to(self.toolchain.root) or path.is_relative_to("/usr/include")
        return not foreign and Path(os.path.normpath(path)) not in self.files

    def _run_passes(self, scratch: Path) -> Product:
        command = list(self.command)
        if self.language != Language.HIP:
            command += overlay_flags(self.files, scratch)
        host_flags = ["-g"] if self.options.debug else []
        device_code: Mapping[Target, Output] = {}
        if self.language.has_device_code:
            # Both sides must agree on this ID, which keeps one file's static names from another's.
            command.append(f"-cuid={digest(str(self.source.absolute()), *self.command)}")
            targets = self.options.targets
            outputs = in_parallel(lambda t: self._device_pass(command, t, scratch), targets)
            device_code = dict(zip(targets, outputs, strict=True))
            bundle = scratch / "bundle"
            bundle.write_bytes(write_bundle({t: out.data for t, out in device_code.items()}))
            host_flags += self._side_flags(["--cuda-host-only"])
            host_flags += ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(bundle)]

        output = scratch / "host.o"
        host = run_tool(
            [*command, *host_flags, "-c", *_output_flags(output)], f"cannot compile {self.source}"
        )
        logs = [*(output.log for output in device_code.values()), host.log]
        return Product(output, self._inputs(scratch.glob("*.d")), merge_logs(logs))

    def _device_pass(self, command: list[str], target: Target, scratch: Path) -> Output:
        failure = f"cannot compile {self.source} for {target}"
        bitcode = scratch / f"device-{self.options.targets.index(target)}.bc"
        flags = self._side_flags(target_flags(target))
        flags += [*frontend_flags(self.options), *_output_flags(bitcode)]
        parsed = run_tool([*command, *flags], failure)
        finished = finish_code_object(bitcode, target, self.options, self.toolchain, failure)
        return Output(finished.data, parsed.log + finished.log)

    def _side_flags(self, side: list[str]) -> list[str]:
        """Adds the header that nvcc puts before every CUDA file."""
        if self.language != Language.CUDA:
            return side
        header = cuda_include_folder() / "cuda_runtime.h"
        flags = [*side, "-include", str(header)]
        if any(os.environ.get(name) for name in _SEARCH_VARIABLES):
            return flags
        macros = self.options.preprocessor_flags
        return flags + precompiled_flags([*self.start, *side], header, macros, self.folders)

    def _inputs(self, dependency_files: Iterable[Path]) -> list[Path]:
        """Every file read, but for those in the cache, which never change under their names."""
        read = {path for file in dependency_files for path in read_dependency_file(file)}
        fixed = [cache_root() / name for name in ("include", "precompiled", "toolchain")]
        return sorted(path for path in read if not any(map(path.is_relative_to, fixed)))


def _output_flags(output: Path) -> list[str]:
    return ["-o", str(output), *dependency_flags(output.with_suffix(".d"))]


def _as_operand(path: Path) -> str:
    """Keeps clang from reading a file's name as an option or a response file."""
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)
