"""What the nvcc and hipcc front doors share."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from crosswave.build.driver import carry_out, check_invocation, final_output
from crosswave.build.invocation import Invocation, Phase, Source
from crosswave.build.link import link_command
from crosswave.build.options import Warp
from crosswave.build.toolkit import toolkit_folder
from crosswave.cli.terminal import Terminal
from crosswave.run.destination import default_targets
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.host import find_host_compiler
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.locate import ready_toolchain

_STANDARD_INPUT = Path("-")


def is_verbose(call: Invocation) -> bool:
    return bool(call.switches & {"--verbose", "-###"})


def with_targets(call: Invocation) -> Invocation:
    targets = call.options.targets or default_targets()
    return replace(call, options=replace(call.options, targets=targets))


def run_compiler(call: Invocation) -> None:
    terminal = Terminal()
    with _input_saved(call) as call:
        check_invocation(call)
        host = find_host_compiler(call.host_compiler)
        toolchain = replace(ready_toolchain(terminal), host=host)
        if is_verbose(call):
            terminal.log("".join(f"#$ {step}\n" for step in _steps(call, toolchain)))
        if "-###" not in call.switches:
            sys.stdout.buffer.write(carry_out(call, toolchain, terminal))
            sys.stdout.flush()


def quoted(word: str) -> str:
    """In double quotes, where needed: CMake reads these lines."""
    plain = re.fullmatch(r"[\w@%+=:,./-]+", word)
    return word if plain else '"{}"'.format(re.sub(r'(["\\$`])', r"\\\1", word))


def _steps(call: Invocation, toolchain: Toolchain) -> Iterator[str]:
    for source in call.sources:
        targets = call.options.targets if source.language.has_device_code else ()
        sides = ", ".join([*map(str, targets), "the host"])
        yield f"compile {quoted(str(source.path))} with {toolchain.tool('clang').name} for {sides}"
    if call.phase in (Phase.LINK, Phase.RUN):
        items = [i.path.with_suffix(".o") if isinstance(i, Source) else i for i in call.inputs]
        warp = Warp.NATIVE if Warp.NATIVE.flags[0] in call.options.preprocessor_flags else Warp.CUDA
        libraries = toolkit_folder(toolchain, warp, call.options.release) / "lib64"
        command = [
            *link_command(items, call.options.release, toolchain, libraries),
            "-o",
            str(final_output(call)),
        ]
        yield " ".join(map(quoted, command))


@contextmanager
def _input_saved(call: Invocation) -> Iterator[Invocation]:
    """A source is read once for each pass, so standard input is kept in a file."""
    if _STANDARD_INPUT not in call.files:
        yield call
        return
    with scratch_folder() as scratch:
        saved = scratch / "stdin"
        saved.write_bytes(sys.stdin.buffer.read())
        piped = {s: replace(s, path=saved) for s in call.sources if s.path == _STANDARD_INPUT}
        inputs = [
            piped.get(item, item) if isinstance(item, Source) else item for item in call.inputs
        ]
        yield replace(call, inputs=tuple(inputs))
