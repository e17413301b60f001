// Recipes for asynchronous copies and reductions, and the barriers in shared memory that await
// them. Unlike the others, these have effects, and may leave the builder in a new block.
#pragma once

#include <functional>

#include "emulator/recipes/expr.h"

namespace margay::ir::recipes {

/// The size and alignment of the pieces of a bulk operation.
inline constexpr u32 kBulkPiece = 16;

/// An address, as memory ops take it.
struct MemoryOperand {
  Space space = Space::Generic;
  Operand base;
  Operand offset;
};

/// Runs what `body` emits only where `condition` holds.
template <class Body>
void emitIf(Builder& builder, Operand condition, const Body& body) {
  const BlockId inside = builder.newBlock(), after = builder.newBlock();
  builder.branch(condition, inside, after);
  builder.moveTo(inside);
  body();
  builder.jump(after);
  builder.moveTo(after);
}

/// An atomic on each of the `count` elements of a vector, which must be aligned as a whole.
/// `values` has each element's sources in turn. Gives what was in memory, if `returnsOld`.
std::vector<Operand> updateElements(Builder& builder, const Mods& mods, MemoryOperand place,
                                    std::span<const Operand> values, u32 count, bool returnsOld);

/// A Load or a Store of a 256-bit vector that touches only the elements whose bits are set in
/// `mask`. `values` has the register of each of those in turn.
void accessElements(Builder& builder, Op op, const Mods& mods, const MemoryOperand& place, u32 mask,
                    std::span<const Operand> values);

inline constexpr Ordering kRelaxedInCluster{MemoryOrder::Relaxed, Scope::Cluster};

/// Returns the barrier's word as it was.
Operand updateBarrier(Builder& builder, MBarrierMode mode, const MemoryOperand& barrier,
                      Operand count = imm32(0), Operand bytes = imm32(0),
                      Ordering ordering = kRelaxedInCluster, Proxy proxy = Proxy::Generic);

/// Tells a barrier that this many of the bytes that it awaits have come.
void completeBytes(Builder& builder, const MemoryOperand& barrier, Operand bytes);

/// The source has `present` bytes, and zeros follow them.
void copy(Builder& builder, const MemoryOperand& to, const MemoryOperand& from, Operand bytes,
          Operand present, u32 piece, u16 flags = 0);
void bulkCopy(Builder& builder, const MemoryOperand& to, const MemoryOperand& from, Operand bytes);
/// A bulk copy of those bytes of each piece whose bits are set in `mask`.
void maskedCopy(Builder& builder, const MemoryOperand& to, const MemoryOperand& from, Operand bytes,
                Operand mask);

/// The same place in the shared memory of another block of the cluster.
MemoryOperand inBlock(Builder& builder, const MemoryOperand& place, const Expr& rank);
/// Runs what `body(rank)` emits for each block whose bit is set in `blocks`.
void forEachBlock(Builder& builder, Operand blocks, const std::function<void(const Expr&)>& body);

/// A bulk copy to the same place in each block whose bit is set in `blocks`, and its completion
/// at that block's barrier.
void multicast(Builder& builder, const MemoryOperand& to, const MemoryOperand& from, Operand bytes,
               const MemoryOperand& barrier, Operand blocks);

/// Stores zeros, eight bytes at a time.
void clear(Builder& builder, const MemoryOperand& place, Operand bytes);

/// A reduction that keeps subnormals, as the asynchronous ones do.
void reduce(Builder& builder, AtomicOp op, Type type, const MemoryOperand& to, Operand value,
            Scope scope = Scope::Device, u16 flags = 0);
/// The same for each element of an array.
void reduceArray(Builder& builder, AtomicOp op, Type type, const MemoryOperand& to,
                 const MemoryOperand& from, Operand bytes, Scope scope = Scope::Device);

}  // namespace margay::ir::recipes
