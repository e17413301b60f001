// The encodings of Kepler, sm_35 and sm_37. Those of sm_30 are Fermi's.
R"table(
field class  0:2
field op     54:10
field sub    54:5
field rd     2:8
field ra     10:8
field rb     23:8
field rc     42:8
field pd     5:3
field pe     2:3
field pc     42:3
field pcNot  45
field cc     50
field cc32   55
field imm    23:19+59
field imm16  23:16
field imm32  23:32

format common   guard@18:3 guardnot@21
format constant const@37:5 offset@-23:14<<2
format noBase   ra=255
# Pops the reconvergence stack. It is always the last modifier.
format join     .S@22

# The class and the top bits hold the form of the sources and a group; those below pick the
# instruction.
format bReg     class=2 62:2=3
format bConst   class=2 62:2=1
format cConst   class=2 62:2=2
format bImm     class=1 63=1
format two      59:3=$1 ( bReg | bConst ) | bImm 60:3=$1
format three    two($1) | cConst 59:3=$1

# Floating point
FADD    sub=11 two(4) .FTZ@47 .rounding@42:2 .SAT@53 d fa(51,49) fb(48,52) join
FMUL    sub=13 two(4) .flush@47:2 .scale@44:3 .rounding@42:2 .SAT@53 d a neg@51 fb(#0,#0) join
FFMA    58=1 three(1) .flush@56:2 .rounding@54:2 .SAT@53 d a neg@51 sources(f32@imm<<12,#0,52) join
FMNMX   sub=12 two(4) .FTZ@47 d fa(51,49) fb(48,52) pc join
FSET    60:2=0 two(0) .BF@55 .fcmp@51:4 .FTZ@58 .combine@48:2 d fa(46,57) fb(56,47) pc join
FSETP   55:4=11 two(3) .fcmp@51:4 .FTZ@50 .combine@48:2 pp fa(46,9) fb(8,47) pc join
FCMP    55:4=10 three(3) .fselect@51:4 .FTZ@50 R@rd a sources(f32@imm<<12,#0,#0) join
FCHK    sub=17 two(4) .DIVIDE P@pd fa(51,49) fb(48,52) join
RRO     sub=18 two(4) .{SINCOS,EX2}@42 R@rd fb(48,52) join
MUFU    class=2 op=0x210 .function@23:4 .SAT@53 R@rd fa(51,49) join
FSWZ    class=2 op=0x1ff .{0000,1111,2222,3333,1032,2301}@44:3 .FTZ@47 .rounding@42:2 .NDV@41
        d a R@rb name:quadSigns@31:8 join
FADD32I class=0 61:3=2 .FTZ@58 d32 fa(59,57) f32@imm32 marks(56,60) join
FMUL32I class=2 59:5=4 .flush@56:2 .SAT@58 d32 a f32@imm32 join
FFMA32I class=0 61:3=3 .flush@56:2 .SAT@58 d32 a neg@59 f32@imm32 R@rd neg@60 join
DADD    sub=14 two(4) .rounding@42:2 d fa(51,49) db(48,52) join
DMUL    sub=16 two(4) .rounding@42:2 d a neg@51 db(#0,#0) join
DFMA    55:4=7 three(3) .rounding@53:2 d a neg@51 sources(f64@imm<<44,#0,52) join
DMNMX   sub=10 two(4) d fa(51,49) db(48,52) pc join
DSET    58=0 two(1) .BF@55 .fcmp@51:4 .combine@48:2 d fa(46,57) db(56,47) pc join
DSETP   55:4=8 two(3) .fcmp@51:4 .combine@48:2 pp fa(46,9) db(8,47) pc join
DCHK    sub=15 two(4) .DIVIDE P@pd fa(51,49) db(48,52) join

# Integers
names spanA U32 S32 U24 S24 U16H0 S16H0 U16H1 S16H1
format addEnd .SAT@53 .X@46 join
ISUB    sub=2 51:2=1 two(4) d a b addEnd
ISUB    sub=2 51:2=2 two(4) ( bConst | bImm ) d b a addEnd
IADD    sub=2 two(4) plusOne(52,51,d a neg@52,d a) b addEnd
IADD32I class=1 60:4=4 plusOne(59,58,d32 a neg@59,d32 a) .SAT@57 .X@56 int@-imm32 join
ISCADD  sub=3 two(4) plusOne(52,51,d a neg@52 negB(51),d a b) int@42:5 join
ISCADD32I class=0 61:3=5 d32 a int@-imm32 int@56:5 join
IMUL    sub=7 two(4) .signs@43:2 .HI@42 d a b join
IMUL32I class=2 59:5=5 .signs@57:2 .HI@56 d32 a int@-imm32 join
IMAD    58=0 three(2) .signs@51+56 .HI@57
        plusOne(55,54,d a neg@55 sources(int@-imm,#0,54),d a bc) .SAT@53 .X@52 join
IMAD32I class=0 61:3=4 .signs@57+60 .HI@56
        plusOne(59,58,d32 a neg@59 int@-imm32 R@rd neg@58,d32 a int@-imm32 R@rd) join
IMADSP  58=1 three(2) ( 54:2=3 .SD | .spanA@51:3 .{U24,S24,U16H0,S16H0}@56:2
        ( 51+56=0 .{U32,U24,U16H0}@54:2 | .{S32,S24,S16H0}@54:2 ) ) d a bc join
ISAD    sub=29 three(3) .sign@51 d a bc join
IMNMX   sub=4 two(4) .sign@51 .extended@46:2 d a b pc join
ISET    55:4=5 two(3) .BF@47 .icmp@52:3 .sign@51 .X@46 .combine@48:2 d a b pc join
ISETP   55:4=6 two(3) .icmp@52:3 .sign@51 .X@46 .combine@48:2 pp a b pc join
ICMP    55:4=4 three(3) .icmp@52:3 .sign@51 R@rd a bc join

# Bits
format funnel .W@53 .{-,?,U64,S64}@40:2 .{-,HI,X,XHI}@51:2 d a ( bReg b | bImm int@23:6 ) c join
LOP     sub=8 two(4) .logic@44:2 .X@46 d a not@42 notB(43) join
LOP32I  class=0 61:3=1 .logic@56:2 .X@60 d32 a not@58 int@imm32 suffix:INV@59 join
SHL     sub=9 two(4) .W@42 .X@46 d a b join
SHR     sub=5 two(4) .sign@51 .W@42 .{-,?,X,XHI}@46:2 .BREV@43 d a b join
SHF     sub=31 two(3) .L funnel
SHF     sub=31 two(4) .R funnel
BFE     sub=0 two(4) .sign@51 .BREV@43 d a b join
BFI     sub=30 three(3) d a bc join
FLO     sub=6 two(4) .sign@51 .SH@44 d notB(43) join
POPC    sub=1 two(4) R@rd a not@42 notB(43) join
PRMT    55:4=12 three(3) .permute@51:4 R@rd a bc join

# Conversions
field to   10:2
field from 12:2
format fromInteger
  part(( from=0 suffix:bytes@44:2 | from=1 suffix:{-,H0,H1,H1}@44:2 | ),48,52,int@-imm)
F2F     sub=21 two(4) .FTZ@47 .floats@to .floats@from
        ( sameFloat .toIntegral@42:2+45 | .rounding@42:2 ) .SAT@53 d fromFloat(44,48,52) join
F2I     sub=22 two(4) .FTZ@47 .integers@to+14 .floats@from .toInteger@42:2
        d fromFloat(44,48,52) join
I2F     sub=23 two(4) .floats@to .integers@from+15 .rounding@42:2 d fromInteger join
I2I     sub=24 two(4) .integers@to+14 .integers@from+15 .SAT@53 d fromInteger join

# Moves and predicates
MOV     sub=19 two(4) R@rd b lanes(42) join
MOV32I  class=2 55:9=0xe8 R@rd int@imm32 lanes(14) join
SEL     sub=20 two(4) R@rd a b pc join
S2R     class=2 op=0x219 R@rd special:special@23:8 join
LEPC    class=2 op=0x21a R@rd join
P2R     sub=25 two(4) .H1@42 R@rd name:PR a b join
R2P     sub=26 two(4) .H1@42 name:PR a source(,int@imm) join
PSET    class=2 op=0x211 .BF@47 .combine@27:2 .combine@48:2 d p(14,17) p(32,35) pc join
PSETP   class=2 op=0x212 .combine@27:2 .combine@48:2 pp p(14,17) p(32,35) pc join
CSET    class=2 op=0x213 .BF@47 .condition@10:5 .combine@48:2 d name:CC pc join
CSETP   class=2 op=0x214 .condition@10:5 .combine@48:2 pp name:CC pc join
VOTE    class=2 op=0x21b .vote@51:2 ( rd=255 | R@rd ) P@48:3 pc join
SHFL    class=2 op=0x1e2 .shuffle@33:2 P@51:3 R@rd a
        ( 31=1 int@23:5 | R@rb ) ( 32=1 int@37:13 | R@rc ) join

# Memory. LDG is a texture fetch whose slot holds the size, and RED an ATOM with no result.
names atomicType - S32 U64 F32.FTZ.RN U128 S64
format fetchedLoad ( $1=5 34:4=3 | $1=6 34:4=15 | $1!=5 $1!=6 34:4=1 )
  .size@$1 .phase@32:2 R@rd mem base@ra join
LD      class=0 61:3=6 .E@55 .{-,CG,CS,CV}@59:2 .loadSize@56:3 R@rd address(imm32) join
ST      class=0 61:3=7 .E@55 .storeCache@59:2 .size@56:3 address(imm32) R@rd join
LDG     class=1 60:4=6 rb=255 44:3=1 .E@39 fetchedLoad(47:3)
LDG     class=2 58:6=0x1c rb=255 .E@39 .CG fetchedLoad(45:3)
LDL     class=2 op=0x1e8 .{-,CG,LU,CV}@47:2 .size@51:3 R@rd address(23:24) join
STL     class=2 op=0x1ea .storeCache@47:2 .size@51:3 address(23:24) R@rd join
LDS     class=2 op=0x1e9 .loadSize@51:3 R@rd address(23:24) join
STS     class=2 op=0x1eb .size@51:3 address(23:24) R@rd join
LDSLK   class=2 op=0x1dd .size@51:3 P@48:3 R@rd address(23:24) join
STSCUL  class=2 op=0x1e1 .size@51:3 P@48:3 address(23:24) R@rd join
LDC     class=2 op=0x1f2 .size@51:3 .indexing@47:2 R@rd indexed(39:5,imm16) join
RED     class=2 59:5=13 rd=255 .E@51 .reduction@55:4 .atomicType@52:3 address(31:20) R@rb join
ATOM    class=2 59:5=13 rd!=255 .E@51 .atomic@55:4 .atomicType@52:3 R@rd address(31:20) R@rb join
ATOM    class=2 55:9=0xef .E@51 .CAS .64@52 R@rd address(31:20) swap(52,53,23) join
CCTL    class=2 56:8=0x7b .E@55 .cache@6:3 ( .cacheOp@2:4 | 2:4=6 .IVALL )
        mem located(25:30,<<2) join
CCTLL   class=2 op=0x1f0 ( .cacheOp@2:4 | 2:4=6 .IVALL ) mem located(25:22,<<2) join
MEMBAR  class=2 op=0x1f3 .{CTA,GL,SYS}@10:2 join

# Textures. The forms with .B take their handle from a register.
format fetched .NODEP@31 .phase@32:2 join
format maybeB  rb=255 | R@rb
format sample  R@rd a $2 $1 name:geometry@38:3 int@34:4
format tex     .level@44:3 .AOFFI@43 .DC@42 .NDV@41 fetched
format tld4    .{-,AOFFI,PTP}@43:2 .DC@42 .NDV@41 fetched
format tld     .{LZ,LL}@44 .AOFFI@41 .MS@43 .CL@42 fetched
format txq     fetched R@rd a name:query@25:6 $1 int@34:4
TEX     class=1 60:4=6 tex sample(int@47:13,maybeB)
TEX     class=2 op=0x1f6 .B tex sample(int@#0,maybeB)
TLD     class=2 58:6=0x1c tld sample(int@45:13,maybeB)
TLD     class=2 op=0x1e0 .B tld sample(int@#0,maybeB)
TLD4    class=1 60:4=7 .channel@45:2 tld4 sample(int@47:13,maybeB)
TLD4    class=2 op=0x1f7 .channel@45:2 .B tld4 sample(int@#0,maybeB)
TXD     class=2 55:9=0xec .AOFFI@54 fetched sample(int@41:13,R@rb)
TXD     class=2 55:9=0xfc .B .AOFFI@54 fetched sample(int@#0,R@rb)
TXQ     class=2 op=0x1d5 txq(int@41:13)
TXQ     class=2 op=0x1f5 .B txq(int@#0)
TEXDEPBAR class=2 op=0x1dc int@23:6 ignore@2:5 join

# Surfaces: the address is worked out by instructions, and the access goes to global memory.
names clamping - SD.R2 SD.R4 SD.R8 SD.R16 PL.R1 PL.R2 PL.R4 PL.R8 PL.R16
               BL.R1 BL.R2 BL.R4 BL.R8 BL.R16
names texelSize U8 S8 U16 S16 32 64 128
format surfaceLoad
  .B .{CA,-,CS,CV}@$1:2 .texelSize@$2:3 .{Z,TRAP,?,SDCL}@46:2 .{U32,S32,U8,S8}@52:2 R@rd mem base@ra
format surfaceStore
  ( $1:4=0 .B .{WB,-,CS,WT}@$2:2 .texelSize@$3:3 .{IGN,TRAP,?,SDCL}@$4:2 .{U32,S32,U8,S8}@$5:2 |
    .P .{WB,-,CS,WT}@$2:2 .channels@$1:4 .{IGN,TRAP,?,-}@$4:2 .{-,S32,U8,S8}@$5:2 ) mem base@ra
SUCLAMP 57:2=0 two(3) .1D@!56 .sign@51 .clamping@52:4 P@48:3 R@rd a b int@-42:6 join
SUBFM   sub=26 three(3) .3D@50 P@51:3 R@rd a bc join
SUEAU   sub=27 three(3) R@rd a bc join
SULDGA  class=2 59:5=6 surfaceLoad(54,56) constant pc join
SULDGA  class=2 op=0x1e6 surfaceLoad(31,33) R@rb pc join
SUSTGA  class=2 59:5=7 surfaceStore(4,54,56,2,8) constant c p(50,53) join
SUSTGA  class=2 op=0x1e7 surfaceStore(25,31,33,23,29) R@rd c p(50,53) join

# Control
field fromBank   7
field bank       39:5
field bankOffset 23:16
field distance   23:24
format barrier  47=1 int@10:8 | 47=0 R@ra
format count    46=1 int@23:12 | 46=0 R@rb
format anyCount 46=1 23:12=0 | count
BRA     class=0 55:9=0x24 .U@9 .LMT@8 when(2) relative
BRX     class=0 55:9=0x25 .LMT@8 when(2) indirect(distance)
JMP     class=0 55:9=0x21 .U@9 .LMT@8 when(2) absolute
JMX     class=0 55:9=0x20 .LMT@8 when(2) indirect(imm32)
CAL     class=0 55:9=0x26 always .NOINC@!8 relative
JCAL    class=0 55:9=0x22 always .NOINC@!8 absolute
PRET    class=0 55:9=0x27 always .NOINC@!8 relative
SSY     class=0 55:9=0x29 always relative
PBK     class=0 55:9=0x2a always relative
PCNT    class=0 55:9=0x2b always relative
PLONGJMP class=0 55:9=0x28 always relative
EXIT    class=0 55:9=0x30 .KEEPREFCOUNT@7 when(2)
LONGJMP class=0 55:9=0x31 when(2)
RET     class=0 55:9=0x32 when(2)
BRK     class=0 55:9=0x34 when(2)
CONT    class=0 55:9=0x35 when(2)
SAM     class=0 55:9=0x37 always
RAM     class=0 55:9=0x38 always
BPT     class=0 55:9=0 always .{DRAIN_ILLEGAL,CAL,PAUSE,TRAP,INT,DRAIN}@8:3 nonzero(23:20)
NOP     class=2 op=0x216 .TRIG@15 when(10) nonzero(imm16) join
BAR     class=2 op=0x215 35:3=0 .SYNC barrier anyCount 42:4=7
BAR     class=2 op=0x215 35:3=1 .ARV barrier count 42:4=7
BAR     class=2 op=0x215 35:3=2 .RED .{POPC,AND,OR}@38:2 barrier anyCount pc
B2R     class=2 op=0x217
        ( 35:2=0 R@rd int@10:8 | 35:2=1 .RESULT R@rd ( 48:3=7 | P@48:3 ) ra=255 ) join

# Video
field selectA  39:3
field selectB  31:3
field signA    51
field signB    52
field signD    57
field videoReg 53
field videoSat 58
field merge    54:3
field pairSelectA 37:4
field pairSelectB 33:4
field pairOwnA    39:2
field quadSelectA 35:4
field quadSelectB 31:4
format quadSource    quadReg($1) | quadSelectB=15 minusImm(23:8,$1)
format pairEnd  .SAT@58 .{-,ACC}@56:2 .pairMask@54:2 join
format quadEnd  .{-,ACC}@56:2 .quadMask@39:2+54:2 join
VADD    class=1 61:3=0 videoAdd(60,59) join
VABSDIFF class=2 59:5=0x14 .SD@signD videoTypes videoEnd video join
VMNMX   class=1 60:4=14 .UD@!signD videoTypes .MX@59 videoEnd video join
VSHL    class=2 59:5=0x17 videoShift(52) join
VSHR    class=2 59:5=0x16 videoShift(52) join
VMAD    class=2 59:5=0x1f videoMad(57,56,54) join
VSET    class=2 60:4=0 .icmp@57:3 videoTypes .merge@merge video join
VSETP   class=2 op=0x21e .icmp@46:2+50 wordTypes .combine@48:2 pp videoA(#0) signedB pc join
VADD2   class=1 61:3=1 .UD@!41 .pairTypes@51:2 ( 59:2=3 .AVRG pair(#0,#0) | pair(60,59) ) pairEnd
VABSDIFF2 class=2 59:5=0x15 .SD@41 .pairTypes@51:2 pair(#0,#0) pairEnd
VMNMX2  class=1 60:4=15 .UD@!41 .pairTypes@51:2 .MX@59 pair(#0,#0) pairEnd
VSET2   class=2 60:4=1 .icmp@57:3 .pairTypes@41+56 .{-,ACC}@51:2 .pairMask@54:2 pair(#0,#0) join
VADD4   class=1 60:4=13 .UD@!41 .quadTypes@51:2 ( 58:2=3 .AVRG quad(#0,#0) | quad(59,58) )
        .SAT@53 quadEnd
VABSDIFF4 class=2 58:6=0x20 .SD@41 .quadTypes@51:2 .SAT@53 quad(#0,#0) quadEnd
VMNMX4  class=2 59:5=0x1e .UD@!41 .quadTypes@51:2 .MX@58 .SAT@53 quad(#0,#0) quadEnd
VSET4   class=2 59:5=0x1d .icmp@51:3 .quadTypes@41+58 quad(#0,#0) quadEnd
)table"
