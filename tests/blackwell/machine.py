"""A kernel that fills shared and tensor memory, runs some instructions, and saves what it has."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.emulator.ptx.warpgroup.replay import NoRecorder
from tests.recordings.gpu import Gpu

THREADS, REGISTERS, COLUMNS, SHARED_BYTES = 128, 32, 512, 46 * 1024
MEET = "barrier.cluster.arrive; barrier.cluster.wait;"

STATE = np.dtype(
    [
        ("registers", np.uint32, (THREADS, REGISTERS)),
        ("shared", np.uint32, (SHARED_BYTES // 4,)),
        ("tmem", np.uint32, (THREADS, COLUMNS)),
    ]
)


def vector(first, count):
    return "{" + ", ".join(f"r{first + i}" for i in range(count)) + "}"


def loop(name, start, end, step, body):
    return f"""mov.b32 i, {start};
        {name}: {body} add.s32 i, i, {step}; setp.lt.u32 p, i, {end}; @p bra {name};"""


def each_word(name, move):
    """`move` names a word of the state's shared image by {0}, and its place in the block by [j]."""
    move = move.format(f"[q+{STATE.fields['shared'][1]}]")
    body = f"mad.wide.u32 q, i, 4, g; mad.lo.u32 j, i, 4, base; {move}"
    return loop(name, "t", SHARED_BYTES // 4, THREADS, body)


def each_column(name, move):
    """Likewise for four columns, which pass through the registers {1}."""
    move = move.format(f"[q+{STATE.fields['tmem'][1]}]", "{v0, v1, v2, v3}")
    body = f"mad.lo.u32 j, t, {COLUMNS}, i; mad.wide.u32 q, j, 4, g; add.s32 j, own, i; {move}"
    return loop(name, 0, COLUMNS, 4, body)


def each_register(move):
    return " ".join(move.format(f"[saved+{4 * i}]", vector(i, 4)) for i in range(0, REGISTERS, 4))


def issued_by_one(body, blocks):
    commit = f"tcgen05.commit.cta_group::{blocks}.mbarrier::arrive::one.shared::cluster"
    return f"""or.b32 i, t, rank; setp.ne.u32 p, i, 0; @p bra AWAIT; {body}
        mov.b16 h, {2 * blocks - 1}; {commit}.multicast::cluster.b64 [bar], h;
        AWAIT: mbarrier.try_wait.parity.shared.b64 p, [bar], 0; @!p bra AWAIT; bar.sync 0;"""


def with_tmem(body, blocks):
    fill = "ld.global.v4.b32 {1}, {0}; tcgen05.st.sync.aligned.32x32b.x4.b32 [j], {1};"
    save = """tcgen05.ld.sync.aligned.32x32b.x4.b32 {1}, [j]; tcgen05.wait::ld.sync.aligned;
        st.global.v4.b32 {0}, {1};"""
    return f"""setp.lt.u32 p, t, 32;
        @p tcgen05.alloc.cta_group::{blocks}.sync.aligned.shared::cta.b32 [slot], {COLUMNS};
        bar.sync 0; ld.shared.u32 own, [slot]; and.b32 i, t, 96; mad.lo.u32 own, i, 65536, own;
        {each_column("FILL", fill)} tcgen05.wait::st.sync.aligned; {MEET}
        {body}
        tcgen05.wait::st.sync.aligned; {each_column("SAVE", save)} {MEET} setp.lt.u32 p, t, 32;
        @p tcgen05.dealloc.cta_group::{blocks}.sync.aligned.b32 own, {COLUMNS};"""


def kernel(body, target="sm_100a", blocks=1, issued=False, tmem=True):
    """`body` has the registers r0 and on. If it is `issued`, one thread runs it for all."""
    body = issued_by_one(body, blocks) if issued else body
    return f""".version 9.0
        .target {target}
        .address_size 64
        .entry probe(.param .u64 state) .reqnctapercluster {blocks} {{
        .reg .b32 r<{REGISTERS}>, v<4>, t, i, j, own, rank, base; .reg .b64 w<3>, g, q, saved;
        .reg .pred p; .reg .b16 h;
        .shared .align 1024 .b8 image[{SHARED_BYTES}]; .shared .b64 bar; .shared .b32 slot;
        mov.u32 t, %tid.x; mov.u32 rank, %cluster_ctarank; mov.u32 base, image;
        ld.param.u64 g, [state]; mad.wide.u32 g, rank, {STATE.itemsize}, g;
        mad.wide.u32 saved, t, {4 * REGISTERS}, g;
        {each_register("ld.global.v4.b32 {1}, {0};")}
        {each_word("LOAD", "ld.global.b32 v0, {0}; st.shared.b32 [j], v0;")}
        setp.eq.u32 p, t, 0; @p mbarrier.init.shared.b64 [bar], 1;
        fence.proxy.async; {MEET}
        {with_tmem(body, blocks) if tmem else body} {MEET}
        {each_word("STORE", "ld.shared.b32 v0, [j]; st.global.b32 {0}, v0;")}
        {each_register("st.global.v4.b32 {0}, {1};")}
        }}"""


def descriptor(pair, first):
    """Makes w0 or w1 from two registers, whose address counts from the shared image."""
    return f"""shr.u32 i, base, 4; and.b32 i, i, 0x3fff; add.s32 i, i, r{first};
        mov.b64 w{pair}, {{i, r{first + 1}}};"""


@dataclass
class Case:
    name: str
    ptx: str
    before: np.ndarray
    after: np.ndarray


class Machine:
    """With `ptxas` it runs machine code, which it keeps in `folder`."""

    def __init__(self, ptxas=None, folder=None):
        self.gpu, self.ptxas, self.folder, self.known = Gpu(NoRecorder([])), ptxas, folder, {}

    def code(self, ptx):
        if not self.ptxas:
            return ptx.encode()
        number = self.known.setdefault(ptx, len(self.known))
        source, cubin = (Path(self.folder, f"{number}.{suffix}") for suffix in ("ptx", "cubin"))
        if not cubin.exists():
            source.write_text(ptx)
            target = ptx.split()[3]
            subprocess.run([self.ptxas, f"-arch={target}", source, "-o", cubin], check=True, env={})
        return cubin.read_bytes()

    def check(self, case):
        """Prints the first word of each part that is wrong."""
        raw = self.gpu.run(self.code(case.ptx), case.before.tobytes(), THREADS, len(case.before))
        actual = np.frombuffer(raw, STATE)
        for part in STATE.names:
            for place in map(tuple, np.argwhere(actual[part] != case.after[part])[:1].tolist()):
                found, wanted = actual[part][place], case.after[part][place]
                print(f"{case.name}: {part}{place} is {found:#x}, not {wanted:#x}")


def random_state(random, blocks=1):
    return random.integers(0, 256, blocks * STATE.itemsize, dtype=np.uint8).view(STATE)
