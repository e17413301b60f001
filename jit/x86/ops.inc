// The low-level instructions that are not in vector_ops.inc: MARGAY_LIR_OP(name).
//
// Sources are called a, b, c and d. An address is `a + (b << shift) + imm`, where b may be absent.

// Vectors, with elements of `size` bytes.
// `a * b + c`, or with `flag`, `c - a * b`. With AVX-512, `imm` may be an ir::Round other than
// Nearest, which then holds in place of MXCSR's.
MARGAY_LIR_OP(Fma)
MARGAY_LIR_OP(Blend)  // b where c's sign is set, else a.
MARGAY_LIR_OP(HighHalf)  // Leaves the result's own high half undefined, as every narrowing op does.
MARGAY_LIR_OP(JoinHalves)  // The low halves of a and b.
MARGAY_LIR_OP(ToHalves)  // f32 to f16, rounded by `imm`.
MARGAY_LIR_OP(Broadcast)  // Of a scalar.
MARGAY_LIR_OP(FirstElement)
MARGAY_LIR_OP(Signs)  // A bit for each element.
MARGAY_LIR_OP(LoadVector)
MARGAY_LIR_OP(LoadBroadcast)
MARGAY_LIR_OP(LoadWidened)  // Eight elements, each extended to 32 bits; `flag` if signed.

// Scalars of `size` bytes.
MARGAY_LIR_OP(Move)  // Also for vectors.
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
MARGAY_LIR_OP(KeepLow)  // The low b bits of a.
MARGAY_LIR_OP(Extend)  // From `imm` bytes; `flag` if signed.
MARGAY_LIR_OP(CountOnes)
MARGAY_LIR_OP(CountLeadingZeros)
MARGAY_LIR_OP(CountTrailingZeros)
MARGAY_LIR_OP(Choose)  // c if `condition` holds of a and b, else d.
MARGAY_LIR_OP(Load)  // Zero-extends.

// From here on, instructions have effects and keep their places.
MARGAY_LIR_OP(Store)  // Of the low `size` bytes of c, a scalar or a vector.
MARGAY_LIR_OP(StoreMasked)  // Of c's elements where d's sign is set.
MARGAY_LIR_OP(Prefetch)
MARGAY_LIR_OP(LaneRoutine)  // Calls Function::routines[label] on the address, for the lanes in c.
MARGAY_LIR_OP(SpecialFunction)  // Applies the Approximation `imm` to the context's first row.
// With AVX-512, in its place: applies it to the slices a to d. WideResults must follow at once.
MARGAY_LIR_OP(WideFunction)
MARGAY_LIR_OP(WideResult)  // Slice `imm` of what that gave.
MARGAY_LIR_OP(Fence)
MARGAY_LIR_OP(SetFloatMode)  // To the word at offset `imm` of the context.
MARGAY_LIR_OP(Call)  // Runs CallSite `imm`. The result, if wanted, is a CallResult.
MARGAY_LIR_OP(Mark)  // Defines `label`. With `flag`, what follows up to the next Jump is cold.
MARGAY_LIR_OP(Jump)
MARGAY_LIR_OP(LoopJump)  // Enters or repeats a loop, making the moves Function::phiMoves[imm] all at once.
MARGAY_LIR_OP(Branch)  // If `condition` holds of a and b.
MARGAY_LIR_OP(BranchIfAny)  // If any bit of the vector a is set.
MARGAY_LIR_OP(CheckBudget)  // Takes a from the counter at offset `imm` of the context; branches if it runs out.
// Stops at SuspendPoint `imm`. A strand split off here starts at `label`, if there is one.
MARGAY_LIR_OP(Suspend)
MARGAY_LIR_OP(Finish)  // The strand has no lanes left.
