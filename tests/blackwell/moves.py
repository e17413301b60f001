"""Cases of moves to and from tensor memory, and of matrices of bytes. The layouts are CUTLASS's."""

import numpy as np

from tests.blackwell.layouts import layout, random_matrix
from tests.blackwell.machine import Case, descriptor, kernel, random_state, vector
from tests.blackwell.products import shift_rows
from tests.blackwell.sums import fields

COLUMN, SPLIT = 37, 100
# The registers of a shape, and its layouts from threads and registers to `1000 * lane + column`.
SHAPES = {
    "32x32b": (1, ((32,), (1000,)), ((99,), (1,))),
    "16x64b": (1, ((2, 2, 8), (8000, 1, 1000)), ((99,), (2,))),
    "16x128b": (2, ((4, 8), (1, 1000)), ((2, 99), (8000, 4))),
    "16x256b": (4, ((4, 8), (2, 1000)), ((2, 2, 99), (1, 8000, 8))),
    "16x32bx2": (1, ((16, 2), (1000, 0)), ((99,), (1,))),
}
# The row of shared memory that each lane gets.
COPIES = {
    "128x256b": ((128,), (1,)),
    "128x128b": ((128,), (1,)),
    "64x128b.warpx2::02_13": ((64, 2), (1, 0)),
    "64x128b.warpx2::01_23": ((32, 2, 2), (1, 0, 32)),
    "32x128b.warpx4": ((32, 4), (1, 0)),
    "4x256b": ((32, 4), (0, 1)),
}
PACKINGS = {"": "e4m3", ".b8x16.b4x16_p64": "e2m1", ".b8x16.b6x16_p32": "e2m3"}
THREAD = np.arange(128)[:, None]


