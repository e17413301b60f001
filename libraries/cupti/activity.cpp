#include "libraries/cupti/activity.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <chrono>

#include "libraries/cupti/buffers.h"
#include "libraries/cupti/call_ids.h"
#include "libraries/cupti/calls.h"
#include "libraries/cupti/external_ids.h"
#include "libraries/cupti/tracer.h"
#include "libraries/cupti/work_records.h"

namespace margay::libraries::cupti {
namespace {

using Clock = u64 (*)();
/// Numbered as CUpti_ActivityThreadIdType.
enum class ThreadId : int { Pthread, System };

constinit std::atomic<u64> enabledKinds = 0;  ///< A bit for each but the kinds of calls.
constinit CallSet enabledCalls;
constinit std::atomic<Clock> ownClock = nullptr;
constinit std::atomic<ThreadId> threadId = ThreadId::Pthread;

u64 bitOf(Kind kind) { return u64{1} << static_cast<u32>(kind); }
bool isEnabled(Kind kind) { return (enabledKinds & bitOf(kind)) != 0; }

template <bool kEnable>
void enableKind(Kind kind) {
  // Tracing adds no work to the device's, so there is never an overhead to record.
  if (sizeOfRecord(kind) == 0 && kind != Kind::Overhead) {
    if (kEnable) refuse(fmt::format("activity records of kind {}", static_cast<u32>(kind)));
  } else if (kind == Kind::DriverCall || kind == Kind::RuntimeCall) {
    enabledCalls.setAll(kind == Kind::DriverCall ? TracedApi::Driver : TracedApi::Runtime, kEnable);
  } else if (kEnable) {
    enabledKinds |= bitOf(kind);
  } else {
    enabledKinds &= ~bitOf(kind);
  }
  updateTracer();
}

template <TracedApi kApi>
void enableCall(u32 id, u8 enable) {
  enabledCalls.set(kApi, id, enable != 0);
  updateTracer();
}

void registerCallbacks(LendBuffer lend, TakeBuffer take) {
  require(lend != nullptr && take != nullptr);
  setBufferCallbacks(lend, take);
}

void registerClock(Clock clock) {
  require(clock != nullptr);
  ownClock = clock;
}

void flushAll(u32 /*flags*/) { flushRecords(); }

void getNextRecord(std::byte* buffer, size_t used, std::byte** record) {
  require(buffer != nullptr && record != nullptr);
  const auto sizeAt = [&](std::byte* at) {
    require(at >= buffer && at + sizeof(Kind) <= buffer + used, Status::NoMoreRecords);
    const size_t size = sizeOfRecord(*reinterpret_cast<const Kind*>(at));
    require(size != 0 && at + size <= buffer + used);
    return size;
  };
  std::byte* next = *record != nullptr ? *record + sizeAt(*record) : buffer;
  sizeAt(next);
  *record = next;
}

void getNumDroppedRecords(u64 /*context*/, u32 /*stream*/, size_t* count) {
  deref(count) = takeDroppedCount();
}

/// They tune the buffers in which a GPU gathers records, and Margay has none.
void setAttribute(u32 attribute, const size_t* size, const void* value) {
  constexpr u32 kLastAttribute = 10;
  require(size != nullptr && value != nullptr && attribute <= kLastAttribute);
}

void setThreadIdType(ThreadId type) {
  require(isUpTo(type, ThreadId::System));
  threadId = type;
}

void getThreadIdType(ThreadId* type) { deref(type) = threadId; }

}  // namespace

u64 now() {
  if (const Clock clock = ownClock) {
    const InCallback callback;
    return clock();
  }
  const std::chrono::nanoseconds time = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<u64>(time.count());
}

bool recordsAnything() {
  return enabledKinds != 0 || enabledCalls.any(TracedApi::Driver) ||
         enabledCalls.any(TracedApi::Runtime);
}

bool recordsCall(const TracedCall& call) { return enabledCalls.has(call.api, call.id); }

bool recordsWork(TracedWork::Kind kind) {
  switch (kind) {
    case TracedWork::Kind::Kernel: return isEnabled(Kind::Kernel) || isEnabled(Kind::SerialKernel);
    case TracedWork::Kind::Copy: return isEnabled(Kind::Copy) || isEnabled(Kind::PeerCopy);
    default: return isEnabled(Kind::Fill);
  }
}

void recordExternalIds(u32 correlation) {
  if (!isEnabled(Kind::ExternalCorrelation)) return;
  forEachExternalId([&](u32 owner, u64 id) {
    const ExternalCorrelationRecord record{Kind::ExternalCorrelation, owner, id, correlation};
    addRecord(&record);
  });
}

void recordCall(const TracedCall& call) {
  const CallRecord record{
      .kind = call.api == TracedApi::Driver ? Kind::DriverCall : Kind::RuntimeCall,
      .id = call.id,
      .start = call.start,
      .end = now(),
      .process = static_cast<u32>(getpid()),
      .thread = threadId == ThreadId::System ? static_cast<u32>(gettid())
                                             : static_cast<u32>(pthread_self()),
      .correlation = call.correlation,
      .result = call.status};
  recordExternalIds(call.correlation);
  addRecord(&record);
}

void recordWork(const TracedWork& work, u64 start) {
  // Clients drop work that takes no time.
  const Interval time{start, std::max(now(), start + 1)};
  if (work.kind == TracedWork::Kind::Kernel) {
    recordKernel(isEnabled(Kind::SerialKernel) ? Kind::SerialKernel : Kind::Kernel, work, time);
  } else if (work.kind == TracedWork::Kind::Fill) {
    recordFill(work, time);
  } else if (directionOf(work) == Direction::PtoP && isEnabled(Kind::PeerCopy)) {
    recordPeerCopy(work, time);
  } else if (isEnabled(Kind::Copy) || !isEnabled(Kind::PeerCopy)) {
    recordCopy(work, time);
  }
}

void resetActivity() {
  enabledKinds = 0;
  for (const TracedApi api : {TracedApi::Driver, TracedApi::Runtime})
    enabledCalls.setAll(api, false);
  setBufferCallbacks(nullptr, nullptr);
  ownClock = nullptr;
  threadId = ThreadId::Pthread;
}

void addActivityCalls(Calls& calls) {
  calls.add<enableKind<true>>("cuptiActivityEnable");
  calls.add<enableKind<false>>("cuptiActivityDisable");
  calls.add<enableCall<TracedApi::Driver>>("cuptiActivityEnableDriverApi");
  calls.add<enableCall<TracedApi::Runtime>>("cuptiActivityEnableRuntimeApi");
  calls.add<registerCallbacks>("cuptiActivityRegisterCallbacks");
  calls.add<registerClock>("cuptiActivityRegisterTimestampCallback");
  calls.add<flushAll>("cuptiActivityFlushAll");
  calls.add<getNextRecord>("cuptiActivityGetNextRecord");
  calls.add<getNumDroppedRecords>("cuptiActivityGetNumDroppedRecords");
  calls.add<setAttribute>("cuptiActivitySetAttribute");
  calls.add<pushExternalId>("cuptiActivityPushExternalCorrelationId");
  calls.add<popExternalId>("cuptiActivityPopExternalCorrelationId");
  calls.add<setThreadIdType>("cuptiSetThreadIdType");
  calls.add<getThreadIdType>("cuptiGetThreadIdType");
}

}  // namespace margay::libraries::cupti
