"""Code that the lanes of a mask run together, and in which every collective is well defined.

A `Group` names the variable that holds the mask. Every lane of the mask that has not exited runs
the group's code. Before lanes part, a ballot tells each side which lanes it has.

From sm_70, threads are *independent*: the lanes of a mask may come to a collective by different
paths, and the mask may name lanes that have exited. Before it, the lanes of the mask must be the
active ones. Masks are then exact, and no collective follows a branch that some lanes jump out of,
or a loop with several entries, since ptxas does not reconverge the warp after those.
"""

from dataclasses import dataclass, field

from tests.generated.rng import S32, U8, U16, U32, U64
from tests.generated.statements import ROLLED, Statements, braces

REDUCTIONS = ("reduceAdd", "reduceXor", "reduceOr", "reduceMin", "reduceMax")
TILES = ("0xffffu << (lane & 16)", "0xfu << (lane & 28)", "0x55555555u << (lane & 1)", "1u << lane")


@dataclass(frozen=True)
class Jump:
    statement: str
    loop_mask: str = ""  # That of a loop which it leaves, and whose next turn must not wait.


@dataclass
class Group:
    mask: str
    # Ways out that skip the rest of the group's code, and no other collective of those who stay.
    jumps: list[Jump] = field(default_factory=list)
    is_loop_body: bool = False


