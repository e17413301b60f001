// Runs the cases of cases.py, and compares each buffer with what a Hopper GPU left in it.
#include <gtest/gtest.h>

#include <boost/crc.hpp>
#include <fstream>
#include <map>

#include "tests/support/recording.h"
#include "tests/support/test_device.h"

namespace margay::test {
namespace {

struct Case {
  std::string name, ptx;
  u32 threads = 0, blocks = 0;
  std::vector<char> data;
};

bool read(std::istream& file, Case& into) {
  size_t ptxBytes = 0, dataBytes = 0;
  if (!(file >> into.name >> into.threads >> into.blocks >> ptxBytes >> dataBytes)) return false;
  into.ptx.resize(ptxBytes);
  into.data.resize(dataBytes);
  file.ignore();
  file.read(into.ptx.data(), static_cast<std::streamsize>(ptxBytes));
  return file.read(into.data.data(), static_cast<std::streamsize>(dataBytes)).good();
}

std::map<std::string, u32> recordings() {
  std::map<std::string, u32> checksums;
  std::ifstream file = openRecording(MARGAY_TESTS_DIR "/emulator/ptx/tensor/hopper.txt");
  for (std::string name; file >> name;) file >> std::hex >> checksums[name];
  return checksums;
}

u32 run(Engine engine, const Case& c) {
  TestDevice device;
  const DevicePtr buffer = device.upload(c.data);
  device.launch(engine, c.ptx, {.grid = {c.blocks}, .block = {c.threads}, .cluster = {c.blocks}},
                {buffer});
  boost::crc_32_type checksum;
  checksum.process_bytes(device.host(buffer), c.data.size());
  return checksum.checksum();
}

class Recorded : public testing::TestWithParam<Engine> {};

TEST_P(Recorded, EveryCaseGivesTheBitsOfTheGpu) {
  const std::map<std::string, u32> expected = recordings();
  std::ifstream file(MARGAY_TENSOR_CASES, std::ios::binary);
  size_t count = 0;
  for (Case c; read(file, c); ++count) {
    SCOPED_TRACE(c.name);
    EXPECT_NO_THROW(EXPECT_EQ(run(GetParam(), c), expected.at(c.name)));
  }
  EXPECT_GT(count, 0U);
  EXPECT_EQ(count, expected.size());
}

INSTANTIATE_TEST_SUITE_P(Engines, Recorded, testing::ValuesIn(engines()),
                         [](const auto& test) { return nameOf(test.param); });

}  // namespace
}  // namespace margay::test
