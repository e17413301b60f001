"""Expressions with no side effects and no undefined behaviour."""

from functools import partial

from tests.generated.arithmetic import Operands, comparison, constant, operation
from tests.generated.rng import INTS, S32, S64, U32, U64, Int
from tests.generated.scope import Scope

INPUT_LENGTH = 3500  # So many of the widest vectors lie on each side of `in`.
DEEPEST = 3  # Of expressions inside the indices and conditions of others.
UNIFORMS = (
    *("p.any", "p.edge", "p.edge", "p.small", "p.negative", "p.width", "p.wide", "p.bytes[3]"),
    *("blockIdx.x", "blockDim.x"),
)
THREAD_NUMBERS = ("threadIdx.x", "threadIdx.x", "threadIdx.y", "tid", "gid", "gx", "lane")
STRIDES = (2, 3, 4, 5, -1, -2, -3, 12, 33, 65536, 65537, 1 << 24, 1 << 27)
FIELDS = (7, 15, 31, 63, 255, -8, -16, -32, 0xFFFF, 0x3E, 0x7C)


class Expressions:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.rng = scope.rng
        self.nesting = 0

    def uniform(self, type: Int, depth: int = 1) -> str:
        """Mostly the same in all lanes."""
        rng, scope = self.rng, self.scope
        if depth > 0 and rng.chance(0.4):
            return operation(rng, type, partial(self.uniform, depth=depth - 1))
        if rng.chance(0.25):
            return constant(rng, type)
        if rng.chance(0.08):
            return f"({type}){scope.input_as(rng.integer_type())}[{self.uniform(U32, 0)} & 255]"
        return f"({type}){rng.pick(*UNIFORMS, *scope.uniform, *scope.counters)}"

    def linear(self, type: Int, depth: int = 1) -> str:
        """A base plus a stride for each lane, or what only looks like that."""
        rng, u = self.rng, type.wrapping
        if depth <= 0:
            return f"({type}){rng.pick(*THREAD_NUMBERS, *self.scope.linear * 2)}"
        inner = partial(self.linear, depth=depth - 1)
        a = f"({u}){inner(type if rng.chance(0.7) else rng.pick(U32, S32, U64))}"
        text = rng.one_of(
            (3, lambda: f"{a} + {self.uniform(u, rng.pick(0, 0, 1))}"),
            (1, lambda: f"{self.uniform(u)} - {a}"),
            (1, lambda: f"{a} * ({u}){rng.choice(STRIDES)}"),
            (1, lambda: f"{a} << {rng.pick(1, 2, 3, 5, rng.randrange(32))}"),
            (1, lambda: f"({type}){a} >> {rng.randint(1, 6)}"),
            (1, lambda: f"{a} {rng.choice('+-|')} ({u}){inner(type)}"),
            (1, lambda: f"{a} {rng.choice('|^&')} ({u}){constant(rng, type)}"),
            (1, lambda: f"{a} & ({u}){rng.choice(FIELDS)}"),
            (1, lambda: f"{a} | {self.uniform(u)} << {rng.pick(3, 4, 5, 10)}"),
            (1, lambda: f"{comparison(rng, self.uniform)} ? {a} : ({u}){inner(type)}"),
            (1, lambda: f"~{a}"),
        )
        return f"({type})({text})"

    def varying(self, type: Int, depth: int = 1) -> str:
        rng, scope = self.rng, self.scope
        if depth <= 0 or self.nesting >= DEEPEST:
            return rng.one_of(
                (5 * bool(scope.varying), lambda: f"({type}){rng.choice(scope.varying)}"),
                (1, lambda: self.linear(type)),
                (1, lambda: self.uniform(type, 0)),
            )
        self.nesting += 1
        operand = partial(self.varying, depth=depth - 1)
        text = rng.one_of(
            (scope.kind.loads, lambda: f"({type}){self.load()}"),
            (0.9 - scope.kind.loads, lambda: operation(rng, type, operand)),
            (0.1, lambda: self.linear(type, 2)),
            (0.1 * bool(scope.floats), lambda: f"({type}){self.from_float()}"),
        )
        self.nesting -= 1
        return text

    def any_shape(self, type: Int) -> str:
        return self.rng.pick(self.varying, self.varying, self.linear, self.uniform)(type)

    def condition(self) -> str:
        rng = self.rng

        def remainder() -> str:
            test = f"{rng.pick('<', '==', '!=', '>')} {rng.pick(0, 1, 1, 2)}u"
            return f"{self.linear(U32)} % {rng.pick(2, 3, 5, 7, 32, 37)}u {test}"

        def bound() -> str:
            limit = rng.pick("p.small", "p.width", "5", "16", "29")
            return f"{self.linear(S32, rng.pick(0, 1))} {rng.pick('<', '>=')} (s32){limit}"

        def of_floats() -> str:
            return f"{self.real(1)} {rng.pick('<', '>=', '!=', '==')} {self.real(0)}"

        def of_bits() -> str:
            bits = f"{self.varying(U32)} & {rng.pick(1, 3, 4, 6, 0x110)}"
            return f"({bits}) {rng.pick('==', '!=')} 0"

        text = rng.one_of(
            (1, lambda: comparison(rng, self.uniform)),
            (2, lambda: comparison(rng, self.varying)),
            (1, lambda: f"{self.condition()} {rng.pick('&&', '||', '!=')} {self.condition()}"),
            (1, remainder),
            (1, bound),
            (2, of_bits),
            (bool(self.scope.floats), of_floats),
        )
        return f"({text})"

    def lane_condition(self) -> str:
        """Likelier than `condition` to split a warp."""
        rng = self.rng
        return rng.one_of(
            (2, self.condition),
            (2, lambda: f"({self.uniform(U32, 0)} * 0x9e3779b9u + 0x5a3c96e1u >> lane & 1)"),
            (1, lambda: f"({self.varying(U32, 0)} * 0x9e3779b9u >> 29 < {rng.randint(1, 7)})"),
            (1, lambda: f"(lane {rng.pick('<', '>=', '==', '!=', '&')} {rng.randint(1, 20)})"),
        )

    def trip_count(self) -> str:
        rng = self.rng
        return rng.one_of(
            (1, lambda: f"({self.varying(U32)} & 7)"),
            (1, lambda: f"({self.linear(U32)} % 5)"),
            (1, lambda: "p.small % 6"),
            (1, lambda: rng.pick("2", "3", "5")),
            (1, lambda: "(lane == (p.small & 31) ? 11 : 1)"),
        )

    def index(self, length: int, negative: bool = False) -> str:
        """Below `length`, and not below 0 or, if `negative`, above -`length`."""
        rng = self.rng
        linear = partial(self.linear, depth=rng.pick(0, 1, 1, 2))
        shapes: list[Operands] = [linear, self.varying, self.uniform]
        [operand] = rng.choices(shapes, (14, 5, 1))
        long = length == INPUT_LENGTH

        def masked() -> str:
            return f"{operand(rng.pick(U32, S32, U64))} & {(1 << length.bit_length() - 1) - 1}"

        def remainder() -> str:
            type = rng.pick(U32, U32, U64, *[S32, S64] * negative)
            return f"{operand(type)} % {min(length, rng.pick(37, 100, length))}"

        def clamped() -> str:
            least = -min(length - 1, 7) if negative else 0
            return f"min(max({operand(S32)}, {least}), {'(s32)p.width' if long else length - 1})"

        def in_rows() -> str:
            number = operand(U32)
            return f"{number} % p.width + {number} / p.width % 8 * 200"

        def divided() -> str:
            divisor = rng.pick("3", "32", "40", "64", "p.width")
            return f"({operand(U32)} & 1023) / {divisor} + {rng.pick('0', 'lane', 'p.small')}"

        def strided() -> str:
            thread = f"({rng.pick(S32, S64)}){rng.pick('threadIdx.x', 'tid', 'lane')}"
            stride = rng.pick(0, 1, 1, 1, 2, 3, *[-1, -2, -3] * negative)
            bases = ["0", "1", "(s32)p.small", "(s32)threadIdx.y * 8", *["p.negative"] * negative]
            return f"{thread} * {stride} + {rng.choice(bases)}"

        text = rng.one_of(
            (2, masked),
            (1 if long else 4, remainder),
            (1, clamped),
            (1, lambda: f"min({operand(U32)}, {min(length - 1, rng.pick(20, 45, length))}u)"),
            (long, lambda: f"({rng.pick('u8', *['s8'] * negative)}){operand(U32)}"),
            (long, in_rows),
            (long, divided),
            (2 * long, strided),
        )
        return f"({text})"

    def load(self) -> str:
        rng, scope = self.rng, self.scope
        source = scope.input_as(rng.integer_type())

        def from_shared() -> str:
            assert scope.shared
            type = rng.choice([type for type in INTS if type.bits <= scope.shared.bits])
            index = rng.pick(self.linear(U32), self.varying(U32), "(tid + 1)", "(nt - 1 - tid)")
            return f"(({type}*)shared)[{index} % (nt * {scope.shared.bits // type.bits})]"

        def from_array() -> str:
            array = rng.choice(scope.arrays)
            return f"{array.name}[{self.index(array.length)}]"

        def from_place() -> str:
            place = rng.choice(scope.places)
            return f"{place.text}.e[{rng.randrange(place.length)}]"

        def guarded() -> str:
            index = self.linear(rng.pick(U32, U32, U64), rng.pick(1, 2))
            return f"({index} < {rng.pick('p.width', '20', '3000')} ? {source}[{index}] : 1)"

        def stencil() -> str:
            middle = f"({source} + {self.index(INPUT_LENGTH, True)})"
            offsets = rng.sample(range(-2, 5), rng.pick(2, 3, 4, 6))
            return f"({' + '.join(f'(u64){middle}[{at}] * {2 * at + 41}' for at in offsets)})"

        return rng.one_of(
            (10 * bool(scope.shared), from_shared),
            (bool(scope.arrays), from_array),
            (bool(scope.places), from_place),
            (0.5, lambda: f"table[{self.index(64)}]"),
            (0.5, lambda: f"((const u8*)table)[{self.index(256)}]"),
            (0.3 * bool(scope.arrays), lambda: f"p.bytes[{self.index(8)}]"),
            (1, guarded),
            (1, stencil),
            (5, lambda: f"{source}[{self.index(INPUT_LENGTH, True)}]"),
        )

    def from_float(self) -> str:
        return f"{self.rng.pick('bitsOf', 'truncated')}({self.real(1)})"

    def real(self, depth: int) -> str:
        """A float. Each operation names its rounding, so that no compiler fuses two."""
        rng = self.rng
        if depth <= 0:
            index = rng.pick("tid", "p.small", "gid + 9", "tid * 3")
            return rng.pick(
                *self.scope.floats * 4,
                f"((const float*)in)[{index}]",
                f"(float){self.linear(rng.pick(S32, U32, S64, U64))}",
                rng.pick("1.5f", "-3.f", "1e30f", "1e-38f", "0.25f"),
            )
        a, b = self.real(depth - 1), self.real(depth - 1)
        unary = rng.pick("fabsf", "-", "floorf", "rintf", "__fsqrt_rn", "__saturatef")
        return rng.one_of(
            (4, lambda: f"{rng.pick('__fadd_rn', '__fmul_rn', 'fminf', 'fmaxf')}({a}, {b})"),
            # The sign of a zero is not to be seen, so none is a divisor.
            (1, lambda: f"__fdiv_rn({a}, __fadd_rn(fabsf({b}), 1e-30f))"),
            (1, lambda: f"__fmaf_rn({a}, {b}, {self.real(0)})"),
            (1, lambda: f"{unary}({a})"),
            (1, lambda: f"(float)__dadd_rn(__dmul_rn({a}, {b}), 0.1)"),
            (1, lambda: f"({comparison(rng, self.uniform)} ? {a} : {b})"),
            (1, lambda: f"(lane & {rng.pick(1, 5, 16)} ? {a} : {b})"),
            (1, lambda: f"({self.real(0)} < {self.real(0)} ? {a} : {b})"),
        )
