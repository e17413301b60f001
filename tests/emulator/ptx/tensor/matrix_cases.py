"""Every form of mma and wmma, and the matrix moves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from tests.emulator.ptx.tensor.case import WARP, Bits, Case

# Exponent and fraction bits. A tf32 operand has all of an f32's bits; the low ones are ignored.
FLOATS = {"e4m3": (4, 3), "e5m2": (5, 2), "f16": (5, 10), "bf16": (8, 7), "tf32": (8, 23),
          "f32": (8, 23), "f64": (11, 52)}  # fmt: skip
LAYOUTS = ["row", "col"]
WMMA_SHAPES = ["m16n16k16", "m8n32k16", "m32n8k16"]


@dataclass(frozen=True)
class Mix:
    """The floats of one warp: ranges of exponents, and how many in 64 are zeros or specials."""

    factors: tuple[int, int]
    addends: tuple[int, int]
    zeros: int = 2
    specials: int = 0
    coarse: bool = False  # At most one fraction bit is set, which makes ties common.


MIXES = [
    Mix((0, 0), (0, 0)),
    Mix((-4, 3), (-4, 8)),
    Mix((-8, 5), (-30, -10)),
    Mix((-15, -9), (-28, -14)),
    Mix((-15, 7), (-15, 15), zeros=32),
    Mix((-2, 2), (-2, 2), zeros=62),
    Mix((-2, 2), (-2, 2), specials=2),
    Mix((5, 8), (12, 15)),
    Mix((-76, -62), (-127, -125), zeros=16),
    Mix((-90, -72), (-127, -127), zeros=48),
    Mix((-127, 127), (-127, 127), zeros=40),
    Mix((61, 64), (125, 127), zeros=8),
    Mix((-2, 2), (-2, 2), zeros=8, specials=16),
    Mix((-15, 1), (-15, 2), zeros=32, coarse=True),
    Mix((-15, -12), (-15, -15), zeros=40, coarse=True),
    Mix((-545, -505), (-1023, -1020), zeros=8),
]


def bits_of(kind: str) -> int:
    return 1 + sum(FLOATS[kind]) if kind in FLOATS else int(kind[1:])


def dimensions(shape: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", shape)]


def random_float(bits: Bits, kind: str, mix: Mix, exponents: tuple[int, int]) -> int:
    exponent_bits, fraction_bits = FLOATS[kind]
    bias = (1 << exponent_bits - 1) - 1
    sign, choice = bits.take(1) << exponent_bits + fraction_bits, bits.take(6)
    if choice < mix.zeros:
        return sign
    fraction = bits.take(fraction_bits)
    if mix.coarse:
        fraction = 1 << bits.between(0, fraction_bits) >> 1
    if choice < mix.zeros + mix.specials:
        payload = (0, 0, 1, fraction | 7)[bits.take(2)]
        return sign | 2 * bias + 1 << fraction_bits | payload % (1 << fraction_bits)
    low, high = (max(-bias, min(bias, e)) for e in exponents)
    return sign | bits.between(low, high) + bias << fraction_bits | fraction


def random_addend(bits: Bits, warp: int) -> int:
    """Odd warps are near the ends of the range, where saturation matters."""
    return 2**31 + bits.between(-(4**warp) * 64, 4**warp * 64) if warp % 2 else bits.take(32)


def random_register(bits: Bits, kind: str, warp: int, addend: bool) -> bytes:
    if kind not in FLOATS:
        return (random_addend(bits, warp) if addend else bits.take(32)).to_bytes(4, "little")
    mix, size = MIXES[warp], bits_of(kind) // 8
    exponents = mix.addends if addend else mix.factors
    elements = (random_float(bits, kind, mix, exponents) for _ in range(max(1, 4 // size)))
    return b"".join(element.to_bytes(size, "little") for element in elements)


def random_metadata(bits: Bits, kind: str, ordered: bool) -> bytes:
    choices = [i | j << 2 for i in range(4) for j in range(4) if i < j or (i > j and not ordered)]
    if kind == "tf32":
        choices = [0b0100, 0b1110]
    nibbles = (choices[bits.between(0, len(choices) - 1)] << 4 * i for i in range(8))
    return sum(nibbles).to_bytes(4, "little")


def register_list(prefix: str, first: int, count: int) -> str:
    return "{" + ", ".join(f"{prefix}{first + i}" for i in range(count)) + "}"


def product_case(opcode: str, kinds: list[str], counts: list[int], selector: int | None) -> Case:
    """A thread's share is its registers of D, A, B and C in turn, then any metadata."""
    name = opcode if selector is None else f"{opcode}/{selector}"
    prefix, size = ("%q", 8) if kinds[0] == "f64" else ("%r", 4)
    total = sum(counts) + (selector is not None)
    operands = [register_list(prefix, sum(counts[:i]), counts[i]) for i in range(4)]
    if selector is not None:
        operands += [f"%r{total - 1}", str(selector)]
    slots = [(f"{prefix}{i}", f"[%own+{i * size}]") for i in range(total)]
    lines = [f"ld.global.b{8 * size} {reg}, {slot};" for reg, slot in slots[counts[0] :]]
    lines.append(f"{opcode} {', '.join(operands)};")
    lines += [f"st.global.b{8 * size} {slot}, {reg};" for reg, slot in slots[: counts[0]]]

    bits, data = Bits(name), bytearray()
    warps = len(MIXES) if kinds[0] in FLOATS else 6
    for thread in range(warps * WARP):
        data += bytes(counts[0] * size)
        for i in 1, 2, 3:
            for _ in range(counts[i]):
                data += random_register(bits, kinds[i], thread // WARP, addend=i == 3)
        if selector is not None:
            data += random_metadata(bits, kinds[1], "ordered" in opcode)
    return Case(name, "\n".join(lines), bytes(data), warps * WARP)


def registers(elements: int, kind: str) -> int:
    return elements * min(bits_of(kind), 32) // 32 // WARP


def mma(head: str, shape: str, layouts: str, tail: str, selector: int | None = None) -> Case:
    m, n, k = dimensions(shape)
    kinds = re.findall(r"\b(?:[bfsu]\d+|[bt]f\d+|e\dm\d)\b", tail)
    elements = [m * n, m * k if selector is None else m * k // 2, k * n, m * n]
    copies = 4 if shape == "m8n8k4" and kinds[1] == "f16" else 1
    counts = [registers(copies * e, kind) for e, kind in zip(elements, kinds, strict=True)]
    return product_case(f"{head}.sync.aligned.{shape}.{layouts}.{tail}", kinds, counts, selector)


def integer_tails(width: int) -> list[str]:
    return [f"{sat}s32.{a}{width}.{b}{width}.s32"
            for sat, a, b in product(["", "satfinite."], "su", "su")]  # fmt: skip


HALF_TAILS = ["f16.f16.f16.f16", "f32.f16.f16.f32", "f32.bf16.bf16.f32"]
FP8_PAIRS = [f"{a}.{b}" for a, b in product(["e4m3", "e5m2"], repeat=2)]
F64_TAILS = [f"{mode}f64.f64.f64.f64" for mode in ("", "rn.", "rz.", "rm.", "rp.")]


def dense() -> Iterator[Case]:
    families = [
        ("m16n8k8 m16n8k16", HALF_TAILS),
        ("m16n8k4 m16n8k8", ["f32.tf32.tf32.f32"]),
        ("m16n8k16 m16n8k32", [f"{c}.{pair}.{c}" for c in ("f16", "f32") for pair in FP8_PAIRS]),
        ("m8n8k4 m16n8k4 m16n8k8 m16n8k16", F64_TAILS),
        ("m8n8k16 m16n8k16 m16n8k32", integer_tails(8)),
        ("m8n8k32 m16n8k32 m16n8k64", integer_tails(4)),
        ("m8n8k128 m16n8k128 m16n8k256", [f"s32.b1.b1.s32.{op}.popc" for op in ("xor", "and")]),
    ]
    for shapes, tails in families:
        for shape, tail in product(shapes.split(), tails):
            yield mma("mma", shape, "row.col", tail)
    for a, b, (d, c) in product(LAYOUTS, LAYOUTS, [("f16", "f16"), ("f32", "f16"), ("f32", "f32")]):
        yield mma("mma", "m8n8k4", f"{a}.{b}", f"{d}.f16.f16.{c}")


def sparse() -> Iterator[Case]:
    families = [
        ("m16n8k16", 4, HALF_TAILS),
        ("m16n8k32", 2, HALF_TAILS + integer_tails(8)),
        ("m16n8k8", 4, ["f32.tf32.tf32.f32"]),
        ("m16n8k16", 2, ["f32.tf32.tf32.f32"]),
        ("m16n8k64", 1, [f"f32.{pair}.f32" for pair in FP8_PAIRS] + integer_tails(8)),
        ("m16n8k64", 2, integer_tails(4)),
        ("m16n8k128", 1, integer_tails(4)),
    ]
    for shape, selectors, tails in families:
        for tail in tails:
            yield mma("mma.sp", shape, "row.col", tail, 0)
            for selector in range(selectors):
                yield mma("mma.sp::ordered_metadata", shape, "row.col", tail, selector)


def wmma_registers(matrix: str, shape: str, kind: str) -> int:
    m, n, k = dimensions(shape)
    if kind == "f16" and matrix in "ab":
        return 8
    return registers({"a": m * k, "b": k * n}.get(matrix, m * n), kind)


def wmma_product(head: str, shape: str, layouts: str, tail: str, kinds: list[str]) -> Case:
    counts = [wmma_registers(x, shape, kind) for x, kind in zip("dabc", kinds, strict=True)]
    return product_case(f"{head}.sync.aligned.{layouts}.{shape}.{tail}", kinds, counts, None)


def wmma_products() -> Iterator[Case]:
    def typed(shape: str, layouts: str, kinds: str, end: str = "", head: str = "") -> Case:
        return wmma_product(f"wmma.mma{head}", shape, layouts, kinds + end, kinds.split("."))

    for layouts in (f"{a}.{b}" for a, b in product(LAYOUTS, repeat=2)):
        for shape in WMMA_SHAPES:
            for d, c in product(["f16", "f32"], repeat=2):
                yield wmma_product("wmma.mma", shape, layouts, f"{d}.{c}", [d, "f16", "f16", c])
            yield typed(shape, layouts, "f32.bf16.bf16.f32")
            yield typed(shape, layouts, "s32.s8.s8.s32", ".satfinite")
            yield typed(shape, layouts, "s32.u8.u8.s32")
        yield typed("m16n16k8", layouts, "f32.tf32.tf32.f32")
        yield typed("m8n8k4", layouts, "f64.f64.f64.f64")
    for mode in "rn", "rz", "rm", "rp":
        yield typed("m8n8k4", "row.col", "f64.f64.f64.f64", f".{mode}")
    for kind, end in product(["s4", "u4"], ["", ".satfinite"]):
        yield typed("m8n8k32", "row.col", f"s32.{kind}.{kind}.s32", end)
    for op in "xor", "and":
        yield typed("m8n8k128", "row.col", "s32.b1.b1.s32", head=f".{op}.popc")
    for shape, kind in product(WMMA_SHAPES, ["f16", "f32"]):
        tail = f"{kind}.{kind}.satfinite"
        case = wmma_product("wmma.mma", shape, "row.col", tail, [kind, "f16", "f16", kind])
        yield replace(case, version="6.3", target="sm_75")


def wmma_access(matrix: str, shape: str, kind: str, layout: str, padded: bool) -> Case:
    """The buffer is 64 bytes of registers for each lane, then the matrix."""
    m, n, k = dimensions(shape)
    rows, columns = {"a": (m, k), "b": (k, n)}.get(matrix, (m, n))
    lines, length = (rows, columns) if layout == "row" else (columns, rows)
    stride = length + (256 // bits_of(kind) if padded else 0)
    prefix, size = ("%q", 8) if kind == "f64" else ("%r", 4)
    count = wmma_registers(matrix, shape, kind)
    verb = "store" if matrix == "d" else "load"
    opcode = f"wmma.{verb}.{matrix}.sync.aligned.{layout}.{shape}.global.{kind}"
    operands = [register_list(prefix, 0, count), f"[%data+{64 * WARP}]"]
    if verb == "store":
        operands.reverse()
    access = f"{opcode} {', '.join(operands)}{f', {stride}' if padded else ''};"
    slots = [(f"{prefix}{i}", f"[%own+{i * size}]") for i in range(count)]
    if verb == "store":
        body = [f"ld.global.b{8 * size} {reg}, {slot};" for reg, slot in slots] + [access]
    else:
        body = [access] + [f"st.global.b{8 * size} {slot}, {reg};" for reg, slot in slots]
    name = opcode + ("/padded" if padded else "")
    data = Bits(name).data(64 * WARP + lines * stride * bits_of(kind) // 8)
    return Case(name, "\n".join(["mad.wide.u32 %own, %thread, 64, %data;", *body]), data, WARP)


def wmma_accesses() -> Iterator[Case]:
    families = [(shape, "f16 bf16 s8 u8", "f16 f32 s32") for shape in WMMA_SHAPES]
    families += [("m16n16k8", "tf32", "f32"), ("m8n8k4", "f64", "f64"),
                 ("m8n8k32", "s4 u4", "s32"), ("m8n8k128", "b1", "s32")]  # fmt: skip
    for (shape, factors, sums), matrix, layout in product(families, "abcd", LAYOUTS):
        for kind, padded in product((factors if matrix in "ab" else sums).split(), [False, True]):
            if bits_of(kind) >= 8 or layout == LAYOUTS["ab".index(matrix)]:
                yield wmma_access(matrix, shape, kind, layout, padded)


def moves() -> Iterator[Case]:
    """Each thread fills one row of shared memory, and names another thread's."""
    own = register_list("%r", 0, 4)
    fill = f""".shared .align 16 .b8 rows[{16 * WARP}];
mov.u32 %r8, rows; mad.lo.u32 %r9, %thread, 16, %r8;
ld.global.v4.b32 {own}, [%own]; st.shared.v4.b32 [%r9], {own}; bar.sync 0;
mad.lo.u32 %r10, %thread, 11, 5; and.b32 %r10, %r10, 31; mad.lo.u32 %r10, %r10, 16, %r8;
cvt.u64.u32 %q0, %r10; cvta.shared.u64 %q0, %q0;"""
    spaces = [(".shared", "[%r10]"), ("", "[%q0]")]
    bodies = {"movmatrix.sync.aligned.m8n8.trans.b16": "%r0, %r1;"}
    for count, trans, (space, address) in product([1, 2, 4], ["", ".trans"], spaces):
        form = f"sync.aligned.m8n8.x{count}{trans}{space}.b16"
        values = register_list("%r", 0, count)
        bodies[f"ldmatrix.{form}"] = f"{values}, {address};"
        bodies[f"stmatrix.{form}"] = (
            f"{address}, {values}; bar.sync 0; ld.shared.v4.b32 {own}, [%r9];"
        )
    for name, rest in bodies.items():
        body = f"{fill}\n{name} {rest}\nst.global.v4.b32 [%own], {own};"
        yield Case(name, body, Bits(name).data(16 * WARP), WARP)


def cases() -> Iterator[Case]:
    for family in dense, sparse, wmma_products, wmma_accesses, moves:
        yield from family()
