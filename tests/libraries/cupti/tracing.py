"""Collects CUPTI's activity records, and gives the cases a kernel to launch."""

import ctypes
import struct
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_size_t, c_uint32, c_void_p
from types import SimpleNamespace

import numpy as np

from tests.libraries.support.client import SONAMES, Library, cuda

SONAMES.update(cupti="libcupti.so.13", cu="libcuda.so.1")
cupti, driver = Library("cupti"), Library("cu")

COPY, FILL, DRIVER, RUNTIME, KERNEL, PEER_COPY, EXTERNAL = 1, 2, 4, 5, 10, 22, 39
DRIVER_DOMAIN, RUNTIME_DOMAIN, RESOURCE_DOMAIN = 1, 2, 3
CALL = ("IQQIIII", "cbid start end process thread correlation result")
LAYOUTS = {
    COPY: (
        "BBBBQQQIIII16xQI",
        "direction source target flags bytes start end device context stream correlation node "
        "graph",
    ),
    PEER_COPY: (
        "BBBBQQQIIIIIIII",
        "direction source target flags bytes start end device context stream source_device "
        "source_context target_device target_context correlation",
    ),
    FILL: ("IQQQIIIIHH", "value bytes start end device context stream correlation flags target"),
    KERNEL: (
        "12xQQ8xIIIiiiiiiii8xI8xQ32xQ4xI",
        "start end device context stream gx gy gz bx by bz static dynamic correlation name node "
        "graph",
    ),
    DRIVER: CALL,
    RUNTIME: CALL,
    EXTERNAL: ("IQI", "owner id correlation"),
}
PTX = b"""
.version 7.0
.target sm_70
.address_size 64
.entry mark(.param .u64 place) {
  .shared .align 4 .b8 staged[256];
  .reg .b64 %p;
  .reg .b32 %v;
  ld.param.u64 %p, [place];
  st.volatile.shared.u32 [staged], 7;
  bar.sync 0;
  ld.volatile.shared.u32 %v, [staged];
  st.global.u32 [%p], %v;
}
"""


class Dim3(ctypes.Structure):
    _fields_ = [(axis, c_uint32) for axis in "xyz"]


def load_kernel():
    library = cuda.create("LibraryLoadData", PTX, 0, 0, 0, 0, 0, 0)
    return cuda.create("LibraryGetKernel", library, b"mark")


def arguments_of(buffer):
    return (POINTER(c_void_p) * 1)(ctypes.pointer(c_void_p(buffer.address)))


def launch(kernel, buffer, stream=0):
    cuda("LaunchKernel", kernel, Dim3(3, 2, 1), Dim3(32, 4, 2), arguments_of(buffer), 512, stream)


def name_of(domain, cbid):
    name = c_char_p()
    return cupti.status("GetCallbackName", domain, cbid, byref(name)) or name.value.decode()


def decoded(address):
    kind = c_uint32.from_address(address).value
    layout, names = LAYOUTS[kind]
    values = struct.unpack(
        "<" + layout, ctypes.string_at(address + 4, struct.calcsize("<" + layout))
    )
    record = SimpleNamespace(kind=kind, **dict(zip(names.split(), values, strict=True)))
    if kind == KERNEL:
        record.name = ctypes.string_at(record.name).decode()
    if kind in (DRIVER, RUNTIME):
        record.name = name_of(DRIVER_DOMAIN if kind == DRIVER else RUNTIME_DOMAIN, record.cbid)
    return record


state = SimpleNamespace(size=0, lent={}, records=[], filled=0)


@CFUNCTYPE(None, POINTER(c_void_p), POINTER(c_size_t), POINTER(c_size_t))
def lend(buffer, size, most):
    array = np.zeros(state.size // 8, np.uint64)
    state.lent[array.ctypes.data] = array
    buffer[0], size[0], most[0] = array.ctypes.data, array.nbytes, 0


@CFUNCTYPE(None, c_void_p, c_uint32, c_void_p, c_size_t, c_size_t)
def take_back(_context, _stream, buffer, _size, used):
    record = c_void_p()
    while cupti.status("ActivityGetNextRecord", buffer, used, byref(record)) == 0:
        state.records.append(decoded(record.value))
    state.filled += 1
    del state.lent[buffer]


@contextmanager
def collecting(*kinds, buffer_size=1 << 20):
    """Gives a list, which has the records at the end, in the order of their calls."""
    state.size, state.records, state.filled = buffer_size, [], 0
    cupti("ActivityRegisterCallbacks", lend, take_back)
    for kind in kinds:
        cupti("ActivityEnable", kind)
    try:
        yield state.records
    finally:
        cuda("DeviceSynchronize")
        for kind in kinds:
            cupti("ActivityDisable", kind)
        cupti("ActivityFlushAll", 1)
        state.records.sort(key=lambda record: (record.correlation, record.kind))


def now():
    return int(cupti.get(np.uint64, "GetTimestamp"))
