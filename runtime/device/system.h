// All the emulated devices, and what they share: addresses, workers, and the tables of handles.
#pragma once

#include "runtime/config/cuda_variables.h"
#include "runtime/device/device.h"
#include "runtime/device/event.h"
#include "runtime/device/pools.h"
#include "runtime/graph/capture.h"
#include "runtime/graph/launchable_graph.h"
#include "runtime/host/fiber.h"
#include "runtime/memory/virtual_memory.h"
#include "runtime/stream/callback_thread.h"
#include "runtime/stream/streams.h"

namespace margay::runtime {

class Graphs;

/// Any thread may call any member. Members that fail throw Error.
class System {
 public:
  /// Called when a kernel hangs under a timeout, before the program can learn of it.
  using HangHandler = void (*)(Device&);

  explicit System(const Options& options, HangHandler onHang = nullptr,
                  CudaVariables variables = {}, Plugin* plugin = loadPlugin());
  /// Cancels the work in flight.
  ~System();

  /// Null if nothing watches this system.
  Plugin* plugin() const { return plugin_; }
  const Options& options() const { return options_; }
  const CudaVariables& variables() const { return variables_; }
  /// Of those that are visible.
  u32 deviceCount() const { return static_cast<u32>(variables_.visibleDevices.size()); }
  /// Nothing, if the device with that index in NVML is not visible.
  std::optional<u32> ordinalOf(u32 index) const;
  /// A device's primary context. Throws Status::InvalidDevice.
  Device& device(int ordinal) const;
  /// One more context on a device, with memory, streams and modules of its own.
  Device& createContext(int ordinal);
  /// Resets it and keeps it for the next `createContext`, so references to it stay valid.
  void destroyContext(Device& context);
  /// The primary contexts, and every other that there has been.
  std::vector<Device*> contexts() const;
  Device& contextOf(const Memory& memory) const;

  AddressSpace& space() { return space_; }
  MemoryBudget& budget() { return budget_; }
  StickyError& stickyErrorOf(u32 ordinal) { return stickyErrors_.at(ordinal); }
  Workers& workers() { return workers_; }
  FiberPool& fibers() { return fibers_; }
  CallbackThread& callbacks() { return callbacks_; }
  Toolchain& toolchain() { return *toolchain_; }
  Streams& streams() { return streams_; }
  HandleTable<Event>& events() { return events_; }
  Pools& pools() { return pools_; }
  VirtualMemory& virtualMemory() { return virtualMemory_; }
  Captures& captures() { return captures_; }
  /// Its own mutex must be held while it, or any graph or node, is used.
  Graphs& graphs() { return *graphs_; }
  HandleTable<LaunchableGraph>& graphExecs() { return graphExecs_; }
  /// Held while a module is loaded, so that devices agree on its managed variables.
  std::mutex& loadMutex() { return loadMutex_; }

  /// Stops a device whose kernel has deadlocked or run out of time, and reports why.
  void stopHung(Device& device, const std::string& message) const;
  /// Unloads a binary from every context.
  void unload(const Binary& binary);
  /// For the end of the process: cancels the work in flight and prints the statistics. As on a GPU,
  /// what kernels have printed since the last synchronisation is not written.
  void shutDown();
  const std::atomic<bool>& exiting() const { return exiting_; }

 private:
  const Options options_;
  const CudaVariables variables_;
  const HangHandler onHang_;
  Plugin* const plugin_;
  AddressSpace space_;
  MemoryBudget budget_;
  const std::unique_ptr<Toolchain> toolchain_;
  FiberPool fibers_;
  std::array<StickyError, Options::kMaxDevices> stickyErrors_;
  std::vector<std::unique_ptr<Device>> devices_;
  mutable std::mutex contextsMutex_;
  std::vector<std::unique_ptr<Device>> contexts_;
  std::vector<Device*> spareContexts_;
  std::mutex loadMutex_;
  std::atomic<bool> exiting_ = false;
  Streams streams_;
  HandleTable<Event> events_;
  Pools pools_;
  VirtualMemory virtualMemory_{space_};
  std::unique_ptr<Graphs> graphs_;
  Captures captures_;
  HandleTable<LaunchableGraph> graphExecs_;
  // These two come last: their destructors wait for threads that use the rest.
  Workers workers_;
  CallbackThread callbacks_;
};

}  // namespace margay::runtime
