"""Truncated, corrupt and oversized files get a clear error, in little time and memory."""

import os
import resource
import struct
import subprocess
import sys

import msgpack
import pytest
import zstandard
from containers import HIP, archive, binary, code_object, compressed, host_object
from fuzz import READERS
from hypothesis import given, settings
from hypothesis import strategies as st
from inspecting import compile_opencl

from crosswave.binary.contents import find_code_in
from crosswave.binary.regions import Region
from crosswave.binary.spirv import read_spirv
from crosswave.diagnostics import CrosswaveError

PLAIN = binary("plain.bundle")
MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
MEMORY_BYTES, CPU_SECONDS = 300 << 20, 20


def inspect_within_limits(folder, *words):
    """The limits are on the process, so a reader that grew would die with no message."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    command = [sys.executable, "-m", "crosswave", "inspect", "input", *words]
    return subprocess.run(
        command, cwd=folder, preexec_fn=limit, capture_output=True, text=True, check=False
    )


def zeros(start, mebibytes):
    """A zstd frame of `start`, then zeros as blocks of one repeated byte (RFC 8878)."""

    def block(kind, size, last=0):
        return (size << 3 | kind << 1 | last).to_bytes(3, "little")

    run = (block(1, 128 << 10) + b"\0") * 8 * mebibytes
    return zstandard.FRAME_HEADER + b"\0\x50" + block(0, len(start)) + start + run + block(0, 0, 1)


def entry(offset, size, name=HIP + "gfx1030"):
    return struct.pack("<QQQ", offset, size, len(name)) + name.encode()


def table(*entries):
    return MAGIC + struct.pack("<Q", len(entries)) + b"".join(entries)


def nested(depth):
    return archive({"inner.a": nested(depth - 1)}) if depth else PLAIN


def changed(data, at, new):
    return data[:at] + new + data[at + len(new) :]


def with_kernels(*kernels):
    return code_object(msgpack.packb({"amdhsa.kernels": kernels}))


_BAD_FILES = {
    "empty": (b"", "it is empty"),
    "text": (b"__global__ void k() {}", "no binary that holds GPU code"),
    "host only": (host_object({".text": b"\xc3"}), "no AMD GPU code"),
    "nvidia": (host_object({".nv_fatbin": b"P\xedU\xba"}), "its GPU code is NVIDIA's"),
    "cut bundle": (PLAIN[:-100], "truncated or damaged: entry hipv4"),
    "cut code object": (binary("v4.co")[:2000], "truncated or damaged: the section table"),
    "cut spirv": (binary("khr.spv")[:1000], "truncated"),
    "cut archive": (archive({"a.o": PLAIN})[:-9], "truncated or damaged: an archive member"),
    "bad member": (archive({"a.o": PLAIN[:-9]}), "member a.o: truncated"),
    "checksum": (changed(compressed(PLAIN), 16, b"12345678"), "does not match its checksum"),
    "not zstd": (compressed(PLAIN, payload=b"words" * 9), "does not decompress"),
    "later format": (changed(compressed(PLAIN), 4, b"\x09"), "compressed in format 9"),
    "many entries": (MAGIC + struct.pack("<Q", 2**63), "the limit is 4,096"),
    "huge entry": (table(entry(99, 2**63)), "would end at byte 9,223"),
    "shared bytes": (table(*[entry(200, 99)] * 2) + bytes(300), "entries of a bundle overlap"),
    "deep archive": (nested(20), "nested over 8 deep"),
    "wrong type": (with_kernels({".vgpr_count": "many"}), "the metadata has a wrong .vgpr_count"),
    "deep metadata": (code_object(b"\x91" * 100_000), "no valid MessagePack"),
    "metadata bomb": (with_kernels(*[{}] * 5_000_000), "far more maps and lists"),
    "yaml aliases": (code_object(b"a: &a [1]\nKernels: [*a, *a]", 2), "not the YAML"),
    "declared bomb": (compressed(b"", 3, size=8 << 30, payload=zeros(PLAIN, 8192)), "bomb"),
    "lying bomb": (compressed(PLAIN, payload=zeros(PLAIN, 8192)), "expands past the 7,683 bytes"),
    "padded bomb": (compressed(b"", size=900 << 20, payload=zeros(PLAIN, 900)), "bomb"),
    "entry of zeros": (
        compressed(b"", size=900 << 20, payload=zeros(table(entry(4096, 899 << 20)), 900)),
        "neither a code object, bitcode nor SPIR-V",
    ),
}


@pytest.mark.parametrize("name", _BAD_FILES)
def test_a_bad_file_gets_one_clear_error(tmp_path, name):
    content, message = _BAD_FILES[name]
    (tmp_path / "input").write_bytes(content)

    done = inspect_within_limits(tmp_path, "--kernels", "--json")

    assert done.stderr.startswith("crosswave: error: input: "), done.stderr
    assert message in done.stderr
    assert (done.returncode, done.stdout) == (1, "")


@pytest.mark.parametrize(
    ("start", "message"),
    [(b"", "no binary that holds"), (binary("nv.spv"), "the limit is"), (MAGIC, "no AMD GPU code")],
    ids=["zeros", "spirv", "bundle"],
)
def test_an_oversized_file_is_not_read_into_memory(tmp_path, start, message):
    (tmp_path / "input").write_bytes(start)
    os.truncate(tmp_path / "input", 400 << 20)

    assert message in inspect_within_limits(tmp_path, "--kernels").stderr


@pytest.mark.parametrize(
    ("make", "message"),
    [(os.mkdir, "is a folder"), (os.mkfifo, "is a pipe"), (str, "No such file")],
)
def test_what_is_no_file_is_refused_without_waiting(crosswave, tmp_path, make, message):
    make(tmp_path / "input")

    assert message in crosswave("inspect", tmp_path / "input", status=1).stderr


def test_a_library_larger_than_memory_is_listed(tmp_path):
    code, size = binary("v4.co"), 100 << 20
    with (tmp_path / "input").open("wb") as file:
        for number in range(6):
            file.seek(number * size)
            file.write(table(entry(4096, size - 4096)).ljust(4096, b"\0") + code)
        file.truncate(6 * size)

    listing = inspect_within_limits(tmp_path).stdout

    assert listing.splitlines()[3].split()[:6] == ["gfx1030", "HSA", "v4", "6", "12", "600.0"]


def test_a_code_object_larger_than_memory_is_extracted(tmp_path):
    size = 320 << 20
    start = table(entry(4096, size)).ljust(4096, b"\0") + binary("v4.co")
    content = compressed(b"", size=len(start) + size, payload=zeros(start, size >> 20))
    (tmp_path / "input").write_bytes(changed(content, 16, bytes(8)))  # No checksum.

    extracted = tmp_path / inspect_within_limits(tmp_path, "--extract").stdout.strip()

    assert extracted.stat().st_size == size
    extracted.unlink()


def test_more_code_than_can_be_disassembled_is_refused(tmp_path):
    source = '__asm(".text\\n.zero 70000000"); kernel void small() {}'
    compile_opencl(source, "gfx1030", "-c", output=tmp_path / "input")

    done = inspect_within_limits(tmp_path, "--disassemble")

    assert "the limit is 67,108,864" in done.stderr
    assert "--kernel" in done.stderr


def test_names_cannot_steer_the_terminal_or_exhaust_the_demangler(tmp_path):
    # Each parameter is a pair of the one before, so the name doubles with every few bytes.
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    growing = "_Z1f1PIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
    names = [growing, "\x1b[2Jclear", "_Z4finei"]
    (tmp_path / "input").write_bytes(with_kernels(*({".name": name} for name in names)))

    done = inspect_within_limits(tmp_path, "--no-instructions")

    shown = [line.split()[-1] for line in done.stdout.splitlines()[-3:]]
    assert shown == [growing, r"\x1b[2Jclear", "fine(int)"]


def test_a_name_that_looks_like_disassembly_stays_a_name(inspect, tmp_path):
    (tmp_path / "input").write_bytes(binary("v4.co").replace(b"clear", b"\n\t//:"))

    kernels = inspect(tmp_path / "input", "--instructions")["code_objects"][0]["kernels"]

    assert [kernel["name"] for kernel in kernels] == ["scale", "\n\t//:"]


@pytest.mark.parametrize(
    "name", ["v2.co", "v4.co", "plain.bundle", "compressed1.bundle", "compressed3.bundle",
             "openmp.offload", "khr.spv"],
)  # fmt: skip
def test_every_truncation_is_noticed(name):
    data = binary(name)
    read = read_spirv if name.endswith(".spv") else find_code_in

    read(Region.of_bytes(data))
    for size in range(len(data)):
        with pytest.raises(CrosswaveError):
            read(Region.of_bytes(data[:size]))


@pytest.mark.parametrize("reader", READERS)
def test_a_reader_refuses_corruption_only_with_its_own_error(reader):
    read, seeds = READERS[reader]
    edits = st.lists(st.tuples(st.integers(0, 8191), st.binary(min_size=1, max_size=4)), max_size=4)

    @settings(max_examples=300, derandomize=True, deadline=None, database=None)
    @given(st.sampled_from(seeds()), edits)
    def check(data, edits):
        for at, new in edits:
            data = changed(data, at % len(data), new)
        read(data)

    check()
