// Machine code has no atomic sum of floats in shared memory, and loops on a load, an addition and a
// compare-and-swap. One order that lanes may take is that each swap succeeds at once.
#include <bit>
#include <cmath>

#include "jit/passes/folder.h"

namespace margay::jit {

using ir::Op;

bool Folder::joinAtomicSum(const ir::Mods& mods, std::span<const ValueId> args) {
  if (mods.space != ir::Space::Shared) return false;
  const ValueId old = args[2];
  const Node &found = graph_[old], &sum = graph_[args[3]];
  const ir::Type type = sum.mods.type;
  if (found.kind != Node::Kind::Result || found.op != Op::Load || !sum.is(Op::FAdd) ||
      (type != ir::Type::F32 && type != ir::Type::F64) || sum.mods != ir::Mods{.type = type} ||
      ir::bitsOf(type) != ir::bitsOf(found.mods.type)) {
    return false;
  }
  // Of two f64 NaNs the second wins, as the one in memory does.
  const Node& second = graph_.arg(sum, 1);
  const bool isNumber = second.isConstant() && !std::isnan(std::bit_cast<double>(second.bits));
  const bool oldIsFirst = sum.args[0] == old && (type == ir::Type::F32 || isNumber);
  const ValueId load = found.args[0], addend = sum.args[oldIsFirst ? 1 : 0];
  Node& access = graph_.nodes[load];
  const std::vector<ValueId>& earlier = graph_.blocks[block_].nodes;
  const auto lastEffect = std::find_if(earlier.rbegin(), earlier.rend(), [&](ValueId id) {
    return graph_[id].kind == Node::Kind::Effect;
  });
  if ((!oldIsFirst && sum.args[1] != old) || lastEffect == earlier.rend() || *lastEffect != load ||
      access.bits != 1 || access.mods.space != mods.space ||
      !std::ranges::equal(access.args, args.first(2)) ||
      (addend > load && graph_[addend].block == block_)) {
    return false;
  }
  access.args.push_back(addend);
  for (Node* node : {&access, &graph_.nodes[old]}) {
    node->op = Op::Atomic;
    node->mods = mods;
    node->mods.type = type;
    node->mods.aux = static_cast<u32>(ir::AtomicOp::Add);
  }
  return true;
}

}  // namespace margay::jit
