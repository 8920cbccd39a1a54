"""The text that stands for PTX: a bundle that survives being read and passed on as a string.

include/crosswave/driver/images.h reads it.
"""

import base64

_FIRST_LINE = b"// Crosswave module 1: AMD code objects, in base64. It is not PTX.\n"


def as_text(bundle: bytes) -> bytes:
    return _FIRST_LINE + base64.encodebytes(bundle)
