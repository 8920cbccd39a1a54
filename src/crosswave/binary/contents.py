"""Finds the GPU code in a program, library, object, archive, bundle or code object."""

from dataclasses import replace
from pathlib import Path

from crosswave.binary import archive, bundle, compression, elf, offloading, relocatable
from crosswave.binary.bundle_entries import is_for_gpu, read_entries
from crosswave.binary.device_code import BITCODE_MAGICS, SPIRV_MAGICS, Bundle, DeviceCode, identify
from crosswave.binary.regions import Malformed, Region, check_disjoint, naming
from crosswave.binary.scanning import signatures, skip_zeros

_MAX_CODE_OBJECTS = 100_000
# All of a file's bundles may expand to this, plus so many times the file's size.
_EXPANSION_BYTES, _EXPANSION_RATIO = 1 << 30, 200
_VERIFIED_BYTES = 256 << 20  # MD5 is slower than decompression.
_MAX_DEPTH = 8
_SYMBOL_TABLE_BYTES = 16 << 20
_MAX_FALSE_STARTS = 8
_MAX_PADDING = 1 << 20
_PACKED_MAGICS = (bundle.MAGIC, compression.MAGIC, offloading.MAGIC)
_PACKED_SECTIONS = (".hip_fatbin", offloading.SECTION)
_BOMB = "it is damaged, or a decompression bomb"
_KINDS = "programs, libraries, objects, archives, offload bundles, code objects and SPIR-V"


def find_code(path: Path, *, verify_all: bool = False) -> list[DeviceCode]:
    """In the file's order. Only headers are read, and the first compressed bundles' checksums."""
    with naming(path):
        return find_code_in(Region.of_file(path), path.parent, verify_all=verify_all)


def find_code_in(
    region: Region, folder: Path = Path(), *, verify_all: bool = False
) -> list[DeviceCode]:
    search = _Search(region.size, folder, verify_all)
    if not search.visit(region, depth=0):
        what = "it is empty" if not region.size else "this is no binary that holds GPU code"
        raise Malformed(what, hint=f"Crosswave reads {_KINDS}")
    return search.found


