// Threads that wait for each other inside a block: what they get, and when it is a deadlock.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "emulator/ir/passes/passes.h"
#include "emulator/machine/schedule/wait_loops.h"
#include "emulator/ptx/load.h"
#include "tests/support/module_text.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

using testing::HasSubstr;

const std::string kFlag = ".shared .align 8 .u32 flag[2];";

/// Two warps run `body` with 100 plus the thread's number in %r0, and %p0 set in lanes 0 to 15.
/// Returns each thread's %r0.
std::vector<u64> run(Engine engine, const std::string& body, const std::string& top = "") {
  constexpr u32 kThreads = 2 * kWarpSize;
  TestDevice device;
  const DevicePtr out = device.allocate(kThreads * sizeof(u64));
  const std::string start =
      "st.shared.u64 [flag], 0; bar.sync 0; mov.u32 %r0, %laneid; setp.lt.u32 %p0, %r0, 16;"
      "mov.u32 %r0, %tid.x; add.u32 %r0, %r0, 100;";
  device.launch(engine, moduleText(top + kFlag, start + body + "cvt.u64.u32 %d0, %r0;"),
                {.block = {kThreads}}, {out});
  return device.download<u64>(out, kThreads);
}

std::string deadlockOf(Engine engine, const std::string& body) {
  try {
    run(engine, body);
  } catch (const machine::Fault& fault) {
    if (fault.kind() == machine::Fault::Kind::Deadlock) return fault.what();
  }
  return "none";
}

const std::string kShuffle = "shfl.sync.down.b32 %r0, %r0, 8, 31, ";

// The values are an H100's, for lanes 7, 8 and 16.
TEST(AbsentLanes, GiveWhatTheyDoOnTheHardware) {
  const std::pair<std::string, std::array<u64, 3>> cases[] = {
      {"@!%p0 exit;" + kShuffle + "-1;", {115, 0, 0}},
      {"@%p0 " + kShuffle + "0xffff;", {115, 0, 116}},
      {"@%p0 " + kShuffle + "-1;", {115, 0, 116}},
      {"@%p0 shfl.down.b32 %r0, %r0, 8, 31;", {115, 0, 116}},
      {"@%p0 shfl.sync.down.b32 %r0|%p1, %r0, 8, 31, 0xffff; @%p0 selp.b32 %r0, 1, 2, %p1;",
       {1, 1, 116}},
      {"selp.b32 %r1, 0xffff, 0xffff0000, %p0; shfl.sync.bfly.b32 %r0, %r0, 16, 31, %r1;",
       {123, 124, 100}},
      {kShuffle + "0xffff;", {115, 116, 124}},
      {"vote.sync.ballot.b32 %r0, 1, 0xffff;", {kAllLanes, kAllLanes, kAllLanes}},
      {"@%p0 " + kShuffle + "-1; shfl.sync.down.b32 %r0, %r0, 1, 31, -1;", {116, 117, 117}},
      {"@%p0 bar.sync 0;", {107, 108, 116}},
      {"@%p0 bar.sync 0; bar.sync 0;", {107, 108, 116}},
  };
  for (const Engine engine : engines()) {
    for (const auto& [body, expected] : cases) {
      const std::vector<u64> values =
          run(engine, body, body.find(".sync") != body.npos ? "" : kPascal);
      EXPECT_EQ((std::array{values[7], values[8], values[16]}), expected)
          << nameOf(engine) << ": " << body;
    }
  }
}

