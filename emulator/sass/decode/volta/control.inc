// Branches, calls, convergence, barriers and the instructions by which a warp's lanes cooperate.
R"table(
# From sm_90 a displacement's low bits are where a destination register would be.
format displacement  sm<90 $1@-34:48<<2 | sm>=90 $1@-16:8+34:48<<2
format absolute      sm<90 int@34:47<<2 | sm>=90 int@16:8+34:47<<2
format indexed       ( sm>=90 16:8+34:48=0 | sm<90 34:48=0 | displacement(int) joined )
format depth         .{-,INC,DEC}@85:2
format convergence   .{-,U,DIV,CONV}@32:2
format callee        ur=0 ra | sm>=75 ur=1 ureg(24)

BRA      opcode=0x947  ur=0 depth convergence ( sm>=90 32:2=1 .ANY@84 | ) vin? displacement(target)
BRA      sm>=80 opcode=0x947  ur=1 depth .{2=DIV,CONV}@32:2 vin? ureg(24)
         ( sm<100 not@30 | sm>=100 not@82 ) displacement(target)
BRA      sm>=80 opcode=0x547  ur=1 depth 32:2=1 .U ( sm>=90 .ANY@84 | ) vin? uin(24,27)
         displacement(target)
JMP      opcode=0x94a  depth convergence vin? absolute
BRX      opcode=0x949  depth vin? ra indexed
JMX      opcode=0x94c  depth vin? ra indexed
BRXU     sm>=75 opcode=0x958  ur=1 depth convergence vin? ureg(24) indexed
JMXU     sm>=75 opcode=0x959  ur=1 depth convergence vin? ureg(24) indexed
CALL     opcode=0x943  ur=0 .ABS .NOINC@86 vin? absolute
CALL     sm>=75 opcode=0x943  ur=1 .ABS .NOINC@86 vin? ureg(24) indexed
CALL     sm<100 opcode=0xb43  ur=0 .ABS .NOINC@86 vin? constant
CALL     opcode=0x343  .ABS .NOINC@86 vin? ra indexed
CALL     opcode=0x944  .REL .NOINC@86 vin?
         ( ur=0 displacement(target) | sm>=75 ur=1 ureg(24) displacement(target) joined )
CALL     opcode=0x344  .REL .NOINC@86 vin? ra displacement(target) joined
RET      opcode=0x950  85=0 .REL .NODEC@86 vin? callee displacement(target) joined
RET      opcode=0x950  85=1 .ABS .NODEC@86 vin? callee displacement(int) joined
LEPC     opcode=0x34e  rd
LEPC     sm>=90 opcode=0x94e  rd target@-24:58
ULEPC    sm>=90 opcode=0x3ce  uop ureg(16)
ULEPC    sm>=90 opcode=0x9ce  uop ureg(16) target@-24:58
format returnHalf  name:{Rpc.LO,Rpc.HI}@31
RPCMOV   op=0x152  .32 returnHalf vb(plain,u32)
RPCMOV   opcode=0x353  .32 rd returnHalf
EXIT     opcode=0x94d  .{-,KEEPREFCOUNT,PREEMPTED}@84:2 .NO_ATEXIT@86 vin?
KILL     opcode=0x95b  vin?
BPT      opcode=0x95c  .{3=TRAP,INT}@84:3 ( 34:3=0 | int@34:3 )
NOP      opcode=0x918
YIELD    opcode=0x946  vin?
NANOSLEEP op=0x15d  .RAND@86 .WARP@85 ( sm>=90 .SYNCS@84 | ) vin? vonly(plain,u32)
PMTRIG   opcode=0x801  vin? int@32:16
PREEXIT  sm>=90 opcode=0x82d
ACQBULK  sm>=90 opcode=0x82e
ACQSHMINIT sm>=100 opcode=0x877

# Convergence barriers.
names barrierState  16=THREAD_STATE_ENUM.0 THREAD_STATE_ENUM.1 THREAD_STATE_ENUM.2
  THREAD_STATE_ENUM.3 THREAD_STATE_ENUM.4 TRAP_RETURN_PC.LO TRAP_RETURN_PC.HI TRAP_RETURN_MASK
  MEXITED MKILL MACTIVE MATEXIT OPT_STACK API_CALL_DEPTH ATEXIT_PC.LO ATEXIT_PC.HI
