"""The nvidia-smi on PATH, and the other ways in which scripts and builds look for a GPU."""

import re
import sys

from tests.support.harness import MARGAY, NVCC, ProgramTest, Result, Word, need_nvcc, run

UUID = "GPU-{}d617267-6179-0000-0000-00000000000{}"


def on_two(*command: Word) -> Result:
    return run([MARGAY, "run", "--devices=2", "--arch=sm_86", "--memory=256M", "--", *command])


class NvidiaSmi(ProgramTest):
    def test_the_list(self) -> None:
        lines = (f"GPU {n}: Margay sm_86 (UUID: {UUID.format(4 + n, n)})\n" for n in (0, 1))
        self.assert_prints(on_two("sh", "-c", "nvidia-smi -L"), "".join(lines))

    def test_the_table(self) -> None:
        table = on_two("nvidia-smi").stdout
        self.assertRegex(table, r"Driver Version: 580\.0\.0 +CUDA Version: 13\.0 ")
        self.assertEqual(re.findall(r"\| +(\d)  Margay sm_86", table), ["0", "1"])
        self.assertEqual(table.count(" 0MiB /    256MiB |"), 2)
        self.assertEqual({len(line) for line in table.splitlines()[1:]}, {0, 91})

    def test_a_query(self) -> None:
        query = "--query-gpu=index, gpu_name,compute_cap,memory.total,clocks.max.mem,power.draw"
        heading = (
            "index, name, compute_cap, memory.total [MiB], "
            "clocks.max.memory [MHz], power.draw [W]\n"
        )
        rows = (f"{n}, Margay sm_86, 8.6, 256 MiB, 2619 MHz, [N/A]\n" for n in (0, 1))
        self.assert_prints(on_two("nvidia-smi", query, "--format=csv"), heading + "".join(rows))
        for gpu in ("1", UUID.format(5, 1), "0000:01:06.0"):
            result = on_two("nvidia-smi", "-i", gpu, query, "--format=csv,noheader,nounits")
            self.assert_prints(result, "1, Margay sm_86, 8.6, 256, 2619, [N/A]\n")
        result = on_two("nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv")
        self.assert_prints(result, "pid, used_gpu_memory [MiB]\n")

    def test_every_listed_field_has_a_cell(self) -> None:
        names = on_two("nvidia-smi", "--help-query-gpu").stdout.replace(" or ", " ").split()
        result = on_two("nvidia-smi", f"--query-gpu={','.join(names)}")
        self.assertIn("memory.free", names)
        self.assertEqual(
            [len(row.split(", ")) for row in result.stdout.splitlines()], [len(names)] * 3
        )

    def test_what_it_cannot_answer_is_named(self) -> None:
        for words, status, message in [
            (["topo", "-m"], 2, '"topo" is not supported'),
            (["-L", "-q"], 2, '"-q" is not supported'),
            (["--query-gpu=name,\x1b[2J"], 2, r'the field "\x1b[2J" is not supported'),
            (["--query-gpu"], 2, "needs a value"),
            (["--query-gpu=name", "--format=xml"], 2, "--format=xml"),
            (["--id=2"], 6, 'there is no GPU "2"'),
        ]:
            result = on_two("nvidia-smi", *words)
            self.assertEqual((result.returncode, result.stdout), (status, ""))
            self.assertIn(message, result.stderr)


class Discovery(ProgramTest):
    def test_the_device_files_seem_to_exist(self) -> None:
        script = (
            "import os, stat; print(stat.S_ISCHR(os.stat('/dev/nvidia0').st_mode),"
            "[os.path.exists(path) for path in ('/dev/nvidiactl', '/dev/nvidia0x', '/dev/null')])"
        )
        self.assert_prints(on_two(sys.executable, "-c", script), "True [True, False, True]\n")

    def test_they_do_not_if_the_devices_are_hidden(self) -> None:
        command: list[Word] = ["test", "-e", "/dev/nvidia0"]
        on_host = run(command).returncode
        for visible, status in ("", on_host), ("-1", on_host), ("0", 0):
            result = run([MARGAY, "run", "--", *command], {"CUDA_VISIBLE_DEVICES": visible})
            self.assertEqual(result.returncode, status)

    def test_no_version_of_a_library_sends_jax_to_the_cpu(self) -> None:
        name = "JAX_SKIP_CUDA_CONSTRAINTS_CHECK"
        self.assert_prints(run(["env", "-u", name, MARGAY, "run", "printenv", name]), "1\n")

    def test_jax_takes_memory_as_it_needs_it_unless_it_is_told(self) -> None:
        name = "XLA_PYTHON_CLIENT_PREALLOCATE"
        command: list[Word] = [MARGAY, "run", "printenv", name]
        self.assert_prints(run(["env", "-u", name, *command]), "false\n")
        self.assert_prints(run(command, {name: "true"}), "true\n")

    def test_nvcc_builds_for_the_native_architecture(self) -> None:
        need_nvcc()
        steps = on_two(NVCC, "-arch=native", "--dryrun", "-c", "any.cu").stderr
        self.assertEqual(set(re.findall(r"\bsm_\d+", steps)), {"sm_86"})
