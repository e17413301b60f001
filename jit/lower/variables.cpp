// Registers that lanes overwrite in place: variables, and phis for which other lanes may be
// waiting.
#include "jit/lower/lowering.h"

namespace margay::jit {
namespace {

using Role = LiveSlot::Role;

/// The registers of a variable: a lane mask, or by slice with low before high. They start as zero.
const std::vector<Reg>& regsOf(Lowering& l, u32 variable) {
  std::vector<Reg>& regs = l.variables[variable];
  if (!regs.empty()) return regs;
  const auto add = [&](Role role, u32 firstLane) {
    const bool vector = role != Role::Bits;
    regs.push_back(l.b.newReg({.file = vector ? x86::File::Vector : x86::File::Scalar,
                               .described = true,
                               .role = role,
                               .firstLane = static_cast<u8>(firstLane)}));
    l.b.move(regs.back(), vector ? l.b.splat(0) : l.b.constant(0));
  };
  std::vector<x86::Inst>* here = l.b.appendTo(l.bodies.data());
  const ir::RegClass cls = l.graph.kernel.registers[variable].cls;
  if (cls == ir::RegClass::Pred) {
    add(Role::Bits, 0);
  } else {
    const bool wide = cls == ir::RegClass::B64;
    for (u32 lane = 0; lane < l.geometry.lanes();
         lane += wide ? l.geometry.sliceLanes / 2 : l.geometry.sliceLanes)
      add(wide ? Role::Doubles : Role::Words, lane);
  }
  l.b.appendTo(here);
  return regs;
}

void readVariable(Lowering& l, const std::vector<Reg>& regs, ValueId result) {
  const auto copyOf = [&](Reg reg) {
    const Reg copy = l.b.newLike(reg);
    l.b.move(copy, reg);
    return copy;
  };
  if (l.graph[result].cls == ir::RegClass::Pred)
    return l.values.defineBits(result, copyOf(regs[0]));
  l.values.defineSlices(result, l.eachSlice([&](size_t s) {
    return l.values.sizeOf(result) == 8 ? Slice{copyOf(regs[2 * s]), copyOf(regs[2 * s + 1])}
                                        : Slice{copyOf(regs[s])};
  }));
}

void writeVariable(Lowering& l, const std::vector<Reg>& regs, ValueId value) {
  std::vector<x86::PhiMove> moves;
  const auto add = [&](Reg source) { moves.push_back({regs[moves.size()], source}); };
  if (l.graph[value].cls == ir::RegClass::Pred) {
    add(l.values.bits(value));
  } else {
    const Slices slices = l.values.slices(value);
    for (u32 s = 0; s < l.geometry.slices; ++s) {
      add(slices[s].low);
      if (slices[s].isWide()) add(slices[s].high);
    }
  }
  blend(l, value, moves, x86::kActive, l.values.active());
}

}  // namespace

void blend(Lowering& l, ValueId like, std::span<const x86::PhiMove> moves, Reg lanes,
           const Slices& masks) {
  Builder& b = l.b;
  if (l.graph[like].cls == ir::RegClass::Pred) {
    const Reg kept = b.scalar(Code::AndNot, 4, lanes, moves[0].phi);
    return b.move(moves[0].phi,
                  b.scalar(Code::Or, 4, kept, b.scalar(Code::And, 4, moves[0].source, lanes)));
  }
  l.eachSlice([&](size_t s) {
    const u8 size = l.values.sizeOf(like);
    const Slice mask = size == 8 ? widenPredicate(b, masks[s].low) : masks[s];
    for (size_t half = 0; half < size / 4U; ++half) {
      const auto [into, source] = moves[s * size / 4 + half];
      b.emit({.code = Code::Blend,
              .size = size,
              .dst = into,
              .src = {into, source, half == 0 ? mask.low : mask.high, kNone}});
    }
    return mask;
  });
}

void lowerVariable(Lowering& l, ValueId id) {
  const Node& node = l.graph[id];
  const std::vector<Reg>& regs = regsOf(l, node.mods.aux);
  node.args.empty() ? readVariable(l, regs, id + 1) : writeVariable(l, regs, node.args[0]);
}

}  // namespace margay::jit
