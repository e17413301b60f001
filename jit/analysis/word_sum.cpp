#include "jit/analysis/word_sum.h"

namespace margay::jit {

using ir::Op;

void WordSum::add(ValueId id, u32 factor) {
  if (graph_[id].isConstant()) {
    constant_ += factor * static_cast<u32>(graph_[id].bits);
  } else if ((terms_[id] += factor) == 0) {
    terms_.erase(id);
  }
}

/// Expands the newest value first, since nothing older can cancel it.
bool WordSum::isZero() {
  constexpr u32 kMostSteps = 64;
  for (u32 step = 0; step < kMostSteps && !terms_.empty(); ++step) {
    const auto newest = terms_.extract(std::prev(terms_.end()));
    if (!expand(newest.key(), newest.mapped())) return false;
  }
  return terms_.empty() && constant_ == 0;
}

bool WordSum::expand(ValueId id, u32 factor) {
  const Node& node = graph_[id];
  if (const auto known = lowWords_.find(id); known != lowWords_.end() && known->second < id) {
    add(known->second, factor);
  } else if (node.is(Op::Add) || node.is(Op::Sub)) {
    add(node.args[0], factor);
    add(node.args[1], node.is(Op::Sub) ? 0 - factor : factor);
  } else if (node.is(Op::Pack) || (node.is(Op::Extend) && ir::bitsOf(node.mods.from) >= 32)) {
    add(node.args[0], factor);
  } else if ((node.is(Op::Mul) || node.is(Op::Shl)) && graph_.arg(node, 1).isConstant()) {
    const auto bits = static_cast<u32>(graph_.arg(node, 1).bits);
    add(node.args[0], node.is(Op::Mul) ? factor * bits : bits < 32 ? factor << bits : 0);
  } else {
    return false;
  }
  return true;
}

}  // namespace margay::jit
