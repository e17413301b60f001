#include "cuda_shim/libraries/running_job.h"

#include <stdexcept>

#include "runtime/stream/worker_tasks.h"

namespace margay::shim {
namespace {

using runtime::Operand;

Operand operandOf(const libraries::Box& box) {
  return {box.written ? Operand::Use::Write : Operand::Use::Read,
          {box.address, box.pitch},
          {box.width, box.rows}};
}

}  // namespace

std::byte* RunningJob::find(const libraries::Box& box, u64 alignment) noexcept {
  try {
    Operand operand = operandOf(box);
    memory_.findInAllocation(operand, alignment);
    const std::lock_guard lock(mutex_);
    owners_.insert(std::move(operand.owner));
    return operand.host;
  } catch (...) {
    if (watched()) note(box);
    setFailure(std::current_exception());
    return nullptr;
  }
}

void RunningJob::note(const libraries::Box& box) noexcept {
  const std::lock_guard lock(mutex_);
  used_.push_back(operandOf(box));
}

void RunningJob::fail(const char* reason) noexcept {
  setFailure(std::make_exception_ptr(std::runtime_error(reason)));
}

u32 RunningJob::threads() const noexcept {
  const runtime::Workers& workers = memory_.device().workers();
  return brief_ || workers.seeded() != nullptr ? 1 : workers.count();
}

void RunningJob::spread(u64 count, libraries::FunctionRef<void(u64)> piece) noexcept {
  runtime::shareWithWorkers(memory_.device().workers(), count, piece);
}

void RunningJob::finish() const {
  memory_.announce(used_);
  if (failure_) std::rethrow_exception(failure_);
}

void RunningJob::setFailure(const std::exception_ptr& failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = failure;
}

}  // namespace margay::shim
