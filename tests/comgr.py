"""AMD's code object manager, the library with which HIP picks code from a bundle."""

import ctypes
from functools import cache

from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter

ISA_PREFIX = "amdgcn-amd-amdhsa--"
_EXECUTABLE, _BUNDLE = 0x8, 0x10


class _Query(ctypes.Structure):
    _fields_ = (("isa", ctypes.c_char_p), ("size", ctypes.c_size_t), ("offset", ctypes.c_uint64))


@cache
def _library():
    return ctypes.CDLL(next(ready_toolchain(Reporter()).root.glob("lib/libamd_comgr.so*")))


def _call(name, *arguments):
    assert getattr(_library(), f"amd_comgr_{name}")(*arguments) == 0, name


def _data(kind, content):
    data = ctypes.c_uint64()
    _call("create_data", kind, ctypes.byref(data))
    _call("set_data", data, ctypes.c_size_t(len(content)), content)
    return data


def processors():
    """The features of each processor that it knows."""
    count, found = ctypes.c_size_t(), {}
    _call("get_isa_count", ctypes.byref(count))
    for index in range(count.value):
        name, root, features = ctypes.c_char_p(), ctypes.c_uint64(), ctypes.c_uint64()
        _call("get_isa_name", ctypes.c_size_t(index), ctypes.byref(name))
        _call("get_isa_metadata", name, ctypes.byref(root))
        _call("metadata_lookup", root, b"Features", ctypes.byref(features))
        look_up, node = _library().amd_comgr_metadata_lookup, ctypes.byref(ctypes.c_uint64())
        own = [key for key in ("sramecc", "xnack") if look_up(features, key.encode(), node) == 0]
        found[name.value.decode().removeprefix(ISA_PREFIX)] = own
    return found


def target_of(code_object):
    name, size = ctypes.create_string_buffer(100), ctypes.c_size_t(100)
    _call("get_data_isa_name", _data(_EXECUTABLE, code_object), ctypes.byref(size), name)
    return name.value.decode().removeprefix(ISA_PREFIX)


def look_up(bundle, devices):
    """The code object that each device gets, which is empty if there is none."""
    data, found = _data(_BUNDLE, bundle), []
    for device in devices:  # In one call, an entry would answer only the first that it suits.
        query = _Query(f"{ISA_PREFIX}{device}".encode())
        _call("lookup_code_object", data, ctypes.byref(query), ctypes.c_size_t(1))
        found.append(bundle[query.offset : query.offset + query.size])
    return found
