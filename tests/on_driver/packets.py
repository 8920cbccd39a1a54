"""Puts one packet in a queue of AMD's ROCr, and waits for it. Source: HSA's specifications.

packets.py NAME, where NAME is in PACKETS. It prints "done" if the packet completes.
"""

import ctypes
import struct
import sys
from ctypes import byref, c_int, c_int64, c_uint64, c_void_p

hsa = ctypes.CDLL("libhsa-runtime64.so.1")
KERNEL, BARRIER, AGENT, VENDOR = 2, 3, 4, 0


def dispatch(dimensions=1, threads=64, shared=0, descriptor=0):
    sizes = threads, 1, 1, threads, 1, 1
    return struct.pack("<5H2x5IQ", KERNEL, dimensions, *sizes, 0, shared, descriptor)


PACKETS = {
    "barrier": struct.pack("<H", BARRIER),
    "wild signal": struct.pack("<H6xQ", BARRIER, 0x1230),
    "type": struct.pack("<H", AGENT),
    "vendor": struct.pack("<HH", VENDOR, 99),
    "dimensions": dispatch(dimensions=0),
    "block": dispatch(threads=2000),
    "shared": dispatch(shared=1 << 20),
    "descriptor": dispatch(descriptor=0x4560),
}

agents, queue, done = [], c_void_p(), c_uint64()
assert hsa.hsa_init() == 0
hsa.hsa_iterate_agents(ctypes.CFUNCTYPE(c_int, c_uint64)(lambda a: agents.append(a) or 0), None)
assert hsa.hsa_queue_create(c_uint64(agents[-1]), 64, 1, None, None, 0, 0, byref(queue)) == 0
assert hsa.hsa_signal_create(c_int64(1), 0, None, byref(done)) == 0
ring, doorbell = struct.unpack("<8xQQ", ctypes.string_at(queue, 24))

ctypes.memmove(ring, PACKETS[sys.argv[1]].ljust(56, b"\0") + bytes(done), 64)
hsa.hsa_queue_store_write_index_screlease(queue, c_uint64(1))
hsa.hsa_signal_store_screlease(c_uint64(doorbell), c_int64(0))
hsa.hsa_signal_wait_scacquire(done, 0, c_int64(0), c_int64(-1), 0)
sys.stdout.write("done\n")
