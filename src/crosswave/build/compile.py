"""Compiles one source file: its device code for each GPU target, then its host code."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from crosswave.binary.bundle import write_portable_bundle
from crosswave.build import flags
from crosswave.build.blockers import explained
from crosswave.build.device_code import (
    DeviceIr,
    Finished,
    finish_code_object,
    frontend_flags,
    pack_bundle,
)
from crosswave.build.device_link import attach_device_code, relocatable_ir
from crosswave.build.headers_seen import search_of
from crosswave.build.host_objects import (
    allow_twins,
    kernels_of_lambdas,
    name_sections_as_amd,
    register_kernels_first,
)
from crosswave.build.lenience import Lenience, lenience_flags, lenience_for
from crosswave.build.messages import merge_logs
from crosswave.build.nvvm import Nvvm, lanes_for, static_variables
from crosswave.build.options import BuildOptions, Language
from crosswave.build.overlay import overlay_flags
from crosswave.build.sources import (
    SourceFile,
    language_of,
    reachable_files,
    read_content,
    starts_with_hip,
)
from crosswave.build.steps import Product, cached_step, changeable, own_code
from crosswave.build.survey import Pass, survey
from crosswave.cuda import cccl
from crosswave.cuda.headers import include_folder
from crosswave.diagnostics import CrosswaveError, Place
from crosswave.gpus.targets import Target
from crosswave.llvm.worker import llvm_ready
from crosswave.retarget.device_library import library_key
from crosswave.retarget.pipeline import MODULES
from crosswave.retarget.settings import SWITCH_VARIABLE
from crosswave.toolchain.cache import digest
from crosswave.toolchain.dependency_files import dependency_flags, read_dependency_file
from crosswave.toolchain.layout import MACHINE_HEADERS, Toolchain
from crosswave.toolchain.precompiled import precompiled_flags
from crosswave.toolchain.process import Output, in_parallel, run_tool

# A call that became a jump, or was merged with another, has no line of its own.
_LINE_FLAGS = (
    "-gline-tables-only",
    "-fno-optimize-sibling-calls",
    "-mllvm",
    "-enable-tail-merge=false",
)
_MOST_REPAIR_ROUNDS = 10  # One error can hide another.


class Goal(Enum):
    OBJECT = auto()
    BUNDLE = auto()  # The device code alone.
    CODE_OBJECT = auto()  # That of the first target.
    PREPROCESSED = auto()  # As the first target sees it. The inputs are those of both sides.


def compile_source(
    source: Path, options: BuildOptions, toolchain: Toolchain, goal: Goal = Goal.OBJECT
) -> Product:
    job = _Compilation(source, options, toolchain)
    steps = {
        Goal.OBJECT: job.object,
        Goal.BUNDLE: job.module,
        Goal.CODE_OBJECT: job.code_object,
        Goal.PREPROCESSED: job.preprocessed,
    }
    key: list[str | bytes] = [goal.name, toolchain.identity, job.command_key, read_content(source)]
    if job.language == Language.CUDA:
        key += [library_key(), os.environ.get(SWITCH_VARIABLE, "")]

    def make(scratch: Path) -> Product:
        is_needed = job.targets and goal != Goal.PREPROCESSED
        with llvm_ready(toolchain, *MODULES) if is_needed else nullcontext():
            if job.language != Language.HIP:
                cccl.include_folder(options.release)
            return job.make(steps[goal], scratch)

    with explained():
        return cached_step(key, make)


class _Compilation:
    def __init__(self, source: Path, options: BuildOptions, toolchain: Toolchain) -> None:
        self.source, self.options, self.toolchain = source, options, toolchain
        self.language = language = options.language or language_of(source)
        if language == Language.OPENCL:
            raise CrosswaveError(
                "OpenCL C cannot be part of a program",
                hint="'crosswave build' makes a code object of .cl files alone",
                place=Place(str(source)),
            )
        self.targets = options.targets if language.has_device_code else ()
        self.folders = [f for fs in flags.header_folders(language, options).values() for f in fs]
        driver = "clang++" if language.has_device_code or language == Language.CXX else "clang"
        self.start = toolchain.compiler(driver) + flags.language_flags(language, options, toolchain)
        self.rest = [*flags.user_flags(language, options), flags.as_operand(source)]
        self.command_key = digest(str(Path.cwd()), repr(options), *self.start, *self.rest)
        # The rest waits for `make`, which a cached result spares.
        self.files: dict[Path, SourceFile] = {}
        self.identity = ""
        self.overlay: list[str] = []
        self.debug_files: list[Path] = []
        self.nvvm: Nvvm | None = None
        self.unrepaired: dict[Path, bytes] = {}
        self.lenience: set[Lenience] = set()
        self.host_names: list[str] = []
        self.rounds = 0

    def make(self, step: Callable[[Path], tuple[Path, list[str]]], scratch: Path) -> Product:
        forced = [f / name for name in self.options.pre_includes for f in [Path(), *self.folders]]
        self.files = reachable_files([self.source, *forced], self.folders)
        # The folder is no part of it, so that a build gives the same bytes anywhere.
        contents = (file.content for file in self.files.values())
        self.identity = digest(str(self.source), repr(self.options), *contents)
        while True:
            self.debug_files = []
            if self.language != Language.HIP:
                self.overlay = overlay_flags(self.files, scratch)
            try:
                output, logs = step(scratch)
            except CrosswaveError as error:
                if self._repair(error, scratch):
                    continue
                raise self._with_every_error(error, scratch) from error
            read = read_dependency_file(*sorted(scratch.glob("*.d")))
            inputs = changeable([self.source, *read])
            users = [p for p in inputs if not self.toolchain.is_system_header(_absolute(p))]
            # Only the compiler can follow an #include whose name a macro computes.
            unseen = reachable_files(
                (p for p in users if _absolute(p) not in self.files), self.folders
            )
            unseen = {path: file for path, file in unseen.items() if path not in self.files}
            if self.language == Language.HIP or all(f.rewritten is None for f in unseen.values()):
                search = search_of(read, users, [*self.folders, *MACHINE_HEADERS])
                self._remember_repairs()
                return Product(output, inputs, merge_logs(logs), search, tuple(self.debug_files))
            self.files |= unseen

    def object(self, scratch: Path) -> tuple[Path, list[str]]:
        output, logs = self._object(scratch)
        if self.nvvm and self.nvvm.rename_kernels(names := kernels_of_lambdas(output)):
            self.host_names, self.debug_files = names, []
            return self._object(scratch)
        return output, logs

    def _object(self, scratch: Path) -> tuple[Path, list[str]]:
        output = scratch / "host.o"
        extra = list(_LINE_FLAGS) if self.options.host.lines else []
        extra += ["-g"] if self.options.host.debug else []
        if not self.targets:
            return output, [self._run_pass(None, [*extra, "-c"], output).log]
        if self.options.relocatable:
            return output, self._relocatable_object(extra, output)
        bundle, logs = self._bundle(scratch, is_module=False)
        logs.append(self._host_code(extra, bundle, output))
        allow_twins(output)
        return output, logs

    def _relocatable_object(self, extra: list[str], output: Path) -> list[str]:
        def relocatable(target: Target) -> tuple[Finished, bytes]:
            ir, log = device_ir(target)
            finished = relocatable_ir(ir, self.options, self.toolchain)
            self.debug_files += finished.debug_files
            return replace(finished, log=log), ir.portable()

        device_ir = self._front_end(self.targets, output.parent, is_module=False)
        parsed = dict(zip(self.targets, in_parallel(relocatable, self.targets), strict=True))
        log = self._host_code(extra, None, output)
        bitcode = {target: out.data for target, (out, _) in parsed.items()}
        portable = [section for _, section in parsed.values() if section]
        attach_device_code(output, self.identity, bitcode, portable, self.options, self.toolchain)
        # Twins that register device code would share its variables, so those must not link.
        if b"__hip_fatbin" not in output.read_bytes():
            allow_twins(output)
        return [*(out.log for out, _ in parsed.values()), log]

    def _host_code(self, extra: list[str], bundle: Path | None, output: Path) -> str:
        """Without a bundle, the code is relocatable."""
        action = ["-c", *extra]
        if bundle or self.nvvm:
            action += ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(bundle or os.devnull)]
        if self.nvvm and (self.nvvm.has_managed or not bundle):
            bitcode = output.with_suffix(".bc")
            action += ["-emit-llvm", "-Xclang", "-disable-llvm-passes"]
            log = self._run_pass(None, action, bitcode).log
            self.nvvm.complete_host_code(bitcode, self._failure(None))
            command = [*self.toolchain.compiler(), *flags.host_flags(Language.CXX, self.options)]
            command += [*extra, "-w", "-c", str(bitcode), "-o", str(output)]
            run_tool(command, self._failure(None))
        else:
            log = self._run_pass(None, action, output).log
        register_kernels_first(output)
        if self.nvvm:
            name_sections_as_amd(output)
        return log

    def module(self, scratch: Path) -> tuple[Path, list[str]]:
        return self._bundle(scratch, is_module=True)

    def _bundle(self, scratch: Path, *, is_module: bool) -> tuple[Path, list[str]]:
        bundle = scratch / "bundle"
        if self.options.code_format.jit and self.language == Language.CUDA and not is_module:
            nvvm, log = self._parse_cuda(self.targets, scratch, is_module=False)
            failure = self._failure(None)
            carried = [nvvm.portable(t, failure, inlines=False) for t in nvvm.carriers.values()]
            bundle.write_bytes(write_portable_bundle({ir.lanes: ir.packed() for ir in carried}))
            return bundle, [log]
        device_ir = self._front_end(self.targets, scratch, is_module=is_module)
        outputs = in_parallel(lambda t: self._finished(t, *device_ir(t)), self.targets)
        code_objects = {t: out.data for t, out in zip(self.targets, outputs, strict=True)}
        bundle.write_bytes(pack_bundle(code_objects, self.options.code_format))
        return bundle, [out.log for out in outputs]

    def code_object(self, scratch: Path) -> tuple[Path, list[str]]:
        device_ir = self._front_end(self.targets[:1], scratch, is_module=True)
        finished = self._finished(self.targets[0], *device_ir(self.targets[0]))
        output = scratch / "code_object"
        output.write_bytes(finished.data)
        return output, [finished.log]

    def preprocessed(self, scratch: Path) -> tuple[Path, list[str]]:
        outputs = {side: scratch / f"{side or 'host'}.ii" for side in [*self.targets[:1], None]}
        logs = [self._run_pass(side, ["-E"], output).log for side, output in outputs.items()]
        first = next(iter(outputs.values()))
        if self.targets:
            first.write_bytes(first.read_bytes() + self._unshown(outputs[None].read_bytes()))
        return first, logs

    def _unshown(self, host_text: bytes) -> bytes:
        """For ccache and its kin, which take this output to be all that an object depends on."""
        made_for = repr((self.targets, self.options.code_format))
        rest = digest(own_code(), library_key(), self.toolchain.identity, made_for, host_text)
        lines = [f"#pragma crosswave also {rest}"]
        if host_text.startswith(b"# 1 "):  # Not under -P.
            lines.append(
                f'# 1 "{include_folder(self.options.release)}/crosswave/compiler_cache.h" 3'
            )
        return os.fsencode("\n".join([*lines, ""]))

    def _finished(self, target: Target, ir: DeviceIr, log: str) -> Finished:
        form = self.options.device, self.options.code_format
        finished = finish_code_object(
            ir, target, *form, self.toolchain, self._failure(target), self.options.relocatable
        )
        self.debug_files += finished.debug_files
        return replace(finished, log=log + finished.log)

    def _front_end(
        self, targets: Sequence[Target], scratch: Path, *, is_module: bool
    ) -> Callable[[Target], tuple[DeviceIr, str]]:
        """Gives a target's IR and the warnings. HIP is parsed for each target, and CUDA once."""
        if self.language != Language.CUDA:
            return lambda target: self._parse(target, scratch)
        nvvm, log = self._parse_cuda(targets, scratch, is_module=is_module)
        return lambda t: (nvvm.retargeted(t, scratch / f"{t}.bc", self._failure(t)), log)

    def _parse(self, target: Target, scratch: Path) -> tuple[DeviceIr, str]:
        bitcode = scratch / f"{target}.bc"
        log = self._run_pass(target, frontend_flags(self.options.device), bitcode).log
        return DeviceIr(bitcode, self.identity), log

    def _parse_cuda(
        self, targets: Sequence[Target], scratch: Path, *, is_module: bool
    ) -> tuple[Nvvm, str]:
        texts = [file.content for file in self.files.values()]
        statics = static_variables(texts) if is_module and not self.options.relocatable else ()
        self.nvvm = nvvm = Nvvm(targets, self.options, self.toolchain, self.identity, statics)
        parsed = in_parallel(lambda target: self._parse(target, scratch), nvvm.carriers.values())
        nvvm.bitcode = dict(
            zip(nvvm.carriers, (ir.bitcode.read_bytes() for ir, _ in parsed), strict=True)
        )
        nvvm.rename_kernels(self.host_names)
        return nvvm, "".join(log for _, log in parsed)

    def _run_pass(self, target: Target | None, action: Sequence[str], output: Path) -> Output:
        """Runs clang for a target, or for the host."""
        if target and self.language == Language.CUDA:
            start = self.start + flags.nvvm_flags(lanes_for(target, self.options), self.options)
        elif target:
            start = self.start + flags.amdgcn_flags(target, self.options)
        else:
            start = self.start + flags.host_flags(self.language, self.options)
            # This side sees device functions without __CUDA_ARCH__. The other still warns.
            start += ["-Wno-return-type"] * (self.language == Language.CUDA)
        start += lenience_flags(self.lenience, is_host=not target)
        command = list(start)
        if self.language.has_device_code:
            # Both sides must agree on this ID, which keeps one file's static names from another's.
            command.append(f"-cuid={self.identity}")
            header = self._first_header
            command += ["-include", str(header)] if self.language == Language.CUDA else []
            if "-E" not in action:
                macros = self.options.preprocessor_flags
                command += precompiled_flags(start, header, macros, self.folders)
        command += [*self.rest, *self.overlay, *action, "-o", str(output), "-ferror-limit=0"]
        return run_tool(command + dependency_flags(output.with_suffix(".d")), self._failure(target))

    @cached_property
    def _first_header(self) -> Path:
        if self.language == Language.CUDA:
            return include_folder(self.options.release) / "cuda_runtime.h"
        if not self.options.pre_includes and starts_with_hip(self.source, self.folders):
            return Path(__file__).with_name("hip_first.h")
        return Path(os.devnull)

    def _failure(self, target: Target | None) -> str:
        return f"cannot compile {self.source}" + (f" for {target}" if target else "")

    def _repair(self, error: CrosswaveError, scratch: Path) -> bool:
        """Whether the overlay or the flags have changed, so that another attempt may succeed."""
        from crosswave.build import repairs  # Slow to import.

        def errors(side: Target | None) -> str:
            try:
                self._run_pass(side, repairs.EXACT_PLACES, scratch / f"nothing-{side}")
            except CrosswaveError as found:
                return found.diagnostic.log
            return ""

        self.rounds += 1
        if self.language != Language.CUDA or self.rounds > _MOST_REPAIR_ROUNDS:
            return False
        changed, log = {}, error.diagnostic.log
        if repairs.may_be_repaired(log):
            texts = {path: file.seen for path, file in self.files.items()}
            changed = repairs.repaired(in_parallel(errors, [*self.targets[:1], None]), texts)
        for path, text in changed.items():
            self.unrepaired.setdefault(path, texts[path])
            self.files[path] = replace(self.files[path], rewritten=text)
        more = set() if changed else lenience_for(log) - self.lenience
        self.lenience |= more
        return bool(changed or more)

    def _remember_repairs(self) -> None:
        from crosswave.build.repairs import remember

        for path, before in self.unrepaired.items():
            remember(before, self.files[path].seen)

    def _with_every_error(self, first: CrosswaveError, scratch: Path) -> CrosswaveError:
        def parser(side: Target | None) -> Pass:
            return lambda action: self._run_pass(side, action, scratch / "nothing")

        self.lenience = {each for each in self.lenience if not each.hides_mistakes}
        device = parser(self.targets[0]) if self.targets else None
        found = first.diagnostic
        log = merge_logs([found.log, *survey(device, parser(None), scratch)]) or found.log
        return CrosswaveError(found.message, hint=found.hint, place=found.place, log=log)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (keeps symbolic links)
