#include "tools/debug/agent/commands/changes.h"

namespace margay::tools::debug {

constexpr size_t kMostWritesShown = 8;

Changes::Changes(Stop& stop) : stop_(stop), thread_(stop.focus), start_(stop.view().pc()) {
  for (const auto& [name, reg] : stop.kernel().registersAt(start_))
    registers_.emplace_back(reg, stop.view().registerValue(reg));
}

void Changes::noteWrites() {
  const TracePosition& position = stop_.replay.previous();
  if (!position.has(thread_)) return;
  if (lanes_ == 0) lanes_ = position.lanes;
  for (const Replay::Write& write : stop_.replay.writes()) {
    if (write.lane != thread_.lane() || writes_.size() > kMostWritesShown) continue;
    std::string text = fmt::format("{} [{:#x}] =", spaceName(write.space), write.address);
    const u32 unit = write.size == sizeof(u64) ? write.size : std::min(write.size, 4U);
    try {
      for (u32 offset = 0; offset < write.size; offset += unit) {
        const u64 bits = ThreadView(stop_.replay, thread_)
                             .load({"", write.space, 0, write.address + offset}, unit);
        text += fmt::format(" 0x{:0{}x}", bits, unit * 2);
      }
    } catch (const CommandError&) {
      continue;  // The memory has gone with its block.
    }
    writes_.push_back(writes_.size() < kMostWritesShown ? text : "...");
  }
}

void Changes::show(bool ran) {
  if (ran && lanes_ != 0)
    stop_.print("   {}  [lanes {:#010x}]\n", instructionText(stop_.kernel(), start_), lanes_);
  for (const auto& [reg, old] : registers_) {
    if (stop_.replay.find(thread_) == nullptr) break;
    const Value value = ThreadView(stop_.replay, thread_).registerValue(reg);
    if (value.bits != old.bits)
      stop_.print("     {}: {} -> {}\n", old.place->reg, old.text(), registerText(value));
  }
  for (const std::string& write : writes_) stop_.print("     {}\n", write);
}

}  // namespace margay::tools::debug
