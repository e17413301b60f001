#include "runtime/stream/streams.h"

#include <optional>

namespace margay::runtime {

Handle Streams::create(Device& device, bool blocking, int priority) {
  const Handle handle = newHandle();
  const std::lock_guard lock(mutex_);
  streams_.emplace(handle, DeviceStream{device, Stream::create(blocking, priority)});
  return handle;
}

DeviceStream Streams::destroy(Handle handle) {
  const std::lock_guard lock(mutex_);
  const auto node = streams_.extract(handle);
  require(!node.empty(), Status::InvalidResourceHandle);
  hints_.erase(node.mapped().key());
  return node.mapped();
}

DeviceStream Streams::find(Device& current, Handle handle) const {
  if (handle == Handle::Null || handle == kLegacy) return {current, {}};
  if (handle == kPerThread) {
    // Each device has a timeline of its own, so one number serves on all of them.
    static constinit thread_local std::optional<Stream> own;
    if (!own) own = Stream::create(true);
    return {current, *own};
  }
  const std::lock_guard lock(mutex_);
  const auto found = streams_.find(handle);
  require(found != streams_.end(), Status::InvalidResourceHandle);
  return found->second;
}

void Streams::setPriority(Handle handle, int priority) {
  const std::lock_guard lock(mutex_);
  if (const auto found = streams_.find(handle); found != streams_.end())
    found->second.stream.priority = Stream::clampPriority(priority);
}

Hints Streams::hints(const DeviceStream& stream) const {
  const std::lock_guard lock(mutex_);
  const auto found = hints_.find(stream.key());
  return found != hints_.end() ? found->second : Hints{};
}

void Streams::setHints(const DeviceStream& stream, const Hints& changes) {
  const std::lock_guard lock(mutex_);
  for (const auto& [attribute, value] : changes) hints_[stream.key()][attribute] = value;
}

void Streams::forget(const Device& device) {
  const std::lock_guard lock(mutex_);
  std::erase_if(streams_, [&](const auto& entry) { return &entry.second.device == &device; });
  std::erase_if(hints_, [&](const auto& entry) { return entry.first.first == &device; });
}

}  // namespace margay::runtime
