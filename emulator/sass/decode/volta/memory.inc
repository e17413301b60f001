// Loads, stores, atomics, caches and fences.
R"table(
# Ordering and scope are two fields up to sm_75, and one from sm_80.
names ordering  - CONSTANT.PRIVATE CONSTANT.CTA CONSTANT.CTA.PRIVATE ? STRONG.SM STRONG.GPU.PRIVATE
  STRONG.GPU MMIO.GPU CONSTANT.SM STRONG.SYS CONSTANT.SM.PRIVATE MMIO.SYS
format scope  .{CTA,SM,GPU,SYS}@77:2 .PRIVATE@76
format loadOrder   sm<80 .{CONSTANT,-,STRONG,MMIO}@79:2 scope
                   | sm>=80 ( .ordering@77:4 | .{4=CONSTANT,13=CONSTANT.VC,15=CONSTANT.GPU}@77:4 )
format storeOrder  sm<80 .{1=-,STRONG,MMIO}@79:2 scope
                   | sm>=80 ( .ordering@77:4 | 77:4=4 .STRONG.SM.PRIVATE )
format atomicOrder  ( sm>=80 | 79:2!=3 ) storeOrder

# Addresses. RZ is left out when another term is there to print.
format offset24  offset@-40:24
format baseOr    24:8=255 $1!=0 | base@24:8
format direct    mem baseOr(40:24) ( 24:8=255 offset@40:24 | offset24 )
format uniformBase  mem ( 24:8=255 $1!=0 | uniform@24:8 ) offset@-$1
format stride    sm>=75 suffix:{-,X4,X8,X16}@78:2 |
format localAt   ur=0 direct | sm>=75 ur=1 mem ( 24:8=255 | base@24:8 ) uregAs(uniform,$1) offset24
                 | sm>=80 ur=1 76=1 mem uregAs(desc,$1) base@24:8 offset24
format sharedAt  ur=0 ( 78:2=0 direct | 24:8!=255 mem base@24:8 stride offset24 )
                 | sm>=75 ur=1 mem ( 24:8=255 78:2=0 | base@24:8 stride ) uregAs(uniform,$1)
                 offset24
# A global address with a uniform register: where that is, the bit that makes the base 64 bits wide,
# and the bit that makes the uniform register a descriptor. Up to sm_89 nvdisasm hides a descriptor
# unless bit 101 is set.
format described  sm<90 101=0 ignore@$1:6 | ( sm>=90 | 101=1 ) uregAs(desc,$1)
format globalBase  sm<90 24:8=255 ( $1=0 | $1=1 72=1 ) | base@24:8 ( $1=0 suffix:U32
                   | $1=1 72=1 24:8!=255 suffix:64 )
format globalWith  ur=1 mem ( sm>=80 $3=1 $2=1 72=1 24:8!=255 described($1) base@24:8 suffix:64
                            | sm>=75 globalBase($2) uregAs(uniform,$1) )
format globalAt  globalWith($1,$2,$3) offset24
format atomicAt  sm<100 globalAt(64,70,71) | sm>=100 globalWith(64,63,$1) offset@-40:23
format reduceAt  sm<100 globalAt(64,90,71) | sm>=100 globalAt(64,90,81)
format generic   mem baseOr(32:32) ( 24:8=255 offset@32:32 | offset@-32:32 )

