// The engines agree on every bit of random kernels. --gtest_random_seed=N adds other kernels.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "emulator/ir/printer.h"
#include "emulator/machine/fault.h"
#include "jit/compiler.h"
#include "tests/engines/random_kernel.h"
#include "tests/support/random_values.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

constexpr u64 kKernels = 1500;

std::vector<u64> run(Engine engine, const RandomKernel& random, const std::vector<u64>& input,
                     u64 word) {
  TestDevice device;
  const size_t outputBytes =
      random.grid.volume() * random.block.volume() * RandomKernel::kOutputBytes;
  const DevicePtr output = device.allocate(outputBytes + RandomKernel::kCounterBytes);
  device.launch(engine, random.kernel, {random.grid, random.block},
                {device.upload(input), output, output + outputBytes, word});
  return device.download<u64>(output, (outputBytes + RandomKernel::kCounterBytes) / 8);
}

void compareEngines(u64 batch) {
  if (!jit::available()) GTEST_SKIP() << "this CPU has no AVX2";
  Random values(1);
  std::vector<u64> input(RandomKernel::kInputBytes / 8);
  for (u64& word : input) word = values.value(values.pick({ir::Type::U64, ir::Type::F64}));
  const u64 first = batch * kKernels;
  std::string shortest;
  for (u64 seed = first; seed < first + kKernels; ++seed) {
    const RandomKernel random = makeRandomKernel(seed);
    const u64 word = Random(seed).value(ir::Type::U32);
    const std::vector<u64> expected = run(Engine::Interpreter, random, input, word),
                           actual = run(Engine::Jit, random, input, word);
    if (expected == actual) continue;
    const auto [want, got] = std::ranges::mismatch(expected, actual);
    const std::string text = fmt::format("seed {}, block {}: word {} is {:#x}, not {:#x}\n{}", seed,
                                         machine::toString(random.block), want - expected.begin(),
                                         *got, *want, ir::print(random.kernel));
    ADD_FAILURE() << text.substr(0, text.find('\n'));
    if (shortest.empty() || text.size() < shortest.size()) shortest = text;
  }
  if (!shortest.empty()) std::printf("The shortest of these is %s", shortest.c_str());
}

TEST(RandomKernels, BothEnginesGiveTheSameBits) { compareEngines(0); }

TEST(RandomKernels, SoDoThoseOfTheSeedGiven) {
  const int seed = GTEST_FLAG_GET(random_seed);
  SCOPED_TRACE(fmt::format("to repeat this, run with --gtest_random_seed={}", seed));
  compareEngines(static_cast<u64>(seed) + 1);
}

}  // namespace
}  // namespace margay::test
