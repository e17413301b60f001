#include "runtime/device.h"

#include <algorithm>

#include "runtime/graph/graph_exec.h"
#include "runtime/host/isolation.h"
#include "runtime/schedule/seeded_worker.h"
#include "runtime/system.h"

namespace margay::runtime {

Device::Device(System& system, u32 ordinal)
    : system_(system),
      specification_(system.options(), system.variables().visibleDevices.at(ordinal)),
      memory_(system.space(), system.budget(), ordinal),
      services_(memory_),
      graphMemory_(memory_),
      imports_(memory_),
      childGrids_(memory_) {
  resetLimits();
}

IsaChoice Device::isaChoice() const { return system_.options().isa; }
bool Device::launchesBlock() const { return system_.variables().launchBlocking; }
Workers& Device::workers() { return system_.workers(); }
FiberPool& Device::fibers() { return system_.fibers(); }
Statistics& Device::statistics() { return system_.statistics(); }

void Device::enablePeerAccess(Device& peer) {
  require(peer.ordinal() != ordinal(), Status::PeerAccessUnsupported);
  const std::lock_guard lock(peersMutex_);
  require(peers_.insert(&peer).second, Status::PeerAccessAlreadyEnabled);
  peer.memory().access()->set(ordinal(), Permission::ReadWrite);
}

void Device::disablePeerAccess(Device& peer) {
  drain();
  require(dropPeer(peer), Status::PeerAccessNotEnabled);
}

bool Device::dropPeer(Device& peer) {
  const std::lock_guard lock(peersMutex_);
  if (peers_.erase(&peer) == 0) return false;
  peer.memory().access()->set(ordinal(), Permission::None);
  return true;
}

void Device::resetLimits() {
  std::ranges::copy(kDefaultLimits, limits_.begin());
  if (const std::optional<u32> percentage = system_.variables().persistingL2Percentage) {
    setLimit(Limit::PersistingL2CacheSize,
             u64{specification_[Attribute::L2CacheSize]} * *percentage / 100);
  }
}

u64 Device::limit(Limit limit) {
  const auto index = static_cast<size_t>(limit);
  require(index < limits_.size(), Status::UnsupportedLimit);
  return limits_[index];
}

void Device::setLimit(Limit limit, u64 value) {
  const auto index = static_cast<size_t>(limit);
  require(index < limits_.size(), Status::UnsupportedLimit);
  switch (limit) {
    case Limit::StackSize:
      require(value <= kMaxStackBytes);
      value = alignUp<u64>(value, 16);
      break;
    case Limit::MallocHeapSize: services_.heap().setCapacity(value); break;
    case Limit::MaxL2FetchGranularity: require(value <= 128); break;
    case Limit::PersistingL2CacheSize:
      value = std::min<u64>(value, specification_[Attribute::MaxPersistingL2CacheSize]);
      break;
    default: break;
  }
  limits_[index] = value;
}

std::shared_ptr<LoadedModule> Device::findLoaded(const Binary& binary) {
  const std::lock_guard lock(modulesMutex_);
  const auto found = modules_.find(&binary);
  return found != modules_.end() ? found->second : nullptr;
}

std::shared_ptr<LoadedModule> Device::load(const std::shared_ptr<Binary>& binary) {
  if (auto module = findLoaded(*binary)) return module;
  binary->module();
  const std::lock_guard loading(system_.loadMutex());
  if (auto module = findLoaded(*binary)) return module;
  std::shared_ptr<LoadedModule> sibling;
  for (Device* context : system_.contexts()) {
    if (!sibling) sibling = context->findLoaded(*binary);
  }
  auto module = std::make_shared<LoadedModule>(binary, memory_, system_.options(), statistics(),
                                               sibling.get());
  const std::lock_guard lock(modulesMutex_);
  modules_.emplace(binary.get(), module);
  return module;
}

void Device::unload(const Binary& binary) {
  const std::lock_guard lock(modulesMutex_);
  modules_.erase(&binary);
}

void Device::unloadAll() {
  const std::lock_guard lock(modulesMutex_);
  modules_.clear();
}

void Device::check() const {
  const Status status = stickyError_.noticed();
  require(status == Status::Success, status);
}

void Device::synchronize() {
  system_.captures().forbid(*this);
  synchronize(timeline_.pending());
}

void Device::synchronize(const Stream& stream) {
  system_.captures().forbid({*this, stream});
  system_.captures().forbidUnsafeCall();
  synchronize(timeline_.pending(stream));
}

void Device::synchronize(const std::vector<Ticket>& tickets) {
  for (const Ticket& ticket : tickets) Timeline::synchronize(ticket);
  services_.flushOutput();
  system_.pools().releaseExcess();
  stickyError_.notice();
  check();
}

bool Device::query(const std::vector<Ticket>& tickets) {
  const auto finished = [&] { return std::ranges::all_of(tickets, &Operation::finished); };
  if (SeededWorker* seeded = workers().seeded(); seeded != nullptr && !finished())
    seeded->answerQuery();
  if (!finished()) return false;
  synchronize(tickets);
  return true;
}

Action Device::hostAction(std::function<void(Status)> function) {
  auto call = [this, function = std::move(function)] {
    {
      const Isolation isolation;
      services_.flushOutput();
    }
    function(stickyError_.raised());
    Isolation::publish();
  };
  return [this, call = std::move(call)](Completion completion) {
    if (const auto trail = completion.trail()) trail->reachesHost();
    if (SeededWorker* seeded = workers().seeded())
      return seeded->addHostFunction(system_.callbacks(), call, std::move(completion));
    system_.callbacks().post(call, std::move(completion));
  };
}

void Device::drain() {
  for (const Ticket& ticket : timeline_.pending()) Timeline::synchronize(ticket);
}

void Device::reset() {
  drain();
  services_.flushOutput();
  system_.captures().forget(*this);
  system_.streams().forget(*this);
  system_.events().removeIf([this](const Event& event) { return &event.device() == this; });
  system_.graphExecs().removeIf([this](const GraphExec& exec) { return &exec.device() == this; });
  for (Device* other : system_.contexts()) {
    dropPeer(*other);
    other->dropPeer(*this);
  }
  unloadAll();
  imports_.clear();
  graphMemory_.clear();
  childGrids_.clear();
  services_.heap().reset();
  images().clear();
  memory_.releaseAll();
  resetLimits();
  preferences_.flags = 0;
  preferences_.cacheConfig = 0;
  stickyError_.clear();
  for (std::atomic<bool>& active : active_) active = false;
}

}  // namespace margay::runtime
