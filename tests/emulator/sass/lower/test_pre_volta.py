"""What the instructions of Fermi to Pascal compute, on both engines."""

from tests.support.exec_harness import SAMPLE, WORD, ExecTest, lines, margay_exec
from tests.support.harness import FIXTURES

LONG = (1 << 64) - 1
WIDE_INDEX = "IMAD R6.CC, R3, R5, c[0x0][0x20]; IMAD.HI.X R7, R3, R5, c[0x0][0x24];"


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


class Carries(ExecTest):
    def assert_index(self, pointer: int, a: int, b: int) -> None:
        total = (pointer + a * b) & LONG
        self.assert_on_engines(
            lines(f"0x{total & WORD:08x}", f"0x{total >> 32:08x}"),
            self.write(WIDE_INDEX),
            *f"--arch sm_20 --arg u64={pointer} --reg R3={a} --reg R5={b}".split(),
            *"--print R6 --print R7".split(),
        )

    def test_the_low_word_carries_into_the_high_one(self) -> None:
        self.assert_index(0x7F_FFFF_FFF0, 7, 12)
        self.assert_index(0x7F_0000_1000, 1, 4)

    def test_a_negative_product_borrows(self) -> None:
        self.assert_index(0x7F_0000_0010, -7, 12)
        self.assert_index(0x7F_0000_1000, 3, -4)
        self.assert_index(5, -(1 << 31), (1 << 31) - 1)

    def test_the_pair_addresses_a_buffer(self) -> None:
        listing = self.write(WIDE_INDEX + "LD.E R2, [R6+0x60];")
        words = "--arch sm_20 --arg u32[64]=iota --reg R3=-3 --reg R5=4 --print R2".split()
        self.assert_on_engines("0x00000015\n", listing, *words)

    def test_an_addition_sets_all_four_flags(self) -> None:
        cases = [(1, -1, "ZC"), (0x7FFFFFFF, 1, "SO"), (1 << 31, 1 << 31, "ZCO"), (-2, 1, "S")]
        for a, b, flags in cases:
            expected = {f"CC.{flag}": flag in flags for flag in "ZSCO"}
            self.assert_computes(20, "IADD RZ.CC, R0, R1", {"R0": a, "R1": b}, expected)

    def test_subtraction_carries_unless_it_borrows(self) -> None:
        given = {"R0": 0, "R1": 5, "R2": 1, "R3": 2}
        expected = {"R4": -1, "R5": 2}
        self.assert_computes(35, "ISUB R4.CC, R0, R2; ISUB.X R5, R1, R3", given, expected)
        self.assert_computes(52, "IADD R4.CC, R0, -R2; IADD.X R5, R1, -R3", given, expected)
        self.assert_computes(52, "IADD RZ.CC, R0, -RZ", given, {"CC.C": 1})

    def test_a_guard_protects_the_flags(self) -> None:
        text = "@P0 IADD R0.CC, R1, R1; IADD.X R2, RZ, RZ"
        self.assert_computes(20, text, {"R1": -1, "P0": 1}, {"R2": 1})
        self.assert_computes(20, text, {"R1": -1}, {"R2": 0})
        self.assert_computes(20, text, {"CC.C": 1}, {"R2": 1})

    def test_three_terms_can_carry_twice(self) -> None:
        text = "IADD3 R1.CC, R0, R0, R0; IADD3.X R2, RZ, RZ, RZ"
        self.assert_computes(52, text, {"R0": -1}, {"R1": -3, "R2": 2})

    def test_a_half_product_takes_both_carries(self) -> None:
        text = "IADD3 R1.CC, R0, R0, R0; XMAD.X R2, R3, R3, RZ"
        self.assert_computes(52, text, {"R0": -1, "R3": 3}, {"R2": 11})

    def test_what_is_shifted_out_to_the_left_is_carried(self) -> None:
        text = "IADD3.LS R1.CC, R0.H0, R0.H0, R0; IADD3.X R2, RZ, RZ, RZ"
        self.assert_computes(52, text, {"R0": -1}, {"R1": 0xFFFDFFFF, "R2": 2})

    def test_the_immediate_of_three_terms_has_a_sign(self) -> None:
        text = "IADD3 R1, R0, 0xfffe1, R0; IADD3 R2, R0, 0x7ffff, R0"
        self.assert_computes(52, text, {"R0": 10}, {"R1": -11, "R2": 0x80013})

    def test_wide_comparisons(self) -> None:
        text = "ISUB RZ.CC, R0, R2;" + "".join(
            f"ISETP.{how}.X.AND P{number}, PT, R1, R3, PT;"
            for number, how in enumerate(["LT", "EQ", "GT", "GE.U32"])
        )
        for a, b in [(5, 5), (4, 5), (1 << 32, WORD), (-1, 0), (7 << 32, 8 << 32)]:
            given = {"R0": a, "R1": a >> 32, "R2": b, "R3": b >> 32}
            expected = {"P0": a < b, "P1": a == b, "P2": a > b, "P3": a & LONG >= b & LONG}
            self.assert_computes(35, text, given, expected)

    def test_a_branch_tests_the_flags(self) -> None:
        text = "ISUB RZ.CC, R0, R1; BRA CC.LT, over; MOV32I R2, 0x1;\nover: CSET.HS.AND R3, CC, PT"
        self.assert_computes(30, text, {"R0": -1, "R1": 1}, {"R2": 0, "R3": -1})
        self.assert_computes(30, text, {"R0": 1, "R1": -1}, {"R2": 1, "R3": 0})

    def test_the_sample(self) -> None:
        a, b = 0, 1
        for _ in range(186):
            a, b = b, a + b
        words = lines(*(a >> shift & WORD for shift in range(0, 128, 32)))
        self.assert_on_engines(words, SAMPLE, *"--arg u32[4] --arg u32=186 --print 0".split())


