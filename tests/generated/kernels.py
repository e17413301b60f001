"""Whole kernels, with the functions that they call and the launches that test them."""

from dataclasses import dataclass

from tests.generated.collectives import Collectives, Group, Jump
from tests.generated.expressions import Expressions
from tests.generated.kinds import KINDS
from tests.generated.rng import S8, S16, S32, S64, U8, U16, U32, U64, Rng
from tests.generated.scope import Array, Place, Scope, Variable
from tests.generated.statements import Statements, braces

ATOMICS = ("Add", "Add", "Xor", "Min", "Max", "Or", "And")
ODD_BLOCKS = (
    *((x, 1, 1) for x in (1, 3, 8, 12, 16, 17, 24, 32, 33, 64, 96, 100, 128)),
    *((5, 7, 3), (8, 8, 1), (8, 3, 1), (8, 2, 3), (16, 3, 1), (16, 4, 2), (4, 4, 4), (32, 3, 1)),
    *(
        (2, 17, 1),
        (1, 40, 1),
        (1, 1, 33),
        (24, 4, 1),
        (48, 2, 1),
        (64, 2, 1),
        (8, 1, 5),
        (16, 1, 3),
    ),
)
USUAL_BLOCKS = (*((x, 1, 1) for x in (32, 32, 32, 64, 64, 256)), (8, 4, 1), (16, 16, 1))


@dataclass(frozen=True)
class Recipe:
    """All that decides a kernel's text."""

    seed: int
    number: int
    kind: str
    independent: bool  # See collectives.py.
    volatile: bool


class Function:
    """The parts of one function or kernel."""

    def __init__(self, scope: Scope, variables: int, arrays: int) -> None:
        self.scope, self.rng = scope, scope.rng
        self.values = Expressions(scope)
        self.statements = Statements(self.values)
        self.collectives = Collectives(self.statements)
        self.declarations = ["THREAD_NUMBERS"]
        self.declare_integers(variables)
        self.declare_floats(3 if self.rng.chance(scope.kind.floats) else 0)
        self.declare_arrays(arrays)

    def declare_integers(self, count: int) -> None:
        rng, scope, values = self.rng, self.scope, self.values
        shaped = 2 if scope.in_kernel else 1
        for prefix, variables, types, value in [
            ("u", scope.uniform, rng.choices((U32, S32, U64), k=shaped), values.uniform),
            ("l", scope.linear, rng.choices((U32, S32) * 2 + (U64, S64), k=shaped), values.linear),
            ("v", scope.varying, [rng.integer_type() for _ in range(count)], values.varying),
        ]:
            for number, type in enumerate(types):
                self.declarations.append(f"{type} {prefix}{number} = {value(type)};")
                variables.append(Variable(f"{prefix}{number}", type))

    def declare_floats(self, count: int) -> None:
        names = [f"f{number}" for number in range(count)]
        self.declarations += [f"float {name} = {self.values.real(0)};" for name in names]
        self.scope.floats = names

    def declare_arrays(self, count: int) -> None:
        for number in range(count):
            name, type = f"a{number}", self.rng.integer_type()
            length = self.rng.pick(3, 5, 8, 16, 37)
            self.declarations.append(f"{type} {name}[{length}];")
            self.declarations.append(
                f"for (u32 i = 0; i < {length}; ++i) {name}[i] = i * 77 + tid;"
            )
            self.scope.arrays.append(Array(name, type, length))

    def digest(self) -> str:
        """Leaves a hash of all variables in `digest`."""
        scope = self.scope
        terms = [
            *(variable.name for variable in scope.varying + scope.linear + scope.uniform),
            *(f"bitsOf({name})" for name in scope.floats),
            *(f"{array.name}[{self.values.index(array.length)}]" for array in scope.arrays),
        ]
        return "\n".join(["u64 digest = 0;", *(f"digest = digest * 1000003 + {t};" for t in terms)])

    def text(self, head: str, *body: str) -> str:
        temporaries = " ".join(f"{each.type} {each} = 0;" for each in self.scope.temporaries)
        return f"{head} {braces(*self.declarations, temporaries, *body)}\n"


