// A function that can stop part-way and go on later, on another thread.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::runtime {

/// Code on a fiber must not hold a lock, use thread-local state or be handling an exception when it
/// suspends.
class Fiber {
 public:
  /// A small stack is enough for the engines, and thousands fit under a limit on addresses. The
  /// compiler and the tools need a thread's usual one.
  enum class Stack : u8 { Small, Usual };

  /// Throws Status::MemoryAllocation.
  explicit Fiber(Stack stack = Stack::Usual);
  ~Fiber();

  Stack stack() const { return stack_; }

  /// Sets the function that the next `resume` begins. It must not throw.
  void assign(std::function<void()> body);
  /// Runs until the function returns (true) or suspends (false).
  bool resume();
  /// Called by the function.
  void suspend();

 private:
  struct State;

  const Stack stack_;
  std::unique_ptr<State> state_;
};

/// Keeps finished fibers, since a stack is slow to map.
class FiberPool {
 public:
  std::unique_ptr<Fiber> take(Fiber::Stack stack);
  void give(std::unique_ptr<Fiber> fiber);

 private:
  std::mutex mutex_;
  std::array<std::vector<std::unique_ptr<Fiber>>, 2> idle_;  ///< By their stacks.
};

}  // namespace margay::runtime
