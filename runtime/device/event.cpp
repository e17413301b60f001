#include "runtime/device/event.h"

#include "runtime/device/enqueue.h"
#include "runtime/ipc/shared_event.h"
#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

/// Only a capture has a use for the flag.
[[noreturn]] Starter refuseExternal() { throw Error(Status::IllegalState); }
Starter nothing() { return {}; }

}  // namespace

void Event::record(const DeviceStream& stream, bool external) {
  require(stream.device.ordinal() == device_.ordinal(), Status::InvalidResourceHandle);
  if (external) {
    enqueue(stream, RecordWork{shared_from_this()}, refuseExternal);
  } else if (std::optional<CapturePoint> point = device_.system().captures().pointOf(stream)) {
    const std::lock_guard lock(mutex_);
    captured_ = std::move(point);
  } else {
    recordAt(enqueue(stream, Uncapturable{}, nothing));
  }
}

void Event::makeWait(const DeviceStream& stream, bool external) {
  if (external) {
    enqueue(stream, WaitWork{shared_from_this()}, refuseExternal);
  } else if (const std::optional<CapturePoint> point = capturePoint()) {
    device_.system().captures().join(stream, *point);
  } else if (const WorkRef latest = recording()) {
    enqueue(stream, Uncapturable{Status::StreamCaptureIsolation}, nothing, latest);
  }
}

void Event::recordAt(const WorkRef& work) {
  const std::lock_guard lock(mutex_);
  captured_.reset();
  latest_ = work;
  if (!shared_) return;
  sharedRecording_ = shared_->begin();
  latest_ = device_.timeline().after({&work, 1}, [shared = shared_, recording = sharedRecording_](
                                                     Completion) { shared->complete(recording); });
}

WorkRef Event::recording() {
  const std::lock_guard lock(mutex_);
  if (shared_ && shared_->latest() != sharedRecording_) {
    sharedRecording_ = shared_->latest();
    System& system = device_.system();
    latest_ =
        device_.timeline().after({}, pollStarter(system.workers(), system.exiting(),
                                                 [shared = shared_, recording = sharedRecording_] {
                                                   return shared->isOver(recording);
                                                 }));
  }
  return latest_;
}

WorkRef Event::hostRecording() {
  if (const std::optional<CapturePoint> point = capturePoint())
    device_.system().captures().refuseEvent(*point);
  return recording();
}

std::optional<CapturePoint> Event::capturePoint() const {
  const std::lock_guard lock(mutex_);
  return captured_;
}

}  // namespace margay::runtime
