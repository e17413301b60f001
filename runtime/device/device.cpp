#include "runtime/device/device.h"

#include <algorithm>

#include "runtime/device/system.h"
#include "runtime/host/isolation.h"
#include "runtime/stream/seeded_worker.h"
#include "runtime/work/tracer.h"

namespace margay::runtime {

Device::Device(System& system, u32 ordinal)
    : system_(system),
      specification_(system.options(), system.variables().visibleDevices.at(ordinal)),
      memory_(system.space(), system.budget(), ordinal),
      services_(memory_, !system.options().seed),
      graphMemory_(memory_, specification_.totalMemory()),
      imports_(memory_),
      childGrids_(memory_),
      stickyError_(system.stickyErrorOf(ordinal)),
      limits_(specification_, services_, system.variables().persistingL2Percentage),
      timeline_(system.plugin()) {}

bool Device::launchesBlock() const { return system_.variables().launchBlocking; }
LoadOptions Device::loadOptions() const { return LoadOptions::of(system_.options()); }
Workers& Device::workers() { return system_.workers(); }

void Device::takeUp(Api api) {
  const bool wasIdle = !isActive();
  if (wasIdle) checkAvailable(api);
  const bool first = !active_.at(static_cast<size_t>(api)).exchange(true) && wasIdle;
  if (Tracer* tracer = first ? Tracer::active() : nullptr)
    tracer->contextChanges(Lifetime::Begins, *this);
}

void Device::enablePeerAccess(Device& peer) {
  require(peer.ordinal() != ordinal(), Status::PeerAccessUnsupported);
  const std::lock_guard lock(peersMutex_);
  require(peers_.insert(&peer).second, Status::PeerAccessAlreadyEnabled);
  peer.memory().permissions()->set(ordinal(), Permission::ReadWrite);
}

void Device::disablePeerAccess(Device& peer) {
  drain();
  require(dropPeer(peer), Status::PeerAccessNotEnabled);
}

bool Device::dropPeer(Device& peer) {
  const std::lock_guard lock(peersMutex_);
  if (peers_.erase(&peer) == 0) return false;
  peer.memory().permissions()->set(ordinal(), Permission::None);
  return true;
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
  auto module = std::make_shared<LoadedModule>(binary, memory_, system_.toolchain(), sibling.get());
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

void Device::checkAvailable(Api api) const {
  const Status status = stickyError_.noticed();
  require(status == Status::Success, api == Api::Runtime ? Status::DevicesUnavailable : status);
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

void Device::synchronize(const std::vector<WorkRef>& works) {
  const PrintfBuffer::Wait waiting(services_.output());
  for (const WorkRef& work : works) Timeline::synchronize(work);
  services_.output().flush();
  settle();
}

void Device::wait(const std::vector<WorkRef>& works) {
  for (const WorkRef& work : works) Timeline::synchronize(work);
  if (stickyError_.cancelled()) services_.output().flush();
  settle();
}

void Device::settle() {
  system_.pools().releaseExcess();
  stickyError_.notice();
  check();
}

bool Device::query(const std::vector<WorkRef>& works) {
  const auto finished = [&] { return std::ranges::all_of(works, &QueuedWork::finished); };
  if (SeededWorker* seeded = workers().seeded(); seeded != nullptr && !finished())
    seeded->answerQuery();
  if (!finished()) return false;
  wait(works);
  return true;
}

bool Device::query(const Stream& stream) {
  system_.captures().forbid({*this, stream});
  system_.captures().forbidUnsafeCall();
  // The legacy stream answers for the blocking ones too, but they do not answer for it.
  const std::vector<WorkRef> own = timeline_.pendingIn(stream);
  const bool answers = stream.isLegacy() || !std::ranges::all_of(own, &QueuedWork::finished);
  return query(answers ? timeline_.pending(stream) : own);
}

Starter Device::hostStarter(std::function<void(Status)> function) {
  auto call = [this, function = std::move(function)] {
    {
      const Isolation isolation;
      services_.output().tryFlush();
    }
    function(stickyError_.raised());
    Isolation::publish();
  };
  return [this, call = std::move(call)](Completion completion) {
    if (const QueuedWork* work = completion.work()) work->reachesHost();
    if (SeededWorker* seeded = workers().seeded())
      return seeded->addHostFunction(system_.callbacks(), call, std::move(completion));
    system_.callbacks().post(call, std::move(completion));
  };
}

void Device::drain() {
  for (const WorkRef& work : timeline_.pending()) Timeline::synchronize(work);
}

void Device::reset() {
  if (Tracer* tracer = isActive() ? Tracer::active() : nullptr)
    tracer->contextChanges(Lifetime::Ends, *this);
  drain();
  services_.output().flush();
  system_.captures().forget(*this);
  system_.streams().forget(*this);
  system_.events().removeIf([this](const Event& event) { return &event.device() == this; });
  system_.graphExecs().removeIf(
      [this](const LaunchableGraph& exec) { return &exec.device() == this; });
  for (Device* other : system_.contexts()) {
    dropPeer(*other);
    other->dropPeer(*this);
  }
  unloadAll();
  imports_.clear();
  graphMemory_.clear();
  childGrids_.clear();
  services_.heap().reset();
  services_.output().reset();
  textures().clear();
  memory_.releaseAll();
  limits_.reset();
  preferences_.flags = 0;
  preferences_.cacheConfig = 0;
  stickyError_.notice();
  if (stickyError_.cancelled() && !stickyError_.isFault()) {
    for (Device* other : system_.contexts()) {
      if (other->ordinal() == ordinal()) other->drain();
    }
    stickyError_.clear();
  }
  id_ = newHandle();
  for (std::atomic<bool>& active : active_) active = false;
}

}  // namespace margay::runtime
