"""A recorded case: a kernel that changes one buffer in place, and the buffer's first contents."""

import random
from dataclasses import dataclass

WARP = 32

PROLOGUE = """.version {version}
.target {target}
.address_size 64
.visible .entry probe(.param .u64 buffer) {directives} {{
.reg .pred %p<4>; .reg .b16 %h; .reg .b32 %thread, %r<64>; .reg .b64 %data, %own, %q<64>;
mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %thread, %tid.x;
mad.lo.u32 %thread, %r0, %r1, %thread;
ld.param.u64 %data, [buffer]; cvta.to.global.u64 %data, %data;
mad.wide.u32 %own, %thread, {stride}, %data;
"""


@dataclass(frozen=True)
class Case:
    """In `body`, %data is the buffer and %own the running thread's equal share of it."""

    name: str
    body: str
    data: bytes
    threads: int
    blocks: int = 1  # They form one cluster.
    version: str = "8.7"
    target: str = "sm_90"

    @property
    def ptx(self) -> str:
        prologue = PROLOGUE.format(
            version=self.version,
            target=self.target,
            directives=f".reqnctapercluster {self.blocks}" if self.blocks > 1 else "",
            stride=len(self.data) // (self.threads * self.blocks),
        )
        return f"{prologue}{self.body}\nret;\n}}\n"


class Bits:
    """Random numbers that depend on a name alone, in every version of Python."""

    def __init__(self, name: str) -> None:
        self.take = random.Random(name).getrandbits

    def between(self, low: int, high: int) -> int:
        return low + self.take(32) % (high - low + 1)

    def data(self, size: int) -> bytes:
        return self.take(8 * size).to_bytes(size, "little")
