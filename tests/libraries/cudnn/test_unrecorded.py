"""cuDNN's faults and refusals, and the results that no GPU recorded."""

from pathlib import Path

from tests.libraries.support import under_margay
from tests.libraries.support.compare import differences
from tests.recordings.head import body_of
from tests.support.harness import ProgramTest

FOLDER = Path(__file__).parent
CASES = FOLDER / "unrecorded" / "cases.py"


def run_case(name, way=("run", "--threads", "3")):
    return under_margay.run_case(CASES, name, way=way)


class Faults(ProgramTest):
    def test_a_bad_operand_is_a_sticky_error(self):
        messages = {
            "short_output": "cudnnConvolutionForward: it writes 512 bytes",
            "bad_label": "cudnnCTCLoss_v8: its data in device memory is not valid",
            "bad_page": "cudnnBackendExecute: its data in device memory is not valid",
        }
        for name, message in messages.items():
            result = run_case(name)
            self.assertRegex(result.stdout, "the device has error 7")
            self.assertIn(f"cannot run {message}", result.stderr)

    def test_an_impossible_sequence_has_no_gradient_past_its_end_either(self):
        self.assert_prints(run_case("short_and_impossible"), "False\n")

    def test_check_sees_an_input_that_nothing_wrote(self):
        result = run_case("unwritten_input", way=["check"])
        self.assertRegex(result.stderr, "uninitiali(?s:.*)cudnnConvolutionForward")

    def assert_reasons(self, result, status, reasons):
        lines = result.stdout.splitlines()
        for call, reason, expected in zip(lines[::2], lines[1::2], reasons, strict=True):
            self.assertRegex(call, f"returned {status}$")
            self.assertRegex(reason, rf"^cudnn\w+.* {expected}[^|]*\|\|$")

    def test_a_refusal_names_what_it_refuses_once(self):
        features = [
            "algorithm 8",
            "CUDNN_TENSOR_NCHW_VECT_C",
            "more than 8 dimensions",
            r"more than 2\^48 elements",
            "CONCAT",
            "block mask",
            "other than Bernoulli's",
            r"more than 2\^30 elements",
            "JSON that NVIDIA's library wrote",
            "clips its cells",
        ]
        result = run_case("refusals")
        self.assert_reasons(result, 3000, features)
        for line, feature in zip(result.stderr.splitlines(), features, strict=True):
            self.assertRegex(line, f"^margay: cudnn.* does not support .*{feature}")

    def test_a_mistake_has_a_reason(self):
        reasons = [
            "a cycle",
            "the lengths that",
            "longer than the input",
            "one descriptor",
            "16 deep",
        ]
        self.assert_reasons(run_case("mistakes"), 2000, reasons)


class Results(ProgramTest):
    def test_attention_agrees_with_numpy(self):
        result = under_margay.run_cases(FOLDER / "unrecorded" / "attention.py", way=["check"])
        printed = [line for line in result.stdout.splitlines() if not line.startswith("==")]
        self.assertEqual((printed, result.stderr), (["True"] * 9, ""))

    def test_a_sequence_without_labels_is_all_blanks(self):
        self.assert_prints(run_case("no_labels"), "True True\n")

    def test_the_gradient_of_a_network_drops_what_its_forward_pass_did(self):
        self.assert_prints(run_case("dropout_between_layers"), "True True\n")

    def test_a_depthwise_convolution_is_the_same_in_both_layouts(self):
        self.assert_prints(run_case("depthwise_in_both_layouts"), "True\n" * 3)

    def test_threads_change_no_bit(self):
        alone = run_case("bits", way=["run", "--threads", "1"])
        self.assertEqual(alone.stdout.count("#"), 3)
        self.assert_prints(run_case("bits"), alone.stdout)

    def test_convolutions_on_hosts_with_narrower_vectors(self):
        source = FOLDER / "convolutions.py"
        for hidden in "AVX512F", "AVX2":
            variables = {"GLIBC_TUNABLES": f"glibc.cpu.hwcaps=-{hidden}"}
            result = under_margay.run_cases(source, variables=variables)
            self.assertEqual(
                list(differences(result.stdout, body_of(source.with_suffix(".out")))), []
            )
