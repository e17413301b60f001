#include "tools/debug/agent/replay/replay.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "emulator/base/address_map.h"
#include "emulator/machine/rows.h"

namespace margay::tools::debug {
namespace {

/// Going back costs about this many steps, or the time since the block started.
constexpr u64 kCheckpointInterval = 10'000;
/// The clock counts steps, so that a replay reads the same times, and a pause takes none.
constexpr u64 kStepNanoseconds = 100;
constexpr u64 kCyclesPerNanosecond = 2;
constexpr u64 kHashMultiplier = 0x9e3779b97f4a7c15;

u64 nanosecondsNow() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<u64>(std::chrono::nanoseconds(now).count());
}

}  // namespace

Replay::Replay(DebuggedKernel& kernel, const runtime::SteppedGrid& grid, ServiceLog& log,
               u64 firstCluster)
    : kernel_(kernel),
      log_(log),
      startNanoseconds_(nanosecondsNow()),
      ring_(observed(grid), *kernel.code, firstCluster) {
  addCheckpoint();
}

runtime::SteppedGrid Replay::observed(runtime::SteppedGrid grid) {
  grid.launch.observer = this;
  for (const auto& [bank, bytes] : kernel_.traits.banks) grid.launch.banks[bank] = bytes;
  launch_ = grid.launch;
  return grid;
}

const WarpState* Replay::find(Thread thread) const {
  const auto block = blocks_.find(thread.block);
  return block != blocks_.end() && thread.index < launch_.block.volume()
             ? &block->second[thread.warp()]
             : nullptr;
}

std::span<std::byte> Replay::registerBytes(const WarpState& warp, ir::RegId reg, u32 lane) const {
  const size_t size = kernel_.ir.registers[reg].cls == ir::RegClass::B64 ? 8 : 4;
  return {warp.registers + kernel_.registerFile.offsets[reg] + lane * size, size};
}

/// What an earlier block left in shared and local memory would differ in a replay.
void Replay::blockStarts(const machine::Block& block) {
  const u32 prepared = kernel_.ir.tmemPairBarrier ? kReservedSharedBytes : 0;
  std::memset(block.shared + prepared, 0, block.cluster->sharedBytes - prepared);
  std::vector<WarpState>& warps = blocks_[numberIn(launch_.grid, block.id)];
  for (const machine::Warp& warp : block.warps) {
    std::memset(warp.local, 0, size_t{block.cluster->localBytes} * kWarpSize);
    warps.push_back({&warp, warp.strands[0].registers, now_.time});
  }
}

void Replay::blockEnds(const machine::Block& block) {
  blocks_.erase(numberIn(launch_.grid, block.id));
}

void Replay::instruction(const machine::Warp& warp, LaneMask lanes, ir::OriginId origin,
                         machine::Registers& registers) {
  previous_ = now_;
  now_ = {now_.time + 1, numberIn(launch_.grid, warp.block->id), warp.index, lanes, origin};
  traceHash_ = (traceHash_ ^ (u64{origin} << 32 | lanes)) * kHashMultiplier + warp.index;
  suspect_ = machine::firstLane(lanes);
  WarpState& state = blocks_[now_.block][warp.index];
  state.started = true;
  if (kernel_.hasSubroutines) followCalls(state, registers);
  for (auto [edit, end] = edits_.equal_range(now_.time); edit != end; ++edit) edit->second();
  if ((*stop_)()) ring_.pause();
  if (kernel_.source.info().hasVariables && kernel_.sharesRegisters()) noteCaller(state, registers);
  writes_.clear();
}

std::vector<ir::OriginId> Replay::callsAround(const WarpState& warp, u32 lane,
                                              ir::OriginId origin) const {
  std::vector<ir::OriginId> all{origin};
  const std::vector<ir::OriginId>& calls = warp.calls[lane];
  for (size_t left = calls.size(); kernel_.origin(all.back()).function != 0;) {
    const ir::OriginId caller = kernel_.origin(all.back()).caller;
    if (caller == ir::kNone && left == 0) break;
    all.push_back(caller != ir::kNone ? caller : calls[--left]);
  }
  return all;
}

void Replay::noteCaller(WarpState& warp, const machine::Registers& registers) const {
  if (!kernel_.isCall(now_.origin)) return;
  for (const u32 lane : machine::Lanes(now_.lanes)) {
    warp.callers[lane].resize(callsAround(warp, lane, now_.origin).size());
    for (const auto& [name, reg] : kernel_.registersAt(now_.origin))
      warp.callers[lane].back()[reg] = registers.read(reg, lane);
  }
}

void Replay::followCalls(WarpState& warp, const machine::Registers& registers) const {
  const ir::OriginId origin = now_.origin;
  const bool enters = kernel_.inSubroutine(origin) && kernel_.isEntry(origin);
  const bool returns =
      kernel_.inSubroutine(origin) && kernel_.origin(origin).kind == ir::InstructionKind::Return;
  for (const u32 lane : machine::Lanes(now_.lanes)) {
    std::vector<ir::OriginId>& calls = warp.calls[lane];
    if (machine::hasLane(warp.returning, lane) && !calls.empty()) calls.pop_back();
    const ir::OriginId last = std::exchange(warp.last[lane], origin);
    if (enters && kernel_.isCall(last)) calls.push_back(last);
  }
  warp.returning &= ~now_.lanes;
  if (returns) warp.returning |= kernel_.enabledLanes(origin, now_.lanes, registers);
}