format prefetch  sm>=80 .{-,LTC64B,LTC128B,LTC256B}@68:2 | sm>=75 .{-,LTC64B,LTC128B}@68:2 |
format load      .E@72 .eviction@84:3 prefetch ( .size@73:3 | sm<80 73:3=7 .U.128 ) loadOrder
format store     .E@72 .eviction@84:3 .size@73:3 storeOrder
format loadIf?   sm>=75 ( 64:4=0 | P@!64:3 not@67 ) |
LD       opcode=0x980  load rd ( ur=0 generic | globalAt(32,90,76) ) loadIf?
LDG      op=0x181  load vout?(81) rd ( form=1 direct | form=4 globalAt(32,90,76) ) loadIf?
ST       op=0x185  store ( form=1 generic rc | form=4 globalAt(64,90,76) rb )
STG      op=0x186  store ( form=1 direct | form=4 globalAt(64,90,76) ) rb
format storeForm  form=1 ur=0 | form=4 ur=1
LDL      opcode=0x983  .eviction@84:3 .size@73:3 rd localAt(32)
STL      op=0x187  storeForm .eviction@84:3 .size@73:3 localAt(64) rb
LDS      opcode=0x984  ( sm<80 .U@76 | ) .size@73:3 rd sharedAt(32)
STS      op=0x188  storeForm .size@73:3 sharedAt(64) rb
format at256  ur=1 mem 24:8!=255 ( 75:2=3 uregAs(desc,$1) base@24:8 suffix:64
              | base@24:8 suffix:{U32,64}@75:2 uregAs(uniform,$1) )
format wide256  .E .eviction@84:3 .{EFL2,ENL2,ELL2}@81:2
LDG      sm>=100 opcode=0x97e  wide256 .{-,LTC64B,LTC128B,LTC256B}@73:2 .256 loadOrder rc rd
         at256(32) offset@-40:17<<5
         ( 57:7+72=255 | int@57:7+72 ) ( 87:4=0 | P@!87:3 not@90 )
STG      sm>=100 opcode=0x97f  wide256 .256 storeOrder at256(64) offset@-40:19<<5 rb rd
         ( 59:5+88:3=255 | int@59:5+88:3 )
QSPC     op=0x1aa  .E@72 ( .{G,L,S}@73:2 | sm>=90 73:2=3 .D ) vpred(81) rd
         ( form=1 direct | form=4 76=0 globalAt(32,90,76) )

# Constants.
names constantSize  U8 S8 U16 S16 - 64
format ldc  .constantSize@73:3 .{-,IL,IS,ISL}@78:2 rd
LDC      opcode=0xb82  ldc const@54:5 baseOr(38:16) offset@-38:16
LDC      sm>=75 opcode=0x582  ur=1 ( sm>=80 | 78:2=0 ) ldc const uregAs(cx,24)
         ( 64:8=255 offset@38:16 | base@64:8 offset@-38:16 )
format uldc  guarduniform .constantSize@73:3 ureg(16)
ULDC     sm>=75 sm<100 opcode=0xab9  uldc ( ur=0 const@54:5 offset@-38:16
         | ur=1 const cx@24:6 offset@38:16 )
ULDC     sm>=75 sm<100 opcode=0xabb  ur=1 uldc const@54:5 uniform@24:6 offset@-38:16
LDCU     sm>=100 opcode=0x7ac  uop .size@73:3 ureg(16) const@54:5 ( 24:8=255 37:17!=0
         | uniform@24:8 ) offset@-37:17

# Atomics. From sm_90 those on floats have opcodes of their own.
names operation  ADD MIN MAX INC DEC AND OR XOR EXCH
names floatType  F16x2.RN F16x4.RN F16x8.RN BF16x2.RN BF16x4.RN BF16x8.RN 9=F32.FTZ.RN F32x2.FTZ.RN
  F32x4.FTZ.RN F32.RN F32x2.RN F32x4.RN F64.RN
format atomicType  sm<90 .{-,S32,64,F32.FTZ.RN,F16x2.RN,S64,F64.RN}@73:3
                   | sm>=90 .{-,S32,64,S64,128}@73:3
