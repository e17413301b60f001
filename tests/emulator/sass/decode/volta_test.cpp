// What the recordings cannot show from Volta on: the operands behind the text, and refused words.
#include <gtest/gtest.h>

#include <random>

#include "emulator/module.h"
#include "emulator/sass/decode/printer.h"
#include "emulator/sass/decode/volta/decoder.h"

namespace margay::sass::volta {
namespace {

constexpr u64 kScheduling = 0x000fe20000000000;

Instruction decoded(u32 architecture, u64 high, u64 low) {
  return decode(architecture, 0x40, {low, high | kScheduling});
}

std::string refusal(u32 architecture, u64 high, u64 low) try {
  return "decoded as " + print(decoded(architecture, high, low));
} catch (const CodeError& error) {
  return error.what();
}

TEST(Volta, GivesTheRegistersAndOffsetOfAnAddress) {
  const Instruction load = decoded(90, 0xc1e1900, 0xfffff00406058981);
  ASSERT_EQ(print(load), "@!P0 LDG.E R5, desc[UR4][R6.64+-0x10]");
  EXPECT_TRUE(load.guard.inverted);
  const Operand& address = load.operands[1];
  EXPECT_EQ(address.kind, OperandKind::Memory);
  EXPECT_EQ(address.descriptor, 4);
  EXPECT_EQ(address.base, 6);
  EXPECT_EQ(address.value, -16);
}

TEST(Volta, KeepsThePayloadOfANanThatTheTextHides) {
  const Instruction add = decoded(90, 0, 0x7f80000100007421);
  EXPECT_EQ(print(add), "FADD R0, R0, +QNAN");
  EXPECT_EQ(add.operands[2].bits, 0x7f800001U);
  EXPECT_EQ(decoded(90, 0, 0x3ff0000004067429).operands[2].bits, 0x3ff0000000000000U);
}

TEST(Volta, HasMoreUniformRegistersOnBlackwell) {
  EXPECT_EQ(print(decoded(90, 0, 0x3f7882)), "UMOV URZ, 0x0");
  EXPECT_EQ(print(decoded(120, 0, 0x3f7882)), "UMOV UR63, 0x0");
  EXPECT_EQ(print(decoded(120, 0, 0xff7882)), "UMOV URZ, 0x0");
}

// The texts are those of nvdisasm 13.5.
TEST(Volta, ReadsConversionsWithScales) {
  EXPECT_EQ(print(decoded(100, 0x2081400, 0x50005763e)), "F2FP.BF16.S2_6.UNPACK_B R5, R5, R0.H0");
  EXPECT_EQ(print(decoded(100, 0x3001607, 0x900057e3e)),
            "F2FP.BF16.E4M3.UNPACK_B R5, R7.H1, 1.2611686178923353638e-44.H0");
  EXPECT_EQ(print(decoded(100, 0x4a81205, 0xff00723e)),
            "F2FP.SATFINITE.S2_6.BF16.UNPACK_B_MERGE_C R0, R0, R5");
}

TEST(Volta, RefusesWithTheAddressAndTheWord) {
  EXPECT_EQ(refusal(90, 0, 0x7fff),
            "unknown opcode in the sm_90 instruction 0x000fe200000000000000000000007fff at 0x0040");
  EXPECT_TRUE(refusal(90, u64{1} << 36, 0x0302017221).starts_with("unknown bit of FADD (100) in"));
  EXPECT_TRUE(refusal(90, 0x3c00, 0x7308).starts_with("unknown form or modifier of MUFU"));
  EXPECT_TRUE(refusal(70, 0, 0x47882).starts_with("unknown opcode")) << "Volta has no UMOV";
  EXPECT_EQ(refusal(91, 0, 0x7918), "machine code for sm_91 is not supported");
  EXPECT_FALSE(tryDecode(91, 0, {0x7918}));
}

/// Includes the architectures that have no recording, as they share a table with one that has.
TEST(Volta, HasAWordForEveryLineAndNeverSkipsAReservedBit) {
  std::mt19937_64 random;
  for (const u32 architecture : {70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 103, 120, 121}) {
    const Table& lines = table(architecture);
    for (size_t line = 0; line < lines.encodingCount(); ++line) {
      const Word word = lines.randomWord(line, std::ref(random));
      for (const u32 reserved : {92, 100, 104, 126, 127}) {
        EXPECT_FALSE(lines.tryDecode(0, {word.low, word.high | u64{1} << (reserved - 64)}))
            << print(lines.decode(0, word)) << " with bit " << reserved;
      }
    }
  }
}

}  // namespace
}  // namespace margay::sass::volta
