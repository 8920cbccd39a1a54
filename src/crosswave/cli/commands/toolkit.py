"""Print the path of a folder shaped like a CUDA install.

Its bin/nvcc builds for AMD GPUs, and its include/ and lib64/ serve gcc too.
Its rocm/ is shaped like a ROCm install, for projects in HIP.
'crosswave exec' points a build system at it.
"""

from collections.abc import Sequence

from crosswave.build.options import parse_warp
from crosswave.build.toolkit import toolkit_folder
from crosswave.cli import arguments
from crosswave.cli.terminal import Terminal
from crosswave.cuda.level import parse_release
from crosswave.toolchain.locate import ready_toolchain


def main(words: Sequence[str]) -> int:
    parser = arguments.command_parser("toolkit", __doc__)
    arguments.add_warp_option(parser)
    arguments.add_release_option(parser)
    parsed = parser.parse_args(words)
    warp, release = parse_warp(parsed.warp), parse_release(parsed.cuda_version)
    print(toolkit_folder(ready_toolchain(Terminal()), warp, release))
    return 0
