// The table language, on small tables of 64-bit words.
#include "emulator/sass/decode/table/table.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "emulator/sass/decode/printer.h"

namespace margay::sass {
namespace {

constexpr std::string_view kDeclarations = R"(
# A comment.
field  op        60:4
names  rounding  - RM ? 5=RZ.SAT
format common    ignore@59
format source    R@$1:6 neg@$2
)";

constexpr u64 kOpcode = u64{1} << 60;

/// The text of `kOpcode | bits` at address 0x100, or the error.
std::string textOf(std::string_view lines, u64 bits, u32 architecture = 50) try {
  const std::string_view texts[] = {kDeclarations, lines};
  return print(Table(architecture, 8, texts).decode(0x100, {kOpcode | bits}));
} catch (const std::exception& error) {
  return error.what();
}

TEST(Table, ReadsValues) {
  EXPECT_EQ(textOf("A op=1 int@4:4+0:4", 0x12), "A 0x21");
  EXPECT_EQ(textOf("A op=1 int@-0:8<<2", 0xfe), "A -0x8");
  EXPECT_EQ(textOf("A op=1 int@!0:4 int@4:4^5 int@8:4++ int@#9", 0x311), "A 0xe, 0x4, 0x4, 0x9");
  EXPECT_EQ(textOf("A op=1 int@0:4<<60", 0xf), "A 0xf000000000000000");
  EXPECT_EQ(textOf("A op=1 target@-0:8", 0xf0), "A 0xf8");
}

TEST(Table, ReadsAFieldAcrossBothHalvesOfAWideWord) {
  const std::string_view texts[] = {"format common\nA 0=1 int@60:8"};
  EXPECT_EQ(print(Table(90, 16, texts).decode(0, {0xb000000000000001, 0xa})), "A 0xab");
}

TEST(Table, ExpandsFormatsAndContinuesIndentedLines) {
  EXPECT_EQ(textOf("A op=1 source(0,16)\n  source(8,17)", 0x23f05), "A R5, -RZ");
}

TEST(Table, NamesModifiers) {
  constexpr std::string_view kLine = "A op=1 .X .Y@4 .rounding@0:3 .{P, Q}@5";
  EXPECT_EQ(textOf(kLine, 0), "A.X.P");
  EXPECT_EQ(textOf(kLine, 0x35), "A.X.Y.RZ.SAT.Q");
  for (const u64 unnamed : {2, 3, 6})
    EXPECT_TRUE(textOf(kLine, unnamed).starts_with("unknown form or modifier of A")) << unnamed;
}

TEST(Table, TakesTheFirstAlternativeThatFitsAndUndoesTheOthers) {
  constexpr std::string_view kLine = "A op=1 ( .X int@4:4 0=1 | pow2@8:4 .P int@8:4 | 1!=0 .N | )";
  EXPECT_EQ(textOf(kLine, 0x31), "A.X 0x3");
  EXPECT_EQ(textOf(kLine, 0x400), "A.P 0x4");
  EXPECT_EQ(textOf(kLine, 0), "A");
  EXPECT_TRUE(textOf(kLine, 0x30).starts_with("unknown bit of A (4, 5)"));
  EXPECT_TRUE(textOf(kLine, 0x2).starts_with("unknown bit of A (1)"));
}

TEST(Table, SelectsByArchitecture) {
  constexpr std::string_view kLines = "OLD sm<52 op=1\nNEW sm>=52 op=1 ( sm=60 .X | )";
  EXPECT_EQ(textOf(kLines, 0, 50), "OLD");
  EXPECT_EQ(textOf(kLines, 0, 52), "NEW");
  EXPECT_EQ(textOf(kLines, 0, 60), "NEW.X");
}

TEST(Table, RefusesWhatNoLineAccountsFor) {
  EXPECT_EQ(textOf("A op=1", u64{1} << 59), "A");
  EXPECT_EQ(textOf("A op=1\nB op=1 3=1", 8), "B");
  EXPECT_EQ(textOf("A op=1", 8),
            "unknown bit of A (3) in the sm_50 instruction 0x1000000000000008 at 0x0100");
  EXPECT_EQ(textOf("A op=2", 0),
            "unknown opcode in the sm_50 instruction 0x1000000000000000 at 0x0100");
}

TEST(Table, QuotesItsOwnMistakes) {
  const std::pair<std::string_view, std::string_view> kMistakes[] = {
      {"A op=1 register@0:8", "unknown term 'register'"},
      {"A op=1 .roundings@0:2", "unknown names 'roundings'"},
      {"A op=1 R@rd", "unknown field 'rd'"},
      {"A op=1 R@125:8", "bad field '125:8'"},
      {"A op=1 0:2=4", "too wide a value in '0:2=4'"},
      {"A op=1 source(0)", "too few arguments"},
      {"A op=1 ( .X", "unbalanced brackets"},
      {"A op=1 0=0 .X | 0=1 .Y", "a choice needs brackets"},
      {"A R@0:8", "no opcode opens the line of 'A'"},
      {"field op 0:4", "'op' is declared twice"},
  };
  for (const auto& [line, message] : kMistakes)
    EXPECT_NE(textOf(line, 0).find(message), std::string::npos) << textOf(line, 0);
}

TEST(Table, ListsAndDrawsEverySpelling) {
  const std::string_view texts[] = {kDeclarations,
                                    "B op=1 ( 4=1 .X | .rounding@0:3 )\nA op=2\nC sm>=60 op=3"};
  const Table table(50, 8, texts);
  EXPECT_EQ(table.mnemonics(), (Words{"A", "B"}));
  EXPECT_EQ(table.modifiers("B"), (Words{"RM", "RZ", "SAT", "X"}));

  std::mt19937_64 random;
  std::set<std::string> drawn;
  for (int i = 0; i < 100; ++i)
    drawn.insert(print(table.decode(0, table.randomWord(0, std::ref(random)))));
  EXPECT_EQ(drawn, (std::set<std::string>{"B", "B.RM", "B.RZ.SAT", "B.X"}));
}

}  // namespace
}  // namespace margay::sass
