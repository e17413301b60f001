"""torchrun trains on two ranks to the loss of one."""

import os
import socket
import subprocess
import sys
import unittest
from pathlib import Path

TRAINING = Path(__file__).resolve().with_name("distributed_training.py")
TWO_HOSTS = TRAINING.parent.parent / "support" / "two_hosts.sh"
TORCHRUN = [sys.executable, "-m", "torch.distributed.run"]


class Torchrun(unittest.TestCase):
    def assert_trains(self, command: list, **variables: str) -> None:
        done = subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, timeout=300
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.count("alone"), 3)

    def test_two_ranks_on_one_host(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
        options = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
        self.assert_trains([*TORCHRUN, *options, TRAINING], MARGAY_DEVICES="2")

    def test_two_hosts(self) -> None:
        if subprocess.run([TWO_HOSTS, "true"], capture_output=True).returncode:
            self.skipTest("network namespaces cannot be made here")
        with_rank = ["sh", "-c", 'PET_NODE_RANK=$((HOST_NUMBER - 1)) exec "$@"', "sh"]
        command = [*TORCHRUN, "--nnodes=2", "--master-addr=10.0.0.1", TRAINING]
        self.assert_trains([TWO_HOSTS, *with_rank, *command], NCCL_SOCKET_IFNAME="cable")
