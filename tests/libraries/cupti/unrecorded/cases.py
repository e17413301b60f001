"""What CUPTI records under Margay alone, and what it refuses."""

import numpy as np

from tests.libraries.cupti.tracing import (
    COPY,
    EXTERNAL,
    KERNEL,
    PEER_COPY,
    collecting,
    cupti,
    launch,
    load_kernel,
)
from tests.libraries.support.client import COPY_DEFAULT, Device, Library, cuda


def case_a_librarys_call():
    cublas, x = Library("cublas"), Device(np.ones(4, np.float32))
    handle = cublas.create("Create_v2")
    with collecting(KERNEL, EXTERNAL) as records:
        cupti("ActivityPushExternalCorrelationId", 3, 42)
        cublas("Sscal_v2", handle, 4, np.array([2], np.float32), x, 1)
    run, external = records
    print(run.name, external.id, run.correlation == external.correlation, x.get())


def case_between_devices():
    first = Device(np.zeros(8, np.uint8))
    cuda("SetDevice", 1)
    second = Device(np.zeros(8, np.uint8))
    for kinds in ([COPY], [COPY, PEER_COPY]):
        with collecting(*kinds) as records:
            cuda("Memcpy", second, first, 8, COPY_DEFAULT)
        (copy,) = records
        print(copy.kind, copy.direction, copy.bytes, copy.device)
    print(copy.source_device, copy.target_device)


def case_no_room():
    kernel, buffer = load_kernel(), Device(np.zeros(8, np.uint8))
    with collecting(KERNEL, buffer_size=64) as records:
        launch(kernel, buffer)
        launch(kernel, buffer)
    print(records, [int(cupti.get(np.uint64, "ActivityGetNumDroppedRecords", 0, 0)) for _ in "12"])


def case_finalized():
    kernel, buffer = load_kernel(), Device(np.zeros(8, np.uint8))
    with collecting(KERNEL) as records:
        launch(kernel, buffer)
        cuda("DeviceSynchronize")
        cupti("Finalize")
        print(len(records))
        launch(kernel, buffer)
    print(len(records))


def case_refused():
    markers, nvtx = 12, 5
    print(cupti.status("ActivityEnable", markers), cupti.status("ActivityEnable", markers))
    print(cupti.status("EnableDomain", 1, cupti.create("Subscribe", 0, 0), nvtx))
    print(cupti.status("ProfilerInitialize", 0))
