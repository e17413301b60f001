#include "emulator/sass/lower/groups.h"

namespace margay::sass {

using ir::Op;
using ir::Operand;

Groups::Groups(ir::Builder& builder)
    : builder_(builder),
      current_(builder.reg(ir::RegClass::B32, std::string(kGroupName))),
      masks_{current_.id()} {}

Operand Groups::barrier(u32 number) {
  const auto [place, fresh] = barriers_.try_emplace(number);
  if (fresh) place->second = newMask();
  return place->second;
}

Operand Groups::newMask(ir::RegClass cls) {
  const Operand mask = builder_.reg(cls);
  masks_.push_back(mask.id());
  return mask;
}

Operand Groups::split(Operand condition) {
  const Operand taken = newMask(), others = newMask();
  emit(Op::Ballot, taken, {current_, condition});
  emit(Op::Xor, others, {current_, taken});
  builder_.assign(current_, taken);
  return others;
}

void Groups::splitBy(Operand key) { emit(Op::Match, current_, {current_, key}); }

void Groups::synchronise(Operand members, bool exclusive) {
  const Operand together = newMask();
  builder_.emit(Op::WarpSync, {}, {together}, {members});
  if (exclusive || members == ir::imm32(kAllLanes))
    return emit(Op::And, current_, {together, members});
  const Operand joined = newMask(), old = newMask(), known = newMask(), staying = newMask();
  const Operand stays = newMask(ir::RegClass::Pred);
  emit(Op::And, joined, {together, members});
  emit(Op::And, old, {together, current_});
  emit(Op::And, known, {joined, current_});
  builder_.emit(Op::Compare, {.type = ir::Type::U32, .compare = ir::Compare::Eq}, {stays},
                {known, joined});
  emit(Op::Ballot, staying, {old, stays});
  emit(Op::Select, current_, {stays, staying, joined});
}

void Groups::reconverge(u32 number, u16 flags, bool merges) {
  builder_.emit(Op::Reconverge, {.flags = static_cast<u16>(flags | ir::kImplicit), .aux = number},
                {current_}, {barrier(number)});
  if (!merges) splitBy(barrier(number));
}

void Groups::emit(Op op, Operand result, std::vector<Operand> sources) {
  const u16 flags = ir::info(op).kind == ir::OpKind::Collective ? ir::kImplicit : 0;
  builder_.emit(op, {.type = ir::Type::U32, .flags = flags}, {result}, std::move(sources));
}

}  // namespace margay::sass
