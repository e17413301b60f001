// No instruction that Margay knows lacks its words.
#include <gtest/gtest.h>

#include <random>

#include "emulator/ptx/lower/opcodes.h"
#include "emulator/sass/decode/printer.h"
#include "emulator/sass/listing/architecture.h"
#include "emulator/sass/translate/driver_bank.h"
#include "tools/explain/explain.h"

namespace margay::tools::explain {
namespace {

/// The error, if there is no explanation of at least the text, the words and a formula.
std::string complaint(const std::string& text, std::optional<u32> architecture) {
  try {
    const std::string words = explainInstruction(text, {architecture});
    return std::ranges::count(words, '\n') >= 3 ? "" : words;
  } catch (const CodeError& error) {
    return error.what();
  }
}

TEST(Words, EveryPtxOpcodeHasThem) {
  ASSERT_GT(ptx::opcodeNames().size(), 100U);
  for (const std::string_view name : ptx::opcodeNames())
    EXPECT_EQ(complaint(std::string(name), {}), "");
}

TEST(Words, EveryEncodingOfEveryFamilyHasThem) {
  for (const u32 architecture : sass::distinctArchitectures()) {
    const sass::Table& table = sass::tableOf(architecture);
    std::mt19937_64 random(architecture);
    ASSERT_GT(table.encodingCount(), 80U);
    for (size_t encoding = 0; encoding < table.encodingCount(); ++encoding) {
      const std::string text = print(table.decode(0, table.randomWord(encoding, std::ref(random))));
      EXPECT_EQ(complaint(text, architecture), "") << "sm_" << architecture << ": " << text;
    }
  }
}

TEST(Words, EverySlotOfTheDriverHasThem) {
  for (const u32 architecture : sass::distinctArchitectures()) {
    for (u32 offset = 0; offset < sass::DriverBank::sizeFor(architecture); offset += 4) {
      const std::string words =
          explainInstruction("MOV R0, c[0][" + std::to_string(offset) + ']', {architecture});
      EXPECT_EQ(std::ranges::count(words, '\n'), 4) << words;
    }
  }
}

}  // namespace
}  // namespace margay::tools::explain
