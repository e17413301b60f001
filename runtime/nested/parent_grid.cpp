#include "runtime/nested/parent_grid.h"

#include <algorithm>

#include "runtime/device/device.h"
#include "runtime/grid/grid.h"
#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

// The streams that device code names by constants.
constexpr u64 kPerThread = 2;
constexpr u64 kTail = 3;
constexpr u64 kFireAndForget = 4;
constexpr u64 kGraphTail = u64{1} << 56;
constexpr u64 kGraphFireAndForget = u64{2} << 56;
constexpr u64 kGraphSibling = u64{3} << 56;

constexpr u64 kBufferAlignment = 64;
constexpr u64 kBufferStorageBytes = 8192;
/// The most that a kernel's parameters can take.
constexpr u64 kMaxBufferBytes = 32768;

/// One item of work then stands for them all, so that those that have finished can go.
constexpr size_t kChildrenToJoin = 64;

bool isTail(u64 stream) { return stream == kTail || stream == kGraphTail; }

bool isUnordered(u64 stream) {
  return stream == kFireAndForget || stream == kGraphFireAndForget || stream == kGraphSibling;
}

u64 newNumber() { return static_cast<u64>(newHandle()); }

}  // namespace

Starter ParentGrid::starter(Device& device, GridPlan plan, std::shared_ptr<Conditions> conditions,
                            Admission admission) {
  const auto parent =
      std::make_shared<ParentGrid>(device, plan, std::move(conditions), std::move(admission));
  plan.launch.environment = parent.get();
  // The grid ends when its starter has been dropped too, so nothing else may keep a copy.
  const auto grid = std::make_shared<Starter>(gridStarter(device, std::move(plan)));
  return [&device, parent, grid](Completion whole) {
    const WorkRef threads =
        device.childGrids().run(device.timeline(), std::exchange(*grid, nullptr));
    continueAfter(
        device.workers(), device.timeline(), {&threads, 1},
        [parent](Completion held) { parent->finish(std::move(held)); }, std::move(whole));
  };
}

ParentGrid::ParentGrid(Device& device, const GridPlan& plan, std::shared_ptr<Conditions> conditions,
                       Admission admission)
    : device_(device),
      kernel_(plan.kernel),
      priority_(plan.priority),
      deadline_(plan.deadline),
      conditions_(std::move(conditions)),
      admission_(std::move(admission)) {}

/// The last tail launch takes over the grid's Completion, so a kernel that keeps launching itself
/// there uses no more memory.
void ParentGrid::finish(Completion whole) {
  std::unique_lock lock(mutex_);
  std::vector<WorkRef> before = std::move(children_);
  std::vector<Starter> tails = std::move(tails_);
  buffers_.clear();
  bufferStorage_.clear();
  lock.unlock();
  if (before.empty() && tails.empty()) return;
  // A grid stays among the unfinished launches while its children run.
  Starter last = [admission = admission_](Completion) {};
  if (!tails.empty()) {
    last = std::move(tails.back());
    tails.pop_back();
  }
  for (Starter& tail : tails) before = {device_.timeline().after(before, std::move(tail))};
  continueAfter(device_.workers(), device_.timeline(), before, std::move(last), std::move(whole));
}

std::optional<machine::Region> ParentGrid::findRegion(DevicePtr address) {
  return device_.services().findRegion(address);
}

std::shared_ptr<const texture::Object> ParentGrid::findTexture(u64 handle) {
  return device_.services().findTexture(handle);
}

u64 ParentGrid::call(ir::Service service, std::span<const u64> arguments, machine::Caller& caller) {
  return service == ir::Service::DeviceRuntime
             ? serveDeviceCall(*this, arguments, caller)
             : device_.services().call(service, arguments, caller);
}

u64 ParentGrid::createStream() {
  const std::lock_guard lock(mutex_);
  return streams_.emplace(newNumber(), nullptr).first->first;
}

void ParentGrid::destroyStream(u64 stream) {
  const std::lock_guard lock(mutex_);
  require(streams_.erase(stream) != 0);
}

u64 ParentGrid::createEvent() {
  const std::lock_guard lock(mutex_);
  return events_.emplace(newNumber(), nullptr).first->first;
}

void ParentGrid::destroyEvent(u64 event) {
  const std::lock_guard lock(mutex_);
  require(events_.erase(event) != 0);
}

