"""`margay exec`: its arguments, and listings as people paste and edit them."""

import re
import struct

from tests.support.exec_harness import ExecTest, lines, margay_exec
from tests.support.harness import FIXTURES

# out[i] = 3 * in[i] + i, for i = threadIdx.x.
FERMI = """\
\tcode for sm_20
\t\tFunction : _Z5scalePjPKj
        /*0000*/   S2R R2, SR_TID.X;                  /* 0x2c00000084009c04 */
        /*0008*/   ISCADD R0, R2, c[0x0][0x24], 0x2;  /* 0x4000400090201c43 */
        /*0010*/   LD R0, [R0];                       /* 0x8000000000001c85 */
        /*0018*/   IMAD R0, R0, 0x3, R2;              /* 0x2004c0000c001ca3 */
        /*0020*/   ISCADD R2, R2, c[0x0][0x20], 0x2;  /* 0x4000400080209c43 */
        /*0028*/   ST [R2], R0;                       /* 0x9000000000201c85 */
        /*0030*/   EXIT;                              /* 0x8000000000001de7 */
"""
BODY = FERMI.split("\n", 2)[2]
WITHOUT_HEX = re.sub(r"/\* 0x.*", "", BODY)
BARE = re.sub(r"/\*.*?\*/", "", BODY)
ARGUMENTS = "--block 4 --arg u32[4] --arg u32[4]=10,20,30,40 --print 0".split()
SCALED = lines(30, 61, 92, 123)

# The same on Hopper, without the addition.
HOPPER = """\
/*0000*/ LDC R1, c[0x0][0x28] ;                 /* 0x00000a00ff017b82 */
                                                /* 0x000fe20000000800 */
/*0010*/ S2R R7, SR_TID.X ;
/*0020*/ LDC.64 R2, c[0x0][0x218] ;
/*0030*/ LDC.64 R4, c[0x0][0x210] ;
/*0040*/ ULDC.64 UR4, c[0x0][0x208] ;
/*0050*/ IMAD.WIDE R2, R7, 0x4, R2 ;
/*0060*/ LDG.E R2, desc[UR4][R2.64] ;
/*0070*/ IMAD.WIDE R4, R7.reuse, 0x4, R4 ;
/*0080*/ IMAD R7, R2, 0x3, R7 ;
/*0090*/ STG.E desc[UR4][R4.64], R7 ;
"""

ECHO = """.version 7.0
.target sm_70
.address_size 64
.entry echo(.param .u64 out, .param .f32 x, .param .align 4 .b8 pair[12]) {
  .reg .b64 %rd1; .reg .b32 %r<3>; .reg .f32 %f1;
  ld.param.u64 %rd1, [out]; ld.param.f32 %f1, [x]; ld.param.u32 %r1, [pair+8];
  add.u32 %r1, %r1, %r2;
  st.global.f32 [%rd1], %f1;
  ret;
}"""


def early(match: re.Match[str]) -> str:
    text = match[2].replace("c[0x0][", "c [0x0] [").replace("SR_TID.X", "SR_Tid_X")
    return f"{match[1]} /*0x{match[4]}{match[3]}*/ \t{text};"


