"""Integer operations that are defined for all operands."""

from collections.abc import Callable

from tests.generated.rng import U32, U64, Int, Rng

# Writes an expression of the given type, which needs no parentheses around it.
Operands = Callable[[Int], str]


def constant(rng: Rng, type: Int) -> str:
    return f"({type}){rng.bit_pattern(type.bits):#x}ull"


def comparison(rng: Rng, operand: Operands) -> str:
    type = rng.integer_type()
    return (
        f"({operand(type)} {rng.pick('<', '<', '<=', '>', '>', '>=', '!=', '==')} {operand(type)})"
    )


def operation(rng: Rng, type: Int, operand: Operands) -> str:
    u, bits = type.wrapping, type.wrapping.bits
    a, b = operand(type), operand(type if rng.chance(0.7) else rng.integer_type())

    def count() -> object:
        return rng.pick(f"({b} & {bits - 1})", rng.randrange(bits), bits - 1, bits // 2)

    def divisor() -> object:
        """Neither 0 nor -1."""
        fixed = rng.pick(2, 3, 7, 8, 10, 32, 100, 127, -5, -8)
        return fixed if rng.chance(0.7) else f"((({u}){b} & ~({u})1) | 2)"

    def bit_count() -> str:
        wide, narrow = ("__popcll", "__clzll", "__ffsll"), ("__popc", "__clz", "__ffs", "__brev")
        return f"{rng.choice(wide if bits == 64 else narrow)}({a})"

    def high_product() -> str:
        names = ("__umul64hi", "__mul64hi") if bits == 64 else ("__umulhi", "__mulhi")
        return f"{rng.choice(names)}({a}, {b})"

    def rearrangement() -> str:
        if bits == 64:
            return f"(u64){a} << 32 | (u32){b}"
        if rng.chance(0.4):
            return f"__byte_perm({a}, {b}, {operand(U32)} & 0x7777)"
        return f"{rng.pick('__funnelshift_l', '__funnelshift_rc')}({a}, {b}, {operand(U32)})"

    text = rng.one_of(
        (8, lambda: f"({u}){a} {rng.choice('++-*^^&|')} ({u}){b}"),
        (1, lambda: f"({u}){a} << {count()}"),
        (2, lambda: f"{a} >> {count()}"),
        (1.5, lambda: f"{a} {rng.choice('/%')} ({type}){divisor()}"),
        (1, lambda: f"{rng.pick('min', 'max')}(({type.promoted}){a}, ({type.promoted}){b})"),
        (1, lambda: f"{comparison(rng, operand)} ? {a} : ({type}){b}"),
        (1, bit_count),
        (1, high_product),
        (1, rearrangement),
        (0.5, lambda: f"(u64)((s64)(s32){a} * (s32){b}) + {operand(U64)}"),
        (0.5, lambda: f"((u64){a} + (u64){b}) >> 32"),
        (0.5, lambda: comparison(rng, operand)),
        (0.5, lambda: b),
    )
    return f"({type})({text})"
