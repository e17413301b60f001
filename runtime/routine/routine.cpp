#include "runtime/routine/routine.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

struct BadOperand : std::runtime_error {
  explicit BadOperand(const std::string& reason, Status status = Status::IllegalAddress)
      : std::runtime_error(reason), status(status) {}

  Status status;
};

[[noreturn]] void refuseOperand(const Operand& operand, u64 bytes, DevicePtr address) {
  throw BadOperand(fmt::format("it {} {} bytes at {:#x}, but may not at {:#x}",
                               operand.writes() ? "writes" : "reads", bytes, operand.box.address,
                               address));
}

/// A range of virtual memory has a region for each mapping. Those of one reservation follow each
/// other on the host too, and reservations never touch.
void findOnHost(const Memory& memory, Operand& operand) {
  const DevicePtr start = operand.box.address;
  const u64 bytes = reachOf(operand.box, operand.extent);
  for (u64 done = 0; done < bytes;) {
    const DevicePtr address = start + done;
    const std::optional<machine::Region> region = memory.findRegion(address);
    if (region && done == 0) {
      operand.host = region->host + (address - region->base);
      operand.owner = region->owner;
    }
    if (!region || (operand.writes() && !region->writable) ||
        region->host + (address - region->base) - done != operand.host)
      refuseOperand(operand, bytes, address);
    done = region->base + region->size - start;
  }
}

/// Runs `body` unless the device has failed, and turns what it throws into the sticky error.
template <class Body>
void guarded(Device& device, const Routine& routine, Body body) noexcept {
  StickyError& sticky = device.stickyError();
  try {
    if (!sticky.cancelled()) body();
  } catch (const std::exception& error) {
    const auto* operand = dynamic_cast<const BadOperand*>(&error);
    if (sticky.raise(operand != nullptr ? operand->status : Status::LaunchFailure))
      report(fmt::format("cannot run {}: {}", routine.name(), error.what()));
  }
}

/// A routine that several workers take pieces of. It finishes when the last of them lets go.
struct SharedRoutine {
  PrintfBuffer::Hold hold;
  Completion completion;
  std::unique_ptr<const Routine> routine;
  u64 pieces = 0;
  std::atomic<u64> next = 0;
};

class RoutineTask final : public Task {
 public:
  RoutineTask(Device& device, std::shared_ptr<SharedRoutine> shared)
      : device_(device), shared_(std::move(shared)) {}

  Outcome resume() noexcept override {
    const u64 piece = shared_->next.fetch_add(1, std::memory_order_relaxed);
    if (piece >= shared_->pieces || device_.stickyError().cancelled()) return Outcome::Done;
    const QueuedWork::Scope scope(shared_->completion.work());
    guarded(device_, *shared_->routine, [&] { shared_->routine->run(piece); });
    return Outcome::Yielded;
  }

 private:
  Device& device_;
  const std::shared_ptr<SharedRoutine> shared_;
};

}  // namespace

void Resolver::resolve(std::span<Operand> operands) const {
  announce(operands);
  for (Operand& operand : operands) {
    if (operand.host == nullptr && !operand.extent.empty()) findOnHost(device_.memory(), operand);
  }
}

void Resolver::findInAllocation(Operand& operand, u64 alignment) const {
  const DevicePtr start = operand.box.address;
  const u64 bytes = reachOf(operand.box, operand.extent);
  const std::optional<Allocation> found = device_.memory().findAllocation(start);
  if (!found) refuseOperand(operand, bytes, start);
  if (found->origin != Origin::Mapped && !found->holds(start, bytes))
    refuseOperand(operand, bytes, found->base + found->size);
  if (start % alignment != 0)
    throw BadOperand(
        fmt::format("its operand at {:#x} is not aligned to {} bytes", start, alignment),
        Status::MisalignedAddress);
  findOnHost(device_.memory(), operand);
}

void Resolver::announce(std::span<const Operand> operands) const {
  if (Plugin* plugin = device_.plugin()) plugin->routineUses(routine_, operands);
}

u64 startRoutine(Device& device, Routine& routine) noexcept {
  u64 left = 0;
  guarded(device, routine, [&] {
    const u64 pieces = routine.prepare({device, routine.name()});
    if (!routine.isBrief()) left = pieces;
    for (u64 piece = left; piece < pieces; ++piece) routine.run(piece);
  });
  return left;
}

void spreadRoutine(Device& device, std::unique_ptr<const Routine> routine, u64 pieces, int priority,
                   Completion completion) {
  const auto shared = std::make_shared<SharedRoutine>();
  shared->completion = std::move(completion);
  shared->routine = std::move(routine);
  shared->pieces = pieces;
  Workers& workers = device.workers();
  fanOut(workers, std::min<u64>(workers.count(), pieces), priority, [&device, shared, priority] {
    device.workers().add(std::make_unique<RoutineTask>(device, shared), priority);
  });
}

}  // namespace margay::runtime
