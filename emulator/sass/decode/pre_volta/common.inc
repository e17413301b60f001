// What the tables of Fermi, Kepler and Maxwell share: spellings, and the shapes of operands.
R"table(
# A family supplies the fields that are named here, and these formats:
#   bReg, bConst, bImm, cConst  tests of what the second or the third source is
#   constant                    a constant as a source
#   noBase                      a test that an address has RZ for its base
#   quadSource                  the second source of a video instruction on four bytes
# Bits 64 to 67 are the reuse hints from the scheduling word. They are zero before Maxwell.

names rounding   - RM RP RZ
names toInteger  - FLOOR CEIL TRUNC
names toIntegral - PASS PASS PASS ROUND FLOOR CEIL TRUNC
names flush      - FTZ FMZ
names scale      - D2 D4 D8 M8 M4 M2
names icmp       F LT EQ LE GT NE GE T
names fcmp       F LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU T
names fselect    F LT EQ LE - NE GE NUM NAN LTU EQU LEU GTU NEU GEU T
names condition  F LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU T OFF LO SFF LS HI SFT HS OFT
                 CSM_TA CSM_TR CSM_MX FCSM_TA FCSM_TR FCSM_MX RLE RGT
names combine    AND OR XOR
names logic      AND OR XOR PASS_B
names sign       U32 -
names signs      U32.U32 S32.U32 U32.S32 -
names extended   - XLO XMED XHI
names permute    - F4E B4E RC8 ECL ECR RC16
names function   COS SIN EX2 LG2 RCP RSQ RCP64H RSQ64H
names floats     ? F16 F32 F64
names integers   U8 U16 U32 U64 S8 S16 S32 S64
names bytes      - B1 B2 B3
names size       U8 S8 U16 S16 - 64 128
names loadSize   U8 S8 U16 S16 - 64 128 U.128
names storeCache - CG CS WT
names indexing   - IL IS ISL
names atomic     ADD MIN MAX INC DEC AND OR XOR EXCH
names reduction  ADD MIN MAX INC DEC AND OR XOR
names cacheOp    ? PF1 PF1.5 PF2 WB IV ? RS ? RSLB
names cache      - U C I CRS
names vote       ALL ANY EQ
names shuffle    IDX UP DOWN BFLY
names geometry   1D ARRAY_1D 2D ARRAY_2D 3D ARRAY_3D CUBE ARRAY_CUBE
names level      - LZ LB LL ? ? LBA LLA
names phase      - T P
# Of the 256 ways to combine the values of a quad of lanes, those that ptxas uses for gradients.
names quadSigns  PPPPPPPP 0xcc=ZPPPZPPP 0xf0=ZPZPPPPP
names channel    R G B A
names channels   ? R G RG B RB GB RGB A RA GA RGA BA RBA GBA -
names query      1=TEX_HEADER_DIMENSION TEX_HEADER_TEXTURE_TYPE 5=TEX_HEADER_SAMPLER_POS
                 16=TEX_SAMPLER_FILTER 18=TEX_SAMPLER_LOD 20=TEX_SAMPLER_WRAP
                 22=TEX_SAMPLER_BORDER_COLOR
names special    SR_LANEID SR_CLOCK SR_VIRTCFG SR_VIRTID SR_PM0 SR_PM1 SR_PM2 SR_PM3 SR_PM4 SR_PM5
                 SR_PM6 SR_PM7 28=SR_AFFINITY 32=SR_TID SR_TID.X SR_TID.Y SR_TID.Z SR_CTA_PARAM
                 SR_CTAID.X SR_CTAID.Y SR_CTAID.Z SR_NTID 48=SR_SWINLO SR_SWINSZ SR_SMEMSZ
                 SR_SMEMBANKS SR_LWINLO SR_LWINSZ SR_LMEMLOSZ SR_LMEMHIOFF SR_EQMASK SR_LTMASK
                 SR_LEMASK SR_GTMASK SR_GEMASK SR_REGALLOC 64=SR_GLOBALERRORSTATUS
                 66=SR_WARPERRORSTATUS 80=SR_CLOCKLO SR_CLOCKHI SR_GLOBALTIMERLO SR_GLOBALTIMERHI

