"""Inserts the calls that tell the checkers of accesses, fences, barriers, syncs and warp masks."""

from collections import defaultdict
from dataclasses import dataclass

from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.analysis.liveness import remove_dead_operations
from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.analysis.shapes import VARYING
from crosswave.emulator.compiler.analysis.waiting import polls_of
from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.kernel_builder import WITH_CONTEXT
from crosswave.emulator.compiler.llvm.types import PRIVATE
from crosswave.emulator.compiler.lower.calls import GRID_ARRIVAL, GRID_BARRIER, WARP_MASK
from crosswave.emulator.compiler.observe.accesses import Access, AccessSites, find_accesses
from crosswave.emulator.compiler.observe.fingerprints import fingerprint
from crosswave.emulator.compiler.observe.local_bounds import check_local_access
from crosswave.emulator.compiler.observe.machine_code import (
    MachineAccessSites,
    checks_left_out,
    is_one_statement,
)
from crosswave.emulator.compiler.observe.rejoining import first_effect, rejoining_blocks
from crosswave.emulator.compiler.observe.sites import (
    DESCRIPTION,
    FALSE,
    NO_VALUE,
    TRUE,
    Flag,
    Site,
    Sites,
    observe,
)
from crosswave.emulator.compiler.observe.taint import Taint
from crosswave.emulator.compiler.observe.warp_size import NOTES, WarpSize
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Block, Op, Program, bits_of
from crosswave.emulator.compiler.source import Source

# The headers whose barriers have a number, by which waves meet from different places.
_NAMED_BARRIERS = "ptx/threads.h"
_ONCE = WITH_CONTEXT | {"once"}
_WHOLE_WAVE = const("i64", -1), const("i32", 64)


@dataclass(frozen=True)
class _Kernel:
    request: Request
    program: Program
    fences_matter: bool
    may_wait: bool


def instrument(
    source: Source, program: Program, layouts: dict[str, Layout], request: Request
) -> Sites:
    sites = Sites(source)
    ops = [op for layout in layouts.values() for block in layout.order for op in block.ops]
    kernel = _Kernel(
        request,
        program,
        # A fence orders nothing between threads unless something signals.
        fences_matter=any(op.opcode != "load" and op.signals for op in ops),
        may_wait=any(any(polls_of(layout)) for layout in layouts.values()),
    )
    if request.is_machine_code:
        sites.left_out = list(checks_left_out(sites, layouts[request.kernel.name]))
        # All that is left of a release is a wait for the stores, or a flush of a cache.
        sites.publishes = any(op.opcode == "fence" for op in ops)
        program.shared = {"": (0, program.shared_bytes)} if program.shared_bytes else {}
    for name, function in program.functions.items():
        _Function(sites, layouts[name], kernel).rewrite()
        remove_dead_operations(function, layouts[name])
    description = Op("constant_data", "i64", name=DESCRIPTION)
    start = Op("host", "void", [description], "crosswave_observe_start", flags=_ONCE)
    next(iter(program.functions.values())).entry.ops[:0] = [description, start]
    return sites


def add_descriptions(sites: Sites, program: Program, flows: dict[str, Flow]) -> None:
    """Once it is known how the values of each site differ between lanes."""
    shapes = {
        op.number: flow.shapes[op.args[1]]
        for flow in flows.values()
        for block in flow.layout.order
        for op in block.ops
        if op.opcode == "observe" and op.args[1] is not NO_VALUE
    }
    for site in sites.all:
        program.constants[site.constant] = site.packed(shapes.get(site.index, VARYING))
    program.constants[DESCRIPTION] = sites.description(program)


def _is_barrier(op: Op) -> bool:
    return op.opcode == "barrier" or op.name == GRID_BARRIER


