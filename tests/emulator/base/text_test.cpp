// The operations on text and numbers that every parser shares.
#include "emulator/base/text.h"

#include <gtest/gtest.h>

#include "emulator/base/numbers.h"

namespace margay {
namespace {

using Parts = std::vector<std::string_view>;

TEST(Text, TrimsEveryKindOfSpace) {
  EXPECT_EQ(trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(trim(" \n"), "");
}

TEST(Text, SplitKeepsEmptyParts) {
  EXPECT_EQ(split("a, b ,,", ','), (Parts{"a", "b", "", ""}));
  EXPECT_EQ(split("", ','), Parts{""});
}

TEST(Numbers, TakingLeavesWhatFollows) {
  std::string_view text = "90a";
  EXPECT_EQ(takeNumber<u32>(text), 90U);
  EXPECT_EQ(takeNumber<u32>(text), std::nullopt);
  EXPECT_EQ(text, "a");
}

TEST(Numbers, AWholeTextMustBeOneThatFits) {
  EXPECT_EQ(toNumber<u32>("ff", 16), 255U);
  EXPECT_EQ(toNumber<double>("1.5e1"), 15.0);
  EXPECT_EQ(toUnsigned("0X1f"), 31U);
  for (const char* bad : {"", "0x", "-1", "1 ", "12k", "4294967296"})
    EXPECT_EQ(toUnsigned<u32>(bad), std::nullopt) << bad;
}

}  // namespace
}  // namespace margay
