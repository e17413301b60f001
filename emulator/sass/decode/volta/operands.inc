// The fields and operand formats that all of the Volta family's encodings share. A format that
// exists for both the vector and the uniform datapath has two names, starting with v and u.
R"table(
field op      0:9
field form    9:3
field opcode  0:12
field ur      91

# Bits 105 to 121 are stall counts and scoreboards, and 122 to 125 are hints to the operand cache.
format common  guard@12:3 guardnot@15 ignore@105:21
format uop     ur=1 guarduniform
# nvdisasm shows a hint only on an instruction that does not yield.
format hint    109=1 reuse@$1 |

format vreg    R@$1:8
format ureg    sm<100 UR@$1:6 | sm>=100 UR@$1:8
format uregAs  sm<100 $1@$2:6 | sm>=100 $1@$2:8
format urz     sm<100 $1:6=63 | sm>=100 $1:8=255
format rd      R@16:8
format ra      R@24:8
format rb      R@32:8
format rc      R@64:8

# Predicates that are written, and that are read. A name that ends in ? leaves PT out.
format vpred   P@$1:3
format upred   UP@$1:3
format vin     P@$1:3 not@$2
format uin     UP@$1:3 not@$2
format vout?   $1:3=7 | P@$1:3
format uout?   $1:3=7 | UP@$1:3
format vin?    87:4=7 | vin(87,90)
# Operand fields that a form does not use. Compilers fill them with RZ, PT or !PT.
format noRa    ignore@24:8
format noRc    ignore@64:8
format noOut   ignore@81:3
format noIn    ignore@87:4

# What a source can carry, given the bits of its sign and its absolute value.
format plain
format negated   neg@$1
format inverted  not@$1
format signs     neg@$1 abs@$2

format u32     int@32:32
format s32     int@-32:32
format single  f32@32:32
format double  f64@32:32<<32
format constant  sm<100 ( ur=0 const@54:5 offset@-40:14<<2
                 | sm>=75 ur=1 const cx@32:6 offset@40:14<<2 )

# Sources: what they can carry, then the format of an immediate. Only bits 32 to 63 can hold more
# than a register, so when c needs them b moves to bit 64, and takes the sign bits that go with it.
format va  ra hint(122) $1(72,73)
format ua  ureg(24) $1(72,73)
format vb  form=1 rb hint(123) $1(63,62) | form=4 $2 | form=5 constant $1(63,62)
           | sm>=75 form=6 ur=1 ureg(32) $1(63,62)
format ub  form=1 ureg(32) $1(63,62) | form=4 $2
format vc  rc hint(124) $1(75,74)
format uc  ureg(64) $1(75,74)
format vwideC  form=2 $2 | form=3 constant $1(63,62) | sm>=75 form=7 ur=1 ureg(32) $1(63,62)
format vbc  vb($1,$3) vc($2) | rc hint(123) $1(75,74) vwideC($2,$3)
format ubc  ub($1,$3) uc($2) | form=2 uc($1) $3
# The second source of an addition or a comparison that the hardware treats as c.
format vbAsC  form=1 rb hint(124) $1(63,62) | vwideC($1,$2)
# The only source of an instruction that bypasses the operand cache.
format vonly  form=1 rb $1(63,62) | form!=1 vb($1,$2)
format uonly  ub($1,$2)

names rounding  - RM RP RZ
names toInteger - FLOOR CEIL TRUNC
names combine   AND OR XOR
names byte      - B1 B2 B3
names size      U8 S8 U16 S16 - 64 128
names eviction  EF - EL LU EU NA

names special  SR_LANEID SR_CLOCK SR_VIRTCFG SR_VIRTID 15=SR_ORDERING_TICKET 28=SR_AFFINITY
  32=SR_TID SR_TID.X SR_TID.Y SR_TID.Z 37=SR_CTAID.X SR_CTAID.Y SR_CTAID.Z SR_NTID
  SR_CirQueueIncrMinusOne SR_NLATC 44=SR_SM_SPA_VERSION 46=SR_LWINHI SR_SWINHI SR_SWINLO SR_SWINSZ
  SR_SMEMSZ SR_SMEMBANKS SR_LWINLO SR_LWINSZ SR_LMEMLOSZ SR_LMEMHIOFF SR_EQMASK SR_LTMASK SR_LEMASK
  SR_GTMASK SR_GEMASK SR_REGALLOC SR_BARRIERALLOC 64=SR_GLOBALERRORSTATUS 66=SR_WARPERRORSTATUS
  SR_VIRTUALSMID SR_VIRTUALENGINEID 80=SR_CLOCKLO SR_CLOCKHI SR_GLOBALTIMERLO SR_GLOBALTIMERHI
  SR_ESR_PC SR_ESR_PC_HI 96=SR_HWTASKID 100=SR_PM0 SR_PM_HI0 SR_PM1 SR_PM_HI1 SR_PM2 SR_PM_HI2
  SR_PM3 SR_PM_HI3 SR_PM4 SR_PM_HI4 SR_PM5 SR_PM_HI5 SR_PM6 SR_PM_HI6 SR_PM7 SR_PM_HI7 255=SRZ
format sr  special:special@72:8
  | sm>=90 special:{65=SR_CGAERRORSTATUS,136=SR_CgaCtaId,SR_GpcLocalCgaId,139=SR_CTARegPoolSz}@72:8
  | sm=90 special:{134=SR_WARPGROUP_INFO,SR_WARPGROUPID}@72:8
  | sm>=100 special:{138=SR_CgaSize,141=SR_TMemSz}@72:8
)table"
