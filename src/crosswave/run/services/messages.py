"""Requests and replies. A field is a line with its key and size, then its bytes, then a zero."""

from collections import defaultdict
from typing import BinaryIO

from crosswave.diagnostics import CrosswaveError

Message = dict[str, list[bytes]]


def unpack(stream: BinaryIO) -> Message:
    message: Message = defaultdict(list)
    while line := stream.readline():
        key, size = line.decode().split()
        message[key].append(stream.read(int(size) + 1)[:-1])
    return message


def pack(message: Message) -> bytes:
    """The log comes last: the program takes a reply that has one to be whole."""
    keys = sorted(message, key="log".__eq__)
    fields = ((key.encode(), len(value), value) for key in keys for value in message[key])
    return b"".join(b"%b %d\n%b\0" % field for field in fields)


def failure(cause: str, error: CrosswaveError) -> Message:
    log = f"{error.diagnostic.log}{error}\n"
    return {"failure": [cause.encode()], "log": [log.encode(errors="surrogateescape")]}
