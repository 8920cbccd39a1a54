"""The text that stands for PTX: a bundle that survives being read and passed on as a string.

cuda/libraries/cuda/images.h reads it too.
"""

import base64

_FIRST_LINE = b"// Crosswave module 1: AMD code objects, in base64. It is not PTX.\n"


def as_text(bundle: bytes) -> bytes:
    return _FIRST_LINE + base64.encodebytes(bundle)


def without_text(content: bytes) -> bytes:
    """The bundle that the text stands for. Anything else is given back as it is."""
    if not content.startswith(_FIRST_LINE):
        return content
    try:
        return base64.b64decode(content.removeprefix(_FIRST_LINE))
    except ValueError:
        return content
