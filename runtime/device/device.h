// One context on an emulated GPU: its memory, its modules, its work and its errors.
#pragma once

#include <set>

#include "runtime/base/handles.h"
#include "runtime/base/sticky_error.h"
#include "runtime/config/specification.h"
#include "runtime/device/limits.h"
#include "runtime/host/spin_lock.h"
#include "runtime/ipc/imports.h"
#include "runtime/kernel/loaded_module.h"
#include "runtime/memory/graph_memory.h"
#include "runtime/services/child_grids.h"
#include "runtime/services/services.h"
#include "runtime/stream/workers.h"

namespace margay::runtime {

class System;

/// Settings that programs can read back. Most change nothing else.
struct Preferences {
  static constexpr u32 kSyncMemops = 0x80;

  bool synchronousTransfers() const { return (flags & kSyncMemops) != 0; }

  std::atomic<u32> flags = 0;
  std::atomic<int> cacheConfig = 0;
};

enum class Api : u8 { Runtime, Driver };

/// Any thread may call any member. Members that fail throw Error.
class Device {
 public:
  Device(System& system, u32 ordinal);

  /// Whether CUDA_LAUNCH_BLOCKING makes the host wait for all that runs on the SMs.
  bool launchesBlock() const;
  /// No other context has had it, and a reset changes it.
  u64 id() const { return static_cast<u64>(id_.load()); }
  LoadOptions loadOptions() const;
  System& system() const { return system_; }
  u32 ordinal() const { return memory_.ordinal(); }
  const Specification& specification() const { return specification_; }
  Memory& memory() { return memory_; }
  Textures& textures() { return services_.textures(); }
  Services& services() { return services_; }
  /// All contexts on a GPU share it.
  StickyError& stickyError() { return stickyError_; }
  Timeline& timeline() { return timeline_; }
  GraphMemory& graphMemory() { return graphMemory_; }
  Imports& imports() { return imports_; }
  ChildGrids& childGrids() { return childGrids_; }
  Preferences& preferences() { return preferences_; }
  Limits& limits() { return limits_; }
  // The system's.
  Plugin* plugin() const { return memory_.plugin(); }
  Workers& workers();

  /// A context is active from when either API takes it up until it is reset.
  void activate(Api api) {
    if (!isActive(api)) takeUp(api);
  }
  bool isActive(Api api) const { return active_.at(static_cast<size_t>(api)); }
  bool isActive() const { return isActive(Api::Runtime) || isActive(Api::Driver); }

  /// Lets this device's kernels use the memory of another, or stops them.
  void enablePeerAccess(Device& peer);
  void disablePeerAccess(Device& peer);

  u64 nextGridId() { return ++lastGridId_; }

  /// The binary's module on this device, which is loaded at the first call.
  std::shared_ptr<LoadedModule> load(const std::shared_ptr<Binary>& binary);
  /// Launches in flight keep the module until they end.
  void unload(const Binary& binary);
  void unloadAll();

  /// Throws unless a context can be made or made active, which it cannot once a kernel has faulted.
  void checkAvailable(Api api) const;
  /// Throws the sticky error, if the host has noticed one.
  void check() const;
  // These wait, write what kernels have printed, and then throw the sticky error if there is one.
  void synchronize();
  void synchronize(const Stream& stream);
  void synchronize(const std::vector<WorkRef>& works);
  /// The same, but output is written only after a fault.
  void wait(const std::vector<WorkRef>& works);
  // These do that and return true, if it needs no waiting.
  bool query(const Stream& stream);
  bool query(const std::vector<WorkRef>& works);

  /// Waits for all work, and does nothing else.
  void drain();

  /// The starter that calls a function of the program's, which is told of the sticky error.
  Starter hostStarter(std::function<void(Status)> function);

  /// Waits for all work, then drops every allocation, stream, event, module and setting. A
  /// kernel's fault stays, as on a GPU.
  void reset();

 private:
  void takeUp(Api api);
  std::shared_ptr<LoadedModule> findLoaded(const Binary& binary);
  bool dropPeer(Device& peer);
  void settle();

  System& system_;
  const Specification specification_;
  Memory memory_;
  Services services_;
  GraphMemory graphMemory_;
  Imports imports_;
  ChildGrids childGrids_;
  StickyError& stickyError_;
  Preferences preferences_;
  std::array<std::atomic<bool>, 2> active_{};
  Limits limits_;
  std::atomic<Handle> id_ = newHandle();
  std::atomic<u64> lastGridId_ = 0;
  std::mutex peersMutex_;
  std::set<Device*> peers_;
  SpinLock modulesMutex_;
  std::unordered_map<const Binary*, std::shared_ptr<LoadedModule>> modules_;
  Timeline timeline_;
};

}  // namespace margay::runtime
