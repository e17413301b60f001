#include "tools/check/agent/happens_before/stream_order.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace margay::tools::check {
namespace {

constexpr u64 kChainKeys = u64{1} << 63;
constexpr BlockSerial kSerialLimit = u64{1} << 52;
constexpr size_t kRecentChains = 256;

/// Guards the clocks of the host and of every node.
constinit std::mutex clocksMutex;

/// Never destroyed: work goes on while the program exits.
VectorClock& host() {
  static VectorClock& clock = *new VectorClock;
  return clock;
}

VectorClock currentClock() {
  const std::lock_guard lock(clocksMutex);
  return WorkNode::current != nullptr ? WorkNode::current->clock : host();
}

}  // namespace

StartedWork WorkLog::start(Work work) {
  VectorClock after = currentClock();
  if (WorkNode::current != nullptr) work.calls = WorkNode::current->calls;
  const std::lock_guard lock(mutex_);
  if (work.grid.volume() > kSerialLimit - nextSerial_)
    throw std::length_error("a process can be checked for at most 2^52 blocks");
  work.first = std::exchange(nextSerial_, nextSerial_ + work.grid.volume());

  const auto ended = std::find_if(recentChains_.rbegin(), recentChains_.rend(), [&](u32 chain) {
    return after.at(kChainKeys | chain) == lastLinks_[chain];
  });
  auto chain = static_cast<u32>(lastLinks_.size());
  if (ended != recentChains_.rend()) {
    chain = *ended;
    recentChains_.erase(std::prev(ended.base()));
  } else {
    lastLinks_.push_back(0);
    if (recentChains_.size() == kRecentChains) recentChains_.erase(recentChains_.begin());
  }
  recentChains_.push_back(chain);
  work.chain = kChainKeys | chain;
  work.link = ++lastLinks_[chain];
  // Nothing looks at the node's clock again until this work has ended.
  VectorClock end;
  end.raise(work.chain, work.link);
  followHere(end);
  return {works_.emplace_back(work), std::move(after)};
}

const Work& WorkLog::holding(BlockSerial serial) {
  const std::lock_guard lock(mutex_);
  return *std::prev(std::ranges::upper_bound(works_, serial, {}, &Work::first));
}

std::shared_ptr<WorkNode> WorkNode::queuedHere() {
  return std::make_shared<WorkNode>(WorkNode{
      .clock = currentClock(), .calls = current != nullptr ? current->calls : currentHostCalls()});
}

WorkNode* WorkNode::actFor(WorkNode* node) {
  if (node != nullptr) {
    const std::lock_guard lock(clocksMutex);
    for (const auto& before : std::exchange(node->earlier, {})) node->clock.join(before->clock);
  }
  return std::exchange(current, node);
}

void WorkNode::followCurrent() {
  if (current == nullptr || current == this) return;
  const std::lock_guard lock(clocksMutex);
  clock.join(current->clock);
}

void followHere(const VectorClock& clock) {
  const std::lock_guard lock(clocksMutex);
  if (WorkNode::current != nullptr) WorkNode::current->clock.join(clock);
}

VectorClock hostClock() {
  const std::lock_guard lock(clocksMutex);
  return host();
}

void tellHost(const VectorClock& clock) {
  const std::lock_guard lock(clocksMutex);
  host().join(clock);
}

}  // namespace margay::tools::check
