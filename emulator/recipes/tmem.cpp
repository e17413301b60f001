#include "emulator/recipes/tmem.h"

#include "emulator/recipes/specials.h"

namespace margay::ir::recipes {

Expr requestTmem(Builder& builder, TmemRequest request, Operand amount, Operand address) {
  const Mods mods{.type = Type::U32, .space = Space::Shared, .aux = static_cast<u32>(request)};
  return {builder, Type::U32, builder.value(Op::TmemAllocate, mods, {amount, address})};
}

std::vector<Operand> loadTmem(Builder& builder, Operand members, TmemMove move, Operand address,
                              u32 count) {
  std::vector<Operand> values(count);
  for (Operand& value : values) value = builder.reg(RegClass::B32);
  builder.emit(Op::TmemLoad, {.aux = toAux(move)}, values, {members, address});
  return values;
}

void storeTmem(Builder& builder, Operand members, TmemMove move, Operand address,
               std::span<const Operand> values) {
  std::vector<Operand> sources{members, address};
  sources.insert(sources.end(), values.begin(), values.end());
  builder.emit(Op::TmemStore, {.aux = toAux(move)}, {}, std::move(sources));
}

std::vector<Operand> joinHalves(Builder& builder, std::span<const Operand> lower,
                                std::span<const Operand> upper) {
  const Expr isLower = special(builder, Special::LaneId) < kWarpSize / 2;
  std::vector<Operand> values(lower.size());
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = builder.select(isLower.operand(), lower[i], upper[i]);
  return values;
}

Operand reduceLoaded(Builder& builder, const LoadReduction& how, std::span<const Operand> values) {
  const Op op =
      isFloat(how.type) ? (how.greatest ? Op::FMax : Op::FMin) : (how.greatest ? Op::Max : Op::Min);
  const auto read = [&](Operand value) {
    const Expr number(builder, how.type, value);
    return how.ofMagnitudes ? abs(number) : number;
  };
  Expr result = read(values[0]);
  for (const Operand value : values.subspan(1))
    result = result.apply(op, {read(value)}, {.flags = how.propagatesNan ? kPropagateNan : u16{0}});
  return result.operand();
}

TmemProduct::TmemProduct() : sources_{imm64(0), imm64(0), imm64(0), immPred(false)} {
  sources_.resize(TmemMmaSources::kCount, imm32(0));
}

void TmemProduct::emit(Builder& builder, TmemMmaForm form) const {
  builder.emit(Op::TmemMma, {.space = Space::Shared, .proxy = Proxy::Async, .aux = form.encode()},
               {}, sources_);
}

void commitTmem(Builder& builder, const MemoryOperand& barrier, std::optional<Operand> blocks) {
  const auto arrive = [&](const MemoryOperand& place) {
    updateBarrier(builder, MBarrierMode::Arrive, place, imm32(1), imm32(0), kRelaxedInCluster,
                  Proxy::Async);
  };
  if (!blocks) return arrive(barrier);
  forEachBlock(builder, *blocks,
               [&](const Expr& rank) { arrive(inBlock(builder, barrier, rank)); });
}

}  // namespace margay::ir::recipes