/// Null for the streams that keep no order of their own.
WorkRef* ParentGrid::queueOf(const Target& target) {
  if (isTailOrUnordered(target.stream)) return nullptr;
  if (target.stream <= kPerThread)
    return &blockStreams_[{target.block.x, target.block.y, target.block.z}];
  const auto found = streams_.find(target.stream);
  require(found != streams_.end());
  return &found->second;
}

WorkRef& ParentGrid::eventAt(u64 event) {
  const auto found = events_.find(event);
  require(found != events_.end());
  return found->second;
}

bool ParentGrid::isTailOrUnordered(u64 stream) { return isTail(stream) || isUnordered(stream); }

void ParentGrid::record(u64 event, const Target& target) {
  const std::lock_guard lock(mutex_);
  const WorkRef* queue = queueOf(target);
  require(queue != nullptr);
  eventAt(event) = *queue;
}

void ParentGrid::wait(const Target& target, u64 event) {
  const std::lock_guard lock(mutex_);
  WorkRef* queue = queueOf(target);
  require(queue != nullptr);
  *queue = device_.timeline().after(std::array{*queue, eventAt(event)}, {});
}

void ParentGrid::checkTarget(const Target& target) {
  const std::lock_guard lock(mutex_);
  queueOf(target);
}

void ParentGrid::submit(const Target& target, Starter starter) {
  const std::lock_guard lock(mutex_);
  if (isTail(target.stream)) return tails_.push_back(std::move(starter));
  WorkRef* queue = queueOf(target);
  const WorkRef last = queue != nullptr ? *queue : nullptr;
  if (children_.size() == kChildrenToJoin) children_ = {device_.timeline().after(children_, {})};
  children_.push_back(device_.timeline().after({&last, 1}, std::move(starter)));
  if (queue != nullptr) *queue = children_.back();
}

auto ParentGrid::admit(const GridIndex& thread, const Target& target, GridPlan& child)
    -> Admission {
  checkTarget(target);
  PendingLaunches::Launch launch{thread, isTail(target.stream), std::nullopt};
  if (target.stream <= kPerThread) {
    launch.queue = {0, {target.block.x, target.block.y, target.block.z}};
  } else if (!launch.tail && !isUnordered(target.stream)) {
    launch.queue = {target.stream, {}};
  }
  const u64 limit = device_.limits().get(Limit::DevRuntimePendingLaunchCount);
  return {device_.childGrids().admit(limit), pending_.admit(launch, child, limit)};
}

DevicePtr ParentGrid::addBuffer(u64 size, KernelWork work) {
  require(size <= kMaxBufferBytes);
  size = alignUp(std::max<u64>(size, 1), kBufferAlignment);
  const std::lock_guard lock(mutex_);
  require(buffers_.size() < ChildGrids::kMaxPending, Status::LaunchPendingCountExceeded);
  std::optional<DevicePtr> address = bufferRoom_.take(size);
  if (!address) {
    // The spare bytes keep ranges of different storage from merging.
    const u64 bytes = std::max(size, kBufferStorageBytes);
    bufferRoom_.give(bufferStorage_.emplace_back(device_.memory(), bytes + 1).address(), bytes);
    address = bufferRoom_.take(size);
  }
  return buffers_.emplace(address.value(), Buffer{size, std::move(work)}).first->first;
}

KernelWork ParentGrid::takeBuffer(DevicePtr address) {
  const std::lock_guard lock(mutex_);
  auto entry = buffers_.extract(address);
  require(!entry.empty());
  Buffer& buffer = entry.mapped();
  const std::byte* bytes = device_.memory().findAllocation(address).value().hostAt(address);
  buffer.work.parameters.assign(bytes, bytes + buffer.size);
  bufferRoom_.give(address, buffer.size);
  return std::move(buffer.work);
}

Status ParentGrid::lastError(const GridIndex& thread, bool clear) {
  const std::lock_guard lock(mutex_);
  const auto found = lastErrors_.find(thread);
  if (found == lastErrors_.end()) return Status::Success;
  return clear ? lastErrors_.extract(found).mapped() : found->second;
}

void ParentGrid::setLastError(const GridIndex& thread, Status status) {
  const std::lock_guard lock(mutex_);
  lastErrors_[thread] = status;
}

}  // namespace margay::runtime
