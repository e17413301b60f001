#include "emulator/machine/schedule/scheduler.h"

#include <algorithm>
#include <utility>

#include "emulator/base/address_map.h"
#include "emulator/ir/function.h"
#include "emulator/machine/observer.h"
#include "emulator/machine/schedule/convergence.h"
#include "emulator/machine/schedule/synchronisation.h"
#include "emulator/machine/schedule/warp_places.h"

namespace margay::machine {
namespace {

/// A block that polls between its own barriers always seems to make progress. It counts as waiting
/// after this many rounds with a poll in them.
constexpr u32 kPatience = 8;

/// Lanes are taken to be waited for when the rest of their strand has spent this many budgets in
/// loops that may poll. That catches the spins which stop somewhere else each time.
constexpr u8 kNeglect = 16;

/// Whether a loop, or one around it, may be waiting for another thread.
bool mayWait(const ir::Kernel& kernel, u32 loop) {
  while (loop != ir::kNone && kernel.loops[loop].polling == ir::Polling::No)
    loop = kernel.loops[loop].parent;
  return loop != ir::kNone;
}

bool wholeAndReady(const Block& block) {
  return block.liveWarps != 0 &&
         std::ranges::all_of(block.warps,
                             [](const Warp& warp) {
                               return warp.strands.empty() ||
                                      (warp.strands.size() == 1 &&
                                       warp.strands[0].state == Strand::State::Ready &&
                                       !warp.strands[0].skipsTurn);
                             }) &&
         block.barriers[0].arrivedWarps == 0;
}

}  // namespace

void Scheduler::bind(const Launch& launch, Parking& parking, u32 slot) {
  const ir::Kernel& kernel = *cluster_.kernel;
  cluster_.parking = &parking;
  cluster_.launch = &launch;
  cluster_.sm = static_cast<u32>(slot * launch.cluster.volume() % launch.smCount);
  cluster_.sharedBytes = alignUp(kernel.sharedBytes + launch.dynamicSharedBytes, kSharedUnit);
  cluster_.localBytes = alignUp(
      kernel.localBytes + (kernel.usesStack ? launch.stackLimit * ir::kStackSlack : 0), 16U);
  layOut(launch);
}

void Scheduler::layOut(const Launch& launch) {
  const auto threads = static_cast<u32>(launch.block.volume());
  const u32 warps = (threads + kWarpSize - 1) / kWarpSize;
  if (std::exchange(laidOut_, launch.block) != launch.block) {
    for (u32 thread = 0; thread < warps * kWarpSize; ++thread) {
      const Dim3 id = launch.block.at(thread);
      for (u32 axis = 0; axis < 3; ++axis) cluster_.threadIds[axis][thread] = id[axis];
    }
  }
  const size_t blocks = launch.cluster.volume(),
               warpLocal = size_t{cluster_.localBytes} * kWarpSize;
  shared_.reserve(blocks * cluster_.sharedBytes);
  std::byte* const local = local_.take(blocks * warps * warpLocal + kWindowSlack);
  cluster_.blocks.resize(blocks);
  for (u32 rank = 0; rank < blocks; ++rank) {
    Block& block = cluster_.blocks[rank];
    block.cluster = &cluster_;
    block.rank = rank;
    block.shared = shared_.data() + size_t{rank} * cluster_.sharedBytes;
    block.warps.resize(warps);
    for (u32 index = 0; index < warps; ++index) {
      Warp& warp = block.warps[index];
      warp.block = &block;
      warp.index = index;
      warp.threads = static_cast<LaneMask>(lowBits(threads - index * kWarpSize));
      warp.local = local + (size_t{rank} * warps + index) * warpLocal;
    }
  }
}

void Scheduler::unbind() {
  cluster_.regions.clear();
  cluster_.textures.clear();
  for (Block& block : cluster_.blocks) block.tmem.reset();
  local_.giveBack();
  cluster_.launch = nullptr;
}

bool Scheduler::cancelled() const {
  return cluster_.launch->cancelled != nullptr &&
         cluster_.launch->cancelled->load(std::memory_order_relaxed);
}

bool Scheduler::watchdogExpired() const {
  return cluster_.launch->watchdog != nullptr && cluster_.launch->watchdog->expired();
}

Budget Scheduler::fullBudget() const {
  if (overdue_) return {0, 0};
  // An iteration can be slow, and a seed must give one order with and without a timeout.
  constexpr s32 kWatchedLoops = Budget::kLoops / 16;
  const Launch& launch = *cluster_.launch;
  const bool watched = launch.watchdog != nullptr || launch.shuffling != nullptr;
  return {watched ? kWatchedLoops : Budget::kLoops, spins_.checking() ? 0 : Budget::kPolls};
}

void Scheduler::run(u64 first, u64 count) {
  const Dim3 size = cluster_.launch->cluster, grid = cluster_.launch->grid;
  Dim3 corner = cluster_.launch->cornerOf(first);
  const bool usesTmem = cluster_.kernel->usesTmem;
  if (watchdogExpired())
    throw Fault(Cause::Timeout, {startingPlace(cluster_.kernel->whole(), corner)});
  const Shuffling* shuffling = cluster_.launch->shuffling;
  for (u64 number = first; number - first < count && !cancelled(); ++number) {
    for (Block& block : cluster_.blocks) {
      const Dim3 within = block.rank == 0 ? Dim3{0, 0, 0} : size.at(block.rank);
      block.id = {corner.x + within.x, corner.y + within.y, corner.z + within.z};
    }
    if (usesTmem) std::ranges::for_each(cluster_.blocks, startTmem);
    if (shuffling == nullptr) {
      runCluster();
    } else {
      random_ = shuffling->random.forPart(number);
      Scheduler::runCluster();
    }
    if (usesTmem && !cancelled()) std::ranges::for_each(cluster_.blocks, endTmem);
    if ((corner.x += size.x) < grid.x) continue;
    corner.x = 0;
    if ((corner.y += size.y) < grid.y) continue;
    corner.y = 0;
    corner.z += size.z;
  }
}

void Scheduler::runCluster() {
  Observer* observer = cluster_.launch->observer;
  startWarps();
  for (Block& block : cluster_.blocks) {
    for (Warp& warp : block.warps) start(warp, warp.strands[0]);
    if (observer != nullptr) observer->blockStarts(block);
  }
  refillBudget();
  schedule();
  for (const Block& block : cluster_.blocks) {
    if (observer != nullptr) observer->blockEnds(block);
  }
}

void Scheduler::startWarps() {
  overdue_ = hasYieldPoints_ = false;
  for (Block& block : cluster_.blocks) {
    block.liveWarps = static_cast<u32>(block.warps.size());
    block.barriers = {};
    for (Warp& warp : block.warps) {
      warp.live = warp.threads;
      warp.clusterArrived = 0;
      warp.strands.assign(1, {.lanes = warp.threads});
    }
  }
}

void Scheduler::schedule() {
  const auto running = [](const Block& block) { return block.liveWarps != 0; };
  for (u32 polls = 0; std::ranges::any_of(cluster_.blocks, running);) {
    round_ = {};
    cluster_.launch->shuffling == nullptr ? runInOrder() : runShuffled();
    if (!round_.ran) reportDeadlock();
    if (overdue_ && std::ranges::any_of(cluster_.blocks, running))
      throw Fault(Cause::Timeout, {runningPlaces(cluster_)});
    if (!round_.yielded) continue;
    if (cancelled()) return spins_.reset();
    park(polls);
  }
}

void Scheduler::park(u32& polls) {
  switch (round_.moved ? SpinWatch::Verdict::Running : spins_.judge(cluster_)) {
    case SpinWatch::Verdict::Running:
      return cluster_.parking->park(round_.polled &&
                                    (!round_.progressed || ++polls % kPatience == 0));
    case SpinWatch::Verdict::NeedsOthers: return cluster_.parking->spin(spins_.places());
    case SpinWatch::Verdict::Deadlocked: reportDeadlock();
  }
}

void Scheduler::runInOrder() {
  for (Block& block : cluster_.blocks) {
    if (wholeAndReady(block)) runTogether(block);
    for (Warp& warp : block.warps) {
      const bool waiting = block.barriers[0].arrivedWarps != 0;
      for (size_t index = 0; index < warp.strands.size(); ++index) {
        // Others may have used most of the budget, which must not cost a warp its chance to catch
        // up.
        if (takeTurn(warp, index) && hasYieldPoints_ && !spins_.checking()) takeTurn(warp, index);
      }
      // Once a barrier has let all the warps go, they run together again from the first.
      if (waiting && wholeAndReady(block)) break;
    }
  }
}

bool Scheduler::takeTurn(Warp& warp, size_t index) {
  if (!prepareTurn(warp, index)) return false;
  const Stop stop = resume(warp, warp.strands[index]);
  stopped(warp, index, stop);
  return stop.kind == Stop::Kind::Yield || stop.kind == Stop::Kind::Poll;
}

bool Scheduler::prepareTurn(Warp& warp, size_t index) {
  if (warp.strands.size() > 1) reunite(warp);
  if (index >= warp.strands.size() || warp.strands[index].state != Strand::State::Ready)
    return false;
  if (std::exchange(warp.strands[index].skipsTurn, false)) {
    round_.ran = round_.moved = true;
    return false;
  }
  if (warp.strands[index].polling) refillBudget();
  return true;
}

void Scheduler::stopped(Warp& warp, size_t index, const Stop& stop) {
  Strand& strand = warp.strands[index];
  const LaneMask exited = strand.lanes & ~stop.lanes;
  const bool polls = stop.kind == Stop::Kind::Poll;
  const bool stuck = polls && strand.polling && strand.active == stop.active;
  if (!stuck || strand.loop != stop.loop || strand.lanes != stop.active) {
    round_.moved = true;
    spins_.reset();
  }
  warp.live &= ~exited;
  strand.loop = stop.step == nullptr ? stop.loop : ir::kNone;
  strand.lanes = stop.lanes;
  strand.active = stop.active;
  strand.step = stop.step;
  strand.polling = polls;
  strand.yielding = false;
  round_.ran = true;
  round_.progressed |= !stuck || stop.active != stop.lanes;

  if (stop.kind == Stop::Kind::Exit) {
    retire(warp, strand);
    warp.strands.erase(warp.strands.begin() + static_cast<std::ptrdiff_t>(index));
    if (warp.strands.empty()) --warp.block->liveWarps;
  } else if (stop.kind == Stop::Kind::Sync) {
    strand.origin = stop.step->inst->origin;  // NOLINT(clang-analyzer-core.NullDereference)
    if (stop.step->inst->op == ir::Op::YieldPoint) {
      strand.step = nullptr;
      hasYieldPoints_ = true;
    } else {
      strand.idle = 0;
      separate(warp, index, stop.active);
      wait(warp, index);
    }
  } else {
    yield(warp, index, stop, stuck);
  }
  if (exited != 0) lanesExited(warp);
  if (!warp.strands.empty()) unblock(warp);
}

/// Lanes that name different members wait for different things, and so part.
void Scheduler::wait(Warp& warp, size_t index) {
  while (warp.strands[index].step->kind == ir::OpKind::Collective) {
    Strand& strand = warp.strands[index];
    Strand rest = strand;
    strand.active = strand.lanes = lanesWithFirstMask(warp, strand);
    rest.active = rest.lanes &= ~strand.lanes;
    if (rest.lanes == 0) break;
    divide(strand, rest);
    warp.strands.push_back(rest);
    arrive(warp, warp.strands[std::exchange(index, warp.strands.size() - 1)]);
  }
  arrive(warp, warp.strands[index]);
}

void Scheduler::yield(Warp& warp, size_t index, const Stop& stop, bool stuck) {
  Strand& strand = warp.strands[index];
  // The loop that spent the budget may be only the delay in a spin.
  const bool waits = mayWait(*cluster_.kernel, stop.loop);
  strand.yielding = waits;
  const LaneMask idle = waits ? stop.lanes & ~stop.active : 0;
  strand.neglect = (strand.idle & idle) != 0 ? strand.neglect + 1 : 0;
  strand.idle = strand.neglect != 0 ? strand.idle & idle : idle;
  // Lanes that spin for a whole budget may be waiting for those that have left the loop.
  if (stuck || strand.neglect == kNeglect) separate(warp, index, stop.active);
  round_.polled |= waits;
  round_.yielded = true;
  overdue_ = overdue_ || watchdogExpired();
  refillBudget();
}

void Scheduler::separate(Warp& warp, size_t index, LaneMask active) {
  Strand& strand = warp.strands[index];
  if (strand.lanes == active) return;
  Strand rest{.lanes = strand.lanes & ~active, .loop = strand.loop, .origin = strand.origin};
  strand.lanes = active;
  split(strand, rest);
  warp.strands.push_back(rest);
}

void Scheduler::reunite(Warp& warp) {
  std::vector<Strand>& strands = warp.strands;
  for (size_t first = 0; first < strands.size(); ++first) {
    if (strands[first].state != Strand::State::Ready || strands[first].step == nullptr) continue;
    for (size_t other = strands.size() - 1; other > first; --other) {
      Strand &into = strands[first], &from = strands[other];
      if (from.state != Strand::State::Ready || from.step != into.step || !merge(into, from))
        continue;
      into.lanes |= from.lanes;
      retire(warp, from);
      strands.erase(strands.begin() + static_cast<std::ptrdiff_t>(other));
    }
    strands[first].step = nullptr;
  }
}

void Scheduler::reportDeadlock() const { throw Fault(Cause::Deadlock, {waitingPlaces(cluster_)}); }

}  // namespace margay::machine
