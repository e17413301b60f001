// The low-level instructions that are not in vector_ops.inc: MARGAY_LIR_OP(name).
//
// Sources are called a, b, c and d. An address is `a + (b << shift) + imm`, where b may be absent.

// Vectors, with elements of `size` bytes.
// `a * b + c`, or with `flag`, `c - a * b`. With AVX-512, `imm` may be an ir::Round other than
// Nearest, which then holds in place of MXCSR's.
MARGAY_LIR_OP(Fma)
// b where the predicate c holds, else a. With AVX2 a predicate is the signs of a vector's elements.
MARGAY_LIR_OP(Blend)
MARGAY_LIR_OP(CompareFloats)  // Gives a predicate. `imm` is that of vcmpps.
MARGAY_LIR_OP(HighHalf)  // Leaves the result's own high half undefined, as every narrowing op does.
MARGAY_LIR_OP(JoinHalves)  // The low halves of a and b.
MARGAY_LIR_OP(ToHalves)  // f32 to f16, rounded by `imm`.
MARGAY_LIR_OP(Broadcast)  // Of a scalar.
MARGAY_LIR_OP(FirstElement)
MARGAY_LIR_OP(Signs)  // With AVX2: a bit for each element.
MARGAY_LIR_OP(LoadVector)
MARGAY_LIR_OP(LoadHalves)  // The same in two reads, for what narrower stores have just written.
MARGAY_LIR_OP(LoadBroadcast)
MARGAY_LIR_OP(LoadWidened)  // A slice's elements, each extended to 32 bits; `flag` if signed.
// Only for AVX-512.
MARGAY_LIR_OP(PermuteTwo)  // The words of b and then c that the words of a name.
MARGAY_LIR_OP(FixUp)  // The doubles of a, changed as the table c says for the class of each of b.
MARGAY_LIR_OP(Ternary)  // The function of a, b and c whose truth table is `imm`.

// Mask registers, which only AVX-512 has. These have elements of `size` bytes.
MARGAY_LIR_OP(CompareInts)  // If `condition` holds of a and b.
MARGAY_LIR_OP(SignMask)
MARGAY_LIR_OP(FillMask)  // The vector that is all ones in the mask's elements.
// And these have masks of `size` bytes.
MARGAY_LIR_OP(MaskAnd)
MARGAY_LIR_OP(MaskOr)
MARGAY_LIR_OP(MaskXor)
MARGAY_LIR_OP(MaskNot)
MARGAY_LIR_OP(MaskHighHalf)
MARGAY_LIR_OP(MaskJoin)  // The low halves of a and b.
MARGAY_LIR_OP(MaskOfBits)
MARGAY_LIR_OP(BitsOfMask)

// Scalars of `size` bytes.
MARGAY_LIR_OP(Move)  // Also for vectors and masks.
MARGAY_LIR_OP(Add)
MARGAY_LIR_OP(Sub)
MARGAY_LIR_OP(Mul)
MARGAY_LIR_OP(And)
MARGAY_LIR_OP(Or)
MARGAY_LIR_OP(Xor)
MARGAY_LIR_OP(AndNot)  // `~a & b`.
MARGAY_LIR_OP(ShiftLeft)
MARGAY_LIR_OP(ShiftRight)
MARGAY_LIR_OP(ShiftRightSigned)
MARGAY_LIR_OP(RotateRight)  // By `imm`.
MARGAY_LIR_OP(Divide)  // Of unsigned words.
MARGAY_LIR_OP(Extend)  // From `imm` bytes; `flag` if signed.
MARGAY_LIR_OP(CountOnes)
MARGAY_LIR_OP(CountLeadingZeros)
MARGAY_LIR_OP(CountTrailingZeros)
MARGAY_LIR_OP(Choose)  // c if `condition` holds of a and b, else d.
MARGAY_LIR_OP(Load)  // Zero-extends.

// From here on, instructions have effects and keep their places.
MARGAY_LIR_OP(Store)  // Of the low `size` bytes of c, a scalar or a vector.
MARGAY_LIR_OP(StoreMasked)  // Of c's elements where the predicate d holds.
// With AVX-512: of the low `size` bytes of each word of c, under the mask d if there is one.
MARGAY_LIR_OP(StoreNarrowed)
MARGAY_LIR_OP(Prefetch)
MARGAY_LIR_OP(LaneRoutine)  // Calls Function::routines[label] on the address, for the lanes in c.
MARGAY_LIR_OP(SpecialFunction)  // Applies the Approximation `imm` to the context's first row.
MARGAY_LIR_OP(Fence)
MARGAY_LIR_OP(SetFloatMode)  // To the word at offset `imm` of the context.
MARGAY_LIR_OP(Call)  // Runs CallSite `imm`. The result, if wanted, is a CallResult.
MARGAY_LIR_OP(Mark)  // Defines `label`. With `flag`, what follows up to the next Jump is cold.
MARGAY_LIR_OP(Jump)
MARGAY_LIR_OP(LoopJump)  // Enters or repeats a loop, making the moves Function::phiMoves[imm] all at once.
MARGAY_LIR_OP(Branch)  // If `condition` holds of a and b.
MARGAY_LIR_OP(BranchIfAny)  // If the result of a comparison of words, a, holds anywhere.
MARGAY_LIR_OP(CheckBudget)  // Takes a from the counter at offset `imm` of the context; branches if it runs out.
// Stops at SuspendPoint `imm`. A strand split off here starts at `label`, if there is one.
MARGAY_LIR_OP(Suspend)
MARGAY_LIR_OP(Finish)  // The strand has no lanes left.
