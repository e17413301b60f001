"""NCCL through ctypes."""

import ctypes
from contextlib import contextmanager

import numpy as np

from tests.libraries.support.client import SONAMES, Library

SONAMES["nccl"] = "libnccl.so.2"
nccl = Library("nccl")

SUM, PRODUCT, MAX, MIN, MEAN = range(5)
# In the order of ncclDataType_t. NumPy lacks the rest.
TYPES = [np.int8, np.uint8, np.int32, np.uint32, np.int64, np.uint64]
TYPES += [np.float16, np.float32, np.float64]
INT32, FLOAT32, BFLOAT16 = 2, 7, 9
ON_DEVICE, ON_HOST = 0, 1
IN_PROGRESS = 7


class UniqueId(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_uint8 * 128)]


def unique_id():
    made = UniqueId()
    nccl("GetUniqueId", ctypes.byref(made))
    return made


def join(size, identifier, rank):
    return nccl.create("CommInitRank", size, identifier, rank)


def configuration(blocking):
    """An ncclConfig_t of version 2.28."""
    words = np.full(20, -(2**31), np.int32)
    words[:5] = words.nbytes, 0, 0xCAFEBEEF - 2**32, 22809, blocking
    words[[8, 9, 12, 13]] = 0
    return words


def async_error(communicator):
    return int(nccl.get(np.int32, "CommGetAsyncError", communicator))


@contextmanager
def group():
    nccl("GroupStart")
    try:
        yield
    finally:
        nccl("GroupEnd")
