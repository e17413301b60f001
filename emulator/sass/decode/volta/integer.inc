// Integer arithmetic, logic, predicates and moves, on the vector and the uniform datapath.
R"table(
format sign  .U32@!73

# Moves.
format lanes  72:4=15 | int@72:4
MOV      op=0x002  rd vb(plain,u32) lanes
MOV      sm>=100 opcode=0xc02  ur=1 88=1 72:4=15 .SPILL rd ureg(32)
MOV      sm>=120 op=0x002  form!=4 80=1 .64 rd vb(plain,u32) ignore@72:4
MOV      sm>=120 opcode=0x402  .64 rd int@24:64
UMOV     sm>=75 opcode=0x882  guarduniform ureg(16) u32
UMOV     sm>=75 opcode=0xc82  uop ( sm>=120 .64@80 | ) ureg(16) ureg(32)
UMOV     sm>=120 opcode=0x482  uop .64 ureg(16) int@24:64
SEL      op=0x007  rd va(plain) vb(plain,u32) vin(87,90)
SEL      sm>=120 op=0x007  .64 rd va(plain)
         ( form=2 int@-32:33 | form=3 rb hint(123) | form=7 ur=1 ureg(32) ) vin(87,90)
USEL     sm>=75 op=0x087  uop ureg(16) ua(plain) ub(plain,u32) uin(87,90)
USEL     sm>=120 op=0x087  uop .64 ureg(16) ua(plain) ( form=2 int@-32:33 | form=6 ureg(32) )
         uin(87,90)
PRMT     op=0x016  .{-,F4E,B4E,RC8,ECL,ECR,RC16}@72:3 rd va(plain) vbc(plain,plain,u32)
UPRMT    sm>=75 op=0x096  uop ureg(16) ua(plain) ub(plain,u32) uc(plain)
S2R      opcode=0x919  rd sr
S2UR     sm>=75 opcode=0x9c3  guarduniform ureg(16) sr
CS2R     opcode=0x805  .32@!80 rd sr
CS2UR    sm>=120 opcode=0x8cb  guarduniform .32@!80 ureg(16) sr
format spread  sm>=100 .{-,FILL,BROADCAST}@86:2 |
format r2ur    ( 84=1 .OR spread vpred(81) | spread vout?(81) ) ureg(16) ra
R2UR     sm>=75 sm<90 opcode=0x3c2  r2ur
R2UR     sm>=90 opcode=0x2ca  r2ur hint(122)

# Addition. With .X a negated source is a complement.
# Before sm_100 a second carry without a first is refused, as its text would pass for the first.
format carries  sm<100 ( 81:6=63 | 81:3!=7 $1pred(81) $1out?(84) ) | sm>=100 $1pred(81) $1pred(84)
format addends  $1reg(16) carries($1) $1a($2) $1b($2,s32) $1c($2)
format iadd3    74=0 addends($1,negated) noIn ignore@77:4
                | 74=1 .X addends($1,inverted) $1in(87,90) $1in(77,80)
IADD3    op=0x010  iadd3(v)
UIADD3   sm>=75 op=0x090  uop iadd3(u)
UIADD3   sm>=75 op=0x097  uop .64 iadd3(u)
format iadd  rd vout?(81) va($1) vb($1,s32)
IADD     sm>=120 op=0x035  .64@73 ( 74=0 iadd(negated) noIn | 74=1 .X iadd(inverted) vin(87,90) )
format viadd  .{32,16x2,S32,S16x2,U8x4,S8x4}@73:3 .ISAT@80 $1reg(16) $1a(negated) $1b(negated,u32)
VIADD    sm>=90 sm<120 op=0x036  .16x2@73 rd va(plain) vb(negated,u32)
VIADD    sm>=120 op=0x036  viadd(v)
UVIADD   sm>=120 op=0x049  uop viadd(u)
IABS     op=0x013  rd vb(plain,s32)
UIABS    sm>=120 op=0x04d  uop ureg(16) ub(plain,s32)
format vabsdiff  rd vout?(81) va(plain) vbc(plain,plain,u32)
VABSDIFF  sm<120 op=0x014  sign vabsdiff
VABSDIFF4 sm<120 op=0x015  .U8@!73 .ACC@75 vabsdiff

