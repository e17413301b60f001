// The public API, as a user's unit test would use it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <margay/margay.h>

#include <cfenv>

namespace margay::api {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kPtx = R"(.version 8.0
.target sm_90
.address_size 64
.file 1 "swap.cu"
.global .u32 bias = 100;
.entry swap(.param .u64 out, .param .u32 factor) {
  .reg .b64 %out; .reg .b32 %r<5>;
  .shared .align 4 .b32 tile[64];
  .loc 1 7 0
  mov.u32 %r0, %tid.x;
  ld.param.u32 %r1, [factor];
  mul.lo.u32 %r1, %r1, %r0;
  mov.u32 %r2, tile;
  mad.lo.u32 %r3, %r0, 4, %r2;
  st.shared.u32 [%r3], %r1;
  .loc 1 8 0
  bar.sync 0;
  xor.b32 %r3, %r0, 32;
  mad.lo.u32 %r3, %r3, 4, %r2;
  ld.shared.u32 %r1, [%r3];
  ld.global.u32 %r4, [bias];
  add.u32 %r1, %r1, %r4;
  ld.param.u64 %out, [out];
  mad.wide.u32 %out, %r0, 4, %out;
  st.global.u32 [%out], %r1;
  ret;
}
.entry meet(.param .u64 count, .param .u32 goal) {
  .reg .b64 %count; .reg .b32 %seen, %goal; .reg .pred %again;
  ld.param.u64 %count, [count];
  ld.param.u32 %goal, [goal];
  red.global.add.u32 [%count], 1;
wait:
  ld.volatile.global.u32 %seen, [%count];
  setp.lt.u32 %again, %seen, %goal;
  @%again bra wait;
}
.entry literal(.param .u64 out) {
  .reg .b64 %out; .reg .f32 %x;
  ld.param.u64 %out, [out];
  add.rn.f32 %x, 0.7, 1e-9;
  st.global.f32 [%out], %x;
}
.entry forever() { again: bra again; }
.entry broken() { frobnicate; }
)";

/// The code of the error that `call` throws, and its message.
template <class Call>
std::string failureOf(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return std::to_string(error.code()) + ": " + error.what();
  }
  return "none";
}

class Api : public testing::Test {
 protected:
  Device device_{{"--timeout=1000"}};
  Module module_ = device_.load(kPtx, "test.ptx");
  Kernel swap_ = module_.kernel("swap");
  Buffer<unsigned> out_ = device_.allocate<unsigned>(64);
};

TEST_F(Api, LaunchesWithBuffersValuesAndVariables) {
  EXPECT_THAT(module_.kernels(), ElementsAre("broken", "forever", "literal", "meet", "swap"));
  const Buffer<unsigned> bias = module_.variable<unsigned>("bias");
  EXPECT_THAT(bias.read(), ElementsAre(100));
  bias.write({1000});
  swap_.launch({1, 64}, {out_, 3});
  for (unsigned thread = 0; thread < 64; ++thread)
    EXPECT_EQ(out_.read()[thread], 1000 + 3 * (thread ^ 32));
}

TEST(FloatMode, ReachesNoKernelAndIsKept) {
  std::fenv_t saved;
  std::feholdexcept(&saved);
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_ALL_EXCEPT);
  const Device device({"--engine=jit", "--timeout=99.9", "--sms=2", "--memory=0.1G"});
  const Buffer<unsigned> out = device.allocate<unsigned>(1);
  device.load(kPtx).kernel("literal").launch({}, {out});
  const std::tuple mode(std::fegetround(), fegetexcept(), std::fetestexcept(FE_ALL_EXCEPT));
  std::fesetenv(&saved);
  EXPECT_EQ(mode, std::tuple(FE_UPWARD, FE_ALL_EXCEPT, 0));
  EXPECT_THAT(out.read(), ElementsAre(0x3f333333));
}

TEST_F(Api, StepsThroughWarpsInTurn) {
  Stepper launch = swap_.start({1, 64}, {out_, 3});
  const Position first = launch.position();
  EXPECT_EQ(std::tie(first.instruction, first.file, first.line, first.address, first.lanes),
            std::tuple("mov.u32 %r0, %tid.x", "swap.cu", 7, 10, ~0U));
  while (launch.position().line != 8) launch.step();
  EXPECT_EQ(launch.reg("%r1", 5), 15);
  unsigned stored = 0;
  launch.readShared(&stored, sizeof stored, launch.reg("%r3", 7));
  EXPECT_EQ(stored, 21);

  launch.step();
  EXPECT_EQ(launch.position().warp, 1);
  EXPECT_EQ(launch.position().instruction, first.instruction);
  EXPECT_EQ(out_.read()[0], 0);
  int steps = 7;
  while (++steps, launch.step()) continue;
  EXPECT_EQ(steps, 2 * 16);
  EXPECT_EQ(out_.read()[0], 196);
  EXPECT_THAT(failureOf([&] { launch.position(); }), HasSubstr("swap has ended"));
}