class KernelWriter:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.name = f"k{recipe.number}"
        self.kind = KINDS[recipe.kind]
        self.rng = Rng(f"{recipe.seed} {recipe.number}")
        self.pointers = self.rng.chance(self.kind.pointers)
        self.functions: list[str] = []
        self.warp_functions: list[str] = []

    def start(self, in_kernel: bool, arrays: bool = True) -> Function:
        rng, kind, recipe = self.rng, self.kind, self.recipe
        scope = Scope(
            rng,
            kind,
            recipe.volatile,
            recipe.independent,
            in_kernel,
            self.pointers,
            self.functions,
            self.warp_functions,
        )
        variables = rng.randint(*kind.variables) if in_kernel else 2
        return Function(scope, variables, rng.randint(*kind.arrays) * arrays)

    def plain_function(self) -> str:
        """It takes and returns a structure, writes through a pointer, and may be recursive."""
        name = f"{self.name}_function{len(self.functions)}"
        function = self.start(in_kernel=False)
        body = ["v0 = record.b; v1 = record.d + *cell;"]
        body.append(function.statements.several(2, 1, ["return record;"]))
        if self.rng.chance(0.5):
            cell = self.rng.pick("cell", "&record.d")
            again = f"record.d += v1; record = {name}(record, {cell}, in, p, depth - 1);"
            after = function.statements.assignment()
            body.append(f"if (depth > 0 && {function.values.condition()}) {braces(again, after)}")
        body.append(function.digest())
        body.append("record.b += digest; record.c[digest % 3] ^= 5; *cell += digest;")
        self.functions.append(name)
        head = (
            f"CALLED Record {name}(Record record, u32* cell, const u8* in, Parameters p, u32 depth)"
        )
        return function.text(head, *body, "return record;")

    def warp_function(self) -> str:
        """The lanes of `mask` call it together. Some of them may return early, or recurse."""
        name = f"{self.name}_warp{len(self.warp_functions)}"
        function = self.start(in_kernel=False, arrays=False)
        collectives, absorb = function.collectives, function.statements.absorb
        body = [absorb("x"), collectives.collective("mask")]
        if self.rng.chance(0.25):
            condition = f"depth > 0 && {function.values.lane_condition()}"
            setup, taken, lanes = collectives.split("mask", condition)
            again = absorb(f"{name}<kInstance>({lanes}, v0, in, p, depth - 1)")
            body.append(f"{setup}if ({taken}) {again}")
        group = Group("mask", [Jump("return (u64)v0 * 5 + v1;")])
        body.append(collectives.steps(group, 1, self.rng.pick(1, 1, 2)))
        body.append(function.digest())
        self.warp_functions.append(name)
        parameters = "u32 mask, u64 x, const u8* in, Parameters p, u32 depth"
        head = f"template <int kInstance>\nCALLED u64 {name}({parameters})"
        return function.text(head, *body, "return digest + kInstance;")

    def place(self, region: int) -> Place:
        rng = self.rng
        type = rng.pick(U8, S8, U16, S16, U32, U32, S32, U64)
        length = rng.pick(1, 1, 1, 2, 2 if type == U64 else 4)
        stride, offset = rng.pick(1, 1, 1, 2, 3, 5), rng.randrange(9)
        index = rng.pick(
            f"gid * {stride} + {offset}",
            f"(s32)gid * {stride} + {offset}",
            f"(u64)gid * {stride} + p.small % 9",
            f"(p.threads - 1 - gid) * {stride} + {offset}",
            f"(gid * {stride | 1} + p.any) & (p.powerOfTwo - 1)",
            f"gid ^ {rng.pick(1, 5, 16, 32)}",
            "(gid + p.small) % p.threads",
            "tid * (p.threads / nt) + bid",
            "(s64)p.threads - (s32)gid",
            "gid + (gid >> 4)",
            "gid < p.small ? gid : gid + 3",
        )
        return Place(
            f"REGION(kPrivate + {region}, Vector<{type}, {length}>)[{index}]", type, length
        )

    def collective_part(self, collectives: Collectives) -> list[str]:
        rng, kind = self.rng, self.kind
        if not rng.chance(kind.collectives):
            return []
        if kind.barriers:
            return [collectives.block_step("warp", 2) for _ in range(rng.randint(2, 4))]
        group = Group("warp", [Jump(collectives.kernel_return())] if kind.exits else [])
        if not self.warp_functions:
            return [collectives.steps(group, 2, rng.randint(3, 4))]
        setup, taken, lanes = collectives.split(
            "warp", f"{collectives.values.lane_condition()} != 0"
        )
        steps = [
            collectives.leave(group, 0),
            f"{setup}if ({taken}) {collectives.call(lanes, self.warp_functions[-1])}",
            collectives.step(group, 1),
        ]
        rng.shuffle(steps)
        return [*steps, collectives.step(group, 1, last=True)]

    def private_part(self, statements: Statements) -> list[str]:
        count, jumps = self.rng.randint(*self.kind.statements), ["goto done;", "return;"]
        if self.kind.lists:
            return [
                f"{statements.list_walk(1, jumps)}\n{statements.simple()}" for _ in range(count)
            ]
        return [statements.several(count, 2 + (self.kind.nesting > 0.5), jumps)]

    def kernel(self) -> str:
        rng, table = self.rng, ""
        function = self.start(in_kernel=True)
        scope = function.scope
        scope.places = [self.place(region) for region in range(5)]
        for _ in range(0 if self.kind.lists else 2):
            scope.atomics.append((f"atomic{rng.choice(ATOMICS)}", rng.pick(U32, S32, U64)))
        function.declarations += [
            "__shared__ u64 shared[1024];",
            "__shared__ u32 sharedCells[1024], mailboxes[1024];",
            "u32 cell = 1, warp = WHOLE_WARP;",
        ]
        if self.functions:
            function.declarations.append("sharedCells[tid] = gid;")
        if self.functions and self.pointers:
            scope.function_table = f"{self.name}_functions"
            pointer, names = f"decltype(&{self.functions[0]})", ", ".join(self.functions)
            table = f"__device__ {pointer} {scope.function_table}[] = {{{names}}};\n"
        body = [
            *self.collective_part(function.collectives),
            *self.private_part(function.statements),
            "done:;",
            function.digest(),
            "REGION(kDigests, u64)[gid] = digest + cell;",
            *(
                f"REGION(kFloats, float)[gid + p.threads * {number}] = {name};"
                for number, name in enumerate(scope.floats)
            ),
        ]
        restrict = rng.pick("", "__restrict__ ")
        head = f"KERNEL {self.name}(const u8* {restrict}in, u8* out, Parameters p)"
        return table + function.text(head, *body)

    def text(self) -> str:
        rng, kind = self.rng, self.kind
        parts = [
            f"// {self.name}: {self.recipe.kind}\n",
            *(self.plain_function() for _ in range(rng.randint(*kind.functions))),
            *(self.warp_function() for _ in range(rng.randint(*kind.warp_functions))),
        ]
        return "".join(parts) + self.kernel()


def launches(seed: int, number: int, count: int) -> list[str]:
    """Lines as support/launches.h reads them."""
    rng, lines = Rng(f"{seed} {number} launches"), []
    usual = (1024, 1, 1) if rng.chance(0.05) else rng.choice(USUAL_BLOCKS)
    for x, y, z in [usual, *rng.sample(ODD_BLOCKS, count - 1)]:
        columns, rows = rng.pick((1, 1), (2, 1), (3, 1), (2, 2)) if x * y < 256 else (1, 1)
        lines.append(f"{number} {columns} {rows} {x} {y} {z} {rng.getrandbits(30)}")
    return lines
