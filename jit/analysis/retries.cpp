#include "jit/analysis/retries.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "emulator/semantics/evaluate.h"

namespace margay::jit {
namespace {

using ir::Op;

/// Where a block goes when its swap has failed, if nothing else decides that.
std::optional<ir::BlockId> targetOnFailure(const ir::Block& block, const ir::Inst& swap) {
  const ir::Operand &found = swap.dsts[0], &expected = swap.srcs[2];
  std::map<ir::RegId, u64> known;
  const auto valueOf = [&](const ir::Operand& operand) -> std::optional<u64> {
    if (!operand.isReg) return operand.bits;
    const auto at = known.find(operand.id());
    return at != known.end() ? std::optional(at->second) : std::nullopt;
  };
  bool isComparable = found != expected;
  for (const ir::Inst& inst : std::span(&swap + 1, block.insts.data() + block.insts.size())) {
    if (ir::info(inst.op).kind != ir::OpKind::Pure) return std::nullopt;
    std::array<std::optional<u64>, 3> args{0, 0, 0};
    if (inst.srcs.size() > args.size()) return std::nullopt;
    std::ranges::transform(inst.srcs, args.begin(), valueOf);
    const ir::Operand& result = inst.dsts[0];
    if (isComparable && inst.op == Op::Compare && inst.mods.compare == ir::Compare::Eq &&
        inst.mods.type == swap.mods.type && inst.srcs[0] == found && inst.srcs[1] == expected) {
      known[result.id()] = 0;
    } else if (const auto [a, b, c] = args; a && b && c) {
      known[result.id()] = semantics::evaluate(inst.op, inst.mods, *a, *b, *c);
    } else {
      known.erase(result.id());
    }
    isComparable = isComparable && result != found && result != expected;
  }
  const std::optional<u64> taken = valueOf(block.end.condition);
  return taken ? std::optional(block.end.targets[*taken != 0 ? 0 : 1]) : std::nullopt;
}

}  // namespace

bool isRetriedSwap(const ir::Kernel& kernel, const ir::LiveRegisters& live, ir::BlockId block,
                   const ir::Inst& inst) {
  const ir::Block& body = kernel.blocks[block];
  if (inst.op != Op::Atomic || inst.mods.as<ir::AtomicOp>() != ir::AtomicOp::Cas ||
      inst.dsts.size() != 1 || body.end.kind != ir::Terminator::Kind::Branch) {
    return false;
  }
  const std::optional<ir::BlockId> target = targetOnFailure(body, inst);
  if (!target) return false;
  const ir::Block& latch = kernel.blocks[*target];
  const auto isEffect = [](const ir::Inst& any) {
    return ir::info(any.op).kind != ir::OpKind::Pure;
  };
  const auto isCarried = [&](const ir::Inst& any) {
    return std::ranges::any_of(
        any.dsts, [&](const ir::Operand& dst) { return live.contains(block, dst.id()); });
  };
  return latch.insts.empty() && latch.end.kind == ir::Terminator::Kind::Jump &&
         latch.end.targets[0] == block && std::ranges::count_if(body.insts, isEffect) == 2 &&
         std::ranges::none_of(body.insts, isCarried);
}

}  // namespace margay::jit
