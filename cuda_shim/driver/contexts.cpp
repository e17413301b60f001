#include "cuda_shim/driver/contexts.h"

#include <pthread.h>

#include <bit>

#include "cuda_shim/common/code/handles.h"

namespace margay::driver {
namespace {

/// The version that cuCtxCreate_v2 came with.
constexpr u32 kApiVersion = 3020;
constexpr size_t kMaxStackDepth = 65536;

struct Context {
  Device& device;
  const bool primary;
  const Handle handle = runtime::newHandle();
  std::atomic<bool> destroyed = false;
  u64 references = 0;
};
using ContextPtr = std::shared_ptr<Context>;

/// A destroyed context's Device is used again, so a thread keeps the Context itself.
using Stack = std::vector<ContextPtr>;

/// A thread_local would be gone before the program's exit handlers and some of its own
/// thread_locals, which use contexts. A key's destructor runs after those, and never at exit.
Stack& threadStack() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    const auto destroy = [](void* stack) {
      const runtime::Isolation isolation;
      delete static_cast<Stack*>(stack);
    };
    require(pthread_key_create(&made, destroy) == 0, Status::OperatingSystem);
    return made;
  }();
  if (pthread_getspecific(key) == nullptr)
    require(pthread_setspecific(key, new Stack) == 0, Status::MemoryAllocation);
  return *static_cast<Stack*>(pthread_getspecific(key));
}

struct Registry {
  std::recursive_mutex mutex;
  std::unordered_map<Handle, ContextPtr> byHandle;
  std::unordered_map<const Device*, ContextPtr> byDevice;

  ContextPtr add(Device& device, bool primary) {
    const std::lock_guard lock(mutex);
    const ContextPtr context(new Context{device, primary});
    return byHandle[context->handle] = byDevice[&device] = context;
  }

  ContextPtr of(Device& device) {
    const std::lock_guard lock(mutex);
    const auto found = byDevice.find(&device);
    return found != byDevice.end() ? found->second : add(device, true);
  }

  ContextPtr at(Handle handle) {
    const std::lock_guard lock(mutex);
    const auto found = byHandle.find(handle);
    require(found != byHandle.end(), Status::DeviceUninitialized);
    return found->second;
  }
};

/// Never destroyed, since programs release contexts from their own destructors.
Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

/// Null if there is none. The runtime API replaces the top of the stack with a primary context.
Context* current() {
  Device* chosen = runtime::chosenDevice();
  if (chosen == nullptr) return nullptr;
  Stack& stack = threadStack();
  if (stack.empty()) stack.push_back(registry().of(*chosen));
  if (&stack.back()->device != chosen) stack.back() = registry().of(*chosen);
  return stack.back().get();
}

void push(ContextPtr context) {
  current();
  Stack& stack = threadStack();
  require(stack.size() < kMaxStackDepth, Status::MemoryAllocation);
  stack.push_back(std::move(context));
  runtime::chooseDevice(&stack.back()->device);
}

void pop() {
  Stack& stack = threadStack();
  if (current() != nullptr) stack.pop_back();
  runtime::chooseDevice(stack.empty() ? nullptr : &stack.back()->device);
}

Status stateOf(const Context* context) {
  if (context == nullptr) return Status::DeviceUninitialized;
  return context->destroyed || !context->device.isActive() ? Status::ContextIsDestroyed
                                                           : Status::Success;
}

void checkFlags(u32 flags) {
  require((flags & ~cudart::kDeviceMask) == 0 &&
          std::popcount(flags & cudart::kDeviceScheduleMask) <= 1);
}

void forbidInHostFunction() {
  require(!runtime::CallbackThread::isCurrent(), Status::NotPermitted);
}

void destroy(const ContextPtr& context) {
  forbidInHostFunction();
  require(!context->primary && !context->destroyed.exchange(true), Status::DeviceUninitialized);
  if (current() == context.get()) pop();
  {
    const std::lock_guard lock(registry().mutex);
    registry().byHandle.erase(context->handle);
  }
  cudart::forgetModulesOf(context->device);
  context->device.system().destroyContext(context->device);
}

template <class Body>
Status withPrimary(int ordinal, Body body) {
  return guarded([&] {
    const std::lock_guard lock(registry().mutex);
    body(*registry().of(deviceAt(ordinal)));
  });
}

void reset(Device& primary) {
  const ContextScope scope(primary);
  check(cudart::deviceReset());
}

}  // namespace

Device& contextOf(Handle context) {
  const ContextPtr named = context != Handle::Null ? registry().at(context) : nullptr;
  const Context* found = named ? named.get() : current();
  check(stateOf(found));
  return found->device;
}

Handle handleOf(Device& context) { return registry().of(context)->handle; }

Device& contextOf(StreamHandle stream) {
  return cudart::streamOf(runtime::currentDevice(), stream).device;
}

Status checkCurrentContext() noexcept {
  Status state = Status::Success;
  const Status failure = guarded([&] { state = stateOf(current()); });
  return failure != Status::Success ? failure : state;
}

Status ctxCreate(Handle* context, u32 flags, int ordinal) {
  return guarded([&] {
    require(context != nullptr);
    checkFlags(flags);
    Device& device = runtime::processSystem().createContext(ordinal);
    device.preferences().flags = flags;
    device.activate(runtime::Api::Driver);
    const ContextPtr made = registry().add(device, false);
    push(made);
    *context = made->handle;
  });
}

