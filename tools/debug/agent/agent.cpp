// The agent takes over the scheduling of each grid. It runs compiled code until it has a reason to
// watch, and then goes back to the start of the cluster in question, and interprets.
#include "tools/debug/agent/agent.h"

#include <fmt/core.h>

#include <utility>

#include "runtime/grid/grid.h"
#include "tools/debug/agent/replay/triggers.h"
#include "tools/debug/agent/session.h"
#include "tools/process/wire.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

using Event = runtime::ClusterRing::Event;
using runtime::Clock;

/// After Ctrl-C, how long a compiled cluster may take to end by itself.
constexpr std::chrono::milliseconds kPatience{200};

class GridDriver {
 public:
  GridDriver(PromptLink& link, DebuggedKernel& kernel, runtime::KernelCode& compiled,
             const runtime::SteppedGrid& grid)
      : link_(link), kernel_(kernel), compiled_(compiled), grid_(grid) {
    grid_.launch.observer = &log_;
  }

  void run() {
    if (hasBreakpoints() || link_.interrupt) interpret(Reason::Breakpoint);
    while (!over()) {
      const Reason reason = runCompiled();
      if (!over()) interpret(reason);
    }
  }

 private:
  bool over() const { return next_ == grid_.launch.clusterCount() || *grid_.launch.cancelled; }

  bool hasBreakpoints() {
    const std::lock_guard lock(link_.mutex);
    const std::string before = wire::encode(link_.breakpoints);
    const bool any = anyApplies(link_.breakpoints, kernel_);
    if (wire::encode(link_.breakpoints) != before) link_.tell({});
    return any;
  }

  void interpret(Reason reason) {
    log_.copyRegions(false);
    Replay replay(kernel_, grid_, log_, next_);
    next_ = runSession(link_, replay, reason);
  }

  /// Leaves `next_` at a cluster before which all have ended, and none has begun.
  Reason runCompiled() {
    const u64 first = next_;
    log_.copyRegions(true);
    runtime::ClusterRing ring(grid_, compiled_, first);
    std::optional<Clock::time_point> interrupted;
    std::exception_ptr fault;
    try {
      for (Event event = Event::Turn; event != Event::Ended;) {
        event = ring.run();
        if (event != Event::Turn) next_ = ring.next();
        if (!link_.interrupt) continue;
        if (event != Event::Turn) break;
        if (!interrupted) interrupted = Clock::now();
        if (Clock::now() - *interrupted > kPatience && goBack(ring, first)) return Reason::Hang;
      }
      return Reason::Breakpoint;
    } catch (const machine::Fault&) {
      fault = std::current_exception();
    }
    if (!goBack(ring, first)) std::rethrow_exception(fault);
    return Reason::Fault;
  }

  /// Undoes the clusters from `first`, and runs those before `next_` again.
  bool goBack(runtime::ClusterRing& ring, u64 first) {
    if (kernel_.writesSurfaces || !log_.restoreRegions()) {
      const std::lock_guard lock(link_.mutex);
      if (std::exchange(excused_, true)) return false;
      link_.tell(
          {fmt::format("[{} cannot be stopped here, since it writes to surfaces or uses over "
                       "{} MiB. Set a breakpoint on it, and run again]\n",
                       displayName(kernel_.ir.name), ServiceLog::kMaxCopiedBytes >> 20)});
      return false;
    }
    log_.copyRegions(false);
    ring.restart(first);
    for (Event event = Event::Idle;
         event == Event::Turn || (event == Event::Idle && ring.next() < next_);)
      event = ring.run();
    next_ = ring.next();
    return true;
  }

  PromptLink& link_;
  DebuggedKernel& kernel_;
  runtime::KernelCode& compiled_;
  runtime::SteppedGrid grid_;
  ServiceLog log_;
  u64 next_ = 0;
  bool excused_ = false;
};

/// To the runtime, the first cluster takes as long as the grid, and the others no time.
class WholeGrid final : public machine::Executable {
 public:
  using Body = std::function<void(const machine::Launch&, machine::Parking&)>;

  explicit WholeGrid(Body body) : body_(std::move(body)) {}
  std::unique_ptr<machine::Runner> makeRunner() const override {
    return std::make_unique<Runner>(body_);
  }

 private:
  struct Runner final : machine::Runner {
    explicit Runner(const Body& whole) : body(whole) {}
    void bind(const machine::Launch& launch, machine::Parking& parking, u32 /*slot*/) override {
      start = [&] { body(launch, parking); };
    }
    void run(u64 first, u64 /*count*/) override {
      if (first == 0) start();
    }
    void unbind() override {}

    const Body& body;
    std::function<void()> start;
  };

  const Body body_;
};

class Agent final : public runtime::Plugin {
 public:
  explicit Agent(const std::string& folder) : link_(folder) {}

  void kernelLoaded(runtime::LoadedKernel& loaded) override {
    kernels_.add(loaded.kernel, std::make_shared<DebuggedKernel>(loaded));
  }

  RunnerPlugins gridStarts(const runtime::Device& /*device*/, runtime::GridPlan& plan) override {
    const auto drive = [this, kernel = kernels_.of(*plan.kernel), compiled = plan.code,
                        resident = std::exchange(plan.residentClusters, 1)](
                           const machine::Launch& launch, machine::Parking& parking) {
      GridDriver(link_, *kernel, *compiled, {launch, parking, resident}).run();
    };
    auto code = std::make_shared<runtime::KernelCode>(std::make_unique<WholeGrid>(drive));
    plan.code = code.get();
    // The driver gives the runners that it makes plugins of their own.
    return [code] { return nullptr; };
  }

 private:
  PromptLink link_;
  runtime::KernelRecords<DebuggedKernel> kernels_;
};

}  // namespace

runtime::Plugin* makeAgent(const std::string& folder) { return new Agent(folder); }

}  // namespace margay::tools::debug
