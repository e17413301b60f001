"""Mistakes that every library treats alike, made here with cuBLAS."""

import ctypes
import os
import threading
import time
from itertools import product

import numpy as np

from tests.libraries.support.client import Device, Library, copy_late, cuda, new_stream
from tests.libraries.support.values import integers, scalar, show

blas = Library("cublas")
ONE, ZERO = scalar(1, np.float32), scalar(0, np.float32)


def ones(count):
    return Device(np.ones(count, np.float32))


def square(handle, a, c, order=4):
    blas("Sgemm_v2", handle, 0, 0, *[order] * 3, ONE, a, order, a, order, ZERO, c, order)


def case_short_buffer():
    handle, short, neighbour = blas.create("Create_v2"), ones(15), ones(16)
    square(handle, neighbour, short)
    cuda.status("DeviceSynchronize")
    show("later call", blas.status("Sscal_v2", handle, 16, ZERO, neighbour, 1))


def case_host_pointer():
    host = np.ones(16, np.float32)
    square(blas.create("Create_v2"), ones(16), host)
    cuda.status("DeviceSynchronize")
    show("host", host.sum())


def case_freed_buffer():
    freed, result = ones(16), ones(16)
    cuda("Free", freed)
    square(blas.create("Create_v2"), freed, result)


def case_uninitialised_operand():
    square(blas.create("Create_v2"), cuda.create("Malloc", 64), ones(16))


def case_in_place():
    x = ones(16)
    blas("Saxpy_v2", blas.create("Create_v2"), 16, ONE, x, 1, x, 1)


def two_streams(ordered):
    handle, first, second = blas.create("Create_v2"), new_stream(), new_stream()
    a, b, c = ones(16), ones(16), ones(16)
    blas("SetStream_v2", handle, first)
    square(handle, a, b)
    if ordered:
        event = cuda.create("EventCreate")
        cuda("EventRecord", event, first)
        cuda("StreamWaitEvent", second, event, 0)
    blas("SetStream_v2", handle, second)
    square(handle, b, c)


def case_missing_event():
    two_streams(ordered=False)


def case_event():
    two_streams(ordered=True)


def case_only_a_new_handle_between_two_streams():
    x, threes = ones(16), Device(np.full(16, 3, np.float32))
    blas.create("Create_v2")
    copy_late(new_stream(), x, threes)
    show("sum", blas.get(np.float32, "Sasum_v2", blas.create("Create_v2"), 16, x, 1))


def case_new_handle_before_the_work_can_end():
    stream, gate = new_stream(), ctypes.create_string_buffer(32)  # A semaphore at zero.
    libc = ctypes.CDLL(None)
    libc.sem_init(gate, 0, 0)
    cuda("LaunchHostFunc", stream, libc.sem_wait, gate)
    blas.create("Create_v2")
    show("stream", cuda.status("StreamQuery", stream))
    libc.sem_post(gate)
    cuda("StreamSynchronize", stream)


def case_interleaved_blocks_on_two_streams():
    handle, a, c = blas.create("Create_v2"), ones(16), cuda.create("Malloc", 128).value
    for row in (0, 4):
        blas("SetStream_v2", handle, new_stream())
        blas("Sgemm_v2", handle, 0, 0, 4, 4, 4, ONE, a, 4, a, 4, ZERO, c + 4 * row, 8)


def case_threads():
    handle, a, c = blas.create("Create_v2"), ones(1 << 20), ones(1 << 20)
    square(handle, a, c, 1024)
    show("product", np.unique(c.get()))
    show("threads", len(os.listdir("/proc/self/task")))


def case_two_large_products_at_once():
    handle, a = blas.create("Create_v2"), ones(1 << 18)
    results = [(new_stream(), ones(1 << 18)) for _ in range(4)]
    for stream, c in results * 5:
        blas("SetStream_v2", handle, stream)
        square(handle, a, c, 512)
    show("products", np.unique([c.get() for _, c in results]))


def case_misaligned():
    blas("Sscal_v2", blas.create("Create_v2"), 64, ONE + 1, ones(65).address + 1, 1)


def case_vector_that_ends_with_its_memory():
    handle, one, size = blas.create("Create_v2"), scalar(1, np.complex128), 2 << 20
    end = cuda.create("Malloc", size).value + size
    for name, n in product(("Zhemv_v2", "Zsymv_v2"), (1, 3, 33)):
        a, x = Device(np.ones((n, n), np.complex128)), Device(np.ones(n, np.complex128))
        cuda("Memset", end - 16 * n, 0, 16 * n)
        blas(name, handle, 1, n, one, a, n, x, 1, one, end - 16 * n, 1)
        cuda("Memcpy", x, end - 16 * n, 16 * n, 3)
        print(set(x.get()) == {n})


def case_fork_during_products():
    n, handle, stop = 1024, blas.create("Create_v2"), threading.Event()
    matrix = integers((n, n), np.float32)
    a, c, wanted = Device(matrix), Device(matrix), matrix @ matrix
    blas("SetStream_v2", handle, new_stream())

    def solve():
        own, x, y = blas.create("Create_v2"), Device(np.eye(45)), Device(np.ones((45, 45)))
        blas("SetStream_v2", own, new_stream())
        while not stop.is_set():
            blas("Dtrsm_v2", own, 0, 0, 0, 0, 45, 45, scalar(1, np.float64), x, 45, y, 45)

    threads = [threading.Thread(target=solve) for _ in range(3)]
    for thread in threads:
        thread.start()
    right = []
    for _ in range(12):
        square(handle, a, c, n)
        time.sleep(0.003)
        if os.fork() == 0:
            os._exit(0)
        os.wait()
        right.append(np.array_equal(c.get(), wanted))
    stop.set()
    for thread in threads:
        thread.join()
    print(all(right))
