"""Cases of tcgen05.mma, with random descriptors on arbitrary bits."""

import itertools
from dataclasses import dataclass

import numpy as np

from tests.blackwell.layouts import BITS, random_matrix
from tests.blackwell.machine import Case, descriptor, kernel, random_state, vector
from tests.blackwell.sums import fields, product, random_words, sparse_places, values

BYTES = {"e4m3": 0, "e5m2": 1, "e2m3": 3, "e3m2": 4, "e2m1": 5}
# The numbers of the types of each kind, and how many scales a row has.
KINDS = {
    "f16": ({"f16": 0, "bf16": 1}, 0),
    "tf32": ({"tf32": 2}, 0),
    "i8": ({"u8": 0, "s8": 1}, 0),
    "f8f6f4": (BYTES, 0),
    "mxf8f6f4.block_scale": (BYTES, 1),
    "mxf4.block_scale": ({"e2m1": 1}, 2),
    "mxf4nvf4.block_scale.block16": ({"e2m1": 1}, 4),
}
# The columns of the operands.
D, A, METADATA, SCALES_A, SCALES_B = 8, 272, 288, 296, 320


@dataclass
class Form:
    kind: str
    blocks: int = 1
    in_tmem: bool = False
    sparse: bool = False
    option: str = ""
    target: str = "sm_100a"

    def ptx(self):
        """r0 to r3 describe A and B, and r4 the instruction. r5 is the lane, r6 says whether to add
        D, and the mask starts at r8."""
        ws, group = self.option == "ws", f"cta_group::{self.blocks}"
        name = f"tcgen05.mma{'.ws' * ws}{'.sp' * self.sparse}.{group}.kind::{self.kind}"
        operands = [f"[r5+{D}]", f"[r5+{A}]" if self.in_tmem else "w0", "w1"]
        operands += [f"[r5+{METADATA}]"] * self.sparse + ["r4"]
        if KINDS[self.kind][1]:
            operands += [f"[r5+{SCALES_A}]", f"[r5+{SCALES_B}]"]
        elif not ws:
            operands.append(vector(8, 4 * self.blocks))
        operands += ["p", *{"ws": ["w2"], "halved": ["3"]}.get(self.option, [])]
        body = f"""{descriptor(0, 0)} {descriptor(1, 2)}
            mov.b64 w2, {{r8, r9}}; setp.ne.u32 p, r6, 0;
            {name}{".ashift" * (self.option == "ashift")} {", ".join(operands)};"""
        return kernel(body, self.target, self.blocks, issued=True)


def zero_columns(random, parts, length):
    """A descriptor of zero columns, its shift, and its mask."""
    zeros, used, shift = (int(x) for x in random.integers(1, 9, 3))
    starts, firsts = random.integers(0, min(zeros, used), 4), random.integers(0, 2, 4)
    runs = [[0] * used + [1] * zeros, [1] * zeros + [0] * used]
    mask = [(runs[firsts[i]] * length)[starts[i] :][:length] for i in range(parts)]
    low = sum(int(start) << 8 * i for i, start in enumerate(starts))
    high = sum(int(first) << i for i, first in enumerate(firsts)) | 0x80
    return (
        [low, high | zeros - 1 << 8 | used - 1 << 16 | shift << 24],
        shift,
        np.array(mask).ravel(),
    )