// Lanes 0 to 15 wait at the last vote when the exit of 24 to 31 frees the others from the first.
TEST(AbsentLanes, AreNotMetAtAVoteWithAnotherMask) {
  const std::string body =
      "mov.u32 %r1, %laneid; setp.lt.u32 %p1, %r1, 24; @!%p0 bra HIGH;"
      "vote.sync.ballot.b32 %r0, %p0, -1; bra END;"
      "HIGH: @!%p1 bra LATE; vote.sync.ballot.b32 %r2, 1, 0xffff0000;"
      "vote.sync.ballot.b32 %r0, 1, -1; bra END;"
      "LATE: st.shared.u32 [flag], 1; exit; END:";
  for (const Engine engine : engines()) {
    const std::vector<u64> values = run(engine, body);
    EXPECT_EQ(values[0], 0xffffff) << nameOf(engine);
    EXPECT_EQ(values[16], 0xffffff) << nameOf(engine);
  }
}

// An H100 hangs in each of these.
TEST(Deadlocks, ACollectiveNeverMeetsABarrierOrAnotherKind) {
  const std::string shuffle = kShuffle + "-1", ballot = "vote.sync.ballot.b32 %r0, 1, -1";
  const std::pair<std::string, std::string> cases[] = {
      {shuffle, "bar.sync 0"},
      {shuffle, "barrier.sync 0"},
      {ballot, "bar.sync 0"},
      {"bar.warp.sync -1", "bar.sync 0"},
      {shuffle, "bar.warp.sync -1"},
      {"redux.sync.add.u32 %r0, %r0, -1", "bar.sync 0"},
      {shuffle, ballot}};
  for (const Engine engine : engines()) {
    for (const auto& [half, whole] : cases) {
      const std::string report = deadlockOf(engine, "@%p0 " + half + ";" + whole + ";");
      EXPECT_THAT(report,
                  HasSubstr("warp 1 of block (0,0,0), lanes 0x0000ffff, waits: @%p0 " + half));
      EXPECT_THAT(report, HasSubstr("lanes 0xffff0000, waits: " + whole));
    }
  }
}

const std::string kPoll = "ld.volatile.shared.u32 %r1, [flag]; setp.eq.u32 %p1, %r1, 0;";
const std::string kTryLock = "atom.shared.cas.b32 %r1, [flag], 0, 1; setp.eq.u32 %p1, %r1, 0;";

TEST(Deadlocks, SpinsOnSharedMemoryAreReported) {
  const std::pair<std::string, std::string> cases[] = {
      {"L:" + kPoll + "@%p1 bra L;", "lanes 0xffffffff, spins: ld.volatile.shared.u32 %r1, [flag]"},
      {"@%p0 bra B; L:" + kPoll + "@%p1 bra L; B: bar.sync 0; st.shared.u32 [flag], 1;",
       "lanes 0x0000ffff, waits: bar.sync 0"},
      {"L:" + kTryLock + "@!%p1 bra L;", "lanes 0xfffffffe, spins: atom.shared.cas"},
      {"mbarrier.init.shared.b64 [flag], 99; bar.sync 0; mbarrier.arrive.shared.b64 %d2, [flag];"
       "L: mbarrier.try_wait.shared.b64 %p1, [flag], %d2; @!%p1 bra L;",
       "spins: mbarrier.try_wait"},
  };
  for (const Engine engine : engines()) {
    for (const auto& [body, place] : cases) {
      EXPECT_THAT(deadlockOf(engine, body), HasSubstr(place)) << nameOf(engine);
    }
  }
}

TEST(Deadlocks, ALongExchangeIsNone) {
  // Each warp waits for its turn in the same loop 2,000 times.
  const std::string turns =
      "mov.u32 %r0, %warpid; L: ld.volatile.shared.u32 %r1, [flag]; setp.ne.u32 %p1, %r1, %r0;"
      "@%p1 bra L; add.u32 %r1, %r1, 1; st.volatile.shared.u32 [flag], %r1; add.u32 %r0, %r0, 2;"
      "setp.lt.u32 %p1, %r0, 4000; @%p1 bra L;";
  // One warp waits while the other counts in memory.
  const std::string count =
      "mov.u32 %r2, %warpid; setp.eq.u32 %p2, %r2, 0; @%p2 bra L;"
      "C: atom.shared.add.u32 %r0, [flag+4], 32; setp.lt.u32 %p1, %r0, 9000000; @%p1 bra C;"
      "st.shared.u32 [flag], 7; L:" +
      kPoll + "@%p1 bra L; mov.u32 %r0, %r1;";
  for (const Engine engine : engines()) {
    EXPECT_EQ(run(engine, turns)[0], 4000);
    EXPECT_EQ(run(engine, count)[0], 7);
  }
}

