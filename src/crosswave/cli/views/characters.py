"""Makes users' text safe to show: it may hold control characters and undecodable bytes."""

import unicodedata

_ESCAPED_BYTES = range(0xDC80, 0xDD00)  # As Python reads a file name that is not UTF-8.


def visible(text: str) -> str:
    """Spells out what would move a terminal's cursor or reorder a line, as clang does."""
    return text if text.isprintable() else "".join(map(_visible_character, text))


def _visible_character(character: str) -> str:
    if character.isprintable() or character == "\t" or unicodedata.category(character) == "Zs":
        return character
    code = ord(character)
    return f"<{code & 0xFF:02X}>" if code in _ESCAPED_BYTES else f"<U+{code:04X}>"


def width(text: str) -> int:
    """In a terminal's columns, of visible text without tabs."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def well_formed(text: str) -> str:
    """Strict readers of JSON refuse a lone surrogate, so each undecodable byte becomes U+FFFD."""
    if text.isascii():
        return text
    return "".join("\ufffd" if "\ud800" <= each <= "\udfff" else each for each in text)
