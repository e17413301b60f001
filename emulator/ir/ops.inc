// Every IR op, once. The enum, the verifier, the printer and both dispatches expand from this.
//
//   MARGAY_PURE_OP(name, traits, types, result, (sources), its function in semantics/evaluate.cpp)
//   MARGAY_OP(name, kind, traits, types, (results), (sources), how, its function in machine/ops/)
//
// ir/signature.h has the words for types and operands: T is of the op's `mods.type`. `how` is Run
// if the function is the handler, and Choose if it returns one that suits the instruction.
// An includer that does not define MARGAY_PURE_OP gets those ops through MARGAY_OP too.
#ifndef MARGAY_PURE_OP
#define MARGAY_PURE_OP(name, traits, types, result, sources, function) \
  MARGAY_OP(name, Pure, traits, types, (result), sources, Choose, pureHandler)
#endif

// ---- Pure: one result from at most three sources of the same lane ----
// A guest integer of under 32 bits lives zero-extended in a 32-bit register, and lowering extends
// and masks around the op. Where only the register's class matters, any type will do.
MARGAY_PURE_OP(Mov,       0,            kAnyType,  T,    (T),             move)
MARGAY_PURE_OP(Select,    0,            kAnyType,  T,    (Pred, T, T),    select)
MARGAY_PURE_OP(Compare,   0,            kAnyType,  Pred, (T, T),          compare)
MARGAY_PURE_OP(And,       kCommutative, kAnyType,  T,    (T, T),          bitAnd)
MARGAY_PURE_OP(Or,        kCommutative, kAnyType,  T,    (T, T),          bitOr)
MARGAY_PURE_OP(Xor,       kCommutative, kAnyType,  T,    (T, T),          bitXor)
MARGAY_PURE_OP(Add,       kCommutative, kAnyType,  T,    (T, T),          add)
MARGAY_PURE_OP(Sub,       0,            kAnyType,  T,    (T, T),          subtract)
MARGAY_PURE_OP(Mul,       kCommutative, kAnyType,  T,    (T, T),          lowProduct)
MARGAY_PURE_OP(MulHi,     kCommutative, kIntegers, T,    (T, T),          highProduct)
MARGAY_PURE_OP(Div,       0,            kIntegers, T,    (T, T),          quotient)
MARGAY_PURE_OP(Rem,       0,            kIntegers, T,    (T, T),          remainder)
MARGAY_PURE_OP(Min,       kCommutative, kIntegers, T,    (T, T),          minimum)
MARGAY_PURE_OP(Max,       kCommutative, kIntegers, T,    (T, T),          maximum)
// A count past the width shifts everything out. Shr is arithmetic if T is signed.
MARGAY_PURE_OP(Shl,       0,            kAnyType,  T,    (T, B32),        shiftLeft)
MARGAY_PURE_OP(Shr,       0,            kIntegers, T,    (T, B32),        shiftRight)
MARGAY_PURE_OP(Popc,      0,            kIntegers, B32,  (T),             countOnes)
MARGAY_PURE_OP(Clz,       0,            kIntegers, B32,  (T),             countLeadingZeros)
MARGAY_PURE_OP(Brev,      0,            kIntegers, T,    (T),             reverseBits)
// Permute takes `low high selector`, as prmt's default mode does, and NthSetBit `mask base offset`.
MARGAY_PURE_OP(Permute,   0,            kAnyType,  B32,  (B32, B32, B32), permute)
MARGAY_PURE_OP(NthSetBit, 0,            kAnyType,  B32,  (B32, B32, B32), nthSetBit)
// The low mods.from bits, extended by their sign, or cut to T.
MARGAY_PURE_OP(Extend,    0,            kAnyType,  T,    (HoldsFrom),     extend)
MARGAY_PURE_OP(Pack,      0,            kAnyType,  B64,  (B32, B32),      pack)  // low high
// These heed mods.round and mods.flags. FRound gives an integral value.
MARGAY_PURE_OP(FAdd,      0,            kFloats,   T,    (T, T),          floatArithmetic)
MARGAY_PURE_OP(FSub,      0,            kFloats,   T,    (T, T),          floatArithmetic)
MARGAY_PURE_OP(FMul,      0,            kFloats,   T,    (T, T),          floatArithmetic)
MARGAY_PURE_OP(FFma,      0,            kFloats,   T,    (T, T, T),       floatArithmetic)
MARGAY_PURE_OP(FDiv,      0,            kFloats,   T,    (T, T),          floatArithmetic)
MARGAY_PURE_OP(FSqrt,     0,            kFloats,   T,    (T),             floatArithmetic)
MARGAY_PURE_OP(FNeg,      0,            kFloats,   T,    (T),             floatArithmetic)
MARGAY_PURE_OP(FAbs,      0,            kFloats,   T,    (T),             floatArithmetic)
MARGAY_PURE_OP(FMin,      0,            kFloats,   T,    (T, T),          floatArithmetic)
MARGAY_PURE_OP(FMax,      0,            kFloats,   T,    (T, T),          floatArithmetic)
MARGAY_PURE_OP(FRound,    0,            kFloats,   T,    (T),             floatArithmetic)
// What the special function unit gives. mods.aux is an Approximation. An upper word is a U32.
MARGAY_PURE_OP(Approximate, 0,          kAnyType,  T,    (T),             approximate)
// Either type is a float. A signed result of under 32 bits is sign-extended to 32.
MARGAY_PURE_OP(Convert,   0,            kAnyType,  T,    (From),          convert)

