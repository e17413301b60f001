// Atomic operations on words, which a lane routine carries out.
#include "jit/lower/access.h"

namespace margay::jit {

using ir::AtomicOp;
using ir::Space;
using ir::Type;
using x86::LaneRoutine;

bool hasAtomicRoutine(const Lowering& l, const Node& node) {
  const Type type = node.mods.type;
  const bool computes = ir::isFloat(type) ? node.mods.as<AtomicOp>() == AtomicOp::Add &&
                                                (type == Type::F32 || type == Type::F64)
                                          : ir::bitsOf(type) >= 32;
  const auto hasItsWidth = [&](ValueId arg) {
    return l.values.sizeOf(arg) * 8U == ir::bitsOf(type);
  };
  return computes && node.bits <= 1 && likelySpace(l.graph, node) != Space::Local &&
         std::all_of(node.args.begin() + 2, node.args.end(), hasItsWidth);
}

void lowerAtomic(MemoryAccess& a) {
  const ir::Mods& mods = a.node.mods;
  if (ir::isFloat(mods.type)) {
    const bool flushes =
        mods.type == Type::F32 && mods.space != Space::Shared && !mods.has(ir::kNoFlush);
    a.l.needFloatMode(ir::Round::Nearest, flushes);
  }
  // The values are fetched first, so that what is made for them lasts beyond the fast path.
  std::vector<Slices> operands;
  for (ValueId arg : std::span(a.node.args).subspan(2)) operands.push_back(a.l.values.slices(arg));
  a.place();
  for (size_t n = 0; n < operands.size(); ++n) storeRow(a.l, a.routineRow(n), operands[n]);
  const bool returnsOld = a.node.bits != 0 && a.call.isUsed(0);
  a.eachLane({.kind = LaneRoutine::Kind::Atomic,
              .size = a.size,
              .returnsOld = returnsOld,
              .releases = mods.ordering.releases(),
              .op = mods.as<AtomicOp>(),
              .type = mods.type});
  if (returnsOld) a.call.give(0, loadRow(a.l, a.routineRow(LaneRoutine::kOldRow), a.element == 8));
}

}  // namespace margay::jit