class HalfProducts(ExecTest):
    A, B, C = 0x89AB_CDEF, 0xFEDC_1234, 77
    CHAIN = "XMAD R3, R0, R1, R2; {} XMAD.MRG R4, R0, R1.H1, RZ; XMAD.PSL.CBCC R5, R0.H1, R4.H1, R3"

    def test_a_chain_is_a_product(self) -> None:
        given = {"R0": self.A, "R1": self.B, "R2": self.C}
        low = (self.A & 0xFFFF) * (self.B & 0xFFFF) + self.C
        expected = {"R3": low, "R5": self.A * self.B + self.C}
        self.assert_computes(52, self.CHAIN.format(""), given, expected)

    def test_a_chain_whose_factor_changes_is_not(self) -> None:
        given = {"R0": self.A, "R1": self.B, "R2": self.C}
        low = (self.A & 0xFFFF) * (self.B & 0xFFFF) + self.C
        cross = (self.A >> 16) * 3 + (self.A & 0xFFFF) * 2
        text = self.CHAIN.format("MOV32I R1, 0x20003;")
        self.assert_computes(52, text, given, {"R5": low + (cross << 16)})

    def test_the_signed_high_word(self) -> None:
        text = """XMAD R2, R0, R1, RZ; XMAD.U16.S16 R3, R0, R1.H1, RZ;
            XMAD.S16.S16.CSFU R4, R0.H1, R1.H1, RZ; XMAD.S16.U16.CHI R2, R0.H1, R1, R2;
            IADD3.RS R2, R2, R3, R4"""
        for a, b in [(self.A, self.B), (0x10000, 0xFFFF0000), (self.A, 5), (-1, -1)]:
            high = signed(a, 32) * signed(b, 32) >> 32
            self.assert_computes(61, text, {"R0": a, "R1": b}, {"R2": high})


class Stack(ExecTest):
    def test_a_warp_is_whole_again_after_a_long_loop(self) -> None:
        listing = self.write("""S2R R0, SR_TID.X;
                ISCADD R5, R0, c[0x0][0x20], 0x2;
                SSY joined;
                ISETP.EQ.AND P0, PT, R0, 0x5, PT;
                @!P0 NOP.S;
            loop: IADD R1, R1, 0x1;
                ISETP.LT.AND P0, PT, R1, 0x70000, PT;
                @P0 BRA loop;
                STS.S [RZ], R1;
            joined: LDS R2, [RZ];
                ST [R5], R2;""")
        words = "--arch sm_20 --block 32 --arg u32[32] --print 0".split()
        self.assert_on_engines(lines(*[0x70000] * 32), listing, *words)

    def test_a_break_leaves_what_was_pushed_after_it(self) -> None:
        text = """PBK out; PCNT again;
            again: IADD R0, R0, 0x1; SSY on;
                ISETP.EQ.AND P0, PT, R0, 0x5, PT; @P0 BRK; SYNC;
            on: CAL double; CONT;
            double: IADD R1, R1, 0x2; RET;
            out: IADD R1, R1, 0x100;"""
        self.assert_computes(52, text, {}, {"R0": 5, "R1": 0x108})

    def test_a_jump_through_a_table(self) -> None:
        listing = self.write("""/*0000*/ BRX c[0x10][R0];
            /*0008*/ IADD R1, R1, 0x1;
            /*0010*/ IADD R1, R1, 0x2;""")
        table = "--arch sm_20 --reg c[0x10][0x0]=0 --reg c[0x10][0x4]=8 --print R1".split()
        self.assert_on_engines("0x00000003\n", listing, *table)
        self.assert_on_engines("0x00000002\n", listing, *table, "--reg", "R0=4")

    def test_a_pop_needs_a_push(self) -> None:
        result = margay_exec(self.write("MOV R0, R1; SYNC;"), "--arch", "sm_52")
        self.assert_refused(result, "SYNC", "nothing has pushed", status=1)