// ---- Annotation: it changes nothing, and tells tools what the guest meant ----
// A guest instruction begins, even a NOP. The source says whether its guard holds.
MARGAY_OP(Mark, Annotation, 0, kAnyType, (), (Pred), Run, doNothing)
// The asynchronous copies since the last commit become a group. With kBulk, the bulk ones do.
MARGAY_OP(AsyncCommit, Annotation, 0, kAnyType, (), (), Run, doNothing)
// Waits until at most so many groups are pending. With no source it waits for every copy. With
// mods.aux, it waits only until they have read their sources.
MARGAY_OP(AsyncWait, Annotation, 0, kAnyType, (), (maybe(Immediate)), Run, doNothing)
// Waits until at most so many groups of the warpgroup's products are pending.
MARGAY_OP(WarpgroupWait, Annotation, 0, kAnyType, (), (Immediate), Run, doNothing)
// Copies will now see the tensor map at this generic address as it is. With no source, every map.
MARGAY_OP(AcquireTensorMap, Annotation, 0, kAnyType, (), (any(Word)), Run, doNothing)
// The compiler has left out a __syncwarp(), since it knew that these lanes are together.
MARGAY_OP(ElidedWarpSync, Annotation, 0, kAnyType, (), (), Run, doNothing)
// A tool adds it, and gives it a handler of its own.
MARGAY_OP(Probe, Annotation, 0, kAnyType, (), (any(Any)), Run, doNothing)

// ---- Local: each active lane acts alone, but on or from the machine's state ----
// mods.aux is a Special.
MARGAY_OP(Special, Local, 0, kIntegers, (T), (), Choose, specialHandler)
// Nanoseconds if mods.aux, else cycles.
MARGAY_OP(Clock, Local, kObserves, kAnyType, (B64), (), Run, readClock)
MARGAY_OP(ActiveMask, Local, 0, kAnyType, (B32), (), Run, readActiveMask)
// value lane; each names an active lane.
MARGAY_OP(ReadLane, Local, 0, kAnyType, (T), (T, B32), Run, readLane)
// Only the JIT's graph has these, for a register that it keeps out of SSA. mods.aux is that
// register.
MARGAY_OP(ReadVariable, Local, 0, kNoType, (Any), (), Run, doNothing)
MARGAY_OP(WriteVariable, Local, 0, kNoType, (), (Any), Run, doNothing)

// Memory ops address `base + offset`, and have mods.space and mods.ordering. A vector is 1, 2, 4 or
// 8 elements of T, aligned as a whole. A narrow load extends by T's sign to its register's width.
// mods.aux is a Const's bank.
MARGAY_OP(Load, Local, kReads, kStorable, (some(HoldsT)), (Word, Immediate), Choose, loadHandler)
MARGAY_OP(Store, Local, kWrites, kStorable,
          (), (Word, Immediate, some(HoldsT)), Choose, storeHandler)
// mods.aux is an AtomicOp. With no result it is a reduction. Cas takes `compare value`; with two
// U64 results, Cas and Exchange act on 128 bits, low word first. Other vectors are lowered by
// elements.
MARGAY_OP(Atomic, Local, kReads | kWrites | kObserves, kStorable,
          (any(HoldsT)), (Word, Immediate, some(HoldsT)), Choose, atomicHandler)
