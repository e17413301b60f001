"""Large kernels of every shape give the right values, and many kernels fit in one process."""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.support.exec_harness import WORD, ExecTest, lines, margay_exec
from tests.support.harness import (
    DRIVER,
    ENGINES,
    NVCC,
    ROOT,
    ProgramTest,
    Word,
    make,
    margay_run,
    nvcc,
)

SOURCES = Path(__file__).resolve().with_name("programs")
KERNELS = ROOT / "bench" / "large_kernels.py"
THREADS = 32
#: The input is the numbers from 0 up, at address 0.
INPUT = [f"--block={THREADS}", "--arg=u32[1024]=iota", f"--arg=u32[{THREADS}]", "--print=1"]

OPERATIONS: dict[str, Callable[..., int]] = {
    "mov.u32": lambda a: a,
    "cvt.u32.u64": lambda a: a & WORD,
    "add.u32": lambda a, b: (a + b) & WORD,
    "sub.u32": lambda a, b: (a - b) & WORD,
    "mul.lo.u32": lambda a, b: a * b & WORD,
    "mad.lo.u32": lambda a, b, c: (a * b + c) & WORD,
    "mad.wide.u32": lambda a, b, c: a * b + c,
    "rem.u32": lambda a, b: a % b,
    "and.b32": lambda a, b: a & b,
    "xor.b32": lambda a, b: a ^ b,
    "shr.u64": lambda a, b: a >> b,
    "setp.eq.u32": lambda a, b: a == b,
    "setp.ne.u32": lambda a, b: a != b,
    "setp.gt.u32": lambda a, b: a > b,
    "setp.gt.s32": lambda a, b: a ^ 1 << 31 > b ^ 1 << 31,
    "ld.param.u64": lambda _: 0,
    "ld.global.u32": lambda base, offset=0: (base + offset) // 4,
}


class Statement(NamedTuple):
    guard: str
    opcode: str
    operands: list[str]


class Reference:
    """Evaluates the few instructions that these kernels have, for one thread at a time."""

    def __init__(self, ptx: str) -> None:
        self.code: list[Statement] = []
        self.places: dict[tuple[str, str], int] = {}
        self.table: list[str] = []
        self.numbers = {number: int(number) for number in re.findall(r"\b\d+\b", ptx)}
        function = ""
        for line in ptx.splitlines():
            words = re.findall(r"[@%.\w]+", line)
            if line.endswith("{"):
                function = re.findall(r"(\w+)\(", line)[0]
                self.places[function, ""] = len(self.code)
            elif line.endswith(":"):
                self.places[function, words[0]] = len(self.code)
            elif ".branchtargets" in words:
                self.table = words[2:]
            elif line[0] not in ".}":
                guard = words.pop(0)[1:] if line[0] == "@" else ""
                self.code.append(Statement(guard, words[0], words[1:]))

    def run(self, function: str, given: dict[str, int]) -> int:
        """Returns what a function returns, or the kernel last stores."""
        values = defaultdict(int, given)
        place = self.places[function, ""]
        while True:
            guard, opcode, operands = self.code[place]
            place += 1
            if guard and not values[guard]:
                continue
            if opcode in OPERATIONS:
                sources = [self.numbers.get(name) or values[name] for name in operands[1:]]
                values[operands[0]] = OPERATIONS[opcode](*sources)
            elif opcode == "bra":
                place = self.places[function, operands[0]]
            elif opcode == "brx.idx":
                place = self.places[function, self.table[values[operands[0]]]]
            elif opcode == "call":
                values[operands[0]] = self.run(operands[1], {"%q": values[operands[2]]})
            elif opcode == "st.global.u32":
                values["%r"] = values[operands[1]]
            elif opcode == "ret":
                return values["%r"]
            else:
                assert opcode == "bar.sync", opcode


def generate(*words: str) -> str:
    return subprocess.check_output([sys.executable, KERNELS, *words], text=True)


