// Every IR op, once: MARGAY_OP(name, kind, traits). docs/internals/architecture.md says how to add one.
//
// A comment reads `results = sources`. T is the op's `mods.type`. Integer ops take U32, S32, U64
// and S64 only: a narrower guest value lives zero-extended in a 32-bit register, and lowering
// extends and masks around the op.

// ---- Pure: one result from at most three sources of the same lane (semantics/evaluate.h) ----
MARGAY_OP(Mov, Pure, 0)              // T = T, for any register class
MARGAY_OP(Select, Pure, 0)           // T = Pred ? T : T, for any register class
MARGAY_OP(Compare, Pure, 0)          // Pred = T T by mods.compare; integers or floats
MARGAY_OP(And, Pure, kCommutative)   // T = T T; And, Or and Xor also take Pred
MARGAY_OP(Or, Pure, kCommutative)    //
MARGAY_OP(Xor, Pure, kCommutative)   //
MARGAY_OP(Add, Pure, kCommutative)   // T = T T
MARGAY_OP(Sub, Pure, 0)              //
MARGAY_OP(Mul, Pure, kCommutative)   // the low half of the product
MARGAY_OP(MulHi, Pure, kCommutative) // the high half
MARGAY_OP(Div, Pure, 0)              //
MARGAY_OP(Rem, Pure, 0)              //
MARGAY_OP(Min, Pure, kCommutative)   //
MARGAY_OP(Max, Pure, kCommutative)   //
MARGAY_OP(Shl, Pure, 0)              // T = T U32; a count past the width shifts everything out
MARGAY_OP(Shr, Pure, 0)              // likewise; arithmetic if T is signed
MARGAY_OP(Popc, Pure, 0)             // U32 = T
MARGAY_OP(Clz, Pure, 0)              // U32 = T
MARGAY_OP(Brev, Pure, 0)             // T = T
MARGAY_OP(Permute, Pure, 0)          // U32 = low high selector: prmt's default mode
MARGAY_OP(NthSetBit, Pure, 0)        // U32 = mask base offset:S32
MARGAY_OP(Extend, Pure, 0)           // T = the low mods.from bits, extended by their sign, or cut to T
MARGAY_OP(Pack, Pure, 0)             // U64 = low:U32 high:U32
MARGAY_OP(FAdd, Pure, 0)             // T = T T, for a float T, with mods.round and mods.flags
MARGAY_OP(FSub, Pure, 0)             //
MARGAY_OP(FMul, Pure, 0)             //
MARGAY_OP(FFma, Pure, 0)             // T = T T T
MARGAY_OP(FDiv, Pure, 0)             //
MARGAY_OP(FSqrt, Pure, 0)            // T = T
MARGAY_OP(FNeg, Pure, 0)             //
MARGAY_OP(FAbs, Pure, 0)             //
MARGAY_OP(FMin, Pure, 0)             // T = T T
MARGAY_OP(FMax, Pure, 0)             //
MARGAY_OP(FRound, Pure, 0)           // T = T, to an integral value by mods.round
MARGAY_OP(Convert, Pure, 0)          // T = mods.from, where either is a float; signed results of
                                     // under 32 bits are sign-extended to 32