TEST(WaitLoops, AreThoseThatOnlyAnotherThreadCanEnd) {
  using enum ir::Wait;
  const std::string again = "@%p1 bra L;", bump = "add.u32 %r2, %r2, 1;";
  const std::string lapsed = "mov.u32 %r2, %clock; setp.gt.u32 %p2, %r2, 99;";
  const std::string work = "ld.shared.u32 %r2, [flag+4];" + bump + "st.shared.u32 [flag+4], %r2;";
  const std::pair<std::string, ir::Wait> cases[] = {
      {kPoll + again, OnCluster},
      {"ld.volatile.u32 %r1, [%d2]; setp.eq.u32 %p1, %r1, 0;" + again, OnGlobalMemory},
      {bump + kPoll + again, OnCluster},
      {lapsed + "@%p2 nanosleep.u32 %r2;" + kPoll + again, OnCluster},
      {"setp.ne.u32 %p2, %r1, 0; @%p2 bra E;" + kPoll + "bra L;", OnCluster},
      {"atom.shared.add.u32 %r1, [flag], 0; setp.eq.u32 %p1, %r1, 0;" + again, OnCluster},
      {kPoll + "vote.sync.any.pred %p1, %p1, -1;" + again, OnCluster},
      // A critical section inside the loop, as nvcc leaves it and as people write it.
      {kTryLock + "setp.ne.u32 %p2, %r1, 0; @%p2 bra S;" + work +
           "S: not.pred %p3, %p1; @%p3 bra L;",
       OnCluster},
      {kTryLock + "@!%p1 bra S;" + work + "mov.u32 %r3, 1; S: setp.eq.u32 %p1, %r3, 0;" + again,
       OnCluster},
      // These give up in the end, or change memory.
      {bump + "setp.gt.u32 %p2, %r2, 99; @%p2 bra E;" + kPoll + again, Unknown},
      {lapsed + "@%p2 trap;" + kPoll + again, Unknown},
      {lapsed + kPoll + "@%p2 mov.pred %p1, 0;" + again, Unknown},
      {lapsed + "@%p2 st.shared.u32 [flag], 1;" + kPoll + again, Unknown},
      {"add.u64 %d2, %d2, 4; ld.u32 %r1, [%d2]; setp.eq.u32 %p1, %r1, 0;" + again, Unknown},
      {"ld.u64 %d2, [%d2]; setp.ne.u64 %p1, %d2, 0;" + again, Unknown},
      {work + kPoll + again, Unknown},
      {"red.shared.add.u32 [flag], 1;" + kPoll + again, Unknown},
      {kPoll + "add.u32 %r2, %r1, 1; atom.shared.cas.b32 %r3, [flag], %r1, %r2;" + again, Unknown},
      {kTryLock + "@%p1 bra S;" + work + "S: @!%p1 bra L;", Unknown},
      {"bar.sync 0;" + kPoll + again, Unknown},
  };
  for (const auto& [body, expected] : cases) {
    const std::string text = moduleText(kFlag, "L:" + body + "E: cvt.u64.u32 %d0, %r2;");
    const ir::Kernel kernel = ir::prepare(ptx::load(text, "m")->lower("k", {}).program);
    ASSERT_EQ(kernel.loops.size(), 1) << body;
    EXPECT_EQ(ir::classifyWait(kernel, kernel.loops[0]), expected) << body;
  }
}

}  // namespace
}  // namespace margay::test
