#include "runtime/device/event.h"

#include "runtime/device/system.h"
#include "runtime/ipc/shared_event.h"
#include "runtime/stream/worker_tasks.h"
#include "runtime/work/work.h"

namespace margay::runtime {

void Event::record(const DeviceStream& stream, bool external) {
  require(stream.device.ordinal() == device_.ordinal(), Status::InvalidResourceHandle);
  Captures& captures = device_.system().captures();
  if (external) {
    require(captures.add(stream, RecordWork{shared_from_this()}), Status::IllegalState);
  } else if (std::optional<CapturePoint> point = captures.pointOf(stream)) {
    const std::lock_guard lock(mutex_);
    captured_ = std::move(point);
  } else {
    recordAt(stream.device.timeline().submit(stream.stream, {}));
  }
}

void Event::makeWait(const DeviceStream& stream, bool external) {
  Captures& captures = device_.system().captures();
  if (external) {
    require(captures.add(stream, WaitWork{shared_from_this()}), Status::IllegalState);
  } else if (const std::optional<CapturePoint> point = capturePoint()) {
    captures.join(stream, *point);
  } else if (const WorkRef latest = recording()) {
    captures.forbid(stream, Status::StreamCaptureIsolation);
    stream.device.timeline().submit(stream.stream, {}, latest);
  }
}

void Event::recordAt(const WorkRef& work) {
  const std::lock_guard lock(mutex_);
  captured_.reset();
  latest_ = work;
  if (!shared_) return;
  sharedRecording_ = shared_->begin();
  latest_ = Timeline::after({&work, 1}, [shared = shared_, recording = sharedRecording_](
                                            Completion) { shared->complete(recording); });
}

WorkRef Event::recording() {
  const std::lock_guard lock(mutex_);
  if (shared_ && shared_->latest() != sharedRecording_) {
    sharedRecording_ = shared_->latest();
    System& system = device_.system();
    latest_ = Timeline::after({}, pollStarter(system.workers(), system.exiting(),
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
