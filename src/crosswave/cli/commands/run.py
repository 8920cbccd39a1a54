"""Run a CUDA or HIP program on an AMD GPU, or on the CPU as one.

Sources are built first, and only when they have changed. Standard output and the
exit status are the program's own. Its arguments follow '--'.
"""

from collections.abc import Sequence

from crosswave.cli import arguments, checking
from crosswave.cli.programs import add_files, check_files, is_built, program_from
from crosswave.cli.terminal import Terminal
from crosswave.cuda.level import parse_release
from crosswave.run.launch import become, program_environment


def main(words: Sequence[str]) -> int:
    usage = "%(prog)s [--gpu NAME] [--count N] [--retarget] [--check] [flags] FILE... [-- ARGS]"
    parser = arguments.command_parser("run", __doc__, usage)
    add_files(parser)
    arguments.add_destination_options(parser)
    parser.add_argument(
        "--retarget", action="store_true",
        help="if a built program has no code for the GPU, make some from the IR in it",
    )  # fmt: skip
    checking.add_check_options(parser)
    arguments.add_compiler_flags(parser)
    split = words.index("--") if "--" in words else len(words)
    parsed = arguments.parse_compiler_words(parser, words[:split])
    checking.check_options(parser, parsed)

    terminal = Terminal()
    check_files(parser, parsed)
    release = parse_release(parsed.cuda_version)
    destination = checking.destination_for(parsed, terminal)
    program, name = program_from(parsed, destination.targets, terminal, with_lines=parsed.check)
    command = [name, *words[split + 1 :]]
    environment = program_environment(destination, terminal, parsed.check, program, release)
    if parsed.retarget or (is_built(parsed.files[0]) and not destination.emulated):
        from crosswave.run.retarget import retarget_environment  # Slow to import.

        environment = retarget_environment(
            program, destination, environment, terminal, asked=parsed.retarget
        )
    if not parsed.check:
        become(program, command, environment)
    return checking.run_checked(program, command, environment, destination, parsed)
