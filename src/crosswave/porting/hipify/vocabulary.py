"""The name tables, with HIP's own names and headers wherever they lead to Crosswave's."""

import re
from functools import cache

from crosswave.gpus.tables import read_table
from crosswave.porting.names import TABLES
from crosswave.porting.vocabulary import PlainForm, Vocabulary, header_key, standard_vocabulary

_INDEX = TABLES / "libraries/index"
_OURS = re.compile(rb"cw|CW_|CROSSWAVE_")
# Where CUDA overloads a name, HIP has two. The pattern has a character for each argument.
_OVERLOADS = {
    b"cudaEventCreate": PlainForm(b"hipEventCreateWithFlags", re.compile(b".."), ""),
    b"cudaGraphInstantiate": PlainForm(b"hipGraphInstantiateWithFlags", re.compile(b"..."), ""),
}


@cache
def plain_vocabulary() -> Vocabulary:
    standard = standard_vocabulary()
    renames = {old: new for old, new in standard.renames.items() if not _OURS.search(new)}
    notes = dict(standard.notes)
    for row in read_table(_INDEX / "plain.tsv"):
        name = row["cuda"].encode()
        renames.pop(name, None)
        notes.pop(name, None)
        if row["hip"]:
            renames[name] = row["hip"].encode()
        if row["note"] or not row["hip"]:
            notes[name] = row["note"]

    rows = read_table(_INDEX / "headers.tsv") + read_table(_INDEX / "plain_headers.tsv")
    headers = {header_key(row["cuda"]): (row["hip"],) for row in rows if row["hip"]}
    header_notes = dict.fromkeys(standard.headers.keys() - headers, "") | dict(
        standard.header_notes
    )
    overloads = {name: [form] for name, form in _OVERLOADS.items()}
    return Vocabulary(renames, overloads, notes, standard.guards, headers, header_notes)
