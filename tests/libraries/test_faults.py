"""The libraries' work fails, is checked and uses the workers as a kernel does."""

from tests.libraries.record import FOLDER
from tests.libraries.support import under_margay
from tests.libraries.support.under_margay import STICKY
from tests.support.harness import ProgramTest


def case(name, *way):
    return under_margay.run_case(FOLDER / "unrecorded/faults.py", name, way)


class Run(ProgramTest):
    def test_a_bad_operand_gives_the_sticky_error(self):
        printed = {
            "short_buffer": "later call: 13\n",
            "host_pointer": "host: 16\n",
            "freed_buffer": "",
        }
        for name, text in printed.items():
            result = case(name, "run")
            self.assertEqual(result.stdout, text + STICKY)
            self.assertIn("cublasSgemm_v2", result.stderr)

    def test_so_does_a_misaligned_one(self):
        result = case("misaligned", "run")
        self.assertEqual(result.stdout, "the device has error 716\n")
        self.assertRegex(result.stderr, "cublasSscal_v2: .* not aligned to 4 bytes")

    def test_nothing_is_loaded_from_beyond_a_vector(self):
        self.assert_prints(case("vector_that_ends_with_its_memory", "run"), "True\n" * 6)

    def test_short_work_ends_while_a_handle_is_made(self):
        self.assert_prints(case("only_a_new_handle_between_two_streams", "run"), "sum: 48\n")
        self.assert_prints(case("new_handle_before_the_work_can_end", "run"), "stream: 600\n")

    def test_a_fork_does_not_disturb_the_parent(self):
        self.assertEqual(case("fork_during_products", "run", "--threads", "2").stdout, "True\n")

    def test_it_has_only_the_workers_that_were_asked_for(self):
        counts = []
        for threads in ("1", "5"):
            product, count = case("threads", "run", "--threads", threads).stdout.splitlines()
            self.assertEqual(product, "product: 1024")
            counts.append(int(count.split()[1]))
        self.assertIn(counts[1] - counts[0], range(1, 5))

    def test_jobs_that_each_want_all_the_workers(self):
        for options in (["--threads", "1"], ["--threads", "3"], ["--seed", "1"]):
            self.assert_prints(
                case("two_large_products_at_once", "run", *options), "products: 512\n"
            )


class Check(ProgramTest):
    def test_a_fault_is_reported_at_the_call(self):
        findings = {
            "short_buffer": "60-byte allocation",
            "host_pointer": "invalid",
            "freed_buffer": "freed",
            "uninitialised_operand": "uninitiali",
            "missing_event": "race",
        }
        for name, finding in findings.items():
            with self.subTest(name):
                result = case(name, "check")
                self.assertEqual(result.returncode, 1)
                self.assertIn("cublasSgemm_v2", result.stderr.split("margay: found")[0])
                self.assertNotIn("libmargay", result.stderr)
                self.assertIn(finding, result.stderr)

    def test_making_a_handle_orders_nothing(self):
        result = case("only_a_new_handle_between_two_streams", "check")
        self.assertRegex(result.stderr, "race(?s:.*)cublasSasum_v2")

    def test_only_what_a_call_uses_counts(self):
        for name in ("event", "in_place", "interleaved_blocks_on_two_streams"):
            self.assert_prints(case(name, "check"), "")
