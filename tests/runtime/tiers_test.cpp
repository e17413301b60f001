// When `auto` compiles. The times are given, and not measured.
#include "runtime/kernel/tiers.h"

#include <gtest/gtest.h>

#include <future>

#include "jit/compiler.h"
#include "runtime/calls/launch.h"
#include "runtime/device/system.h"

namespace margay::runtime {
namespace {

const std::string kPtx = R"(.version 8.0
  .target sm_90
  .address_size 64
  .entry count(.param .u64 word) {
    .reg .b64 %at; .reg .b32 %value;
    ld.param.u64 %at, [word];
    ld.global.u32 %value, [%at]; add.u32 %value, %value, 1; st.global.u32 [%at], %value;
    ret; }
  .entry pick(.param .u64 words, .param .u32 step, .param .f32 value) {
    .reg .b64 %at; .reg .b32 %step; .reg .f32 %value;
    ld.param.u64 %at, [words]; ld.param.u32 %step, [step]; ld.param.f32 %value, [value];
    mad.wide.u32 %at, %step, 4, %at; st.global.f32 [%at], %value;
    ret; }
  .entry gate(.param .u64 word) {
    .reg .b64 %at; .reg .b32 %value; .reg .pred %again;
    ld.param.u64 %at, [word];
    wait: ld.volatile.global.u32 %value, [%at]; setp.eq.u32 %again, %value, 0; @%again bra wait;
    ret; })";

class Tiering : public testing::Test {
 protected:
  void SetUp() override {
    if (!jit::available()) GTEST_SKIP() << "there is no JIT";
  }

  std::shared_ptr<DeviceKernel> kernel(const char* name) {
    return device_.load(binary_)->kernel(name);
  }
  Variant& variant(Dim3 block = {}) { return kernel("count")->tiers().variantFor(block, {}); }

  void start(const char* name, u32* word) {
    const void* argument = &word;
    launch({device_, Stream{}}, kernel(name), {}, &argument);
  }

  void finishBackground() {
    const auto done = std::make_shared<std::promise<void>>();
    system_.toolchain().background.post([done] { done->set_value(); });
    done->get_future().wait();
  }

  System system_{Options{.threads = 2, .stats = true}};
  Device& device_ = system_.device(0);
  std::shared_ptr<Binary> binary_ =
      std::make_shared<Binary>(std::as_bytes(std::span(kPtx)), "test.ptx");
  u32* words_ = reinterpret_cast<u32*>(device_.memory().allocate({8, MemoryKind::Pinned}).host);
};

TEST_F(Tiering, AQueuedLaunchTakesCodeThatWasCompiledMeanwhile) {
  start("gate", words_);
  start("count", words_ + 1);
  ASSERT_EQ(variant().code(), nullptr);
  variant().compile();
  std::atomic_ref(words_[0]).store(1);
  device_.synchronize();
  EXPECT_EQ(words_[1], 1U);
  EXPECT_FALSE(kernel("count")->statistics().slowPaths()->totals().empty());
}

TEST_F(Tiering, SpecialisesOnlyOnIndicesThatRepeat) {
  Variant& general = kernel("pick")->tiers().variantFor({}, {});
  general.compile();
  Specialisations& all = general.specialisations();
  std::array<u32, 4> words{0x1000, 0x7f00, 5, 0};
  machine::Launch launch;
  launch.banks[ir::kParamBank] = std::as_bytes(std::span(words));
  const Clock::duration cost = general.expectedCompileTime();
  EXPECT_EQ(all.charge(launch, cost / 2), nullptr);
  const Variant* made = all.charge(launch, cost / 2);
  ASSERT_NE(made, nullptr);
  finishBackground();
  EXPECT_NE(made->code(), nullptr);

  words = {0x2000, 0x7f01, 5, 1};
  EXPECT_EQ(all.find(launch), made);
  u32 more = 0;
  for (words[2] = 6; words[2] < 100; ++words[2]) {
    EXPECT_EQ(all.find(launch), nullptr);
    more += all.charge(launch, cost) != nullptr ? 1 : 0;
  }
  EXPECT_EQ(more, 2U);
}

TEST_F(Tiering, InterpretingAddsUpForEachShape) {
  const Clock::duration third = variant().expectedCompileTime() / 3;
  variant().charge(third, 1);
  variant({32}).charge(third, 1);
  finishBackground();
  EXPECT_EQ(variant().code(), nullptr);
  variant().charge(third, 1);
  finishBackground();
  EXPECT_NE(variant().code(), nullptr);
  EXPECT_EQ(variant({32}).code(), nullptr);
}

TEST_F(Tiering, AGridWaitsForTheJitOnlyIfThatIsQuicker) {
  variant().charge(variant().expectedCompileTime() / 10, 1);
  EXPECT_EQ(variant().codeFor(22), nullptr);
  variant().charge(variant().expectedCompileTime() / 10, 1);
  EXPECT_EQ(variant().codeFor(18), nullptr);
  EXPECT_NE(variant().codeFor(22), nullptr);
}

TEST_F(Tiering, AKernelWithALoopStartsCompiled) {
  EXPECT_FALSE(kernel("gate")->tiers().codeFor({}, {}, {}).mayBePromoted());
  EXPECT_TRUE(kernel("count")->tiers().codeFor({}, {}, {}).mayBePromoted());
}

TEST_F(Tiering, UnloadingDropsWhatWaitsToBeCompiled) {
  std::promise<void> unloaded;
  system_.toolchain().background.post([&] { unloaded.get_future().wait(); });
  variant().foresee(std::chrono::hours(1));
  const std::weak_ptr<Variant> waiting = variant().weak_from_this();
  system_.unload(*binary_);
  EXPECT_TRUE(waiting.expired());
  unloaded.set_value();
  finishBackground();
}

}  // namespace
}  // namespace margay::runtime
