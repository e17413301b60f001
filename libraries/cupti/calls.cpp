#include "libraries/cupti/calls.h"

#include "libraries/cupti/activity.h"
#include "libraries/cupti/callbacks.h"
#include "libraries/cupti/tracer.h"

namespace margay::libraries::cupti {
namespace {

template <u32 kVersion>
void getVersion(u32* version) {
  deref(version) = kVersion;
}

/// Null for a result that Margay never gives.
const char* nameOf(int result) {
  switch (result) {
    case 0: return "CUPTI_SUCCESS";
    case 1: return "CUPTI_ERROR_INVALID_PARAMETER";
    case 3: return "CUPTI_ERROR_INVALID_CONTEXT";
    case 8: return "CUPTI_ERROR_OUT_OF_MEMORY";
    case 12: return "CUPTI_ERROR_MAX_LIMIT_REACHED";
    case 15: return "CUPTI_ERROR_NOT_INITIALIZED";
    case 18: return "CUPTI_ERROR_QUEUE_EMPTY";
    case 20: return "CUPTI_ERROR_INVALID_STREAM";
    case 27: return "CUPTI_ERROR_NOT_SUPPORTED";
    case 39: return "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
    case 999: return "CUPTI_ERROR_UNKNOWN";
    default: return nullptr;
  }
}

void getResultString(int result, const char** text) {
  const char* name = nameOf(result);
  deref(text) = name != nullptr ? name : "<unknown>";
  require(name != nullptr);
}

TracedContext contextOf(u64 handle) {
  const TracedContext context = host().tracing().findContext(handle);
  require(context.handle != 0, Status::InvalidContext);
  return context;
}

void getContextId(u64 context, u32* id) { deref(id) = contextOf(context).id; }
void getDeviceId(u64 context, u32* id) { deref(id) = contextOf(context).device; }

void getStreamIdEx(u64 context, u64 stream, u8 perThread, u32* id) {
  constexpr u64 kPerThread = 2;
  const u32 found = host().tracing().findStream(
      contextOf(context).handle, stream == 0 && perThread != 0 ? kPerThread : stream);
  require(found != 0, Status::InvalidStream);
  deref(id) = found;
}

void getStreamId(u64 context, u64 stream, u32* id) { getStreamIdEx(context, stream, 0, id); }

void getTimestamp(u64* time) { deref(time) = now(); }

void finalize() {
  resetCallbacks();
  resetActivity();
  updateTracer();
}

}  // namespace

void addCalls(Calls& calls) {
  if (calls.cudaMajor() == 12) {
    calls.add<getVersion<28>>("cuptiGetVersion");
  } else {
    calls.add<getVersion<130001>>("cuptiGetVersion");
  }
  calls.add<getResultString>("cuptiGetResultString");
  calls.add<getResultString>("cuptiGetErrorMessage");
  calls.add<getContextId>("cuptiGetContextId");
  calls.add<getDeviceId>("cuptiGetDeviceId");
  calls.add<getStreamId>("cuptiGetStreamId");
  calls.add<getStreamIdEx>("cuptiGetStreamIdEx");
  calls.add<getTimestamp>("cuptiGetTimestamp");
  calls.add<finalize>("cuptiFinalize");
  addActivityCalls(calls);
  addCallbackCalls(calls);
}

}  // namespace margay::libraries::cupti
