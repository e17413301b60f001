// The images of fixtures/kernels.fatbin, and a way to launch their kernels.
#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <random>

#include "emulator/binary/fatbin.h"
#include "emulator/sass/load.h"
#include "tests/support/test_device.h"

namespace margay::test {

struct Fixtures {
  std::string ptx;
  /// sm_70 is from CUDA 12, sm_80 from 11.8 and the rest from 13. sm_75 and sm_100 went through
  /// nvlink, and sm_90 has line information.
  std::map<u32, std::string> cubins;
};

inline const Fixtures& fixtures() {
  static const Fixtures kFixtures = [] {
    std::ifstream file(MARGAY_TESTS_DIR "/cubin/fixtures/kernels.fatbin", std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    Fixtures found;
    for (const fatbin::Image& image : fatbin::read(std::as_bytes(std::span(bytes)))) {
      const bool isPtx = image.kind == fatbin::Image::Kind::Ptx;
      (isPtx ? found.ptx : found.cubins[image.target.architecture]) = fatbin::unpack(image);
    }
    return found;
  }();
  return kFixtures;
}

inline std::vector<u32> input() {
  std::vector<u32> words(1024);
  std::mt19937 random(7);
  for (u32& word : words) word = static_cast<u32>(random());
  return words;
}

inline constexpr Shape kTwoBlocks{.grid = {2}, .block = {64}, .dynamicSharedBytes = 256};

/// Returns a word for each thread along x.
inline std::vector<u32> run(TestDevice& device, Engine engine, const Module& module,
                            std::string_view kernel, const Shape& shape = kTwoBlocks) {
  const size_t count = size_t{shape.grid.x} * shape.block.x;
  const DevicePtr in = device.upload(input()), out = device.allocate(count * sizeof(u32));
  device.launch(engine, module, device.place(module), kernel, shape, {in, out});
  return device.download<u32>(out, count);
}

inline std::vector<u32> run(Engine engine, const Module& module, std::string_view kernel,
                            const Shape& shape = kTwoBlocks) {
  TestDevice device;
  return run(device, engine, module, kernel, shape);
}

/// The text of the Error that `action` throws.
template <class Error, class Action>
std::string messageOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline testing::AssertionResult mentions(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

}  // namespace margay::test
