// Textures and surfaces.
R"table(
# An object's handle is in a constant bank, at an offset from a uniform register, or (.B) among the
# sources. From sm_100 a uniform register takes the constant's place, and on sm_120 further sources
# can come from uniform registers too.
format inBank     sm<100 int@54:5 int@40:14
format inUniform  sm>=75 form=7 ur=1 ( sm<100 40:6!=63 | sm>=100 40:8!=255 ) ureg(40)
                  ( sm<100 int@46:8 | sm>=100 )
format handle     form=5 inBank | inUniform uniformSources
format uniformSources  sm>=120 ( urz(48) | ureg(48) ) | sm>=100 ignore@48:8 | sm<100
format bindless   ( sm<100 form=1 59=1 | sm>=100 form=6 ur=1 ) .B

format screen     .SCR@60
format texel      .{-,F16.RN,F16.RZ}@79:2
format offsets    sm<100 .AOFFI@76 | sm>=100 .{-,AOFFI}@56:2
format level      sm<100 .{-,LZ,LB,LL,LC,LB.LC}@87:3 | sm>=100 .{-,LZ,LB,LL,LC,LB.LC}@59+87:3
format rb?        32:8=255 | rb
format sampled    .NODEP@90 vout?(81) rc rd 24:8!=255 ra $1 $2 name:$3@61:3 ( 72:4=15 | int@72:4 )
names anyShape    1D 2D 3D CUBE ARRAY_1D ARRAY_2D 7=ARRAY_CUBE

format tex   screen $1 texel level offsets .DC@78 .eviction@84:3 ( sm<100 .NDV@77
             | sm>=100 .NDV@76 )
             sampled(rb?,$2,anyShape)
format tld   screen $1 texel ( sm<100 .{1=LZ,3=LL}@87:3 | sm>=100 .{LZ,LL}@87:2 ignore@59 ) offsets
             .eviction@84:3
             ( sm<100 .MS@78 .CL@77 | sm>=100 .MS@77 .CL@76 )
             sampled(rb?,$2,{1D,2D,3D,4=ARRAY_1D,ARRAY_2D})
format tld4  screen .{R,G,B,A}@87:2 $1 texel .{-,AOFFI,PTP}@76:2 .DC@78 .eviction@84:3
             sampled(rb?,$2,{1=2D,3=CUBE,5=ARRAY_2D,7=ARRAY_CUBE})
format txd   $1 texel .LC@87 offsets .eviction@84:3 sampled(rb,$2,{1D,2D,4=ARRAY_1D,ARRAY_2D})
format txq   .NODEP@90 rc rd 24:8!=255 ra name:{TEX_HEADER_DIMENSION,TEX_HEADER_TEXTURE_TYPE,TEX_HEADER_SAMPLER_POS}@62:2
TEX      op=0x160  tex(,handle)
TEX      op=0x161  32:8!=255 tex(bindless,uniformSources)
TLD4     op=0x163  tld4(,handle)
TLD4     op=0x164  32:8!=255 tld4(bindless,uniformSources)
TLD      op=0x166  tld(,handle)
TLD      op=0x167  32:8!=255 tld(bindless,uniformSources)
TXD      op=0x16c  txd(,handle)
TXD      op=0x16d  txd(bindless,uniformSources)
TXQ      op=0x16f  txq ( form=5 inBank | inUniform ( sm<100 | int@#0 ) ) int@72:4
TXQ      opcode=0x370  ( sm<100 59=1 | sm>=100 ) .B txq int@72:4

# Surfaces hold raw bytes (.D) or formatted pixels (.P). Their handle can be a register.
names surfaceShape  1D 1D_BUFFER 1D_ARRAY 2D 2D_ARRAY 3D
format clamp      .{IGN,-,TRAP}@59:2
format position   24:8!=255 mem base@24:8
format raw        .D .BA@72 .surfaceShape@61:3
format bytes      raw .eviction@84:3 .size@73:3 $1 clamp
format pixels     .P .surfaceShape@61:3 .eviction@84:3 $1 .{1=R,3=RG,15=-}@72:4 clamp
format surfaceOrder  sm<80 storeOrder | sm>=80 loadOrder
format inRegister 64:8!=255 rc uniformSources
format surfaceAtomic  raw $1 .eviction@84:3 .{-,S32,U64,F32.FTZ.RN,F16x2.RN,S64,SD32,SD64}@73:3
                    atomicOrder clamp
format atomicHandle   form=2 inBank | inUniform uniformSources
SULD     op=0x197  pixels(surfaceOrder) vout?(81) rd position handle
SULD     opcode=0x998  pixels(surfaceOrder) vout?(81) rd position inRegister
SULD     op=0x199  bytes(surfaceOrder) vout?(81) rd position handle
SULD     opcode=0x99a  bytes(surfaceOrder) vout?(81) rd position inRegister
SUST     op=0x19b  pixels(storeOrder) position rb handle
SUST     opcode=0x99c  pixels(storeOrder) position rb inRegister
SUST     op=0x19d  bytes(storeOrder) position rb handle
SUST     opcode=0x99e  bytes(storeOrder) position rb inRegister
SURED    op=0x19f  surfaceAtomic(.operation@87:3) position rb atomicHandle
SURED    opcode=0x3a0  surfaceAtomic(.operation@87:3) position rb inRegister
SUATOM   op=0x193  surfaceAtomic(.operation@87:4) vout?(81) rd position rb atomicHandle
SUATOM   opcode=0x394  surfaceAtomic(.operation@87:4) vout?(81) rd position rb inRegister
)table"
