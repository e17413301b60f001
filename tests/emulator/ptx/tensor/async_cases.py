"""mbarrier objects, and the copies and reductions that signal them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from tests.emulator.ptx.tensor.case import WARP, Bits, Case
from tests.emulator.ptx.tensor.matrix_cases import FLOATS, MIXES, bits_of, random_float

COMPLETE = "mbarrier::complete_tx::bytes"

# Steps on one barrier. `B` is its address and `T` the latest token.
SCRIPTS = {
    "phases": "init B, 3; arrive T, B; arrive T, B; arrive T, B; arrive T, B, 2; arrive T, B;"
    "arrive T, B, 3; arrive _, B",
    "limits": "init B, 1048575; arrive T, B, 1048574; arrive T, B; inval B; init B, 1; arrive T, B",
    "drops": "init B, 7; arrive_drop T, B; arrive_drop T, B, 2; arrive T, B, 4; arrive T, B, 3;"
    "arrive_drop T, B; arrive_drop.expect_tx T, B, 32; arrive T, B, 2; complete_tx B, 32",
    "last drop": "init B, 1; arrive_drop T, B",
    "noComplete": "init B, 9; arrive.noComplete T, B, 2; pending_count; arrive.noComplete T, B, 1;"
    "pending_count; arrive_drop.noComplete T, B, 3; pending_count; arrive T, B, 3;"
    "arrive.noComplete T, B, 5; pending_count",
    "transactions": "init B, 2; expect_tx B, 100; arrive.expect_tx T, B, 28; arrive T, B;"
    "complete_tx B, 64; complete_tx B, 64; expect_tx B, 1048575; complete_tx B, 1048575;"
    "arrive.expect_tx T, B, 0; arrive.expect_tx T, B, 0",
    "early bytes": "init B, 1; complete_tx B, 48; arrive.expect_tx T, B, 48; complete_tx B, 16;"
    "arrive T, B; expect_tx B, 16; complete_tx B, 1048575",
}  # fmt: skip


def barrier_script(name: str, script: str, generic: bool) -> Case:
    """After each step: the token's high word (the low one is noise), and what each wait says."""
    space, address = ("", "[%q1]") if generic else (".shared", "[barrier]")
    lines = [".shared .b64 barrier; cvta.shared.u64 %q1, barrier; mov.b64 %q0, 0; mov.b32 %r0, 0;"]
    steps = [step.split(maxsplit=1) for step in script.split(";")]
    for index, (verb, *operands) in enumerate(steps):
        if verb == "pending_count":
            lines.append("mbarrier.pending_count.b64 %r0, %q0;")
        else:
            filled = operands[0].replace("B", address).replace("T", "%q0")
            lines.append(f"mbarrier.{verb}{space}.b64 {filled};")
        if verb == "inval":
            continue
        slot = 16 * index
        lines.append(f"mov.b64 {{%r2, %r3}}, %q0; st.global.v2.b32 [%own+{slot}], {{%r3, %r0}};")
        waits = [("test_wait", "%q0"), ("try_wait", "%q0, 10"), ("test_wait.parity", "0"),
                 ("try_wait.parity", "1, 10")]  # fmt: skip
        for i, (wait, operand) in enumerate(waits):
            lines.append(f"mbarrier.{wait}{space}.b64 %p0, {address}, {operand};")
            lines.append(f"selp.b32 %r1, 1, 0, %p0; st.global.b8 [%own+{slot + 8 + i}], %r1;")
    label = f"mbarrier/{name.replace(' ', '_')}{'/generic' if generic else ''}"
    return Case(label, "\n".join(lines), bytes(16 * len(steps)), 1)


def wait_for(barrier: str) -> str:
    opcode = "mbarrier.try_wait.parity.acquire.cluster.shared.b64"
    return f"wait: {opcode} %p0, [{barrier}], 0; @!%p0 bra wait;"


