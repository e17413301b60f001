"""The float formats of the tensor cores, and their sums, as docs/blackwell.md gives them."""

import numpy as np

# The bits of the exponent and of the fraction.
FORMATS = {
    "e2m1": (2, 1), "e2m3": (2, 3), "e3m2": (3, 2), "e4m3": (4, 3), "e5m2": (5, 2),
    "f16": (5, 10), "bf16": (8, 7), "tf32": (8, 10), "f32": (8, 23),
}  # fmt: skip
NONE = -10000  # The exponent of a zero.


def values(name, bits):
    """Of finite floats, or of integers."""
    bits = np.asarray(bits).astype(np.int64)
    if name in ("u8", "s8", "s32"):
        return bits.astype({"u8": np.uint8, "s8": np.int8, "s32": np.int32}[name]).astype(float)
    if name == "ue8m0":
        return np.ldexp(1.0, bits - 127)
    if name == "ue4m3":
        return values("e4m3", bits & 0x7F)
    wide, fraction = FORMATS[name]
    bits = bits >> 13 if name == "tf32" else bits
    field, bias = bits >> fraction & (1 << wide) - 1, (1 << wide - 1) - 1
    whole = (bits & (1 << fraction) - 1) + np.where(field != 0, 1 << fraction, 0)
    sign = np.where(bits >> wide + fraction & 1, -1.0, 1.0)
    return sign * np.ldexp(whole.astype(float), np.maximum(field, 1) - bias - fraction)


def exponents(name, numbers):
    """A subnormal has the least one, where smaller floats count as E4M3."""
    wide = 8 if name == "ue8m0" else max(FORMATS[name.removeprefix("u")][0], 4)
    return np.where(numbers == 0, NONE, np.maximum(np.frexp(numbers)[1] - 1, 2 - (1 << wide - 1)))


def summed(name, terms, of_terms, addends, kept):
    """The bits of C plus the terms along the last axis, each cut below the largest."""
    terms = np.concatenate([terms, addends[..., None]], axis=-1)
    top = np.maximum(of_terms.max(axis=-1), exponents(name, addends))
    unit = np.maximum(top, -21 if name == "f16" else -133) - kept
    total = np.ldexp(np.trunc(np.ldexp(terms, -unit[..., None])).sum(axis=-1), unit)
    if name == "f16":
        return (total.astype(np.float16) + np.float16(0)).view(np.uint16).astype(np.uint32)
    single = total.astype(np.float32) + np.float32(0)
    return single.view(np.uint32) - (np.abs(single) > np.abs(total))


def product(types, a, b, c, scales=None, saturates=False):
    """`a` is rows by K, `b` rows by columns by K, and `scales` their type with one for each."""
    of_d, of_a, of_b = types
    terms = a[:, None, :] * b
    if of_d == "s32":
        total = terms.sum(axis=-1) + c
        return (
            (np.clip(total, -(2**31), 2**31 - 1) if saturates else total)
            .astype(np.int64)
            .astype(np.uint32)
        )
    of_terms = exponents(of_a, a)[:, None, :] + exponents(of_b, b)
    if scales is None:
        return summed(of_d, terms, of_terms, c, 25)
    name, for_a, for_b = scales
    factors = for_a[:, None, :] * for_b[None, :, :]
    of_factors = exponents(name, for_a)[:, None, :] + exponents(name, for_b)[None, :, :]
    if a.shape[1] == 32:
        return summed(of_d, terms * factors, of_terms + of_factors, c, 25)
    groups, each = terms.reshape(*c.shape, 4, 16).sum(axis=-1), 4 // factors.shape[-1]
    return summed(of_d, groups * factors.repeat(each, -1), of_factors.repeat(each, -1), c, 35)


def random_words(random, name, shape):
    """Words that hold any finite numbers of moderate size."""
    words = random.integers(0, 1 << 32, shape, dtype=np.uint32)
    if name in ("f32", "tf32", "bf16"):
        each = 0x10001 if name == "bf16" else 0x10000
        return words & np.uint32(~(0x7C00 * each) & 0xFFFFFFFF) | np.uint32(0x3C00 * each)
    if name == "ue8m0":
        return words & np.uint32(0x0F0F0F0F) | np.uint32(0x70707070)
    if name == "metadata":
        nibbles = random.choice([4, 8, 9, 12, 13, 14], (*shape, 8))
    elif name == "tf32 metadata":
        nibbles = random.choice([4, 14], (*shape, 8))
    else:
        masks = {"f16": 0xBFFFBFFF, "e4m3": 0xBFBFBFBF, "e5m2": 0xBFBFBFBF, "ue4m3": 0x3F3F3F3F}
        return words & np.uint32(masks.get(name, 0xFFFFFFFF))
    return (nibbles << 4 * np.arange(8)).sum(axis=-1).astype(np.uint32)


def fields(words, bits):
    """Cuts the last axis, of bytes or words, into fields of so many bits."""
    raw = np.ascontiguousarray(words).view(np.uint8)
    each = np.unpackbits(raw, axis=-1, bitorder="little").reshape(*raw.shape[:-1], -1, bits)
    return (each.astype(np.int64) << np.arange(bits)).sum(axis=-1)


def sparse_places(bits, metadata):
    """For each stored element of A, its place in the whole row. `metadata` has fields of 2 bits."""
    places = np.arange(metadata.shape[-1]) // 2 * 4 + metadata
    if bits == 32:
        return places[..., ::2] // 2
    return (2 * places[..., None] + np.arange(2)).reshape(len(places), -1) if bits == 4 else places
