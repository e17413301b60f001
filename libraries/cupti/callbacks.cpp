#include "libraries/cupti/callbacks.h"

#include <fmt/core.h>

#include <mutex>

#include "libraries/cupti/buffers.h"
#include "libraries/cupti/call_ids.h"
#include "libraries/cupti/calls.h"
#include "libraries/cupti/tracer.h"

namespace margay::libraries::cupti {
namespace {

/// Numbered as CUpti_CallbackDomain.
enum class Domain : int { Driver = 1, Runtime, Resource, Synchronize, Nvtx, State };

using Callback = void (*)(void* user, Domain domain, u32 id, const void* data);

struct CallData {
  Moment moment;
  const char* name;
  const void* parameters;
  void* result;
  const char* kernel;
  u64 context;
  u32 contextId;
  u64* subscriberData;
  u32 correlation;
};

struct ResourceData {
  u64 context, stream;
  const void* descriptor;
};

struct Subscriber {
  Callback callback = nullptr;
  void* user = nullptr;
  u64 handle = 0;  ///< Of the latest, even when it has left.
};

constinit std::mutex mutex;
constinit Subscriber subscriber;
constinit CallSet enabledCalls;
constinit std::atomic<u32> enabledEvents = 0;  ///< A bit for each ResourceEvent.

void callSubscriber(Domain domain, u32 id, const void* data) {
  std::unique_lock lock(mutex);
  const Subscriber listening = subscriber;
  lock.unlock();
  const InCallback callback;
  if (listening.callback != nullptr) listening.callback(listening.user, domain, id, data);
}

/// Null unless the call is a launch. Its kernel comes first, or after a configuration.
const char* kernelOf(const TracedCall& call) {
  const std::string_view name = call.name;
  if (name.find("LaunchKernel") == name.npos && name.find("LaunchCooperativeKernel") == name.npos)
    return nullptr;
  const size_t place = name.find("KernelEx") != name.npos ? 1 : 0;
  const char* kernel = nullptr;
  host().tracing().nameKernel(static_cast<const void* const*>(call.parameters)[place],
                              [&](std::string_view found) { kernel = lastingName(found); });
  return kernel;
}

void checkSubscriber(u64 handle) {
  const std::lock_guard lock(mutex);
  require(subscriber.callback != nullptr && handle == subscriber.handle);
}

bool isApi(Domain domain) { return domain == Domain::Driver || domain == Domain::Runtime; }
bool isEvent(Domain domain, u32 id) {
  return domain == Domain::Resource && id != 0 &&
         id <= static_cast<u32>(ResourceEvent::StreamEnding);
}

void checkDomain(Domain domain) { require(domain >= Domain::Driver && domain <= Domain::State); }

void subscribe(u64* handle, Callback callback, void* user) {
  static constexpr Callback kIgnore = [](void*, Domain, u32, const void*) {};
  const std::lock_guard lock(mutex);
  require(handle != nullptr);
  require(subscriber.callback == nullptr, Status::SecondSubscriber);
  subscriber = {callback != nullptr ? callback : kIgnore, user, subscriber.handle + 1};
  *handle = subscriber.handle;
}

void unsubscribe(u64 handle) {
  checkSubscriber(handle);
  resetCallbacks();
  updateTracer();
}

void enableCallback(u32 enable, u64 handle, Domain domain, u32 id) {
  checkSubscriber(handle);
  checkDomain(domain);
  if (isApi(domain)) {
    enabledCalls.set(static_cast<TracedApi>(domain), id, enable != 0);
  } else if (isEvent(domain, id)) {
    enable != 0 ? enabledEvents |= 1U << id : enabledEvents &= ~(1U << id);
  } else if (enable != 0) {
    refuse(fmt::format("callback {} of domain {}", id, static_cast<int>(domain)));
  }
  updateTracer();
}

void enableDomain(u32 enable, u64 handle, Domain domain) {
  checkSubscriber(handle);
  checkDomain(domain);
  if (isApi(domain)) {
    enabledCalls.setAll(static_cast<TracedApi>(domain), enable != 0);
  } else if (enable != 0) {
    refuse(fmt::format("all the callbacks of domain {}", static_cast<int>(domain)));
  } else if (domain == Domain::Resource) {
    enabledEvents = 0;
  }
  updateTracer();
}

void getCallbackState(u32* enabled, u64 handle, Domain domain, u32 id) {
  checkSubscriber(handle);
  checkDomain(domain);
  const auto api = static_cast<TracedApi>(domain);
  require(!isApi(domain) || id < callNames(api).size());
  deref(enabled) = isApi(domain) ? enabledCalls.has(api, id)
                                 : isEvent(domain, id) && (enabledEvents >> id & 1) != 0;
}

void getCallbackName(Domain domain, u32 id, const char** name) {
  deref(name) = nullptr;
  const auto names = callNames(static_cast<TracedApi>(domain));
  require(isApi(domain) && id < names.size());
  *name = names[id];
}

}  // namespace

bool announcesAnything() {
  return enabledEvents != 0 || enabledCalls.any(TracedApi::Driver) ||
         enabledCalls.any(TracedApi::Runtime);
}

bool announce(TracedCall& call, Moment moment) {
  if (!enabledCalls.has(call.api, call.id)) return false;
  const TracedContext context = host().tracing().findContext(0);
  const CallData data{moment,          call.name,      call.parameters, call.result,
                      kernelOf(call),  context.handle, context.id,      &call.subscriberData,
                      call.correlation};
  callSubscriber(static_cast<Domain>(call.api), call.id, &data);
  return true;
}

void announce(ResourceEvent event, u64 context, u64 stream) {
  const ResourceData data{context, stream, nullptr};
  const auto id = static_cast<u32>(event);
  if ((enabledEvents >> id & 1) != 0) callSubscriber(Domain::Resource, id, &data);
}

void resetCallbacks() {
  for (const TracedApi api : {TracedApi::Driver, TracedApi::Runtime})
    enabledCalls.setAll(api, false);
  enabledEvents = 0;
  const std::lock_guard lock(mutex);
  subscriber.callback = nullptr;
}

void addCallbackCalls(Calls& calls) {
  calls.add<subscribe>("cuptiSubscribe");
  // Its last argument only names the subscriber.
  calls.add<subscribe>("cuptiSubscribe_v2");
  calls.add<unsubscribe>("cuptiUnsubscribe");
  calls.add<enableCallback>("cuptiEnableCallback");
  calls.add<enableDomain>("cuptiEnableDomain");
  calls.add<getCallbackState>("cuptiGetCallbackState");
  calls.add<getCallbackName>("cuptiGetCallbackName");
}

}  // namespace margay::libraries::cupti
