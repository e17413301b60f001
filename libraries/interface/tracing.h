// What CUPTI is told of a program's calls and of their work, and what it may ask.
#pragma once

#include <string_view>

#include "emulator/base/scalars.h"
#include "libraries/interface/function_ref.h"

namespace margay::libraries {

/// Numbered as CUPTI's domains.
enum class TracedApi : int { Driver = 1, Runtime };

/// One call of either API, while it lasts.
struct TracedCall {
  TracedApi api;
  const char* name;
  const void* parameters;  ///< Laid out as a struct.
  void* result = nullptr;  ///< Set at its end.
  u32 status = 0;          ///< Likewise, if the result is one.

  // These are the tracer's own.
  TracedCall* outer = nullptr;
  u32 id = 0, correlation = 0;
  u64 start = 0, subscriberData = 0;
  bool announced = false;
};

struct TracedContext {
  u64 handle = 0;  ///< A CUcontext, or 0 for none.
  u32 id = 0, device = 0;
};

/// Numbered as CUpti_ActivityMemoryKind.
enum class TracedMemory : u8 { Pageable = 1, Pinned, Device, Array, Managed };

struct TracedWork {
  enum class Kind : u8 { Kernel, Copy, Fill };
  struct End {
    TracedMemory memory = TracedMemory::Pageable;
    TracedContext owner;
  };

  Kind kind = Kind::Kernel;
  TracedContext context;
  u32 stream = 0, correlation = 0, graph = 0;
  u64 node = 0;

  // A library's call counts as a kernel of one thread.
  const char* name = nullptr;
  Dim3 grid, block, cluster{0, 0, 0};
  u32 registers = 0, staticShared = 0, dynamicShared = 0, localBytes = 0;
  bool cooperative = false;

  End source, target;
  u64 bytes = 0;
  u32 value = 0;
  bool async = false;
};

/// Numbered as CUpti_CallbackIdResource.
enum class ResourceEvent : u32 { ContextCreated = 1, ContextEnding, StreamCreated, StreamEnding };

/// Any thread may call any member.
class Tracer {
 public:
  virtual void callBegins(TracedCall& call) noexcept = 0;
  virtual void callEnds(TracedCall& call) noexcept = 0;
  /// That of the call which this thread is in, or a new one.
  virtual u32 correlation() noexcept = 0;
  virtual bool records(TracedWork::Kind kind) const noexcept = 0;
  /// Adds what it knows from the thread's call, and gives the work a name that lasts.
  virtual void workQueued(TracedWork& work) noexcept = 0;
  virtual u64 now() const noexcept = 0;
  virtual void workEnds(const TracedWork& work, u64 start) noexcept = 0;
  virtual void resourceChanges(ResourceEvent event, u64 context, u64 stream) noexcept = 0;

 protected:
  ~Tracer() = default;
};

/// The runtime, as a tracer uses it. None of this starts it.
class Tracing {
 public:
  /// Null stops the tracing. Work that is under way is still reported.
  virtual void setTracer(Tracer* tracer) noexcept = 0;
  /// 0 stands for the thread's context. The result's handle is 0 if there is no such context.
  virtual TracedContext findContext(u64 handle) noexcept = 0;
  /// 0 if the context has no such stream.
  virtual u32 findStream(u64 context, u64 stream) noexcept = 0;
  /// Calls `take` if the handle is that of a kernel or a function.
  virtual void nameKernel(const void* handle,
                          FunctionRef<void(std::string_view)> take) noexcept = 0;

 protected:
  ~Tracing() = default;
};

}  // namespace margay::libraries
