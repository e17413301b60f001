"""Convergence barriers and WARPSYNC in listings. The masks are worked out from docs/sass.md."""

from tests.support.exec_harness import ExecTest, lines

LOW_HALF = """S2R R0, SR_LANEID ;
ISETP.LT.U32.AND P0, PT, R0, 0x10, PT ;
"""


class Convergence(ExecTest):
    def assert_votes(self, text: str, mask: int) -> None:
        """Lane 0 ends with this mask in R2."""
        listing = self.write(LOW_HALF + text + "\nEXIT ;\n")
        self.assert_on_engines(
            lines(f"{mask:#010x}"), listing, "--arch=sm_90", "--block=32", "--print=R2"
        )

    def test_paths_that_join_with_no_barrier_stay_apart(self) -> None:
        self.assert_votes("@P0 BRA join ;\nMOV R3, 0x1 ;\njoin: VOTE.ANY R2, PT, PT ;", 0xFFFF)

    def test_a_barrier_joins_them(self) -> None:
        self.assert_votes(
            """BSSY B0, after ;
            @P0 BRA join ;
            MOV R3, 0x1 ;
            join: BSYNC B0 ;
            after: VOTE.ANY R2, PT, PT ;""",
            0xFFFFFFFF,
        )

    def test_a_barrier_does_not_wait_for_lanes_that_break(self) -> None:
        self.assert_votes(
            """LOP3.LUT P1, RZ, R0, 0x1, RZ, 0xc0, !PT ;
            BSSY B0, end ;
            BSSY B1, after ;
            @P1 BRA join ;
            @!P0 BREAK B1 ;
            @!P0 BRA out ;
            join: BSYNC B1 ;
            after: VOTE.ANY R2, PT, PT ;
            out: BSYNC B0 ;
            end: NOP ;""",
            0xAAAAFFFF,
        )

    def test_a_barrier_that_is_saved_and_restored(self) -> None:
        self.assert_votes(
            """BSSY B0, end ;
            BMOV.32.CLEAR R4, B0 ;
            @P0 BRA restore ;
            BSSY B0, restore ;
            BSYNC B0 ;
            restore: BMOV.32 B0, R4 ;
            BSYNC B0 ;
            end: VOTE.ANY R2, PT, PT ;""",
            0xFFFFFFFF,
        )

    def test_a_barrier_that_is_passed_again_holds_nobody(self) -> None:
        self.assert_votes(
            """LOP3.LUT R5, R0, 0x3, RZ, 0xc0, !PT ;
            BSSY B0, body ;
            @P0 BRA head ;
            inner: VIADD R0, R0, 0x20 ;
            ISETP.LT.U32.AND P0, PT, R0, 0x40, PT ;
            @P0 BRA inner ;
            head: BSYNC B0 ;
            body: YIELD ;
            VIADD R5, R5, 0xffffffff ;
            ISETP.GE.AND P0, PT, R5, RZ, PT ;
            @P0 BRA head ;
            WARPSYNC.ALL ;
            VOTE.ANY R2, PT, PT ;""",
            0xFFFFFFFF,
        )

    def test_only_an_exclusive_warpsync_parts_lanes(self) -> None:
        text = """MOV R3, 0xffff ;
            SEL R3, R3, 0xffff0000, P0 ;
            WARPSYNC{} R3 ;
            @P0 MOV R4, 0x1 ;
            VOTE.ANY R2, PT, PT ;"""
        self.assert_votes(text.format(".EXCLUSIVE"), 0xFFFF)
        self.assert_votes(text.format(""), 0xFFFFFFFF)

    def test_lanes_meet_at_two_warpsyncs_and_go_on_apart(self) -> None:
        self.assert_votes(
            """@P0 BRA low ;
            WARPSYNC.ALL ;
            VOTE.ANY R2, PT, PT ;
            EXIT ;
            low: WARPSYNC.ALL ;
            VOTE.ANY R2, PT, PT ;""",
            0xFFFF,
        )
