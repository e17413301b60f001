// The encodings of Fermi, sm_20 and sm_21, and of sm_30, in cuobjdump's later spelling.
R"table(
field class  0:4
field op     59:5
field wideOp 58:6
field rd     14:6
field ra     20:6
field rb     26:6
field rc     49:6
field pd     17:3
field pe     14:3
field pc     49:3
field pcNot  52
field cc     48
field cc32   58
field imm    26:20
field imm16  26:16
field imm32  26:32

format common   guard@10:3 guardnot@13
format constant const@42:4+26 offset@28:14<<2
format noBase   ra=63
# Pops the reconvergence stack. It is always the last modifier.
format join     .S@4

format bReg     46:2=0
format bConst   46:2=1
format cConst   46:2=2
format bImm     46:2=3

# Floating point
FADD    class=0 op=10 .FTZ@5 .rounding@55:2 .SAT@49 d fa(9,7) fb(8,6) join
FMUL    class=0 op=11 .flush@6:2 .scale@49:3 .rounding@55:2 .SAT@5 d a neg@57 fb(#0,#0) join
FFMA    class=0 op=6 .flush@6:2 .rounding@55:2 .SAT@5 d a neg@9 sources(f32@imm<<12,#0,8) join
FMNMX   class=0 op=1 .FTZ@5 d fa(9,7) fb(8,6) pc join
FSET    class=0 60:4=1 .BF@5 .fcmp@55:4 .FTZ@59 .combine@53:2 d fa(9,7) fb(8,6) pc join
FSETP   class=0 60:4=2 .fcmp@55:4 .FTZ@59 .combine@53:2 pp fa(9,7) fb(8,6) pc join
FCMP    class=0 op=7 .fselect@55:4 .FTZ@5 R@rd a sources(f32@imm<<12,#0,#0) join
RRO     class=0 op=12 .{SINCOS,EX2}@5 R@rd fb(8,6) join
MUFU    class=0 op=25 .function@26:4 .SAT@5 R@rd fa(9,7) join
FADD32I class=2 op=5 .FTZ@5 d32 fa(9,7) f32@imm32 join
FMUL32I class=2 op=6 .flush@6:2 .SAT@5 d32 a f32@imm32 join
FFMA32I class=2 op=4 .flush@6:2 .SAT@5 d32 a neg@9 f32@imm32 R@rd neg@8 join
DADD    class=1 op=9 .rounding@55:2 d fa(9,7) db(8,6) join
DMUL    class=1 op=10 .rounding@55:2 d a neg@9 db(#0,#0) join
DFMA    class=1 op=4 .rounding@55:2 d a neg@9 sources(f64@imm<<44,#0,8) join
DMNMX   class=1 op=1 d fa(9,7) db(8,6) pc join
DSET    class=1 op=2 .BF@5 .fcmp@55:4 .combine@53:2 d fa(9,7) db(8,6) pc join
DSETP   class=1 op=3 .fcmp@55:4 .combine@53:2 pp fa(9,7) db(8,6) pc join

# Integers
format addEnd .SAT@5 .X@6 join
ISUB    class=3 op=9 8:2=1 d a b addEnd
ISUB    class=3 op=9 8:2=2 ( bConst | bImm ) d b a addEnd
IADD    class=3 op=9 plusOne(9,8,d a neg@9,d a) b addEnd
IADD32I class=2 op=1 plusOne(9,8,d32 a neg@9,d32 a) int@-imm32 addEnd
ISCADD  class=3 op=8 plusOne(56,55,d a neg@56 negB(55),d a b) int@5:5 join
ISCADD32I class=2 op=8 d32 a int@-imm32 int@5:5 join
IMUL    class=3 op=10 .signs@7+5 .HI@6 d a b join
IMUL32I class=2 op=2 .signs@7+5 .HI@6 d32 a int@-imm32 join
IMAD    class=3 op=4 .signs@7+5 .HI@6
        plusOne(9,8,d a neg@9 sources(int@-imm,#0,8),d a bc) .SAT@56 .X@55 join
IMAD32I class=2 op=0 .signs@7+5 .HI@6
        plusOne(9,8,d32 a neg@9 int@-imm32 R@rd neg@8,d32 a int@-imm32 R@rd) join
ISAD    class=3 op=7 .sign@5 d a bc join
IMNMX   class=3 op=1 .sign@5 .extended@6:2 d a b pc join
ISET    class=3 op=2 .BF@7 .icmp@55:3 .sign@5 .X@6 .combine@53:2 d a b pc join
ISETP   class=3 op=3 .icmp@55:3 .sign@5 .X@6 .combine@53:2 pp a b pc join
ICMP    class=3 op=6 .icmp@55:3 .sign@5 R@rd a bc join

# Bits
LOP     class=3 op=13 .logic@6:2 .X@5 d a not@9 notB(8) join
LOP32I  class=2 op=7 .logic@6:2 .X@5 d32 a not@9 int@imm32 suffix:INV@8 join
SHL     class=3 op=12 .W@9 .X@6 d a b join
SHR     class=3 op=11 .sign@5 .W@9 .X@7 .BREV@8 d a b join
BFE     class=3 op=14 .sign@5 .BREV@8 d a b join
BFI     class=3 op=5 d a bc join
FLO     class=3 op=15 .sign@5 .SH@6 d notB(8) join
POPC    class=4 wideOp=21 R@rd a not@9 notB(8) join
PRMT    class=4 wideOp=9 .permute@5:3 R@rd a bc join

# Conversions
field to   20:2
field from 23:2
format fromInteger part(( from=0 suffix:bytes@55:2 | from=1 suffix:H1@56 | ),8,6,int@-imm)
F2F     class=4 wideOp=4 .FTZ@55 .floats@to .floats@from
        ( sameFloat .toIntegral@49:2+7 | .rounding@49:2 ) .SAT@5 d fromFloat(56,8,6) join
F2I     class=4 wideOp=5 .FTZ@55 .integers@to+7 .floats@from .toInteger@49:2
        d fromFloat(56,8,6) join
I2F     class=4 wideOp=6 .floats@to .integers@from+9 .rounding@49:2 d fromInteger join
I2I     class=4 wideOp=7 .integers@to+7 .integers@from+9 .SAT@5 d fromInteger join

# Moves and predicates
names shape 41=SR_NTID.X SR_NTID.Y SR_NTID.Z SR_GRIDPARAM SR_NCTAID.X SR_NCTAID.Y SR_NCTAID.Z
MOV     class=4 wideOp=10 R@rd b lanes(5) join
MOV32I  class=2 wideOp=6 R@rd int@imm32 lanes(5) join
SEL     class=4 wideOp=8 R@rd a b pc join
S2R     class=4 wideOp=11 R@rd ( special:special@26:8 | special:shape@26:8 ) join
LEPC    class=4 wideOp=17 R@rd join
P2R     class=4 wideOp=12 .H1@5 R@rd name:PR a b join
R2P     class=4 wideOp=13 .H1@5 name:PR a source(,int@imm) join
PSET    class=4 wideOp=2 .BF@5 .combine@30:2 .combine@53:2 d p(20,23) p(26,29) pc join
PSETP   class=4 wideOp=3 .combine@30:2 .combine@53:2 pp p(20,23) p(26,29) pc join
CSET    class=4 wideOp=0 .BF@5 .condition@20:5 .combine@53:2 d name:CC pc join
CSETP   class=4 wideOp=1 .condition@20:5 .combine@53:2 pp name:CC pc join
VOTE    class=4 wideOp=18 .vote@5:2 R@rd P@54:3 p(20,23) join
SHFL    sm>=30 class=5 op=17 .shuffle@55:2 P@8:2+58 R@rd a
        ( 5=1 int@26:5 | R@rb ) ( 6=1 int@42:13 | R@rc ) join

# Memory
names atomicType 4=- U64 7=S32 11=F32.FTZ.RN
format atomicAddress address(26:17+55:3)
LD      class=5 op=16 .E@58 .{-,CG,CS,CV}@8:2 .size@5:3 R@rd address(imm32) join
LDU     sm<30 class=5 op=17 .E@58 .size@5:3 R@rd address(imm32) join
ST      class=5 op=18 .E@58 .storeCache@8:2 .size@5:3 address(imm32) R@rd join
LDL     class=5 56:8=0xc0 .{-,CG,LU,CV}@8:2 .size@5:3 R@rd address(26:24) join
STL     class=5 56:8=0xc8 .storeCache@8:2 .size@5:3 address(26:24) R@rd join
LDS     class=5 56:8=0xc1 .size@5:3 R@rd address(26:24) join
STS     class=5 56:8=0xc9 .size@5:3 address(26:24) R@rd join
LDLK    sm<30 class=5 op=20 .size@5:3 P@8:2+58 R@rd address(imm32) join
STUL    sm<30 class=5 wideOp=58 .size@5:3 address(imm32) R@rd join
LDSLK   sm<30 class=5 wideOp=49 .size@5:3 P@50:3 R@rd address(26:24) join
STSUL   sm<30 class=5 wideOp=51 .size@5:3 address(26:24) R@rd join
LDSLK   sm>=30 class=5 op=21 .size@5:3 P@8:2+58 R@rd address(26:24) join
STSCUL  sm>=30 class=5 op=23 .size@5:3 P@8:2+58 address(26:24) R@rd join
LDC     class=6 wideOp=5 .size@5:3 .indexing@8:2 R@rd indexed(bank,imm16) join
RED     class=5 62:2=0 .E@58 .reduction@5:4 .atomicType@9+59:3 address(imm32) R@rd join
ATOM    class=5 op=10 5:4=9 .E@58 .CAS .64@9 R@43:6 atomicAddress R@rd c join
ATOM    class=5 62:2=1 rc=63 .E@58 .atomic@5:4 .atomicType@9+59:3 R@43:6 atomicAddress R@rd join
CCTL    class=5 op=19 .E@58 .cache@26:2 ( .cacheOp@5:3 | 5:3=6 .IVALL ) mem located(28:30,<<2)
        ignore@rd join
CCTLL   class=5 wideOp=52 ( .cacheOp@5:3 | 5:3=6 .IVALL ) mem located(28:22,<<2) ignore@rd join
MEMBAR  class=5 wideOp=56 .{CTA,GL,SYS}@5:2 join

# Textures. A fetch names a texture and, if it filters, a sampler; sm_30 has one slot for both.
format fetched .NODEP@9 .phase@7:2 join
format sample  R@rd a ( rb=63 | R@rb ) ( sm>=30 int@32:13 | sm<30 int@32:8 $1 )
               name:geometry@51:3 int@46:4
TEX     class=6 60:4=8 .level@57:3 .AOFFI@54 .DC@56 .NDV@45 fetched sample(int@40:5)
TLD     class=6 60:4=9 .{LZ,LL}@57 .AOFFI@54 .MS@55 .CL@56 fetched sample()
TLD4    class=6 60:4=10 .channel@5:2 .{-,AOFFI,PTP}@54:2 .DC@56 .NDV@45 fetched sample(int@40:5)
TEXDEPBAR sm>=30 class=6 60:4=15 int@26:6 ignore@5:5 join

# Control. Every barrier but an arrival is a reduction, whose result may go to RZ.
field fromBank   14
field bank       42:5
field bankOffset 26:16
field distance   26:24
format barrier ( 47=1 int@20:4 | 47=0 a ) ( 46=1 int@26:12 | 46=0 R@rb )
BRA     class=7 op=8 .U@15 .LMT@16 when(5) relative
BRX     class=7 op=9 .LMT@16 when(5) indirect(distance)
JMP     class=7 op=0 .U@15 .LMT@16 when(5) absolute
JMX     class=7 op=1 .LMT@16 when(5) indirect(imm32)
CAL     class=7 op=10 always .NOINC@!16 relative
JCAL    class=7 op=2 always .NOINC@!16 absolute
PRET    class=7 op=15 always .NOINC@!16 relative
SSY     class=7 op=12 always relative
PBK     class=7 op=13 always relative
PCNT    class=7 op=14 always relative
PLONGJMP class=7 op=11 always relative
EXIT    class=7 op=16 when(5)
LONGJMP class=7 op=17 when(5)
RET     class=7 op=18 when(5)
BRK     class=7 op=21 when(5)
CONT    class=7 op=22 when(5)
BPT     class=7 op=26 always .{DRAIN,CAL,PAUSE,TRAP}@14:2 int@26:20
NOP     class=4 wideOp=16 .TRIG@50 when(5) nonzero(imm16) join
BAR     class=4 wideOp=20 5:3=0 53:3=7 .RED .POPC R@rd barrier pc join
BAR     class=4 wideOp=20 7=0 .RED .{?,AND,OR}@5:2 R@rd P@53:3 barrier pc join
BAR     class=4 wideOp=20 5:3=4 .ARV barrier ignore@rd+49:7 join

# Video
field selectA  44:3
field selectB  32:3
field signA    6
field signB    5
field signD    42
field videoReg 47
field videoSat 9
field merge    55:3
field pairSelectA 40:4
field pairSelectB 36:4
field pairOwnA    42:2
field quadSelectA 40:4
field quadSelectB 36:4
format quadSource    videoReg=1 quadReg($1) | videoReg=0 minusImm(26:8,$1)
format lanewise .{-,SAT}@$1 .{-,4=ACC}@44:3
format pairEnd  lanewise($1) .pairMask@55:2 join
format quadEnd  lanewise($1) .quadMask@34:2+55:2 join
VADD    class=4 op=24 videoAdd(8,7) join
VMNMX   class=4 op=25 .UD@!signD videoTypes .MX@7 videoEnd video join
VABSDIFF class=4 op=26 .SD@signD videoTypes videoEnd video join
VSET    class=4 op=27 .icmp@7:3 videoTypes .merge@merge video join
VSHR    class=4 op=28 videoShift(7) join
VSHL    class=4 op=29 videoShift(7) join
VMAD    class=4 op=30 videoMad(8,7,55) join
VSETP   class=4 op=31 .icmp@7:3 wordTypes .combine@53:2 pp videoA(#0) signedB pc join
VADD2   class=4 wideOp=40 .UD@!57 .pairTypes@6+5 ( 7:2=3 .AVRG pair(#0,#0) | pair(8,7) ) pairEnd(9)
VMNMX2  class=4 wideOp=41 .UD@!57 .pairTypes@6+5 .MX@7 pair(#0,#0) pairEnd(9)
VABSDIFF2 class=4 wideOp=42 .SD@57 .pairTypes@6+5 pair(#0,#0) pairEnd(9)
VSET2   class=4 wideOp=43 .icmp@7:3 .pairTypes@6+5 pair(#0,#0) pairEnd(#0)
VADD4   class=4 wideOp=32 .UD@!57 .quadTypes@6+5 ( 7:2=3 .AVRG quad(#0,#0) | quad(8,7) ) quadEnd(9)
VMNMX4  class=4 wideOp=33 .UD@!57 .quadTypes@6+5 .MX@7 quad(#0,#0) quadEnd(9)
VABSDIFF4 class=4 wideOp=34 .SD@57 .quadTypes@6+5 quad(#0,#0) quadEnd(9)
VSET4   class=4 wideOp=35 .icmp@7:3 .quadTypes@6+5 quad(#0,#0) quadEnd(#0)
)table"
