// One plugin hears of the host's calls, of grids, and of the blocks in them.
#include "runtime/plugin/plugin.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "runtime/calls/allocation.h"
#include "runtime/calls/launch.h"
#include "runtime/device/system.h"
#include "runtime/grid/grid.h"
#include "tests/runtime/status_of.h"

namespace margay::runtime {
namespace {

constexpr std::string_view kPtx = R"(.version 8.0
.target sm_90
.address_size 64
.entry store(.param .u64 word) {
  .reg .b64 %at;
  ld.param.u64 %at, [word];
  st.global.u32 [%at], 1;
  ret;
})";

using Events = std::vector<std::string>;

class Journal final : public Plugin {
 public:
  void kernelLoaded(LoadedKernel& loaded) override {
    events.push_back("load " + loaded.kernel.name());
  }
  RunnerPlugins gridStarts(const Device& device, GridPlan& plan) override {
    events.push_back(fmt::format("grid of {}", plan.launch.grid.x));
    return Plugin::gridStarts(device, plan);
  }
  void blockStarts(const machine::Block& block) override {
    events.push_back(fmt::format("block {}", block.id.x));
  }
  void access(const machine::Warp& /*warp*/, const machine::MemoryAccess& access) override {
    if (access.space == ir::Space::Global) events.emplace_back("store");
  }
  void runnerFails(const std::exception& /*error*/) override { events.emplace_back("fault"); }
  void allocated(const Allocation& allocation) override {
    events.push_back(fmt::format("allocate {}", allocation.size));
  }
  void released(const Allocation& /*allocation*/, Release how) override {
    events.emplace_back(how == Release::Queued ? "queue free" : "free");
  }

  Events events;
};

class Plugins : public testing::Test {
 protected:
  void store(u32 blocks, DevicePtr word) {
    const void* argument = &word;
    const auto binary = std::make_shared<Binary>(std::as_bytes(std::span(kPtx)), "test.ptx");
    launch({device_, {}}, device_.load(binary)->kernel("store"), {{blocks}, {1}}, &argument);
  }

  Journal journal_;
  System system_{{.engine = Engine::Interp, .threads = 1}, nullptr, {}, &journal_};
  Device& device_ = system_.device(0);
};

TEST_F(Plugins, HearHostAndDeviceEventsInOrder) {
  const DevicePtr word = allocate(device_, {4});
  store(2, word);
  device_.synchronize();
  releaseAsync({device_, {}}, device_.memory().findAllocation(word).value());
  device_.synchronize();
  EXPECT_EQ(journal_.events, (Events{"allocate 4", "load store", "grid of 2", "block 0", "store",
                                     "block 1", "store", "queue free", "free"}));
}

TEST_F(Plugins, HearOfAFault) {
  store(1, 64);
  EXPECT_EQ(statusOf([&] { device_.synchronize(); }), Status::IllegalAddress);
  EXPECT_EQ(journal_.events, (Events{"load store", "grid of 1", "block 0", "store", "fault"}));
}

TEST_F(Plugins, HearNothingOfAnotherSystem) {
  const System other({}, nullptr, {}, nullptr);
  EXPECT_NE(allocate(other.device(0), {4}), 0U);
  EXPECT_EQ(journal_.events, Events{});
}

}  // namespace
}  // namespace margay::runtime
