// What a node of a graph does.
#pragma once

#include <variant>

#include "runtime/calls/launch.h"
#include "runtime/calls/transfer.h"
#include "runtime/device/event.h"
#include "runtime/memory/graph_memory.h"

namespace margay::runtime {

struct EmptyWork {};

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

using Work = std::variant<EmptyWork, KernelWork, CopyWork, FillWork, HostWork, RecordWork, WaitWork,
                          AllocWork, FreeWork, ChildWork, ConditionalWork>;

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
  Conditional = 13,
};

inline NodeType typeOf(const Work& work) {
  using enum NodeType;
  constexpr std::array<NodeType, std::variant_size_v<Work>> kTypes{
      Empty, Kernel, Copy, Fill, Host, Record, Wait, Alloc, Free, Child, Conditional};
  return kTypes[work.index()];
}

/// Work with the device that does it.
struct NodeParams {
  Device* device = nullptr;
  Work work;
};

}  // namespace margay::runtime
