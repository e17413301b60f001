// What the JIT concludes from known parameters and from counted loops changes no result.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/test_device.h"

namespace margay::test {
namespace {

constexpr u32 kBlocks = 5, kThreads = 96;

/// The body has the thread's place in the grid in %i and three parameters in %x, %y and %z. It
/// leaves its result in %o.
std::vector<u32> resultsOf(Engine engine, const std::string& body, std::array<u64, 3> values = {}) {
  TestDevice device;
  const DevicePtr out = device.allocate(sizeof(u32) * kBlocks * kThreads);
  device.launch(engine,
                R"(.version 8.0 .target sm_90 .address_size 64
    .entry k(.param .u64 out, .param .u32 x, .param .u32 y, .param .u32 z) {
      .reg .b32 %i, %o, %x, %y, %z, %r<4>; .reg .b64 %a, %d; .reg .pred %p;
      ld.param.u32 %x, [x]; ld.param.u32 %y, [y]; ld.param.u32 %z, [z];
      mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
      mad.lo.s32 %i, %r0, %r1, %r2;)" +
                    body + R"(
      ld.param.u64 %a, [out]; mad.wide.u32 %a, %i, 4, %a; st.global.u32 [%a], %o; })",
                {.grid = {kBlocks}, .block = {kThreads}}, {out, values[0], values[1], values[2]});
  return device.download<u32>(out, size_t{kBlocks} * kThreads);
}

void expectResults(const std::string& body, std::array<u64, 3> values, auto expected) {
  std::vector<u32> wanted;
  for (u32 i = 0; i < kBlocks * kThreads; ++i) wanted.push_back(static_cast<u32>(expected(i)));
  for (const Engine engine : engines()) {
    ASSERT_EQ(resultsOf(engine, body, values), wanted) << fmt::format(
        "{} with {}, {}, {}: {}", nameOf(engine), values[0], values[1], values[2], body);
  }
}

TEST(Specialisation, DividesByAnyKnownDivisor) {
  for (const u32 d : {1U, 2U, 3U, 7U, 32U, 48U, 96U, 100U, 641U, 0x7fffffffU, 0x80000000U, ~4U}) {
    for (const u32 start : {0U, 0x7ffffc00U, 0x7fffff80U, ~200U}) {
      const auto of = [](const char* op) {
        return fmt::format("add.u32 %r0, %i, %y; {} %o, %r0, %x;", op);
      };
      const auto wide = [](u32 word) { return s64{static_cast<s32>(word)}; };
      expectResults(of("div.u32"), {d, start}, [&](u32 i) { return (i + start) / d; });
      expectResults(of("rem.u32"), {d, start}, [&](u32 i) { return (i + start) % d; });
      expectResults(of("div.s32"), {d, start}, [&](u32 i) { return wide(i + start) / wide(d); });
      expectResults(of("rem.s32"), {d, start}, [&](u32 i) { return wide(i + start) % wide(d); });
    }
  }
}

TEST(Specialisation, TakesAProductForAQuotientOnlyIfItIsOne) {
  const std::string body =
      "add.u32 %r0, %i, %z; mul.hi.u32 %r1, %r0, %x; add.u32 %r1, %r1, %r0; shr.u32 %o, %r1, %y;";
  // The first factor divides by 96 with a shift of 7. The others are a little off.
  for (const u64 factor : {0x55555556U, 0x55555555U, 0x55555600U, 0x55600000U}) {
    for (const u32 start : {0U, 0x7ffffc00U}) {
      expectResults(body, {factor, 7, start},
                    [&](u32 i) { return (((i + start) * factor >> 32) + i + start) >> 7; });
    }
  }
}

TEST(Specialisation, AGridStrideLoopRunsAsOftenAsItMust) {
  const std::string body = R"(mov.u32 %r1, %nctaid.x; mov.u32 %r0, %i; mov.u32 %o, 0;
    L: rem.u32 %r2, %r0, 1024; add.u32 %o, %o, %r2; mad.lo.u32 %r0, %r1, 96, %r0;
    setp.lt.s32 %p, %r0, %x; @%p bra L;)";
  for (const u32 end : {1U, 480U, 481U, 960U, 961U, 1025U, 1441U}) {
    expectResults(body, {end}, [&](u32 i) {
      u32 sum = i;
      while ((i += kBlocks * kThreads) < end) sum += i % 1024;
      return sum;
    });
  }
}

TEST(Specialisation, ACountedLoopStillFaultsPastItsArray) {
  const std::string body = R"(.shared .align 4 .b8 s[256]; mov.u32 %r0, s; mov.u32 %r1, 0;
    L: st.shared.u32 [%r0], %r1; add.u32 %r0, %r0, 4; add.u32 %r1, %r1, 1;
    setp.ne.u32 %p, %r1, %x; @%p bra L; mov.u32 %o, %r1;)";
  expectResults(body, {64}, [](u32) { return 64; });
  for (const Engine engine : engines())
    EXPECT_THROW(resultsOf(engine, body, {2000}), machine::Fault) << nameOf(engine);
}

TEST(Specialisation, EachLaneHasItsOwnBytesOfLocalMemory) {
  // All lanes write bytes, then one lane alone changes one, and all read their word back.
  const std::string body = R"(.local .align 4 .b8 l[8]; mov.u64 %d, l; st.local.u32 [%d + 4], -1;
    cvt.u64.u32 %a, %x; add.u64 %a, %a, %d; st.local.u8 [%a], %i;
    setp.ne.u32 %p, %r2, 37; @%p bra ALL;
    ld.local.s8 %r0, [%a]; add.u32 %r0, %r0, 1; st.local.u8 [%a], %r0;
    ALL: ld.local.u32 %o, [%d + 4];)";
  for (const u32 place : {4U, 5U, 7U}) {
    expectResults(body, {place}, [&](u32 i) {
      return ~((~(i + (i % kThreads == 37 ? 1 : 0)) & 0xff) << (place - 4) * 8);
    });
  }
}

}  // namespace
}  // namespace margay::test