void Replay::access(const machine::Warp& warp, const machine::MemoryAccess& access) {
  suspect_ = access.lane;
  if (access.access == machine::Access::Read) return;
  writes_.push_back({access.lane, access.size, access.space, access.address});
  if (access.space != ir::Space::Global) return;
  const machine::Region* region = warp.block->cluster->findRegion(access.address);
  if (region != nullptr && region->writable) saveOld(*region, access.address, access.size);
}

void Replay::readClock(const machine::WarpOp& op) {
  const auto& self = static_cast<const Replay&>(*op.launch().observer);
  const u64 elapsed = self.now_.time * kStepNanoseconds;
  machine::broadcast(
      op, 0,
      op.mods().aux != 0 ? self.startNanoseconds_ + elapsed : elapsed * kCyclesPerNanosecond);
}

u64 Replay::call(machine::Environment& device, ir::Service service, std::span<const u64> arguments,
                 machine::Caller& caller) {
  suspect_ = static_cast<u32>(numberIn(launch_.block, caller.threadId()) % kWarpSize);
  return log_.call(device, service, arguments, caller);
}

Replay::Outcome Replay::advance(const std::function<bool()>& stop, bool leaveWhenIdle) {
  stop_ = &stop;
  try {
    while (true) {
      const runtime::ClusterRing::Event event = ring_.run();
      if (event == runtime::ClusterRing::Event::Paused) return Outcome::Paused;
      if (event == runtime::ClusterRing::Event::Ended) return Outcome::Ended;
      if (event != runtime::ClusterRing::Event::Idle) continue;
      if (leaveWhenIdle) return Outcome::Idle;
      if (now_.time - checkpoints_.back().time >= kCheckpointInterval) addCheckpoint();
    }
  } catch (const machine::Fault&) {
    fault_ = std::current_exception();
    return Outcome::Faulted;
  }
}

void Replay::addCheckpoint() {
  size_t bytes = 0;
  for (const Checkpoint& checkpoint : checkpoints_) bytes += checkpoint.journal.bytes();
  for (; bytes > kMaxJournalBytes; checkpoints_.pop_front())
    bytes -= checkpoints_.front().journal.bytes();
  checkpoints_.push_back({now_.time, traceHash_, ring_.next()});
}

void Replay::restoreBefore(u64 time) {
  if (kernel_.writesSurfaces)
    throw CommandError("going back is not supported in a kernel that writes to surfaces");
  for (; checkpoints_.size() > 1 && checkpoints_.back().time >= time; checkpoints_.pop_back())
    checkpoints_.back().journal.undo();
  Checkpoint& checkpoint = checkpoints_.back();
  std::exchange(checkpoint.journal, {}).undo();
  ring_.restart(checkpoint.cluster);
  log_.rewind();
  blocks_.clear();
  writes_.clear();
  fault_ = nullptr;
  now_ = {checkpoint.time};
  traceHash_ = checkpoint.traceHash;
}

void Replay::runTo(u64 time, const std::function<void()>& visit) {
  const Outcome outcome = advance([&] {
    visit();
    return now_.time >= time;
  });
  if (outcome == Outcome::Paused) return;
  restoreBefore(time);
  advance([] { return true; });
  throw CommandError(
      "the launch ended earlier than before: something else writes memory that it reads");
}

void Replay::seek(u64 time) {
  time = std::max(time, checkpoints_.front().time + 1);
  restoreBefore(time);
  edits_.erase(edits_.upper_bound(time), edits_.end());
  runTo(time, [] {});
}

void Replay::rewindToCluster(u64 cluster) {
  const auto found = std::find_if(checkpoints_.rbegin(), checkpoints_.rend(),
                                  [&](const Checkpoint& c) { return c.cluster <= cluster; });
  if (found == checkpoints_.rend())
    throw CommandError("that block ended before the history began: stop there with a breakpoint");
  restoreBefore(found->time + 1);
}

bool Replay::seekLatest(const std::function<std::optional<u64>()>& wanted, u64 floor) {
  const u64 start = now_.time;
  for (u64 until = start, traceHash = traceHash_;
       until > std::max(floor, checkpoints_.front().time);) {
    restoreBefore(until);
    const u64 earlier = now_.time, earlierHash = traceHash_;
    std::optional<u64> found;
    runTo(until, [&] {
      if (const std::optional<u64> time = wanted(); time && *time < start) found = time;
    });
    if (traceHash_ != traceHash)
      throw CommandError(
          "the launch took another path than before: something else writes memory that it reads");
    if (found) {
      seek(*found);
      return true;
    }
    until = earlier;
    traceHash = earlierHash;
  }
  return false;
}

void Replay::edit(std::function<void()> change) {
  if (fault_) throw CommandError("the thread has faulted: use reverse-stepi first");
  change();
  edits_.erase(edits_.upper_bound(now_.time), edits_.end());
  edits_.emplace(now_.time, std::move(change));
  log_.forgetFuture();
}

}  // namespace margay::tools::debug
