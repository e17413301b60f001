"""PTX that makes ptxas use the carry in every way, and what it should compute."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

CASES_IN_KERNEL = 64
THREADS = 96

# Each thread loads the inputs, all have the same constants, and a case writes some of the results.
INPUTS, CONSTANTS, RESULTS = "abcd", "km", "xyz"

# In these, T is the type of a word and S its signed form. H is the type of half a word. B is a
# factor, and C and D are addends, of each kind in turn.
CHAINS = [
    "add.cc.T x, a, C; addc.T y, b, D",
    "add.cc.T x, a, C; addc.cc.T y, b, D; addc.T z, 0, 0",
    "add.cc.T x, a, C; addc.T y, b, 0; addc.T z, b, D",
    "add.cc.T x, a, b; addc.T z, 0, 0; add.cc.T x, x, C; addc.T y, z, D",
    "sub.cc.T x, a, C; subc.T y, b, D",
    "sub.cc.T x, a, C; subc.cc.T y, b, D; subc.T z, 0, 0",
    "sub.cc.T x, C, a; subc.cc.T y, D, b; subc.T z, a, 0",
    "add.cc.T x, a, C; setp.lt.T p, a, b; @p add.cc.T x, b, D; addc.T y, b, 0",
]
PRODUCT_CHAINS = [
    "mad.lo.cc.T x, a, B, C; madc.hi.T y, a, B, D",
    "mad.lo.cc.T x, a, B, C; madc.hi.cc.T y, a, B, D; addc.T z, 0, 0",
    "mad.hi.cc.T x, a, B, C; madc.lo.cc.T y, c, B, D; addc.T z, d, 0",
    "add.cc.T x, b, C; madc.hi.cc.T y, a, B, D; madc.lo.T z, c, B, 0",
]
# The compiler makes chains of these.
SUMS = [
    "add.S x, a, C; sub.S y, b, C",
    "sub.S x, C, a; neg.S y, b; abs.S z, c",
    "add.S x, a, b; add.S x, x, C",
    "sub.S x, a, b; add.S x, x, C",
    "sub.S x, a, b; sub.S x, x, C",
    "sub.S x, C, a; sub.S x, x, b",
    "neg.S x, a; sub.S x, x, b; sub.S x, x, C",
    "add.S x, a, b; add.S x, x, d; add.S x, x, C",
    "shl.B x, a, 3; add.S x, x, C; shl.B y, b, 17; sub.S y, C, y",
]
TYPED_SUMS = [
    "shr.T x, a, 16; add.T x, x, b; add.T x, x, C",
    "min.T x, a, C; max.T y, b, C",
    "setp.lt.T p, a, C; selp.T x, a, b, p; setp.ge.T p, b, C; selp.T y, 1, 0, p",
    "setp.gt.T p, a, C; selp.T x, a, b, p; setp.le.T p, b, C; selp.T y, -1, 0, p",
    "setp.eq.T p, a, C; selp.T x, a, b, p; setp.ne.T p, b, C; selp.T y, 1, 0, p",
]
PRODUCTS = [
    "mad.lo.T x, a, B, C",
    "mad.hi.T x, a, B, C",
    "mul.lo.T x, a, B; sub.T x, C, x; mul.hi.T y, c, B; sub.T y, C, y",
]
WIDE_PRODUCTS = [
    "mad.wide.H x, a, B, C",
    "mul.wide.H x, a, B; sub.T x, C, x",
    "mul.wide.H x, a, B; add.T x, x, d; add.T x, x, C",
]

# Instructions have fields of 16, 20 and 32 bits for an immediate.
IMMEDIATES = ["1", "-1", "-31", "0x7ffff", "-0x80000", "0x9e3779b9", "0x9e3779b97f4a7c15"]
ADDENDS = ["c", "k", "0", *IMMEDIATES]
ADDEND_PAIRS = [
    *[("c", "d"), ("k", "m"), ("0", "0"), ("c", "0"), ("0", "d"), ("k", "d"), ("c", "m")],
    *[("1", "0"), ("-1", "-1"), ("-31", "0x7ffff"), ("0x9e3779b97f4a7c15", "-0x80000")],
]
FACTORS = ["k", "12", "-3", "0x10000", "0x9e3779b97f4a7c15"]

COMPARISONS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")}
OPERATIONS: dict[str, Callable[..., int]] = {
    "shl": operator.lshift,
    "shr": operator.rshift,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
}


def as_type(value: int, type: str) -> int:
    bits = int(type[1:])
    least = -(1 << bits - 1) if type[0] == "s" else 0
    return (value - least) % (1 << bits) + least


@dataclass(frozen=True)
class Instruction:
    guarded: bool
    name: str
    modifiers: list[str]
    type: str
    result: str
    sources: list[str]

    @staticmethod
    def parse(text: str) -> "Instruction":
        opcode, result, *sources = text.removeprefix("@p").replace(",", "").split()
        name, *modifiers, type = opcode.split(".")
        return Instruction(text.startswith("@p"), name, modifiers, type, result, sources)

    def ptx(self) -> str:
        def spelt(operand: str, type: str) -> str:
            if operand.isalpha():
                return "%p" if operand == "p" else f"%{operand}{type[1:]}"
            return str(as_type(int(operand, 0), f"s{type[1:]}"))

        whole = "u64" if "wide" in self.modifiers else self.type
        types = [whole, self.type, self.type, whole]
        operands = ", ".join(map(spelt, [self.result, *self.sources], types))
        opcode = ".".join([self.name, *self.modifiers, self.type])
        return f"{'@%p ' * self.guarded}{opcode} {operands};"

    def execute(self, state: dict[str, int]) -> None:
        """As the PTX manual says. `state` has the registers, and the carry as "cc"."""
        if self.guarded and not state["p"]:
            return
        raw = [state[source] if source in state else int(source, 0) for source in self.sources]
        typed = [as_type(value, self.type) for value in raw]
        bits = 64 if "wide" in self.modifiers else int(self.type[1:])
        if self.name == "setp":
            exact = COMPARISONS[self.modifiers[0]](*typed)
        elif self.name == "selp":
            exact = raw[0] if raw[2] else raw[1]
        elif self.name in OPERATIONS:
            exact = OPERATIONS[self.name](*typed)
        else:
            if self.name.startswith(("mul", "mad")):
                raw = [typed[0] * typed[1] >> bits * ("hi" in self.modifiers), *raw[2:]]
            first, *others = (value % (1 << bits) for value in raw)
            rest = sum(others) + (state["cc"] if self.name.endswith("c") else 0)
            exact = first - rest if self.name.startswith("sub") else first + rest
        state[self.result] = exact % (1 << bits)
        if "cc" in self.modifiers:
            state["cc"] = exact != state[self.result]


class Case:
    def __init__(self, template: str, type: str, **operands: str) -> None:
        self.bits = int(type[1:])
        words = {"T": type, "S": f"s{self.bits}", "H": f"{type[0]}32", **operands}
        text = template.replace("shl.B", f"shl.b{self.bits}")
        self.text = re.sub("[A-Z]", lambda letter: words[letter[0]], text)
        self.instructions = [Instruction.parse(part) for part in self.text.split("; ")]
        self.results = sorted({each.result for each in self.instructions} & set(RESULTS))

    def evaluate(self, operands: Mapping[str, int]) -> list[int]:
        state = dict(operands)
        for instruction in self.instructions:
            instruction.execute(state)
        return [state[result] for result in self.results]

    def ptx(self, first_result: int) -> Iterator[str]:
        """The loads are volatile, so that ptxas shares nothing between cases."""
        body = [instruction.ptx() for instruction in self.instructions]
        for name, bits in sorted(set(re.findall(rf"%([{INPUTS}])(\d+)", " ".join(body)))):
            yield f"ld.volatile.global.u{bits} %{name}{bits}, [%in+{8 * INPUTS.index(name)}];"
        yield from body
        for number, name in enumerate(self.results, first_result):
            yield f"st.global.u{self.bits} [%out+{8 * THREADS * number}], %{name}{self.bits};"


def all_cases() -> Iterator[Case]:
    for type in ("u32", "u64"):
        for template, (c, d) in product(CHAINS, ADDEND_PAIRS):
            yield Case(template, type, C=c, D=d)
        for template, c in product(SUMS, ADDENDS):
            yield Case(template, type, C=c)
    for type in ("u32", "s32", "u64", "s64"):
        for template, c in product(TYPED_SUMS, ADDENDS):
            yield Case(template, type, C=c)
        kinds = [*product(["b"], ADDEND_PAIRS), *product(FACTORS, [("c", "d"), ("0", "0")])]
        wide = WIDE_PRODUCTS if type.endswith("64") else []
        for template, (b, (c, d)) in product(PRODUCT_CHAINS + PRODUCTS + wide, kinds):
            yield Case(template, type, B=b, C=c, D=d)


def kernels() -> dict[str, list[Case]]:
    cases = list({case.text: case for case in all_cases()}.values())
    starts = range(0, len(cases), CASES_IN_KERNEL)
    return {f"from{start}": cases[start : start + CASES_IN_KERNEL] for start in starts}


def kernel_ptx(name: str, cases: list[Case]) -> Iterator[str]:
    """Each thread has a row of `in`, and a column of `out`."""
    constants = "".join(f", .param .u64 {constant}" for constant in CONSTANTS)
    yield f".entry {name}(.param .u64 out, .param .u64 in{constants}) {{"
    yield ".reg .pred %p; .reg .b32 %thread; .reg .b64 %in, %out;"
    for register, bits in product(INPUTS + CONSTANTS + RESULTS, (32, 64)):
        yield f".reg .b{bits} %{register}{bits};"
    yield "mov.u32 %thread, %tid.x;"
    for pointer, stride in (("in", 8 * len(INPUTS)), ("out", 8)):
        yield f"ld.param.u64 %{pointer}, [{pointer}];"
        yield f"mad.wide.u32 %{pointer}, %thread, {stride}, %{pointer};"
    for constant, bits in product(CONSTANTS, (32, 64)):
        yield f"ld.param.u{bits} %{constant}{bits}, [{constant}];"
    written = 0
    for case in cases:
        yield from case.ptx(written)
        written += len(case.results)
    yield "ret; }"


def module_ptx() -> str:
    lines = [line for name, cases in kernels().items() for line in kernel_ptx(name, cases)]
    return "\n".join([".version 7.8", ".target sm_35", ".address_size 64", *lines, ""])
