"""The kinds of kernel. Each is the same grammar with other weights."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    variables: tuple[int, int] = (3, 5)  # The least and the most, as are the other pairs.
    arrays: tuple[int, int] = (0, 0)
    functions: tuple[int, int] = (0, 0)  # That are not inlined, and have no collectives.
    warp_functions: tuple[int, int] = (0, 0)  # That are not inlined, and take a mask.
    statements: tuple[int, int] = (3, 6)  # After the last collective.
    nesting: float = 0.5  # The chance that a statement holds others.
    loads: float = 0.15  # The chance that an operand is loaded.
    floats: float = 0.1  # The chance that there are floats.
    collectives: float = 0  # The chance that there are collectives.
    barriers: float = 0  # The chance that a step among them goes through shared memory.
    jumps: float = 1  # The weight of jumps among them.
    exits: bool = False  # Whether threads return between them.
    calls: float = 1  # The weight of calls among simple statements.
    # The chance that some calls go through pointers. It is low, since ptxas copies every function
    # whose address is taken into each kernel of the batch that has such a call.
    pointers: float = 0
    carries: float = 0.3  # That of multi-word arithmetic.
    lists: bool = False  # Whether the body is only walks over lists, which the JIT runs serially.


KINDS = {
    "general": Kind(arrays=(0, 2), functions=(0, 1), collectives=0.4, barriers=0.1),
    "flow": Kind(arrays=(0, 2), functions=(0, 1), statements=(2, 3), nesting=0.8),
    "address": Kind(nesting=0.3, loads=0.5),
    "lists": Kind(statements=(1, 2), loads=0.5, carries=0, lists=True),
    "float": Kind(floats=1),
    "calls": Kind(
        variables=(2, 3), arrays=(0, 1), functions=(2, 2), statements=(2, 3), calls=8, pointers=0.5
    ),
    "live": Kind(variables=(30, 45), nesting=0.3),
    "carries": Kind(nesting=0.25, floats=0, carries=30),
    "shared": Kind(statements=(0, 1), loads=0.5, collectives=1, barriers=0.6),
    "warp": Kind(arrays=(0, 1), functions=(0, 1), statements=(0, 1), collectives=1, barriers=0.1),
    "exits": Kind(statements=(0, 1), collectives=1, exits=True),
    "jumps": Kind(variables=(2, 3), statements=(0, 0), collectives=1, jumps=5),
    "callees": Kind(
        variables=(2, 3),
        warp_functions=(1, 2),
        statements=(0, 0),
        collectives=1,
        exits=True,
        pointers=0.2,
    ),
}

# Kernels take their kinds from this list in turn. Each `callees` kernel has an early return, a
# call and a partial mask.
MIXTURE = [*KINDS, "address", *["callees"] * 6]
