"""One rank on each host of two_hosts.sh. The argument is the file for the unique id."""

import os
import sys
import time
from pathlib import Path

import numpy as np

from tests.libraries.nccl.ranks import INT32, SUM, UniqueId, nccl, unique_id
from tests.libraries.support.client import Device, Handle

rank, file, communicator = int(os.environ["HOST_NUMBER"]) - 1, Path(sys.argv[1]), Handle()
if rank == 0:
    file.with_suffix(".new").write_bytes(bytes(unique_id()))
    file.with_suffix(".new").rename(file)
while not file.exists():
    time.sleep(0.01)
identifier = UniqueId.from_buffer_copy(file.read_bytes())
if rank == 0 and not os.environ["NCCL_SOCKET_IFNAME"]:
    sys.exit()  # The other cannot come.
if status := nccl.status("CommInitRank", communicator.out, 2, identifier, rank):
    sys.exit(status)

count = 1 << 21
buffer = Device(np.arange(count, dtype=np.int32) * (rank + 1))
nccl("AllReduce", buffer, buffer, count, INT32, SUM, communicator, 0)
sys.stdout.write(f"{np.array_equal(buffer.get(), np.arange(count) * 3)}\n")  # In one piece.
