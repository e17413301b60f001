"""Cases of the mma instructions of sm_120, with small floats and block scales."""

import numpy as np

from tests.blackwell.machine import Case, kernel, random_state, vector
from tests.blackwell.sums import fields, product, random_words, sparse_places, values

# The kind, the types of A, B and the scales, and the number of those in a row.
FORMS = [
    ("", "e4m3", "e5m2", "", 0),
    (".kind::f8f6f4", "e2m1", "e3m2", "", 0),
    (".kind::f8f6f4", "e5m2", "e2m3", "", 0),
    (".kind::mxf8f6f4.block_scale", "e4m3", "e5m2", "ue8m0", 1),
    (".kind::mxf8f6f4.block_scale.scale_vec::1X", "e2m3", "e2m1", "ue8m0", 1),
    (".kind::mxf4.block_scale", "e2m1", "e2m1", "ue8m0", 2),
    (".kind::mxf4nvf4.block_scale.scale_vec::4X", "e2m1", "e2m1", "ue4m3", 4),
]


def lines(words, name, bits):
    """Eight rows or columns, from the registers that have their pieces."""
    elements = fields(words.reshape(8, 4, -1).transpose(0, 2, 1).reshape(8, -1), bits)
    return values(name, elements >> 2 if name == "e2m1" and bits == 8 else elements)


def case(random, form, sparse, spread):
    """A starts at r0, B at r4 and C at r8. r12 has the metadata, and r13 and r14 the scales."""
    kind, of_a, of_b, of_scales, count = form
    bits, count_b = 4 if count > 1 else 8, 4 if sparse else 2
    byte_a, byte_b = (int(random.integers(4)) // max(count, 1) * count for _ in range(2))
    pair, lane = int(random.integers(2)), int(random.integers(4))
    name = f"mma{'.sp::ordered_metadata' * sparse}.sync.aligned.m16n8k{count_b * 128 // bits}"
    name += f".row.col{kind}.f32.{of_a}.{of_b}.f32" + f".{of_scales}" * (count != 0)
    body = f"{name} {vector(16, 4)}, {vector(0, 4)}, {vector(4, count_b)}, {vector(8, 4)}"
    body += (
        ", {r12}, 0" * sparse
        + f", {{r13}}, {{{byte_a}, {pair}}}, r14, {{{byte_b}, {lane}}}" * (count != 0)
    )
    before = random_state(random)
    registers = before["registers"][0]
    for first, content in (
        (0, "e4m3" if bits == 8 else ""),
        (8, "f32"),
        (12, "metadata"),
        (13, of_scales),
    ):
        registers[:, first:] = random_words(random, content, registers[:, first:].shape)
    if of_scales == "ue8m0":
        registers[:, 13] -= np.uint32(spread * 0x01010101)
    after = before.copy()
    for warp in after["registers"][0].reshape(4, 32, -1):
        a = np.concatenate([lines(warp[:, half:4:2], of_a, bits) for half in (0, 1)])
        b, quads = lines(warp[:, 4 : 4 + count_b], of_b, bits), warp.reshape(8, 4, -1)
        places = np.tile(np.arange(a.shape[1]), (16, 1))
        if sparse:
            places = sparse_places(
                bits, fields(np.concatenate([quads[:, 0::2, 12], quads[:, 1::2, 12]]), 2)
            )
        c = values("f32", quads[..., 8:12].reshape(8, 4, 2, 2).transpose(2, 0, 1, 3).reshape(16, 8))
        scales = None
        if count:
            for_a = fields(quads[:, 2 * pair : 2 * pair + 2, 13].T.reshape(16, 1), 8)[:, byte_a:][
                :, :count
            ]
            for_b = fields(quads[:, lane, 14:15], 8)[:, byte_b:][:, :count]
            scales = of_scales, values(of_scales, for_a), values(of_scales, for_b)
        d = product(("f32", of_a, of_b), a, b[:, places].transpose(1, 0, 2), c, scales)
        warp[:, 16:20] = d.reshape(2, 8, 4, 2).transpose(1, 2, 0, 3).reshape(32, 4)
    return Case(name, kernel(body + ";", "sm_120a", tmem=False), before, after)


def cases(random, _target):
    for form in FORMS:
        # Scales that are far from 1 take another path.
        for sparse, spread in (False, 0), (True, 0), (False, 40):
            yield case(random, form, sparse, spread)
