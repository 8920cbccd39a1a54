"""Splits the output of clang and of the linkers into their separate messages."""

import re
from collections.abc import Iterable

_OPENING = (
    r".*\b(?:warning|error|remark): |.*: (?:undefined reference|multiple definition|cannot find)"
)
_MESSAGE = re.compile(
    rf"(?:^In file included .*\n)*^(?![ >])(?:{_OPENING}).*\n"
    rf"(?:^(?:[ >]|(?!\d+ (?:warning|error)|{_OPENING}))(?!In file included).*\n"
    r"|(?:^In file included .*\n)+(?=.*: note: ))*",
    re.MULTILINE,
)
_CHAIN = re.compile(r"\A(?:In file included .*\n)*")


def split_log(log: str) -> list[str]:
    return _MESSAGE.findall(log)


def headline(message: str) -> str:
    return _CHAIN.sub("", message).partition("\n")[0]


def errors_in(log: str) -> list[str]:
    """Each with its notes, and without the chain of includes that comes before it."""
    return [_CHAIN.sub("", each) for each in split_log(log) if " error: " in headline(each)]


def merge_logs(logs: Iterable[str]) -> str:
    """Each message once, although the host pass and every device pass repeat it."""
    return "".join(dict.fromkeys(message for log in logs for message in split_log(log)))


def missing_header(log: str) -> str:
    found = re.search(r"fatal error: '(.+)' file not found", log)
    return found[1] if found else ""
