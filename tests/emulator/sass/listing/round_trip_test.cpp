// Printing an instruction and parsing the text gives the instruction back, in every family.
#include <gtest/gtest.h>

#include <random>

#include "emulator/sass/decode/printer.h"
#include "emulator/sass/listing/architecture.h"
#include "emulator/sass/listing/instruction_text.h"
#include "emulator/sass/listing/listing.h"

namespace margay::sass {
namespace {

constexpr int kWordsPerEncoding = 24;
constexpr u64 kAddress = 0x1008;

/// All that can affect what an operand means. Text does not hold the payload of a NaN.
auto meaningOf(const Operand& o) {
  const bool isFloat = o.kind == OperandKind::Float;
  const bool isNan = isFloat && print(o).find("NAN") != std::string::npos;
  const bool named = o.kind == OperandKind::SpecialRegister || o.kind == OperandKind::Name;
  const bool numbered = o.kind != OperandKind::Memory && !named;
  return std::tuple(o.kind, isFloat ? o.format : FloatFormat::F32, o.negated, o.absolute,
                    o.inverted, o.reuse, numbered ? o.number : 0, o.value, isNan ? 0 : o.bits,
                    o.name, static_cast<std::vector<std::string_view>>(o.suffixes), o.base,
                    o.uniform, o.descriptor);
}

bool same(const Instruction& a, const Instruction& b) {
  return print(a) == print(b) && a.mnemonic == b.mnemonic && a.modifiers == b.modifiers &&
         std::ranges::equal(a.operands, b.operands, {}, meaningOf, meaningOf);
}

class RoundTrip : public testing::TestWithParam<u32> {};

TEST_P(RoundTrip, ParsingInvertsPrinting) {
  const u32 architecture = GetParam();
  const Table& table = tableOf(architecture);
  std::mt19937_64 random(architecture);
  ASSERT_GT(table.encodingCount(), 80U);
  for (size_t encoding = 0; encoding < table.encodingCount(); ++encoding) {
    for (int draw = 0; draw < kWordsPerEncoding; ++draw) {
      const Instruction decoded =
          table.decode(kAddress, table.randomWord(encoding, std::ref(random)));
      const std::string text = print(decoded);
      try {
        const Instruction parsed = parseInstruction(text, architecture);
        if (same(parsed, decoded)) continue;
        ADD_FAILURE() << text << "\n  came back as " << print(parsed);
      } catch (const std::exception& error) {
        ADD_FAILURE() << text << "\n  " << error.what();
      }
      break;
    }
  }
}

/// No printed line is taken for prose, even without its address and its semicolon.
TEST_P(RoundTrip, AListingKeepsEveryLine) {
  const u32 architecture = GetParam();
  const Table& table = tableOf(architecture);
  std::mt19937_64 random(architecture);
  std::vector<std::string> lines;
  std::string text = "Here is the code that I do not understand:\n";
  for (size_t encoding = 0; encoding < table.encodingCount(); ++encoding) {
    lines.push_back(print(table.decode(kAddress, table.randomWord(encoding, std::ref(random)))));
    text += lines.back() + (encoding % 2 == 0 ? ";\n" : "\n");
  }
  const Listing listing(text);
  const ListedFunction function = listing.read(listing.functions().front(), architecture);
  std::vector<std::string> read(lines.size());
  for (const ListedInstruction& instruction : function.code)
    read.at(instruction.line - 2) = print(instruction);
  for (size_t index = 0; index < lines.size(); ++index) EXPECT_EQ(read[index], lines[index]);
}

INSTANTIATE_TEST_SUITE_P(EveryFamily, RoundTrip, testing::Values(20, 30, 35, 52, 61, 75, 90, 120));

}  // namespace
}  // namespace margay::sass
