"""Tables keyed by compute capability. Every AMD GPU shows the same one, so one row serves all."""

import re
from collections.abc import Iterator

from crosswave.porting.edits import Remark
from crosswave.porting.source import Source

_MAJOR = re.compile(rb"[mM]ajor|[cC]ompute_?[cC]ap")
_CAPABILITY = rb"(?:0[xX])?(?:1[0-3]|2[01]|3[0257]|5[023]|6[012]|7[025]|8[0679]|90|[aAcC]0|1[02]0)"
_ROW = rb"\{\s*+%b0?\s*+,[^{};]{1,200}+\}\s*+,\s*+" % _CAPABILITY
_TABLE = re.compile(rb"(%b)(?:%b){2,}+" % (_ROW, _ROW))
_KEY = rb"(?:[\w.>\-\[\]]{0,64}[mM]ajor\w{0,32}|cc|sm|\w{0,32}[cC]ompute_?[cC]ap\w{0,32})"
_SWITCH = re.compile(rb"\bswitch\s*+\([\s(]*+%b\b[^;{}]{0,80}" % _KEY)
_TEST = re.compile(rb"\bif\s*+\([\s(]*+%b\s*+==\s*+\d++" % _KEY)
_CHAIN_GAP = 400


def tables(source: Source) -> Iterator[Remark]:
    if source.words.isdisjoint((b"cc", b"sm")) and not _MAJOR.search(b" ".join(source.words)):
        return
    spans = [table.span(1) for table in _TABLE.finditer(source.code)]
    spans += [switch.span() for switch in _SWITCH.finditer(source.code)]
    chains: list[list[re.Match[bytes]]] = []
    for test in _TEST.finditer(source.code):
        if chains and test.start() - chains[-1][-1].end() < _CHAIN_GAP:
            chains[-1].append(test)
        else:
            chains.append([test])
    spans += [chain[0].span() for chain in chains if len(chain) > 1]
    for start, end in spans:
        yield Remark(
            start,
            start + len(source.code[start:end].rstrip(b", \n")),
            "capability-table",
            "this is keyed by compute capability, which is 8.0 for every AMD GPU",
            "check that the entry for 8.0 suits, or choose by the device's gcnArchName",
        )
