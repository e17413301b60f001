// All that the libraries' module and libmargay.so know of each other.
//
// Each has its own copy of libstdc++, so only plain data and these interfaces pass between them,
// and no exception does.
#pragma once

#include <span>
#include <string_view>

#include "emulator/base/scalars.h"
#include "libraries/interface/function_ref.h"
#include "libraries/interface/library.h"
#include "libraries/interface/tracing.h"

namespace margay::libraries {

/// A cudaStream_t.
enum class Stream : u64 {};

/// What the runtime made of a request.
enum class Outcome : u8 { Done, NoDevice, OutOfMemory, Failed };

/// Rows of bytes in device memory.
struct Box {
  DevicePtr address = 0;
  u64 width = 0;
  u64 rows = 1;
  u64 pitch = 0;
  bool written = false;
};

/// What a job may use while it runs. Any thread that works for the job may call any member.
class JobContext {
 public:
  /// Where a box that is not empty starts on the host. If it is not all in one allocation, or is
  /// misaligned, the job has failed and the result is null.
  virtual std::byte* find(const Box& box, u64 alignment) noexcept = 0;
  /// Whether a tool wants to be told, through `note`, of just what the job reads and writes.
  virtual bool watched() const noexcept = 0;
  virtual void note(const Box& box) noexcept = 0;
  /// Gives the device a sticky error, with this reason.
  virtual void fail(const char* reason) noexcept = 0;
  /// How many threads `spread` can have at once, with the caller's.
  virtual u32 threads() const noexcept = 0;
  /// Calls `piece` for each index, here and on workers as they fall free, and waits for them all.
  virtual void spread(u64 count, FunctionRef<void(u64)> piece) noexcept = 0;

 protected:
  ~JobContext() = default;
};

/// The work of one call. A graph may run it many times, and several times at once.
class Job {
 public:
  virtual ~Job() = default;
  virtual void run(JobContext& context) const noexcept = 0;
};

/// The work of a call that waits for other devices or processes. It holds no worker meanwhile.
class WaitingJob {
 public:
  /// It is destroyed unfinished if the device fails.
  class Run {
   public:
    virtual ~Run() = default;
    /// Goes on as far as it can without blocking, and returns whether it has ended. The context is
    /// the same each time.
    virtual bool resume(JobContext& context) noexcept = 0;
  };

  virtual ~WaitingJob() = default;
  /// The caller owns the result, which is null if there is no memory for it.
  virtual Run* start() const noexcept = 0;
};

/// The runtime, as the libraries use it. Calls act on the thread's current context.
class Host {
 public:
  struct Launch {
    const char* name = nullptr;  ///< It must never be freed.
    Stream stream{};
    bool brief = false;  ///< Handing the job to a worker would cost more than it does.
    bool wait = false;   ///< The call needs its result, so it cannot be captured.
  };

  /// Calls `body` with the default float mode, as all of Margay's code runs.
  virtual void isolate(FunctionRef<void()> body) noexcept = 0;
  /// Writes a message on stderr.
  virtual void report(std::string_view message) noexcept = 0;
  /// Starts the runtime, and gives the compute capability of the device, such as 90.
  virtual Outcome useDevice(u32& capability) noexcept = 0;
  /// Queues or captures a job, which it comes to own.
  virtual Outcome launch(const Launch& how, const Job* job) noexcept = 0;
  /// The same for a job that is to follow the work of several streams, and to hold them all up.
  virtual Outcome launchWaiting(const char* name, std::span<const Stream> streams,
                                const WaitingJob* job) noexcept = 0;
  /// As cudaMemcpy2D with cudaMemcpyDefault, or its Async form. The boxes have one shape.
  virtual Outcome copy(Stream stream, const Box& to, const Box& from, bool async) noexcept = 0;
  /// As cudaMalloc and cudaFree.
  virtual Outcome allocate(u64 bytes, DevicePtr& address) noexcept = 0;
  virtual Outcome free(DevicePtr address) noexcept = 0;
  /// Waits for the device as cudaFree does. A failure is left for the program's next call to find.
  virtual void synchronize() noexcept = 0;
  /// Calls `body`, which must not throw, with a device's primary context current.
  virtual Outcome onDevice(int ordinal, FunctionRef<void()> body) noexcept = 0;
  /// Starts the runtime, and gives the ordinal of the thread's device and the number of devices.
  virtual Outcome findDevice(int& ordinal, int& count) noexcept = 0;
  /// Threads that `body` starts take no signal that is meant for the program. It must not throw.
  virtual void withSignalsBlocked(FunctionRef<void()> body) noexcept = 0;
  virtual Tracing& tracing() noexcept = 0;

 protected:
  ~Host() = default;
};

inline constexpr const char* kModuleFile = "libmargay_libraries.so";

/// The module's one export. It gives the entry point that has a name in CUDA 12 or 13, or null if
/// that is not implemented. `host` may be null if the entry point will not be called.
inline constexpr const char* kFindCall = "margay_find_library_call";
using FindCall = const void* (*)(Host* host, Library library, const char* name, int cudaMajor);

}  // namespace margay::libraries