def staged(name: str, middle: str, data: bytes | None = None, blocks: int = 1) -> Case:
    """A thread's share is two 16-byte slots, which pass through two tiles of shared memory.

    %r10 and %r11 are its slots in the tiles, %p1 holds in a block's first thread, and the barrier
    expects one arrival. In a cluster, %r12 and %r13 are the next block's `first` and barrier.
    """
    sync = "barrier.cluster.arrive; barrier.cluster.wait;" if blocks > 1 else "bar.sync 0;"
    remote = f"""mov.u32 %r9, %cluster_ctarank; add.u32 %r9, %r9, 1; rem.u32 %r9, %r9, {blocks};
mov.u32 %r12, first; mapa.shared::cluster.u32 %r12, %r12, %r9;
mov.u32 %r13, barrier; mapa.shared::cluster.u32 %r13, %r13, %r9;"""
    body = f""".shared .align 16 .b8 first[{16 * WARP}], second[{16 * WARP}]; .shared .b64 barrier;
mov.u32 %r8, %tid.x; setp.eq.u32 %p1, %r8, 0; shl.b32 %r8, %r8, 4;
mov.u32 %r10, first; add.u32 %r10, %r10, %r8; mov.u32 %r11, second; add.u32 %r11, %r11, %r8;
ld.global.v2.b64 {{%q0, %q1}}, [%own]; st.shared.v2.b64 [%r10], {{%q0, %q1}};
ld.global.v2.b64 {{%q0, %q1}}, [%own+16]; st.shared.v2.b64 [%r11], {{%q0, %q1}};
ld.global.v4.b32 {{%r0, %r1, %r2, %r3}}, [%own+16];
@%p1 mbarrier.init.shared.b64 [barrier], 1;
{remote if blocks > 1 else ""}
fence.proxy.async; {sync}
{middle}
{sync}
ld.shared.v2.b64 {{%q0, %q1}}, [%r10]; st.global.v2.b64 [%own], {{%q0, %q1}};"""
    return Case(name, body, data or Bits(name).data(32 * WARP * blocks), WARP, blocks)


def received(size: int) -> str:
    expect = f"@%p1 mbarrier.arrive.expect_tx.shared.b64 _, [barrier], {size};"
    return f"{expect}\n{wait_for('barrier')}"


