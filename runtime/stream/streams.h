// The streams that programs name by handles, the default ones included.
#pragma once

#include <map>

#include "runtime/base/handles.h"
#include "runtime/stream/timeline.h"

namespace margay::runtime {

class Device;

/// A stream with the device that it is on.
struct DeviceStream {
  using Key = std::pair<const Device*, u64>;

  Device& device;
  Stream stream;

  Key key() const { return {&device, stream.id}; }
};

/// Attributes that programs can set and read back and that change nothing else, by their numbers.
using Hints = std::map<int, std::array<std::byte, 64>>;

/// Any thread may call any member. An unknown handle throws Status::InvalidResourceHandle.
class Streams {
 public:
  /// As in both APIs. Handle::Null also names the legacy stream.
  static constexpr Handle kLegacy{1};
  static constexpr Handle kPerThread{2};

  Handle create(Device& device, bool blocking, int priority);
  /// Returns what it was. Its work goes on.
  DeviceStream destroy(Handle handle);
  /// The default streams are those of `current`.
  DeviceStream find(Device& current, Handle handle) const;

  /// Does nothing to a default stream.
  void setPriority(Handle handle, int priority);
  Hints hints(const DeviceStream& stream) const;
  /// Keeps those that `changes` does not name.
  void setHints(const DeviceStream& stream, const Hints& changes);

  void forget(const Device& device);

 private:
  mutable std::mutex mutex_;
  std::unordered_map<Handle, DeviceStream> streams_;
  std::map<DeviceStream::Key, Hints> hints_;
};

}  // namespace margay::runtime
