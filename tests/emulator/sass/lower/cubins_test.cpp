// What the fixtures' machine code computes, for every architecture and on every engine.
#include <algorithm>

#include "emulator/ptx/load.h"
#include "tests/fixtures/kernels.h"

namespace margay::test {
namespace {

/// Calls `check(engine, module)` for each cubin on each engine.
template <class Check>
void forEachCubin(Check check) {
  ASSERT_EQ(fixtures().cubins.size(), 7);
  for (const auto& [architecture, bytes] : fixtures().cubins) {
    const std::unique_ptr<Module> module = sass::load(bytes, "kernels");
    for (const Engine engine : engines()) {
      SCOPED_TRACE("sm_" + std::to_string(architecture) + " on " + nameOf(engine));
      check(engine, *module);
    }
  }
}

void expectEverywhere(std::string_view kernel, const std::vector<u32>& expected,
                      const Shape& shape = kTwoBlocks) {
  forEachCubin([&](Engine engine, const Module& module) {
    EXPECT_EQ(run(engine, module, kernel, shape), expected);
  });
}

class BothInstructionSets : public testing::TestWithParam<const char*> {};

TEST_P(BothInstructionSets, GiveTheSameBits) {
  const std::vector<u32> expected =
      run(Engine::Interpreter, *ptx::load(fixtures().ptx, "kernels"), GetParam());
  ASSERT_NE(std::ranges::min(expected), std::ranges::max(expected));
  expectEverywhere(GetParam(), expected);
}

INSTANTIATE_TEST_SUITE_P(Cubin, BothInstructionSets,
                         testing::Values("arithmetic", "table", "recursion", "pointers", "turns",
                                         "crossing", "neighbours", "symbols", "growing"),
                         [](const auto& test) { return test.param; });

TEST(Cubin, BankZeroHoldsTheLaunch) {
  expectEverywhere("shape", std::vector<u32>(35, 6472305), {.grid = {7, 4, 6}, .block = {5, 3, 2}});
}

TEST(Cubin, RelocationsReachGlobalsAndConstants) {
  const u32 primes[] = {2, 3, 5, 7}, powers[] = {10, 100, 1000, 10000};
  std::vector<u32> expected;
  for (u32 t = 0; t < 32; ++t) {
    expected.push_back(primes[t % 4] + powers[t / 4 % 4] +
                       (t < 16 ? primes[2 + t % 2] : powers[1 + t % 2]));
  }
  expectEverywhere("symbols", expected, {.block = {32}});
}

TEST(Cubin, BarrierWaitsForLanesThatLoopForLong) {
  expectEverywhere("reconvergence", std::vector<u32>(32, ~0U), {.block = {32}});
}

TEST(Cubin, PartOfAWarpTakesTheDivergentPaths) {
  const Shape shape{.block = {20}};
  expectEverywhere(
      "recursion",
      run(Engine::Interpreter, *ptx::load(fixtures().ptx, "kernels"), "recursion", shape), shape);
}

TEST(Cubin, DeepRecursionOverflowsTheStack) {
  forEachCubin([](Engine engine, const Module& module) {
    EXPECT_TRUE(mentions(messageOf<machine::Fault>([&] { run(engine, module, "overflow"); }),
                         "stack overflow in overflow"));
  });
}

TEST(Cubin, CallThroughAStrayPointerFaults) {
  forEachCubin([](Engine engine, const Module& module) {
    TestDevice device;
    const Placement placement = device.place(module);
    const auto table = std::ranges::find(module.variables(), "operations", &Variable::name);
    std::memset(device.host(placement.variables.at(table - module.variables().begin())), 0, 16);
    const std::vector<u64> arguments{device.upload(input()), device.allocate(sizeof(u32))};
    EXPECT_TRUE(mentions(messageOf<machine::Fault>([&] {
                           device.launch(engine, module, placement, "pointers", {}, arguments);
                         }),
                         "invalid jump in pointers"));
  });
}

/// Notes each service and its arguments, with the strings that they point to.
class ServingDevice : public TestDevice {
 public:
  static constexpr u64 kBlock = 0x7700000010;

  u64 call(ir::Service service, std::span<const u64> arguments, machine::Caller& caller) override {
    const auto text = [&](size_t index) {
      return std::string(reinterpret_cast<const char*>(host(arguments[index])));
    };
    if (service == ir::Service::Printf) {
      std::array<u64, 2> values{};
      caller.read(arguments[1], std::as_writable_bytes(std::span(values)));
      log += "printf " + text(0) + ' ' + std::to_string(static_cast<u32>(values[0])) + ' ' +
             std::to_string(values[1]) + '\n';
      return 2;
    }
    if (service == ir::Service::AssertFail) {
      log +=
          "assert " + text(0) + ' ' + text(1) + ' ' + text(3) + ' ' + std::to_string(arguments[4]);
    } else {
      log += (service == ir::Service::Malloc ? "malloc " : "free ") + std::to_string(arguments[0]) +
             '\n';
    }
    return kBlock;
  }

  std::string log;
};

TEST(Cubin, ServicesGetTheirArgumentsAndGiveTheirResults) {
  const std::string block = std::to_string(ServingDevice::kBlock);
  forEachCubin([&](Engine engine, const Module& module) {
    ServingDevice device;
    EXPECT_EQ(run(device, engine, module, "services", {}), std::vector<u32>{2});
    EXPECT_EQ(
        device.log,
        "malloc 40\nprintf %u %p " + std::to_string(input()[0]) + ' ' + block + "\nfree " + block +
            "\nassert in[0] == 0 kernels.cu void services(const unsigned int *, unsigned int *) 1");
  });
}

}  // namespace
}  // namespace margay::test
