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

KernelCode::~KernelCode() {
  Pool& pool = Pool::get();
  std::list<Idle> dropped;
  const std::lock_guard lock(pool.mutex);
  for (const auto entry : idle_) pool.remove(entry, dropped);
}

std::unique_ptr<machine::Runner> KernelCode::takeRunner() {
  Pool& pool = Pool::get();
  std::unique_lock lock(pool.mutex);
  if (idle_.empty()) {
    lock.unlock();
    return executable_->makeRunner();
  }
  pool.remove(idle_.back(), pool.spare);
  idle_.pop_back();
  return std::move(pool.spare.front().runner);
}

void KernelCode::giveRunner(std::unique_ptr<machine::Runner> runner) {
  Pool& pool = Pool::get();
  const size_t bytes = runner->heldBytes();
  std::list<Idle> dropped;  // They are destroyed outside the lock.
  const std::lock_guard lock(pool.mutex);
  if (pool.spare.empty()) pool.spare.emplace_back();
  *idle_.emplace_back(pool.spare.begin()) = {this, std::move(runner), bytes};
  pool.idle.splice(pool.idle.end(), pool.spare, idle_.back());
  pool.bytes += bytes;
  // A kernel that is launched again and again keeps all that it needs.
  while (pool.overflows() && pool.idle.front().code != this) {
    auto& others = pool.idle.front().code->idle_;
    others.erase(others.begin());
    pool.remove(pool.idle.begin(), dropped);
  }
}

}  // namespace margay::runtime
