#include "cuda_shim/driver/contexts.h"

#include <pthread.h>

#include "cuda_shim/common/code/handles.h"

namespace margay::shim::driver {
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

void destroy(const ContextPtr& context) {
  forbidInHostFunction();
  require(!context->primary && !context->destroyed.exchange(true), Status::DeviceUninitialized);
  if (current() == context.get()) pop();
  {
    const std::lock_guard lock(registry().mutex);
    registry().byHandle.erase(context->handle);
  }
  forgetModulesOf(context->device);
  context->device.system().destroyContext(context->device);
}

template <class Body>
void withPrimary(int ordinal, Body body) {
  const std::lock_guard lock(registry().mutex);
  body(*registry().of(deviceAt(ordinal)));
}

}  // namespace

Device& contextOf(Handle context) {
  const ContextPtr named = context != Handle::Null ? registry().at(context) : nullptr;
  const Context* found = named ? named.get() : current();
  const Status state = stateOf(found);
  require(state == Status::Success, state);
  return found->device;
}

Handle handleOf(Device& context) { return registry().of(context)->handle; }

Device& contextOf(StreamHandle stream) { return streamOf(runtime::currentDevice(), stream).device; }

Status checkCurrentContext() noexcept {
  return guard<Api>([] { return stateOf(current()); });
}

void ctxCreate(Handle* context, u32 flags, int ordinal) {
  require(context != nullptr);
  checkContextFlags(flags);
  Device& device = runtime::processSystem().createContext(ordinal);
  device.preferences().flags = flags;
  const ContextPtr made = registry().add(device, false);
  device.activate(runtime::Api::Driver);
  push(made);
  *context = made->handle;
}

void ctxCreateWithAffinity(Handle* context, const void* /*affinity*/, int count, u32 flags,
                           int ordinal) {
  require(count == 0, Status::UnsupportedExecAffinity);
  ctxCreate(context, flags, ordinal);
}

void ctxCreateWithParams(Handle* context, const ContextParams* params, u32 flags, int ordinal) {
  if (params == nullptr) return ctxCreate(context, flags, ordinal);
  if (params->cigParams != nullptr) runtime::refuse("a context shared with graphics");
  const int count = params->execAffinityParams != nullptr ? params->numExecAffinityParams : 0;
  ctxCreateWithAffinity(context, params->execAffinityParams, count, flags, ordinal);
}

void ctxDestroy(Handle context) {
  require(context != Handle::Null);
  if (current() != nullptr && current()->handle == context && current()->destroyed)
    throw runtime::Error(Status::ContextIsDestroyed);
  destroy(registry().at(context));
}

void ctxAttach(Handle* context, u32 flags) {
  require(flags == 0);
  const std::lock_guard lock(registry().mutex);
  deref(context) = current()->handle;
  ++current()->references;
}

void ctxDetach(Handle context) {
  const ContextPtr found = registry().at(context);
  std::unique_lock lock(registry().mutex);
  if (found->references != 0) return void(--found->references);
  lock.unlock();
  destroy(found);
}

void ctxPushCurrent(Handle context) {
  require(context != Handle::Null);
  push(registry().at(context));
}

void ctxPopCurrent(Handle* context) {
  const Context* top = current();
  if (top == nullptr) throw runtime::Error(Status::DeviceUninitialized);
  if (context != nullptr) *context = top->handle;
  pop();
}

void ctxSetCurrent(Handle context) {
  ContextPtr found = context != Handle::Null ? registry().at(context) : nullptr;
  pop();
  if (found) push(std::move(found));
}

void ctxGetCurrent(Handle* context) {
  const Context* top = current();
  deref(context) = top != nullptr ? top->handle : Handle::Null;
}

void ctxGetDevice(int* ordinal) { ctxGetDeviceOf(ordinal, Handle::Null); }

void ctxGetDeviceOf(int* ordinal, Handle context) {
  // A primary context still knows its device after its last release.
  const bool primary = context == Handle::Null && current() != nullptr && current()->primary;
  const Device& device = primary ? current()->device : contextOf(context);
  deref(ordinal) = static_cast<int>(device.ordinal());
}

void ctxGetId(Handle context, u64* id) { deref(id) = contextOf(context).id(); }

void ctxGetApiVersion(Handle context, u32* version) {
  contextOf(context);
  deref(version) = kApiVersion;
}

void ctxGetFlags(u32* flags) {
  const u32 chosen = contextOf(Handle::Null).preferences().flags;
  deref(flags) = current()->primary ? chosen | kDeviceMapHost : chosen;
}

void ctxSetFlags(u32 flags) { setContextFlags(contextOf(Handle::Null), flags); }

void ctxSynchronizeOf(Handle context) { usable(contextOf(context)).synchronize(); }

void ctxEnablePeerAccess(Device& device, Handle peer, u32 flags) {
  require(flags == 0);
  device.enablePeerAccess(registry().at(peer)->device);
}

void ctxDisablePeerAccess(Device& device, Handle peer) {
  device.disablePeerAccess(registry().at(peer)->device);
}

void primaryCtxRetain(Handle* context, int ordinal) {
  withPrimary(ordinal, [&](Context& primary) {
    deref(context) = primary.handle;
    primary.device.activate(runtime::Api::Driver);
    ++primary.references;
  });
}

// Once the runtime API has used the context, it holds a reference of its own.
void primaryCtxRelease(int ordinal) {
  withPrimary(ordinal, [](Context& primary) {
    forbidInHostFunction();
    require(primary.references != 0, Status::DeviceUninitialized);
    if (--primary.references == 0 && !primary.device.isActive(runtime::Api::Runtime))
      resetContext(primary.device);
  });
}

void primaryCtxReset(int ordinal) {
  withPrimary(ordinal, [](Context& primary) { resetContext(primary.device); });
}

void primaryCtxGetState(int ordinal, u32* flags, int* active) {
  withPrimary(ordinal, [&](Context& primary) {
    deref(flags) = primary.device.preferences().flags;
    deref(active) = primary.device.isActive() ? 1 : 0;
  });
}

void primaryCtxSetFlags(int ordinal, u32 flags) {
  withPrimary(ordinal, [&](Context& primary) {
    require((flags & kDeviceMapHost) == 0);
    setContextFlags(primary.device, flags);
  });
}

}  // namespace margay::shim::driver
