// The encodings of Maxwell and Pascal, sm_50 to sm_62.
R"table(
field op     51:13
field sub    51:5
field rd     0:8
field ra     8:8
field rb     20:8
field rc     39:8
field pd     3:3
field pe     0:3
field pc     39:3
field pcNot  42
field cc     47
field cc32   52
field imm    20:19+56
field imm16  20:16
field imm32  20:32

format common   guard@16:3 guardnot@19 ignore@64:4
format constant const@34:5 offset@-20:14<<2
format noBase   ra=255

# The top byte holds the form of the sources and a group; the bits below pick the instruction.
format bReg     59:5=0b01011
format bConst   59:5=0b01001
format cConst   59:5=0b01010
format bImm     60:4=3
format two      56:3=$1 ( bReg | bConst ) | bImm 57:3=$1
format three    two($1) | cConst 56:3=$1

# Floating point
FADD    sub=11 two(4) .FTZ@44 .rounding@39:2 .SAT@50 d fa(48,46) addend(45,49,f32@imm<<12)
FMUL    sub=13 two(4) .flush@44:2 .scale@41:3 .rounding@39:2 .SAT@50 d a fb(48,#0)
FFMA    55=1 three(1) .flush@53:2 .rounding@51:2 .SAT@50 d a sources(f32@imm<<12,48,49)
FMNMX   sub=12 two(4) .FTZ@44 d fa(48,46) fb(45,49) pc
FSET    63=0 two(0) .BF@52 .fcmp@48:4 .FTZ@55 .combine@45:2 d fa(43,54) fb(53,44) pc
FSETP   52:4=11 two(3) .fcmp@48:4 .FTZ@47 .combine@45:2 pp fa(43,7) fb(6,44) pc
FCMP    52:4=10 three(3) .fselect@48:4 .FTZ@47 R@rd a sources(f32@imm<<12,#0,#0)
FCHK    sub=17 two(4) .DIVIDE P@pd fa(48,46) fb(45,49)
RRO     sub=18 two(4) .{SINCOS,EX2}@39 R@rd fb(45,49)
MUFU    op=0xa10 ( .function@20:4 | sm>=52 20:4=8 .SQRT ) .SAT@50 R@rd fa(48,46)
FSWZADD op=0xa1f .FTZ@44 .rounding@39:2 .NDV@38 d a R@rb reuse@66 name:quadSigns@28:8
FADD32I 58:6=2 .FTZ@55 d32 fa(56,54) f32@imm32 marks(53,57)
FMUL32I 56:8=0x1e .flush@53:2 .SAT@55 d32 a f32@imm32
FFMA32I 58:6=3 .flush@53:2 .SAT@55 d32 a neg@56 f32@imm32 R@rd reuse@66 neg@57
DADD    sub=14 two(4) .rounding@39:2 d fa(48,46) addend(45,49,f64@imm<<44)
DMUL    sub=16 two(4) .rounding@39:2 d a db(48,#0)
DFMA    52:4=7 three(3) .rounding@50:2 d a sources(f64@imm<<44,48,49)
DMNMX   sub=10 two(4) d fa(48,46) db(45,49) pc
DSET    55=0 two(1) .BF@52 .fcmp@48:4 .combine@45:2 d fa(43,54) db(53,44) pc
DSETP   52:4=8 two(3) .fcmp@48:4 .combine@45:2 pp fa(43,7) db(6,44) pc

# Pairs of halves
names halves  - F32 H0_H0 H1_H1
format halfD  .{-,F32,MRG_H0,MRG_H1}@49:2 R@rd
format half   enclosed suffix:halves@$1:2
format halfA  fa($1,$2) half(47)
format halfB  R@rb reuse@$2 half(28) negAbs(31,$1)
format halfK  55=1 constant negAbs($1,$2) | 55=0 f16@30:9+56<<6 f16@20:10<<6
format half32 R@rd a half(53) neg@$1 f16@36:16 f16@imm16
HADD2     sm>=53 op=0xba2 halfD .FTZ@39 .SAT@32 halfA(43,44) halfB(30,66)
HADD2     sm>=53 57:7=0x3d halfD .FTZ@39 .SAT@52 halfA(43,44) halfK(56,54)
HMUL2     sm>=53 op=0xba1 halfD .flush@39:2 .SAT@32 halfA(#0,44) halfB(30,65)
HMUL2     sm>=53 57:7=0x3c halfD .flush@39:2 .SAT@52
          ( 55=1 halfA(#0,44) | halfA(43,44) ) halfK(43,54)
HFMA2     sm>=53 op=0xba0 halfD .flush@37:2 .SAT@32 halfA(#0,#0) halfB(#0,65) c half(35) neg@30
HFMA2     sm>=53 59:5=0x0e halfD .flush@57:2 .SAT@52 halfA(#0,#0) halfK(56,#0) c half(53) neg@51
HFMA2     sm>=53 59:5=0x0c 55=1 halfD .flush@57:2 .SAT@52 halfA(#0,#0)
          R@rc reuse@65 half(53) neg@56 constant neg@51
HSET2     sm>=53 op=0xba3 .BF@49 .fcmp@35:4 .FTZ@50 .combine@45:2 R@rd halfA(43,44) halfB(30,65) pc
HSET2     sm>=53 57:7=0x3e .BF@53 .fcmp@49:4 .FTZ@54 .combine@45:2 R@rd halfA(43,44) halfK(56,#0) pc
HSETP2    sm>=53 op=0xba4 .fcmp@35:4 .H_AND@49 .FTZ@6 .combine@45:2 pp halfA(43,44) halfB(30,65) pc
HSETP2    sm>=53 57:7=0x3f .fcmp@49:4 .H_AND@53 .FTZ@6 .combine@45:2 pp halfA(43,44) halfK(56,54) pc
HADD2_32I sm>=53 57:7=0x16 .FTZ@55 .SAT@52 half32(56)
HMUL2_32I sm>=53 57:7=0x15 .flush@55:2 .SAT@52 half32(#0)
HFMA2_32I sm>=53 57:7=0x14 .flush@55:2 half32(#0) R@rd reuse@66 neg@52

# Integers
names thirds - H0 H1
format maybeP $1:3=7 | P@$1:3
format shift  nonzero($1:5)
IADD    sub=2 two(4) plusOne(49,48,d a neg@49 negB(48),d a b) .SAT@50 .X@43
IADD32I 57:7=0x0e plusOne(56,55,d32 a neg@56,d32 a) .SAT@54 .X@53 int@-imm32
IADD3   52:12=0x5cc .{-,RS,LS}@37:2 .X@48 d a neg@51 third(35) negB(50) third(33) c neg@49 third(31)
format third enclosed suffix:thirds@$1:2
IADD3   52:4=12 two(4) .X@48 d a neg@51 source(neg@50,int@imm marks(50,#0)) c neg@49
ISCADD  sub=3 two(4) plusOne(49,48,d a neg@49 negB(48),d a b) int@39:5
ISCADD32I 58:6=5 d32 a int@-imm32 int@53:5
LEA     sub=26 two(3) .X@46 maybeP(48) d a neg@45 b shift(39)
LEA     op=0xb7b .HI .X@38 maybeP(48) d a neg@37 b c shift(28)
LEA     58:6=6 .HI .X@57 maybeP(48) d a neg@56 constant c shift(51)
IMUL    sub=7 two(4) .signs@40:2 .HI@39 d a b
IMUL32I 56:8=0x1f .signs@54:2 .HI@53 d32 a int@-imm32
IMAD    55=0 three(2) .signs@48+53 .HI@54
        plusOne(52,51,d a neg@52 sources(int@-imm,#0,51),d a bc) .SAT@50 .X@49
IMAD32I 58:6=4 .signs@54+57 .HI@53
        plusOne(56,55,d32 a neg@56 int@-imm32 R@rd neg@55,d32 a int@-imm32 R@rd) reuse@66
names xmadSigns - S16.U16 U16.S16 S16.S16
names xmadMode  - CLO CHI CSFU CBCC
format high  enclosed suffix:H1@$1
format xmad  .xmadSigns@48:2 .PSL@$1 .xmadMode@50:$2 .MRG@$3 .X@$4 d a high(53)
XMAD    54:10=0x16c xmad(36,3,37,38) R@rb reuse@65 high(35) c
XMAD    54:2=0 57:7=0x1b xmad(36,3,37,38) ( 49=1 int@-imm16 | int@imm16 ) c
XMAD    57:7=0x27 xmad(55,2,56,54) constant spaced high(52) c
XMAD    55:9=0xa2 .xmadSigns@48:2 .xmadMode@50:2 .X@54 d a high(53) R@rc reuse@65 high(52) constant
IDP     sm>=61 54:10=0x14f 51:2=3 .{4A.U8,2A.LO.U16,4A.S8,2A.LO.S16,?,2A.HI.U16,?,2A.HI.S16}@48:3
        .{U8,S8}@47 R@rd a ( 53=1 R@rb reuse@65 | 53=0 constant ) c
IMNMX   sub=4 two(4) .sign@48 .extended@43:2 d a b pc
ISET    52:4=5 two(3) .BF@44 .icmp@49:3 .sign@48 .X@43 .combine@45:2 d a b pc
ISETP   52:4=6 two(3) .icmp@49:3 .sign@48 .X@43 .combine@45:2 pp a b pc
ICMP    52:4=4 three(3) .icmp@49:3 .sign@48 R@rd a bc

# Bits
names result - T Z NZ
format funnel .W@50 .{-,?,U64,S64}@37:2 .{-,HI,X,XHI}@48:2 d a ( bReg b | bImm int@20:6 ) c
LOP     sub=8 two(4) .logic@41:2 .X@43 .result@44:2 maybeP(48) d a not@39 notB(40)
LOP32I  58:6=1 .logic@53:2 .X@57 d32 a not@55 int@imm32 suffix:INV@56
LOP3    op=0xb7c .LUT .X@38 .result@36:2 maybeP(48) d a b c int@28:8
LOP3    57:7=1 .LUT .X@56 d a constant c int@48:8
LOP3    58:6=15 .LUT .X@57 d a int@-imm c int@48:8
SHL     sub=9 two(4) .W@39 .X@43 d a b
SHR     sub=5 two(4) .sign@48 .W@39 .{-,?,X,XHI}@43:2 .BREV@40 d a b
SHF     sub=31 two(3) .L funnel
SHF     sub=31 two(4) .R funnel
BFE     sub=0 two(4) .sign@48 .BREV@40 d a b
BFI     sub=30 three(3) d a bc
FLO     sub=6 two(4) .sign@48 .SH@41 d notB(40)
POPC    sub=1 two(4) R@rd notB(40)
PRMT    52:4=12 three(3) .permute@48:4 R@rd a bc

# Conversions
field to   8:2
field from 10:2
format fromInteger part(( from=0 suffix:bytes@41:2 | from=1 41=0 suffix:H1@42 | ),45,49,int@-imm)
F2F     sub=21 two(4) .FTZ@44 .floats@to .floats@from
        ( sameFloat .toIntegral@39:2+42 | .rounding@39:2 ) .SAT@50 d fromFloat(41,45,49)
        ( from=1 | spaced@#0 )
F2I     sub=22 two(4) to!=0 .FTZ@44 .integers@to+12 .floats@from .toInteger@39:2
        d fromFloat(41,45,49)
I2F     sub=23 two(4) .floats@to .integers@from+13 .rounding@39:2 d fromInteger
I2I     sub=28 two(4) to!=3 from!=3 .integers@to+12 .integers@from+13 .SAT@50 d fromInteger

# Moves and predicates
names counter 72=SR_PM_HI0 SR_PM_HI1 SR_PM_HI2 SR_PM_HI3 SR_PM_HI4 SR_PM_HI5 SR_PM_HI6 SR_PM_HI7
format systemValue
  R@rd ( special:special@rb | special:counter@rb | sm>=60 special:{46=SR_LWINHI,SR_SWINHI}@rb )
MOV     sub=19 two(4) R@rd b lanes(39)
MOV32I  52:12=0x010 R@rd int@imm32 lanes(12)
SEL     sub=20 two(4) R@rd a b pc
S2R     op=0x1e19 systemValue
CS2R    op=0xa19 systemValue
LEPC    op=0xa1a R@rd
P2R     sub=29 two(4) .bytes@41:2 R@rd name:{PR,CC}@40 a b
R2P     sub=30 two(4) name:{PR,CC}@40 a enclosed suffix:bytes@41:2 source(,int@imm)
PSET    op=0xa11 .BF@44 .combine@24:2 .combine@45:2 d p(12,15) p(29,32) pc
PSETP   op=0xa12 .combine@24:2 .combine@45:2 pp p(12,15) p(29,32) pc
CSET    op=0xa13 .BF@44 .condition@8:5 .combine@45:2 d name:CC pc
CSETP   op=0xa14 .condition@8:5 .combine@45:2 pp name:CC pc
VOTE    op=0xa1b .vote@48:2 ( rd=255 | R@rd ) P@45:3 pc
SHFL    op=0x1de2 .shuffle@30:2 P@48:3 R@rd R@ra ( 28=1 int@20:5 | R@rb ) ( 29=1 int@34:13 | R@rc )

# Memory
names loadCache  - CG CI CV
format halfAtomic sm>=60 .F16x2.RN | sm>=52 .F16x2.FTZ.RN
format atomicType $1:3=4 halfAtomic | $1:3=6 $2 | .{-,S32,U64,F32.FTZ.RN,?,S64}@$1:3
format globalType atomicType($1,sm>=60 .F64.RN)
format sharedWord mem located(30:22,<<2)
LD      61:3=4 .E@52 .loadCache@56:2 .loadSize@53:3 R@rd address(imm32) maybeP(58)
ST      61:3=5 .E@52 .storeCache@56:2 .size@53:3 address(imm32) R@rd maybeP(58)
LDG     op=0x1dda .E@45 .loadCache@46:2 .loadSize@48:3 R@rd address(20:24)
STG     op=0x1ddb .E@45 .storeCache@46:2 .size@48:3 address(20:24) R@rd
LDL     op=0x1de8 .{-,LU,CI,CV}@44:2 .size@48:3 R@rd address(20:24)
STL     op=0x1dea .storeCache@44:2 .size@48:3 address(20:24) R@rd
LDS     op=0x1de9 ( 44=1 48:3=4 .U.32 | .U@44 .size@48:3 ) R@rd address(20:24)
STS     op=0x1deb .size@48:3 address(20:24) R@rd
LDC     op=0x1df2 48:3!=6 .size@48:3 .indexing@44:2 R@rd indexed(36:5,imm16)
ATOM    56:8=0xed .E@48 .atomic@52:4 globalType(49) R@rd address(28:20) R@rb
ATOM    52:12=0xeef .E@48 .CAS .64@49 R@rd address(28:20) swap(49,50,20)
RED     op=0x1d7f .E@48 .reduction@23:3 globalType(20) address(28:20) R@rd
ATOMS   56:8=0xec .atomic@52:4 .{-,S32,U64,S64}@28:2 R@rd sharedWord R@rb
ATOMS   55:9=0x1dc 53:2!=3 .{CAST,CAST.SPIN,CAS}@53:2 .64@52 R@rd sharedWord swap(52,28,20)
CCTL    53:11=0x77b .E@52 .cache@4:3 ( .cacheOp@0:4 mem located(22:30,<<2) | 0:4=6 noBase .IVALL )
CCTLL   op=0x1df0 .cacheOp@0:4 mem located(22:22,<<2)
CCTLT   op=0x1d7e .IVALL
MEMBAR  op=0x1df3 .{CTA,GL,SYS,VC}@8:2 .{-,IVALLD,IVALLT,IVALLTD}@0:2

# Textures. The forms with .B take their handle from a register, and all use the reuse bits
# for their phase.
field slot 36:13
format fetched .NODEP@49 ( .phase@64:2 | )
format maybeB rb=255 | R@rb
format levelClamp $1=0 | sm>=52 $1=1 .LC
format sample ( 51:3=7 | sm>=52 P@51:3 ) R@rd R@ra $2 $1 name:geometry@28:3 int@31:4
format tex    .level@$1:3 levelClamp($2) .AOFFI@$3 .DC@50 .NDV@35 fetched
format tld4   .{-,AOFFI,PTP}@$1:2 .DC@50 fetched
format bound  $1=0 sample(int@slot,$2) | $1=1 .B sample(int@#0,$2)
format scalar fetched R@28:8 R@rd R@ra $1 int@slot
format scalarChannels
  28:8=255 name:{R,G,B,A,RG,RA,GA,BA}@50:3 | 28:8!=255 name:{RGB,RGA,RBA,GBA,RGBA}@50:3
format precision 59=1 58=0 | sm>=53 59=0 .F16 ( 58=0 | sm>=60 58=1 .RTZ )
TEX     59:5=0x18 tex(55,58,54) sample(int@slot,maybeB)
TEX     54:10=0x37a .B tex(37,40,36) sample(int@#0,maybeB)
TLD     57:7=0x6e bound(56,maybeB) .{LZ,LL}@55 .AOFFI@35 .MS@50 .CL@54 fetched
TLD4    58:6=0x32 .channel@56:2 tld4(54) sample(int@slot,maybeB)
TLD4    54:10=0x37b .channel@38:2 .B tld4(36) sample(int@#0,maybeB)
TXD     55:9=0x1bc bound(54,R@rb) levelClamp(50) .AOFFI@35 fetched
TMML    op=0x1beb .LOD .NDV@35 fetched R@rd R@ra int@slot name:geometry@28:3 int@31:4
TXQ     op=0x1be9 fetched R@rd R@ra name:query@22:6 int@slot int@31:4
TXQ     op=0x1bea .B fetched R@rd R@ra name:query@22:6 int@#0 int@31:4
TEXS    60:4=13 57=0 58:2!=3 precision .{LZ,-,LZ,LL,DC,LL.DC,LZ.DC,-,LZ,LZ.DC,-,LZ,-,LL}@53:4
        scalar(maybeB)
        name:{1D,2D,2D,2D,2D,2D,2D,ARRAY_2D,ARRAY_2D,ARRAY_2D,3D,3D,CUBE,CUBE}@53:4 scalarChannels
TLDS    60:4=13 57=1 58:2!=3 precision .{LZ,LL,LZ,?,LZ.AOFFI,LL,LZ.MS,LZ,LZ,12=LL.AOFFI}@53:4
        scalar(maybeB) name:{1D,1D,2D,?,2D,2D,2D,3D,ARRAY_2D,12=2D}@53:4 scalarChannels
TLD4S   56:8=0xdf 54=0 ( 55=0 | sm>=53 55=1 .F16 ) .channel@52:2 .AOFFI@51 .DC@50 scalar(R@rb)

# Surfaces
names surface     1D 1D_BUFFER 1D_ARRAY 2D 2D_ARRAY 3D
format surfaceType $1:3=7 .SD64 | atomicType($1,.SD32)
format clamp      .{IGN,-,TRAP}@49:2
format handle     51=0 R@rc | 51=1 int@slot
format texel      52=1 .D .BA@23 .surface@33:3 .$1@24:2 .size@20:3 |
                  52=0 .P .surface@33:3 .$1@24:2 .channels@20:4
SULD    53:11=0x758 texel(loadCache) clamp R@rd mem base@ra handle
SUST    53:11=0x759 texel(storeCache) clamp mem base@ra R@rd handle
SURED   52:12=0xeb5 .D .BA@23 .surface@33:3 .reduction@24:3 surfaceType(20) clamp
        mem base@ra R@rd handle
SURED   52:12=0xeb4 .P .surface@33:3 .reduction@24:3 clamp mem base@ra R@rd handle
SUATOM  54:10=0x3a8 .D .BA@28 .surface@33:3 .atomic@29:4 surfaceType(51) clamp
        R@rd mem base@ra R@rb int@slot
SUATOM  op=0x1d4e .D .BA@28 .surface@33:3 .atomic@29:4 surfaceType(36) clamp
        R@rd mem base@ra R@rb R@rc

# Control
field fromBank   5
field bank       36:5
field bankOffset 20:16
field distance   20:24
format barrier  44=1 int@8:8 | 44=0 R@ra
format count    43=1 int@20:12 | 43=0 R@rb
format anyCount 43=1 20:12=0 | count
BRA     52:12=0xe24 .U@7 .LMT@6 when(0) relative
BRX     52:12=0xe25 .LMT@6 when(0) indirect(distance)
JMP     52:12=0xe21 .U@7 .LMT@6 when(0) absolute
JMX     52:12=0xe20 .LMT@6 when(0) indirect(imm32)
CAL     52:12=0xe26 always .NOINC@!6 relative
JCAL    52:12=0xe22 always .NOINC@!6 absolute
PRET    52:12=0xe27 always .NOINC@!6 relative
SSY     52:12=0xe29 always relative
PBK     52:12=0xe2a always relative
PCNT    52:12=0xe2b always relative
PEXIT   52:12=0xe23 always target@-distance
PLONGJMP 52:12=0xe28 always relative
EXIT    52:12=0xe30 .KEEPREFCOUNT@5 when(0)
LONGJMP 52:12=0xe31 when(0)
RET     52:12=0xe32 when(0)
BRK     52:12=0xe34 when(0)
CONT    52:12=0xe35 when(0)
SYNC    op=0x1e1f when(0)
SAM     52:12=0xe37 always
RAM     52:12=0xe38 always
BPT     52:12=0xe3a always .{DRAIN_ILLEGAL,CAL,PAUSE,TRAP,INT,DRAIN}@6:3 nonzero(20:20)
NOP     op=0xa16 .TRIG@13 when(8) nonzero(imm16)
BAR     op=0x1e15 32:3=0 .SYNC barrier anyCount 39:4=7
BAR     op=0x1e15 32:3=1 .ARV barrier count 39:4=7
BAR     op=0x1e15 32:3=2 .RED .{POPC,AND,OR}@35:2 barrier anyCount pc
B2R     op=0x1e17 ( 32:2=0 R@rd int@8:8 | 32:2=1 .RESULT R@rd maybeP(45) ra=255 )
DEPBAR  op=0x1e1e ( 29=1 .LE name:{SB0,SB1,SB2,SB3,SB4,SB5}@26:3 int@20:6 | ) ( 0:6=0 | set@0:6 )

# Video
field selectA  36:3
field selectB  28:3
field signA    48
field signB    49
field signD    54
field videoReg 50
field videoSat 55
field merge    51:3
field quadSelectA 32:4
field quadSelectB 28:4
format quadSource quadReg($1) | quadSelectB=15 ( 49=1 int@-20:8 | int@20:8 )
VADD    58:6=8 videoAdd(57,56)
VABSDIFF 56:8=0x54 .SD@signD videoTypes videoEnd video
VMNMX   57:7=0x1d .UD@!signD videoTypes .MX@56 videoEnd video
VSHL    56:8=0x57 videoShift(49)
VSHR    56:8=0x56 videoShift(49)
VMAD    56:8=0x5f videoMad(54,53,51)
VSET    57:7=0x20 .icmp@54:3 videoTypes .merge@merge video
VSETP   op=0xa1e .icmp@43:2+47 wordTypes .combine@45:2 pp videoA(#0) signedB pc
VABSDIFF4 55:9=0xa0 .SD@38 .quadTypes@48:2 .SAT@50 .{-,ACC}@53:2 .quadMask@36:2+51:2 quad(#0,#0)
)table"
