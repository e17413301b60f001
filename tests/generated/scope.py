"""The names that a function being written may use."""

from dataclasses import dataclass, field

from tests.generated.kinds import Kind
from tests.generated.rng import U32, Int, Rng


@dataclass(frozen=True)
class Variable:
    name: str
    type: Int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Array:
    name: str
    type: Int
    length: int


@dataclass(frozen=True)
class Place:
    """A vector in the output that only one thread touches."""

    text: str
    type: Int
    length: int


@dataclass
class Scope:
    rng: Rng
    kind: Kind
    volatile: bool  # Whether half of the loads are volatile, so that loops seem to poll.
    independent: bool  # Whether the code is for sm_70 and later: see collectives.py.
    in_kernel: bool
    pointers: bool  # Whether calls may go through them.
    functions: list[str]
    warp_functions: list[str]

    # The three lists tend to hold the JIT's three shapes. Divergent code may assign to any.
    varying: list[Variable] = field(default_factory=list)
    linear: list[Variable] = field(default_factory=list)
    uniform: list[Variable] = field(default_factory=list)
    floats: list[str] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)  # Of the loops around; only to be read.

    places: list[Place] = field(default_factory=list)
    atomics: list[tuple[str, Int]] = field(default_factory=list)  # For each region of them.
    function_table: str = ""
    shared: Int | None = None  # The type of what shared memory holds, while it may be read.

    temporaries: list[Variable] = field(default_factory=list)
    label_count: int = 0

    def temporary(self, type: Int = U32) -> str:
        """It is declared at the top of the function, so that a goto crosses no declaration."""
        self.temporaries.append(Variable(f"t{len(self.temporaries)}", type))
        return self.temporaries[-1].name

    def label(self) -> str:
        self.label_count += 1
        return f"label{self.label_count}"

    def input_as(self, type: object) -> str:
        volatile = "volatile " if self.volatile and self.rng.chance(0.5) else ""
        return f"((const {volatile}{type}*)in)"