class Pastes(ExecTest):
    def assert_scales(self, text: str | bytes, *words: str) -> None:
        with self.subTest(text=text):
            self.assert_prints(margay_exec(self.write(text), *ARGUMENTS, *words), SCALED)

    def test_the_architecture_comes_from_the_heading_or_the_hex(self) -> None:
        self.assert_on_engines(SCALED, self.write(FERMI), *ARGUMENTS)
        self.assert_scales(BODY)
        self.assert_scales(HOPPER)
        self.assert_scales('.headerflags @"EF_CUDA_SM20 EF_CUDA_PTX_SM(EF_CUDA_SM10)"\n' + BARE)

    def test_words_alone(self) -> None:
        self.assert_scales("\n".join(re.findall(r"0x\w{16}", FERMI)))

    def test_the_early_spelling(self) -> None:
        self.assert_scales(re.sub(r"(/\*\w+\*/) +(.*); +/\* 0x(.{8})(.{8}) \*/", early, BODY))
        text = "FSETP.LT.AND P0, pt, R0, 0x3f800, pt; IADD R1, R1, 0xffffd; IADD R2, RZ, -R1"
        self.assert_computes(20, text, {"R0": 0x3F000000}, {"P0": 1, "R1": -3, "R2": 3})

    def test_what_web_pages_and_editors_do(self) -> None:
        for text in (FERMI, WITHOUT_HEX, BARE, BARE.replace(";", "")):
            for paste in (
                "\ufeff" + text.replace("\n", "\r\n"),
                text.replace("\n", "\r"),
                text.replace(" ", "\u00a0"),
                text.replace(" ", "\u00a0").encode("latin-1"),
                text.encode("utf-16"),
                text.replace("\n", " // IADD R0, R0, R0;\n"),
                text.replace("\n", "\n\n").rstrip(),
                "".join(f"> {line}\n" for line in text.splitlines()),
                f"What does IMAD R0, R0 do here?\n```\n{text}```\n......\nThanks!\n",
                f"SASS\nCUDA 5.5, sm_20\nsee [1]\nGiven R3, R5:\nIMAD R0 is odd\n{text}",
                f"$ cuobjdump -sass build/*.cubin\n/* EXIT;\n EXIT; */\n{text}",
            ):
                self.assert_scales(paste, "--arch", "sm_20")
        self.assert_scales(BODY.replace("\n", " "))
        self.assert_scales(BARE.replace(";", "; and so on"), "--arch=sm_20")

    def test_an_edited_line_runs_as_written(self) -> None:
        result = margay_exec(self.write(FERMI.replace("0x3, R2", "2, RZ")), *ARGUMENTS)
        self.assertEqual((result.returncode, result.stdout), (0, lines(20, 40, 60, 80)))
        self.assertIn("line 6: the text was edited", result.stderr)
        self.assertIn("still says IMAD R0, R0, 0x3, R2", result.stderr)

    def test_lines_may_be_added_copied_and_left_out(self) -> None:
        text = """/*0020*/ IADD R0, R0, 0x1;
            IADD R1, R1, 0x10;
            /*0020*/ IADD R1, R1, 0x1;
            /*0048*/ ISETP.LT.AND P0, PT, R0, 0x3, PT;
            /*0050*/ @P0 BRA 0x20;
            /*0058*/ BRA 0x68;
            /*0060*/ MOV R1, RZ;
            /*0080*/ IADD R1, R1, 0x100;"""
        self.assert_computes(20, text, {}, {"R1": 0x133})

    def test_a_branch_out_of_a_fragment_ends_the_thread(self) -> None:
        for target in ("0x400", "0x0", "`(.L_x_9)"):
            listing = self.write(f"/*0100*/ BRA {target};\n/*0110*/ MOV R0, 0x1;")
            result = margay_exec(listing, "--arch", "sm_80", "--print", "R0")
            self.assertEqual(result.stdout, "0x00000000\n")
            self.assertIn("line 1: this branch leaves the listing", result.stderr)

    def test_a_dump_of_several_architectures(self) -> None:
        ptx = f"Fatbin ptx code:\n================\n{ECHO}\n"
        listing = self.write(f"{FERMI}{ptx}code for sm_90\nFunction : _Z5scalePjPKj\n{HOPPER}")
        self.assert_refused(margay_exec(listing, *ARGUMENTS), "--arch", "sm_20, sm_90")
        self.assert_on_engines(SCALED, listing, *ARGUMENTS, "--arch=sm_90", "--kernel=scale")