class _Search:
    def __init__(self, file_size: int, folder: Path, verify_all: bool) -> None:
        self.found: list[DeviceCode] = []
        self._folder = folder
        self._member = ""
        self._bundles = self._expanded = 0
        self._visited: set[Region] = set()
        self._expansion_limit = _EXPANSION_BYTES + _EXPANSION_RATIO * file_size
        self._verified_limit = self._expansion_limit if verify_all else _VERIFIED_BYTES

    def visit(self, region: Region, depth: int) -> bool:
        """Whether the region is of a kind that we know."""
        head = region.head(len(bundle.MAGIC))
        if head.startswith(elf.MAGIC):
            self._elf(elf.Elf(region))
        elif head.startswith(_PACKED_MAGICS):
            self._packed(region)
        elif head.startswith(archive.MAGICS):
            self._archive(region, depth)
        elif head.startswith(SPIRV_MAGICS):
            self._add(identify(region))
        elif head.startswith(BITCODE_MAGICS):
            # Its symbol table, at the end, has the triple in plain text.
            if b"amdgcn-" in region.after(max(region.size - _SYMBOL_TABLE_BYTES, 0)).whole("it"):
                self._add(identify(region))
        elif head.startswith(b"MZ"):  # A Windows program or library.
            self._scan(region)
        else:
            return False
        return True

    def _add(self, code: DeviceCode) -> None:
        if len(self.found) == _MAX_CODE_OBJECTS:
            raise Malformed(f"it has over {_MAX_CODE_OBJECTS:,} code objects, which is the limit")
        self.found.append(replace(code, member=self._member))

    def _archive(self, region: Region, depth: int) -> None:
        if depth == _MAX_DEPTH:
            raise Malformed(f"archives are nested over {_MAX_DEPTH} deep, which is the limit")
        for name, member in archive.read_members(region, self._folder):
            if member in self._visited:  # A thin archive can name a file again, or itself.
                continue
            self._visited.add(member)
            self._member = name
            try:
                self.visit(member, depth + 1)
            except Malformed as error:
                message, hint = error.diagnostic.message, error.diagnostic.hint
                raise Malformed(f"member {name}: {message}", hint) from error

    def _elf(self, file: elf.Elf) -> None:
        if file.machine == elf.EM_AMDGPU:
            self._add(identify(file.region))
            return
        prefixes = (*_PACKED_SECTIONS, relocatable.SECTION, bundle.MAGIC.decode())
        sections = [(s.name, file.content(s)) for s in file.sections if s.name.startswith(prefixes)]
        check_disjoint((content for _, content in sections), "the sections of GPU code")
        if not sections:  # They were stripped, or the code is in an array.
            self._scan(file.region)
        for name, content in sections:
            if name.startswith(_PACKED_SECTIONS):
                self._packed(content)
            elif name.startswith(relocatable.SECTION):
                for unit in relocatable.read_units(content.whole(f"section {name}")):
                    for target, bitcode in unit.bitcode.items():
                        self._add(DeviceCode("bitcode", Region.of_bytes(bitcode), target))
            elif is_for_gpu(name):  # With -fgpu-rdc, a section is one entry.
                self._add(identify(content, name.removeprefix(bundle.MAGIC.decode())))

    def _packed(self, region: Region) -> None:
        """Bundles and offload binaries, one after another, with zeros between."""
        at = 0
        while (at := skip_zeros(region, at)) < region.size:
            if not region.after(at).head(len(bundle.MAGIC)).startswith(_PACKED_MAGICS):
                raise Malformed(f"damaged: no bundle starts at byte {region.offset + at:,}")
            at += self._container(region.after(at))

    def _scan(self, region: Region) -> None:
        """Any data may look like a signature, but not often."""
        end = false_starts = 0
        for at in signatures(region):
            if at < end:
                continue
            try:
                end = at + self._container(region.after(at))
            except Malformed:
                if (false_starts := false_starts + 1) > _MAX_FALSE_STARTS:
                    raise

    def _container(self, region: Region) -> int:
        """Adds the code of the container that starts `region`, and returns the container's size."""
        magic = region.head(4)
        if magic == elf.MAGIC:
            size = elf.Elf(region).extent()
            self._add(identify(region.part(0, size, "a code object")))
            return size
        self._bundles += 1
        if self._bundles > _MAX_CODE_OBJECTS:
            raise Malformed(f"it has over {_MAX_CODE_OBJECTS:,} bundles, which is the limit")
        if magic == offloading.MAGIC:
            label, image, size = offloading.read_image(region)
            if is_for_gpu(label):
                self._add(identify(image, label))
            return size
        if magic == compression.MAGIC:
            codes, whole = self._compressed(region)
        else:
            entries, size = read_entries(region)
            codes = [identify(region.part(e.offset, e.size, e.id), e.id) for e in entries]
            whole = Bundle(self._bundles, region.offset, 0, "", size, size)
        for code in codes:
            self._add(replace(code, bundle=whole))
        return whole.stored_bytes

    def _compressed(self, region: Region) -> tuple[list[DeviceCode], Bundle]:
        packed = compression.read_compressed(region, self._verified_limit - self._expanded)
        if (expanded := self._expanded + packed.plain_size) > self._expansion_limit:
            raise Malformed(
                f"its bundles would expand to {expanded:,} bytes, and the limit for a file "
                f"of this size is {self._expansion_limit:,}",
                _BOMB,
            )
        self._expanded = expanded
        entries, end = read_entries(packed.plain(0, packed.plain_size))
        if packed.plain_size > end + _MAX_PADDING:
            raise Malformed(
                f"a bundle of {end:,} bytes would expand to {packed.plain_size:,}", _BOMB
            )
        codes = {
            entry: identify(packed.plain(entry.offset, entry.size), entry.id)
            for entry in sorted(entries, key=lambda entry: entry.offset)
        }
        sizes = packed.stored_size(), packed.plain_size
        whole = Bundle(self._bundles, region.offset, packed.version, packed.method, *sizes)
        return [codes[entry] for entry in entries], whole
