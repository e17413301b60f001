// Decodes the words of the recordings, and compares with the text that nvdisasm gave them.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "emulator/sass/decode/printer.h"
#include "emulator/sass/decode/table/table.h"
#include "emulator/sass/listing/architecture.h"
#include "tests/support/recording.h"

namespace margay::sass {
namespace {

const std::filesystem::path kRecordings = MARGAY_TESTS_DIR "/emulator/sass/decode/recordings";

/// Each file is named for its architecture: sm_52.txt.
std::vector<u32> recordedArchitectures() {
  std::vector<u32> architectures;
  for (const auto& file : std::filesystem::directory_iterator(kRecordings))
    architectures.push_back(static_cast<u32>(std::stoul(file.path().stem().string().substr(3))));
  return architectures;
}

class Recording : public testing::TestWithParam<u32> {};

TEST_P(Recording, PrintsAsNvdisasmDoesForEveryMnemonic) {
  const Table& table = tableOf(GetParam());
  const Words mnemonics = table.mnemonics();
  std::set<std::string_view> unrecorded(mnemonics.begin(), mnemonics.end());

  std::ifstream file =
      test::openRecording(kRecordings / ("sm_" + std::to_string(GetParam()) + ".txt"));
  u64 address = 0;
  Word word;
  std::string text;
  while (std::getline(file >> std::hex >> address >> word.low >> word.high >> std::ws, text)) {
    const Instruction instruction = table.decode(address, word);
    EXPECT_EQ(print(instruction), text);
    unrecorded.erase(instruction.mnemonic);
  }
  EXPECT_TRUE(file.eof());
  EXPECT_EQ(unrecorded, std::set<std::string_view>{});
}

INSTANTIATE_TEST_SUITE_P(Sass, Recording, testing::ValuesIn(recordedArchitectures()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace margay::sass
