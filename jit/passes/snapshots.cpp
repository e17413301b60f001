#include "jit/passes/snapshots.h"

namespace margay::jit {

Snapshots::Snapshots(size_t registers) {
  while (size_t{kChildren} << topShift_ < registers) topShift_ += kDigitBits;
}

ValueId Snapshots::get(Snapshot snapshot, ir::RegId reg) const {
  u32 node = snapshot;
  for (u32 shift = topShift_; shift != 0; shift -= kDigitBits)
    node = nodes_[node][(reg >> shift) % kChildren];
  return nodes_[node][reg % kChildren];
}

u32 Snapshots::thawed(u32 node) {
  if (node >= frozen_) return node;
  nodes_.push_back(nodes_[node]);
  return static_cast<u32>(nodes_.size() - 1);
}

void Snapshots::set(Snapshot& snapshot, ir::RegId reg, ValueId value) {
  u32 node = snapshot = thawed(snapshot);
  for (u32 shift = topShift_; shift != 0; shift -= kDigitBits) {
    const u32 digit = (reg >> shift) % kChildren, child = thawed(nodes_[node][digit]);
    nodes_[node][digit] = child;
    node = child;
  }
  nodes_[node][reg % kChildren] = value;
}

void Snapshots::findDifferences(Snapshot a, Snapshot b, const ir::LiveRegisters& live,
                                BlockId block, std::vector<ir::RegId>& found) {
  const auto compare = [&](const auto& self, u32 left, u32 right, ir::RegId first,
                           u32 shift) -> void {
    for (u32 digit = 0; digit < kChildren; ++digit) {
      const u32 ours = nodes_[left][digit], theirs = nodes_[right][digit];
      if (ours == theirs) continue;
      ++steps_;
      const ir::RegId reg = first + (digit << shift);
      if (!live.anyIn(block, reg, reg + (u64{1} << shift))) continue;
      shift == 0 ? found.push_back(reg) : self(self, ours, theirs, reg, shift - kDigitBits);
    }
  };
  compare(compare, a, b, 0, topShift_);
}

}  // namespace margay::jit
