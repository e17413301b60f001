// Grids on the workers: every engine, with one worker and with several.
#include "runtime/calls/launch.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/device/system.h"
#include "runtime/kernel/occupancy.h"
#include "tests/runtime/status_of.h"

namespace margay::runtime {
namespace {

std::string entry(const std::string& name, const std::string& body) {
  return ".entry " + name + R"((.param .u64 words) {
    .reg .b64 %base, %own; .reg .b32 %block, %count, %value; .reg .pred %again;
    ld.param.u64 %base, [words];
    mov.u32 %block, %ctaid.x;
    mov.u32 %count, %nctaid.x;
    mad.wide.u32 %own, %block, 4, %base;
  )" + body +
         "ret; }\n";
}

const std::string kPtx =
    ".version 8.0\n.target sm_90\n.address_size 64\n" +
    entry("count", "red.global.add.u32 [%own], 1;") +
    entry("gate", R"(wait: ld.volatile.global.u32 %value, [%base];
      setp.eq.u32 %again, %value, 0; @%again bra wait;)") +
    // Each block waits, with a plain load, for the word that the block before it writes.
    entry("chain", R"(wait: membar.gl; ld.global.u32 %value, [%own];
      setp.eq.u32 %again, %value, 0; @%again bra wait;
      add.u32 %value, %value, 1; st.global.u32 [%own+4], %value;)") +
    entry("meet", R"(red.global.add.u32 [%base], 1;
      wait: ld.volatile.global.u32 %value, [%base];
      setp.lt.u32 %again, %value, %count; @%again bra wait;)") +
    // The last block lets 0.4 seconds pass before it releases the others.
    entry("late", R"(.reg .b64 %end, %now; setp.lt.u32 %again, %block, 2; @%again bra wait;
      mov.u64 %end, %globaltimer; add.u64 %end, %end, 400000000;
      idle: mov.u64 %now, %globaltimer; setp.lt.u64 %again, %now, %end; @%again bra idle;
      st.global.u32 [%base], 1;
      wait: ld.volatile.global.u32 %value, [%base];
      setp.eq.u32 %again, %value, 0; @%again bra wait;)") +
    entry("broken", "frobnicate %value;");

class Launch : public testing::TestWithParam<std::tuple<Engine, u32>> {
 protected:
  static constexpr u32 kWords = 20000;

  std::shared_ptr<DeviceKernel> kernel(const std::string& name) {
    return device_.load(binary_)->kernel(name);
  }

  void start(const std::string& name, const LaunchConfig& config, const void* pointer,
             const Stream& stream = {}) {
    const void* argument = &pointer;
    launch({device_, stream}, kernel(name), config, &argument);
  }

