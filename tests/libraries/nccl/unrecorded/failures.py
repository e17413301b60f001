"""What the other ranks see when one fails. The argument names the case, and rank 0 prints."""

import ctypes
import multiprocessing
import os
import signal
import socket
import struct
import sys
import time
from pathlib import Path

import numpy as np

from tests.libraries.nccl.ranks import (
    IN_PROGRESS,
    INT32,
    SUM,
    UniqueId,
    async_error,
    configuration,
    join,
    nccl,
    unique_id,
)
from tests.libraries.support.client import Device, Handle, cuda


def with_ranks(size, main):
    """Calls `main(rank, id)` in a process for each rank. The last has made the id."""
    shared, barrier = multiprocessing.RawValue(UniqueId), multiprocessing.Barrier(size)

    def start(rank):
        if rank == size - 1:
            ctypes.pointer(shared)[0] = unique_id()
        if rank != 0:
            sys.stdout = Path(os.devnull).open("w")
        barrier.wait()
        main(rank, shared)

    ranks = [multiprocessing.Process(target=start, args=(rank,)) for rank in range(size)]
    for rank in ranks:
        rank.start()
    for rank in ranks:
        rank.join()


def die():
    time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGKILL)


def add_up(communicator, count=4):
    buffer = Device(np.ones(count, np.int32))
    nccl("AllReduce", buffer, buffer, count, INT32, SUM, communicator, 0)
    return buffer


def error_of(communicator):
    while (error := async_error(communicator)) in (0, IN_PROGRESS):
        time.sleep(0.005)
    return error


def unwatched_death():
    def main(rank, identifier):
        communicator = join(2, identifier, rank)
        if rank == 1:
            die()
        buffer = add_up(communicator)
        print(cuda.status("DeviceSynchronize"), async_error(communicator))
        print(nccl.status("Bcast", buffer, 1, INT32, 0, communicator, 0))
        print(nccl.text("GetLastError", communicator).decode())

    with_ranks(2, main)


def death_and_recovery():
    def main(rank, identifier):
        communicator, rest, abort = join(3, identifier, rank), Handle(), 1
        if rank == 2:
            die()
        add_up(communicator)
        print(error_of(communicator))
        nccl("CommShrink", communicator, np.array([2], np.int32), 1, rest.out, 0, abort)
        nccl("CommAbort", communicator)
        print(add_up(rest).get())

    with_ranks(3, main)


def death_before_joining():
    def main(rank, identifier):
        if rank == 1:
            die()
        print(nccl.status("CommInitRank", Handle().out, 2, identifier, rank))

    with_ranks(2, main)


def different_counts():
    def main(rank, identifier):
        communicator = join(2, identifier, rank)
        add_up(communicator, 4 + rank)
        # A rank may hear of the other's failure before it has looked for itself.
        print(error_of(communicator) in (5, 6))
        nccl("CommAbort", communicator)
        print(cuda.status("DeviceSynchronize"))

    with_ranks(2, main)


def one_rank_twice():
    answered = multiprocessing.Barrier(2)

    def main(_rank, identifier):
        print(nccl.status("CommInitRank", Handle().out, 2, identifier, 0))
        answered.wait()

    with_ranks(2, main)


def aborted_while_joining():
    communicator = Handle()
    print(nccl.status("CommInitRankConfig", communicator.out, 2, unique_id(), 0, configuration(0)))
    print(async_error(communicator), nccl.status("CommAbort", communicator))


def short_buffer():
    communicator, buffer = nccl.create("CommInitAll", 1, 0), Device(np.ones(4, np.int32))
    nccl("AllReduce", buffer, buffer, 5, INT32, SUM, communicator, 0)
    print(cuda.status("DeviceSynchronize"), async_error(communicator))


def never_answered():
    communicators, buffer = np.zeros(2, np.uint64), Device(np.ones(4, np.int32))
    nccl("CommInitAll", communicators, 2, 0)
    nccl("Recv", buffer, 4, INT32, 1, int(communicators[0]), 0)
    cuda.status("DeviceSynchronize")


def foreign_id():
    print(nccl.status("CommInitRank", Handle().out, 2, UniqueId(), 0))


def forked():
    identifier = unique_id()
    if os.fork() == 0:
        print(nccl.status("CommInitRank", Handle().out, 1, identifier, 0), flush=True)
        os._exit(0)
    os.wait()


def listening():
    """The addresses of this process's listening sockets, as the kernel lists them."""
    if status := nccl.status("GetUniqueId", ctypes.byref(UniqueId())):
        return print(status)
    files = {os.readlink(path) for path in Path("/proc/self/fd").iterdir() if path.exists()}
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    found = [row[1].split(":") for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in files]
    print(*(socket.inet_ntoa(struct.pack("<I", int(host, 16))) for host, _ in found))
    return int(found[0][1], 16)


def stray_connection():
    """Another program takes the port for its own server's."""
    with socket.create_connection(("127.0.0.1", listening())) as stray:
        stray.sendall(b"GET / HTTP/1.0\r\n\r\n")
        print(add_up(join(1, unique_id(), 0)).get())


if __name__ == "__main__":
    globals()[sys.argv[1]]()
