// What `margay explain` says of each PTX instruction and modifier.
// docs/internals/tools.md has the syntax.
R"meanings(
# Arithmetic
add | | Adds | $0 = $1 + $2
addc | | Adds, with the carry of an earlier instruction | $0 = $1 + $2 + CC.CF
sub | | Subtracts | $0 = $1 - $2
subc | | Subtracts, with the borrow of an earlier instruction | $0 = $1 - ($2 + CC.CF)
mul.hi | | Multiplies, and keeps the high half | $0 = high($1 * $2)
mul | | Multiplies | $0 = $1 * $2
mad.hi | | Multiplies, and adds to the product's high half | $0 = high($1 * $2) + $3
mad | | Multiplies and adds | $0 = $1 * $2 + $3
madc.hi | | Multiplies, and adds to the product's high half, with a carry | $0 = high($1 * $2) + $3 + CC.CF
madc | | Multiplies and adds, with a carry | $0 = $1 * $2 + $3 + CC.CF
mul24 | | Multiplies 24-bit integers, and keeps 32 bits | $0 = part(low24($1) * low24($2))
mad24 | | Multiplies 24-bit integers, keeps 32 bits, and adds | $0 = part(low24($1) * low24($2)) + $3
fma | | Multiplies and adds, with one rounding | $0 = $1 * $2 + $3
div | | Divides | $0 = $1 / $2
rem | | Gives the remainder of a division | $0 = $1 % $2
sad | | Adds an absolute difference | $0 = abs($1 - $2) + $3
clmad | | Multiplies polynomials over bits, with no carries, and adds a third to half of the product | $0 = half(carryless($1 * $2)) ^ $3
abs | | Takes the absolute value | $0 = abs($1)
neg | | Negates | $0 = -$1
min | | Takes the least | $0 = min({sources})
max | | Takes the greatest | $0 = max({sources})
dp2a dp4a | | Adds the dot product of packed halves or bytes | $0 = dot($1, $2) + $3
copysign | | Gives one float the sign of another | $0 = sign($1) * abs($2)
rcp | | Takes the reciprocal | $0 = 1 / $1
sqrt | | Takes the square root | $0 = sqrt($1)
rsqrt | | Takes the reciprocal of the square root | $0 = 1 / sqrt($1)
sin | | Approximates the sine | $0 = sin($1)
cos | | Approximates the cosine | $0 = cos($1)
tanh | | Approximates the hyperbolic tangent | $0 = tanh($1)
ex2 | | Approximates a power of two | $0 = 2 ** $1
lg2 | | Approximates the logarithm to base two | $0 = log2($1)
vadd vadd2 vadd4 | | Adds bytes or halves that are packed in words | $0[i] = $1[i] + $2[i]
vsub vsub2 vsub4 | | Subtracts packed bytes or halves | $0[i] = $1[i] - $2[i]
vabsdiff vabsdiff2 vabsdiff4 | | Takes the absolute differences of packed bytes or halves | $0[i] = abs($1[i] - $2[i])
vavrg2 vavrg4 | | Averages packed bytes or halves | $0[i] = ($1[i] + $2[i]) / 2
vmin vmin2 vmin4 | | Takes the minima of packed bytes or halves | $0[i] = min($1[i], $2[i])
vmax vmax2 vmax4 | | Takes the maxima of packed bytes or halves | $0[i] = max($1[i], $2[i])
vset vset2 vset4 | | Compares packed bytes or halves | $0[i] = $1[i] {compare} $2[i]
vmad | | Multiplies parts of two words, and adds a word | $0 = $1 * $2 + $3
# Bits
and | | Takes the and, bit by bit | $0 = $1 & $2
or | | Takes the or, bit by bit | $0 = $1 | $2
xor | | Takes the exclusive or, bit by bit | $0 = $1 ^ $2
not | | Inverts each bit | $0 = ~$1
cnot | | Gives 1 for zero, and else 0 | $0 = $1 == 0
lop3 | | Computes any function of three words bit by bit, from a table of 8 bits | $0 = {table}
shl vshl | | Shifts left | $0 = $1 << $2
shr vshr | | Shifts right, keeping the sign of a signed type | $0 = $1 >> $2
shf.l | | Shifts two words left as one, and keeps the high word | $0 = high32(($2 << 32 | $1) << $3)
shf | | Shifts two words right as one, and keeps the low word | $0 = low32(($2 << 32 | $1) >> $3)
bfe | | Extracts a field of bits | $0 = the $3 bits of $1 from bit $2
bfi | | Inserts a field of bits | $0 = $2 with its $4 bits from bit $3 = $1
bfind | | Finds the highest bit that is set, or that differs from the sign; -1 if none | $0 = highestBit($1)
bmsk | | Makes a mask from a start and a length | $0 = ((1 << $2) - 1) << $1
brev | | Reverses the bits | $0 = reverse($1)
clz | | Counts the leading zeros | $0 = leadingZeros($1)
popc | | Counts the bits that are set | $0 = countOnes($1)
fns | | Finds the nth bit that is set | $0 = the position of set bit $3 of $1, from $2
szext | | Extends the low bits by their sign, or by zeros | $0 = extend(the low $2 bits of $1)
prmt | | Picks four of the eight bytes of two words | $0 = bytes($2 << 32 | $1)[$3]
# Comparisons and moves
setp.and setp.or setp.xor set.and set.or set.xor | | Compares, and combines that with a predicate | $0 = ($1 {compare} $2) {logic} $3
setp | | Compares, into a predicate | $0 = $1 {compare} $2
set | | Compares, and gives all ones or 1.0 for true | $0 = $1 {compare} $2
selp | | Selects by a predicate | $0 = $3 ? $1 : $2
slct | | Selects by a sign | $0 = $3 >= 0 ? $1 : $2
testp | | Tests what kind of float a value is | $0 = isOfKind($1)
mov | | Copies a value or an address, or packs or unpacks a vector | $0 = $1
cvt | | Converts to another type. The result's type comes first | $0 = convert($1)
cvta.to | | Turns a generic address into one in a memory space | $0 = $1 - window({space})
cvta | | Turns an address in a memory space into a generic one | $0 = $1 + window({space})
isspacep | | Tests whether a generic address is in a memory space | $0 = $1 is in {space}
istypep | | Tests whether a handle is of a kind of texture or surface | $0 = isOfKind($1)
mapa | | Gives the address of a shared variable in another block of the cluster | $0 = $1 in block $2
getctarank | | Gives the rank of the block that owns a shared address | $0 = rank($1)
# Memory
ld ldu | | Loads from memory | $0 = {space}$1
st.bulk | | Clears a range of shared memory | shared$0 ... = 0
st | | Stores to memory | {space}$0 = $1
atom.cas | | Compares and swaps, atomically | $0 = {space}$1; if ($0 == $2) {space}$1 = $3
atom | | Updates memory atomically, and gives the old value | $0 = {space}$1; {space}$1 = {function}($0, $2)
red | | Updates memory atomically, with no result | {space}$0 = {function}({space}$0, $1)
fabric | | Reaches the memory of another GPU across the network between them | remote memory
spcompress spdecompress | | Converts between dense values and sparse ones with their positions | $0 = convert($1)
multimem | | Loads, stores or reduces at every copy of a multicast address | each copy of memory
cp.wait_group cp.wait_all | | Waits for asynchronous copies | wait(copies)
cp.commit_group | | Closes a group of asynchronous copies | commit(copies)
cp.mbarrier | | Makes an mbarrier track the copies that this thread has started | arrive($0) when they are done
cp.prefetch | | Is a hint to bring memory into the cache | no value changes
cp | | Starts an asynchronous copy | memory$0 = memory$1
prefetch prefetchu applypriority discard | | Is a hint to the caches | no value changes
createpolicy | | Makes a policy for the caches, which accesses can name | $0 = policy
tensormap | | Changes the description of a tensor in memory | field = value
membar fence | | Orders the thread's memory accesses as others see them | earlier accesses, then later ones
alloca | | Takes bytes from the thread's stack | stack -= $1; $0 = stack
stacksave | | Reads the stack pointer | $0 = stack
stackrestore | | Sets the stack pointer | stack = $0
# Warps and barriers
bar.warp | | Waits for the lanes in a mask, as __syncwarp does | wait($0)
bar.arrive barrier.arrive | | Arrives at a barrier of the block or the cluster, and does not wait | arrive(barrier)
bar barrier | | Waits at a barrier of the block or the cluster, as __syncthreads does | wait(barrier)
mbarrier | | Initialises, arrives at or tests a barrier in shared memory | update(mbarrier)
activemask | | Gives the lanes that run it together | $0 = active lanes
shfl | | Reads a register of another lane | $0 = $1 in lane(mode, $2)
vote | | Tests a predicate across lanes | $0 = {function}($1 in each lane)
match | | Finds the lanes that hold the same value | $0 = lanes with the same $1
redux | | Reduces a value across lanes | $0 = {function}($1 in each lane)
elect | | Chooses one lane of a mask | $0 = the chosen lane
wgmma.mma_async | | Starts a product of matrices by four warps. Descriptors place B, and A unless it is in registers, in shared memory | $0 = A * B + $0
wgmma.fence | | Orders the warps' use of registers before that of later products | fence(registers)
wgmma.commit_group | | Makes a group of the products since the last commit | commit(products)
wgmma.wait_group | | Waits until at most so many groups of products are pending | wait(groups <= $0)
tcgen05.alloc | | Allocates columns of tensor memory, and stores their address in shared memory. It waits until there are enough | shared$0 = allocate($1)
tcgen05.dealloc | | Frees columns of tensor memory | free($0, $1)
tcgen05.relinquish_alloc_permit | | Promises that the block will allocate no more tensor memory | relinquish(permit)
tcgen05.ld | | Loads registers from the warp's quarter of tensor memory | $0 = tmem$1
tcgen05.st | | Stores registers to the warp's quarter of tensor memory | tmem$0 = $z
tcgen05.cp | | Starts a copy to tensor memory from a matrix that a descriptor places in shared memory | tmem$0 = matrix($1)
tcgen05.shift | | Starts to move rows of tensor memory by one lane | shift(tmem$0)
tcgen05.mma | | Starts a product of matrices for the whole block, or for a pair. D is in tensor memory, and the instruction descriptor gives the shape and the types | tmem$0 = A * B + tmem$0
tcgen05.commit | | Arrives at an mbarrier once the thread's products, copies and shifts have ended | arrive(shared$0)
tcgen05 | | Waits for the warp's loads or stores of tensor memory, or orders work on it around a barrier | wait(tensor memory)
mma wgmma | | Multiplies matrices on the tensor cores, or manages that work | D = A * B + C
wmma.load | | Loads a matrix, and spreads it over the warp | $0 = matrix({space}$1)
wmma.store | | Stores a matrix that is spread over the warp | matrix({space}$0) = $1
wmma | | Multiplies matrices that are spread over the warp | D = A * B + C
ldmatrix | | Loads 8x8 matrices from shared memory. Lanes give the rows' addresses | $0 = matrices(shared$1)
stmatrix | | Stores 8x8 matrices to shared memory. Lanes give the rows' addresses | matrices(shared$0) = $1
movmatrix | | Transposes an 8x8 matrix that is spread over the warp | $0 = transpose($1)
# Control
bra | | Jumps | goto $0
brx | | Jumps through a list of labels | goto $1[$0]
call | | Calls a function | results = function(arguments)
ret | | Returns from a function, or ends the thread in a kernel | return
exit | | Ends the thread | exit
trap brkpt | | Aborts the kernel, or stops it for a debugger | trap
nanosleep | | Lets other threads run for a time | sleep($0 ns)
pmevent | | Triggers a counter of the profiler | no value changes
griddepcontrol | | Orders this grid with the one before or after it | no value changes
clusterlaunchcontrol.query_cancel | | Says whether a cluster was taken over, or gives the id of its first block | $0 = field($1)
clusterlaunchcontrol | | Tries to take over a cluster that has not started | cancel(cluster)
setmaxnreg | | Changes how many registers the warp owns | registers = $0
# Textures and surfaces
tex | | Samples a texture | $0 = sample$1
tld4 | | Gathers one channel of the four texels around a point | $0 = gather$1
txq suq | | Asks for a property of a texture or a surface | $0 = query$1
suld | | Loads from a surface | $0 = surface$1
sust | | Stores to a surface | surface$0 = $1
sured | | Updates a surface atomically | surface$0 = {function}(surface$0, $1)