// ---- Local: each active lane acts alone, but on or from the machine's state (machine/ops/) ----
MARGAY_OP(Special, Local, 0)                      // U32 or U64 = ; mods.aux is a Special
MARGAY_OP(Clock, Local, kObserves)                // U64 = ; nanoseconds if mods.aux, else cycles
MARGAY_OP(ActiveMask, Local, 0)                   // U32 =
MARGAY_OP(ReadLane, Local, 0)  // T = T lane; each names an active lane
// Memory ops address `base + offset`: a B32 or B64 operand, then an immediate. A vector is 1, 2, 4
// or 8 elements of T, aligned as a whole. A narrow load extends by T's sign to its register's width.
MARGAY_OP(Load, Local, kReads)                    // T... = base offset; mods.aux is a Const's bank
MARGAY_OP(Store, Local, kWrites)                  //      = base offset T...
// With no result it is a reduction. Cas takes `compare value`; with two U64 results, Cas and
// Exchange act on 128 bits, low word first. Other vectors are lowered element by element.
MARGAY_OP(Atomic, Local, kReads | kWrites | kObserves)  // [T] = base offset T...; aux: AtomicOp
// Copies `bytes`, in aligned pieces of an immediate size, to mods.space from the Space in mods.aux.
// The source has `present` bytes, and zeros follow them.
MARGAY_OP(Copy, Local, kReads | kWrites)  // = base offset base offset bytes present piece
// Gives the barrier's word as it was. `bytes` is S32; mods.aux is an MBarrierMode.
MARGAY_OP(MBarrier, Local, kReads | kWrites | kObserves)  // U64 = base offset count bytes
// Textures and surfaces: ir/image_mods.h gives the sources and mods.aux. A handle is B64.
MARGAY_OP(TextureSample, Local, kReads)  // U32 U32 U32 U32 = ...; float coordinates and level
MARGAY_OP(TextureGather, Local, kReads)  // likewise
MARGAY_OP(TextureFetch, Local, kReads)   // likewise, with integer coordinates and level
MARGAY_OP(TextureSize, Local, 0)         // width height depth = handle level
MARGAY_OP(SurfaceSize, Local, 0)         // likewise
MARGAY_OP(SurfaceLoad, Local, kReads)    // T... = ...; at most 16 bytes
MARGAY_OP(SurfaceStore, Local, kWrites)  //      = ... T...
MARGAY_OP(SurfaceReduce, Local, kReads | kWrites)  // = ... T; if formatted, with the surface's sign
MARGAY_OP(Fence, Local, kWrites)                  //  = ; mods.aux is a Scope
MARGAY_OP(Sleep, Local, kWrites | kObserves)      //  = nanoseconds
MARGAY_OP(Service, Local, kReads | kWrites)       // [result] = arguments; mods.aux is a Service
MARGAY_OP(Trap, Local, kWrites)                   //  = ; ends the launch; mods.aux is a TrapKind

// ---- Collective: source 0 is each lane's member mask; the op waits for its live members ----
// These two give the lanes that go on together from the same guest instruction. A WarpSync meets
// any other. A Reconverge meets those of its convergence barrier, mods.aux, and gives up on members
// that are blocked elsewhere; kMayYield and kMayLeave widen that.
MARGAY_OP(WarpSync, Collective, kReads | kWrites)    // [U32] = members
MARGAY_OP(Reconverge, Collective, kReads | kWrites)  // [U32] = members
MARGAY_OP(Shuffle, Collective, 0)  // U32 Pred = members value lane clamp; mods.aux is a ShuffleMode
MARGAY_OP(Ballot, Collective, 0)   // U32 = members Pred: the live members whose Pred holds
MARGAY_OP(Match, Collective, 0)    // U32 = members T: the live members that hold the same value
MARGAY_OP(Redux, Collective, 0)    // T = members T; mods.aux is an AtomicOp
// D has mods.type and C mods.from; mods.round is for F64, kSatFinite for S32; mods.aux: ir/mma.h.
MARGAY_OP(Mma, Collective, 0)  // D... = members A... B... C... [metadata]
// Up to four 8×8 matrices of 16 bits in shared memory, one a register, transposed if mods.aux.
MARGAY_OP(LoadMatrix, Collective, kReads)    // U32... = members base offset
MARGAY_OP(StoreMatrix, Collective, kWrites)  //        = members base offset U32...

// ---- Barrier: the scheduler carries these out ----
// [U32 or Pred] = id threads [Pred]; 0 threads means the whole block; mods.aux is a BarrierMode
MARGAY_OP(Barrier, Barrier, kReads | kWrites)
MARGAY_OP(ClusterArrive, Barrier, kReads | kWrites)
MARGAY_OP(ClusterWait, Barrier, kReads | kWrites)
MARGAY_OP(YieldPoint, Barrier, kReads | kWrites)  // Other warps may run; mods.aux is a YieldReason

// ---- Call: only between lowering and linking; no engine meets one ----
MARGAY_OP(Call, Call, kReads | kWrites)  // results = arguments; mods.aux names the callee
