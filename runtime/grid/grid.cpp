// A grid runs as tasks: each is a runner on a fiber, which takes clusters until none are left.
// There is one task a worker at first. A kernel known to be brief gets only one, which starts on
// the launching thread. When a cluster polls, its task steps aside and another is added, up to the
// occupancy, so that the clusters it waits for get to run. Such extra tasks end with their
// clusters, so no more are resident than must be.
#include "runtime/grid/grid.h"

#include <utility>

#include "runtime/device/system.h"
#include "runtime/grid/cluster_queue.h"
#include "runtime/grid/grid_faults.h"
#include "runtime/grid/shuffled_grid.h"
#include "runtime/grid/sm_slots.h"
#include "runtime/grid/watched_code.h"
#include "runtime/kernel/tiers.h"
#include "runtime/services/printf_buffer.h"
#include "runtime/stream/deadlock_watch.h"
#include "runtime/stream/worker_tasks.h"

namespace margay::runtime {
namespace {

/// Long enough to hide the cost of taking a batch, and short enough to balance the workers.
constexpr std::chrono::microseconds kBatchTime{50};
constexpr u64 kMaxBatchGrowth = 8, kFirstFew = 8;
/// For each worker, how many tasks a grid may get before all of them must be waiting.
constexpr u32 kEagerTasks = 16;
/// A launch that takes less than this is better left to one worker.
constexpr std::chrono::microseconds kBriefTime{20};
constexpr double kMostBriefClusters = 1 << 20;

/// What a launch's tasks share. The launch finishes when the last of them lets go of it.
class Grid : public std::enable_shared_from_this<Grid> {
 public:
  Grid(Device& device, GridPlan&& plan)
      : device_(device),
        plan_(std::move(plan)),
        oneByOne_(plan_.workspace || plan_.kernel->polling() == ir::Polling::Probably),
        clusters_(plan_.launch.explicitCluster ? plan_.launch.clusterCount()
                                               : plan_.launch.grid.volume()) {}
  ~Grid() {
    plan_.kernel->statistics().addLaunch(Clock::duration(elapsed_));
    const double share = std::chrono::duration<double>(kBriefTime) / Clock::duration(worked_ + 1);
    const double clusters = share * static_cast<double>(clusters_.total());
    plan_.kernel->setBriefClusters(static_cast<u64>(std::min(clusters, kMostBriefClusters)));
  }

  void start(Completion completion) {
    completion_ = std::move(completion);
    started_ = Clock::now();
    const bool alone = clusters_.total() <= plan_.kernel->briefClusters();
    alone_.store(alone, std::memory_order_relaxed);
    guarded([&] {
      findVariant();
      watched_ = watchGrid(device_, plan_);
      code_.store(plan_.code, std::memory_order_relaxed);
      if (alone && !watched_ && plan_.launcher == std::this_thread::get_id())
        return startOnLauncher();
      addTasks(alone ? 1 : device_.workers().count());
    });
  }

  bool isLate(Clock::time_point now) const { return now - started_ > kBriefTime; }

  /// Brings in the other workers, if a launch that was expected to be brief is not.
  void widenIfLate(Clock::time_point now) {
    if (alone_ && isLate(now) && alone_.exchange(false)) addTasks(device_.workers().count() - 1);
  }

  Device& device() const { return device_; }
  const machine::Launch& launch() const { return plan_.launch; }
  const DeviceKernel& kernel() const { return *plan_.kernel; }
  KernelCode& code() const { return *code_; }
  bool mayPoll() const { return plan_.kernel->polling() != ir::Polling::No; }
  bool exhausted() const { return clusters_.empty(); }
  bool cancelled() const { return faults_.ended(); }
  bool hasOneTask() const { return liveTasks_ == 1; }
  Fiber::Stack stack() const { return stackFor(device_, plan_); }
  SmSlots& smSlots() { return smSlots_; }

  /// Whether a task that has finished its clusters is to end, because each worker has another.
  bool dismiss() {
    u32 tasks = liveTasks_;
    while (tasks > device_.workers().count()) {
      if (liveTasks_.compare_exchange_weak(tasks, tasks - 1)) return true;
    }
    return false;
  }

