// Conversions between the formats of numbers.
R"table(
# Bits 75 and up give the result's width and bits 84 and up the source's. Those that
# involve 64 bits have opcodes of their own.
format fromFloat  84:3=1 $1only(halfSigns,f16@32:16) | 84:3=2 $1only(signs,single)
                  | 84:3=3 $1only(signs,double) | sm>=90 84:3=4 $1only(halfSigns,bf16@32:16)
format bytePart   suffix:byte@60:2 spaced
format halfPart   suffix:H1@60 spaced
format fromInteger  84:2=0 form!=4 $1only(bytePart,u32) | 84:2=1 form!=4 $1only(halfPart,u32)
                    | 85=1 ( 74=1 $1only(plain,s32) | $1only(plain,u32) )
format toFloat  .{1=F16,-,F64}@75:3 | sm>=90 75:3=4 .BF16
format ofFloat  .{1=F16,-,F64}@84:3 | sm>=90 84:3=4 .BF16
format f2f   .FTZ@80 ( .{1=F16,F32,F64}@75:3 | ( sm>=90 | sm>=80 84:3=2 ) 75:3=4 .BF16 )
             .{1=F16,F32,F64,BF16}@84:3
             .rounding@78:2 $1reg(16) fromFloat($1)
format f2i   .FTZ@80 .{U8,S8,U16,S16,U32,-,U64,S64}@72+75:2 ofFloat .toInteger@78:2 .NTZ@77
             $1reg(16)
             fromFloat($1)
format i2f   toFloat .{U8,S8,U16,S16,U32,-,U64,S64}@74+84:2 .rounding@78:2 $1reg(16) fromInteger($1)
format frnd  ( types=0x09 | types=0x12 | types=0x1b | types=0x24 ) .FTZ@80 toFloat
             .toInteger@78:2 $1reg(16) fromFloat($1)
format narrow  75:2!=3 84:2!=3
format wide    75:2=3 | 84:2=3
field  types    75:3+84:3
format resizes  types!=0x09 types!=0x12 types!=0x1b types!=0x24
F2F      op=0x104  narrow resizes f2f(v)
F2F      op=0x110  wide resizes f2f(v)
F2I      op=0x105  narrow f2i(v)
F2I      op=0x111  wide f2i(v)
I2F      op=0x106  narrow i2f(v)
I2F      op=0x112  wide i2f(v)
FRND     op=0x107  narrow frnd(v)
FRND     op=0x113  wide frnd(v)
UF2F     sm>=120 op=0x05b  uop narrow resizes f2f(u)
UF2I     sm>=120 op=0x05c  uop narrow f2i(u)
UI2F     sm>=120 op=0x05a  uop narrow i2f(u)
UFRND    sm>=120 op=0x05d  uop narrow frnd(u)

format i2fp  75:3=2 84:2=2 .F32 .{U32,S32}@74 .{-,3=RZ}@78:2 $1reg(16) ( 74=1 $1b(plain,s32)
             | $1b(plain,u32) )
I2FP     sm>=86 op=0x045  i2fp(v)
UI2FP    sm>=120 op=0x05e  uop i2fp(u)
format i2i   .{U8,S8,U16,S16}@76:2 .S32 .SAT $1reg(16) $1b(plain,s32)
I2I      sm>=75 op=0x038  i2i(v)
UI2I     sm>=120 op=0x04e  uop i2i(u)
format clamps  sm<86 .SAT | sm>=86 sm<90 .{SAT,-,SATRELU}@74:2
               | sm>=90 ( 74:2=2 $1relu | .{-,SAT}@74 )
format vrelu   .SATRELU
format urelu   .RELU
format i2ip  .{U8,S8,U16,S16,U2,S2,U4,S4}@76:3 .S32 clamps($1) $1reg(16) $1a(plain)
  $1b(plain,s32) $1c(plain) ( 78=0 suffix:{-,H1}@72:2 | 77:2=2 72:2=3 suffix:28
  | 77:2=3 72:2=2 suffix:24 )