  System system_{Options{.engine = std::get<0>(GetParam()), .threads = std::get<1>(GetParam())}};
  Device& device_ = system_.device(0);
  std::shared_ptr<Binary> binary_ =
      std::make_shared<Binary>(std::as_bytes(std::span(kPtx)), "test.ptx");
  u32* words_ = reinterpret_cast<u32*>(
      device_.memory().allocate({(kWords + 1) * sizeof(u32), MemoryKind::Pinned}).host);
};

TEST_P(Launch, RunsEveryBlockOnce) {
  for (const u32 blocks : {kWords, 1U, 7U}) start("count", {{blocks}, {3}}, words_);
  device_.synchronize();
  EXPECT_EQ(words_[0], 9U);
  EXPECT_EQ(words_[6], 6U);
  EXPECT_EQ(std::count(words_ + 7, words_ + kWords, 3), kWords - 7);
  EXPECT_EQ(words_[kWords], 0U);
}

TEST_P(Launch, OutlastsTheBacklogFromSeveralThreads) {
  constexpr u32 kEach = 2 * Timeline::kBacklog + 1;
  const auto feed = [&] {
    const Stream stream = Stream::create(false);
    for (u32 i = 0; i < kEach; ++i) start("count", {}, words_, stream);
  };
  std::thread other(feed);
  feed();
  other.join();
  device_.synchronize();
  EXPECT_EQ(words_[0], 2 * kEach);
}

TEST_P(Launch, AWaitingKernelLetsAnotherStreamRun) {
  const Stream waiting = Stream::create(false);
  start("gate", {{4}}, words_, waiting);
  EXPECT_FALSE(device_.query(device_.timeline().pending(waiting)));
  start("count", {}, words_, Stream::create(false));
  device_.synchronize(waiting);
  EXPECT_EQ(words_[0], 1U);
}

TEST_P(Launch, AKernelThatWasBriefDoesNotHoldUpItsLauncher) {
  kernel("gate")->setBriefClusters(kWords);
  start("gate", {{4}}, words_ + 1);
  EXPECT_FALSE(device_.query(device_.timeline().pending(Stream{})));
  std::atomic_ref<u32>(words_[1]).store(1);
  device_.synchronize();

  kernel("count")->setBriefClusters(kWords);
  start("count", {{kWords - 2}, {3}}, words_ + 2);
  device_.synchronize();
  EXPECT_EQ(std::count(words_ + 2, words_ + kWords, 3), kWords - 2);
}

TEST_P(Launch, BlocksWaitForEarlierOnes) {
  words_[0] = 1;
  start("chain", {{500}}, words_);
  device_.synchronize();
  EXPECT_EQ(words_[500], 501U);
}

TEST_P(Launch, AllResidentBlocksMeet) {
  const u32 most = Occupancy(device_.specification(), *kernel("meet")).residentBlocks(1, 0);
  start("meet", {.grid = {most}, .cooperative = true}, words_);
  device_.synchronize();
  EXPECT_EQ(words_[0], most);
  const LaunchConfig tooMany{.grid = {most + 1}, .cooperative = true};
  EXPECT_EQ(statusOf([&] { start("meet", tooMany, words_); }), Status::CooperativeLaunchTooLarge);
}

TEST_P(Launch, ReportsBlocksThatNothingCanRelease) {
  testing::internal::CaptureStderr();
  start("gate", {{2}}, words_, Stream::create(false));
  start("chain", {{1}}, words_, Stream::create(false));
  EXPECT_EQ(statusOf([&] { device_.synchronize(); }), Status::LaunchTimeout);
  const std::string report = testing::internal::GetCapturedStderr();
  for (const char* part : {"deadlock in ", "block (1,0,0), lanes 0x00000001, spins: ld.volatile",
                           "block (0,0,0), lanes 0x00000001, spins: ld.global"}) {
    EXPECT_NE(report.find(part), std::string::npos) << report;
  }
}

TEST_P(Launch, SpinsForAsLongAsAHostThreadCouldReleaseIt) {
  start("gate", {{2}}, words_, Stream::create(false));
  std::thread late([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    start("count", {}, words_, Stream::create(false));
  });
  EXPECT_EQ(statusOf([&] { device_.synchronize(); }), Status::Success);
  late.join();
}

TEST_P(Launch, SpinsForAsLongAsAnotherBlockCouldReleaseIt) {
  start("late", {{3}}, words_);
  device_.synchronize();
  EXPECT_EQ(words_[0], 1U);
}

TEST_P(Launch, AFaultCancelsAllWorkAndOutlastsAReset) {
  u32 onHost = 0;
  testing::internal::CaptureStderr();
  start("gate", {}, words_, Stream::create(false));
  start("count", {{100}}, &onHost);
  start("count", {}, words_);
  EXPECT_EQ(statusOf([&] { device_.synchronize(); }), Status::IllegalAddress);
  const std::string report = testing::internal::GetCapturedStderr();
  EXPECT_EQ(report.rfind("margay: "), 0U) << report;
  EXPECT_EQ(onHost + words_[0], 0U);
  EXPECT_EQ(statusOf([&] { device_.check(); }), Status::IllegalAddress);
  device_.reset();
  EXPECT_EQ(statusOf([&] { device_.activate(Api::Runtime); }), Status::DevicesUnavailable);
}

TEST_P(Launch, RefusesBadLaunchesAndGoesOn) {
  const std::pair<LaunchConfig, Status> cases[] = {
      {{.grid = {0}}, Status::InvalidConfiguration},
      {{.block = {33, 32}}, Status::InvalidConfiguration},
      {{.dynamicSharedBytes = 49153}, Status::InvalidValue},
      {{.grid = {3}, .cluster = Dim3{2}}, Status::InvalidClusterSize},
      {{.grid = {9}, .cluster = Dim3{9}}, Status::InvalidClusterSize},
  };
  for (const auto& each : cases) {
    EXPECT_EQ(statusOf([&] { start("count", each.first, words_); }), each.second);
  }
  testing::internal::CaptureStderr();
  EXPECT_NE(statusOf([&] { kernel("broken"); }), Status::Success);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("frobnicate"), std::string::npos);
  start("count", {.grid = {4}, .cluster = Dim3{2}}, words_);
  device_.synchronize();
  EXPECT_EQ(words_[3], 1U);
}

TEST_P(Launch, AModuleLastsAsLongAsItsLaunches) {
  start("gate", {}, words_);
  start("count", {}, words_ + 1);
  device_.unload(*binary_);
  binary_.reset();
  std::atomic_ref(words_[0]).store(1);
  device_.synchronize();
  EXPECT_EQ(words_[1], 1U);
}

INSTANTIATE_TEST_SUITE_P(Engines, Launch,
                         testing::Combine(testing::Values(Engine::Interp, Engine::Jit,
                                                          Engine::Auto),
                                          testing::Values(1U, 3U, 12U)));

}  // namespace
}  // namespace margay::runtime
