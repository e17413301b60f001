// The driver API's own calls on streams: their contexts, and waits for values and writes of them.
#include "cuda_shim/driver/contexts.h"
#include "runtime/routine/values.h"

namespace margay::shim::driver {
namespace {

using runtime::ValueAccess;

/// An H100 cannot either, and the device's attributes say so.
[[noreturn]] void refuseFlush() { throw runtime::Error(Status::NotSupported); }

ValueAccess waitOf(const ValueOperation& operation, u32 bytes) {
  if ((operation.flags & kWaitFlush) != 0) refuseFlush();
  require(operation.flags <= static_cast<u32>(ValueAccess::Kind::Nor));
  return {static_cast<ValueAccess::Kind>(operation.flags), bytes, operation.address,
          operation.value};
}

/// An H100 refuses the one flag, which would leave out the barrier before the write.
ValueAccess writeOf(const ValueOperation& operation, u32 bytes) {
  require(operation.flags == 0);
  return {ValueAccess::Kind::Write, bytes, operation.address, operation.value};
}

ValueAccess accessOf(const ValueOperation& operation) {
  switch (operation.operation) {
    case ValueOperationKind::Wait32: return waitOf(operation, sizeof(u32));
    case ValueOperationKind::Wait64: return waitOf(operation, sizeof(u64));
    case ValueOperationKind::Write32: return writeOf(operation, sizeof(u32));
    case ValueOperationKind::Write64: return writeOf(operation, sizeof(u64));
    case ValueOperationKind::Flush: refuseFlush();
    case ValueOperationKind::Barrier: return {ValueAccess::Kind::Barrier, 0};
  }
  throw runtime::Error(Status::InvalidValue);
}

}  // namespace

void streamBatchMemOp(Device& current, StreamHandle stream, u32 count,
                      const ValueOperation* operations, u32 flags) {
  constexpr u32 kMaxOperations = 256;
  require(operations != nullptr && count < kMaxOperations && flags == 0);
  const runtime::DeviceStream queue = streamOf(current, stream);
  runtime::ValueWork work;
  for (const ValueOperation& operation : std::span(operations, count))
    work.accesses.push_back(accessOf(operation));
  accessValues(queue, work);
}

void streamGetCtx(StreamHandle stream, Handle* context) {
  deref(context) = handleOf(contextOf(stream));
}

void streamGetCtxs(StreamHandle stream, Handle* context, Handle* greenContext) {
  if (greenContext != nullptr) *greenContext = Handle::Null;
  streamGetCtx(stream, context);
}

}  // namespace margay::shim::driver