  /// `finished` is when the task last ran a cluster, if it did.
  void endTask(Clock::duration worked, Clock::time_point finished, bool dismissed) {
    if (!dismissed) --liveTasks_;
    worked_ += worked.count();
    const Clock::rep elapsed = (finished - started_).count();
    for (Clock::rep seen = 0; seen < elapsed && !elapsed_.compare_exchange_weak(seen, elapsed);) {
    }
  }

  /// Batches shrink towards the end of the grid, so that the workers finish together.
  Batch take(u64 wanted) {
    if (cancelled()) return {};
    const u64 share = oneByOne_ ? 1 : clusters_.fresh() / (2 * u64{device_.workers().count()});
    return clusters_.take(std::max<u64>(std::min(wanted, share), 1));
  }

  /// On a GPU, as many as fit have started before any can ask, and programs may count on that.
  std::optional<u64> cancelCluster() {
    if (launch().clusterCount() - clusters_.fresh() < plan_.residentClusters) return std::nullopt;
    const Batch batch = clusters_.take(1);
    return batch.count != 0 ? std::optional(batch.first) : std::nullopt;
  }

  /// For a brief kernel without loops, whose clusters cannot turn out to be long.
  Batch takeFirstFew() { return cancelled() ? Batch{} : clusters_.take(kFirstFew); }

  /// Called when a cluster waits, with the rest of its task's batch.
  void makeRoom(Batch unstarted) {
    if (!oneByOne_) oneByOne_ = true;
    clusters_.giveBack(unstarted);
    if (clusters_.empty()) return;
    // Past a few, wait for the clusters that are getting on: their worker may only lack a CPU.
    const u32 tasks = liveTasks_;
    if (tasks < kEagerTasks * device_.workers().count()) return addTask();
    if (parkedClusters_ < tasks) return;
    addTask();
    addTasks(tasks - 1);
  }

  /// Counts the clusters that have parked at least once, and have not ended.
  void countParked(bool parked) { parked ? ++parkedClusters_ : --parkedClusters_; }

  void countPoll(bool polled) const {
    if (plan_.polls) polled ? ++* plan_.polls : * plan_.polls = 0;
  }

  /// What interpreted code may be left for.
  Variant& variant() const { return *variant_; }

  /// The code for a batch that is about to start. The rest of the grid moves to compiled code once
  /// that is ready, or is worth waiting for.
  KernelCode& codeFor(Batch batch) {
    if (code().mayBePromoted()) {
      if (KernelCode* compiled = variant_->codeFor(batch.count + clusters_.fresh()))
        code_ = compiled;
    }
    if (const Variant* specialised = specialised_) {
      if (KernelCode* better = specialised->code(); better != nullptr && better != &code())
        code_ = better;
    }
    return code();
  }

  /// Counts the time of some clusters towards better code than they ran on.
  void charge(const KernelCode& code, Clock::duration time, u64 clusters) {
    if (code.mayBePromoted()) return variant_->charge(time, clusters);
    if (!maySpecialise() || specialised_ != nullptr) return;
    if (Variant* made = variant_->specialisations().charge(launch(), time)) specialised_ = made;
  }

  /// Runs `body`, turning what it throws into the sticky error.
  template <class Body>
  void guarded(Body body) noexcept {
    faults_.guarded(body);
  }

 private:
  /// The kernel may have been compiled while the launch was queued.
  void findVariant() {
    if (device_.system().options().engine == Engine::Interp) return;
    variant_ = &plan_.kernel->tiers().variantFor(launch().block, launch().cluster);
    if (variant_->code() == nullptr) return;
    plan_.code = variant_->code();
    if (maySpecialise()) specialised_ = variant_->specialisations().find(launch());
  }

  bool maySpecialise() const { return variant_ != nullptr && device_.plugin() == nullptr; }

  void startOnLauncher();
  void addTask();
  void addTasks(u64 most) {
    const u64 count = std::min({most, clusters_.fresh(), plan_.residentClusters});
    if (count == 1) return addTask();
    fanOut(device_.workers(), count, plan_.priority,
           [grid = shared_from_this()] { grid->addTask(); });
  }

