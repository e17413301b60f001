#include "jit/run/slow_paths.h"

#include "emulator/ir/printer.h"

namespace margay::jit {

void SlowPathCounts::Sheet::count(u32 site, const ir::Inst& inst) {
  if (site >= bySite_.size()) bySite_.resize(site + 1);
  std::atomic<u64>*& calls = bySite_[site];
  if (calls == nullptr) {
    const std::lock_guard lock(mutex_);
    calls = &byOp_[ir::mnemonic(inst.op, inst.mods)];
  }
  calls->store(calls->load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

SlowPathCounts::Sheet& SlowPathCounts::addSheet() {
  const std::lock_guard lock(mutex_);
  return sheets_.emplace_back(mutex_);
}

std::map<std::string, u64> SlowPathCounts::totals() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, u64> totals;
  for (const Sheet& sheet : sheets_) {
    for (const auto& [op, calls] : sheet.byOp_) totals[op] += calls;
  }
  return totals;
}

}  // namespace margay::jit