class LargeKernels(ExecTest):
    def assert_shapes_compute(self, size: int, convert: Callable[[Path], Path]) -> None:
        sys.setrecursionlimit(max(size, sys.getrecursionlimit()))
        for shape in generate().split():
            with self.subTest(shape=shape):
                ptx = generate(shape, str(size))
                reference = Reference(ptx)
                results = [reference.run("k", {"%tid.x": thread}) for thread in range(THREADS)]
                self.assertGreater(len(set(results)), 1)
                self.assert_on_engines(lines(*results), convert(self.write(ptx)), *INPUT)

    def test_ptx(self) -> None:
        self.assert_shapes_compute(10_000, lambda ptx: ptx)

    def test_machine_code(self) -> None:
        ptxas = str(Path(NVCC).with_name("ptxas"))
        self.assert_shapes_compute(700, lambda ptx: make("k.cubin", ptxas, "-arch=sm_90", ptx))

    def test_many_calls_through_many_pointers(self) -> None:
        count = 300
        word = "(.reg .u32 %r) {}(.reg .u32 %q)"
        text = lines(
            ".version 8.0\n.target sm_75\n.address_size 64",
            *(
                f".func {word.format(f'f{n}')} {{ mad.lo.u32 %r, %q, 3, {n}; }}"
                for n in range(count)
            ),
            f".global .u64 table[] = {{{', '.join(f'f{n}' for n in range(count))}}};",
            ".entry k(.param .u64 results, .param .u64 skew) { .reg .u32 %s, %t, %x;",
            ".reg .u64 %a, %f; P: .callprototype (.reg .u32 _) _ (.reg .u32 _);",
            "mov.u32 %t, %tid.x; mov.u32 %s, %t; mov.u64 %a, table;",
            *(
                f"mad.lo.u32 %x, %t, {n}, %s; rem.u32 %x, %x, {count}; mad.wide.u32 %f, %x, 8, %a;"
                "ld.global.u64 %f, [%f]; call (%s), %f, (%s), P;"
                for n in range(count)
            ),
            "ld.param.u64 %a, [skew]; add.u64 %f, %f, %a; call (%x), %f, (%s), P;",
            "ld.param.u64 %a, [results]; mad.wide.u32 %a, %t, 4, %a; st.global.u32 [%a], %s; }",
        )
        results = list(range(THREADS))
        for n in range(count):
            results = [(s * 3 + ((t * n + s) & WORD) % count) & WORD for t, s in enumerate(results)]
        words: list[Word] = [self.write(text), f"--block={THREADS}", f"--arg=u32[{THREADS}]"]
        self.assert_on_engines(lines(*results), *words, "--arg=u64=0", "--print=0")
        self.assert_refused(margay_exec(*words, "--arg=u64=1"), "call (%x)", status=1)

    def test_deep_reconvergence_stack(self) -> None:
        """Maxwell's nested ifs: R0 counts down on the way in, and R2 counts up on the way out."""
        depth = 2000
        inward = (
            f"SSY `(L{n}); ISETP.EQ.AND P0, PT, R0, RZ, PT; @P0 SYNC; IADD32I R0, R0, -0x1;"
            for n in range(depth)
        )
        outward = (f"SYNC;\nL{n}:\nIADD32I R2, R2, 0x1;" for n in reversed(range(depth)))
        text = lines(*inward, *outward, "EXIT;").replace("; ", ";\n")
        self.assert_computes(52, text, {"R0": 1500}, {"R0": 0, "R2": 1501})

    def test_endless_reconvergence_stack(self) -> None:
        path = self.write(lines("AGAIN:", "SSY `(OUT);", "@P0 BRA `(AGAIN);", "OUT:", "EXIT;"))
        self.assert_refused(margay_exec(path, "--arch=sm_52"), "grows without end", status=1)


class ManyKernels(ProgramTest):
    def check(self, case: str, kernels: int, threads: int, most_mebibytes: int) -> None:
        source = SOURCES / "many_kernels.cpp"
        program = nvcc("many_kernels", source, *DRIVER)
        for engine in ENGINES:
            with self.subTest(engine=engine):
                result = margay_run(program, case, str(kernels), str(threads), engine=engine)
                self.assertEqual((result.returncode, result.stderr), (0, ""))
                self.assertRegex(result.stdout, r"\A[-\d ]+\n\Z")
                total, mebibytes, mappings = map(int, result.stdout.split())
                self.assertEqual(total, threads * (sum(range(kernels)) + (case != "reload")))
                self.assertLess(mebibytes, most_mebibytes)
                self.assertLess(mappings, 1000)

    def test_kernels_share_mappings(self) -> None:
        self.check("small", 5000, 1, 170)

    def test_unloading_frees_a_kernel(self) -> None:
        self.check("reload", 5000, 1, 10)

    def test_local_memory_is_given_back(self) -> None:
        self.check("local", 12, 1024, 50)

    def test_shared_memory_is_given_back(self) -> None:
        self.check("shared", 3000, 1, 150)

    def test_registers_are_given_back(self) -> None:
        self.check("registers", 100, 1024, 160)
