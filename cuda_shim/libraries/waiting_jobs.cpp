#include "cuda_shim/libraries/waiting_jobs.h"

#include "cuda_shim/libraries/running_job.h"
#include "runtime/device/deadline.h"
#include "runtime/stream/worker_tasks.h"

namespace margay::shim {
namespace {

using runtime::Device;
using runtime::DeviceStream;

/// Each turn is a routine with no pieces, so that its failure becomes the sticky error.
class WaitingRun final : public runtime::Routine {
 public:
  WaitingRun(Device& device, const char* name, const libraries::WaitingJob& job)
      : device_(device),
        name_(name),
        context_({device, name}, true),
        deadline_(runtime::Deadline::of(device, name)),
        run_(job.start()) {
    if (!run_) throw std::bad_alloc();
  }

  /// Returns whether it has ended.
  bool poll() {
    runtime::startRoutine(device_, *this);
    if (run_ && deadline_ && deadline_->expired()) deadline_->enforce(name_);
    if (device_.stickyError().cancelled()) run_.reset();
    return !run_;
  }

  const char* name() const override { return name_; }
  u64 prepare(const runtime::Resolver& /*memory*/) override {
    if (!run_->resume(context_)) return 0;
    run_.reset();
    context_.finish();
    return 0;
  }
  void run(u64 /*piece*/) const override {}

 private:
  Device& device_;
  const char* const name_;
  RunningJob context_;
  const std::shared_ptr<runtime::Deadline> deadline_;
  std::unique_ptr<libraries::WaitingJob::Run> run_;
};

void follow(const DeviceStream& later, const DeviceStream& earlier) {
  const auto event = std::make_shared<runtime::Event>(earlier.device, false);
  event->record(earlier);
  event->makeWait(later);
}

}  // namespace

void launchWaitingJob(const char* name, std::span<const DeviceStream> streams,
                      std::shared_ptr<const libraries::WaitingJob> job) {
  const runtime::RoutineWork work{
      name, [name, job = std::move(job)](Device& device, int /*priority*/) {
        return runtime::pollStarter(
            device.workers(), device.stickyError().cancelled(),
            [run = std::make_shared<WaitingRun>(device, name, *job)] { return run->poll(); });
      }};
  const DeviceStream& first = streams.front();
  for (const DeviceStream& other : streams.subspan(1)) follow(first, other);
  runtime::enqueue(first, work, [&] { return work.makeStarter(first.device, 0); });
  for (const DeviceStream& other : streams.subspan(1)) follow(other, first);
}

}  // namespace margay::shim
