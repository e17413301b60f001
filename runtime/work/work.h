// What a program can put in a stream, or in a node of a graph.
#pragma once

#include <any>
#include <functional>
#include <variant>

#include "runtime/memory/box.h"
#include "runtime/memory/graph_memory.h"
#include "runtime/work/kernel_work.h"

namespace margay::runtime {

class Event;

struct EmptyWork {};

struct CopyWork {
  Pitched to, from;
  ByteExtent extent;
  std::any description;  ///< What the API that made it was given, for that API's getters.
};

struct FillWork {
  Pitched to;
  u32 value = 0;
  u32 elementBytes = 1;  ///< 1, 2 or 4, which divides the address, the pitch and the width.
  ByteExtent extent;
};

/// A Routine, which a graph takes for a kernel.
struct RoutineWork {
  const char* name = "";
  /// Each call gives the starter of a fresh copy.
  std::function<Starter(Device&, int priority)> makeStarter;
};

/// A stream's wait for a word of memory, its write of one, or a barrier between those.
struct ValueAccess {
  /// The conditions are numbered as in the driver API.
  enum class Kind : u8 { AtLeast, Equal, And, Nor, Write, Barrier };

  Kind kind = Kind::Write;
  u32 bytes = 4;  ///< 4 or 8, or for a barrier 0.
  DevicePtr address = 0;
  u64 value = 0;
};

/// Each access follows the one before it.
struct ValueWork {
  std::vector<ValueAccess> accesses;
};

struct HostWork {
  void (*function)(void*) = nullptr;
  void* data = nullptr;

  /// It is skipped after a fault.
  void operator()(Status status) const {
    if (status == Status::Success) function(data);
  }
};

struct RecordWork {
  std::shared_ptr<Event> event;
};

struct WaitWork {
  std::shared_ptr<Event> event;
};

struct AllocWork {
  std::shared_ptr<GraphAllocation> allocation;
};

struct FreeWork {
  std::shared_ptr<GraphAllocation> allocation;
};

/// It runs its node's one body.
struct ChildWork {};

/// It runs its node's bodies as the value of a condition says.
struct ConditionalWork {
  /// Numbered as in both APIs.
  enum class Kind : int { If, While, Switch };

  Handle condition = Handle::Null;
  Kind kind = Kind::If;
};

using Work =
    std::variant<EmptyWork, KernelWork, CopyWork, FillWork, RoutineWork, ValueWork, HostWork,
                 RecordWork, WaitWork, AllocWork, FreeWork, ChildWork, ConditionalWork>;

/// Numbered as in both APIs.
enum class NodeType : int {
  Kernel,
  Copy,
  Fill,
  Host,
  Child,
  Empty,
  Wait,
  Record,
  SemaphoreSignal,
  SemaphoreWait,
  Alloc,
  Free,
  Values,  ///< Only in the driver API.
  Conditional,
};

inline NodeType typeOf(const Work& work) {
  using enum NodeType;
  constexpr std::array<NodeType, std::variant_size_v<Work>> kTypes{
      Empty,  Kernel, Copy,  Fill, Kernel, Values,     Host,
      Record, Wait,   Alloc, Free, Child,  Conditional};
  return kTypes[work.index()];
}

/// A node's work, with the device that does it.
struct NodeParams {
  Device* device = nullptr;
  Work work;
};

}  // namespace margay::runtime
