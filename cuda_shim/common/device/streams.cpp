// Streams, events and host functions.
#include <algorithm>
#include "cuda_shim/common/call.h"
#include "runtime/ipc/shared_event.h"

namespace margay::cudart {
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

/// For a call whose body says whether something has finished. "Not ready" is no error, and so is
/// not recorded as the last one.
template <class Body>
Status poll(Body body) {
  bool ready = true;
  const Status status = api([&](Device& device) { ready = body(device); });
  return ready ? status : Status::NotReady;
}

void callOnHost(const DeviceStream& stream, std::function<void(Status)> function) {
  stream.device.timeline().submit(stream.stream, stream.device.hostStarter(std::move(function)));
}

}  // namespace

Status streamCreate(StreamHandle* stream) { return streamCreateWithPriority(stream, 0, 0); }

Status streamCreateWithFlags(StreamHandle* stream, u32 flags) {
  return streamCreateWithPriority(stream, flags, 0);
}

Status streamCreateWithPriority(StreamHandle* stream, u32 flags, int priority) {
  return api([&](Device& device) {
    require(stream != nullptr && (flags & ~kStreamNonBlocking) == 0);
    const Handle handle = device.system().streams().create(device, flags == 0, priority);
    *stream = StreamHandle{static_cast<u64>(handle)};
  });
}

Status streamDestroy(StreamHandle stream) {
  return api([&](Device& device) {
    device.system().captures().forget(device.system().streams().destroy(asHandle(stream)));
  });
}

Status streamSynchronize(StreamHandle stream) {
  return api([&](Device& device) {
    const DeviceStream found = streamOf(device, stream);
    found.device.synchronize(found.stream);
  });
}

Status streamQuery(StreamHandle stream) {
  return poll([&](Device& current) {
    const DeviceStream found = streamOf(current, stream);
    current.system().captures().forbid(found);
    current.system().captures().forbidUnsafeCall();
    // The legacy stream answers for the blocking ones too, but they do not answer for it.
    Device& device = found.device;
    const runtime::Timeline& timeline = device.timeline();
    const std::vector<WorkRef> own = timeline.pendingIn(found.stream);
    const bool answers =
        found.stream.isLegacy() || !std::ranges::all_of(own, &runtime::QueuedWork::finished);
    return device.query(answers ? timeline.pending(found.stream) : own);
  });
}

Status streamWaitEvent(StreamHandle stream, Handle event, u32 flags) {
  return api([&](Device& device) {
    require((flags & ~kEventExternal) == 0);
    eventOf(device, event)->makeWait(streamOf(device, stream), flags != 0);
  });
}

Status streamGetFlags(StreamHandle stream, u32* flags) {
  return api([&](Device& device) {
    deref(flags) = streamOf(device, stream).stream.blocking ? 0 : kStreamNonBlocking;
  });
}

Status streamGetPriority(StreamHandle stream, int* priority) {
  return api([&](Device& device) { deref(priority) = streamOf(device, stream).stream.priority; });
}

Status streamGetId(StreamHandle stream, u64* id) {
  return api([&](Device& device) { deref(id) = streamOf(device, stream).stream.id; });
}

Status streamGetDevice(StreamHandle stream, int* ordinal) {
  return api([&](Device& device) {
    deref(ordinal) = static_cast<int>(streamOf(device, stream).device.ordinal());
  });
}

Status streamAddCallback(StreamHandle stream, void (*callback)(StreamHandle, Status, void*),
                         void* data, u32 flags) {
  return api([&](Device& device) {
    require(callback != nullptr && flags == 0);
    const DeviceStream found = streamOf(device, stream);
    device.system().captures().forbid(found);
    callOnHost(found, [=](Status status) { callback(stream, status, data); });
  });
}

Status launchHostFunc(StreamHandle stream, void (*function)(void*), void* data) {
  return api([&](Device& device) {
    require(function != nullptr);
    const DeviceStream found = streamOf(device, stream);
    const runtime::HostWork work{function, data};
    if (!device.system().captures().add(found, work)) callOnHost(found, work);
  });
}

// The mode only says whether the thread that calls the function sleeps or spins until then.
Status launchHostFuncWithMode(StreamHandle stream, void (*function)(void*), void* data, u32 mode) {
  constexpr u32 kSpinWait = 1;
  return launchHostFunc(stream, mode <= kSpinWait ? function : nullptr, data);
}

Status eventCreate(Handle* event) { return eventCreateWithFlags(event, 0); }

Status eventCreateWithFlags(Handle* event, u32 flags) {
  return api([&](Device& device) {
    const bool timed = (flags & kEventDisableTiming) == 0;
    const bool shared = (flags & kEventInterprocess) != 0;
    require(event != nullptr &&
            (flags & ~(kEventBlockingSync | kEventDisableTiming | kEventInterprocess)) == 0 &&
            !(timed && shared));
    const auto created = std::make_shared<Event>(
        device, timed, shared ? std::make_shared<runtime::SharedEvent>() : nullptr);
    *event = device.system().events().add(created, created->handle());
  });
}

Status eventDestroy(Handle event) {
  return api([&](Device& device) { device.system().events().remove(event); });
}

Status eventRecord(Handle event, StreamHandle stream) {
  return eventRecordWithFlags(event, stream, 0);
}

Status eventRecordWithFlags(Handle event, StreamHandle stream, u32 flags) {
  return api([&](Device& device) {
    require((flags & ~kEventExternal) == 0);
    eventOf(device, event)->record(streamOf(device, stream), flags != 0);
  });
}

Status eventQuery(Handle event) {
  return poll([&](Device& device) {
    const auto found = eventOf(device, event);
    return found->device().query(recordingsOf(*found));
  });
}

Status eventSynchronize(Handle event) {
  return api([&](Device& device) {
    const auto found = eventOf(device, event);
    found->device().synchronize(recordingsOf(*found));
  });
}

Status eventElapsedTime(float* milliseconds, Handle start, Handle end) {
  return poll([&](Device& device) {
    require(milliseconds != nullptr);
    const auto earlier = eventOf(device, start), later = eventOf(device, end);
    const WorkRef first = earlier->hostRecording(), second = later->hostRecording();
    require(first && second && earlier->timed() && later->timed() &&
                earlier->device().ordinal() == later->device().ordinal(),
            Status::InvalidResourceHandle);
    if (!later->device().query({first, second})) return false;
    const std::chrono::duration<float, std::milli> time =
        second->finishTime() - first->finishTime();
    *milliseconds = time.count();
    return true;
  });
}

}  // namespace margay::cudart
