// A grid that calls the device runtime or was launched by it, with the streams, events and work
// that it makes.
#pragma once

#include <list>

#include "runtime/graph/conditions.h"
#include "runtime/nested/pending_launches.h"

namespace margay::runtime {

/// It is complete when its threads have ended, then its children, and then its tail launches, one
/// after another. Any worker may call any member; those that fail throw Error.
class ParentGrid final : public machine::Environment {
 public:
  using GridIndex = PendingLaunches::GridIndex;

  /// A stream as device code names it, with the block that does so.
  struct Target {
    u64 stream;
    Dim3 block;
  };

  struct Admission {
    std::shared_ptr<const void> place;  ///< Among the unfinished launches from the device.
    u64 depth;                          ///< As PendingLaunches counts it.
  };

  /// The starter that runs a plan as such a grid. One that the host launches needs no admission.
  static Starter starter(Device& device, GridPlan plan, std::shared_ptr<Conditions> conditions,
                         Admission admission = {});

  ParentGrid(Device& device, const GridPlan& plan, std::shared_ptr<Conditions> conditions,
             Admission admission);
  virtual ~ParentGrid() = default;

  std::optional<machine::Region> findRegion(DevicePtr address) override;
  u64 call(ir::Service service, std::span<const u64> arguments, machine::Caller& caller) override;
  std::shared_ptr<const texture::Object> findTexture(u64 handle) override;

  Device& device() const { return device_; }
  const DeviceKernel& kernel() const { return *kernel_; }
  int priority() const { return priority_; }
  const std::shared_ptr<Deadline>& deadline() const { return deadline_; }
  const std::shared_ptr<Conditions>& conditions() const { return conditions_; }

  u64 createStream();
  void destroyStream(u64 stream);
  u64 createEvent();
  void destroyEvent(u64 event);
  static bool isTailOrUnordered(u64 stream);
  void record(u64 event, const Target& target);
  void wait(const Target& target, u64 event);
  void checkTarget(const Target& target);
  void submit(const Target& target, Starter starter);
  /// Throws Status::LaunchPendingCountExceeded.
  Admission admit(const GridIndex& thread, const Target& target, GridPlan& child);

  /// Global memory for a launch's parameters, with as much of the launch as is known.
  DevicePtr addBuffer(u64 size, KernelWork work);
  /// The launch, with the buffer's bytes as its parameters. The buffer is then free.
  KernelWork takeBuffer(DevicePtr address);

  Status lastError(const GridIndex& thread, bool clear);
  void setLastError(const GridIndex& thread, Status status);

 private:
  struct Buffer {
    u64 size;
    KernelWork work;
  };

  WorkRef* queueOf(const Target& target);
  WorkRef& eventAt(u64 event);
  void finish(Completion whole);

  Device& device_;
  const std::shared_ptr<DeviceKernel> kernel_;
  const int priority_;
  const std::shared_ptr<Deadline> deadline_;
  const std::shared_ptr<Conditions> conditions_;
  const Admission admission_;
  PendingLaunches pending_{*kernel_, admission_.depth};
  std::mutex mutex_;
  std::map<GridIndex, WorkRef> blockStreams_;  ///< Each stream is its last work.
  std::unordered_map<u64, WorkRef> streams_, events_;
  std::vector<WorkRef> children_;
  std::vector<Starter> tails_;
  /// Kept to the end, since running code remembers where addresses lead.
  std::list<InternalMemory> bufferStorage_;
  RangeAllocator bufferRoom_;
  std::unordered_map<DevicePtr, Buffer> buffers_;
  std::map<GridIndex, Status> lastErrors_;
};

/// Serves Service::DeviceRuntime.
u64 serveDeviceCall(ParentGrid& parent, std::span<const u64> arguments, machine::Caller& caller);

}  // namespace margay::runtime
