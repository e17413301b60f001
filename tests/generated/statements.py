"""Statements that a thread runs by itself, with no race and no endless loop."""

from collections.abc import Sequence

from tests.generated.carries import carry_chain, wide_operation
from tests.generated.expressions import INPUT_LENGTH, Expressions
from tests.generated.rng import S16, S32, U8, U32, U64

ROLLED = "#pragma unroll 1\n"

# The statements by which control may leave what is being written, such as "break;".
Jumps = Sequence[str]


def braces(*statements: str) -> str:
    lines = "\n".join(statements).splitlines()
    return "{\n" + "".join(f"  {line}\n" for line in lines if line) + "}"


class Statements:
    def __init__(self, values: Expressions) -> None:
        self.values = values
        self.scope = values.scope
        self.rng = values.rng

    def absorb(self, *terms: str) -> str:
        """Mixes the terms into a variable, and so into the thread's result."""
        target = self.rng.choice(self.scope.varying)
        total = " + ".join(f"(u64){term} * {2 * at + 1}" for at, term in enumerate(terms))
        if target.type.bits == 64:
            return f"{target} = (u64){target} * 3 + {total};"
        return f"{target} = (u64){target} * 3 + folded({total});"

    def simple(self) -> str:
        rng, scope, kind = self.rng, self.scope, self.scope.kind
        return rng.one_of(
            (7, self.assignment),
            (3, self.shaped_assignment),
            (1, self.vector_load),
            (2 * bool(scope.arrays), self.array_store),
            (2 * bool(scope.places), self.place_store),
            (bool(scope.atomics), self.atomic),
            (bool(scope.floats) * (3 + 15 * kind.floats), self.float_statement),
            (bool(scope.functions) * kind.calls, self.call),
            (kind.carries, self.multi_word),
        )

    def assignment(self) -> str:
        rng, target = self.rng, self.rng.choice(self.scope.varying)
        value = self.values.varying(target.type, rng.pick(1, 2, 2, 3))
        if rng.chance(0.2):
            return f"{target} = {value};"
        u = target.type.wrapping
        return f"{target} = ({u}){target} {rng.pick('+', '^', '-', '* 3 +')} ({u}){value};"

    def shaped_assignment(self) -> str:
        rng, values = self.rng, self.values
        linear, uniform = rng.choice(self.scope.linear), rng.choice(self.scope.uniform)
        u = linear.type.wrapping
        return rng.one_of(
            (1, lambda: f"{linear} = {values.linear(linear.type, 2)};"),
            (1, lambda: f"{linear} = ({u}){linear} + {values.uniform(u, 0)};"),
            (1, lambda: f"{uniform} = {values.uniform(uniform.type, 2)};"),
        )

    def vector_load(self) -> str:
        type = self.rng.integer_type()
        length = 2 if type.bits == 64 else self.rng.pick(2, 4)
        index = self.values.index(INPUT_LENGTH, True)
        load = f"const auto loaded = ((const Vector<{type}, {length}>*)in)[{index}];"
        return braces(load, self.absorb(*(f"loaded.e[{at}]" for at in range(length))))

    def array_store(self) -> str:
        array, values = self.rng.choice(self.scope.arrays), self.values
        return f"{array.name}[{values.index(array.length)}] = {values.varying(array.type, 2)};"

    def place_store(self) -> str:
        place = self.rng.choice(self.scope.places)
        elements = ", ".join(self.values.varying(place.type) for _ in range(place.length))
        return f"{place.text} = {{{{{elements}}}}};"

    def atomic(self) -> str:
        region = self.rng.randrange(len(self.scope.atomics))
        name, type = self.scope.atomics[region]
        index = self.values.index(self.rng.pick(1, 4, 100))
        return (
            f"{name}(REGION(kAtomics + {region}, {type}) + {index}, {self.values.any_shape(type)});"
        )

    def float_statement(self) -> str:
        rng, variable = self.rng, self.rng.choice(self.scope.floats)
        if self.scope.in_kernel and rng.chance(0.2):
            return f"REGION(kFloats, float)[gid + p.threads * {rng.randrange(3, 20)}] = {variable};"
        return f"{variable} = {self.values.real(rng.pick(1, 1, 2))};"

    def multi_word(self) -> str:
        text, results = self.rng.pick(carry_chain, carry_chain, wide_operation)(self.values)
        return f"{text}\n{self.absorb(*results)}"

    def call(self) -> str:
        """The callee gets a pointer to local, global or shared memory."""
        rng, values, names = self.rng, self.values, self.scope.functions
        table = self.scope.function_table
        callee = rng.one_of(
            (4, lambda: rng.choice(names)),
            (
                self.scope.pointers,
                lambda: f"({values.condition()} ? {rng.choice(names)} : {rng.choice(names)})",
            ),
            (1.5 * bool(table), lambda: f"{table}[{values.varying(U32, 0)} % {len(names)}]"),
        )
        cells = ["&cell", "&cell", "REGION(kCells, u32) + gid", "sharedCells + tid"]
        cell = rng.choice(cells) if self.scope.in_kernel else "cell"
        a, b, c, d, e, depth = (values.varying(type, 0) for type in (U8, U64, S16, S16, U32, U32))
        return braces(
            f"Record x = {{{a}, {b}, {{{c}, 2, {d}}}, {e}}};",
            f"x = {callee}(x, {cell}, in, p, {depth} & 3);",
            self.absorb("x.a", "x.b", f"x.c[{values.index(3)}]", "x.d"),
        )

    def several(self, count: int, depth: int, jumps: Jumps) -> str:
        return "\n".join(self.statement(depth, jumps) for _ in range(count))

    def block(self, depth: int, jumps: Jumps) -> str:
        return braces(self.several(self.rng.pick(1, 1, 2, 3), depth, jumps))

    def statement(self, depth: int, jumps: Jumps) -> str:
        if depth <= 0 or not self.rng.chance(self.scope.kind.nesting):
            return self.jump(jumps) if jumps and self.rng.chance(0.22) else self.simple()
        forms = [
            *[self.branch] * 5,
            *[self.counted_loop] * 4,
            *[self.list_walk] * 2,
            *[self.switch, self.labelled_block],
        ]
        if self.scope.independent or not self.scope.kind.collectives:
            forms.append(self.tangled_loop)
        return self.rng.choice(forms)(depth - 1, jumps)

    def jump(self, jumps: Jumps) -> str:
        condition = f"{self.values.lane_condition()} && {self.values.condition()}"
        before = self.simple() if self.rng.chance(0.4) else ""
        return f"if ({condition}) {braces(before, self.rng.choice(jumps))}"

    def branch(self, depth: int, jumps: Jumps) -> str:
        text = f"if {self.values.condition()} {self.block(depth, jumps)}"
        return f"{text} else {self.block(depth, jumps)}" if self.rng.chance(0.5) else text

    def counted_loop(self, depth: int, jumps: Jumps) -> str:
        counter, count = self.scope.temporary(), self.scope.temporary()
        head = f"{count} = {self.values.trip_count()};\n{self.rng.pick('', ROLLED, ROLLED)}"
        self.scope.counters.append(counter)
        body = self.block(depth, [*jumps, *["break;", "continue;"] * 2])
        self.scope.counters.pop()
        return f"{head}for ({counter} = 0; {counter} < {count}; ++{counter}) {body}"

    def list_walk(self, depth: int, jumps: Jumps) -> str:
        """A loop over a range of the input, as in a sparse matrix's row."""
        rng, scope, values = self.rng, self.scope, self.values
        at, end = scope.temporary(S32), scope.temporary(S32)
        index = rng.pick(at, f"{scope.input_as('u8')}[{at}]")
        visit = self.absorb(f"{scope.input_as(rng.integer_type())}[{index}]")
        more = self.several(rng.pick(0, 1, 1, 2), min(depth, 1), [*jumps, "break;", "continue;"])
        return (
            f"{at} = {scope.input_as('u16')}[{values.index(INPUT_LENGTH)}] & 1023;\n"
            f"{end} = {at} + {values.varying(U32)} % {rng.pick(4, 9, 20)};\n"
            f"{rng.pick('', ROLLED)}for (; {at} < {end}; ++{at}) {braces(visit, more)}"
        )

    def switch(self, depth: int, jumps: Jumps) -> str:
        rng, ends = self.rng, ("break;", "break;", "")
        cases = [
            f"case {value}: {braces(self.statement(depth - 1, jumps))} {rng.choice(ends)}"
            for value in rng.sample(range(11), rng.pick(2, 4, 8))
        ]
        default = f"default: {braces(self.simple())}"
        return f"switch ({self.values.any_shape(U32)} % 11) {braces(*cases, default)}"

    def labelled_block(self, depth: int, jumps: Jumps) -> str:
        label = self.scope.label()
        return f"{braces(self.several(3, depth, [*jumps, *[f'goto {label};'] * 2]))}\n{label}:;"

    def tangled_loop(self, depth: int, jumps: Jumps) -> str:
        """A loop with three entries. Each way back spends some of its fuel."""
        values, fuel = self.values, self.scope.temporary()
        a, b, c = (self.scope.label() for _ in range(3))
        lines = [
            f"{fuel} = {values.varying(U32, 0)} & 11;",
            f"if {values.condition()} goto {b};",
            f"if {values.condition()} goto {c};",
            f"{a}: {braces(self.statement(depth - 1, jumps))}",
            f"{b}: {braces(self.statement(depth - 1, jumps))}",
            f"if ({fuel} & 8) {{ {fuel} -= 8; goto {a}; }}",
            f"{c}: {braces(self.simple())}",
            f"if ({fuel} & 3) {{ --{fuel}; if {values.condition()} goto {a}; goto {b}; }}",
        ]
        return "\n".join(lines)
