#include "runtime/kernel/kernel_code.h"

#include <mutex>

#include "runtime/host/resources.h"
#include "runtime/host/spin_lock.h"

namespace margay::runtime {
namespace {

constexpr size_t kBytesPerCpu = size_t{32} << 20;
/// Each has a few mappings, and a process may usually have 65,530.
constexpr size_t kMostRunners = 8192;

}  // namespace

struct KernelCode::Pool {
  static Pool& get() {
    static Pool& pool = *new Pool;  // Kernels may still run while the program exits.
    return pool;
  }

  bool overflows() const { return bytes > budget || idle.size() > kMostRunners; }
  void remove(std::list<Idle>::iterator entry, std::list<Idle>& to) {
    bytes -= entry->bytes;
    to.splice(to.begin(), idle, entry);
  }

  const size_t budget = kBytesPerCpu * availableCpus();
  SpinLock mutex;
  std::list<Idle> idle;   ///< The oldest first.
  std::list<Idle> spare;  ///< Empty entries, so that a launch allocates none.
  size_t bytes = 0;
};

KernelCode::KernelCode(std::unique_ptr<machine::Executable> executable, Promotion promotion)
    : pool_(Pool::get()), executable_(std::move(executable)), promotion_(promotion) {}

KernelCode::~KernelCode() {
  std::list<Idle> dropped;
  const std::lock_guard lock(pool_.mutex);
  for (const auto entry : idle_) pool_.remove(entry, dropped);
}

std::unique_ptr<machine::Runner> KernelCode::takeRunner() {
  std::unique_lock lock(pool_.mutex);
  if (idle_.empty()) {
    lock.unlock();
    return executable_->makeRunner();
  }
  pool_.remove(idle_.back(), pool_.spare);
  idle_.pop_back();
  return std::move(pool_.spare.front().runner);
}

void KernelCode::giveRunner(std::unique_ptr<machine::Runner> runner) {
  const size_t bytes = runner->heldBytes();
  std::list<Idle> dropped;  // They are destroyed outside the lock.
  const std::lock_guard lock(pool_.mutex);
  if (pool_.spare.empty()) pool_.spare.emplace_back();
  *idle_.emplace_back(pool_.spare.begin()) = {this, std::move(runner), bytes};
  pool_.idle.splice(pool_.idle.end(), pool_.spare, idle_.back());
  pool_.bytes += bytes;
  // A kernel that is launched again and again keeps all that it needs.
  while (pool_.overflows() && pool_.idle.front().code != this) {
    auto& others = pool_.idle.front().code->idle_;
    others.erase(others.begin());
    pool_.remove(pool_.idle.begin(), dropped);
  }
}

}  // namespace margay::runtime