# A shift and an addition. Only .HI without .SX32 reads a third source.
format leaOperands  $1reg(16) $1out?(81) $1a($2) $3 int@75:5
format leaCarry     74=0 $2 leaOperands($1,negated,$3(negated)) noIn
                    | 74=1 .X $2 leaOperands($1,inverted,$3(inverted)) $1in(87,90)
format vleaB   vb($1,u32) noRc
format uleaB   ub($1,u32) noRc
format vleaBC  vb($1,u32) vc(plain) | form=2 rc hint(123) u32
format uleaBC  ub($1,u32) uc(plain) | form=2 uc(plain) u32
format lea     80=0 leaCarry($1,,$1leaB)
               | 80=1 .HI ( 73=1 leaCarry($1,.SX32,$1leaB) | 73=0 leaCarry($1,,$1leaBC) )
LEA      op=0x011  lea(v)
ULEA     sm>=75 op=0x091  uop lea(u)
UCLEA    sm>=75 op=0x0bc  uop ureg(16) upred(81) ureg(24) ( form=4 int@32:16 | form=6 ureg(32) )
         int@73:4

# Multiplication. nvdisasm names the uses of IMAD as a move, an addition or a shift.
format imadAlias
  ( 24:8=255 | form=1 32:8=255 | form=2 64:8=255 | form=3 64:8=255 | form=4 32:32=0
    | form=4 32:32=1 64:8=255 ) ur=0 .MOV
  | form=4 32:32=1 .IADD
  | form=4 pow2@32:31 63=0 32:32!=0x10000 64:8=255 .SHL
  |
format imad  74=0 $2 sign $1reg(16) $3 $1a(plain) $1bc(plain,negated,s32) noIn
             | 74=1 sign .X $1reg(16) $3 $1a(plain) $1bc(plain,inverted,s32) $1in(87,90)
IMAD     op=0x024  imad(v,imadAlias,noOut)
IMAD     op=0x025  form!=2 .WIDE imad(v,,vout?(81))
IMAD     sm>=75 op=0x027  form!=2 .HI imad(v,,vout?(81))
UIMAD    sm>=75 op=0x0a4  uop imad(u,,noOut)
UIMAD    sm>=75 op=0x0a5  form!=2 uop .WIDE imad(u,,uout?(81))
UIMAD    sm>=120 op=0x0a6  form!=2 uop .HI imad(u,,uout?(81))
IDP      op=0x026  form!=4 ( 76:2=0 .4A .{U8,S8}@73 | .{1=2A.LO,3=2A.HI}@76:2 .{U16,S16}@73 )
         .{U8,S8}@74 rd va(plain) vb(plain,u32) ( sm<75 vc(plain) | sm>=75 vc(negated) )
CLMAD    sm>=80 op=0x02c  form!=2 form!=4 .{LO,HI}@77 rd ra ( vonly(plain,u32) rc | rc vwideC(plain,u32) )

# Comparisons, minima and maxima.
# With .EX a last predicate carries the result for the low halves.
format vlowHalf  sm<80 ( 68:4=7 | vin(68,71) ) | 72=1 vin(68,71) | ignore@68:4
format ulowHalf  72=1 uin(68,71) | ignore@68:4
format isetp  .{F,LT,EQ,LE,GT,NE,GE,T}@76:3 ( sm>=120 80=1 .{U64,S64}@73 | sign ) .combine@74:2
  .EX@72 $1pred(81) $1pred(84) $1a(plain) $1b(plain,s32) $1in(87,90) $1lowHalf
ISETP    op=0x00c  isetp(v)
UISETP   sm>=75 op=0x08c  uop isetp(u)
format imnmx  .{U32,-,U64,S64}@73:2 $1pred(81) $1pred(84) $1reg(16) $1a(plain) $1b(plain,s32)
              $1in(87,90) $1in(77,80)
IMNMX    sm>=72 sm<120 op=0x017  sign rd va(plain) vb(plain,s32) vin(87,90)
IMNMX    sm>=120 op=0x017  imnmx(v)
UIMNMX   sm>=120 op=0x085  uop imnmx(u)
format lanewise  ( sm<120 .{U32,-,U16x2,S16x2}@72:2
                 | sm>=120 .{U32,S32,U16x2,S16x2,U8x4,S8x4}@72:3 )
                 .RELU@76
