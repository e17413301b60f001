// What a test runner calls between tests, so that a fault is one test's and the next starts clean.
#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "cuda_shim/common/export.h"
#include "cuda_shim/cudart/api.h"
#include "runtime/host/isolation.h"
#include "runtime/process/process.h"
#include "runtime/stream/seeded_worker.h"

namespace margay::shim {
namespace {

using runtime::Device;
using runtime::Status;
using runtime::System;
using runtime::WorkRef;

/// Work that has outlasted one wait, such as a fixture's persistent kernel, delays no other.
bool waitForWork(System& system, std::chrono::duration<double> patience) {
  static auto& outlasted = *new std::vector<WorkRef>;
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto finished = [](const WorkRef& work) { return work->finished(); };
  std::vector<WorkRef> works;
  for (Device* context : system.contexts()) {
    for (const WorkRef& work : context->timeline().pending()) {
      if (std::ranges::find(outlasted, work) == outlasted.end()) works.push_back(work);
    }
  }
  const auto start = std::chrono::steady_clock::now();
  while (!std::ranges::all_of(works, finished) &&
         std::chrono::steady_clock::now() - start < patience) {
    // With a seed, work is held back until the host asks about it.
    if (runtime::SeededWorker* seeded = system.workers().seeded()) seeded->answerQuery();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::erase_if(works, finished);
  std::erase_if(outlasted, finished);
  outlasted.insert(outlasted.end(), works.begin(), works.end());
  return works.empty();
}

/// Unlike a reset, this keeps memory, modules and streams, which the program still refers to.
Status clearStickyErrors(System& system) {
  Status first = Status::Success;
  for (u32 ordinal = 0; ordinal < system.deviceCount(); ++ordinal) {
    runtime::StickyError& error = system.stickyErrorOf(ordinal);
    if (!error.cancelled()) continue;
    for (Device* context : system.contexts()) {
      if (&context->stickyError() != &error) continue;
      context->drain();
      context->services().output().flush();
    }
    if (first == Status::Success) first = error.raised();
    error.clear();
  }
  return first;
}

}  // namespace

/// Returns 0 if some of the work that is queued is still running after that time, and else 1.
MARGAY_EXPORT int margay_wait_for_work(double seconds) noexcept {
  const runtime::Isolation isolation;
  System* system = runtime::startedSystem();
  return system == nullptr || waitForWork(*system, std::chrono::duration<double>(seconds)) ? 1 : 0;
}

/// Returns the first device's sticky error as a `cudaError_t`, or 0, and clears every device's.
MARGAY_EXPORT int margay_take_fault() noexcept {
  const runtime::Isolation isolation;
  System* system = runtime::startedSystem();
  const Status status = system != nullptr ? clearStickyErrors(*system) : Status::Success;
  if (status != Status::Success) cudart::getLastError();
  return static_cast<int>(status);
}

}  // namespace margay::shim