# Operands. An immediate keeps its signs as suffixes: 0.5.NEG, 0x8.INV.
format d        R@rd suffix:CC@cc
format d32      R@rd suffix:CC@cc32
format a        R@ra reuse@64
format c        R@rc reuse@66
format p        P@$1:3 not@$2
format pp       P@pd P@pe
format pc       P@pc not@pcNot
format negAbs   neg@$1 abs@$2
format marks    suffix:{-,NEG}@$1 suffix:{-,ABS}@$2
format sourceIn bReg R@rb reuse@$1 $2 | bConst constant $2 | bImm $3
format source   sourceIn(65,$1,$2)
format b        source(,int@-imm)
format negB     source(neg@$1,int@-imm marks($1,#0))
format notB     source(not@$1,int@-imm suffix:{-,INV}@$1)
format fa       a negAbs($1,$2)
format fb       source(negAbs($1,$2),f32@imm<<12 marks($1,$2))
format db       source(negAbs($1,$2),f64@imm<<44 marks($1,$2))
format addend   sourceIn(66,negAbs($1,$2),$3 marks($1,$2))
format lanes    $1:4=15 | int@$1:4
format nonzero  $1=0 | int@$1

# The second and third sources: how an immediate reads, and the two minus signs.
format sources  cConst R@rc reuse@65 neg@$2 constant neg@$3 |
                source(neg@$2,$1 marks($2,#0)) c neg@$3
format bc       sources(int@-imm,#0,#0)

# The values of a compare-and-swap: a pair of registers from rb, or rb and RZ in either order.
format swap     $2:2=0 ( $1=0 $3=0 rb!=254 R@rb R@rb^1 | $1=1 $3:2=0 rb!=252 R@rb R@rb^2 ) |
                $2:2=1 R@rb R@#255 | $2:2=2 rb!=255 R@#255 R@rb

# Two minus signs mean "plus one". $3 and $4 are the operands with and without signs.
format plusOne  $1+$2=3 .PO $4 | $3

# Conversions. A source narrower than a register says which part of it to take.
format part     source(spaced enclosed $1 negAbs($2,$3),$4 marks($2,$3) $1)
format sameFloat to+from=5 | to+from=10 | to+from=15
format fromFloat
  from=1 part(suffix:H1@$1,$2,$3,f16@imm16) | from=2 part(,$2,$3,f32@imm<<12) |
  from=3 part(,$2,$3,f64@imm<<44)

# Addresses. With no base the offset is unsigned, and RZ is printed only if it stands alone.
format located  noBase ( $1=0 base@ra | offset@$1$2 ) | base@ra offset@-$1$2
format address  mem located($1,)
format indexed  const@$1 ( noBase | base@ra ) offset@-$2

# Control. Instructions that push on the reconvergence stack ignore their guard.
format always   guard@#7 guardnot@#0
format when     $1:5=15 | name:CC suffix:condition@$1:5
format goal     fromBank=0 $1 | fromBank=1 const@bank offset@-bankOffset
format relative goal(target@-distance)
format absolute goal(int@imm32)
format indirect fromBank=0 R@ra ( $1=0 | int@-$1 joined ) |
                fromBank=1 ( bankOffset=0 const@bank base@ra | indexed(bank,bankOffset) )

# Video instructions. Each source has a sign and a selector, which together give its type.
names videoType U8 U8 U8 U8 U16 U16 U32 ? S8 S8 S8 S8 S16 S16 S32
names videoPart - B1 B2 B3 - H1 -
names merge     MRG_16H MRG_16L MRG_8B0 MRG_8B2 ACC MIN MAX -
format typeA    .videoType@selectA+signA
format allTypes typeA ( videoReg=1 .videoType@selectB+signB | videoReg=0 .{U16,S16}@signB )
format wordTypes videoReg=1 selectA+signA=14 selectB+signB=14 | allTypes
format videoTypes sm>=50 videoReg=0 selectA+signA=14 signB=1 | wordTypes
format shiftTypes
  selectA+signA=14 ( videoReg=1 selectB=6 | sm>=50 videoReg=0 ) |
  typeA ( videoReg=1 .videoType@selectB | videoReg=0 .U16 )
format videoA   a enclosed suffix:videoPart@selectA neg@$1
format videoR   videoReg=1 R@rb reuse@65 enclosed suffix:videoPart@selectB
format minusImm $1=0 int@#0 ignore@$2 | int@$1 neg@$2
format videoB   videoR neg@$1 | videoReg=0 minusImm(imm16,$1)
format signedB  sm>=50 videoReg=0 signB=1 int@-imm16 | videoB(#0)
format video    d videoA(#0) signedB c
format videoNeg d videoA($1) videoB($2) c
format videoEnd .SAT@videoSat .merge@merge
format videoAdd .UD@!signD videoTypes plusOne($1,$2,videoNeg($1,$2),videoNeg(#0,#0)) videoEnd
format videoShift .UD@!signD shiftTypes .W@$1 videoEnd videoNeg(#0,#0)
format videoMad
  ( sm>=60 allTypes | sm<60 videoTypes ) plusOne($1,$2,videoNeg($1,#0) neg@$2,videoNeg(#0,#0))
  .{-,SHR_7,SHR_15}@$3:2 .SAT@videoSat

# Those on two halves and on four bytes. A selector numbers the parts of both sources together.
names pairA     00 01 02 03 - 11 12 13 20 21 22 23 30 31 32 33
names pairB     00 01 02 03 10 11 12 13 20 21 22 23 30 31 - 33
names pairTypes U16.U16 S16.U16 U16.S16 -
names pairMask  ? X Y -
names quadA     0000 1111 2222 3333 - 4321 5432 6543 3201 3012 0213 3120 1230 2310
names quadB     4444 5555 6666 7777 - 6543 5432 4321 4567 6745 5476
names quadTypes U8.U8 S8.U8 U8.S8 -
names quadMask  ? Z W ZW X XZ XW XZW Y YZ YW YZW XY XYZ XYW -
format pair
  d ( videoReg=1 a suffix:pairA@pairSelectA neg@$1 R@rb suffix:pairB@pairSelectB neg@$2 |
      videoReg=0 a suffix:{00,01,-,11}@pairOwnA neg@$1 minusImm(imm16,$2) ) c
format quad     d a enclosed suffix:quadA@quadSelectA neg@$1 quadSource($2) c
format quadReg  R@rb reuse@65 enclosed suffix:quadB@quadSelectB neg@$1
)table"
