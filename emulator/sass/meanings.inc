// What `margay explain` says of each machine instruction and modifier.
// docs/internals/tools.md has the syntax.
R"meanings(
# Integers
IADD3.X | | Adds three integers and the carries in its last predicates | $0 = $1 + $2 + $3{carry}
IADD3 | | Adds three integers. Predicates after the result get the carries out | $0 = $1 + $2 + $3
IADD VIADD | sss | Adds two integers | $0 = $1 + $2{carry}
ISUB | | Subtracts integers | $0 = $1 - $2
IMAD.MOV | | Moves a value, on the multiplier | $0 = $3
IMAD.IADD | | Adds two integers, on the multiplier | $0 = $1 + $3
IMAD.SHL | | Shifts left, by multiplying by a power of two | $0 = $1 * $2
IMAD.WIDE | 2112 | Multiplies two 32-bit integers to 64 bits, and adds a 64-bit one | $0 = $1 * $2 + $3{carry}
IMAD.HI@new | 1112 | Multiplies to 64 bits, adds a 64-bit integer, and keeps the high word | $0 = high32($1 * $2 + $3{carry})
IMAD.HI | | Multiplies two integers, and adds a third to the product's high word | $0 = high32($1 * $2) + $3{carry}
IMAD | | Multiplies two integers, and adds a third to the product's low word | $0 = $1 * $2 + $3{carry}
IMADSP | | Multiplies parts of two words and adds part of a third, for surface addresses | $0 = part($1) * part($2) + part($3)
IMUL.HI | | Multiplies two integers, and keeps the high word | $0 = high32($1 * $2)
IMUL | | Multiplies two integers, and keeps the low word | $0 = $1 * $2
XMAD | | Multiplies two 16-bit halves and adds a word. Three make a 32-bit product | $0 = half($1) * half($2) + $3{carry}
ISCADD | | Shifts left and adds, as when an index becomes an address | $0 = ($1 << $3) + $2
LEA.HI.SX32 | | Gives the high word of a signed, scaled index, plus a base's high word | $0 = high32(s64($1) << $3) + $2{carry}
LEA.HI | | Gives the high word of a scaled index, plus a base's high word | $0 = high32(($3 << 32 | $1) << $4) + $2{carry}
LEA | | Shifts left and adds, as when an index becomes an address | $0 = ($1 << $3) + $2{carry}
UCLEA | | Forms an address in a constant bank | $0 = address($1, $2)
IABS | | Takes an integer's absolute value | $0 = abs($1)
IMNMX VIMNMX | sss | Takes the lesser integer if the predicate holds, and else the greater | $0 = #z ? min($1, $2) : max($1, $2)
VIMNMX3 FMNMX3 | | Takes the least of three if the predicate holds, and else the greatest | $0 = #z ? min($1, $2, $3) : max($1, $2, $3)
VIADDMNMX | | Adds, and then takes a minimum or a maximum | $0 = #z ? min($1 + $2, $3) : max($1 + $2, $3)
ISAD VABSDIFF | | Adds an absolute difference to an integer | $0 = abs($1 - $2) + $3
IDP | | Adds the dot product of packed bytes or halves to an integer | $0 = dot($1, $2) + $3
VABSDIFF2 VABSDIFF4 | | Takes the absolute differences of packed halves or bytes | $0[i] = abs($1[i] - $2[i])
VADD VADD2 VADD4 | | Adds bytes or halves that are packed in words | $0[i] = $1[i] + $2[i]
VMAD | | Multiplies parts of two words, and adds a word | $0 = part($1) * part($2) + $3
VMNMX VMNMX2 VMNMX4 | | Takes the minima, or with .MX the maxima, of packed bytes or halves | $0[i] = minOrMax($1[i], $2[i])
VSET VSET2 VSET4 | | Compares packed bytes or halves | $0[i] = $1[i] {compare} $2[i]
VSETP | | Compares parts of two words, into a predicate | #0 = part($0) {compare} part($1)
VSHL | | Shifts part of a word left | $0 = part($1) << part($2)
VSHR | | Shifts part of a word right | $0 = part($1) >> part($2)
# Bits
LOP.PASS_B | | Copies its second source, which is often inverted | $0 = $2
LOP | | Combines two words bit by bit | $0 = $1 {logic} $2
LOP3 | | Computes any function of three words bit by bit, from a table of 8 bits | $0 = {table}
SHL | | Shifts left | $0 = $1 << $2
SHR | | Shifts right, keeping the sign unless it is unsigned | $0 = $1 >> $2
SHF.L@old SHF.L.HI | | Shifts two words left as one, and keeps the high word | $0 = high32(($3 << 32 | $1) << $2)
SHF.L | | Shifts two words left as one, and keeps the low word | $0 = $1 << $2
SHF.HI | | Shifts two words right as one, and keeps the high word | $0 = $3 >> $2
SHF | | Shifts two words right as one, and keeps the low word | $0 = low32(($3 << 32 | $1) >> $2)
BFE | | Extracts a field of bits: byte 0 of the last source is its start, and byte 1 its length | $0 = field($1, $2)
BFI | | Inserts a field of bits: byte 0 of the second source is its start, and byte 1 its length | $0 = $3 with field($2) = $1
BMSK | | Makes a mask from a start and a length | $0 = ((1 << $2) - 1) << $1
BREV | | Reverses the bits of a word | $0 = reverse($1)
FLO | | Finds the highest bit that is set, or that differs from the sign; -1 if none | $0 = highestBit($1)
POPC | | Counts the bits that are set | $0 = countOnes({masked})
CLMAD | 2222 | Multiplies two 64-bit polynomials over bits, with no carries, and adds a third to half of the product | $0 = half(carryless($1 * $2)) ^ $3
SGXT | | Extends the low bits of a word by their sign, or by zeros if it is unsigned | $0 = extend(the low $2 bits of $1)
PRMT | | Picks four of the eight bytes of two words, by the digits of a selector | $0 = bytes($3 << 32 | $1)[$2]
# Floats
FADD | | Adds floats | $0 = $1 + $2
FMUL | | Multiplies floats | $0 = $1 * $2
FFMA | | Multiplies and adds floats, with one rounding | $0 = $1 * $2 + $3
FADD2 | 2 | Adds pairs of floats. A constant, or a source with .F32, serves as both | $0 = $1 + $2
FMUL2 | 2 | Multiplies pairs of floats. A constant, or a source with .F32, serves as both | $0 = $1 * $2
FFMA2 | 2 | Multiplies and adds pairs of floats. A constant, or a source with .F32, serves as both | $0 = $1 * $2 + $3
FHADD | | Adds a 16-bit float to a 32-bit one | $0 = f32($1) + $2
FHFMA | | Multiplies 16-bit floats and adds a 32-bit one, with one rounding | $0 = f32($1) * f32($2) + $3
DADD | 222 | Adds doubles | $0 = $1 + $2
DMUL | 222 | Multiplies doubles | $0 = $1 * $2
DFMA | 2222 | Multiplies and adds doubles, with one rounding | $0 = $1 * $2 + $3
HADD2 | | Adds two pairs of 16-bit floats. A constant is written as its two halves | $0 = $1 + $2
HMUL2 | | Multiplies two pairs of 16-bit floats. A constant is written as its two halves | $0 = $1 * $2
HFMA2 | | Multiplies and adds pairs of 16-bit floats. With -RZ and RZ, it loads a constant | $0 = $1 * $2 + $3
FMNMX HMNMX2 VHMNMX | | Takes the lesser float if the predicate holds, and else the greater | $0 = #z ? min($1, $2) : max($1, $2)
DMNMX | 222 | Takes the lesser double if the predicate holds, and else the greater | $0 = #z ? min($1, $2) : max($1, $2)
MUFU | | Approximates a function, in the special function unit | $0 = {function}($1)
RRO | | Puts a float in the form that MUFU takes for a sine, a cosine or a power of two | $0 = reduce($1)
FCHK DCHK | | Tests whether a division needs the slow path, for huge, tiny or special values | #0 = needsCare($0 / $1)
FSWZ FSWZADD | | Adds floats across a quad of lanes, as for a derivative | $0 = swizzle($1) + $2
FRND | ff | Rounds a float to a whole number | $0 = round($1)
F2F | <> | Converts a float to another size, or rounds it. The result's type comes first | $0 = convert($1)
F2I | if | Converts a float to an integer, and saturates | $0 = integer($1)
I2F I2FP | fi | Converts an integer to a float | $0 = float($1)
I2I | <> | Converts an integer to another width or sign. The result's type comes first | $0 = convert($1)
F2FP F2IP I2IP | | Converts values to a narrower type, and packs them in a word | $0 = pack(convert(sources))
# Comparisons and moves
ISETP | ss | Compares integers, and combines that with a predicate | #0 = ($0 {compare} $1) {logic} #2
FSETP HSETP2 | | Compares floats, and combines that with a predicate | #0 = ($0 {compare} $1) {logic} #2
DSETP | 22 | Compares doubles, and combines that with a predicate | #0 = ($0 {compare} $1) {logic} #2
ISET FSET HSET2 | | Compares, and gives all ones for true, or 1.0 with .BF | $0 = ($1 {compare} $2) {logic} #z
DSET | 122 | Compares doubles, and gives all ones for true, or 1.0 with .BF | $0 = ($1 {compare} $2) {logic} #z
ICMP FCMP | | Selects by comparing the last source with zero | $0 = $3 {compare} 0 ? $1 : $2
CSETP | | Tests the CC flags, into a predicate | #0 = test(CC) {logic} #z
CSET | | Tests the CC flags, into a register | $0 = test(CC) {logic} #z
PSETP | | Combines three predicates by its two operators in turn | #0 = combine(#2, #3, #4)
PSET | | Combines three predicates into a register | $0 = combine(#0, #1, #2)
PLOP3 | | Computes any function of three predicates, from a table of 8 bits | #0 = table$0(#2, #3, #4)
SEL FSEL | sss | Selects by a predicate | $0 = #z ? $1 : $2
MOV | ss | Copies a value | $0 = $1
S2R S2UR | | Reads a special register | $0 = $1
CS2R.32 CS2UR.32 CS2R@old | | Reads a special register, such as the clock | $0 = $1
CS2R CS2UR | 2 | Reads a 64-bit special register: the clock, or SRZ to clear a pair | $0 = $1
R2UR | | Copies a value that all lanes share to a uniform register | $0 = $1
P2R P2UR UP2UR | | Packs predicates or flags into the bits of a register, under a mask | $0 = $2 with bits $3 from $1
R2P R2UP UR2UP | | Unpacks the bits of a register into predicates or flags, under a mask | $0 = bits of $1
LEPC | 2 | Reads the program counter | $0 = pc
RPCMOV | | Moves to or from the return address of a trap handler | $0 = $1
# Memory
LD | s | Loads from a generic address: global, shared or local | $0 = memory$1
LDG.256 | | Loads 256 bits from global memory, the upper half into the first registers. A last operand has a bit for each word that it loads | $1..., $0... = global$2
LDG LDU | s | Loads from global memory | $0 = global$1
LDS | s | Loads from the block's shared memory | $0 = shared$1
LDL | s | Loads from the thread's local memory: its stack, with spilled registers | $0 = local$1
LDC LDCU | ss | Loads from a constant bank | $0 = $1
ST | 1s | Stores to a generic address: global, shared or local | memory$0 = $1
STG.256 | | Stores 256 bits to global memory, the lower half from the first registers. A last operand has a bit for each word that it stores | global$0 = $1..., $2...
STG USTGR | 1s | Stores to global memory | global$0 = $1
STS | 1s | Stores to the block's shared memory | shared$0 = $1
STL | 1s | Stores to the thread's local memory: its stack, with spilled registers | local$0 = $1
ATOM.CAS ATOMG.CAS ATOMS.CAS | s1ss | Compares and swaps atomically, and gives the old value | old = memory$1; if (old == $2) memory$1 = $3; $0 = old
ATOMS.CAST | s1ss | Compares and swaps atomically, and gives whether it did | same = shared$1 == $2; if (same) shared$1 = $3; $0 = same
ATOM ATOMG | s1s | Updates memory atomically, and gives the old value | $0 = memory$1; memory$1 = {function}($0, $2)
ATOMS | s1s | Updates shared memory atomically, and gives the old value | $0 = shared$1; shared$1 = {function}($0, $2)
RED REDG UREDGR | 1s | Updates memory atomically, with no result | memory$0 = {function}(memory$0, $1)
LDGMC | s | Loads and reduces the copies of a multicast address | $0 = {function}(each global$1)
LDSLK LDLK | s | Loads, and tries to lock the address. Atomics are loops over this | $0 = memory$1; #0 = locked
STSUL STSCUL STUL | 1s | Stores, and unlocks the address | memory$0 = $1
LDGSTS | | Starts a copy from global to shared memory | shared$0 = global$1
LDGDEPBAR UTMACMDFLUSH | | Closes a group of asynchronous copies | commit(copies)
STAS | 1s | Stores to shared memory in the cluster, and tells an mbarrier | shared$0 = $1
REDAS | 1s | Updates shared memory in the cluster, and tells an mbarrier | shared$0 = {function}(shared$0, $1)
UBLKCP UTMALDG UTMASTG | | Starts a bulk copy between memory spaces | copy(source to destination)
UBLKRED UTMAREDG | | Starts a bulk reduction between memory spaces | destination = {function}(destination, source)
UMEMSETS | | Clears a range of shared memory | shared$0 ... = 0
UBLKPF UTMAPF UTMACCTL CCTL CCTLL CCTLT | | Prefetches, writes back or invalidates cache lines | no value changes
QSPC | | Tests whether a generic address is in a memory space | #0 = inSpace($z)
MEMBAR FENCE | | Orders the thread's memory accesses as others see them | earlier accesses, then later ones
# Warps and barriers
BAR.ARV | | Arrives at a barrier of the block, and does not wait | arrive($0)
BAR | | Waits for the block's warps at a barrier, as __syncthreads does | wait(barrier)
B2R | | Reads the result or the state of a barrier | $0 = result(barrier)
SYNCS ARRIVES | | Initialises, arrives at or tests an mbarrier in shared memory | update(mbarrier)
UCGABAR_ARV | | Arrives at the cluster's barrier | arrive(cluster)
UCGABAR_WAIT | | Waits at the cluster's barrier | wait(cluster)
WARPSYNC | | Waits for the lanes in a mask, as __syncwarp does | wait(lanes)
SHFL | | Reads a register of another lane | $0 = $1 in lane(mode, $2)
VOTE VOTEU | | Tests a predicate across the active lanes. A register gets a bit for each | result = {function}(#z in each lane)
MATCH | | Finds the lanes that hold the same value | $0 = lanes with the same $1
REDUX CREDUX | | Reduces a value across the active lanes | $0 = {function}($1 in each lane)
ELECT | | Chooses one lane of the warp | #0 = this lane is chosen
HMMA IMMA BMMA DMMA QMMA OMMA | | Multiplies matrices on the tensor cores. Each operand is the first register of a lane's fragment | D = A * B + C
HGMMA IGMMA BGMMA QGMMA | | Starts a product of matrices by four warps. From gdesc on, two pairs of registers describe A and B in shared memory. gsb0 ends a group of products | D = A * B + C
UTCHMMA UTCIMMA UTCQMMA UTCOMMA | | Starts a product of matrices for the whole block. Its operands are A, B, D, the sparse metadata and the instruction descriptor; then any scales or mask, and whether to add D | D = A * B + D
UTCCP | | Starts a copy to tensor memory from a matrix that a descriptor places in shared memory | $0 = matrix($1)
UTCSHIFT | | Starts to move rows of tensor memory by one lane | shift($0)
UTCBAR | | Arrives at an mbarrier once the products, copies and shifts before it have ended | arrive(shared$0)
UTCATOMSWS | | Finds and sets bits of the mask of allocated tensor memory, one for each 32 columns, or changes that mask | update(columns)
UVIRTCOUNT | | Promises that the block will allocate no more tensor memory | relinquish(permit)
LDTM | | Loads registers from the warp's quarter of tensor memory | $0 ... = $z
STTM | | Stores registers to the warp's quarter of tensor memory | $0 = $1 ...
UGETNEXTWORKID | | Tries to take over a cluster that has not started. The answer goes to shared memory, and signals an mbarrier | shared$0 = cancel(cluster)
LDSM | | Loads 8x8 matrices from shared memory, a register for each. Lanes give the rows' addresses | $0 ... = matrices(shared$1)
STSM | | Stores 8x8 matrices to shared memory, a register for each. Lanes give the rows' addresses | matrices(shared$0) = $1 ...
MOVM | | Transposes an 8x8 matrix that is spread over the warp | $0 = transpose($1)
WARPGROUP | | Starts or waits for the matrix work of four warps | wait(matrix work)
# Control
BRA JMP | | Jumps | goto $z
BRX BRXU JMX JMXU | | Jumps to a computed address, as for a switch | goto address($0)
CALL CAL JCAL | | Calls a function | call $z
RET | | Returns from a function | return
EXIT KILL | | Ends the thread | exit
BPT | | Stops at a breakpoint, or traps | trap
BSSY | | Notes the active lanes in a convergence barrier, before they may diverge | $0 = active lanes
BSYNC | | Waits for the lanes of a convergence barrier, and so reconverges | wait($0)
BREAK | | Takes these lanes out of a convergence barrier | $0 -= active lanes
BMOV | | Saves, restores or clears a convergence barrier | $0 = $1
SSY | | Pushes the address at which lanes that diverge will reconverge | push(sync, $0)
SYNC | | Waits for the other lanes at the address that SSY pushed | goto pop(sync)
PBK | | Pushes the address that BRK leaves a loop for | push(break, $0)
BRK | | Leaves a loop, for the address that PBK pushed | goto pop(break)
PCNT | | Pushes the address at which CONT goes on with a loop | push(continue, $0)
CONT | | Goes on with a loop, at the address that PCNT pushed | goto top(continue)
PRET PEXIT PLONGJMP | | Pushes the address for a later return, exit or long jump | push($0)
LONGJMP | | Jumps to the address that PLONGJMP pushed | goto pop(long jump)
SAM RAM | | Sets or restores the mode in which a quad's lanes all run | no value changes
NOP | | Does nothing. With .S it reconverges, and it can stand for __syncwarp | no value changes
YIELD NANOSLEEP | | Lets other lanes and warps run for a time | no value changes
DEPBAR TEXDEPBAR ERRBAR CGAERRBAR | | Waits for earlier asynchronous instructions | no value changes
ENDCOLLECTIVE | | Ends the code that a collective WARPSYNC began | no value changes
ACQBULK ACQSHMINIT PREEXIT | | Orders this grid with the one before or after it | no value changes
PMTRIG | | Triggers a counter of the profiler | no value changes
USETMAXREG | | Changes how many registers the warp owns | registers = $z
# Textures and surfaces
TEX TEXS TXD | | Samples a texture, with filtering | results = sample(texture, coordinates)
TLD TLDS | | Fetches one texel at integer coordinates | results = texture[coordinates]
TLD4 TLD4S | | Gathers one channel of the four texels around a point | results = gather(texture, coordinates)
TXQ TMML | | Asks for a texture's size, or for a level of detail | results = query(texture)
SULD SULDGA | | Loads from a surface | $0 = surface$1
SUST SUSTGA | | Stores to a surface | surface$0 = $1
SURED SUATOM | | Updates a surface atomically | texel = {function}(texel, value)
SUCLAMP SUBFM SUEAU | | Computes part of the address of a surface's texel | $0 = addressPart(sources)

# Modifiers
.CC | Sets the CC flags from the result: carry, zero, sign and overflow
.X | Takes in the carry of an earlier instruction: this is a higher word of a long sum or comparison
.EX | Goes on with a comparison: this is the high word, and the last predicate is the low word's outcome
.HI .XHI | Gives or takes the high word
.LO .XLO .XMED | Gives or takes a lower word
.E | The address has 64 bits, in a pair of registers
.WIDE | The result and the addend have 64 bits
IMAD.MOV IMAD.IADD IMAD.SHL | Only a spelling: the operands make the product trivial
.32 | 32 bits
.64 | 64 bits, in two registers
.128 | 128 bits, in four registers
.256 | 256 bits, in eight registers
.SX32 | Extends the 32-bit source by its sign
.F | False for any operands
.T | True for any operands; of a texture, the phase in which it is issued
.LT | Less than
.LE | Less than or equal
.GT | Greater than
.GE | Greater than or equal
.EQ | Equal
.NE | Not equal
.LTU .LEU .GTU .GEU .EQU .NEU | As without the U, and also true if either is NaN
.NUM | Neither is NaN
.NAN | In a comparison, either is NaN. In a minimum or a maximum, a NaN wins
.CSM_TA .CSM_TR .CSM_MX .FCSM_TA .FCSM_TR .FCSM_MX .OFF .OFT .SFF .SFT .HS .LS .RLE .RGT | A test of the CC flags
.AND .PAND | Combines by and
.OR | Combines by or
.XOR | Combines by exclusive or
.PASS_B | Takes the second source
.LUT | The function is a table: its result for the inputs 0xf0, 0xcc and 0xaa
.BF | True is 1.0, and not all ones
.RN | Rounds to nearest, ties to even
.RM .FLOOR | Rounds down
.RP .CEIL | Rounds up
.RZ .TRUNC | Rounds towards zero
.ROUND | Rounds to the nearest whole number
.PASS | Does not round
.FTZ | Subnormal sources and results count as zero
.FMZ | As .FTZ, and zero times anything is zero
.SAT .ISAT .SATFINITE | Clamps the result: a float to [0, 1] or to what is finite, an integer to its range
.RELU .SATRELU | A negative result becomes zero
.NTZ | A NaN becomes zero
.XORSIGN | The sign is the exclusive or of the sources' signs
FMUL.D2 FMUL.D4 FMUL.D8 | Divides the product by that number
FMUL.M2 FMUL.M4 FMUL.M8 | Multiplies the product by that number
.PO | Adds one
.RCP .RCP64H | The reciprocal; with 64H, of a double's high word
.RSQ .RSQ64H | The reciprocal of the square root; with 64H, of a double's high word
.SQRT | The square root
.EX2 | Two to that power
.LG2 | The logarithm to base two
.SIN .COS .SINCOS .TANH | That function
.DIVIDE | For a division
SHF.L | To the left
SHF.R | To the right
SHF,SHL,SHR,BMSK,SGXT,VSHL,VSHR.W | The count wraps around, and is not clamped
.SH | Gives the shift that would move that bit to the top
.BREV | Reverses the source's bits first
.PSL | Shifts the product left by 16
.MRG | The result's high half is the second source's low half
.CBCC | Adds the second source, shifted left by 16, to the addend
.CHI .CLO | Adds only that half of the addend
.CSFU | Corrects the addend for signed halves
IADD3.RS IADD3.LS | Shifts the sum of the first two right or left by 16
.H0 .H1 .H0_H0 .H1_H1 .H0_H1 .H1_H0 .H0_NH1 | Which 16-bit halves are used: H0 is the low one
.B0 .B1 .B2 .B3 | Which byte is used: B0 is the lowest
.MRG_H0 .MRG_H1 .MRG_16H .MRG_16L .MRG_8B0 .MRG_8B2 .MERGE_C | Writes part of the result, and keeps the rest of a word
.PACK_AB .PACK_B .PACK_AB_MERGE_C .UNPACK_B .UNPACK_B_MERGE_C | Which sources are packed or unpacked
.H_AND | True only if it holds in both halves
.ACC | Adds the results to the last source
.MX | The maximum, and not the minimum
.AVRG | The average
.2A .4A | Two halves, or four bytes, of the first source
.F4E .B4E .RC8 .RC16 .ECL .ECR | The selector picks one of that mode's fixed patterns
.X4 .X8 .X16 | Multiplies the address register by that number
.ROW .COL | The matrix is stored by rows, or by columns
.M88 .MT88 .M816 .M832 .M864 .MT168 .MT1616 | The rows and columns of each matrix; with T, transposed
LDSM.2 LDSM.4 STSM.2 STSM.4 | That many matrices
.8 .16 | Elements of that many bits
.SP | The first matrix is sparse
.STEP0 .STEP1 .STEP2 .STEP3 | That step of the product
.MMA | Runs in the pipe of the tensor cores
.ADD .SUM | Adds
.MIN .MAX | Takes that extreme
.INC .DEC | Counts up or down, and wraps at the operand
.EXCH | Exchanges
.CAS .CAST .SPIN | Compares and swaps; CAST gives only whether it did
.POPC | Counts the threads or the bits for which it holds
.STRONG .MMIO | Other threads in the scope may race with this access, as with volatile
.CTA .SM | The scope is the block
.GPU .GL .VC | The scope is the device
.SYS | The scope is the whole system
.SC | Sequentially consistent
.CONSTANT .CI | The data does not change while the kernel runs
.CA .CG .CS .CV .WB .WT .LU .EF .EL .EN .EU .NA .BYPASS .PRIVATE .LTC64B .LTC128B .LTC256B .EFL2 .ENL2 .ELL2 | A hint to the caches, with no effect on results
.PF .PF1 .PF2 .PML2 .DML2 .RML2 .IV .IVALL .IVALLP .IVALLD .IVALLT .IVALLTD .WBALL .WBALLP CCTL,CCTLL.RS,RSLB SYNCS.CCTL | What is done to the cache: a prefetch, a change of priority, a write-back or an invalidation
.L2 CCTL.C,CRS,D,I,U,LDCU | Which cache
.U | The lanes all agree: on the way that they branch, or on the address
.ZFILL | Fills with zeros what is not copied
.IL .IS .ISL | The index may also choose the bank
.IDX | From the lane with that number
.UP .DOWN | From the lane that many below, or above
.BFLY | From the lane whose number differs in those bits
.ALL | Whether it holds in all lanes; of a fence, all accesses
.ANY | Whether it holds in any lane
.SYNC | Arrives and waits
.ARV .ARRIVE | Arrives, and does not wait
.RED .RESULT | With a reduction of a predicate over the threads
.DEFER_BLOCKING .NODEP .NDV .RECONVERGENT .RELIABLE .KEEPREFCOUNT .NOINC .NODEC .LMT | A hint to the scheduler, with no effect on results
.S | Then waits for the other lanes at the address that SSY pushed
.REL | The address is relative to this code
.ABS | Of a call, the address is absolute; of a value, its magnitude
.NEG | Negated
.INV | With its bits inverted
.DIV .CONV | Jumps only if the warp has diverged, or only if it has not
.COLLECTIVE .EXCLUSIVE | The lanes run what follows together
.CLEAR | Clears the source
.TRAP | Aborts the kernel; of a surface, if the access is outside it
.IGN | Ignores an access outside the surface
.TRANS64 .EXCH .PHASECHK .TRYWAIT .A1T0 .A0TR .A0TX .ART0 .A0T1 | What is done to the mbarrier's phase, arrivals and bytes
.LZ | At level 0
.LL | At a given level of detail
.LB | With a bias to the level of detail
.AOFFI | With an offset in texels
.DC | With a depth comparison
.SCR .B | The texture's or the surface's handle is in a register
.1D .2D .3D .4D .5D .1D_ARRAY .2D_ARRAY .1D_BUFFER | The shape of the surface or the tensor
.BA | The coordinate counts bytes
.D .P | Raw data, or formatted pixels
TLD4,TLD4S.R,G,B,A | The channel that is gathered
SULD,SUST,SULDGA,SUSTGA.R,G,A,RG,RB,RA,GB,GA,RGB,RGA,RBA,GBA,RGBA | The channels that are accessed
.SD32 .SD64 | A signed value of that many bits
.LBA .LLA | With a bias to the level of detail, or a given one, as an absolute value
.LC | With a least level of detail
.CL | Clamps the coordinates
.MS | Of one sample of a texel
.PTP | With an offset for each of the four texels
.LOD | The level of detail
VADD2,VADD4,VABSDIFF2,VABSDIFF4,VMNMX2,VMNMX4,VSET2,VSET4.X,Y,Z,W,XY,XZ,XW,YZ,YW,ZW,XYZ,XYW,XZW,YZW | The parts of the result that are written: X is the lowest
.SD .UD | The result is signed (S) or unsigned (U)
.SHR_7 .SHR_15 | Shifts the result right by that much
.U16H0 | The low half, without sign
LOP,LOP3.Z,NZ | The predicate says whether the result is zero (Z), or is not (NZ)
FSWZ.0000,1111,2222,3333,1032,2301 | The lane of the quad that each lane reads
.OOB | The NaN that marks a value outside a tensor gives zero
F2FP.RS | Rounds at random
.S2_6 | A signed byte that counts 64ths
.DST_G_BYTE_MASK | Copies only the bytes in a mask
.E8 | A float that has only 8 bits of exponent
.U6x16P32TO8 .U4x16P64TO8 | Widens each packed element to a byte
.HI_LO .LO_HI | The pair of floats is in order, or swapped
.NP | The high float of the pair is negated
.F32ADD .HPADD | Adds, in a higher precision
.PQUAD | Wakes every lane of each quad that has an active one
.MAXABS .MINABS | Takes that extreme of the magnitudes
QSPC,FENCE,UBLKCP,UBLKRED.G | Global memory
QSPC,FENCE,UBLKCP,UBLKRED.S | Shared memory
QSPC.L | Local memory
.VIEW .ASYNC | Between ordinary accesses and asynchronous copies
.MULTICAST | To several blocks of the cluster
LDTM,STTM.16dp64bit,16dp128bit,16dp256bit | Sixteen lanes of tensor memory, and so many bits of each
LDTM,STTM.16dp32bit_t0_t15,16dp32bit_t16_t31 | Sixteen lanes of tensor memory, for one half of the warp
LDTM,STTM.x2,x4,x8,x16,x32,x64,x128 | The shape is repeated so many times along the columns
UTCCP.4dp256bit,128dp128bit | So many lanes of tensor memory, and so many bits of each
UTCCP.2x64dp128bit_lw02_lw13,2x64dp128bit_lw01_lw23,4x32dp128bit | Each row goes to two or four quarters of the lanes
UTCCP.U4x16P64,U6x16P32 | Each element of 4 or 6 bits gets a byte
UTCATOMSWS.FIND_AND_SET,ALIGN | Finds a run of clear bits that is aligned to its length, and sets them
UVIRTCOUNT.SMPOOL | Of the SM's tensor memory
.4X .BLOCK16 | Each 16 elements have a scale, and not each 32
.UE4M3 | The scales are E4M3 with no sign
MOV.SPILL | Saves a uniform register
.W128 | Gathers 128 pixels along one axis
.GATHER4 .SCATTER4 | Four rows of a matrix, each with a coordinate of its own
.2CTA | For both blocks of a pair
.SF | Blocks of A's rows and of B's columns have scales
LDTM.STAT | Also gives the least or the greatest of each thread's values
.PACK16BIT .EXPAND16BIT | A register has the low halves of two columns
.ASHIFT | Then moves the rows of A by one lane
.WS | The form that keeps B, and not A, in the tensor cores
.IM2COL | Gathers the tile as the columns of a convolution
.LDGSTSBAR | Arrives when the thread's LDGSTS copies are done
.ARVCNT .TRANSCNT | Which of the mbarrier's counts it changes: arrivals or transactions
SYNCS.LD | Reads the mbarrier
.DEALLOC .TRY_ALLOC .CTAPOOL | Gives registers to the block's pool, or tries to take them from it
WARPGROUP.ARRIVE | The warp's registers are ready for the products that follow
WARPGROUP.DEPBAR | Waits until few enough groups of products are left
.WARP | For the whole warp
NANOSLEEP.RAND | For a random part of that time
BPT.INT,PAUSE,DRAIN,DRAIN_ILLEGAL | The kind of stop that the driver is asked for

# Operands
=RZ =URZ =SRZ | always zero; what is written to it is dropped
=PT =UPT | always true; what is written to it is dropped
=SR_TID.X =SR_TID.Y =SR_TID.Z | threadIdx along that axis
=SR_CTAID.X =SR_CTAID.Y =SR_CTAID.Z | blockIdx along that axis
=SR_LANEID | the thread's lane in its warp
=SR_CLOCKLO =SR_CLOCKHI | the SM's cycle counter
=SR_GLOBALTIMERLO =SR_GLOBALTIMERHI | the time in nanoseconds
=SR_EQMASK =SR_LTMASK =SR_LEMASK =SR_GTMASK =SR_GEMASK | the lanes whose numbers compare so with this one's
=SR_CgaCtaId | the block's rank in its cluster
)meanings"
