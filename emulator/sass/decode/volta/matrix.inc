// The tensor cores, and the moves of matrix fragments.
R"table(
format accumulateIf  sm>=86 ( 87:4=0 | UP@!87:3 not@90 ) |
format fragments  rd va($1) rb hint(123) $1(63,62) rc
format rowColumn  74=1 rd va($1) suffix:ROW rb hint(123) $1(63,62) suffix:COL rc accumulateIf
format metadata   R@40:8 ( sm<100 hint(50) | ) int@48:2

HMMA     sm<80 opcode=0x236  .884 ( 76=0 78=0 80=0 .F16.F16 | 76=1 .F32 .{F16,F32}@78 )
         .{STEP0,STEP1,STEP2,STEP3}@79:2 .SATFINITE@77
         rd va(negated) suffix:{ROW,COL}@73 rb neg@63 hint(123) suffix:{ROW,COL}@74 rc
HMMA     sm=75 opcode=0x23c  .1688 .{F16,F32}@76 fragments(negated)
format hmma  $1@75+78 .{F16,F32}@76 .{-,BF16,TF32}@82:2 fragments(negated) accumulateIf
HMMA     sm>=80 opcode=0x23c  73=0 hmma(.{1688,16816,1684})
HMMA     sm>=80 opcode=0x23c  73=1 .SP hmma(.{1688,16816,3=16832}) metadata

format eightBits  .{U8,S8}@76+83 .{U8,S8}@78+84
format fourBits   sm<90 .{2=U4,S4}@76+83 .{2=U4,S4}@78+84
format imma   ( $1@75+85:2 eightBits | $2@75+85:2 fourBits ) .SAT@82 rowColumn(plain)
IMMA     sm=72 opcode=0x237  .8816 eightBits .SAT@82 rowColumn(plain)
IMMA     sm=75 opcode=0x237  imma(.{8816},.{2=8832})
IMMA     sm>=80 opcode=0x237  72=0 ( sm<100 | 86=1 )
         imma(.{8816,4=16816,16832},.{2=8832,5=16832,16864})
IMMA     sm>=80 opcode=0x237  72=1 .SP imma(.{5=16832,16864},.{6=16864,168128}) metadata
BMMA     sm=75 opcode=0x23d  .88128.XOR 80=1 .POPC rowColumn(plain)
BMMA     sm>=80 sm<100 opcode=0x23d  .{88128,168128,168256}@75:2 ( sm<90 77:2=0 .XOR | 77:2=2 .AND )
         80=1 .POPC
         rowColumn(plain)
DMMA     sm>=80 opcode=0x23f  ( sm<90 .884 | sm=90 .{8x8x4,16x8x4,16x8x8,16x8x16}@76:2
         | sm>=100 .8x8x4 )
         .rounding@78:2 fragments(wideSigns) signs(75,74) accumulateIf

# Floats of eight bits and fewer.
names smallFloat  E4M3 E5M2 3=E3M2 E2M3 E2M1
format qmma  .{F16,F32}@77 ( sm=89 .smallFloat@78 .smallFloat@79 rowColumn(negated)
             | sm>=120 .smallFloat@78+82:2 .smallFloat@79+84:2 fragments(negated) ignore@74
             accumulateIf )
format qmmaShapes  80=0 .{16816,16832}@75:2 qmma | 80=1 .SP .{1=16832,16864}@75:2 qmma metadata
QMMA     sm=89 opcode=0x27a  qmmaShapes
QMMA     sm>=120 opcode=0x27a  qmmaShapes
format scales  fragments(negated) accumulateIf R@40:8 R@52:8 hint(51) UR@60:3+73:5
format scaledTypes  .F32 .smallFloat@78+82:2 .smallFloat@79+84:2 .E8
QMMA     sm>=120 opcode=0x47a  .SF ( 80=0 .16832 scaledTypes scales
         | 80=1 .SP.16864 scaledTypes scales int@48:2 )
format scaledNibbles  .F32.E2M1.E2M1 ( 82:2=0 .E8.4X | 82:2=1 .UE4M3.4X | 82:2=2 .E8 ) scales
OMMA     sm>=120 opcode=0x47f  .SF ( 80=0 .16864 scaledNibbles
         | 80=1 .SP.168128 scaledNibbles int@48:2 )

format matrixAt  mem ( ur=0 baseOr(40:24) | ur=1 ( 24:8=255 | base@24:8 ) uregAs(uniform,$1) )
                 ( sm=75 24:8=255 offset@40:24 | offset24 )
