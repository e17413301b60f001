// A point in a stream that the host or another stream can wait for.
#pragma once

#include <optional>

#include "runtime/graph/capture.h"
#include "runtime/stream/streams.h"

namespace margay::runtime {

class SharedEvent;

/// Any thread may call any member. Members that fail throw Error.
class Event : public std::enable_shared_from_this<Event> {
 public:
  /// With `shared`, other processes can record it and wait for it.
  Event(Device& device, bool timed, std::shared_ptr<SharedEvent> shared = nullptr)
      : device_(device), timed_(timed), shared_(std::move(shared)) {}

  Handle handle() const { return handle_; }
  Device& device() const { return device_; }
  bool timed() const { return timed_; }
  const std::shared_ptr<SharedEvent>& shared() const { return shared_; }

  // In a capture, `external` makes a node of the call rather than an edge.
  void record(const DeviceStream& stream, bool external = false);
  void makeWait(const DeviceStream& stream, bool external = false);

  /// Makes the end of some work its latest recording.
  void recordAt(const WorkRef& work);
  /// The latest recording outside captures, or null if there has been none.
  WorkRef recording();
  /// The same, for the host to wait for. Throws Status::CapturedEvent if the latest was captured.
  WorkRef hostRecording();

 private:
  std::optional<CapturePoint> capturePoint() const;

  const Handle handle_ = newHandle();
  Device& device_;
  const bool timed_;
  const std::shared_ptr<SharedEvent> shared_;
  mutable std::mutex mutex_;
  WorkRef latest_;
  u64 sharedRecording_ = 0;  ///< The recording of `shared_` that `latest_` stands for.
  std::optional<CapturePoint> captured_;
};

}  // namespace margay::runtime
