// Asynchronous copies, and the barriers in shared memory that wait for them.
R"table(
format copyTo    mem ( 16:8=255 44:20!=0 | base@16:8 ) offset@-44:20
format copyFrom  mem $1 offset@-32:12
format copyWide  sm<100 70=$1 | sm>=100 83=$1
format copySize  sm<100 .{-,LTC64B,LTC128B,LTC256B}@71:2 .{4=-,64,128}@73:3
                 | sm>=100 .{-,LTC64B,LTC128B,LTC256B}@72:2 .{-,64,128}@74:2
format copy      ur=1 .E .BYPASS@!81 .eviction@84:3 copySize .ZFILL@82 .{-,4=CONSTANT}@77:4
LDGSTS   sm>=80 opcode=0xfae  copy copyTo
         ( 76=1 copyWide(1) copyFrom(described(64) base@24:8 suffix:64)
         | copyFrom(base@24:8 ( copyWide(1) suffix:64 | suffix:U32 ) ( urz(64)
         | uregAs(uniform,64) )) ) vin?
format nextDescriptor  76=0 | 76=1 ( sm<90 101=0 | sm<90 101=1 desc@64:6++ | sm=90 desc@64:6++
                    | sm>=100 desc@64:8++ )
LDGSTS   sm>=80 opcode=0xdae  copy mem ( 16:8=255 | base@16:8 ) uregAs(uniform,64) offset@-44:20
         ( sm<100 64:6!=63 | sm>=100 64:8!=255 ) copyWide(1) copyFrom(nextDescriptor base@24:8
         suffix:64) vin?
LDGDEPBAR sm>=80 opcode=0x9af

format barrierAt  ur=1 mem ( 24:8=255 | base@24:8 ) uregAs(uniform,64) offset24
format uniformAt  mem uregAs(uniform,$1)
format syncsKind  sm<100 70:2=$1 | sm>=100 76:2=$1
ARRIVES  sm>=80 opcode=0x9b0  73:3=5 .LDGSTSBAR.64 ( sm=90 .{-,ARVCNT,TRANSCNT}@70:2
         | sm>=100 .{-,ARVCNT,TRANSCNT}@76:2 | sm<90 ) barrierAt
SYNCS    sm>=90 opcode=0x5a7  syncsKind(1) .PHASECHK.TRANS64 .TRYWAIT@72 vpred(81) barrierAt rb
SYNCS    sm>=90 opcode=0x9a7  .ARRIVE.TRANS64 .{-,TMASK,RED}@73:2 .OPTOUT@75
         .{-,A1T0,A0T1,A0TR,A0TX,ART0}@84:3 rd barrierAt rb
SYNCS    sm>=90 opcode=0x5b1  73=1 .LD.64 .WATCH@74 rd barrierAt
SYNCS    sm>=90 opcode=0x9b1  .CCTL ( ur=0 .{IVALL,WBALL}@72 | .{IV,WB}@72 barrierAt )
SYNCS    sm>=90 opcode=0x5b2  uop 72:2=1 .EXCH.64 ureg(16) uniformAt(24) offset24 ureg(32)
SYNCS    sm>=90 opcode=0x9b2  uop .LD.64 ureg(16) uniformAt(24) offset24

# Stores and reductions into another block's shared memory.
format remoteAt  ur=1 ( $1=0 | 24:8!=255 ) mem base@24:8 suffix:{U32,64}@$1 ( $1=1 urz(64)
                 | uregAs(uniform,64) ) offset24
STAS     sm>=90 opcode=0xdbd  .{4=-,64,128}@73:3 remoteAt(90) rb
REDAS    sm>=90 opcode=0xdbe  .operation@87:3 .{-,S32,64}@73:3 remoteAt(72) rb

# Stores by a whole warp at once.
format released      83:2=1 .NA
format releaseOrder  .{7=STRONG.GPU,MMIO.GPU,10=STRONG.SYS,12=MMIO.SYS}@77:4
USTGR    sm>=100 sm<120 opcode=0x377  uop .E released .constantSize@73:3 releaseOrder
         uniformBase(40:24) ureg(32)
UREDGR   sm>=100 sm<120 opcode=0x378  uop .E.ADD released .{-,S32,64}@73:3 releaseOrder
         uniformBase(40:24) ureg(32)
UMEMSETS sm>=100 opcode=0x3cb  uop .64 uniformBase(40:24) urz(32) ureg(32) ureg(64)
UGETNEXTWORKID sm>=100 opcode=0x3ca  uop .{SELFCAST,BROADCAST}@72 24=0 uniformAt(24) mem uniform@24:8++

# Bulk and tensor copies.
format policy     76=0 | 76=1 mem prefix:{desc} uregAs(uniform,40)
format bulkOrder  .{-,5=STRONG.SM,7=STRONG.GPU,10=STRONG.SYS}@77:4
format rank       .{1D,2D,3D,4D,5D}@79:3
format twoPlaces  uniformAt(32) uniformAt(24)
UBLKCP   sm>=90 opcode=0x3ba  uop .{G,S}@73 .{G,S}@74 .MULTICAST@75
         ( 84=0 | sm>=100 84=1 .DST_G_BYTE_MASK ) bulkOrder twoPlaces ureg(64) policy
UBLKRED  sm>=90 opcode=0x3bb  uop .{G,S}@73 74=1 .S .operation@87:3
         .{-,S32,U64,S64,F16.RN,F32.RN,F32.FTZ.RN,F64.RN,BF16.RN}@81:4 bulkOrder twoPlaces ureg(64)
         policy
UBLKPF   sm>=90 opcode=0x3bc  uop .L2 uniformAt(24) ureg(64) policy
format im2col     82:3=1 .IM2COL | sm>=100 .{2=W128,W}@82:3
format gathers    82:3=0 | sm>=100 82:3=4 .GATHER4
format inPairs    85=0 | sm>=100 85=1 .2CTA
UTMALDG  sm>=90 opcode=0x3b4  uop rank ( im2col | gathers ) .MULTICAST@75
         inPairs twoPlaces ureg(64) policy
UTMALDG  sm>=90 opcode=0x5b4  uop rank gathers inPairs twoPlaces policy
UTMASTG  sm>=90 opcode=0x3b5  uop rank ( sm>=100 82:2=2 .SCATTER4 | .IM2COL@82 ) twoPlaces policy
UTMAREDG sm>=90 opcode=0x3b6  uop rank .IM2COL@82 .operation@87:3 twoPlaces policy
UTMAPF   sm>=90 opcode=0x3b8  uop .L2 rank im2col twoPlaces ureg(64) policy
UTMAPF   sm>=90 opcode=0x5b8  uop .L2 rank gathers twoPlaces policy
UTMACCTL sm>=90 opcode=0x9b9  guarduniform ( ur=0 83=1 .IVALL | ur=1 .{IV,PF}@82 uniformAt(24) )
UTMACMDFLUSH sm>=90 opcode=0x9b7  guarduniform
)table"