class Memory(ExecTest):
    def test_short_generic_addresses_reach_every_space(self) -> None:
        text = """MOV R1, c[0x1][0x100]; ISUB R1, R1, 0x8;
            MOV R2, c[0x0][0x0]; ST [R2+0x4], R0; LDS R3, [0x4];
            STL [R1], R3; LOP.OR R4, R1, c[0x0][0x4]; LD R5, [R4]"""
        self.assert_computes(20, text, {"R0": 9}, {"R3": 9, "R5": 9})

    def test_locks_make_an_atomic(self) -> None:
        listing = self.write("""SSY done;
            retry: LDSLK P0, R0, [RZ]; @P0 IADD R0, R0, 0x1; @P0 STSUL [RZ], R0; @!P0 BRA retry;
                NOP.S;
            done: BAR.RED.POPC R2, RZ, RZ, PT; LDS R1, [RZ];""")
        words = "--arch sm_20 --block 100 --print R1 --print R2".split()
        self.assert_on_engines(lines("0x00000064", "0x00000064"), listing, *words)


class CompiledKernels(ExecTest):
    CUBINS = ("mixed.ptx", "mixed.sm_35.cubin", "mixed.sm_52.cubin", "mixed.sm_61.cubin")

    def assert_all_print(self, files: tuple[str, ...], values: list[int], words: str) -> None:
        for file in files:
            with self.subTest(file=file):
                self.assert_on_engines(lines(*values), FIXTURES / file, *words.split(), "--print=0")

    def test_wide_arithmetic(self) -> None:
        seed, values = 0x9E37_79B9_7F4A_7C15, []
        for thread in range(32):
            a = seed * (thread + 1) & LONG
            b = (~a & LONG) >> thread
            high = signed(a, 32) * signed(b, 32) >> 32
            least = min(signed(a, 64), signed(b << 33, 64))
            values += [x & LONG for x in (a * b + seed, (a * b >> 64) - b, least, high + (a < b))]
        files = (*self.CUBINS, "mixed.sm_35.sass", "mixed.sm_52.sass")
        words = f"--kernel wide --block 32 --arg u64[128] --arg u64={seed}"
        self.assert_all_print(files, values, words)

    def test_loops_switches_atomics_and_barriers(self) -> None:
        steps = []
        for x in range(1, 65):
            count = 0
            while x != 1 and count < 50:
                x, count = 3 * x + 1 if x % 2 else x // 2, count + 1
            steps.append(count)
        counts = [sum(steps[0::6]), max(steps[1::6]), 0, 0]
        for count in steps[2::6]:
            counts[2] ^= count
        for count in steps[3::6]:
            counts[3] |= count
        odd = sum(count % 2 for count in steps)
        values = [steps[lane ^ 1] + counts[lane % 4] * 100 + odd * 100000 for lane in range(64)]
        words = "--kernel control --block 64 --arg u32[65]"
        self.assert_all_print((*self.CUBINS, "mixed.sm_52.sass"), [*values, 7], words)

    def test_recursion_through_a_pointer(self) -> None:
        triangles = [0, 1]
        for n in range(2, 16):
            triangles.append((triangles[-1] + n) ^ 1)
        values = [triangles[n % 16] if n % 2 else 2 * (n % 16) for n in range(32)]
        self.assert_all_print(self.CUBINS, values, "--kernel calls --block 32 --arg u32[32]")
