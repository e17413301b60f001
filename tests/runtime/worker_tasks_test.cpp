#include "runtime/stream/worker_tasks.h"

#include <gtest/gtest.h>

namespace margay::runtime {
namespace {

TEST(FanOut, MakesEveryCallAndLeavesManyToTheWorkers) {
  Workers workers(3);
  for (const u64 count : {0, 1, 8, 9, 35, 1000}) {
    std::atomic<u64> here = 0, elsewhere = 0;
    fanOut(workers, count, 0, [&, caller = std::this_thread::get_id()] {
      ++(std::this_thread::get_id() == caller ? here : elsewhere);
    });
    ASSERT_TRUE(workers.waitUntilIdle(std::chrono::hours(1)));
    EXPECT_EQ(here + elsewhere, count);
    EXPECT_EQ(here, count <= 8 ? count : 0);
  }
}

}  // namespace
}  // namespace margay::runtime
