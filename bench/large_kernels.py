#!/usr/bin/env python3
"""Print a PTX kernel of some shape and size, or with no arguments the names of the shapes.

    bench/large_kernels.py switch 10000

The size is roughly its instructions. It takes a pointer to 1,024 words that it only reads, and one
to a word for each thread's result. Each line is one statement. tests/engines/test_large_kernels.py
evaluates these kernels, so an instruction that is new here needs a line there.
"""

import random
import sys
from collections.abc import Callable, Iterator

Lines = Iterator[str]
SHAPES: dict[str, Callable[[int], Lines]] = {}
FUNCTIONS: list[str] = []


def shape(write: Callable[[int], Lines]) -> Callable[[int], Lines]:
    SHAPES[write.__name__] = write
    return write


def stir(n: int, reg: str = "%s") -> str:
    return f"mad.lo.u32 {reg}, {reg}, {2 * n + 5}, %t"


def if_bit(n: int, label: str, reg: str = "%s") -> Lines:
    """About half of the threads jump."""
    yield f"and.b32 %x, {reg}, {1 << n % 9}; setp.ne.u32 %p, %x, 0; @%p bra {label}"


def if_thread(n: int, label: str) -> Lines:
    """One thread jumps at each of the first few, and then ever fewer do."""
    yield f"mul.lo.u32 %x, %t, %t; setp.eq.u32 %p, %x, {n}; @%p bra {label}"


def repeat(label: str) -> Lines:
    """Jumps until %c is spent."""
    yield f"sub.u32 %c, %c, 1; setp.gt.s32 %p, %c, 0; @%p bra {label}"


def load_values(count: int) -> Lines:
    for n in range(count):
        yield f"ld.global.u32 %v{n}, [%a+{n % 900 * 4}]"


def use_values(count: int) -> Lines:
    for n in range(count):
        yield f"mad.lo.u32 %s, %s, 7, %v{n}"


def define(name: str, *body: str) -> None:
    """A function from %q to %r."""
    head = f".func (.reg .u32 %r) {name}(.reg .u32 %q) {{; .reg .pred %p; .reg .u32 %x"
    FUNCTIONS.append("; ".join([head, *body, "ret; }"]))


def cases(count: int, body: Callable[[int], str]) -> Lines:
    yield f"mov.u32 %c, 3; AGAIN:; rem.u32 %x, %s, {count}"
    yield "TABLE: .branchtargets " + ", ".join(f"L{n}" for n in range(count))
    yield "brx.idx %x, TABLE"
    for n in range(count):
        yield f"L{n}:; {body(n)}; bra JOIN"
    yield f"JOIN:; {stir(1)}"
    yield from repeat("AGAIN")


@shape
def straight(size: int) -> Lines:
    yield from map(stir, range(size))