# Modifiers
.cc | Sets the carry flag, CC.CF
setp.lo set.lo | Lower: less than, without sign
setp.hi set.hi | Higher: greater than, without sign
.ls .hs | Lower or the same, or higher or the same, without sign
.lo | The low half
.hi | The high half
.wide | The result is twice as wide as the factors
.pred | A predicate
.2pi | The angle is in turns
.ld_reduce | Loads every copy, and combines them
multimem.st,cp | Writes to every copy
multimem.red | Updates every copy
.acc::f32 .acc::f16 | Sums in that precision
.proxy::readonly | The data does not change while the kernel runs
.L1::32B .valid_addr | Fetches 32 bytes, from an address that must be valid
.sync_restrict::read .sync_restrict::shared::cluster::read | Orders only earlier reads
.v2 .v4 .v8 | A vector of that many elements
.lt | Less than
.le | Less than or equal
.gt | Greater than
.ge | Greater than or equal
.eq | Equal
.ne | Not equal
.ltu .leu .gtu .geu .equ .neu | As without the u, and also true if either is NaN
.num | Neither is NaN
.nan | Either is NaN
.NaN | A NaN wins
.finite .infinite .number .notanumber .normal .subnormal | The kind that is tested for
.and | Combines by and
.or | Combines by or
.xor | Combines by exclusive or
.rn .rni | Rounds to nearest, ties to even; with i, to a whole number
.rna | Rounds to nearest, ties away from zero
.rz .rzi | Rounds towards zero; with i, to a whole number
.rm .rmi | Rounds down; with i, to a whole number
.rp .rpi | Rounds up; with i, to a whole number
.approx .full | A fast approximation
.ftz | Subnormal sources and results count as zero
.noftz | Keeps subnormals
.sat .satfinite | Clamps the result: a float to [0, 1] or to what is finite, an integer to its range
.relu | A negative result becomes zero
.abs | Takes magnitudes
.xorsign | The sign is the exclusive or of the sources' signs
.pack | Packs two results in a word
.po | Adds one
.shr7 .shr15 | Shifts the result right by that much
.shiftamt | Gives the shift that would move that bit to the top
shf.l | To the left
shf.r | To the right
.wrap | The count wraps around
.clamp | Clamps the count, or the coordinates
.f4e .b4e .rc8 .rc16 .ecl .ecr | The selector picks one of that mode's fixed patterns
.global | In global memory
.shared .shared::cta | In the block's shared memory
.shared::cluster | In the shared memory of any block of the cluster
.local | In the thread's local memory
.const | In constant memory
.param .param::entry .param::func | Among the parameters
.to | From a generic address
.volatile .relaxed .mmio | Other threads may race with this access
.weak | No other thread races with this access
.acquire | Later accesses stay after it
.release | Earlier accesses stay before it
.acq_rel .sc | No access moves across it
.cta | The scope is the block
.cluster | The scope is the cluster
.gpu .gl | The scope is the device
.sys | The scope is the whole system
.nc | The data does not change while the kernel runs
.ca .cg .cs .cv .lu .wb .wt .L1 .L2 .L2::64B .L2::128B .L2::256B .L2::cache_hint .L1::no_allocate .L1::evict_first .L1::evict_last .L1::evict_normal .L2::evict_first .L2::evict_last .L1::evict_unchanged .L2::evict_normal .L2::evict_unchanged | A hint to the caches, with no effect on results
.add | Adds
.min .max | Takes that extreme
.inc .dec | Counts up or down, and wraps at the operand
setmaxnreg.inc,dec | Raises or lowers the limit
.exch | Exchanges
.cas | Compares and swaps
.sync | Waits for the threads that take part
.aligned | All lanes of the warp run this same instruction
.uni | The lanes all agree
.warp | Among the lanes of a warp
.arrive .arrive_drop | Arrives, and does not wait
.wait .test_wait .try_wait .parity | Waits for, or tests, the end of a phase
.init .inval | Begins or ends the barrier's life
.expect_tx .complete_tx .mbarrier::complete_tx::bytes | Counts the bytes of asynchronous copies
.red .popc | With a reduction over the threads; popc counts
.async .bulk .proxy | For copies that go on while the thread does
.commit_group .wait_group .wait_all .bulk_group | Groups copies, or waits for groups
.idx | By that index
.up .down | From the lane that many below, or above
.bfly | From the lane whose number differs in those bits
.all | Whether it holds in all lanes
.any | Whether it holds in any lane
.ballot | Gives a bit for each lane
.row .col | The matrix is stored by rows, or by columns
.trans | Transposed
.x1 .x2 .x4 | That many matrices
.sp .sp::ordered_metadata | The first matrix is sparse
.load .store .mma | What is done with the fragment
.a .b .c .d .p .r .g | Which matrix or channel; of a surface, raw bytes (b) or formatted pixels (p)
.1d .2d .3d .a1d .a2d .cube .acube .2dms .a2dms | The shape; with a, in layers, and with ms, of several samples
.level .grad | With a level of detail, or with gradients
.trap .zero | What an access outside the surface does
.width .height .depth | The size along that axis
.array_size .num_mipmap_levels .num_samples | The number of layers, levels or samples
.channel_data_type .channel_order .memory_layout | That part of the format
.addr_mode_0 .addr_mode_1 .addr_mode_2 .filter_mode .normalized_coords .force_unnormalized_coords | That setting of the sampler
.base | At level 0
.texref .samplerref .surfref | A texture, a sampler or a surface
.oob | The NaN that marks a value outside a tensor gives zero
.fractional .range | The policy is for a fraction of the accesses, or for a range of addresses
.alias | Between accesses to the same memory through different addresses
.async::generic .tensormap::generic | Between ordinary accesses and those of that unit
.mbarrier_init .sync_restrict::shared::cta .sync_restrict::shared::cluster | Orders only accesses of that kind
.launch_dependents | Lets the next grid start
pmevent.mask | The operand has a bit for each counter
.cp_mask | Copies only the bytes in a mask
.multicast::cluster | To several blocks of the cluster
.mbarrier | Arrives at an mbarrier when the copies are done
.noinc | Counts as one of the arrivals that the mbarrier already expects
.read | Waits only until the sources have been read
.reduce | Combines with what is at the destination
.tensor | Of a tile of a tensor
.tile .im2col .im2col_no_offs | The box is a tile, or the pixels that a convolution needs
.tile::gather4 .tile::scatter4 | Four rows, each with a coordinate of its own
.cta_group::1 .cta_group::2 | For one block, or for a pair
.replace .b1024 | Changes one field of a tensor map's 1,024 bits
.global_address .global_dim .global_stride .box_dim .element_stride .rank | That field of the map
.elemtype .interleave_layout .swizzle_mode .swizzle_atomicity .fill_mode | That field of the map
.cp_fenceproxy | Copies a tensor map to global memory, and releases it
.tensormap | Of a tensor map
.mma_async | Starts a product, which goes on while the warps do
.fence | Orders earlier uses of registers before later products
.noComplete | The arrival must not end the phase
.pending_count | Gives the number of arrivals that are still due
cp.prefetch | Only brings the data into a cache
.scaled::n2::ue8m0 | The last operand has a power of two for each element, which scales it
.ignore_oob | The first and last bytes that two operands count may be out of bounds
cvt.rs | Rounds at random, by the bits of the last operand
createpolicy.cvt | Converts an access property

# Operands
=%tid.x =%tid.y =%tid.z | threadIdx along that axis
=%ntid.x =%ntid.y =%ntid.z | blockDim along that axis
=%ctaid.x =%ctaid.y =%ctaid.z | blockIdx along that axis
=%nctaid.x =%nctaid.y =%nctaid.z | gridDim along that axis
=%laneid | the thread's lane in its warp
=%clock =%clock64 | the SM's cycle counter
=%globaltimer | the time in nanoseconds
)meanings"
