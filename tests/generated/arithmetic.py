"""Integer operations that are defined for all operands."""

from collections.abc import Callable

from dice import U32, U64, Dice, Int

# Writes an expression of the given type, which needs no parentheses around it.
Operands = Callable[[Int], str]


def constant(dice: Dice, type: Int) -> str:
    return f"({type}){dice.bit_pattern(type.bits):#x}ull"


def comparison(dice: Dice, operand: Operands) -> str:
    type = dice.integer_type()
    return (
        f"({operand(type)} {dice.pick('<', '<', '<=', '>', '>', '>=', '!=', '==')} {operand(type)})"
    )


def operation(dice: Dice, type: Int, operand: Operands) -> str:
    u, bits = type.wrapping, type.wrapping.bits
    a, b = operand(type), operand(type if dice.chance(0.7) else dice.integer_type())

    def count() -> object:
        return dice.pick(f"({b} & {bits - 1})", dice.randrange(bits), bits - 1, bits // 2)

    def divisor() -> object:
        """Neither 0 nor -1."""
        fixed = dice.pick(2, 3, 7, 8, 10, 32, 100, 127, -5, -8)
        return fixed if dice.chance(0.7) else f"((({u}){b} & ~({u})1) | 2)"

    def bit_count() -> str:
        wide, narrow = ("__popcll", "__clzll", "__ffsll"), ("__popc", "__clz", "__ffs", "__brev")
        return f"{dice.choice(wide if bits == 64 else narrow)}({a})"

    def high_product() -> str:
        names = ("__umul64hi", "__mul64hi") if bits == 64 else ("__umulhi", "__mulhi")
        return f"{dice.choice(names)}({a}, {b})"

    def rearrangement() -> str:
        if bits == 64:
            return f"(u64){a} << 32 | (u32){b}"
        if dice.chance(0.4):
            return f"__byte_perm({a}, {b}, {operand(U32)} & 0x7777)"
        return f"{dice.pick('__funnelshift_l', '__funnelshift_rc')}({a}, {b}, {operand(U32)})"

    text = dice.one_of(
        (8, lambda: f"({u}){a} {dice.choice('++-*^^&|')} ({u}){b}"),
        (1, lambda: f"({u}){a} << {count()}"),
        (2, lambda: f"{a} >> {count()}"),
        (1.5, lambda: f"{a} {dice.choice('/%')} ({type}){divisor()}"),
        (1, lambda: f"{dice.pick('min', 'max')}(({type.promoted}){a}, ({type.promoted}){b})"),
        (1, lambda: f"{comparison(dice, operand)} ? {a} : ({type}){b}"),
        (1, bit_count),
        (1, high_product),
        (1, rearrangement),
        (0.5, lambda: f"(u64)((s64)(s32){a} * (s32){b}) + {operand(U64)}"),
        (0.5, lambda: f"((u64){a} + (u64){b}) >> 32"),
        (0.5, lambda: comparison(dice, operand)),
        (0.5, lambda: b),
    )
    return f"({type})({text})"