def copies() -> Iterator[Case]:
    for cache, size in ("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16):
        opcode = f"cp.async.{cache}.shared.global"
        prepare = f"rem.u32 %r4, %thread, {size + 1}; setp.lt.u32 %p2, %r4, 2;"
        for label, extra in (
            ("whole", ""),
            ("short", ", %r4"),
            ("fixed", ", 3"),
            ("ignored", ", %p2"),
        ):
            copy = f"{prepare} {opcode} [%r10], [%own+16], {size}{extra};"
            yield staged(
                f"{opcode}/{size}/{label}", f"{copy} cp.async.commit_group; cp.async.wait_group 0;"
            )
    hinted = "cp.async.cg.shared::cta.global.L2::cache_hint.L2::128B"
    policy = "createpolicy.fractional.L2::evict_last.b64 %q5, 1.0;"
    yield staged(hinted, f"{policy} {hinted} [%r10], [%own+16], 16, 9, %q5; cp.async.wait_all;")
    copy = "@%p1 cp.async.ca.shared.global [%r10], [%own+16], 16;"
    for opcode, arrival in [
        ("cp.async.mbarrier.arrive.noinc.shared.b64", ""),
        ("cp.async.mbarrier.arrive.shared.b64", "@%p1 mbarrier.arrive.shared.b64 _, [barrier];"),
    ]:
        yield staged(opcode, f"{copy} @%p1 {opcode} [barrier]; {arrival} {wait_for('barrier')}")


def to_global(opcode: str, data: bytes | None = None) -> Case:
    """Updates the buffer's second half from `second`, and skips the write-back."""
    middle = f"""@%p1 {opcode} [%data+512], [second], 512;
cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0; cp.async.bulk.wait_group 0; ret;"""
    return staged(opcode, middle, data)


def bulk_copies() -> Iterator[Case]:
    prefetch = "cp.async.bulk.prefetch.L2.global [%data], 64;"
    for space in "cta", "cluster":
        opcode = f"cp.async.bulk.shared::{space}.global.{COMPLETE}"
        copy = f"{prefetch} @%p1 {opcode} [first+32], [%data+48], 272, [barrier];"
        yield staged(opcode, copy + received(272))
    opcode = f"cp.async.bulk.shared::cluster.global.{COMPLETE}.multicast::cluster"
    copy = f"""setp.eq.u32 %p2, %thread, {WARP}; mov.b16 %h, 13;
@%p2 {opcode} [first+16], [%data+2048], 128, [barrier], %h;
setp.eq.u32 %p2, %r9, 2; selp.b32 %r4, 0, 128, %p2;
@%p1 mbarrier.arrive.expect_tx.shared.b64 _, [barrier], %r4; {wait_for("barrier")}"""
    yield staged(opcode, copy, blocks=4)
    opcode = f"cp.async.bulk.shared::cluster.shared::cta.{COMPLETE}"
    yield staged(
        opcode, f"@%p1 {opcode} [%r12], [second+16], 496, [%r13];{received(496)}", blocks=2
    )
    yield to_global("cp.async.bulk.global.shared::cta.bulk_group")


def float_data(name: str, kind: str) -> bytes:
    """Ordinary numbers, subnormals and specials, in runs of 64 bytes."""
    bits, size = Bits(name), bits_of(kind) // 8
    mixes = [MIXES[1], replace(MIXES[1], factors=(-1023, -1023)), replace(MIXES[1], specials=24)]
    chosen = (mixes[bits.between(0, 2)] for _ in range(32 * WARP // size))
    return b"".join(
        random_float(bits, kind, mix, mix.factors).to_bytes(size, "little") for mix in chosen
    )


def reductions() -> Iterator[Case]:
    words = ["inc.u32", "dec.u32", "and.b32", "or.b32", "xor.b32", "add.u64"]
    words += [f"{op}.{kind}" for op, kind in product(["add", "min", "max"], ["s32", "u32"])]
    for form in words:
        opcode = f"cp.reduce.async.bulk.shared::cluster.shared::cta.{COMPLETE}.{form}"
        yield staged(
            opcode, f"@%p1 {opcode} [%r12], [second], 512, [%r13];{received(512)}", blocks=2
        )
    for form in words:
        opcode = f"red.async.relaxed.cluster.shared::cluster.{COMPLETE}.{form}"
        value, size = ("%q0", 8) if form.endswith("64") else ("%r0", 4)
        update = f"add.u32 %r12, %r12, %r8; {opcode} [%r12], {value}, [%r13];"
        yield staged(opcode, update + received(size * WARP), blocks=2)
    wide = ["and.b64", "or.b64", "xor.b64", "add.f32", "add.f64"]
    wide += [f"{op}.{kind}" for op, kind in product(["min", "max"], ["s64", "u64"])]
    wide += [f"{op}.{kind}" for op, kind in product(["add.noftz", "min", "max"], ["f16", "bf16"])]
    for form in words + wide:
        opcode, kind = (
            f"cp.reduce.async.bulk.global.shared::cta.bulk_group.{form}",
            form.split(".")[-1],
        )
        yield to_global(opcode, float_data(opcode, kind) if kind in FLOATS else None)


def stores() -> Iterator[Case]:
    forms = [("b32", "%r0", 4), ("f64", "%q1", 8), ("v2.u32", "{%r2, %r0}", 8),
             ("v4.f32", "{%r3, %r2, %r1, %r0}", 16), ("v2.s64", "{%q1, %q0}", 16)]  # fmt: skip
    for form, value, size in forms:
        opcode = f"st.async.weak.shared::cluster.{COMPLETE}.{form}"
        store = f"add.u32 %r12, %r12, %r8; {opcode} [%r12], {value}, [%r13];"
        yield staged(opcode, store + received(size * WARP), blocks=2)
    opcode = f"st.async.{COMPLETE}.b32"
    store = f"""add.u32 %r12, %r12, %r8; cvt.u64.u32 %q2, %r12; cvta.shared::cluster.u64 %q2, %q2;
cvt.u64.u32 %q3, %r13; cvta.shared::cluster.u64 %q3, %q3; {opcode} [%q2], %r0, [%q3];"""
    yield staged(opcode, store + received(4 * WARP), blocks=2)
    opcode = "mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64"
    signal = f"""@%p1 {opcode} _, [%r13], {WARP}; bar.sync 0;
mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%r13], 1; {wait_for("barrier")}
mbarrier.test_wait.parity.shared.b64 %p2, [barrier], 1; selp.b32 %r0, 5, 7, %p2;
st.shared.b32 [%r10], %r0;"""
    yield staged(opcode, signal, blocks=3)


def warp_arrivals() -> Case:
    """All lanes arrive with one instruction, and each sees the count that those below left."""
    body = """.shared .b64 barrier; setp.eq.u32 %p1, %thread, 0;
@%p1 mbarrier.init.shared.b64 [barrier], 64; bar.sync 0;
mbarrier.arrive.noComplete.shared.b64 %q0, [barrier], 1; bar.sync 0;
mbarrier.pending_count.b64 %r0, %q0; mbarrier.arrive.shared.b64 %q1, [barrier]; bar.sync 0;
mbarrier.test_wait.shared.b64 %p0, [barrier], %q1; selp.b32 %r1, 1, 0, %p0;
st.global.v2.b32 [%own], {%r0, %r1};"""
    return Case("mbarrier/warp", body, bytes(8 * WARP), WARP)


def cases() -> Iterator[Case]:
    for (name, script), generic in product(SCRIPTS.items(), [False, True]):
        yield barrier_script(name, script, generic)
    yield warp_arrivals()
    for family in copies, bulk_copies, reductions, stores:
        yield from family()
