// Streams, events and host functions.
#include <algorithm>

#include "cuda_shim/common/device/api.h"
#include "runtime/device/enqueue.h"
#include "runtime/ipc/shared_event.h"

namespace margay::shim {
namespace {

using runtime::Event;
using runtime::WorkRef;

std::shared_ptr<Event> eventOf(Device& device, Handle event) {
  return device.system().events().at(event);
}

/// An event that was never recorded counts as complete.
std::vector<WorkRef> recordingsOf(Event& event) {
  const WorkRef latest = event.hostRecording();
  event.device().system().captures().forbidUnsafeCall();
  return latest ? std::vector{latest} : std::vector<WorkRef>{};
}

/// "Not ready" is no error, and so is returned and not thrown.
Status readiness(bool ready) { return ready ? Status::Success : Status::NotReady; }

}  // namespace

void streamCreateWithFlags(Device& device, StreamHandle* stream, u32 flags) {
  streamCreateWithPriority(device, stream, flags, 0);
}

void streamCreateWithPriority(Device& device, StreamHandle* stream, u32 flags, int priority) {
  require(stream != nullptr && (flags & ~kStreamNonBlocking) == 0);
  const Handle handle = device.system().streams().create(device, flags == 0, priority);
  *stream = StreamHandle{static_cast<u64>(handle)};
  if (runtime::Tracer* tracer = runtime::Tracer::active())
    tracer->streamChanges(runtime::Lifetime::Begins, device, handle);
}

void streamDestroy(Device& device, StreamHandle stream) {
  if (runtime::Tracer* tracer =
          stream > StreamHandle::PerThread ? runtime::Tracer::active() : nullptr)
    tracer->streamChanges(runtime::Lifetime::Ends, streamOf(device, stream).device,
                          asHandle(stream));
  device.system().captures().forget(device.system().streams().destroy(asHandle(stream)));
}

void streamSynchronize(Device& device, StreamHandle stream) {
  const DeviceStream found = streamOf(device, stream);
  found.device.synchronize(found.stream);
}

Status streamQuery(Device& current, StreamHandle stream) {
  const DeviceStream found = streamOf(current, stream);
  return readiness(found.device.query(found.stream));
}

void streamWaitEvent(Device& device, StreamHandle stream, Handle event, u32 flags) {
  require((flags & ~kEventExternal) == 0);
  eventOf(device, event)->makeWait(streamOf(device, stream), flags != 0);
}

void streamGetFlags(Device& device, StreamHandle stream, u32* flags) {
  deref(flags) = streamOf(device, stream).stream.blocking ? 0 : kStreamNonBlocking;
}

void streamGetPriority(Device& device, StreamHandle stream, int* priority) {
  deref(priority) = streamOf(device, stream).stream.priority;
}

void streamGetId(Device& device, StreamHandle stream, u64* id) {
  deref(id) = streamOf(device, stream).stream.id;
}

void streamGetDevice(Device& device, StreamHandle stream, int* ordinal) {
  deref(ordinal) = static_cast<int>(streamOf(device, stream).device.ordinal());
}

void streamAddCallback(Device& device, StreamHandle stream,
                       void (*callback)(StreamHandle, Status, void*), void* data, u32 flags) {
  require(callback != nullptr && flags == 0);
  const DeviceStream found = streamOf(device, stream);
  const auto call = [=](Status status) { callback(stream, status, data); };
  enqueue(found, runtime::Uncapturable{}, [&] { return found.device.hostStarter(call); });
}

void launchHostFunc(Device& device, StreamHandle stream, void (*function)(void*), void* data) {
  require(function != nullptr);
  const DeviceStream found = streamOf(device, stream);
  const runtime::HostWork work{function, data};
  enqueue(found, work, [&] { return found.device.hostStarter(work); });
}

// The mode only says whether the thread that calls the function sleeps or spins until then.
void launchHostFuncWithMode(Device& device, StreamHandle stream, void (*function)(void*),
                            void* data, u32 mode) {
  constexpr u32 kSpinWait = 1;
  launchHostFunc(device, stream, mode <= kSpinWait ? function : nullptr, data);
}

void eventCreateWithFlags(Device& device, Handle* event, u32 flags) {
  const bool timed = (flags & kEventDisableTiming) == 0;
  const bool shared = (flags & kEventInterprocess) != 0;
  require(event != nullptr &&
          (flags & ~(kEventBlockingSync | kEventDisableTiming | kEventInterprocess)) == 0 &&
          !(timed && shared));
  const auto created = std::make_shared<Event>(
      device, timed, shared ? std::make_shared<runtime::SharedEvent>() : nullptr);
  *event = device.system().events().add(created, created->handle());
}

void eventDestroy(Device& device, Handle event) { device.system().events().remove(event); }

void eventRecord(Device& device, Handle event, StreamHandle stream) {
  eventRecordWithFlags(device, event, stream, 0);
}

void eventRecordWithFlags(Device& device, Handle event, StreamHandle stream, u32 flags) {
  require((flags & ~kEventExternal) == 0);
  eventOf(device, event)->record(streamOf(device, stream), flags != 0);
}

Status eventQuery(Device& device, Handle event) {
  const auto found = eventOf(device, event);
  return readiness(found->device().query(recordingsOf(*found)));
}

void eventSynchronize(Device& device, Handle event) {
  const auto found = eventOf(device, event);
  found->device().synchronize(recordingsOf(*found));
}

Status eventElapsedTime(Device& device, float* milliseconds, Handle start, Handle end) {
  require(milliseconds != nullptr);
  const auto earlier = eventOf(device, start), later = eventOf(device, end);
  const WorkRef first = earlier->hostRecording(), second = later->hostRecording();
  require(first && second && earlier->timed() && later->timed() &&
              earlier->device().ordinal() == later->device().ordinal(),
          Status::InvalidResourceHandle);
  if (!later->device().query({first, second})) return Status::NotReady;
  const std::chrono::duration<float, std::milli> time = second->finishTime() - first->finishTime();
  *milliseconds = time.count();
  return Status::Success;
}

}  // namespace margay::shim
