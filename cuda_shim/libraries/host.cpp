#include "cuda_shim/libraries/host.h"

#include <chrono>
#include <thread>

#include "cuda_shim/cudart/api.h"
#include "cuda_shim/libraries/job_routine.h"
#include "cuda_shim/libraries/tracing.h"
#include "cuda_shim/libraries/waiting_jobs.h"
#include "runtime/calls/allocation.h"
#include "runtime/calls/transfer.h"

namespace margay::shim {
namespace {

using libraries::Outcome;

/// NVIDIA's libraries each have a runtime of their own, so they use the context that the runtime
/// API would, and leave the program's last error alone.
template <class Body>
Outcome inContext(Body body) noexcept {
  try {
    body(cudart::Api::context());
    return Outcome::Done;
  } catch (...) {
    const Status status = statusOfException();
    if (status == Status::MemoryAllocation) return Outcome::OutOfMemory;
    return runtime::startedSystem() == nullptr ? Outcome::NoDevice : Outcome::Failed;
  }
}

DeviceStream streamOf(Device& device, libraries::Stream stream) {
  return shim::streamOf(device, static_cast<StreamHandle>(stream));
}

/// NVIDIA's libraries take longer to make a handle than a GPU takes for a short kernel, and nothing
/// else separates some of MAGMA's streams. This orders no work, so the checker still sees the race.
void letCatchUp(Device& device) {
  using namespace std::chrono_literals;
  if (device.workers().seeded() != nullptr) return;
  // cublasCreate takes a GPU's host 0.5 ms, and a CPU is some hundreds of times slower than a GPU.
  const auto deadline = runtime::Clock::now() + 250ms;
  for (const runtime::WorkRef& work : device.timeline().pending()) {
    while (!work->finished() && runtime::Clock::now() < deadline)
      std::this_thread::sleep_for(100us);
  }
}

class LibraryHost final : public libraries::Host {
 public:
  void isolate(libraries::FunctionRef<void()> body) noexcept override {
    const runtime::Isolation isolation;
    body();
  }

  void report(std::string_view message) noexcept override { runtime::report(message); }

  Outcome useDevice(u32& capability) noexcept override {
    return inContext([&](Device& device) {
      capability = device.specification().architecture().number;
      letCatchUp(device);
    });
  }

  Outcome launch(const Launch& how, const libraries::Job* job) noexcept override {
    std::unique_ptr<const libraries::Job> owned(job);
    return inContext([&](Device& device) {
      const DeviceStream stream = streamOf(device, how.stream);
      if (how.wait) device.system().captures().forbid(stream);
      const runtime::WorkRef queued =
          runtime::launchRoutine(stream, JobRoutine(how, std::move(owned)));
      if (how.wait) stream.device.wait({queued});
    });
  }

  Outcome launchWaiting(const char* name, std::span<const libraries::Stream> streams,
                        const libraries::WaitingJob* job) noexcept override {
    std::unique_ptr<const libraries::WaitingJob> owned(job);
    return inContext([&](Device& device) {
      std::vector<DeviceStream> found;
      for (const libraries::Stream stream : streams) found.push_back(streamOf(device, stream));
      launchWaitingJob(name, found, std::move(owned));
    });
  }

  Outcome copy(libraries::Stream stream, const libraries::Box& to, const libraries::Box& from,
               bool async) noexcept override {
    return inContext([&](Device& device) {
      runtime::copy(streamOf(device, stream),
                    {{to.address, to.pitch}, {from.address, from.pitch}, {to.width, to.rows}},
                    async ? runtime::CallStyle::Asynchronous : runtime::CallStyle::Synchronous);
    });
  }

  Outcome allocate(u64 bytes, DevicePtr& address) noexcept override {
    return inContext([&](Device& device) { address = runtime::allocate(device, {bytes}); });
  }

  Outcome free(DevicePtr address) noexcept override {
    return inContext([&](Device& device) { freeDevice(device, pointerTo(address)); });
  }

  void synchronize() noexcept override {
    inContext([](Device& device) { device.synchronize(device.timeline().pending()); });
  }

  Outcome onDevice(int ordinal, libraries::FunctionRef<void()> body) noexcept override {
    bool exists = false;
    const Outcome outcome = inContext([&](Device& current) {
      exists = static_cast<u32>(ordinal) < current.system().deviceCount();
      if (!exists) return;
      cudart::setDevice(ordinal);
      body();
      runtime::chooseDevice(&current);
    });
    return outcome == Outcome::Done && !exists ? Outcome::NoDevice : outcome;
  }

  Outcome findDevice(int& ordinal, int& count) noexcept override {
    return inContext([&](Device& device) {
      ordinal = static_cast<int>(device.ordinal());
      count = static_cast<int>(device.system().deviceCount());
    });
  }

  void withSignalsBlocked(libraries::FunctionRef<void()> body) noexcept override {
    const runtime::BlockedSignals blocked;
    body();
  }

  libraries::Tracing& tracing() noexcept override { return libraryTracing(); }
};

constinit LibraryHost theHost;

}  // namespace

libraries::Host& libraryHost() { return theHost; }

}  // namespace margay::shim