class Mistakes(ExecTest):
    def test_a_mistyped_line_is_never_dropped(self) -> None:
        for line, hint in {
            "IMDA R0, R0, R1, R2;": "nearest is IMAD",
            "imad r0, r0, r1, r2": "nearest is IMAD",
            "IMAD.HIGH R0, R0, R1, R2": "nearest is IMAD.HI",
            "IADD.CC R0, R0, R1": "as in R0.CC",
            "IADD R0, RO, R1": "nearest is R0",
            "EXTI": "nearest is EXIT",
            "XMAD R0, R0, R1, R2": "sm_52 has XMAD",
            "IADD R0 R0, R1": "comma is missing",
            "IADD R0, R1, R2 adds them up": "comma is missing",
            "IADD R0, R1": "too few operands",
            "LD R0, [R1": "expected ']'",
            "MOV R300, R1": "no R300",
            "@Q0 MOV R0, R1;": "no predicate",
            "BRA nowhere;": "label",
            "MOV R0, c[0x10][0x8]": "--reg 'c[0x10][0x8]=VALUE'",
            "JCAL 0x0": "does not hold",
            "/*0008*/ hello": "no instruction 'hello'",
            "/* no end": "never closed",
        }.items():
            with self.subTest(line=line):
                listing = self.write(f"Some code:\nMOV R0, RZ;\n{line}\nEXIT;\n")
                self.assert_refused(margay_exec(listing, "--arch", "sm_20"), "line 3", hint)

    def test_what_is_missing_is_asked_for(self) -> None:
        self.assert_refused(margay_exec(self.write(BARE), *ARGUMENTS), "Pass --arch")
        self.assert_refused(margay_exec(self.write(FERMI), "--arg=u32[4]"), "line 4", "--arg")
        self.assert_refused(margay_exec(FIXTURES / "mixed.ptx"), "--kernel", "control")
        self.assert_refused(margay_exec(self.write(ECHO)), "3 argument(s) of 8, 4, 12", "--arg")
        self.assert_refused(margay_exec(), "no file")

    def test_files_that_are_no_code(self) -> None:
        self.assert_refused(margay_exec(self.write("")), "no instructions")
        self.assert_refused(margay_exec(self.write(b"\x89PNG\0\0")), "not text")
        self.assert_refused(margay_exec(self.write("x" * (2 << 20))), "longer than")
        self.assert_refused(margay_exec(self.scratch() / "absent"), "cannot read")

    def test_bad_options(self) -> None:
        for word, hint in {
            "--arg=u33=1": "start with a type",
            "--arg=u8=256": "not a value of type u8",
            "--arg=u32": "no value",
            "--arg=u32[2]=1,2,3": "room for 2",
            "--arg=f64[99999999999]": "elements",
            "--grid=0": "X[,Y[,Z]]",
            "--block=2000": "cannot be launched",
            "--print=2": "no such argument",
            "--print=X1": "no register 'X1'",
            "--reg=R0=5000000000": "32 bits",
            "--arch=hopper": "sm_NN",
            "--kernel=other": "_Z5scalePjPKj",
        }.items():
            with self.subTest(word=word):
                self.assert_refused(margay_exec(self.write(FERMI), *ARGUMENTS, word), hint)

    def test_a_fault_names_its_line(self) -> None:
        result = margay_exec(self.write(FERMI), "--arg=u32=0", "--arg=u32[1]")
        self.assert_refused(result, "invalid 4-byte global write", "paste.txt:8", status=1)


class Values(ExecTest):
    def test_buffers_of_every_kind(self) -> None:
        file = self.write(struct.pack("<2h", -2, 300))
        for spec, expected in {
            "f32[3]=iota": (0, 1, 2),
            "f64[2]=0.1,-inf": (0.1, "-inf"),
            "f16[1]=0x3e00": (1.5,),
            "s8[2]=-128": (-128, -128),
            "u64[]=1,0xffffffffffffffff": (1, (1 << 64) - 1),
            f"s16[2]=@{file}": (-2, 300),
        }.items():
            result = margay_exec(self.write("NOP;"), "--arch=sm_52", "--arg", spec, "--print=0")
            self.assert_prints(result, lines(*expected))

    def test_ptx_has_scalars_structures_and_registers(self) -> None:
        words = "--arg f32[2] --arg f32=1.5 --arg u32[3]=1,2,3 --reg %r2=4 --print r1 --print 0"
        self.assert_on_engines(lines("0x00000007", 1.5, 0), self.write(ECHO), *words.split())

    def test_arguments_are_aligned_as_a_compiler_would(self) -> None:
        listing = self.write("MOV R0, c[0x0][0x148]; MOV R1, c[0x0][0x14c]; MOV R2, c[0x0][0x150]")
        words = "--arch sm_35 --arg u8=1 --arg u64=0x200000003 --arg f32=1".split()
        expected = lines("0x00000003", "0x00000002", "0x3f800000")
        self.assert_on_engines(expected, listing, *words, "--print=R0", "--print=R1", "--print=R2")

    def test_a_register_is_that_of_thread_zero(self) -> None:
        listing = self.write("S2R R0, SR_TID.X; S2R R1, SR_CTAID.Y; IADD3 R2, R0, R1, R2")
        words = "--arch sm_75 --grid 2,3 --block 70 --reg R2=2.5 --print R2".split()
        self.assert_on_engines("0x40200000\n", listing, *words)