format matrices  .{-,2,4}@72:2
LDSM     sm>=75 opcode=0x83b  .16 .{M88,MT88,M816,M832}@78:2 matrices rd matrixAt(32)
LDSM     sm>=100 opcode=0x83b  .{5=U4x16P64TO8,U6x16P32TO8,8}@75:3 .{2=M816,M832,MT1616}@78:3
         matrices rd matrixAt(32)
STSM     sm>=90 opcode=0x844  ( .16 .{M88,MT88}@78:2 | sm>=100 75=1 78:2=2 .8.MT168 ) matrices
         matrixAt(64) rb
MOVM     sm>=75 opcode=0x23a  .16 .{MT88,M832,M864}@78:2 rd ra

# Hopper's products by a whole group of four warps, from shared memory.
format groupShape  .{64x8x$1, 64x16x$1, 64x24x$1, 64x32x$1, 64x40x$1, 64x48x$1, 64x56x$1, 64x64x$1,
  64x72x$1, 64x80x$1, 64x88x$1, 64x96x$1, 64x104x$1, 64x112x$1, 64x120x$1, 64x128x$1, 64x136x$1,
  64x144x$1, 64x152x$1, 64x160x$1, 64x168x$1, 64x176x$1, 64x184x$1, 64x192x$1, 64x200x$1, 64x208x$1,
  64x216x$1, 64x224x$1, 64x232x$1, 64x240x$1, 64x248x$1, 64x256x$1}@53:5
names integerShape  64x8x32 3=64x16x32 6=64x24x32 9=64x32x32 12=64x48x32 15=64x64x32 18=64x80x32
  21=64x96x32 24=64x112x32 27=64x128x32 30=64x144x32 33=64x160x32 36=64x176x32 39=64x192x32
  42=64x208x32 45=64x224x32 48=64x240x32 51=64x256x32
format groupSources  ur=1 rd ( form=4 mem prefix:{gdesc} uniform@24:6 $1
                    | form=6 ra $2 mem prefix:{gdesc} uniform@32:6 ) $3 rc accumulateIf
format groupEnd  84:3=7 | 84:3=0 name:{gsb0}
format hgmma  .{F16,F32}@75 .{-,BF16,TF32}@76:2
         groupSources(suffix:{-,negA}@72 suffix:{-,negB}@63 suffix:{-,tnspA}@61,neg@72,( form=4
         | suffix:{-,negB}@63 ) suffix:{-,tnspB}@62)
HGMMA    sm=90 op=0x1f0  73=0 ( 58:2=0 groupShape(16) | 58:2=1 groupShape(8) ) hgmma groupEnd
HGMMA    sm=90 op=0x1f0  73=1 .SP ( 58:2=0 groupShape(16) | 58:2=2 groupShape(32) ) hgmma
         R@40:8 int@48:2 groupEnd
format qgmma  .{F16,F32}@75 .smallFloat@76 .smallFloat@77
         groupSources(suffix:{-,negA}@72,neg@72,suffix:{-,negB}@63)
QGMMA    sm=90 op=0x1f3  73=0 groupShape(32) qgmma groupEnd
QGMMA    sm=90 op=0x1f3  73=1 58=1 .SP groupShape(64) qgmma R@40:8 groupEnd
format igmma  .{U8,S8}@76:2 .{U8,S8}@82:2 .SAT@75 groupSources(,,)
IGMMA    sm=90 op=0x1f1  73=0 .integerShape@53:6 igmma groupEnd
names sparseIntegerShape  1=64x8x64 4=64x16x64 7=64x24x64 10=64x32x64 13=64x48x64 16=64x64x64
  19=64x80x64 22=64x96x64 25=64x112x64 28=64x128x64 31=64x144x64 34=64x160x64 37=64x176x64
  40=64x192x64 43=64x208x64 46=64x224x64 49=64x240x64 52=64x256x64
IGMMA    sm=90 op=0x1f1  73=1 .SP .sparseIntegerShape@53:6 igmma R@40:8 groupEnd
names bitShape  64x8x256 64x16x256 64x24x256 64x32x256 64x48x256 64x64x256 64x80x256 64x96x256
  64x112x256 64x128x256 64x144x256 64x160x256 64x176x256 64x192x256 64x208x256 64x224x256 64x240x256
  64x256x256
BGMMA    sm=90 op=0x1f2  .bitShape@53:5 77:2=2 80=1 .AND.POPC groupSources(,,) groupEnd
WARPGROUP sm=90 opcode=0x9c5  79:2=0 .ARRIVE
WARPGROUP sm=90 opcode=0x9c5  79:2=2 47=1 .DEPBAR.LE name:{gsb0} int@72:3
)table"
