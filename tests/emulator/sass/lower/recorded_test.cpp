// Runs each instruction of hopper.txt, and compares the registers with what a Hopper GPU left.
#include <gtest/gtest.h>

#include <boost/crc.hpp>
#include <fstream>

#include "tests/emulator/sass/lower/snippet.h"
#include "tests/support/recording.h"

namespace margay::test {
namespace {

std::vector<Registers> readStates() {
  std::ifstream file(MARGAY_REGISTER_STATES, std::ios::binary);
  std::vector<Registers> threads;
  for (Registers thread; file.read(reinterpret_cast<char*>(&thread), sizeof thread);)
    threads.push_back(thread);
  return threads;
}

u32 checksumAfter(Engine engine, const std::string& text, const std::vector<Registers>& states) {
  TestDevice device;
  const std::vector<Registers> after = runSnippet(device, engine, lowerSnippet(text), states);
  boost::crc_32_type checksum;
  checksum.process_bytes(after.data(), after.size() * sizeof(Registers));
  return checksum.checksum();
}

TEST(RecordedInstructions, GiveTheBitsOfTheGpu) {
  const std::vector<Registers> states = readStates();
  std::ifstream file = openRecording(MARGAY_TESTS_DIR "/emulator/sass/lower/hopper.txt");
  size_t count = 0;
  u32 expected = 0;
  for (std::string word, text; std::getline(file >> std::hex >> expected >> word >> std::ws, text);
       ++count) {
    for (const Engine engine : engines()) {
      SCOPED_TRACE(text + " on " + nameOf(engine));
      EXPECT_NO_THROW(EXPECT_EQ(checksumAfter(engine, text, states), expected));
    }
  }
  EXPECT_GT(count, 0U);
}

}  // namespace
}  // namespace margay::test
