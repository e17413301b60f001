"""What CUPTI records under Margay alone, and what it refuses."""

from pathlib import Path

from tests.libraries.support.under_margay import run_case
from tests.support.harness import ProgramTest

CASES = Path(__file__).resolve().with_name("unrecorded") / "cases.py"


class Unrecorded(ProgramTest):
    def test_a_librarys_call_is_a_kernel_of_the_frameworks_operation(self):
        expected = "cublasSscal_v2 42 True [2. 2. 2. 2.]\n"
        self.assert_prints(run_case(CASES, "a_librarys_call"), expected)

    def test_a_copy_between_devices(self):
        result = run_case(CASES, "between_devices", way=["run", "--devices", "2"])
        self.assert_prints(result, "1 10 8 1\n22 10 8 1\n0 1\n")

    def test_records_that_find_no_room_are_counted(self):
        self.assert_prints(run_case(CASES, "no_room"), "[] [2, 0]\n")

    def test_finalizing_hands_back_the_records_and_stops(self):
        self.assert_prints(run_case(CASES, "finalized"), "1\n1\n")

    def test_each_refusal_is_named_once(self):
        result = run_case(CASES, "refused")
        self.assertEqual(result.stdout, "27 27\n27\n27\n")
        self.assertEqual(
            result.stderr.splitlines(),
            [
                "margay: cuptiActivityEnable does not support activity records of kind 12",
                "margay: cuptiEnableDomain does not support all the callbacks of domain 5",
                "margay: cuptiProfilerInitialize is not supported",
            ],
        )
