"""`margay dump` prints the device code of every kind of file. It needs no NVIDIA tool."""

import re
import struct
from pathlib import Path

from tests.support.harness import (
    FIXTURES,
    MARGAY,
    TESTS,
    ProgramTest,
    Result,
    Word,
    as_saved,
    make,
    run,
)

FATBIN = FIXTURES / "kernels.fatbin"
CUBIN = TESTS / "fuzz" / "seeds" / "cubin" / "sm_90.cubin"
SCALE = "void geometry::scale<3>(char, double*)"


def dump(*arguments: Word) -> Result:
    return run([MARGAY, "dump", *arguments])


class Dump(ProgramTest):
    def output(self, *arguments: Word) -> str:
        result = dump(*arguments)
        self.assertEqual((result.stderr, result.returncode), ("", 0))
        return result.stdout

    def assert_fails(self, result: Result, status: int, message: str) -> None:
        self.assertIn(message, result.stderr)
        self.assertEqual(result.returncode, status)

    def write(self, name: str, contents: bytes) -> Path:
        path = self.scratch() / name
        path.write_bytes(contents)
        return path

    def test_resources(self) -> None:
        self.assertEqual(
            self.output("--resources", "--arch", "sm_90", "--kernel", "neighbours", FATBIN),
            "neighbours\n  sm_90 SASS: registers=12 shared=400 constant=16 stack=0 parameters=16"
            " banks=0:544,3:16,4:88\n",
        )
        estimated = self.output("--resources", "--isa=ptx", "--kernel=neighbours", FATBIN)
        self.assertRegex(estimated, r"sm_70 PTX \(estimated\): registers=\d+ shared=400 ")

    def test_a_kernel_has_several_names(self) -> None:
        for name in ["scale", "geometry::scale<3>", SCALE, "_ZN8geometry5scaleILi3EEEvcPd"]:
            with self.subTest(name):
                listed = self.output("--resources", "--kernel", name, FATBIN)
                self.assertEqual(listed.splitlines()[::2], [SCALE] * 7)
        for name in ["scal", "char", "geometry"]:
            self.assert_fails(dump("--kernel", name, FATBIN), 1, f"it has no kernel '{name}'")

    def test_sass(self) -> None:
        listing = self.output("--sass", "--arch", "sm_90", "--kernel", "scale", FATBIN)
        self.assertIn(f"// {SCALE}\n", listing)
        self.assertRegex(listing, r'//## File "kernels.cu", line \d+\n')
        self.assertRegex(
            listing,
            r"/\*0000\*/  LDC R1, c\[0x0\]\[0x28\] ; +/\* 0x00000a00ff017b82 \*/\n"
            r" +/\* 0x000fe20000000800 \*/\n",
        )
        architectures = re.findall(r"code for sm_(\d+)", self.output(FATBIN))
        self.assertEqual(architectures, ["70", "75", "80", "89", "90", "100", "120"])

    def test_ptx(self) -> None:
        whole = self.output("--ptx", FATBIN)
        self.assertEqual(whole.count(".entry"), 14)
        one = self.output("--ptx", "--kernel", "table", self.write("k.ptx", whole.encode()))
        self.assertRegex(one, r"(?s)\A// table, for sm_70\n.visible .entry table\(.*ret;\s*}\n\Z")
        self.assertEqual(one.count(".entry"), 1)

    def test_ptx_with_any_line_ends_and_byte_order_mark(self) -> None:
        text = "// A comment\n.version 7.8\n.target sm_75\n.entry first() { // More\nret;\n}\n"
        expected = self.output(self.write("plain.ptx", text.encode()))
        self.assertIn("ret;", expected)
        for saved in as_saved(text):
            self.assertEqual(self.output(self.write("saved.ptx", saved)), expected)

    def test_ir_is_of_the_code_that_would_run(self) -> None:
        for flags, source in [
            ([], "PTX for sm_70"),
            (["--arch=sm_61"], "SASS for sm_70"),
            (["--arch=sm_61", "--isa=ptx"], "PTX for sm_70"),
            (["--isa=sass"], "SASS for sm_90"),
            (["--isa=sass", "--arch=sm_86"], "SASS for sm_80"),
        ]:
            with self.subTest(flags):
                text = self.output("--ir", "--kernel=shape", *flags, FATBIN)
                self.assertIn(f"// shape, from {source}\n", text)
                self.assertRegex(text, r"  // (STG|st\.global).*\n(  [^/].*\n)*  Store")

    def test_host_files(self) -> None:
        embedded = f'.balign 64\n.incbin "{FATBIN}"\n'
        source = self.write("two.s", f'.section .nv_fatbin, "a"\n{embedded * 2}'.encode())
        unit = make("two.o", "cc", "-c", source)
        archive = self.scratch() / "libtwo.a"
        self.assertEqual(run(["ar", "rcs", archive, unit]).returncode, 0)
        library = make("libtwo.so", "cc", "-shared", "-Wl,-z,noexecstack", unit)
        for file in [unit, archive, library]:
            with self.subTest(file.name):
                self.assertEqual(
                    self.output("--resources", file), self.output("--resources", FATBIN) * 2
                )

    def test_an_unknown_word_is_shown_in_its_place(self) -> None:
        first = struct.pack("<Q", 0x00000A00FF017B82)
        result = dump(self.write("bad.cubin", CUBIN.read_bytes().replace(first, b"\xff" * 8, 1)))
        self.assert_fails(result, 1, "ffffffffffffffff at 0x0000")
        self.assertRegex(result.stdout, r"/\*0000\*/ \?\?\? // .*\n(.*//.*\n)* +/\*0010\*/")

    def test_names_cannot_steer_the_terminal(self) -> None:
        renamed = self.write("odd.cubin", CUBIN.read_bytes().replace(b"table", b"t\x1b[\ne"))
        self.assertIn("t\\x1b[\\x0ae\n", self.output("--resources", renamed))

    def test_bad_files(self) -> None:
        for contents, message in [
            (b"", "it is not an executable, a library, a fatbin, a cubin or PTX"),
            (CUBIN.read_bytes()[:3000], "cut short"),
            (FATBIN.read_bytes()[:3000], "3000"),
            (Path("/bin/sh").read_bytes(), "it holds no device code"),
        ]:
            with self.subTest(message):
                self.assert_fails(dump(self.write("file", contents)), 1, message)
        self.assert_fails(dump("--ptx", CUBIN), 1, "it holds no PTX")
        self.assert_fails(dump("--sass", "--arch=sm_86", FATBIN), 1, "(SASS) for sm_86")

    def test_bad_command_lines(self) -> None:
        self.assert_fails(dump(), 2, "no file to dump")
        self.assert_fails(dump(self.scratch() / "absent"), 2, "No such file")
        self.assert_fails(dump(self.scratch()), 2, "Is a directory")
        self.assert_fails(dump("--sass", "--ptx", FATBIN), 2, "cannot be given together")
        self.assert_fails(dump("--arch", "90", FATBIN), 2, "such as sm_90")
        self.assert_fails(dump("--isa", "elf", FATBIN), 2, "use auto, ptx or sass")
        self.assert_fails(dump(FATBIN, "--kernel"), 2, "--kernel needs a value")
