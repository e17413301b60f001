// The one interface by which a checker, a debugger or a profiler watches a System.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>

#include "emulator/machine/observer.h"
#include "emulator/module.h"

namespace margay::runtime {

class Binary;
class Device;
class DeviceKernel;
struct Allocation;
struct GridPlan;
struct Operand;

struct LoadedKernel {
  const DeviceKernel& kernel;
  const Binary& binary;
  const Module& module;
  const Placement& placement;
  LoweredKernel marked;  ///< The kernel once more, with a mark before each guest instruction.
};

/// When an allocation that is given back ends: at the call, with its whole context, or in a stream.
/// A free in a stream is told twice: when it is queued, and when the stream has reached it.
enum class Release : u8 { Now, WithContext, Queued, Reached };

/// What a call was to do with an address that it has refused.
enum class Misuse : u8 { Free, Read, Write };

/// The base of a plugin's record of one QueuedWork.
struct HappensBeforeNode {};

/// It adds the events of the host and of streams to those of running blocks. Any thread may call
/// it, with locks of the runtime held. It must outlast the System.
class Plugin : public machine::Observer {
 public:
  /// Called as each runner takes up a grid. The result, unless it is null, hears of that runner's
  /// blocks, so one made for the purpose needs no lock.
  using RunnerPlugins = std::function<std::shared_ptr<Plugin>()>;

  using Observer::Observer;

  /// A kernel has been lowered, for its first launch. An unloaded one may have had its address.
  virtual void kernelLoaded(LoadedKernel& /*loaded*/) {}
  /// It may give the grid other code, and lower its occupancy. The result is dropped when the grid
  /// has ended. By default this plugin hears of every runner.
  virtual RunnerPlugins gridStarts(const Device& device, GridPlan& plan);
  /// An error is ending a runner's part of the grid. It may throw another in its place.
  virtual void runnerFails(const std::exception& /*error*/) {}
  /// All work has ended, and the program's own destructors have run.
  virtual void programEnds() {}

  /// If so, the allocators keep allocations apart and put off reusing addresses, and destroyed
  /// textures stop working at once, so that a stray pointer or handle finds nothing.
  virtual bool checksMemory() const { return false; }
  virtual void allocated(const Allocation& /*allocation*/) {}
  virtual void released(const Allocation& /*allocation*/, Release /*how*/) {}
  virtual void refused(Misuse /*misuse*/, DevicePtr /*address*/, u64 /*bytes*/) {}
  /// A copy, a fill or another Routine is about to use some memory.
  virtual void routineUses(const char* /*name*/, std::span<const Operand> /*operands*/) {}
  /// A stream has seen the value that it was waiting for.
  virtual void valueSeen(DevicePtr /*address*/) {}

  /// New work follows all that this thread has seen: the work that it acts for, or else what has
  /// reached the host. A plugin that returns null hears none of the events below.
  virtual std::shared_ptr<HappensBeforeNode> workQueued() { return nullptr; }
  /// The earlier work may have finished long ago, or not have started.
  virtual void workFollows(HappensBeforeNode& /*work*/,
                           const std::shared_ptr<HappensBeforeNode>& /*earlier*/) {}
  /// This thread now acts for work whose predecessors have finished, or for none. Returns the work
  /// that it acted for until now.
  virtual HappensBeforeNode* actFor(HappensBeforeNode* /*work*/) { return nullptr; }
  /// What is left of the work, or its end, follows the work that this thread acts for.
  virtual void workContinues(HappensBeforeNode& /*work*/) {}
  /// The program has been told that the work has got this far.
  virtual void workReachesHost(HappensBeforeNode& /*work*/) {}
};

/// Names a shared library, which exports `extern "C" Plugin* margay_plugin()`.
inline constexpr const char* kPluginVariable = "MARGAY_TOOL";

/// Null if the variable is not set. Throws Status::InitializationError if it names no plugin.
Plugin* loadPlugin();

}  // namespace margay::runtime