format state      28:2=0 B@24:4 | name:barrierState@24:6 | sm>=90 24:6=32 name:MCOLLECTIVE
format guarantee  sm>=100 .{-,RELIABLE,RECONVERGENT}@72:2 |
BSSY     opcode=0x945  guarantee vin? B@16:4 target@-34:30<<2
BSYNC    opcode=0x941  guarantee vin? B@16:4
BREAK    opcode=0x942  ( sm>=100 .RELIABLE@72 | ) vin? B@16:4
BMOV     opcode=0x355  .32 .CLEAR@84 rd state
BMOV     opcode=0xf55  28:2=0 84=1 .32 .CLEAR B@16:4 state
BMOV     opcode=0xf55  28:2!=0 .32 B@16:4 state
BMOV     op=0x156  .32 .PQUAD@84 state ( vonly(plain,u32) | form=7 28:2!=0 B@16:4 )
WARPSYNC sm<90 op=0x148  ( sm>=80 form=1 .EXCLUSIVE@86 | ) vin? vonly(plain,u32)
WARPSYNC sm>=90 opcode=0x348  85:2=2 .COLLECTIVE vin? ra displacement(target)
WARPSYNC sm>=90 opcode=0x348  .EXCLUSIVE@85 vin? ra
WARPSYNC sm>=90 opcode=0x948  86=1 .COLLECTIVE .ALL vin? displacement(target)
WARPSYNC sm>=90 opcode=0x948  .ALL vin?
ENDCOLLECTIVE sm>=90 opcode=0x91b  vin?

# Block and cluster barriers. A barrier's number and its thread count are immediates or a register.
format count  42:12=0 $1 | int@42:12
format barrier  form=1 rb rb | form=2 rb count($1) | form=4 int@54:4 ( sm>=90 77:2!=1 32:8=255
                | rb ) | form=5 int@54:4 count($1)
format defer  .DEFER_BLOCKING@80
BAR      op=0x11d  77:2=0 .SYNC defer barrier()
BAR      op=0x11d  77:2=1 .ARV barrier(int@#0)
BAR      op=0x11d  77:2=2 .RED .{POPC,AND,OR}@74:2 defer barrier() vin(87,90)
B2R      opcode=0x31c  78:2=0 rd int@54:4 noOut
B2R      opcode=0x31c  78:2=1 .RESULT rd vout?(81)
B2R      opcode=0x31c  78:2=2 .WARP rd noOut
UCGABAR_ARV  sm>=90 opcode=0x9c7  uop
UCGABAR_WAIT sm>=90 opcode=0xdc7  uop
format scoreboard  name:{SB0,SB1,SB2,SB3,SB4,SB5}@44:3
DEPBAR   opcode=0x91a  47=1 .LE scoreboard int@38:6 ( 32:6=0 | set@32:6 )
DEPBAR   opcode=0x91a  ( 32:6=0 | set@32:6 )

# Across the lanes of a warp.
format vote  .{ALL,ANY,EQ}@72:2
VOTE     opcode=0x806  vote ( 16:8=255 | rd ) vpred(81) vin(87,90)
VOTEU    sm>=75 opcode=0x886  vote ( urz(16) | ureg(16) ) upred(81) vin(87,90)
SHFL     op=0x189  .{IDX,UP,DOWN,BFLY}@58:2 vpred(81) rd ra
         ( form=1 rb rc | form=2 rb int@40:13 | form=4 int@53:5 rc | form=7 int@53:5 int@40:13 )
MATCH    opcode=0x3a1  79=0 .ALL .U64@73 vpred(81) rd ra
MATCH    opcode=0x3a1  79=1 .ANY .U64@73 noOut rd ra
REDUX    sm>=80 opcode=0x3c4  .{-,OR,XOR,SUM,MIN,MAX}@78:3 .S32@73 ureg(16) ra
ELECT    sm>=90 opcode=0x82f  .IGNOREKILL@85 vpred(81) ureg(16) ( ur=0 vin(87,90)
         | ur=1 ureg(24) not@72 )
CREDUX   sm>=100 sm<120 opcode=0x2cc  .{MAX,MAXABS,MIN,MINABS}@78:2 .{-,S32,F32}@73:2 .NAN@77
         ureg(16) ra hint(122)

# Registers handed between the warps of a block.
USETMAXREG sm>=90 opcode=0x9c8  uop 74=1 ( 72:2=1 .DEALLOC.CTAPOOL noOut
           | 72:2=2 .TRY_ALLOC.CTAPOOL upred(81) ) int@32:10
)table"