class Product:
    def __init__(self, form, random):
        self.form, self.random = form, random
        self.choose_types()
        self.choose_shape()
        self.before = random_state(random, form.blocks)
        self.fill()

    def pick(self, choices):
        return list(choices)[self.random.integers(len(choices))]

    def choose_types(self):
        kind = self.form.kind
        self.numbers, self.scales = KINDS[kind]
        self.a = self.pick(self.numbers)
        self.b = self.a if kind == "f16" else self.pick(self.numbers)
        halves = self.a == "f16" or kind == "f8f6f4"
        self.d = "s32" if kind == "i8" else self.pick(["f16", "f32"] if halves else ["f32"])
        self.scale_type = self.pick(["ue8m0", "ue4m3"] if self.scales == 4 else ["ue8m0"])
        self.packed = self.scales > 1
        self.bits = 4 if self.packed else max(BITS.get(self.a, 8), 8)
        self.depth = (384 if self.form.option == "deep" else 256) // self.bits

    def choose_shape(self):
        form, pick = self.form, self.pick
        self.spreads = form.option == "ws" or (form.blocks == 2 and not form.sparse)
        whole = form.option in ("ashift", "deep") or (self.scales and not self.spreads)
        self.rows = pick([128] if whole else [32, 64, 128] if form.option == "ws" else [64, 128])
        self.columns = (
            pick([64, 128]) if form.option == "ws" else pick([1, 2, 3, 5, 8, 16]) * 16 * form.blocks
        )
        self.columns = min(self.columns, 256)
        self.lane = pick([0, 16]) if self.rows == 64 and not self.spreads else 0
        self.parts = 128 // self.rows if self.spreads else 1
        self.flags = [pick([0, 1]) for _ in range(4)]
        if self.d == "s32":
            self.flags[:2] = 0, 0
        self.flags[2] &= not (self.packed or form.in_tmem)
        self.flags[3] &= not self.packed
        self.matrices = [
            random_matrix(self.random, bool(flag), self.bits == 32) for flag in self.flags[2:]
        ]
        self.selector = pick([0, 1]) if form.sparse and self.bits >= 16 else 0
        count = self.scales * self.depth * self.bits // 256
        self.ids = [pick(range(0, 4, count & -count or 4)) for _ in range(2)]
        self.accumulates, self.saturates = pick([0, 1, 1]), self.d == "s32" and pick([0, 1])

    def instruction_descriptor(self):
        word = self.selector | self.form.sparse << 2 | self.saturates << 3
        word |= self.numbers[self.a] << 7 | self.numbers[self.b] << 10
        word |= sum(flag << 13 + i for i, flag in enumerate(self.flags))
        word |= self.columns << 14 | self.rows * self.form.blocks << 20
        if not self.scales:
            return word | ["f16", "f32", "s32"].index(self.d) << 4
        word |= self.ids[0] << 29 | self.ids[1] << 4 | (self.scale_type == "ue8m0") << 23
        return word | (self.form.option == "deep") << 31

    def fill(self):
        random, state = self.random, self.before
        name = "e4m3" if "f8f6f4" in self.form.kind else self.a
        state["shared"] = random_words(random, name, state["shared"].shape)
        metadata = "tf32 metadata" if self.bits == 32 else "metadata"
        for column, content in (
            (0, self.d),
            (A, name),
            (METADATA, metadata),
            (SCALES_A, self.scale_type),
        ):
            state["tmem"][..., column:] = random_words(
                random, content, state["tmem"][..., column:].shape
            )
        self.disabled = np.zeros(256, bool)
        mask, self.shift, self.zeros = [0] * 8, 0, np.zeros(self.columns)
        if self.form.option == "ws":
            mask[:2], self.shift, self.zeros = zero_columns(
                random, self.parts, self.columns // self.parts
            )
        elif not self.scales:
            self.disabled = random.random(256) < 0.1
            mask = np.packbits(self.disabled, bitorder="little").view(np.uint32).tolist()
        words = [
            *self.matrices[0].words(),
            *self.matrices[1].words(),
            self.instruction_descriptor(),
        ]
        state["registers"][..., :16] = [*words, self.lane << 16, self.accumulates, 0, *mask]

    def read_a(self, block, lanes):
        if not self.form.in_tmem:
            return self.matrices[0].read(
                block["shared"], self.rows, self.depth, self.a, self.bits == 8
            )
        bits = fields(block["tmem"][lanes, A : A + self.depth * self.bits // 32], self.bits)
        return bits >> 2 if self.a == "e2m1" and not self.packed else bits

    def read_b(self):
        count, depth = self.columns // self.form.blocks + self.shift, self.depth << self.form.sparse
        halves = [
            self.matrices[1].read(shared, count, depth, self.b, self.bits == 8)
            for shared in self.before["shared"]
        ]
        return values(self.b, np.concatenate(halves)[self.shift :]) * (1 - self.zeros)[:, None]

    def places(self, tmem, lanes):
        if not self.form.sparse:
            return np.tile(np.arange(self.depth), (self.rows, 1))
        if self.bits < 16:
            return sparse_places(self.bits, fields(tmem[lanes, METADATA : METADATA + 2], 2))
        halves = [
            tmem[lanes & ~8 | lower, METADATA + self.selector] >> (lanes & 8) * 2
            for lower in (0, 8)
        ]
        return sparse_places(self.bits, fields(np.stack(halves, -1).astype(np.uint16), 2))

    def read_scales(self, tmem, lanes, first, count, byte, step):
        """Those of each row of D, for each of `count` rows or columns."""
        places = byte + step * self.scales + np.arange(self.scales)
        index = np.arange(count)[:, None]
        column = first + index // 32 + places // 4 * (4 if count <= 128 else 8)
        return values(
            self.scale_type, tmem[lanes // 32 * 32 + index % 32, column] >> places % 4 * 8 & 255
        )

    def multiply(self, tmem, lanes, a, b, sums):
        """For the rows in one quarter of the lanes."""
        types, length = (self.d, self.a, self.b), sums.shape[1]
        c = values(self.d, sums & 0xFFFF if self.d == "f16" else sums) * self.accumulates
        if self.form.option == "halved":
            c = (c / 8).astype(np.float16 if self.d == "f16" else np.float32).astype(float)
        if not self.scales:
            return product(types, a, b, c, saturates=self.saturates)
        each = 256 // self.bits
        for step in range(-(-self.depth // each)):
            part = [x[..., step * each :][..., :each] for x in (a, b)]
            for_a = self.read_scales(tmem, lanes[0], SCALES_A, self.rows, self.ids[0], step)[
                lanes % self.rows
            ]
            for_b = self.read_scales(tmem, lanes[0], SCALES_B, length, self.ids[1], step)
            if step:
                part = [np.concatenate([x, 0 * x], -1) for x in part]
                for_a[:, self.scales // 2 :] = for_b[:, self.scales // 2 :] = 0
            sums = product(types, *part, c, (self.scale_type, for_a, for_b))
            c = values("f32", sums)
        return sums

    def expected(self):
        after, b, length = self.before.copy(), self.read_b(), self.columns // self.parts
        rows = np.arange(self.rows)
        for rank, part in itertools.product(range(self.form.blocks), range(self.parts)):
            block = self.before[rank]
            lanes = rows + part * self.rows
            if self.rows < 128 and not self.spreads:
                lanes = rows // 16 * 32 + rows % 16 + self.lane
            a = values(self.a, self.read_a(block, lanes)) * (-1) ** (self.flags[0] + self.flags[1])
            partners = b[part * length :][:length, self.places(block["tmem"], lanes)].transpose(
                1, 0, 2
            )
            for quarter in set(lanes // 32):
                own = lanes // 32 == quarter
                old = block["tmem"][lanes[own], D : D + length]
                new = self.multiply(block["tmem"], lanes[own], a[own], partners[own], old)
                keeps = self.disabled[128 * rank + lanes[own]][:, None]
                after["tmem"][rank, lanes[own], D : D + length] = np.where(keeps, old, new)
        if self.form.option == "ashift":
            shift_rows(after["tmem"][..., A : A + 8])
        return after


def shift_rows(cells):
    for first in range(0, 128, 32):
        cells[:, first : first + 31] = cells[:, first + 1 : first + 32].copy()


def forms(target):
    if target == "sm_103a":
        return [
            Form(kind, 2, in_tmem, option="deep", target=target)
            for kind, in_tmem in zip(list(KINDS)[-2:], (False, True), strict=True)
        ]
    variants = [(1, False, False), (2, True, False), (1, True, True), (2, False, True)]
    return [
        *(Form(kind, *variant) for kind in KINDS for variant in variants),
        Form("f16", option="halved"),
        Form("tf32", 2, True, option="ashift"),
        Form("f16", option="ws"),
        Form("i8", 1, True, True, "ws"),
    ]


def cases(random, target):
    for form in forms(target):
        for _ in range(4):
            each = Product(form, random)
            yield Case(
                f"{form} {each.instruction_descriptor():#x}",
                form.ptx(),
                each.before,
                each.expected(),
            )