// to from bytes present piece: an asynchronous copy, in aligned pieces, to mods.space from the
// Space in mods.aux. The source has `present` bytes, and zeros follow them.
MARGAY_OP(Copy, Local, kReads | kWrites, kAnyType,
          (), (Word, Immediate, Word, Immediate, B32, B32, Immediate), Choose, copyHandler)
// bytes = shared map offsets coordinates: a bulk copy between shared memory and a box of a tensor.
// ir/tensor_copy.h gives the sources and mods.aux.
MARGAY_OP(TensorCopy, Local, kReads | kWrites, kAnyType,
          (B32), (B32, Immediate, B64, Immediate, B32, upTo(5, B32)), Run, copyTensor)
// barrier count bytes: gives the barrier's word as it was. `bytes` is signed; mods.aux is an
// MBarrierMode. An arrival through the asynchronous proxy follows the thread's work on tensor memory.
MARGAY_OP(MBarrier, Local, kReads | kWrites | kObserves, kAnyType,
          (B64), (Word, Immediate, B32, B32), Run, mbarrier)
// It has mods.ordering and mods.proxy. One between proxies may be for mods.space alone.
MARGAY_OP(Fence, Local, kWrites, kAnyType, (), (), Run, fence)

// ir/tmem.h gives the sources and mods.aux of the ops on tensor memory. The first acts once for a
// warp. For the others, each active lane acts for its whole block or pair of blocks.
MARGAY_OP(TmemAllocate, Local, kReads | kWrites | kObserves, kAnyType,
          (B32), (B32, B32), Run, allocateTmem)
// address descriptor: from a matrix in shared memory.
MARGAY_OP(TmemCopy, Local, kReads | kWrites, kAnyType, (), (B32, B64), Run, copyToTmem)
MARGAY_OP(TmemShift, Local, kReads | kWrites, kAnyType, (), (B32), Run, shiftTmem)
MARGAY_OP(TmemMma, Local, kReads | kWrites, kAnyType,
          (), (times(3, B64), Pred, times(TmemMmaSources::kWords, B32)), Run, multiplyInTmem)
// cancelled x y z: takes over a cluster that has not started, and gives the id of its first block.
MARGAY_OP(CancelCluster, Local, kReads | kWrites, kAnyType, (times(4, B32)), (), Run, cancelCluster)

// ir/texture_mods.h gives the sources and mods.aux of these. A fetch has integer coordinates.
MARGAY_OP(TextureSample, Local, kReads, kAnyType,
          (times(4, B32)), (times(TextureSources::kCount, Word)), Choose, textureUnitHandler)
MARGAY_OP(TextureGather, Local, kReads, kAnyType,
          (times(4, B32)), (times(TextureSources::kCount, Word)), Choose, textureUnitHandler)
MARGAY_OP(TextureFetch, Local, kReads, kAnyType,
          (times(4, B32)), (times(TextureSources::kCount, Word)), Choose, textureUnitHandler)
// width height depth = handle level
MARGAY_OP(TextureSize, Local, 0, kAnyType, (times(3, B32)), (Word, Word), Run, queryTexture)
MARGAY_OP(SurfaceSize, Local, 0, kAnyType, (times(3, B32)), (Word, Word), Run, querySurface)
// At most 16 bytes. A formatted reduction has the surface's sign.
MARGAY_OP(SurfaceLoad, Local, kReads, kStorable,
          (some(Word)), (times(SurfaceSources::kCount, Word)), Choose, textureUnitHandler)
MARGAY_OP(SurfaceStore, Local, kWrites, kStorable,
          (), (times(SurfaceSources::kCount, Word), some(Word)), Choose, textureUnitHandler)
MARGAY_OP(SurfaceReduce, Local, kReads | kWrites, kStorable,
          (), (times(SurfaceSources::kCount, Word), Word), Run, reduceSurface)

// For so many nanoseconds.
MARGAY_OP(Sleep, Local, kWrites | kObserves, kAnyType, (), (B32), Run, doNothing)
// mods.aux is a Service.
MARGAY_OP(Service, Local, kReads | kWrites, kAnyType, (maybe(Any)), (any(Any)), Run, callService)
// Ends the launch. mods.aux is a TrapKind.
MARGAY_OP(Trap, Local, kWrites, kAnyType, (), (), Run, trap)