format extremum  sm<100 ( 81:6=63 | 81:3!=7 84:3!=7 vpred(81) vpred(84) )
                 | sm>=100 sm<120 vpred(81) vpred(84) | sm>=120 ignore@81:6
format vimnmx  lanewise $1reg(16) extremum $1a(plain) $1b(plain,s32) $1in(87,90)
VIMNMX   sm>=90 op=0x048  vimnmx(v)
UVIMNMX  sm>=120 op=0x04a  uop vimnmx(u)
VIMNMX3  sm>=90 sm<120 op=0x00f  lanewise rd va(plain) vb(plain,u32) vc(plain) vin(87,90)
VIADDMNMX sm>=90 sm<120 op=0x046  lanewise rd va(plain) vbc(negated,plain,u32) vin(87,90)

# Bits.
format lop3  .LUT .PAND@80 $1out?(81) $1reg(16) $1a(plain) $1b(plain,u32) $1c(plain) int@72:8
             $1in(87,90)
LOP3     op=0x012  lop3(v)
ULOP3    sm>=75 op=0x092  uop lop3(u)
format shf  .{L,R}@76 .W@75 .{S64,U64,S32,U32}@73:2 .HI@80 $1reg(16) $1a(plain)
            $1bc(plain,plain,u32)
SHF      op=0x019  shf(v)
USHF     sm>=75 op=0x099  uop shf(u)
SGXT     op=0x01a  .W@75 sign rd va(plain) vb(plain,u32)
USGXT    sm>=75 op=0x09a  uop .W@75 sign ureg(16) ua(plain) ub(plain,u32)
BMSK     op=0x01b  .W@75 rd va(plain) vb(plain,u32)
UBMSK    sm>=75 op=0x09b  uop .W@75 ureg(16) ua(plain) ub(plain,u32)
FLO      op=0x100  sign .SH@74 rd vout?(81) vonly(inverted,u32)
UFLO     sm>=75 op=0x0bd  uop sign .SH@74 ureg(16) uout?(81) ub(inverted,u32)
BREV     op=0x101  rd vonly(plain,u32)
UBREV    sm>=75 op=0x0be  uop ureg(16) ub(plain,u32)
POPC     op=0x109  rd vonly(inverted,u32)
UPOPC    sm>=75 op=0x0bf  uop ureg(16) ub(inverted,u32)

# Predicates.
format signBit  suffix:SIGN spaced
format plop3    .LUT $1pred(81) $1pred(84) $2 int@$3 int@16:8
PLOP3    opcode=0x81c  plop3(v,vin(87,90) vin(77,80) ( 67=0 vin(68,71)
         | sm>=75 67=1 uin(68,71) ),64:3+72:5)
PLOP3    op=0x01d  form!=4 plop3(v,vin(87,90) vb(signBit,u32) vin(68,71),72:8)
PLOP3    op=0x01e  form!=4 plop3(v,vin(87,90) vb(signBit,u32) vc(signBit),72:8)
PLOP3    op=0x01f  form!=4 plop3(v,va(signBit) vb(signBit,u32) vc(signBit),72:8)
UPLOP3   sm>=75 opcode=0x89c  guarduniform plop3(u,uin(87,90) uin(77,80) uin(68,71),64:3+72:5)
UPLOP3   sm>=75 opcode=0x29d  uop plop3(u,uin(87,90) ub(signBit,u32) uin(68,71),72:8)
UPLOP3   sm>=75 opcode=0x29e  uop plop3(u,uin(87,90) ub(signBit,u32) uc(signBit),72:8)
UPLOP3   sm>=75 opcode=0x29f  uop plop3(u,ua(signBit) ub(signBit,u32) uc(signBit),72:8)
format maskOfPredicates  sm<90 s32 | u32
format wholeByte  form=4 32:32=0xff
format uniformMask  form=4 u32 | form=6 ureg(32)
P2R      op=0x003  .byte@76:2 rd name:PR va(plain) vb(plain,maskOfPredicates)
R2P      op=0x004  name:PR va(plain) suffix:byte@76:2 ( wholeByte | vb(plain,u32) )
UP2UR    sm>=75 op=0x083  uop .byte@76:2 ureg(16) name:UPR ureg(24) uniformMask
UR2UP    sm>=75 op=0x084  uop name:UPR ureg(24) suffix:byte@76:2 ( wholeByte | uniformMask )
)table"
