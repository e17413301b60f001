"""Three ranks, which one GPU cannot have. The argument names the function that makes them."""

import ctypes
import multiprocessing
import os
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np

from tests.libraries.nccl.ranks import (
    BFLOAT16,
    FLOAT32,
    IN_PROGRESS,
    INT32,
    MAX,
    MEAN,
    MIN,
    ON_HOST,
    PRODUCT,
    SUM,
    TYPES,
    UniqueId,
    async_error,
    configuration,
    group,
    join,
    nccl,
    unique_id,
)
from tests.libraries.support.client import (
    COPY_DEFAULT,
    Device,
    Handle,
    capturing,
    copy_late,
    cuda,
    new_stream,
)

SIZE = 3
equal = np.testing.assert_array_equal


def inputs(count, dtype=np.int32):
    """Those of every rank, by row."""
    return np.random.RandomState(count).randint(-5, 6, (SIZE, count)).astype(dtype)


def result_of(me, name, given, count, number, *rest, size=None):
    output = Device(np.zeros(count if size is None else size, given.dtype))
    nccl(name, Device(given), output, count, number, *rest, me.communicator, 0)
    return output.get()


def reductions(me):
    for number, dtype in enumerate(TYPES):
        x = inputs(7, dtype)
        total = x.sum(0, dtype)
        if np.issubdtype(dtype, np.integer):
            mean = np.sign(total) * (np.abs(total) // SIZE)
        else:
            scaled = x * dtype(1 / SIZE)
            mean = scaled[0] + scaled[1] + scaled[2]
        wanted = {SUM: total, PRODUCT: x.prod(0, dtype), MAX: x.max(0), MIN: x.min(0), MEAN: mean}
        for op, expected in wanted.items():
            equal(result_of(me, "AllReduce", x[me.rank], 7, number, op), expected, f"{dtype} {op}")


def small_floats_round_at_each_step(me):
    def bits(value):
        return (np.array([value], np.float32).view(np.uint32) >> 16).astype(np.uint16)

    equal(result_of(me, "AllReduce", bits([256, 1, 1][me.rank]), 1, BFLOAT16, SUM), bits(256))
    equal(result_of(me, "AllReduce", bits([np.nan, 2, 1][me.rank]), 1, BFLOAT16, MAX), bits(2))
    # In E4M3 these are 1 and 3, and in E5M2 1 and 3 too.
    for number, one, three in ((10, 0x38, 0x44), (11, 0x3C, 0x42)):
        equal(result_of(me, "AllReduce", np.array([one], np.uint8), 1, number, SUM), [three])


def each_rank_has_its_own_factor(me):
    x, op = inputs(5, np.float32), np.zeros(1, np.int32)
    factor = np.array([me.rank + 2], np.float32)
    nccl("RedOpCreatePreMulSum", op, factor, FLOAT32, ON_HOST, me.communicator)
    equal(result_of(me, "AllReduce", x[me.rank], 5, FLOAT32, op[0]), [2, 3, 4] @ x)


def collectives(me):
    # Fewer elements than ranks, and more than one message and than a rank may have waiting.
    for count in (1, 1000, 1_200_001):
        x, wide, root = inputs(count), inputs(SIZE * count), count % SIZE
        own, blocks, all_of = x[me.rank], wide.reshape(SIZE, SIZE, count), {"size": SIZE * count}
        at_root = int(me.rank == root)
        equal(result_of(me, "AllReduce", own, count, INT32, SUM), x.sum(0))
        equal(result_of(me, "Reduce", own, count, INT32, SUM, root), x.sum(0) * at_root)
        equal(result_of(me, "Broadcast", own, count, INT32, root), x[root])
        equal(result_of(me, "AllGather", own, count, INT32, **all_of), x.ravel())
        equal(result_of(me, "Gather", own, count, INT32, root, **all_of), x.ravel() * at_root)
        own, mine = wide[me.rank], blocks[:, me.rank]
        equal(result_of(me, "ReduceScatter", own, count, INT32, SUM), mine.sum(0))
        equal(result_of(me, "Scatter", own, count, INT32, root), mine[root])
        equal(result_of(me, "AlltoAll", own, count, INT32, **all_of), mine.ravel())


def in_place(me):
    count = 400_000
    x = inputs(SIZE * count)
    buffer = Device(x[me.rank])
    own = buffer.at(me.rank * count)
    nccl("ReduceScatter", buffer, own, count, INT32, SUM, me.communicator, 0)
    nccl("AllGather", own, buffer, count, INT32, me.communicator, 0)
    nccl("AllReduce", buffer, buffer, SIZE * count, INT32, SUM, me.communicator, 0)
    equal(buffer.get(), SIZE * x.sum(0))


def a_ring_in_a_group_of_two_streams(me):
    count, first, second = 3_000_000, new_stream(), new_stream()
    x, host = inputs(count), np.zeros(count, np.int32)
    source, sent, received = Device(x[me.rank]), Device(host), Device(host)
    copy_late(second, sent, source)
    with group():
        nccl("Send", sent, count, INT32, (me.rank + 1) % SIZE, me.communicator, first)
        nccl("Recv", received, count, INT32, (me.rank - 1) % SIZE, me.communicator, second)
    cuda("MemcpyAsync", host, received, host.nbytes, COPY_DEFAULT, first)
    cuda("StreamSynchronize", first)
    equal(host, x[me.rank - 1])


def small_sends_need_no_group(me):
    sent, received = Device(np.array([me.rank, 10], np.int32)), Device(np.zeros(2, np.int32))
    for name, buffer, step in (("Send", sent, 1), ("Recv", received, -1)):
        for index in (0, 1):
            nccl(name, buffer.at(index), 1, INT32, (me.rank + step) % SIZE, me.communicator, 0)
    equal(received.get(), [(me.rank - 1) % SIZE, 10])


def calls_match_in_their_order_whatever_their_streams(me):
    x, streams = inputs(8), [new_stream(), new_stream()]
    buffers = [Device(x[me.rank]), Device(x[me.rank])]
    copy_late(streams[me.rank % 2], Device(x[0]), Device(x[0]))
    for buffer, op, stream in zip(buffers, (SUM, MAX), streams, strict=True):
        nccl("AllReduce", buffer, buffer, 8, INT32, op, me.communicator, stream)
    equal([buffer.get() for buffer in buffers], [x.sum(0), x.max(0)])


def replayed(me):
    stream, buffer = new_stream(), Device(np.array([me.rank], np.int32))
    me.barrier.wait()  # No thread may allocate during another's capture.
    with capturing(stream) as capture:
        nccl("AllReduce", buffer, buffer, 1, INT32, SUM, me.communicator, stream)
    me.barrier.wait()
    for _ in range(3):
        capture.launch()
    equal(buffer.get(), [27])


def ranks_of(me, part):
    """The ranks in the whole of those in a part, in the order of the part."""
    size = int(nccl.get(np.int32, "CommCount", part))
    part = SimpleNamespace(communicator=part)
    return list(result_of(part, "AllGather", np.array([me.rank], np.int32), 1, INT32, size=size))


def split_and_shrunk(me):
    part = Handle()
    nccl("CommSplit", me.communicator, me.rank % 2, -me.rank, part.out, 0)
    equal(ranks_of(me, part), [1] if me.rank == 1 else [2, 0])
    nccl("CommDestroy", part)
    status = nccl.status(
        "CommSplit", me.communicator, -(me.rank == 0), 0, part.out, configuration(0)
    )
    assert status in (0, IN_PROGRESS)
    while async_error(me.communicator) == IN_PROGRESS:
        time.sleep(0.001)
    equal(part.value and ranks_of(me, part), None if me.rank == 0 else [1, 2])
    if me.rank != 1:
        nccl("CommShrink", me.communicator, np.array([1], np.int32), 1, part.out, 0, 0)
        equal(ranks_of(me, part), [0, 2])


CASES = [
    reductions,
    small_floats_round_at_each_step,
    each_rank_has_its_own_factor,
    collectives,
    in_place,
    a_ring_in_a_group_of_two_streams,
    small_sends_need_no_group,
    calls_match_in_their_order_whatever_their_streams,
    replayed,
    split_and_shrunk,
]


def run_rank(rank, communicator, barrier):
    me = SimpleNamespace(rank=rank, communicator=communicator, barrier=barrier)
    try:
        for case in CASES:
            case(me)
            if rank == 0:
                print(case.__name__, flush=True)
    except Exception:
        sys.excepthook(*sys.exc_info())
        os._exit(1)


def as_processes():
    """Each leaves at once, and destroys nothing."""
    shared, barrier = multiprocessing.RawValue(UniqueId), multiprocessing.Barrier(SIZE)

    def main(rank):
        if rank == 1:
            ctypes.pointer(shared)[0] = unique_id()
        barrier.wait()
        run_rank(rank, join(SIZE, shared, rank), barrier)

    return [multiprocessing.Process(target=main, args=(rank,)) for rank in range(SIZE)]


def as_devices():
    communicators, barrier = np.zeros(SIZE, np.uint64), threading.Barrier(SIZE)
    nccl("CommInitAll", communicators, SIZE, 0)

    def main(rank):
        cuda("SetDevice", rank)
        run_rank(rank, Handle(int(communicators[rank])), barrier)

    return [threading.Thread(target=main, args=(rank,)) for rank in range(SIZE)]


def from_one_thread():
    identifier, communicators, buffers = unique_id(), [], []
    with group():
        for rank in range(SIZE):
            cuda("SetDevice", rank)
            buffers.append(Device(inputs(9)[rank]))
            communicators.append(join(SIZE, identifier, rank))
    with group():
        for buffer, communicator in zip(buffers, communicators, strict=True):
            nccl("AllReduce", buffer, buffer, 9, INT32, SUM, communicator, 0)
    for rank, communicator in enumerate(communicators):
        cuda("SetDevice", rank)
        equal(buffers[rank].get(), inputs(9).sum(0))
        nccl("CommDestroy", communicator)
    print("reduced")
    return []


if __name__ == "__main__":
    ranks = globals()[sys.argv[1]]()
    for rank in ranks:
        rank.start()
    for rank in ranks:
        rank.join()
    sys.exit(any(getattr(rank, "exitcode", 0) for rank in ranks))