format swapType    .{-,S32,64}@73:3 | sm>=90 73:3=4 .128
format atomic   .E@72 $1 .eviction@84:3 $2 atomicOrder
format fetches  vpred(81) rd ( form=1 direct noRc | form=4 atomicAt($1) ) rb
format reduces  ( ur=0 direct | reduceAt ) rb
format onFloats  atomic(.{ADD,MIN,MAX}@88:2,.floatType@73:4)
format swap     .{CAS,CAST,3=CAST.SPIN}@87:2
ATOM     op=0x18a  atomic(.operation@87:4,atomicType) fetches(76)
ATOMG    op=0x1a8  atomic(( .operation@87:4 | 87:4=9 .SAFEADD ),atomicType) fetches(76)
RED      sm<90 opcode=0x98e  atomic(.operation@87:3,atomicType) reduces
REDG     sm>=90 opcode=0x98e  73:3!=4 atomic(.operation@87:3,atomicType) reduces
ATOM     sm>=90 op=0x1a2  onFloats fetches(90)
ATOMG    sm>=90 op=0x1a3  onFloats fetches(90)
REDG     sm>=90 opcode=0x9a6  onFloats reduces
ATOM     opcode=0x38b  atomic(swap,swapType) vpred(81) rd direct rb rc
ATOMG    opcode=0x3a9  atomic(.CAS,swapType) vpred(81) rd direct rb rc
ATOMS    op=0x18c  storeForm .operation@87:4 swapType rd sharedAt(64) rb ( ur=1 | noRc )
ATOMS    opcode=0x38d  ur=0 swap swapType rd sharedAt(64) rb rc
ATOMS    sm>=100 opcode=0x58d  ur=0 87=1 swap swapType vpred(81) sharedAt(64) rb rc
ATOMS    sm>=80 opcode=0xf8c  ur=1 ( sm<90 87:4=10 | sm>=90 87:4=11 ) .POPC.INC.32 rd sharedAt(64)
ATOMS    sm>=80 sm<90 opcode=0xf8c  ur=1 87:4=9 73:2=2 .ARRIVE.64 rd sharedAt(64)

# Loads that reduce across the devices of a multicast address.
names byteType  1=E5M2x4.RN E5M2x8.RN E5M2x16.RN E4M3x4.RN E4M3x8.RN E4M3x16.RN
format floatFunction  sm<100 .{ADD,MIN,MAX,F32ADD}@88:2 | sm>=100 .{ADD,MIN,MAX,HPADD}@88:2
format multicast  ur=1 72=1 .E $1 77:4=10 .STRONG.SYS rd mem ( sm<100 globalBase(70)
                  | sm>=100 globalBase(81) )
                  uregAs(uniform,64) offset24
LDGMC    sm>=90 opcode=0x9a4  multicast(.{ADD,MIN,MAX,5=AND,OR,XOR}@87:4 .{32,S32,64,S64}@73:3)
LDGMC    sm>=90 opcode=0x9a5  multicast(floatFunction ( 76=0 | 76=1 75=1 ) .floatType@73:4)
LDGMC    sm>=100 opcode=0x9a5  87=1 multicast(floatFunction .byteType@73:4)

# Caches and fences.
format cacheLine  .{PF1,PF2,WB,IV,5=RS}@87:4 | sm>=80 .{9=PML2,DML2,RML2}@87:4
names wholeCache  4=IVALL 6=IVALLP WBALL WBALLP
format cache  .{-,U,C,I}@78:3
CCTL     opcode=0x98f  .E@72 cache cacheLine generic
CCTL     opcode=0x98f  24:8=255 cache .wholeCache@87:4
CCTL     sm>=75 opcode=0xd8f  ur=1 .E@72 cache cacheLine mem ( 24:8=255 | base@24:8 )
         uregAs(uniform,32)
CCTL     sm>=100 opcode=0x540  ur=1 78:3=2 87:4=3 .E.C.LDCU.IV .DEEP@86 uniformBase(32:32)
CCTLL    opcode=0x990  .{PF1,PF2,WB,IV,5=RS}@87:3 direct
CCTLL    sm>=75 opcode=0xd90  ur=1 .{PF1,PF2,WB,IV,5=RS}@87:3 mem ( 24:8=255 | base@24:8 )
         uregAs(uniform,32)
MEMBAR   opcode=0x992  ( .{SC,ALL,-}@79:2 | sm>=80 79:2=3 .MMIO ) .{CTA,SM,GPU,SYS,5=VC}@76:3
         ( sm<80 .MMIO@72 | )
FENCE    sm>=90 opcode=0x3c6  .VIEW.ASYNC ( .{S,G}@72:2 | sm>=100 sm<120 72:2=2 .T )
ERRBAR   opcode=0x9ab
CGAERRBAR sm>=90 opcode=0x5ab
)table"
