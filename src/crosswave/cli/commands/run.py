"""Run a CUDA or HIP program on an AMD GPU, or on the CPU as one.

Sources are built first, and only when they have changed. Standard output and the
exit status are the program's own. Its arguments follow '--'.
"""

from collections.abc import Sequence
from pathlib import Path

from crosswave.build.program import build_program, is_binary
from crosswave.build.sources import check_is_file, is_linker_input
from crosswave.cli import arguments
from crosswave.cli.terminal import Terminal
from crosswave.run.destination import choose_destination
from crosswave.run.launch import become, program_environment


def main(words: Sequence[str]) -> int:
    usage = "%(prog)s [--gpu NAME] [--count N] [--retarget] [flags] FILE... [-- ARGS]"
    parser = arguments.command_parser("run", __doc__, usage)
    parser.add_argument(
        "files", metavar="FILE", nargs="+", type=Path,
        help="sources (.cu, .hip, .cpp, .c), objects and libraries; or one built program",
    )  # fmt: skip
    arguments.add_destination_options(parser)
    parser.add_argument(
        "--retarget", action="store_true",
        help="if a built program has no code for the GPU, make some from the IR in it",
    )  # fmt: skip
    arguments.add_compiler_flags(parser)
    split = words.index("--") if "--" in words else len(words)
    parsed = arguments.parse_compiler_words(parser, words[:split])

    terminal = Terminal()
    for path in parsed.files:
        check_is_file(path)
    first: Path = parsed.files[0]
    built = is_binary(first) and not is_linker_input(first)
    if built and len(parsed.files) > 1:
        parser.error(f"{first} is a built program; its arguments go after '--'")
    destination = choose_destination(parsed.gpu, terminal, count=parsed.count)
    if built:
        program, name = first.absolute(), first
    else:
        options = arguments.build_options(parsed, destination.targets)
        # Programs look for their data beside argv[0], so it is where a build would put them.
        program, name = build_program(parsed.files, options, terminal), first.with_suffix("")
    environment = program_environment(destination, terminal)
    if parsed.retarget or (built and not destination.emulated):
        from crosswave.run.retarget import retarget_environment  # Slow to import.

        environment = retarget_environment(
            program, destination, environment, terminal, asked=parsed.retarget
        )
    become(program, [str(name), *words[split + 1 :]], environment)
