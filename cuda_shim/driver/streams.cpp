// What only the driver API does with streams: naming their contexts, and ordering on values in
// memory.
#include "cuda_shim/driver/contexts.h"
#include "runtime/calls/values.h"
#include "runtime/memory/watcher.h"

namespace margay::shim::driver {
namespace {

template <class Word>
bool holds(WaitCondition condition, Word seen, Word value) {
  switch (condition) {
    case WaitCondition::AtLeast: return static_cast<std::make_signed_t<Word>>(seen - value) >= 0;
    case WaitCondition::Equal: return seen == value;
    case WaitCondition::And: return (seen & value) != 0;
    case WaitCondition::Nor: break;
  }
  return static_cast<Word>(~(seen | value)) != 0;
}

/// An H100 cannot either, and the device's attributes say so.
[[noreturn]] void refuseFlush() { throw runtime::Error(Status::NotSupported); }

template <class Word>
runtime::Starter actionOn(Device& device, const ValueOperation& operation, bool writes) {
  const auto region = device.memory().findRegion(operation.address);
  const auto allocation = device.memory().findAllocation(operation.address);
  if (!writes && (operation.flags & kWaitFlush) != 0) refuseFlush();
  if (!region || (allocation && allocation->kind == runtime::MemoryKind::Managed))
    throw runtime::Error(Status::InvalidValue);
  const u64 offset = operation.address - region->base;
  require(operation.address % sizeof(Word) == 0 && region->size - offset >= sizeof(Word));
  const std::atomic_ref word(*reinterpret_cast<Word*>(region->host + offset));
  const auto value = static_cast<Word>(operation.value);
  const DevicePtr address = operation.address;
  if (writes) {
    require(operation.flags <= 1 && region->writable);
    return [word, value, address, owner = region->owner](runtime::Completion) {
      if (runtime::memoryWatcher != nullptr)
        runtime::memoryWatcher->transfers({address}, nullptr, {sizeof(Word)});
      word = value;
    };
  }
  const WaitCondition condition{operation.flags};
  require(condition <= WaitCondition::Nor);
  return runtime::waitForValueStarter(device, address, region->owner == nullptr,
                                      [=, owner = region->owner] {
                                        if (!holds<Word>(condition, word, value)) return false;
                                        if (runtime::memoryWatcher != nullptr)
                                          runtime::memoryWatcher->valueSeen(address);
                                        return true;
                                      });
}

runtime::Starter actionOf(Device& device, const ValueOperation& operation) {
  switch (operation.operation) {
    case ValueOperationKind::Wait32: return actionOn<u32>(device, operation, false);
    case ValueOperationKind::Wait64: return actionOn<u64>(device, operation, false);
    case ValueOperationKind::Write32: return actionOn<u32>(device, operation, true);
    case ValueOperationKind::Write64: return actionOn<u64>(device, operation, true);
    case ValueOperationKind::Flush: refuseFlush();
    // Stream order already makes earlier writes visible.
    case ValueOperationKind::Barrier: return {};
  }
  throw runtime::Error(Status::InvalidValue);
}

}  // namespace

void streamBatchMemOp(Device& current, StreamHandle stream, u32 count,
                      const ValueOperation* operations, u32 flags) {
  constexpr u32 kMaxOperations = 256;
  require(operations != nullptr && count < kMaxOperations && flags == 0);
  runtime::System& system = current.system();
  const runtime::DeviceStream queue = streamOf(current, stream);
  if (system.captures().info(queue).status != runtime::CaptureStatus::None) {
    runtime::report("capturing a stream's wait for a value, or write of one, is not supported");
    system.captures().forbid(queue);
  }
  std::vector<runtime::Starter> actions;
  for (const ValueOperation& operation : std::span(operations, count))
    actions.push_back(actionOf(queue.device, operation));
  for (runtime::Starter& action : actions)
    queue.device.timeline().submit(queue.stream, std::move(action));
}

void streamGetCtx(StreamHandle stream, Handle* context) {
  deref(context) = handleOf(contextOf(stream));
}

void streamGetCtxs(StreamHandle stream, Handle* context, Handle* greenContext) {
  if (greenContext != nullptr) *greenContext = Handle::Null;
  streamGetCtx(stream, context);
}

}  // namespace margay::shim::driver