  Completion completion_;  ///< First, so that it goes last.
  Device& device_;
  GridPlan plan_;
  GridFaults faults_{device_, plan_};
  std::unique_ptr<KernelCode> watched_;
  Clock::time_point started_;
  std::atomic<Clock::rep> elapsed_ = 0;
  std::atomic<Clock::rep> worked_ = 0;  ///< By all tasks, less their waits for a worker.
  std::atomic<KernelCode*> code_ = nullptr;
  Variant* variant_ = nullptr;
  std::atomic<Variant*> specialised_ = nullptr;
  std::atomic<bool> alone_ = false;
  std::atomic<bool> oneByOne_;
  std::atomic<u32> liveTasks_ = 0;
  std::atomic<u32> parkedClusters_ = 0;
  ClusterQueue clusters_;
  SmSlots smSlots_{plan_};
};

class GridTask;
/// The one whose turn it is on this thread.
constinit thread_local GridTask* runningTask = nullptr;

class GridTask final : public Task, machine::Parking {
 public:
  explicit GridTask(std::shared_ptr<Grid> grid) : grid_(std::move(grid)) {}
  ~GridTask() override { grid_->endTask(worked_, finished_, dismissed_); }

  Outcome resume() noexcept override { return takeTurn(Clock::now(), false); }

  /// A turn on the launching thread ends as soon as the grid waits, or turns out not to be brief.
  Outcome takeTurn(Clock::time_point now, bool onLauncher) noexcept {
    const KernelStatistics::Timer timer(grid_->kernel().statistics(), Activity::Running);
    GridTask* const outer = std::exchange(runningTask, this);
    const Outcome outcome = run(now, onLauncher);
    runningTask = outer;
    return outcome;
  }

  bool hasParked() const { return parked_; }

  bool giveWay() {
    // A plugin may keep the state of a service's call in thread-locals.
    if (!fiber_ || grid_->device().plugin() != nullptr) return false;
    suspend(Outcome::Polling);
    return true;
  }

 private:
  Outcome run(Clock::time_point now, bool onLauncher) {
    turnStart_ = now;
    onLauncher_ = onLauncher;
    // Only a loop can make a cluster give up its thread, so without one it needs no fiber.
    if (onLauncher && grid_->kernel().outline().loops.empty()) {
      batch_ = grid_->takeFirstFew();
      grid_->guarded([this] { runClusters(); });
      return outcome_;
    }
    FiberPool& fibers = grid_->device().system().fibers();
    if (!fiber_) {
      batch_ = grid_->take(1);
      if (batch_.count != 0) grid_->guarded([&] { fiber_ = fibers.take(grid_->stack()); });
      if (!fiber_) return Outcome::Done;
      fiber_->assign([this] { grid_->guarded([this] { runClusters(); }); });
    }
    if (!fiber_->resume()) return outcome_;
    fibers.give(std::move(fiber_));
    return Outcome::Done;
  }

  void setParked(bool parked) {
    if (std::exchange(parked_, parked) != parked) grid_->countParked(parked);
  }

  void park(bool polling) override {
    setParked(true);
    stopSpinning();
    if (polling) return stepAside();
    grid_->countPoll(false);
    progressed_ = true;
    const Clock::time_point now = Clock::now();
    if (grid_->code().mayBePromoted())
      grid_->variant().foresee(now - std::max(turnStart_, finished_));
    yieldIfDue(now);
  }

  void spin(const machine::Waiter& waiter) override {
    setParked(true);
    if (!spinner_) spinner_.emplace(waiter);
    working_.reset();
    spinner_->lap();
    stepAside();
  }

  std::optional<u64> cancelCluster() override { return grid_->cancelCluster(); }

  void stopSpinning() {
    spinner_.reset();
    if (!working_) working_.emplace();
  }

  void stepAside() {
    grid_->countPoll(true);
    grid_->makeRoom(std::exchange(batch_, {}));
    const Outcome waiting = grid_->hasOneTask() ? Outcome::Stalled : Outcome::Polling;
    suspend(std::exchange(progressed_, false) ? Outcome::Yielded : waiting);
  }

  void yieldIfDue(Clock::time_point now) {
    grid_->widenIfLate(now);
    if (onLauncher_ ? grid_->isLate(now)
                    : now - turnStart_ >= Workers::kTurn && grid_->device().workers().contended()) {
      suspend(Outcome::Yielded);
    }
  }

  void suspend(Outcome outcome) {
    outcome_ = outcome;
    if (!fiber_) return;
    const Clock::time_point left = Clock::now();
    fiber_->suspend();
    away_ += turnStart_ - left;
  }

