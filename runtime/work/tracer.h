// Tells a profiler in the program when work runs. Unlike a Plugin, it may come and go at any time,
// and it changes nothing about how the work is done.
#pragma once

#include <memory>
#include <variant>

#include "runtime/work/work.h"

namespace margay::runtime {

/// Where some work came from.
struct WorkOrigin {
  u32 call = 0;  ///< From Tracer::currentCall.
  u64 stream = 0;
  Handle graph = Handle::Null, node = Handle::Null;
};

/// Any thread may call it, with none of the runtime's locks held but a launching graph's.
class WorkTimer {
 public:
  virtual ~WorkTimer() = default;
  virtual void starts() noexcept = 0;
  /// Called before anything that waits for the work goes on.
  virtual void ends() noexcept = 0;
};

enum class Lifetime : u8 { Begins, Ends };

/// It must last as long as the process.
class Tracer {
 public:
  using Traced =
      std::variant<const KernelWork*, const CopyWork*, const FillWork*, const RoutineWork*>;

  /// Null while nothing is traced. Safe before any constructor has run.
  static Tracer* active() { return instance.load(std::memory_order_acquire); }
  static void setActive(Tracer* tracer) { instance = tracer; }

  /// A number for the call that this thread is in.
  virtual u32 currentCall() = 0;
  /// Null if such work is of no interest.
  virtual std::shared_ptr<WorkTimer> timerFor(Device& device, Traced work,
                                              const WorkOrigin& origin) = 0;
  virtual void contextChanges(Lifetime change, Device& context) = 0;
  virtual void streamChanges(Lifetime change, Device& context, Handle stream) = 0;

 protected:
  ~Tracer() = default;

 private:
  static inline constinit std::atomic<Tracer*> instance = nullptr;
};

/// For work that this thread is about to queue. Null unless it is traced.
template <class Kind>
std::shared_ptr<WorkTimer> timerFor(const DeviceStream& stream, const Kind& work) {
  if constexpr (std::is_constructible_v<Tracer::Traced, const Kind*>) {
    if (Tracer* tracer = Tracer::active())
      return tracer->timerFor(stream.device, &work, {tracer->currentCall(), stream.stream.id});
  }
  return nullptr;
}
/// The same for a graph's node.
std::shared_ptr<WorkTimer> timerFor(const NodeParams& node, const WorkOrigin& origin);

/// Has a timer, unless it is null, told of the start and the end of some work.
Starter timed(const Timeline& timeline, std::shared_ptr<WorkTimer> timer, Starter starter);

}  // namespace margay::runtime