TEST_F(Api, StepsBlocksThatWaitForEachOther) {
  const Kernel meet = module_.kernel("meet");
  meet.start({4, 1}, {out_, 4}).finish();
  EXPECT_EQ(out_.read()[0], 4);
  EXPECT_THAT(failureOf([&] {
                meet.start({2, 1}, {out_, 99}).finish();
              }),
              HasSubstr("702: deadlock in meet"));
}

TEST_F(Api, HandlesOutliveTheirDeviceAndALaunchCanBeAbandoned) {
  Stepper launch = Device().load(kPtx).kernel("forever").start({});
  for (int step = 0; step < 100; ++step) ASSERT_TRUE(launch.step());
  EXPECT_THAT(Device().upload<int>({4, 5}).read(), ElementsAre(4, 5));
}

TEST(ApiFiles, RunMachineCodeFromAFatbin) {
  const Device device({"--isa=sass"});
  const Kernel shape = device.loadFile(MARGAY_TESTS_DIR "/fixtures/kernels.fatbin").kernel("shape");
  const auto out = device.allocate<unsigned>(6);
  Stepper launch = shape.start({2, 3}, {nullptr, out});
  while (!launch.position().instruction.starts_with("STG")) ASSERT_TRUE(launch.step());
  const std::string store = launch.position().instruction;
  EXPECT_EQ(launch.reg(store.substr(store.rfind('R'))), 1121103) << store;
  launch.finish();
  EXPECT_THAT(out.read(), testing::Each(1121103));
}

TEST_F(Api, MistakesAreNamed) {
  const auto other = Device().allocate<int>(64);
  const Stepper launch = swap_.start({1, 8}, {out_, 1});
  const std::pair<std::function<void()>, const char*> cases[] = {
      {[] { Device({"--fast"}); }, "unknown option '--fast'"},
      {[] { Device({"--seed"}); }, "--seed needs a value"},
      {[] { Device({"--engine=gpu"}); }, "'gpu' is not an engine"},
      {[&] { device_.loadFile("/no/such.ptx"); }, "cannot read /no/such.ptx"},
      {[&] { device_.load("hello"); }, "not PTX, a cubin or a fatbin"},
      {[&] { device_.loadFile("/bin/sh"); }, "has no device code"},
      {[&] { device_.allocate<double>(~size_t{0} / 2); }, "cannot allocate"},
      {[&] { module_.kernel("swab"); }, "0 kernels named 'swab'. Ask for one of:\n  broken"},
      {[&] { module_.kernel("broken"); }, "frobnicate"},
      {[&] { module_.variable<int>("tile"); }, "no variable 'tile'"},
      {[&] { out_.write(std::vector<unsigned>(65)); }, "260 bytes at offset 0 do not fit"},
      {[&] { swap_.launch({}, {out_}); }, "takes 2 argument(s), and 1 were given"},
      {[&] {
         swap_.launch({}, {out_, 1.0});
       },
       "parameter 1 of swap has 4 bytes"},
      {[&] {
         swap_.launch({}, {other, 1});
       },
       "is on another device"},
      {[&] {
         swap_.launch({1, 2000}, {out_, 1});
       },
       "9: cannot run swap"},
      {[&] { launch.reg("%r9"); }, "no register '%r9'"},
      {[&] { launch.reg("%r0", 8); }, "has no lane 8"},
      {[&] { launch.readShared(nullptr, 1, 4096); }, "do not fit in shared memory"},
  };
  for (const auto& [call, message] : cases) EXPECT_THAT(failureOf(call), HasSubstr(message));
  swap_.launch({1, 64}, {out_, 1});
  EXPECT_EQ(out_.read()[32], 100);
}

TEST(ApiFaults, CarryTheReport) {
  const auto swap = [] { return Device().load(kPtx).kernel("swap"); };
  const auto report = AllOf(HasSubstr("700: "), HasSubstr("global write in swap at swap.cu:8"));
  EXPECT_THAT(failureOf([&] { swap().launch({1, 64}, {nullptr, 1}); }), report);
  EXPECT_THAT(failureOf([&] { swap().start({1, 64}, {nullptr, 1}).finish(); }), report);
  EXPECT_THAT(failureOf([] { Device({"--timeout=0.01"}).load(kPtx).kernel("forever").launch({}); }),
              AllOf(HasSubstr("702: "), HasSubstr("timeout in forever")));
}

}  // namespace
}  // namespace margay::api
