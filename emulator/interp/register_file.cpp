#include "emulator/interp/register_file.h"

#include <algorithm>
#include <numeric>
#include <queue>

#include "emulator/base/code_error.h"
#include "emulator/ir/analysis/live_registers.h"
#include "emulator/machine/ops/steps.h"

namespace margay::interp {
namespace {

struct Interval {
  size_t first = SIZE_MAX, last = 0;
};

/// Where in the order of the blocks each register may hold something.
std::vector<Interval> intervalsOf(const ir::Kernel& kernel, ir::LiveRegisters& live) {
  std::vector<Interval> intervals(kernel.registers.size());
  const auto touch = [&](ir::RegId reg, size_t time) {
    intervals[reg] = {std::min(intervals[reg].first, time), std::max(intervals[reg].last, time)};
  };
  // The times at which a block is entered or jumped to, when all that is live in it is needed.
  std::vector<size_t> times;
  std::vector<ir::BlockId> entered;
  size_t now = 0;
  const auto enter = [&](ir::BlockId id) {
    times.push_back(now);
    entered.push_back(id);
  };
  for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id, ++now) {
    const ir::Block& block = kernel.blocks[id];
    enter(id);
    for (const ir::Inst& inst : block.insts) {
      for (const ir::Operand& src : inst.srcs) {
        if (src.isReg) touch(src.id(), now);
      }
      for (const ir::Operand& dst : inst.dsts) touch(dst.id(), now);
      ++now;
    }
    if (block.end.condition.isReg) touch(block.end.condition.id(), now);
    std::ranges::for_each(block.end.successors(), enter);
  }
  for (u32 direction = 0; direction < 2; ++direction) {
    for (ir::RegId reg = 0; const u32 index : live.firstLive(entered)) {
      if (index != ir::kNone) touch(reg, times[index]);
      ++reg;
    }
    std::ranges::reverse(times);
    std::ranges::reverse(entered);
  }
  return intervals;
}

}  // namespace

RegisterFile layOutRegisters(const ir::Kernel& kernel, DeadRegisters dead) {
  ir::LiveRegisters live(kernel);
  std::vector<Interval> intervals = intervalsOf(kernel, live);
  RegisterFile file{std::vector<u32>(intervals.size())};
  std::vector<ir::RegId> zeroed = live.at(0);
  for (ir::RegId reg = 0; dead == DeadRegisters::Kept && reg < intervals.size(); ++reg) {
    if (kernel.registers[reg].name.empty()) continue;
    intervals[reg] = {0, SIZE_MAX};
    zeroed.push_back(reg);
  }
  std::vector<ir::RegId> order(intervals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](ir::RegId reg) { return intervals[reg].first; });

  // Lanes can be at different places, so a row only ever holds values of one width.
  using Occupied = std::pair<size_t, u32>;  // Until when, and its offset.
  std::priority_queue<Occupied, std::vector<Occupied>, std::greater<>> rows[2];
  for (ir::RegId reg : order) {
    if (intervals[reg].first == SIZE_MAX) break;
    const ir::RegClass cls = kernel.registers[reg].cls;
    auto& pool = rows[cls == ir::RegClass::B64 ? 1 : 0];
    if (!pool.empty() && pool.top().first < intervals[reg].first) {
      file.offsets[reg] = pool.top().second;
      pool.pop();
    } else {
      file.offsets[reg] = static_cast<u32>(file.bytes);
      file.bytes += machine::rowBytes(cls);
    }
    pool.emplace(intervals[reg].last, file.offsets[reg]);
  }
  if (file.bytes > UINT32_MAX)
    throw CodeError(CodeError::Kind::Unsupported, "a warp's live registers take over 4 GiB");
  for (const ir::RegId reg : zeroed)
    file.zeroed.push_back({file.offsets[reg], machine::rowBytes(kernel.registers[reg].cls)});
  return file;
}

}  // namespace margay::interp
