#include "emulator/recipes/transfers.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "emulator/base/address_map.h"

namespace margay::ir::recipes {
namespace {

constexpr u32 kMostBlocks = 16;

/// Runs what `body(i)` emits for i = 0, `step`, ... while i is below `end`.
template <class Body>
void emitLoop(Builder& builder, Operand end, u32 step, Body body) {
  const Expr index(builder, Type::U32, builder.reg(RegClass::B32));
  const BlockId test = builder.newBlock(), inside = builder.newBlock(), after = builder.newBlock();
  builder.assign(index.operand(), imm32(0));
  builder.jump(test);
  builder.moveTo(test);
  builder.branch((index < end).operand(), inside, after);
  builder.moveTo(inside);
  body(index);
  builder.assign(index.operand(), (index + step).operand());
  builder.jump(test);
  builder.moveTo(after);
}

Expr baseOf(Builder& builder, const MemoryOperand& place) {
  return {builder, typeOf(place.base.cls), place.base};
}

MemoryOperand advanced(Builder& builder, MemoryOperand place, const Expr& bytes) {
  const Expr base = baseOf(builder, place);
  place.base = (base + bytes.to(base.type())).operand();
  return place;
}

void requireAlignment(Builder& builder, const MemoryOperand& place, u32 bytes, Op op = Op::Store) {
  const Expr excess = (baseOf(builder, place) + place.offset) & (bytes - 1);
  // An access to the whole vector there can only fault, and its report has the right size.
  emitIf(builder, excess.compare(Compare::Ne, 0).operand(), [&] {
    std::vector<Operand> results, sources{place.base, place.offset};
    for (u32 done = 0; done < bytes; done += sizeof(u32))
      op == Op::Load ? results.push_back(builder.reg(RegClass::B32)) : sources.push_back(imm32(0));
    // Nothing reads the results, so only its order keeps a load.
    builder.emit(op, {.type = Type::U32, .space = place.space, .ordering = {MemoryOrder::Volatile}},
                 std::move(results), std::move(sources));
  });
}

}  // namespace

std::vector<Operand> updateElements(Builder& builder, const Mods& mods, MemoryOperand place,
                                    std::span<const Operand> values, u32 count, bool returnsOld) {
  const u32 bytes = bitsOf(mods.type) / 8;
  const size_t each = values.size() / count;
  if (count > 1) requireAlignment(builder, place, count * bytes);
  std::vector<Operand> old;
  for (; !values.empty(); values = values.subspan(each)) {
    std::vector<Operand> results, sources{place.base, place.offset};
    std::ranges::copy(values.first(each), std::back_inserter(sources));
    if (returnsOld) results.push_back(old.emplace_back(builder.reg(classOf(mods.type))));
    builder.emit(Op::Atomic, mods, std::move(results), std::move(sources));
    place.offset = Operand::imm(place.offset.cls, place.offset.bits + bytes);
  }
  return old;
}

void accessElements(Builder& builder, Op op, const Mods& mods, const MemoryOperand& place, u32 mask,
                    std::span<const Operand> values) {
  constexpr u32 kVectorBytes = 32;
  requireAlignment(builder, place, kVectorBytes, op);
  // A load may overwrite the register that holds the address.
  const Operand base = builder.value(Op::Mov, typeOf(place.base.cls), {place.base});
  for (const Operand& value : values) {
    const u64 skipped = static_cast<u64>(std::countr_zero(mask)) * bitsOf(mods.type) / 8;
    const Operand offset = Operand::imm(place.offset.cls, place.offset.bits + skipped);
    op == Op::Load ? builder.emit(op, mods, {value}, {base, offset})
                   : builder.emit(op, mods, {}, {base, offset, value});
    mask &= mask - 1;
  }
}

Operand updateBarrier(Builder& builder, MBarrierMode mode, const MemoryOperand& barrier,
                      Operand count, Operand bytes, Ordering ordering, Proxy proxy) {
  const Mods mods{.type = Type::U64,
                  .space = barrier.space,
                  .ordering = ordering,
                  .proxy = proxy,
                  .aux = static_cast<u32>(mode)};
  return builder.value(Op::MBarrier, mods, {barrier.base, barrier.offset, count, bytes});
}

void completeBytes(Builder& builder, const MemoryOperand& barrier, Operand bytes) {
  updateBarrier(builder, MBarrierMode::Arrive, barrier, imm32(0),
                (-Expr(builder, Type::U32, bytes)).operand());
}

void copy(Builder& builder, const MemoryOperand& to, const MemoryOperand& from, Operand bytes,
          Operand present, u32 piece, u16 flags) {
  builder.emit(Op::Copy, {.space = to.space, .flags = flags, .aux = static_cast<u32>(from.space)},
               {}, {to.base, to.offset, from.base, from.offset, bytes, present, imm32(piece)});
}

void bulkCopy(Builder& builder, const MemoryOperand& to, const MemoryOperand& from, Operand bytes) {
  copy(builder, to, from, bytes, bytes, kBulkPiece, kBulk);
}

void maskedCopy(Builder& builder, const MemoryOperand& to, const MemoryOperand& from, Operand bytes,
                Operand mask) {
  requireAlignment(builder, to, kBulkPiece);
  requireAlignment(builder, from, kBulkPiece, Op::Load);
  emitLoop(builder, bytes, 1, [&](const Expr& done) {
    const Expr chosen = Expr(builder, Type::U32, mask) >> (done & (kBulkPiece - 1)) & 1;
    emitIf(builder, equal(chosen, 1).operand(), [&] {
      copy(builder, advanced(builder, to, done), advanced(builder, from, done), imm32(1), imm32(1),
           1, kBulk);
    });
  });
}

MemoryOperand inBlock(Builder& builder, const MemoryOperand& place, const Expr& rank) {
  const Expr own =
      (baseOf(builder, place).to(Type::U32) + place.offset.bits) & lowBits(kClusterRankShift);
  return {Space::Shared, (own | (rank + 1) << kClusterRankShift).operand(), imm32(0)};
}

void forEachBlock(Builder& builder, Operand blocks, const std::function<void(const Expr&)>& body) {
  const Expr mask = Expr(builder, Type::U32, blocks) & lowBits(kMostBlocks);
  const Expr end = mask.like(32) - mask.apply(Op::Clz);
  emitLoop(builder, end.operand(), 1, [&](const Expr& rank) {
    emitIf(builder, equal(mask >> rank & 1, 1).operand(), [&] { body(rank); });
  });
}

void multicast(Builder& builder, const MemoryOperand& to, const MemoryOperand& from, Operand bytes,
               const MemoryOperand& barrier, Operand blocks) {
  forEachBlock(builder, blocks, [&](const Expr& rank) {
    bulkCopy(builder, inBlock(builder, to, rank), from, bytes);
    completeBytes(builder, inBlock(builder, barrier, rank), bytes);
  });
}

void clear(Builder& builder, const MemoryOperand& place, Operand bytes) {
  emitLoop(builder, (Expr(builder, Type::U32, bytes) & -sizeof(u64)).operand(), sizeof(u64),
           [&](const Expr& done) {
             const MemoryOperand word = advanced(builder, place, done);
             builder.emit(Op::Store, {.type = Type::U64, .space = place.space}, {},
                          {word.base, word.offset, imm64(0)});
           });
}

void reduce(Builder& builder, AtomicOp op, Type type, const MemoryOperand& to, Operand value,
            Scope scope, u16 flags) {
  const Mods mods{.type = type,
                  .space = to.space,
                  .ordering = {MemoryOrder::Relaxed, scope},
                  .flags = static_cast<u16>(flags | (type == Type::F32 ? kNoFlush : 0)),
                  .aux = static_cast<u32>(op)};
  builder.emit(Op::Atomic, mods, {}, {to.base, to.offset, value});
}

void reduceArray(Builder& builder, AtomicOp op, Type type, const MemoryOperand& to,
                 const MemoryOperand& from, Operand bytes, Scope scope) {
  const Mods load{.type = bitsOf(type) == 16 ? Type::U16 : typeOf(classOf(type)),
                  .space = from.space,
                  .flags = kBulk};
  emitLoop(builder, bytes, bitsOf(type) / 8, [&](const Expr& done) {
    const MemoryOperand source = advanced(builder, from, done);
    const Operand value = builder.value(Op::Load, load, {source.base, source.offset});
    reduce(builder, op, type, advanced(builder, to, done), value, scope, kBulk);
  });
}

}  // namespace margay::ir::recipes