class Collectives:
    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.values = statements.values
        self.scope = statements.scope
        self.rng = statements.rng
        self.independent = self.scope.independent
        self.masks_may_be_stale = self.independent and self.scope.kind.exits

    def steps(self, group: Group, depth: int, count: int = 0) -> str:
        count = count or self.rng.pick(1, 2, 2, 3)
        return "\n".join(self.step(group, depth, at == count - 1) for at in range(count))

    def step(self, group: Group, depth: int, last: bool = False) -> str:
        # What comes last may jump as its group does, since no collective follows it there.
        outward = group.jumps if last and not group.is_loop_body else []
        nests, jumps = depth > 0, self.scope.kind.jumps
        return self.rng.one_of(
            (2, self.alone),
            (5, lambda: self.collective(group.mask)),
            (2 * bool(self.scope.warp_functions), lambda: self.call(group.mask)),
            (self.independent, lambda: self.from_two_places(group.mask)),
            (2 * nests, lambda: self.branch(group.mask, depth - 1, outward)),
            (nests * (1 + jumps / 2), lambda: self.loop(group.mask, depth - 1, outward)),
            (nests * jumps / 2, lambda: self.labelled_block(group.mask, depth - 1, outward)),
            (nests * self.independent, lambda: self.partition(group.mask, depth - 1, outward)),
            (bool(group.jumps) * (1 + jumps), lambda: self.leave(group, depth - 1)),
        )

    def alone(self) -> str:
        """Divergent code, from which a thread may exit without telling the others."""
        if not (self.masks_may_be_stale and self.scope.in_kernel):
            return self.statements.statement(1, [])
        if self.rng.chance(0.4):
            return self.statements.jump([self.kernel_return()])
        return self.statements.statement(2, [self.kernel_return()])

    def kernel_return(self) -> str:
        result = f"REGION(kDigests, u64)[gid] = {self.rng.choice(self.scope.varying)};"
        return f"{{ {result} return; }}" if self.rng.chance(0.7) else "return;"

    def collective(self, mask: str) -> str:
        rng, values, absorb = self.rng, self.values, self.statements.absorb
        vote = rng.pick("__ballot_sync", "__ballot_sync", "__any_sync", "__all_sync")

        def match() -> str:
            key = f"{values.any_shape(rng.pick(U32, U64))} & {rng.pick(1, 3, 0x100000001)}"
            if rng.chance(0.7):
                return absorb(f"__match_any_sync({mask}, {key})")
            same, lanes = self.scope.temporary(S32), self.scope.temporary()
            return f"{lanes} = __match_all_sync({mask}, {key}, &{same});\n{absorb(lanes, same)}"

        return rng.one_of(
            (5, lambda: self.shuffle(mask)),
            (3, lambda: absorb(f"{vote}({mask}, {values.lane_condition()})")),
            (1, lambda: absorb(f"{rng.choice(REDUCTIONS)}({mask}, {values.any_shape(U32)})")),
            (self.independent, match),
            (0.5, lambda: f"__syncwarp({mask});"),
            (self.scope.in_kernel, lambda: self.through_memory(mask)),
        )

    def present_lanes(self, mask: str) -> tuple[str, str]:
        """A statement, and a mask that then has no lane that has exited."""
        if not self.masks_may_be_stale:
            return "", mask
        present = self.scope.temporary()
        return f"{present} = __ballot_sync({mask}, 1);\n", present

    def shuffle(self, mask: str) -> str:
        """The value is used only if the lane that it is from took part."""
        rng, values, type = self.rng, self.values, self.rng.pick(U32, S32, U64)
        setup, present = self.present_lanes(mask)
        source, result = self.scope.temporary(), self.scope.temporary(type)
        width, n = rng.pick(32, 32, 16, 8, 4), rng.pick(1, 2, 3, 7, 16)
        chosen = f"(lane & ~{width - 1}) | ({values.any_shape(U32)} & {width - 1})"
        name, operands, lane = rng.pick(
            ("", f"{source}, {width}", chosen),
            ("", source, f"__ffs({present}) - 1"),
            ("_xor", f"{n}", f"lane ^ {n}"),
            ("_up", f"{n}, {width}", f"lane % {width} >= {n} ? lane - {n} : lane"),
            ("_down", f"{n}, {width}", f"lane % {width} + {n} < {width} ? lane + {n} : lane"),
        )
        return (
            f"{setup}{source} = {lane};\n"
            f"{result} = __shfl{name}_sync({mask}, {values.any_shape(type)}, {operands});\n"
            f"if ({present} >> {source} & 1) {self.statements.absorb(result)}"
        )

    def through_memory(self, mask: str) -> str:
        """Only __syncwarp orders these accesses."""
        setup, present = self.present_lanes(mask)
        lane = self.rng.pick(f"__ffs({present}) - 1", f"31 - __clz({present})")
        return (
            f"{setup}mailboxes[tid] = {self.values.varying(U32)};\n__syncwarp({mask});\n"
            f"{self.statements.absorb(f'mailboxes[tid - lane + {lane}]')}\n__syncwarp({mask});"
        )

    def call(self, mask: str, function: str = "") -> str:
        """The instances of a function have the same collectives, so their lanes can meet."""
        rng, values = self.rng, self.values
        function = function or rng.choice(self.scope.warp_functions)
        callee = f"{function}<0>"
        if self.scope.pointers and rng.chance(0.6):
            which = values.lane_condition() if self.independent else "p.any & 1"
            callee = f"({which} ? {function}<0> : {function}<1>)"
        depth = f"{values.varying(U32, 0)} % 3"
        return self.statements.absorb(f"{callee}({mask}, {values.varying(U64)}, in, p, {depth})")

    def from_two_places(self, mask: str) -> str:
        """Both sides of a branch take part in one collective."""
        rng, functions = self.rng, self.scope.warp_functions
        if functions and rng.chance(0.7):
            function = rng.choice(functions)
            first, second = self.call(mask, function), self.call(mask, function)
        else:
            first = second = self.collective(mask)
        simple = self.statements.simple
        sides = braces(simple(), first), braces(second, simple())
        return f"if {self.values.lane_condition()} {sides[0]} else {sides[1]}"

    def split(self, mask: str, condition: str) -> tuple[str, str, str]:
        """A statement, and the variables in which it leaves the condition and its ballot."""
        taken, lanes = self.scope.temporary(), self.scope.temporary()
        return f"{taken} = {condition};\n{lanes} = __ballot_sync({mask}, {taken});\n", taken, lanes

    def branch(self, mask: str, depth: int, outward: list[Jump]) -> str:
        setup, taken, lanes = self.split(mask, f"{self.values.lane_condition()} != 0")
        text = f"{setup}if ({taken}) {braces(self.steps(Group(lanes, outward), depth))}"
        if self.rng.chance(0.5):
            return text
        others = f"{lanes} = {mask} & ~{lanes};"
        return f"{text} else {braces(others, self.steps(Group(lanes, outward), depth))}"

    def partition(self, mask: str, depth: int, outward: list[Jump]) -> str:
        """Lanes with different masks run the same instructions."""
        rng, part = self.rng, self.scope.temporary()
        matched = f"__match_any_sync({mask}, {self.values.varying(U32)} & 3)"
        lanes = rng.pick(matched, f"{mask} & {rng.choice(TILES)}")
        return f"{part} = {lanes};\n{self.steps(Group(part, outward), depth)}"

    def loop(self, mask: str, depth: int, outward: list[Jump]) -> str:
        left, looping, turn = (self.scope.temporary() for _ in range(3))
        jumps = [Jump(text, looping) for text in ["break;", *(jump.statement for jump in outward)]]
        head = f"{left} = {self.values.trip_count()}, {looping} = {mask}"
        test = f"{looping} = __ballot_sync({looping}, {left} > 0), {left} > 0"
        body = self.steps(Group(turn, [*jumps, Jump("continue;")], is_loop_body=True), depth)
        pragma = self.rng.pick("", ROLLED)
        return f"{pragma}for ({head}; {test}; --{left}) {braces(f'{turn} = {looping};', body)}"

    def labelled_block(self, mask: str, depth: int, outward: list[Jump]) -> str:
        label, lanes = self.scope.label(), self.scope.temporary()
        group = Group(lanes, [Jump(f"goto {label};")])
        first = self.leave(group, depth)
        group.jumps += outward
        return f"{lanes} = {mask};\n{first}\n{self.steps(group, depth)}\n{label}:;"

    def leave(self, group: Group, depth: int) -> str:
        """Some lanes jump, perhaps from the middle of a branch that others take with them."""
        rng, values = self.rng, self.values
        jump = rng.choice(group.jumps)
        if not jump.loop_mask:
            # These lanes would not hear of a later change to the loop's mask.
            group.jumps = [other for other in group.jumps if not other.loop_mask]
        condition = f"{values.lane_condition()} && {values.lane_condition()}"
        text, leaves, leaving = self.split(group.mask, condition)
        departure = f"if ({leaves}) {jump.statement}"
        if self.independent and depth >= 0 and rng.chance(0.4):
            setup, taken, lanes = self.split(group.mask, f"{leaves} || {values.lane_condition()}")
            before, after = self.step(Group(lanes), 0), self.step(Group(lanes), 0)
            body = braces(before, departure, f"{lanes} &= ~{leaving};", after)
            departure = f"{setup}if ({taken}) {body}"
        masks = filter(None, (group.mask, jump.loop_mask))
        return text + departure + "".join(f"\n{mask} &= ~{leaving};" for mask in masks)

    def block_step(self, mask: str, depth: int) -> str:
        """A step that all threads of the block come to, none having exited."""
        rng, scope, values = self.rng, self.scope, self.values
        if not rng.chance(scope.kind.barriers):
            return self.step(Group(mask), depth)
        if depth > 0 and rng.chance(0.3):
            turn = scope.temporary()
            body = braces(*(self.block_step(mask, depth - 1) for _ in range(2)))
            return f"for ({turn} = 0; {turn} < p.small % 4; ++{turn}) {body}"
        type = rng.pick(U8, U16, U32, U32, U64)
        index = rng.pick("tid", "tid", "nt - 1 - tid", "(tid + p.small) % nt")
        store = f"(({type}*)shared)[{index}] = {values.varying(type, 2)};"
        counting = self.statements.absorb(f"__syncthreads_count({values.condition()})")
        scope.shared = type
        reads = self.statements.block(1, [])
        scope.shared = None
        return "\n".join(["__syncthreads();", store, rng.pick("__syncthreads();", counting), reads])