@shape
def gathers(size: int) -> Lines:
    for _ in range(size // 4):
        yield "and.b32 %x, %s, 511; mad.wide.u32 %b, %x, 4, %a; ld.global.u32 %x, [%b]"
        yield "mad.lo.u32 %s, %s, 3, %x"


@shape
def guards(size: int) -> Lines:
    for n in range(size // 10):
        yield f"and.b32 %x, %s, {1 << n % 9}; setp.ne.u32 %p, %x, 0"
        yield f"@%p ld.global.u32 %x, [%a+{n % 900 * 4}]; @%p add.u32 %s, %s, %x; {stir(n)}"
        yield from (f"@%p {stir(n + more)}" for more in range(5))


@shape
def ifs(size: int) -> Lines:
    for n in range(size // 4):
        yield from if_bit(n, f"L{n}")
        yield f"add.u32 %s, %s, {n}; L{n}:"


@shape
def returns(size: int) -> Lines:
    for n in range(size // 4):
        yield from if_thread(n, "END")
        yield stir(n)


@shape
def breaks(size: int) -> Lines:
    yield "mov.u32 %c, 2; AGAIN:"
    yield from returns(size)
    yield from repeat("AGAIN")


@shape
def loops(size: int) -> Lines:
    for n in range(size // 5):
        yield f"and.b32 %c, %s, 3; L{n}:; {stir(n)}"
        yield from repeat(f"L{n}")


@shape
def list_loops(size: int) -> Lines:
    """Each gets a scalar copy."""
    for n in range(size // 8):
        yield f"and.b32 %c, %s, 3; L{n}:"
        yield from gathers(4)
        yield from repeat(f"L{n}")


@shape
def delayed_loops(size: int) -> Lines:
    """It takes a round of each loop to show that its result varies."""
    for n in range(size // 8):
        yield f"mov.u32 %c, 2; mov.u32 %v0, {n}; mov.u32 %v1, 0; L{n}:"
        yield "mov.u32 %v1, %v0; add.u32 %v0, %v0, %s"
        yield from repeat(f"L{n}")
        yield "mov.u32 %s, %v1"


@shape
def barriers(size: int) -> Lines:
    for n in range(size // 2):
        yield f"{stir(n)}; bar.sync 0"


@shape
def nested_ifs(size: int) -> Lines:
    for n in range(size // 5):
        yield from if_thread(n, f"L{n}")
        yield stir(n)
    for n in reversed(range(size // 5)):
        yield f"L{n}:; {stir(n)}"


@shape
def nested_loops(size: int) -> Lines:
    """Each thread goes round once more at a few depths of its own."""
    depth = size // 8
    yield "mov.u32 %c, 2"
    for n in range(depth):
        yield f"L{n}:; {stir(n)}"
    for n in reversed(range(depth)):
        yield f"rem.u32 %x, %s, {depth}; setp.gt.u32 %p, %x, 1; @%p bra M{n}"
        yield from repeat(f"L{n}")
        yield f"M{n}:; {stir(n)}"


@shape
def ladder(size: int) -> Lines:
    """Each state leads to the one before it or the one after, so short loops nest deeply."""
    yield "mov.u32 %c, 40"
    for n in range(size // 7):
        yield f"L{n}:; {stir(n)}; and.b32 %x, %s, 48; setp.eq.u32 %p, %x, 0; @%p bra L{n + 1}"
        yield from repeat(f"L{max(n - 1, 0)}")
    yield f"L{size // 7}:"


@shape
def switch(size: int) -> Lines:
    yield from cases(size // 2, stir)


@shape
def gotos(size: int) -> Lines:
    states, dice = size // 7, random.Random(7)
    yield "mov.u32 %c, 40"
    for n in range(states):
        yield f"L{n}:; {stir(n)}; sub.u32 %c, %c, 1; setp.eq.u32 %p, %c, 0; @%p bra END"
        yield from if_bit(n, f"L{dice.randrange(states)}")


@shape
def live(size: int) -> Lines:
    yield from load_values(size // 2)
    yield "st.global.u32 [%out], %s"
    yield from use_values(size // 2)


@shape
def rotate(size: int) -> Lines:
    """A shift register, whose values start uniform and vary one after another."""
    count = size // 3
    yield from (f"mov.u32 %v{n}, {n}" for n in range(count))
    yield "mov.u32 %c, 3; AGAIN:; add.u32 %x, %v0, %s"
    yield from (f"mov.u32 %v{n}, %v{n + 1}" for n in range(count - 1))
    yield f"mov.u32 %v{count - 1}, %x"
    yield from repeat("AGAIN")
    yield from use_values(count)


@shape
def rotate_breaks(size: int) -> Lines:
    """The same the other way, with a branch on each value."""
    count = size // 4
    yield from (f"mov.u32 %v{n}, 0" for n in range(count))
    yield "mov.u32 %c, 5; AGAIN:"
    for n in reversed(range(1, count)):
        yield f"setp.eq.u32 %p, %v{n}, {n}; @%p bra L{n}; mov.u32 %v{n}, %v{n - 1}"
    yield f"mov.u32 %v0, %t; {stir(1)}"
    yield from repeat("AGAIN")
    for n in range(1, count):
        yield f"L{n}:; {stir(n)}"


@shape
def live_ifs(size: int) -> Lines:
    yield from load_values(size // 6)
    for n in range(size // 6):
        yield from if_bit(n, f"L{n}", f"%v{n}")
        yield f"{stir(n, f'%v{n}')}; L{n}:"
    yield from use_values(size // 6)


@shape
def live_loops(size: int) -> Lines:
    yield from load_values(size // 7)
    for n in range(size // 7):
        yield f"and.b32 %c, %v{n}, 3; L{n}:; {stir(n, f'%v{n}')}"
        yield from repeat(f"L{n}")
    yield from use_values(size // 7)


@shape
def live_barriers(size: int) -> Lines:
    yield from load_values(size // 4)
    yield from barriers(size // 2)
    yield from use_values(size // 4)


@shape
def live_nested_ifs(size: int) -> Lines:
    """Every join has a new value of every register that is written further in."""
    count = size // 7
    yield from load_values(count)
    for n in range(count):
        yield from if_thread(n, f"L{n}")
        yield stir(n, f"%v{n}")
    for n in reversed(range(count)):
        yield f"L{n}:; {stir(n)}"
    yield from use_values(count)


@shape
def live_breaks(size: int) -> Lines:
    """Every way out of a loop has other values of its registers, predicates among them."""
    count = size // 13
    yield from load_values(count)
    yield from (f"mad.wide.u32 %w{n}, %t, {n}, 1; setp.eq.u32 %q{n}, %t, 1" for n in range(count))
    yield "mov.u32 %c, 2; AGAIN:"
    for n in range(count):
        yield from if_thread(n, "OUT")
        yield f"{stir(n, f'%v{n}')}; setp.gt.s32 %q{n}, %v{n}, 0"
        yield f"mad.wide.u32 %w{n}, %v{n}, 77, %w{n}"
    yield from repeat("AGAIN")
    yield "OUT:"
    for n in range(count):
        yield f"shr.u64 %b, %w{n}, 16; cvt.u32.u64 %x, %b; @%q{n} add.u32 %s, %s, %x"
    yield from use_values(count)


@shape
def live_switch(size: int) -> Lines:
    yield from load_values(size // 4)
    yield from cases(size // 4, lambda n: stir(n, f"%v{n}"))
    yield from use_values(size // 4)


@shape
def chain(size: int) -> Lines:
    """Each function calls the next."""
    define("f0", "mov.u32 %r, %q")
    for n in range(1, size // 4):
        define(f"f{n}", f"mad.lo.u32 %x, %q, 3, {n}; call (%r), f{n - 1}, (%x); xor.b32 %r, %r, 9")
    yield f"call (%s), f{size // 4 - 1}, (%s)"


@shape
def dag(size: int) -> Lines:
    """Each calls the next from one of two places, so inlining all would be exponential."""
    define("f0", "mov.u32 %r, %q")
    for n in range(1, size // 10):
        call = f"add.u32 %x, %q, {n}; call (%r), f{n - 1}, (%x)"
        first, second = f"{call}; add.u32 %r, %r, 3; ret", f"{call}; xor.b32 %r, %r, 6"
        define(f"f{n}", *if_bit(n, "OTHER", "%q"), first, "OTHER:", second)
    yield f"call (%s), f{size // 10 - 1}, (%s)"


@shape
def repeated_calls(size: int) -> Lines:
    """Each calls the next twice in a row, and so each that is not inlined is a loop."""
    define("f0", "mov.u32 %r, %q")
    for n in range(1, size // 9):
        call = f"call (%r), f{n - 1}, (%x)"
        leaves = "add.u32 %r, %q, 1; setp.gt.u32 %p, %q, 8; @%p ret"
        define(f"f{n}", leaves, "add.u32 %x, %q, 2", call, "add.u32 %x, %r, %q", call)
    yield f"and.b32 %s, %s, 7; call (%s), f{size // 9 - 1}, (%s)"


@shape
def call_sites(size: int) -> Lines:
    """One recursive function, which cannot be inlined, is called while many values are live."""
    again = "sub.u32 %x, %q, 1; call (%r), f, (%x); mad.lo.u32 %r, %r, 5, %q"
    define("f", "mov.u32 %r, 1; setp.eq.u32 %p, %q, 0; @%p ret", again)
    yield from load_values(size // 6)
    for n in range(size // 6):
        yield f"and.b32 %x, %s, 3; setp.eq.u32 %p, %t, {n}; @%p call (%v{n}), f, (%x); {stir(n)}"
    yield from use_values(size // 6)


def kernel(name: str, size: int) -> str:
    body = list(SHAPES[name](size))
    statements = [
        *FUNCTIONS,
        ".visible .entry k(.param .u64 words, .param .u64 results) {",
        f".reg .u32 %s, %t, %x, %c, %v<{size}>; .reg .u64 %a, %b, %out, %w<{size}>",
        f".reg .pred %p, %q<{size}>; mov.u32 %t, %tid.x",
        "ld.param.u64 %a, [words]; mad.wide.u32 %a, %t, 4, %a; ld.global.u32 %s, [%a]",
        "ld.param.u64 %out, [results]; mad.wide.u32 %out, %t, 4, %out",
        *body,
        "END:; st.global.u32 [%out], %s; ret; }",
    ]
    lines = (
        line if line[-1] in ":{}" else line + ";" for line in "; ".join(statements).split("; ")
    )
    return "\n".join([".version 8.0", ".target sm_75", ".address_size 64", *lines])


if __name__ == "__main__":
    print(kernel(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else "\n".join(SHAPES))
