#include "runtime/grid/grid_faults.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "runtime/device/system.h"

namespace margay::runtime {
namespace {

using machine::Fault;

/// One that is somewhere of its own is the likeliest to hold up the others, and so comes early.
std::vector<machine::Waiter> byNovelty(std::vector<machine::Waiter> clusters) {
  using Place = std::tuple<machine::WarpPlace::State, u32, u32, LaneMask, ir::OriginId>;
  std::ranges::sort(clusters, {}, [](const machine::Waiter& cluster) {
    const Dim3 block = cluster.warps.empty() ? Dim3{} : cluster.warps[0].block;
    return std::tuple(cluster.warps.size(), block.z, block.y, block.x);
  });
  std::map<std::vector<Place>, size_t> alike;
  std::multimap<size_t, machine::Waiter*> ranked;
  for (machine::Waiter& cluster : clusters) {
    std::vector<Place> places;
    places.reserve(cluster.warps.size());
    for (const machine::WarpPlace& at : cluster.warps)
      places.emplace_back(at.state, at.firstWarp, at.lastWarp, at.lanes, at.code.origin);
    ranked.emplace(alike[places]++, &cluster);
  }
  std::vector<machine::Waiter> ordered;
  ordered.reserve(ranked.size());
  for (const auto& [rank, cluster] : ranked) ordered.push_back(std::move(*cluster));
  return ordered;
}

/// The grid never ends, so neither does a call that waits for it.
[[noreturn]] void waitForDebugger() {
  report(fmt::format("CUDA_DEVICE_WAITS_ON_EXCEPTION is set, so process {} waits for a debugger",
                     getpid()));
  for (;;) pause();
}

}  // namespace

Status statusOf(Fault::Kind kind) {
  switch (kind) {
    case Fault::Kind::IllegalAddress: return Status::IllegalAddress;
    case Fault::Kind::MisalignedAddress: return Status::MisalignedAddress;
    case Fault::Kind::InvalidAddressSpace: return Status::InvalidAddressSpace;
    case Fault::Kind::IllegalInstruction: return Status::IllegalInstruction;
    case Fault::Kind::InvalidPc: return Status::InvalidPc;
    // A GPU notices only the access that falls off the stack.
    case Fault::Kind::StackOverflow: return Status::IllegalAddress;
    case Fault::Kind::TmemLeak: return Status::TensorMemoryLeak;
    case Fault::Kind::Assert: return Status::Assert;
    case Fault::Kind::Deadlock:
    case Fault::Kind::Timeout: return Status::LaunchTimeout;
    case Fault::Kind::Trap: break;
  }
  return Status::LaunchFailure;
}

GridFaults::~GridFaults() {
  if (late_) plan_.deadline->enforce(plan_.kernel->displayName(), byNovelty(std::move(waiters_)));
}

void GridFaults::record(const std::exception& error) {
  const auto* fault = dynamic_cast<const Fault*>(&error);
  if (fault == nullptr) {
    if (device_.stickyError().raise(Status::LaunchFailure))
      report(fmt::format("cannot run {}: {}", plan_.kernel->displayName(), error.what()));
  } else if (fault->kind() == Fault::Kind::Timeout) {
    const std::lock_guard lock(mutex_);
    waiters_.insert(waiters_.end(), fault->waiters().begin(), fault->waiters().end());
    late_ = true;
  } else if (fault->kind() == Fault::Kind::Deadlock) {
    device_.system().stopHung(device_, fault->isReported() ? "" : fault->what());
  } else if (device_.stickyError().raise(statusOf(fault->kind()))) {
    if (!fault->isReported()) report(fault->what());
    if (device_.system().variables().waitsOnException) waitForDebugger();
  }
}

}  // namespace margay::runtime
