"""Compares SGEMM through the emulator's cuBLAS with the same OpenBLAS called directly."""

import argparse
from pathlib import Path

from benchmarks.emulated import crosswave
from crosswave.emulator.adapter_libraries import engine_folder

_SIZES = (64, 512, 2048)
_ROUNDS = 7


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    root = engine_folder("openblas")
    files = Path(__file__).with_suffix(".cpp"), root / "lib/libopenblas.so.0"
    for size in _SIZES:
        words = "--gpu", "mi210", "-I", root / "include", *files, "--", str(size), str(_ROUNDS)
        through, direct = map(float, crosswave("run", *words).split())
        times = f"cuBLAS {through * 1e3:.3f} ms, OpenBLAS {direct * 1e3:.3f} ms"
        print(f"{size} by {size}: {times}, ratio {through / direct:.2f}")


if __name__ == "__main__":
    main()