Status ctxCreateWithAffinity(Handle* context, const void* /*affinity*/, int count, u32 flags,
                             int ordinal) {
  return count != 0 ? Status::UnsupportedExecAffinity : ctxCreate(context, flags, ordinal);
}

Status ctxCreateWithParams(Handle* context, const ContextParams* params, u32 flags, int ordinal) {
  if (params == nullptr) return ctxCreate(context, flags, ordinal);
  if (params->cigParams != nullptr)
    return guarded([] { runtime::refuse("a context shared with graphics"); });
  const int count = params->execAffinityParams != nullptr ? params->numExecAffinityParams : 0;
  return ctxCreateWithAffinity(context, params->execAffinityParams, count, flags, ordinal);
}

Status ctxDestroy(Handle context) {
  return guarded([&] {
    require(context != Handle::Null);
    if (current() != nullptr && current()->handle == context && current()->destroyed)
      throw runtime::Error(Status::ContextIsDestroyed);
    destroy(registry().at(context));
  });
}

Status ctxAttach(Handle* context, u32 flags) {
  return guarded([&] {
    require(flags == 0);
    const std::lock_guard lock(registry().mutex);
    deref(context) = current()->handle;
    ++current()->references;
  });
}

Status ctxDetach(Handle context) {
  return guarded([&] {
    const ContextPtr found = registry().at(context);
    std::unique_lock lock(registry().mutex);
    if (found->references != 0) return void(--found->references);
    lock.unlock();
    destroy(found);
  });
}

Status ctxPushCurrent(Handle context) {
  return guarded([&] {
    require(context != Handle::Null);
    push(registry().at(context));
  });
}

Status ctxPopCurrent(Handle* context) {
  return guarded([&] {
    const Context* top = current();
    if (top == nullptr) throw runtime::Error(Status::DeviceUninitialized);
    if (context != nullptr) *context = top->handle;
    pop();
  });
}

Status ctxSetCurrent(Handle context) {
  return guarded([&] {
    ContextPtr found = context != Handle::Null ? registry().at(context) : nullptr;
    pop();
    if (found) push(std::move(found));
  });
}

Status ctxGetCurrent(Handle* context) {
  return guarded([&] {
    const Context* top = current();
    deref(context) = top != nullptr ? top->handle : Handle::Null;
  });
}

Status ctxGetDevice(int* ordinal) { return ctxGetDeviceOf(ordinal, Handle::Null); }

Status ctxGetDeviceOf(int* ordinal, Handle context) {
  return guarded([&] {
    // A primary context still knows its device after its last release.
    const bool primary = context == Handle::Null && current() != nullptr && current()->primary;
    const Device& device = primary ? current()->device : contextOf(context);
    deref(ordinal) = static_cast<int>(device.ordinal());
  });
}

Status ctxGetId(Handle context, u64* id) {
  return guarded([&] { deref(id) = contextOf(context).id(); });
}

Status ctxGetApiVersion(Handle context, u32* version) {
  return guarded([&] {
    contextOf(context);
    deref(version) = kApiVersion;
  });
}

Status ctxGetFlags(u32* flags) {
  return guarded([&] {
    const u32 chosen = contextOf(Handle::Null).preferences().flags;
    deref(flags) = current()->primary ? chosen | cudart::kDeviceMapHost : chosen;
  });
}

Status ctxSetFlags(u32 flags) {
  return guarded([&] {
    checkFlags(flags);
    contextOf(Handle::Null).preferences().flags = flags;
  });
}

Status ctxSynchronizeOf(Handle context) {
  return guarded([&] {
    const ContextScope scope(contextOf(context));
    check(cudart::deviceSynchronize());
  });
}

Status ctxEnablePeerAccess(Handle peer, u32 flags) {
  return api([&](Device& device) {
    require(flags == 0);
    device.enablePeerAccess(registry().at(peer)->device);
  });
}

Status ctxDisablePeerAccess(Handle peer) {
  return api([&](Device& device) { device.disablePeerAccess(registry().at(peer)->device); });
}

Status primaryCtxRetain(Handle* context, int ordinal) {
  return withPrimary(ordinal, [&](Context& primary) {
    deref(context) = primary.handle;
    primary.device.activate(runtime::Api::Driver);
    ++primary.references;
  });
}

// Once the runtime API has used the context, it holds a reference of its own.
Status primaryCtxRelease(int ordinal) {
  return withPrimary(ordinal, [](Context& primary) {
    forbidInHostFunction();
    require(primary.references != 0, Status::DeviceUninitialized);
    if (--primary.references == 0 && !primary.device.isActive(runtime::Api::Runtime))
      reset(primary.device);
  });
}

Status primaryCtxReset(int ordinal) {
  return withPrimary(ordinal, [](Context& primary) { reset(primary.device); });
}

Status primaryCtxGetState(int ordinal, u32* flags, int* active) {
  return withPrimary(ordinal, [&](Context& primary) {
    deref(flags) = primary.device.preferences().flags;
    deref(active) = primary.device.isActive() ? 1 : 0;
  });
}

Status primaryCtxSetFlags(int ordinal, u32 flags) {
  return withPrimary(ordinal, [&](Context& primary) {
    checkFlags(flags);
    require((flags & cudart::kDeviceMapHost) == 0);
    primary.device.preferences().flags = flags;
  });
}

}  // namespace margay::driver