def cells_of(shape, count, lane, parts):
    _, threads, registers = SHAPES[shape]
    place = layout(THREAD % 32, *threads) + layout(np.arange(count), *registers)
    split = SPLIT * (THREAD % 32 // 16) if shape == "16x32bx2" else 0
    return THREAD // 32 * 32 + lane + place // 1000, COLUMN + split + place % 1000 * parts


def register_cases(random, shape, repeats, packs):
    """Stores r16 and on, and loads r0 and on from elsewhere."""
    count, lane = SHAPES[shape][0] * repeats, 16 if packs and shape != "32x32b" else 0
    split, offset = f", {SPLIT}" * (shape == "16x32bx2"), (lane << 16) + COLUMN
    form = f"sync.aligned.{shape}.x{repeats}"
    store, load = f"{form}{'.unpack::16b' * packs}", f"{form}{'.pack::16b' * packs}"
    body = f"""tcgen05.st.{store}.b32 [own+{offset}]{split}, {vector(16, count)};
        tcgen05.ld.{load}.b32 {vector(0, count)}, [own+{offset + 256}]{split};
        tcgen05.wait::ld.sync.aligned;"""
    before = random_state(random)
    after = before.copy()
    tmem, registers = after["tmem"][0], after["registers"][0]
    lanes, columns = cells_of(shape, count, lane, 1 + packs)
    stored, loaded = registers[:, 16 : 16 + count], tmem[lanes, columns + 256]
    tmem[lanes, columns] = stored & 0xFFFF if packs else stored
    if packs:
        tmem[lanes, columns + 1] = stored >> 16
        loaded = loaded & 0xFFFF | tmem[lanes, columns + 257] << 16
    registers[:, :count] = loaded
    return Case(f"{shape} x{repeats} {packs}", kernel(body), before, after)


def reduction_case(random, shape, operation, reduce):
    split = f", {SPLIT}" * (shape == "16x32bx2")
    name = f"tcgen05.ld.red.sync.aligned.{shape}.x4.{operation}"
    body = f"""{name} {vector(0, 4)}, r4, [own+{COLUMN}]{split};
        tcgen05.wait::ld.sync.aligned;"""
    before = random_state(random)
    before["tmem"] &= np.uint32(0xBFFFFFFF)
    after = before.copy()
    loaded = after["registers"][0, :, :4] = before["tmem"][0][cells_of(shape, 4, 0, 1)]
    after["registers"][0, :, 4] = reduce(loaded).view(np.uint32)
    return Case(operation, kernel(body, "sm_103a"), before, after)


def copy_case(random, shape, packing, blocks):
    """The copy is followed by a shift of other columns."""
    lane, matrix = 31 if shape == "4x256b" else 0, random_matrix(random)
    body = f"""{descriptor(0, 0)} tcgen05.cp.cta_group::{blocks}.{shape}{packing} [r2+{COLUMN}], w0;
        tcgen05.shift.cta_group::{blocks}.down [r3+200];"""
    before = random_state(random, blocks)
    before["registers"][..., :4] = [*matrix.words(), lane << 16, 0]
    after, length = before.copy(), 32 if "256b" in shape else 16
    lanes = np.arange(lane, 128, 32 if lane else 1)
    for block in after:
        rows = matrix.read(block["shared"], 128, length, PACKINGS[packing], True) << 2 * (
            "b4" in packing
        )
        words = np.ascontiguousarray(rows, np.uint8).view(np.uint32)
        block["tmem"][lanes, COLUMN : COLUMN + length // 4] = words[layout(lanes, *COPIES[shape])]
    shift_rows(after["tmem"][..., 200:208])
    return Case(shape + packing, kernel(body, blocks=blocks, issued=True), before, after)


def matrix_case(random, shape, packing):
    """Loads r0 to r3 from rows of 16 bytes, 48 bytes apart, and stores r4 to r7 between those."""
    body = f"""mad.lo.u32 j, t, 48, base;
        ldmatrix.sync.aligned.{shape}.shared{packing or ".b8"} {vector(0, 4)}, [j];
        stmatrix.sync.aligned.m16n8.x4.trans.shared.b8 [j+16], {vector(4, 4)};"""
    before = random_state(random)
    after = before.copy()
    rows = after["shared"][0].view(np.uint8)[: 128 * 48].reshape(128, 48)
    bits = {"e4m3": 8, "e2m1": 4, "e2m3": 6}[PACKINGS[packing]]
    elements, byte, first = (
        fields(rows[:, : 2 * bits], bits).ravel(),
        np.arange(16),
        THREAD // 32 * 512,
    )
    if "trans" in shape:
        place = layout(THREAD % 32, (4, 8), (64, 1)) + layout(byte, (4, 2, 2), (16, 8, 256))
    else:
        place = THREAD % 32 * 4 + layout(byte, (4, 4), (1, 128))
    after["registers"][0, :, :4] = elements[first + place].astype(np.uint8).view(np.uint32)
    place = first + layout(THREAD % 32, (4, 8), (32, 1)) + layout(byte, (2, 2, 4), (16, 8, 128))
    rows[place // 16, 16 + place % 16] = fields(before["registers"][0, :, 4:8], 8)
    return Case(shape + packing, kernel(body, tmem=False), before, after)


def cases(random, target):
    if target == "sm_103a":
        yield reduction_case(
            random, "32x32b", "max.abs.f32", lambda x: np.abs(x.view(np.float32)).max(-1)
        )
        yield reduction_case(random, "16x32bx2", "min.s32", lambda x: x.view(np.int32).min(-1))
        return
    for shape in SHAPES:
        yield register_cases(random, shape, 4, False)
        yield register_cases(random, shape, 2, True)
    for index, shape in enumerate(COPIES):
        yield copy_case(random, shape, list(PACKINGS)[index % 3], 1 + index % 2)
    for packing in PACKINGS:
        yield matrix_case(random, "m16n16.x2.trans", packing)
        if packing:
            yield matrix_case(random, "m8n16.x4", packing)
