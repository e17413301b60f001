"""NCCL with several ranks, which one GPU cannot record, and with ranks that fail."""

from pathlib import Path

from tests.libraries.record import VARIABLES
from tests.support.harness import MARGAY, TESTS, ProgramTest, run

SOURCES = Path(__file__).resolve().with_name("unrecorded")


def run_file(name, function, *way, **variables):
    command = [MARGAY, *(way or ["run"]), "--", "python3", "-B", SOURCES / name, function]
    return run(command, VARIABLES | {"NCCL_SOCKET_IFNAME": ""} | variables)


class SeveralRanks(ProgramTest):
    def assert_all_pass(self, *arguments):
        result = run_file("several_ranks.py", *arguments)
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        self.assertEqual(result.stdout.split()[-1], "split_and_shrunk")

    def test_in_processes(self):
        self.assert_all_pass("as_processes", "run", "--threads", "1")

    def test_on_devices_where_the_checkers_find_nothing(self):
        self.assert_all_pass("as_devices", "check", "--devices", "3")

    def test_from_one_thread(self):
        for options, blocking in (([], "0"), (["--seed", "1"], "0"), ([], "1")):
            way = ["run", "--devices", "3", *options]
            result = run_file(
                "several_ranks.py", "from_one_thread", *way, CUDA_LAUNCH_BLOCKING=blocking
            )
            self.assert_prints(result, "reduced\n")


class TwoHosts(ProgramTest):
    def run_on(self, interfaces):
        hosts = TESTS / "support" / "two_hosts.sh"
        if run([hosts, "true"]).returncode:
            self.skipTest("network namespaces cannot be made here")
        rank = ["python3", "-B", SOURCES / "two_hosts.py", self.scratch() / "id"]
        return run(
            [hosts, MARGAY, "run", "--", *rank], VARIABLES | {"NCCL_SOCKET_IFNAME": interfaces}
        )

    def test_on_the_interface_that_is_named(self):
        for interfaces in ("cab", "^docker"):
            self.assert_prints(self.run_on(interfaces), "True\nTrue\n")

    def test_with_none_named_the_other_host_is_told_what_to_set(self):
        result = self.run_on("")
        self.assertEqual(result.returncode, 6)
        self.assertIn("between hosts, set NCCL_SOCKET_IFNAME", result.stderr)


class Failures(ProgramTest):
    def assert_case(self, name, output, message, *way, **variables):
        result = run_file("failures.py", name, *way, **variables)
        self.assertEqual(result.stdout, output, result.stderr)
        self.assertRegex(result.stderr, message)
        self.assertNotIn("Traceback", result.stderr)

    def test_a_death_fails_the_device_of_a_program_that_does_not_watch(self):
        reason = "rank 0 needs rank 1, which has ended or cannot be reached\n"
        messages = f"^margay: NCCL: {reason}margay: cannot run ncclAllReduce: {reason}$"
        self.assert_case("unwatched_death", f"719 6\n6\nncclBcast: {reason}", messages)

    def test_a_program_that_watches_goes_on_without_the_dead(self):
        self.assert_case("death_and_recovery", "6\n[2 2 2 2]\n", "needs rank 2")

    def test_the_maker_of_the_id_dies(self):
        self.assert_case("death_before_joining", "6\n", "made the unique id has ended|cannot reach")

    def test_ranks_that_disagree(self):
        self.assert_case("different_counts", "True\n0\n", r"size \((16 and 20|20 and 16) bytes\)")
        self.assert_case("one_rank_twice", "5\n", "two have one number")

    def test_an_abort_ends_the_wait_for_other_ranks(self):
        self.assert_case("aborted_while_joining", "7\n7 0\n", "^$")

    def test_a_short_buffer(self):
        self.assert_case("short_buffer", "700 1\n", "cannot run ncclAllReduce: it reads 20 bytes")

    def test_a_timeout_ends_a_wait_that_no_rank_answers(self):
        way = ["run", "--devices", "2", "--timeout", "0.2"]
        self.assert_case("never_answered", "", "margay: .*ncclRecv", *way)

    def test_ids_that_cannot_work(self):
        self.assert_case("foreign_id", "4\n", "^$")
        self.assert_case("forked", "5\n", "forked after NCCL had started")

    def test_it_listens_on_the_loopback_unless_it_is_told(self):
        self.assert_case("listening", "127.0.0.1\n", "^$")
        self.assert_case("listening", "127.0.0.1\n", "^$", NCCL_SOCKET_IFNAME="=absent, lo")
        for name in ("absent", "=l"):
            message = f'NCCL_SOCKET_IFNAME="{name}" names no interface'
            self.assert_case("listening", "5\n", message, NCCL_SOCKET_IFNAME=name)
        self.assert_case("listening", "5\n", "NCCL_COMM_ID is not", NCCL_COMM_ID="127.0.0.1:1")

    def test_a_stray_connection_disturbs_nothing(self):
        self.assert_case("stray_connection", "127.0.0.1\n[1 1 1 1]\n", "^$")