// ---- Collective: source 0 is each lane's member mask; the op waits for its live members ----
// These two give the lanes that go on together from the same guest instruction. A WarpSync meets
// any other. A Reconverge meets those of its convergence barrier, mods.aux, and gives up on members
// that are blocked elsewhere; kMayYield and kMayLeave widen that.
MARGAY_OP(WarpSync, Collective, kReads | kWrites, kAnyType,
          (maybe(B32)), (B32), Choose, syncHandler)
MARGAY_OP(Reconverge, Collective, kReads | kWrites, kAnyType,
          (maybe(B32)), (B32), Choose, syncHandler)
// value inRange = members value lane clamp; mods.aux is a ShuffleMode.
MARGAY_OP(Shuffle, Collective, 0, kAnyType, (B32, Pred), (B32, B32, B32, B32), Run, shuffle)
// The live members whose predicate holds, and those that hold the same value.
MARGAY_OP(Ballot, Collective, 0, kAnyType, (B32), (B32, Pred), Choose, ballotHandler)
MARGAY_OP(Match, Collective, 0, kAnyType, (B32), (B32, T), Choose, matchHandler)
// mods.aux is an AtomicOp.
MARGAY_OP(Redux, Collective, 0, kIntegers, (T), (B32, T), Choose, reduxHandler)
// D = members A B C [scales] [metadata]. D has mods.type and C mods.from; mods.round is for F64,
// and kSatFinite for S32. ir/mma.h gives mods.aux and the counts.
MARGAY_OP(Mma, Collective, 0, kAnyType, (some(T)), (B32, some(T)), Choose, mmaHandler)
// D = members a b accumulates C [A] [metadata]: a warp's rows of its warpgroup's product. `a` and
// `b` describe matrices in shared memory. ir/warpgroup_mma.h gives mods.aux and the counts.
MARGAY_OP(WarpgroupMma, Collective, kReads, kAnyType,
          (some(B32)), (B32, B64, B64, Pred, some(B32)), Run, warpgroupProduct)
// values = members address: each warp reaches its own quarter of tensor memory's lanes.
MARGAY_OP(TmemLoad, Collective, kReads, kAnyType, (some(B32)), (B32, B32), Run, loadTmem)
MARGAY_OP(TmemStore, Collective, kWrites, kAnyType, (), (B32, B32, some(B32)), Run, storeTmem)
// A register is 8 rows of 16 bytes in shared memory. mods.aux is a MatrixMove, of ir/mma.h.
MARGAY_OP(LoadMatrix, Collective, kReads, kAnyType,
          (upTo(4, B32)), (B32, Word, Immediate), Run, loadMatrix)
MARGAY_OP(StoreMatrix, Collective, kWrites, kAnyType,
          (), (B32, Word, Immediate, upTo(4, B32)), Run, storeMatrix)

// ---- Barrier: the scheduler carries these out ----
// id threads, where 0 threads means the whole block. mods.aux is a BarrierMode; one that reduces
// has a vote and a result.
MARGAY_OP(Barrier, Barrier, kReads | kWrites, kAnyType,
          (maybe(Any)), (B32, B32, maybe(Pred)), Run, doNothing)
MARGAY_OP(ClusterArrive, Barrier, kReads | kWrites, kAnyType, (), (), Run, doNothing)
MARGAY_OP(ClusterWait, Barrier, kReads | kWrites, kAnyType, (), (), Run, doNothing)
// The products since the last commit become a group. A warpgroup's warps meet here, since any one
// that has waited for the group may take it that all have read their operands.
MARGAY_OP(WarpgroupCommit, Barrier, kReads | kWrites, kAnyType, (), (), Run, doNothing)
// Other warps may run, if the source holds for any lane. mods.aux is a YieldReason.
MARGAY_OP(YieldPoint, Barrier, kReads | kWrites, kAnyType, (), (maybe(Pred)), Run, doNothing)

// ---- Call: only between lowering and linking; no engine meets one. mods.aux names the callee ----
MARGAY_OP(Call, Call, kReads | kWrites, kNoType, (any(Any)), (any(Any)), Run, doNothing)

#undef MARGAY_PURE_OP
#undef MARGAY_OP
