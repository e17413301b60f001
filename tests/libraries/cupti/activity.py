"""CUPTI's activity records of kernels, copies, fills and calls."""

import ctypes
import os
import time
from ctypes import byref, c_char_p, c_void_p

import numpy as np

from tests.libraries.cupti.tracing import (
    COPY,
    DRIVER,
    EXTERNAL,
    FILL,
    KERNEL,
    RUNTIME,
    arguments_of,
    collecting,
    cupti,
    driver,
    launch,
    load_kernel,
    name_of,
    now,
    state,
)
from tests.libraries.support.client import COPY_DEFAULT, Device, capturing, cuda, new_stream

SLACK = 5_000_000  # A GPU's times are converted to the host's.
CUSTOM0, CUSTOM1 = 3, 4


def warm_kernel():
    kernel, buffer = load_kernel(), Device(np.zeros(1024, np.uint8))
    launch(kernel, buffer)
    cuda("DeviceSynchronize")
    return kernel, buffer


def case_statuses():
    text, record = c_char_p(), c_void_p()
    print("major version:", cupti.get(np.uint32, "GetVersion") // 10000)
    print("no version:", cupti.status("GetVersion", 0))
    for code in (0, 12, 27, 39, 500, 999):
        print("result:", cupti.status("GetResultString", code, byref(text)), text.value)
    print("names:", *(name_of(*call) for call in [(2, 211), (2, 41), (1, 307), (2, 9000), (3, 1)]))
    print("no callbacks:", cupti.status("ActivityRegisterCallbacks", 0, 0))
    print("empty:", cupti.status("ActivityGetNextRecord", np.zeros(8), 0, byref(record)))
    print("no buffer:", cupti.status("ActivityGetNextRecord", 0, 64, byref(record)))
    print("nothing to pop:", cupti.status("ActivityPopExternalCorrelationId", CUSTOM0, 0))
    print("the time is the wall clock's:", abs(now() - time.time_ns()) < 1e9)


def case_kernel():
    (kernel, buffer), stream = warm_kernel(), new_stream()
    before = now()
    with collecting(KERNEL, RUNTIME) as records:
        launch(kernel, buffer, stream)
        launch(kernel, buffer)
    first, second = (each for each in records if each.kind == KERNEL)
    calls = {each.correlation: each for each in records if each.kind == RUNTIME}
    for run in (first, second):
        print(run.name, run.gx, run.gy, run.gz, run.bx, run.by, run.bz, run.static, run.dynamic)
        print(calls[run.correlation].name, run.device, run.graph, run.node)
        print("in time:", before - SLACK < run.start < run.end < now() + SLACK)
    context = driver.create("CtxGetCurrent")
    print("context:", first.context == cupti.get(np.uint32, "GetContextId", context))
    print("device:", cupti.get(np.uint32, "GetDeviceId", context))
    print("stream:", first.stream == cupti.get(np.uint32, "GetStreamIdEx", context, stream, 0))
    print("default stream:", second.stream == cupti.get(np.uint32, "GetStreamIdEx", context, 0, 0))
    print("they differ:", first.stream != second.stream)


def case_copies_and_fills():
    first, second = Device(np.zeros(4096, np.uint8)), Device(np.zeros(4096, np.uint8))
    pageable, pinned = np.zeros(4096, np.uint8), cuda.create("MallocHost", 4096)
    stream = new_stream()
    with collecting(COPY, FILL) as records:
        cuda("Memcpy", first, pageable, 100, COPY_DEFAULT)
        cuda("Memcpy", pageable, first, 200, COPY_DEFAULT)
        cuda("MemcpyAsync", first, pinned, 300, COPY_DEFAULT, stream)
        cuda("MemcpyAsync", pinned, first, 400, COPY_DEFAULT, stream)
        cuda("MemcpyAsync", second, first, 500, COPY_DEFAULT, stream)
        cuda("StreamSynchronize", stream)
        cuda("Memcpy2D", first, 64, pinned, 32, 16, 4, COPY_DEFAULT)
        cuda("Memset", first, 5, 600)
        cuda("DeviceSynchronize")
        cuda("MemsetAsync", first, 6, 700, stream)
    for each in records:
        if each.kind == COPY:
            print("copy", each.bytes, each.direction, each.source, each.target, each.flags)
        else:
            print("fill", each.bytes, each.value, each.target, each.flags)


def case_calls():
    number, get_device = np.zeros(1, np.int32), 17
    with collecting(RUNTIME) as records:
        cuda("Free", cuda.create("Malloc", 64))
        cuda.status("SetDevice", 99)
        cuda.status("GetLastError")
        cuda("GetDevice", number)
        cupti("ActivityEnableRuntimeApi", get_device, 0)
        cuda("GetDevice", number)
    for each in records:
        print(each.name, each.result, each.process == os.getpid(), each.start <= each.end)
    print("each has its own id:", len({each.correlation for each in records}) == len(records))


def case_driver_calls():
    kernel, buffer = warm_kernel()
    function = driver.create("KernelGetFunction", kernel)
    with collecting(KERNEL, DRIVER) as records:
        driver("LaunchKernel", function, 1, 1, 1, 32, 1, 1, 0, 0, arguments_of(buffer), 0)
    (run,) = (each for each in records if each.kind == KERNEL)
    print([each.name for each in records if each.correlation == run.correlation])


def case_external_ids():
    (kernel, buffer), last = warm_kernel(), np.zeros(1, np.uint64)
    with collecting(KERNEL, RUNTIME, EXTERNAL) as records:
        launch(kernel, buffer)
        cupti("ActivityPushExternalCorrelationId", CUSTOM0, 11)
        launch(kernel, buffer)
        cupti("ActivityPushExternalCorrelationId", CUSTOM0, 12)
        cupti("ActivityPushExternalCorrelationId", CUSTOM1, 13)
        launch(kernel, buffer)
        for owner in (CUSTOM0, CUSTOM0, CUSTOM1):
            cupti("ActivityPopExternalCorrelationId", owner, last)
            print("popped", last[0])
    external = [each for each in records if each.kind == EXTERNAL]
    for run in (each for each in records if each.kind == KERNEL):
        print(
            sorted(
                (each.owner, each.id) for each in external if each.correlation == run.correlation
            )
        )


def case_graph():
    (kernel, buffer), stream, other = warm_kernel(), new_stream(), Device(np.zeros(64, np.uint8))
    with capturing(stream) as capture:
        launch(kernel, buffer, stream)
        launch(kernel, other, stream)
    with collecting(KERNEL, RUNTIME) as records:
        capture.launch()
    calls = {each.correlation: each.name for each in records if each.kind == RUNTIME}
    runs = [each for each in records if each.kind == KERNEL]
    print([(run.name, calls[run.correlation], run.graph != 0) for run in runs])
    print("nodes:", len({run.node for run in runs} - {0}))


def case_small_buffers():
    kernel, buffer = warm_kernel()
    with collecting(KERNEL, buffer_size=4096) as records:
        for _ in range(200):
            launch(kernel, buffer)
    print(len(records), "records; several buffers:", state.filled > 1)
    print("dropped:", cupti.get(np.uint64, "ActivityGetNumDroppedRecords", 0, 0))


def case_own_clock():
    clock = ctypes.CDLL(None).clock
    clock.restype = ctypes.c_uint64
    cupti("ActivityRegisterTimestampCallback", clock)
    before = clock()
    with collecting(RUNTIME) as records:
        pass
    print([before <= each.start <= each.end <= clock() for each in records])
