"""NCCL with one rank, which is all that one GPU can have."""

import time

import numpy as np

from tests.libraries.nccl.ranks import (
    FLOAT32,
    IN_PROGRESS,
    INT32,
    MEAN,
    ON_DEVICE,
    ON_HOST,
    SUM,
    TYPES,
    async_error,
    configuration,
    group,
    join,
    nccl,
    unique_id,
)
from tests.libraries.support.client import Device, Handle, capturing, copy_late, new_stream
from tests.libraries.support.values import integers, show, uniform


def alone():
    return join(1, unique_id(), 0)


def describe(label, communicator):
    calls = ("CommCount", "CommUserRank", "CommCuDevice")
    show(label, [nccl.get(np.int32, call, communicator) for call in calls])


def case_communicators():
    show("version", nccl.get(np.int32, "GetVersion"))
    communicator = alone()
    describe("joined", communicator)
    describe("all", nccl.create("CommInitAll", 1, 0))
    part = Handle()
    nccl("CommSplit", communicator, 5, 0, part.out, 0)
    describe("split", part)
    nccl("CommAbort", part)
    nccl("CommSplit", communicator, -1, 0, part.out, 0)
    show("left out", part.value)
    nccl("CommFinalize", communicator)
    nccl("CommDestroy", communicator)
    show("null", [nccl.status("CommDestroy", 0), nccl.status("CommAbort", 0)])


def case_not_blocking():
    communicator = Handle()
    status = nccl.status(
        "CommInitRankConfig", communicator.out, 1, unique_id(), 0, configuration(0)
    )
    show("begun", status in (0, IN_PROGRESS))
    while async_error(communicator) == IN_PROGRESS:
        time.sleep(0.001)
    show("ended", async_error(communicator))
    describe("joined", communicator)


def case_mistakes():
    communicator, x, out = alone(), Device(np.zeros(4, np.int32)), Handle().out
    for label, *call in [
        ("no ranks", "CommInitRank", out, 0, unique_id(), 0),
        ("rank", "CommInitRank", out, 1, unique_id(), 1),
        ("configuration", "CommInitRankConfig", out, 1, unique_id(), 0, np.zeros(20, np.int32)),
        ("no device", "CommInitAll", out, 1, np.array([64], np.int32)),
        ("one device twice", "CommInitAll", np.zeros(2), 2, np.zeros(2, np.int32)),
        ("no communicator", "AllReduce", x, x, 4, INT32, SUM, 0, 0),
        ("type", "AllReduce", x, x, 4, 99, SUM, communicator, 0),
        ("operation", "AllReduce", x, x, 4, INT32, 99, communicator, 0),
        ("root", "Broadcast", x, x, 4, INT32, 1, communicator, 0),
        ("peer", "Send", x, 4, INT32, 1, communicator, 0),
        ("no group", "GroupEnd"),
        ("built-in operation", "RedOpDestroy", SUM, communicator),
        ("no count", "CommCount", communicator, 0),
        ("nothing to reduce", "AllReduce", 0, 0, 0, INT32, SUM, communicator, 0),
    ]:
        show(label, nccl.status(*call))
    nccl("GroupStart")
    nccl.status("Broadcast", x, x, 4, INT32, 1, communicator, 0)
    show("a group with a mistake", nccl.status("GroupEnd"))
    show(
        "afterwards", [async_error(communicator), nccl.status("Bcast", x, 4, 2, 0, communicator, 0)]
    )


def case_collectives():
    communicator, x = alone(), Device(integers(5, np.int32, 99))
    for name, *rest in [
        ("AllReduce", MEAN),
        ("Reduce", SUM, 0),
        ("ReduceScatter", SUM),
        ("AllGather",),
        ("AlltoAll",),
        ("Broadcast", 0),
        ("Gather", 0),
        ("Scatter", 0),
    ]:
        y = Device(np.zeros(6, np.int32))
        nccl(name, x, y, 5, INT32, *rest, communicator, 0)
        show(name, y)


def case_premultiplied_sum():
    communicator, operation = alone(), np.zeros(1, np.int32)
    for number, dtype in enumerate(TYPES):
        whole = np.issubdtype(dtype, np.integer)
        x = Device(integers(6, np.int64, 99).astype(dtype) if whole else uniform(6, dtype))
        factor = np.array([3.3]).astype(dtype)
        for where, scalar in ((ON_HOST, factor), (ON_DEVICE, Device(factor))):
            nccl("RedOpCreatePreMulSum", operation, scalar, number, where, communicator)
            nccl("AllReduce", x, x, 6, number, operation[0], communicator, 0)
            show(dtype.__name__, x)
            wrong = nccl.status("AllReduce", x, x, 1, number ^ 1, operation[0], communicator, 0)
            show("of another type", wrong)
            nccl("RedOpDestroy", operation[0], communicator)


def case_to_itself_in_stream_order():
    communicator, stream = alone(), new_stream()
    source, x, y = (Device(np.arange(4, dtype=np.float32) * scale) for scale in (1, 0, 0))
    copy_late(stream, x, source)
    with group():
        nccl("Recv", y, 4, FLOAT32, 0, communicator, stream)
        nccl("Send", x, 4, FLOAT32, 0, communicator, stream)
    show("received", y)


def case_captured():
    communicator, stream = alone(), new_stream()
    x, y = Device(np.zeros(3, np.float32)), Device(np.zeros(3, np.float32))
    with capturing(stream) as capture:
        nccl("AllReduce", x, y, 3, FLOAT32, SUM, communicator, stream)
    for value in (1, 2):
        x.set([value] * 3)
        capture.launch()
        show("replayed", y)