class _Function:
    def __init__(self, sites: Sites, layout: Layout, kernel: _Kernel) -> None:
        self.sites, self.layout, self.fences_matter = sites, layout, kernel.fences_matter
        self.wave_size, self.is_cuda = kernel.request.wave_size, kernel.program.is_cuda
        is_wide = kernel.program.warp_lanes == 64
        self.warp_size = WarpSize(sites, layout, kernel.request.block) if is_wide else None
        ops = [op for block in layout.order for op in (*block.phis, *block.ops)]
        is_lifted = kernel.request.is_machine_code
        self.access_sites = (
            MachineAccessSites(sites, layout)
            if is_lifted
            else AccessSites(sites, layout, self.is_cuda, kernel.may_wait)
        )
        self.accesses = {
            piece: access
            for block in layout.order
            for access in find_accesses(block.ops)
            for piece in access.pieces
        }
        has_masks = any(op.name == WARP_MASK for op in ops)
        sources = [op for op in self.accesses if op.opcode == "load"]
        sources += [op for op in ops if has_masks and op.opcode == "permute"]
        self.taint = Taint(layout.order, sources, is_lifted)
        self.uses: list[tuple[Site, Op]] = []
        self.groups: dict[tuple[Block, bool], int] = {}  # By block, and by being for masks.
        self.rejoins = defaultdict[Op | None, list[int]](list)  # The groups, before each effect.
        for block in layout.order:
            for is_mask in {op.name == WARP_MASK for op in block.ops if self._gathers(op)}:
                group = self.groups[block, is_mask] = sites.new_group()
                for later in rejoining_blocks(layout, block, within_loops=is_mask):
                    effect = first_effect(later)
                    if not is_lifted or (effect and is_one_statement(sites, effect)):
                        self.rejoins[effect].append(group)

    @staticmethod
    def _gathers(op: Op) -> bool:
        return _is_barrier(op) or op.name == WARP_MASK

    def rewrite(self) -> None:
        for block in self.layout.order:
            old, block.ops = block.ops, []
            self.b = b = Builder(block)
            self.absent: dict[object, Op] = {}  # By the line of the mask that names them.
            for op in old:
                b.location = op.location
                for group in self.rejoins.get(op, ()):
                    site = self.sites.add(op.location)
                    site.group = group
                    observe(b, "rejoin", site)
                if self.warp_size:
                    self.warp_size.watch(b, op)
                if op.name not in NOTES:
                    self._operation(op)
            if block.condition:
                self._use(block.condition, block.condition.location or b.location)
            self.taint.leave(b, block)
        for site, flag in self.uses:
            site.sources = self.taint.sources(flag)

    def _operation(self, op: Op) -> None:
        b = self.b
        if op in self.accesses:
            self._access(op, self.accesses[op])
        elif _is_barrier(op):
            self._barrier(op)
        elif op.opcode == "host":
            self._host(op)
        elif op.opcode == "hazard":
            site = self.sites.add(op.location)
            site.extent = self.sites.place(op.name)
            observe(b, "early_use", site, when=op.args[0], value=op.args[1])
        else:
            if op.opcode == "fence":
                self._release(op)
                self._meeting(op)
            elif op.space == PRIVATE and "trusted" not in op.flags:
                self._use(op.args[0], op.location)
                check_local_access(b, self.sites, op)
            b.append(op)
            is_shuffle = op.opcode == "permute" and self.absent
            absent = self.absent.get(self._line(op), FALSE) if is_shuffle else FALSE
            self.taint.follow(b, op, absent)

    def _line(self, op: Op) -> object:
        place = self.sites.users_place(op.location)
        return place and (place.path, place.line)

    def _use(self, value: Op, location: str, in_libraries: bool = False) -> None:
        """Libraries branch on garbage that they then drop, so only the user's code counts."""
        flag = self.taint.of(self.b, value)
        if flag is not FALSE and (in_libraries or self.sites.is_users_own(location)):
            site = self.sites.add(location)
            observe(self.b, "use", site, flag)
            self.uses.append((site, flag))

    def _access(self, op: Op, access: Access) -> None:
        b = self.b
        if op.opcode == "load":
            if op is access.first:
                self._use(access.root, op.location)
                site = self.access_sites.describe(access)
                garbage = observe(b, "read", site, value=access.root, type_="i1")
                for piece in access.pieces:
                    self.taint.set(piece, garbage)
            b.append(op)
        elif op is access.pieces[-1]:
            self._write(access)

    def _write(self, access: Access) -> None:
        b, first = self.b, access.first
        self._release(first)
        self._use(access.root, first.location)
        site = self.access_sites.describe(access)
        garbage = self.taint.of_all(b, (piece.args[1] for piece in access.pieces))
        if first.opcode == "atomic":
            self._use(first.args[1], first.location, in_libraries=True)
            garbage = FALSE
        elif self.access_sites.may_be_padding(access):
            garbage = FALSE
        self.uses.append((site, garbage))
        is_in_doubt = observe(b, "write", site, value=access.root, lanes=garbage, type_="i1")
        b.block.ops += access.pieces
        value = NO_VALUE
        if self.is_cuda and first.opcode == "store":
            # The checkers learn from a site how its values differ between lanes.
            site, value = self.sites.add(first.location), fingerprint(b, access.pieces)
            site.size = bits_of(value.type) // 8
        observe(b, "stored", site, is_in_doubt, value)

    def _release(self, op: Op) -> None:
        if "release" in op.flags and self.fences_matter:
            is_wide = "beyond_block" in op.flags
            self.sites.has_clock = True
            self.sites.publishes |= is_wide
            observe(self.b, "fence", self.sites.add(op.location, Flag(Flag.WHOLE_GRID * is_wide)))

    def _meeting(self, fence: Op) -> None:
        args, fence.args = fence.args, []
        if self.is_cuda and "meeting" in fence.flags:
            site, mask = self.sites.add(fence.location), NO_VALUE
            if args:
                mask, span = args if args[1].is_const else _WHOLE_WAVE
                site.extent = span.number
            self.sites.has_clock = True
            observe(self.b, "sync", site, value=mask)

    def _barrier(self, op: Op) -> None:
        is_wide = op.name == GRID_BARRIER
        frames = self.sites.frames(op.location)  # In IR without lines, any barrier may be named.
        is_named = not frames or any(place.path.endswith(_NAMED_BARRIERS) for place in frames)
        site = self.sites.add(op.location, Flag(Flag.WHOLE_GRID * is_wide | Flag.NAMED * is_named))
        site.group = self.groups[self.b.block, False]
        self.sites.has_clock = True
        self.sites.publishes |= is_wide
        lanes, op.args = next(iter(op.args), TRUE), []
        if "divergent-barrier" not in (self.sites.left_out or ()):
            observe(self.b, "arrival", site, lanes)
        self.b.append(op)
        observe(self.b, "departure", site)

    def _host(self, op: Op) -> None:
        b = self.b
        if op.name == WARP_MASK:
            self._mask(op)
        elif op.name == GRID_ARRIVAL:
            b.append(op)
            observe(b, "acquire", self.sites.add(op.location, Flag.ACQUIRES))
        elif op.name in ("crosswave_malloc", "crosswave_free"):
            op.name = op.name.replace("crosswave_", "crosswave_observe_")
            op.args[:0] = self._site_and_thread(self.sites.add(op.location))
            b.append(op)
        elif op.name in ("memmove", "memset"):
            if op.name == "memmove":
                self._bytes(self.sites.add(op.location), op.args[1], op.args[2])
            site = self.sites.add(op.location, Flag.WRITES, "bits")
            self._bytes(site, op.args[0], op.args[2])
            b.append(op)
            observe(b, "stored", site)
        else:
            for arg in op.args if op.name == "crosswave_print_numbers" else ():
                self._use(arg, op.location, in_libraries=True)
            b.append(op)

    def _mask(self, op: Op) -> None:
        b, (mask,) = self.b, op.args
        site = self.sites.add(op.location)
        site.size, site.group = 8, self.groups[b.block, True]
        # A lane's mask is right if it has the lane itself, and only lanes that run.
        own = b.table("i64", (1 << lane for lane in range(self.wave_size)))
        elsewhere = b.binary("xor", b.append(Op("ballot", "i64", [TRUE])), -1)
        is_odd = b.compare("ne", b.binary("and", mask, b.binary("or", elsewhere, own)), own)
        absent = observe(b, "mask", site, is_odd, mask, b.append(Op("active", "i1")), "i1")
        self.absent[self._line(op)] = absent
        self.taint.set(absent, absent)

    def _site_and_thread(self, site: Site) -> list[Op]:
        address = Op("constant_data", "i64", name=site.constant)
        return [self.b.pure(address), self.b.pure(Op("thread", "i32"))]

    def _bytes(self, site: Site, address: Op, length: Op) -> None:
        args = [*self._site_and_thread(site), address, length]
        self.b.append(Op("host", "void", args, "crosswave_observe_bytes", flags=WITH_CONTEXT))