  void runClusters() {
    while (batch_.count != 0) {
      KernelCode& code = grid_->codeFor(batch_);
      // A runner that a fault passes through is dropped, not pooled.
      std::unique_ptr<machine::Runner> runner = code.takeRunner();
      runner->bind(grid_->launch(), *this, 0);
      runBatches(*runner, code);
      runner->unbind();
      if (!grid_->cancelled()) code.giveRunner(std::move(runner));
    }
  }

  /// Runs until the grid has no more clusters, or has changed its code.
  void runBatches(machine::Runner& runner, const KernelCode& code) {
    // Making a runner and waiting for the JIT are no measure of what a cluster takes.
    Clock::time_point before =
        code.mayBePromoted() || finished_ > turnStart_ ? Clock::now() : turnStart_;
    away_ = {};
    do {
      const u64 count = batch_.count;
      runBatch(runner);
      progressed_ = true;
      grid_->countPoll(false);
      const Clock::time_point now = finished_ = Clock::now();
      const Clock::duration spent = now - std::exchange(before, now) - std::exchange(away_, {});
      worked_ += spent;
      grid_->charge(code, spent, count);
      batch_ = {};
      if (grid_->exhausted()) return;
      dismissed_ = grid_->dismiss();
      if (dismissed_) return;
      yieldIfDue(now);
      if (!fiber_ && outcome_ == Outcome::Yielded) return;
      const auto fitting =
          static_cast<u64>(kBatchTime * count / std::max(spent, Clock::duration{1}));
      batch_ = grid_->take(std::min(fitting, count * kMaxBatchGrowth));
    } while (batch_.count != 0 && &grid_->codeFor(batch_) == &code);
  }

  void runBatch(machine::Runner& runner) {
    // While a cluster that may poll runs, the others stay in `batch_`, for `park` to give back.
    const u64 step = grid_->mayPoll() ? 1 : batch_.count;
    while (batch_.count != 0 && !grid_->cancelled()) {
      const u64 first = batch_.first;
      batch_ = {first + step, batch_.count - step};
      grid_->smSlots().run(runner, grid_->launch(), *this, first, step);
      setParked(false);
      stopSpinning();
    }
  }

  const std::shared_ptr<Grid> grid_;
  std::unique_ptr<Fiber> fiber_;
  Batch batch_;  ///< Taken and not started.
  std::optional<Spinner> spinner_;
  std::optional<PrintfBuffer::Hold> working_{std::in_place};  ///< Unless it spins.
  Outcome outcome_ = Outcome::Done;
  bool progressed_ = false;  ///< Since it last polled.
  bool onLauncher_ = false;
  bool dismissed_ = false;
  bool parked_ = false;  ///< In the cluster that it is running.
  Clock::time_point turnStart_, finished_;
  Clock::duration worked_{};
  Clock::duration away_{};  ///< The time spent suspended during this batch.
};

/// Handing a grid to a worker and waiting for it would cost more than a brief one does.
void Grid::startOnLauncher() {
  liveTasks_.store(1, std::memory_order_relaxed);
  auto task = std::make_unique<GridTask>(shared_from_this());
  if (task->takeTurn(started_, true) != Task::Outcome::Done)
    device_.workers().add(std::move(task), plan_.priority);
}

void Grid::addTask() {
  u32 tasks = liveTasks_;
  do {
    if (tasks >= plan_.residentClusters) return;
  } while (!liveTasks_.compare_exchange_weak(tasks, tasks + 1));
  device_.workers().add(std::make_unique<GridTask>(shared_from_this()), plan_.priority);
}

}  // namespace

Fiber::Stack stackFor(const Device& device, const GridPlan& plan) {
  const bool mayCompile = plan.kernel->callsDeviceRuntime() || plan.code->mayBePromoted();
  return mayCompile || device.plugin() != nullptr ? Fiber::Stack::Usual : Fiber::Stack::Small;
}

// A fiber can come back on another thread, so a caller must not keep the variable's address.
[[gnu::noinline]] bool clusterJustStarted() {
  return runningTask != nullptr && !runningTask->hasParked();
}

[[gnu::noinline]] bool giveWay() { return runningTask != nullptr && runningTask->giveWay(); }

Starter gridStarter(Device& device, GridPlan&& plan) {
  if (device.workers().seeded() != nullptr) return shuffledGridStarter(device, std::move(plan));
  return [grid = std::make_shared<Grid>(device, std::move(plan))](Completion completion) {
    grid->start(std::move(completion));
  };
}

}  // namespace margay::runtime
