// Blackwell's tensor memory, which sm_120 lacks.
R"table(
format tmemAt   mem prefix:{tmem} uniform@$1:8
format tmemPlace  mem prefix:{tmem} ( $1:8=255 40:24+72:8!=0 | uniform@$1:8 ) offset@-40:24+72:8
format gdescAt  mem prefix:{gdesc} uniform@$1:8
format inPair   .2CTA@85

UTCATOMSWS sm>=100 sm<120 opcode=0x5e3  uop inPair .FIND_AND_SET .ALIGN@75 upred(81) ureg(16) ureg(32)
UTCATOMSWS sm>=100 sm<120 opcode=0x9e3  uop inPair .{AND,OR}@87 ureg(16) ureg(32)
UVIRTCOUNT sm>=100 sm<120 opcode=0x84c  guarduniform .DEALLOC.SMPOOL int@32:32

format tmemShape  .{16dp128bit,16dp256bit,-,16dp64bit,16dp32bit_t0_t15,16dp32bit_t16_t31}@81:2+87
format repeats    .{-,x2,x4,x8,x16,x32,x64,x128}@83:3
LDTM     sm>=100 sm<120 opcode=0x9ee  uop tmemShape repeats .PACK16BIT@80 rd tmemPlace(32)
LDTM     sm=103 opcode=0x5ee  uop .STAT .{2=-,4=16dp32bit_t0_t15,16dp32bit_t16_t31}@81:2+87
         83:3!=0 repeats .{MAX,MAXABS,MIN,MINABS}@66:2 .{-,S32,F32}@64:2 .NAN@68 ra rd tmemPlace(32)
STTM     sm>=100 sm<120 opcode=0x9ed  uop tmemShape repeats .EXPAND16BIT@80 tmemPlace(64) rb
UTCCP    sm>=100 sm<120 opcode=0x9e7  uop .T.S inPair
         .{-,2=4dp256bit,128dp128bit,2x64dp128bit_lw02_lw13,2x64dp128bit_lw01_lw23,4x32dp128bit}@83:2+88
         .{-,U4x16P64,U6x16P32}@80:2 tmemPlace(24) gdescAt(32)
UTCSHIFT sm>=100 sm<120 opcode=0x9e6  uop inPair 80=1 .DOWN tmemPlace(24)
UTCBAR   sm>=100 sm<120 opcode=0x3e9  uop inPair uniformAt(24) ureg(32)
         ( 75=0 urz(64) | 75=1 .MULTICAST ( urz(64) | ureg(64) ) )

# A product names A, B, D, the metadata with the instruction descriptor after it, and then its scales,
# the lanes that it disables or the zero columns of B.
format keptA  suffix:{-,A_REUSE}@86 suffix:{-,A_KEEP}@84
format keptB  suffix:{-,B_REUSE}@82 suffix:{-,B_KEEP}@81 suffix:{-,BUFFER1,BUFFER2,BUFFER3}@79:2
format sumsAndDescriptor  tmemAt(64) tmemAt(40) 40=0 mem prefix:{idesc} uniform@40:8++
format unscaled  uop 63=0 inPair ( 83=1 85=0 .WS $1 gdescAt(32) keptB | $2 $1 keptA gdescAt(32) )
         sumsAndDescriptor ( urz(48) | ureg(48) ) uin(87,90)
format fromShared  unscaled(gdescAt(24),)
format fromTmem    unscaled(tmemAt(24),.ASHIFT@74)
format halvings    75:4=0 | int@75:4
UTCHMMA  sm>=100 sm<120 opcode=0x5ea  72:2=0 fromShared halvings
UTCHMMA  sm>=100 sm<120 opcode=0x9ea  72:2=0 fromTmem halvings
UTCIMMA  sm=100 opcode=0x5ea  72:2=1 fromShared
UTCIMMA  sm=100 opcode=0x9ea  72:2=1 fromTmem
UTCQMMA  sm>=100 sm<120 opcode=0x5ea  72:2=3 fromShared
UTCQMMA  sm>=100 sm<120 opcode=0x9ea  72:2=3 fromTmem
format scaledBy  $1 keptA gdescAt(32) sumsAndDescriptor tmemAt(48) uin(87,90)
format nibbles   uop 63=1 inPair ( 62=1 | sm=100 .4X | sm=103 .BLOCK16 )
UTCQMMA  sm>=100 sm<120 opcode=0xdea  uop 72:2=3 inPair scaledBy(gdescAt(24))
UTCQMMA  sm>=100 sm<120 opcode=0xfea  uop 72:2=3 inPair scaledBy(tmemAt(24))
UTCOMMA  sm>=100 sm<120 opcode=0x5ea  nibbles scaledBy(gdescAt(24))
UTCOMMA  sm>=100 sm<120 opcode=0x9ea  nibbles scaledBy(tmemAt(24))
)table"
