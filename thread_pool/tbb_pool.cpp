#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include "thread_pool/thread_pool.h"

namespace margay {
namespace {

/// For all pools together. Threads start only when there is work for them.
constexpr size_t kMostThreads = 4096;

class Arena final : public ThreadPool {
 public:
  /// No place is kept for a caller, since none joins in.
  explicit Arena(int threads) : arena_(threads, 0) { arena_.initialize(); }

  void enqueue(void (*function)(void*), void* argument) override {
    arena_.enqueue([=] { function(argument); });
  }

 private:
  tbb::task_arena arena_;
};

/// TBB calls the loader when it is first used. Here its lock is held already, and none of Margay's.
[[gnu::constructor]] void startTbb() {
  [[maybe_unused]] static const auto* volatile limit =
      new tbb::global_control(tbb::global_control::max_allowed_parallelism, kMostThreads);
  const Arena first(1);
}

}  // namespace
}  // namespace margay

extern "C" [[gnu::visibility("default")]] margay::ThreadPool* margay_make_thread_pool(int threads) {
  return new margay::Arena(threads);
}