I2IP     sm>=75 op=0x039  i2ip(v)
UI2IP    sm>=120 op=0x04f  uop i2ip(u)
format upperC  suffix:H1@72 spaced
format f2ip  .{U8,S8}@76:2 .F32 .{-,3=TRUNC}@78:2 .NTZ@74 .RELU@75 $1reg(16) $1a(plain)
             $1bc(plain,upperC,single)
F2IP     sm>=86 op=0x043  f2ip(v)
UF2IP    sm>=120 op=0x059  uop f2ip(u)

# Packing conversions. The mode chooses which sources there are.
field packMode    78+89:2
field packResult  76+85:3
field packSource  73:2+82:2
format upperB  ( packSource=5 suffix:byte@72+88 | packSource!=5 suffix:H1@88 ) spaced
format toward  .{-,3=RZ}@79:3 | sm>=100 packResult=12 79:3=2 .RP
format packing
  packMode=0 .PACK_AB toward $1reg(16) $1a(plain) $1b(plain,single) noRc
  | sm>=100 packMode=0 79:3=4 .PACK_AB.RS $1reg(16) $1a(plain) $1b(plain,single) $1c(plain)
  | packMode=1 .MERGE_C toward $1reg(16) noRa $1bc(plain,upperC,single)
  | packMode=2 .UNPACK_B toward $1reg(16) noRa ( form!=4 | 72+88=0 ) $1b(upperB,single) noRc
  | packMode=3 ( sm>=100 | 77=0 ) .PACK_B toward $1reg(16) noRa $1b(plain,single) noRc
  | packMode=4 .UNPACK_B_MERGE_C toward $1reg(16) noRa $1bc(plain,upperC,single)
  | packMode=5 .PACK_AB_MERGE_C ( toward | sm>=100 packResult!=12 79:3=4 .RS ) $1reg(16) $1a(plain)
  $1bc(plain,upperC,single)
format tiny  .{8=E5M2,E4M3}@packResult | sm>=100 .{3=E2M1,6=E2M3,E3M2,12=E8}@packResult
format packedTypes  89:2=0 .{F16,BF16}@packResult .F32
  | packMode=2 77=0 packResult=0 .F16 ( .{2=E5M2,E4M3}@packSource
  | sm>=100 .{5=E2M1,E2M3,E3M2}@packSource )
  | sm>=100 packMode=2 75=0 77=0 packResult=1 packSource=11 .BF16.E8
  | packMode=3 packResult=5 .TF32.F32
  | packMode=4 tiny ( packSource=1 .F16 | sm>=100 .{9=BF16}@packSource )
  | packMode=5 tiny .F32
F2FP     sm>=80 sm<89 op=0x03e  89:2=0 .SATFINITE@77 .RELU@75 .BF16@76 packing(v)
F2FP     sm>=89 op=0x03e  .SATFINITE@77 .RELU@75 packedTypes packing(v)
# Those with a pair of scales, in the low half of c or above the half that is merged.
format scaled  ( form=3 rb hint(123) | form=1 ur=1 ureg(32) | form=5 single ) upperB rc hint(124)
  | ( form=2 ur=1 rc hint(123) upperB ureg(32) | form=7 rc hint(123) upperB single )
F2FP     sm>=100 op=0x03e  packMode=2 packResult=1 .SATFINITE@77 .RELU@75 .BF16
         .{2=E5M2,E4M3,5=E2M1,E2M3,E3M2,10=S2_6}@packSource .UNPACK_B rd noRa scaled suffix:H0
F2FP     sm>=100 op=0x03e  packResult=11 .SATFINITE .RELU@75 .S2_6
         ( packMode=4 packSource=9 .BF16 | packMode=5 .F32 ) 72=0 79:3=0 packing(v)
UF2FP    sm>=86 sm<100 op=0x0ba  uop 75:2=1 84:2=2 89:2=0 packing(u)
)table"
