// The instructions that check a warp's addresses at once miss no lane's mistake, and blame no
// lane for an address that it does not use.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/test_device.h"

namespace margay::test {
namespace {

using testing::HasSubstr;

constexpr u32 kPiece = 16, kBytes = kWarpSize * kPiece;

/// Each lane has its own piece of shared memory in %s, and of a buffer in %g. %p holds in one
/// lane, whose %s and %g are `shared` and `global` bytes further on. %h is in another buffer.
struct Trial {
  std::string body;
  u32 lane = 0;
  s64 shared = 0, global = 0;
};

/// Gives shared memory, which starts as ones. The first buffer counts from 0, the other from 1000.
std::vector<u32> run(Engine engine, const Trial& how) {
  TestDevice device;
  std::vector<u32> words(kBytes / sizeof(u32));
  std::iota(words.begin(), words.end(), 0);
  const DevicePtr first = device.upload(words), out = device.allocate(kBytes);
  std::iota(words.begin(), words.end(), 1000);
  device.launch(engine,
                fmt::format(R"(.version 8.7
.target sm_90
.address_size 64
.entry k(.param .u64 g, .param .u64 h, .param .u64 out) {{
  .reg .pred %p; .reg .b32 %t, %own, %s, %r<4>; .reg .b64 %g, %h, %out, %at;
  .shared .align 16 .b8 s[512];
  mov.u32 %t, %tid.x; setp.eq.u32 %p, %t, {}; mul.wide.u32 %at, %t, 16;
  ld.param.u64 %g, [g]; add.u64 %g, %g, %at; @%p add.s64 %g, %g, {};
  ld.param.u64 %h, [h]; add.u64 %h, %h, %at;
  mov.u32 %own, s; mad.lo.u32 %own, %t, 16, %own; mov.u32 %s, %own; @%p add.s32 %s, %s, {};
  st.shared.v4.u32 [%own], {{1, 1, 1, 1}}; bar.sync 0;
  {}
  cp.async.wait_all; bar.sync 0;
  ld.shared.v4.u32 {{%r0, %r1, %r2, %r3}}, [%own];
  ld.param.u64 %out, [out]; add.u64 %out, %out, %at; st.global.v4.u32 [%out], {{%r0, %r1, %r2, %r3}};
}})",
                            how.lane, how.global, how.shared, how.body),
                {.block = {kWarpSize}}, {first, device.upload(words), out});
  return device.download<u32>(out, words.size());
}

void expectFault(const Trial& how, const std::string& access) {
  for (const Engine engine : engines()) {
    EXPECT_THAT([&] { run(engine, how); },
                testing::ThrowsMessage<machine::Fault>(testing::AllOf(
                    HasSubstr(access), HasSubstr(fmt::format("({},0,0)", how.lane)))))
        << nameOf(engine) << ": " << how.body << " at " << how.shared << ", " << how.global;
  }
}

constexpr const char* kCopy = "cp.async.cg.shared.global [%s], [%g], 16;";

TEST(LaneAddresses, OneBadLaneFaults) {
  for (const u32 lane : {0U, 13U, 31U}) {
    const s64 own = lane * kPiece;
    for (const s64 by : {s64{8}, kBytes - own, -own - 4096, s64{INT32_MIN}}) {
      expectFault({kCopy, lane, by}, "shared write");
      expectFault(
          {"ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r1, %r2, %r3}, [%s];", lane, by},
          "shared read");
      expectFault({"stmatrix.sync.aligned.m8n8.x4.shared.b16 [%s], {%t, %t, %t, %t};", lane, by},
                  "shared write");
    }
    for (const s64 by : {s64{8}, kBytes - own, -own - kPiece, s64{1} << 36})
      expectFault({kCopy, lane, 0, by}, "global read");
  }
}

TEST(LaneAddresses, ALaneMayDifferFromTheRest) {
  constexpr s64 kWild = 0x7654'3218;
  const std::pair<Trial, std::array<u32, 4>> cases[] = {
      {{"@!%p cp.async.cg.shared.global [%s], [%g], 16;", 0, kWild, kWild}, {1, 1, 1, 1}},
      {{"cp.async.cg.shared.global [%s], [%g], 16, %p;", 0, 0, kWild}, {0, 0, 0, 0}},
      {{"selp.u32 %r0, 8, 16, %p; cp.async.cg.shared.global [%s], [%g], 16, %r0;", 5}, {20, 21}},
      {{std::string("@%p mov.u64 %g, %h;") + kCopy, 5}, {1020, 1021, 1022, 1023}},
      {{"cp.async.cg.shared.global [%own], [%g], 16;"
        "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r0, %r1}, [%s];",
        16, kWild},
       {64, 65, 66, 67}}};
  for (const Engine engine : engines()) {
    for (const auto& [how, piece] : cases) {
      std::vector<u32> expected(kBytes / sizeof(u32));
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::copy(piece, &expected[how.lane * piece.size()]);
      EXPECT_EQ(run(engine, how), expected) << nameOf(engine) << ": " << how.body;
    }
  }
}

}  // namespace
}  // namespace margay::test
