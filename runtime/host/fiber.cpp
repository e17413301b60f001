#include "runtime/host/fiber.h"

#include <boost/context/fiber.hpp>

#include "emulator/machine/x86/hints.h"
#include "runtime/host/mapping.h"
#include "runtime/host/resources.h"

// Null unless the program has AddressSanitizer.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_start_switch_fiber(void**, const void*,
                                                                              size_t);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_finish_switch_fiber(void*, const void**,
                                                                               size_t*);
}

namespace margay::runtime {
namespace {

namespace context = boost::context;

/// Pages are committed as they are used. But where addresses are limited, a stack for each of a
/// device's resident blocks must fit in those that allocations leave.
u64 bytesOf(Fiber::Stack stack) {
  static const u64 usual = availableAddresses() ? u64{1} << 20 : u64{8} << 20;
  return stack == Fiber::Stack::Small ? u64{256} << 10 : usual;
}

constexpr u64 kRegisterStack = 0x1501, kDeregisterStack = 0x1502;

/// Tells AddressSanitizer which stack the thread is on, or it would warn at each exception. Returns
/// the one that it had.
std::span<const std::byte> announceStack(std::span<const std::byte> stack) {
  if (&__sanitizer_start_switch_fiber == nullptr) return {};
  void* frames = nullptr;
  const void* bottom = nullptr;
  size_t size = 0;
  __sanitizer_start_switch_fiber(&frames, stack.data(), stack.size());
  __sanitizer_finish_switch_fiber(frames, &bottom, &size);
  return {static_cast<const std::byte*>(bottom), size};
}

/// Lends Boost a stack that outlives each function run on it.
struct BorrowedStack {
  const Mapping* stack;

  context::stack_context allocate() const {
    context::stack_context result;
    result.size = stack->size();
    result.sp = stack->data() + stack->size();
    return result;
  }
  void deallocate(context::stack_context&) const noexcept {}
};

}  // namespace

struct Fiber::State {
  explicit State(u64 stackBytes) : stack(stackBytes, Mapping::Use::Stack) {}
  ~State() { machine::askValgrind(kDeregisterStack, stackId); }

  Mapping stack;
  /// Valgrind would take a switch to a nearby stack for a huge frame of uninitialised memory.
  const u64 stackId =
      machine::askValgrind(kRegisterStack, stack.address(), stack.address() + stack.size());
  context::fiber inside;
  context::fiber outside;
};

Fiber::Fiber(Stack stack) : stack_(stack), state_(std::make_unique<State>(bytesOf(stack))) {}
Fiber::~Fiber() = default;

void Fiber::assign(std::function<void()> body) {
  state_->inside = context::fiber(std::allocator_arg, BorrowedStack{&state_->stack},
                                  [this, body = std::move(body)](context::fiber&& outside) {
                                    state_->outside = std::move(outside);
                                    body();
                                    return std::move(state_->outside);
                                  });
}

bool Fiber::resume() {
  const auto outside = announceStack({state_->stack.data(), state_->stack.size()});
  state_->inside = std::move(state_->inside).resume();
  announceStack(outside);
  return !state_->inside;
}

void Fiber::suspend() { state_->outside = std::move(state_->outside).resume(); }

std::unique_ptr<Fiber> FiberPool::take(Fiber::Stack stack) {
  {
    const std::lock_guard lock(mutex_);
    if (auto& idle = idle_.at(static_cast<size_t>(stack)); !idle.empty()) {
      std::unique_ptr<Fiber> fiber = std::move(idle.back());
      idle.pop_back();
      return fiber;
    }
  }
  return std::make_unique<Fiber>(stack);
}

void FiberPool::give(std::unique_ptr<Fiber> fiber) {
  const std::lock_guard lock(mutex_);
  idle_.at(static_cast<size_t>(fiber->stack())).push_back(std::move(fiber));
}

}  // namespace margay::runtime
