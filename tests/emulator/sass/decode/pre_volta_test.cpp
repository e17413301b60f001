// What no disassembler can record: Fermi's words, scheduling words, and words that are refused.
#include "emulator/sass/decode/pre_volta/decoder.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "emulator/module.h"
#include "emulator/sass/decode/printer.h"

namespace margay::sass::pre_volta {
namespace {

constexpr u32 kArchitectures[] = {20, 21, 30, 35, 37, 50, 52, 53, 60, 61, 62};

struct Line {
  u64 word;
  std::string_view text;
};

std::string textOf(u32 architecture, u64 word, u64 address = 8, u64 scheduling = 0) {
  try {
    return print(decode(architecture, address, word, scheduling));
  } catch (const CodeError& error) {
    return error.what();
  }
}

/// A Fermi word, from the fields that most instructions have. It has no guard.
struct Fermi {
  u64 kind, opcode;
  u64 modifiers = 0;  ///< Bits 4 to 9.
  u64 d = 0, a = 0, b = 0;
  u64 high = 0;  ///< Bits 46 to 57.

  operator u64() const {
    return kind | modifiers << 4 | 7 << 10 | d << 14 | a << 20 | b << 26 | high << 46 |
           opcode << 58;
  }
};

constexpr u64 kConstantB = 1, kConstantC = 2, kImmediate = 3, kSetsFlags = 4;
constexpr u64 third(u64 number) { return number << 3; }
constexpr u64 topBits(u64 value) { return value << 9; }

TEST(Fermi, DecodesACopyKernel) {
  constexpr Line kKernel[] = {
      {0x2800440400005de4, "MOV R1, c[0x1][0x100]"},
      {0x4000000000001de4, "NOP"},
      {0x2800400050001de4, "MOV R0, c[0x0][0x14]"},
      {0x2c00000098009c04, "S2R R2, SR_CTAID.Y"},
      {0x6000c00014001c03, "SHL R0, R0, 0x5"},
      {0x2c0000008800dc04, "S2R R3, SR_TID.Y"},
      {0x400000000c20dca3, "ISCADD R3, R2, R3, 0x5"},
      {0x2c00000094011c04, "S2R R4, SR_CTAID.X"},
      {0x2c00000084015c04, "S2R R5, SR_TID.X"},
      {0x4000000014409ca3, "ISCADD R2, R4, R5, 0x5"},
      {0x200400000c009ca3, "IMAD R2, R0, R3, R2"},
      {0x4000400090201c43, "ISCADD R0, R2, c[0x0][0x24], 0x2"},
      {0x4000400080209c43, "ISCADD R2, R2, c[0x0][0x20], 0x2"},
      {0x8000000000001c85, "LD R0, [R0]"},
      {0x9000000000201c85, "ST [R2], R0"},
      {0x8000000000001de7, "EXIT"},
  };
  for (const Line& line : kKernel) EXPECT_EQ(textOf(20, line.word), line.text);
}

TEST(Fermi, DecodesEachKindOfField) {
  const Line lines[] = {
      {Fermi{3, 0x08, 0b001010, 6, 3, 0x20, kConstantC | kSetsFlags | third(5)},
       "IMAD R6.CC, R3, R5, c[0x0][0x20]"},
      {Fermi{3, 0x08, 0b001110, 7, 3, 0x24, kConstantC | third(5) | topBits(1)},
       "IMAD.HI.X R7, R3, R5, c[0x0][0x24]"},
      {Fermi{3, 0x12, 0b000101, 1, 63, 0xffffe, kImmediate}, "IADD.X.S R1, RZ, -0x2"},
      {Fermi{3, 0x12, 0b010000, 63, 2, 3, kSetsFlags}, "ISUB RZ.CC, R2, R3"},
      {Fermi{3, 0x12, 0b100000, 1, 2, 9, kImmediate}, "ISUB R1, 0x9, R2"},
      {Fermi{3, 0x12, 0b110000, 1, 2, 3}, "IADD.PO R1, R2, R3"},
      {Fermi{3, 0x06, 0b000100, 1 << 3 | 7, 4, 5, third(0b1010) | topBits(6)},
       "ISETP.GE.U32.X.AND P1, PT, R4, R5, !P2"},
      {Fermi{3, 0x16, 0b100010, 1, 2, 3}, "SHR.W R1, R2, R3"},
      {Fermi{2, 0x0e, 0b001000, 1, 2, 0x80000001}, "LOP32I.XOR R1, R2, 0x80000001"},
      {Fermi{0, 0x14, 0b101010, 1, 2, 0x3fc00, kImmediate | topBits(3)},
       "FADD.FTZ.RZ R1, -|R2|, 1.5"},
      {Fermi{1, 0x08, 0b010000, 2, 4, 0x40040, kImmediate | third(6)}, "DFMA R2, R4, 2.5, -R6"},
      {Fermi{4, 0x05, 0b001000, 1, 3 << 3 | 2, 4, third(3)}, "F2I.S32.F64.TRUNC R1, R4"},
      {Fermi{4, 0x0a, 0b011110, 1, 0, 0x11, kConstantB}, "MOV R1, c[0x10][0x10]"},
      {Fermi{4, 0x14, 0, 63, 63, 63, third(7) | 7 << 7}, "BAR.RED.POPC RZ, RZ, RZ, PT"},
      {Fermi{5, 0x21, 0b011010, 2, 6, 0xfffffff8}, "LD.E.CG.64 R2, [R6+-0x8]"},
      {Fermi{5, 0x32, 0b001000, 2, 63, 0x40, topBits(2)}, "STS [0x40], R2"},
      {Fermi{5, 0x14, 0b010010, 4, 2, 8 | 1 << 17, third(5)}, "ATOM.CAS R1, [R2+0x8], R4, R5"},
      {Fermi{7, 0x10, 0b000010, 0, 0, 0xfffff0}, "BRA CC.LT, 0x0"},
      {Fermi{7, 0x18, 0, 0, 0, 0x30}, "SSY 0x40"},
  };
  for (const Line& line : lines) {
    for (const u32 architecture : {20, 21, 30})
      EXPECT_EQ(textOf(architecture, line.word), line.text);
  }
}

TEST(Fermi, GivesTheOpcodeOfLduToShflFromKepler) {
  const u64 word = Fermi{5, 0x22, 0b001000, 1, 2, 4};
  EXPECT_EQ(textOf(21, word), "LDU R1, [R2+0x4]");
  EXPECT_EQ(textOf(30, Fermi{5, 0x23, 0b110000, 1, 2, 4, third(5) | topBits(3)}),
            "SHFL.BFLY PT, R1, R2, R4, R5");
  EXPECT_FALSE(tryDecode(30, 8, word));
}

TEST(SchedulingWords, OpenEachGroupFromKepler) {
  const auto slots = [](u32 architecture) {
    std::vector<u64> found;
    for (u64 address = 0; address < 0x80; address += kInstructionBytes) {
      if (isSchedulingSlot(architecture, address)) found.push_back(address);
    }
    return found;
  };
  EXPECT_EQ(slots(21), std::vector<u64>{});
  EXPECT_EQ(slots(30), (std::vector<u64>{0, 0x40}));
  EXPECT_EQ(slots(37), (std::vector<u64>{0, 0x40}));
  EXPECT_EQ(slots(50), (std::vector<u64>{0, 0x20, 0x40, 0x60}));
}

TEST(SchedulingWords, GiveEachMaxwellInstructionItsOwnReuseHints) {
  constexpr u64 kFfma = 0x5980018000270100;
  constexpr u64 kScheduling = u64{1} << 17 | u64{2} << 38 | u64{4} << 59;
  EXPECT_EQ(textOf(52, kFfma, 0x28, kScheduling), "FFMA R0, R1.reuse, R2, R3");
  EXPECT_EQ(textOf(52, kFfma, 0x30, kScheduling), "FFMA R0, R1, R2.reuse, R3");
  EXPECT_EQ(textOf(52, kFfma, 0x38, kScheduling), "FFMA R0, R1, R2, R3.reuse");
  EXPECT_EQ(decode(52, 0x28, kFfma, kScheduling).word, Word{kFfma});
  EXPECT_EQ(textOf(35, 0xcc000c00011c0402, 8, ~u64{0}), "FFMA R0, R1, R2, R3");
}

TEST(Refusals, NameWhatIsUnknown) {
  EXPECT_EQ(textOf(52, 0x5c58000040270100),
            "unknown bit of FADD (30) in the sm_52 instruction 0x5c58000040270100 at 0x0008");
  EXPECT_EQ(
      textOf(52, 0x5c68300000270100),
      "unknown form or modifier of FMUL in the sm_52 instruction 0x5c68300000270100 at 0x0008");
  // Its low opcode bits are those of FADD.
  EXPECT_EQ(textOf(52, 0xfc58000000270100),
            "unknown opcode in the sm_52 instruction 0xfc58000000270100 at 0x0008");
  EXPECT_EQ(textOf(70, 0), "sm_70 is not an architecture from Fermi to Pascal");
  EXPECT_FALSE(supports(13));
}

TEST(Refusals, CoverWhatALaterChipAdded) {
  constexpr u64 kHadd2 = 0x5d10000000270100, kIdp = 0x53f8018000270100;
  EXPECT_FALSE(tryDecode(52, 8, kHadd2));
  EXPECT_EQ(textOf(53, kHadd2), "HADD2 R0, R1, R2");
  EXPECT_FALSE(tryDecode(60, 8, kIdp));
  EXPECT_EQ(textOf(61, kIdp), "IDP.4A.U8.U8 R0, R1, R2, R3");
}

TEST(RandomWords, ReachEveryMnemonicOfEveryTable) {
  std::mt19937_64 random(1);
  for (const u32 architecture : kArchitectures) {
    const Table& encodings = table(architecture);
    const Words mnemonics = encodings.mnemonics();
    std::set<std::string_view> missing(mnemonics.begin(), mnemonics.end());
    for (size_t line = 0; line < encodings.encodingCount(); ++line) {
      const Word word = encodings.randomWord(line, std::ref(random));
      missing.erase(decode(architecture, 8, word.low).mnemonic);
    }
    EXPECT_EQ(missing, std::set<std::string_view>{}) << "sm_" << architecture;
  }
}

TEST(RandomWords, DependOnlyOnTheSeed) {
  for (const u32 architecture : kArchitectures) {
    const u64 word = randomWord(architecture, 1);
    EXPECT_TRUE(tryDecode(architecture, 8, word));
    EXPECT_NE(randomWord(architecture, 2), word);
    EXPECT_EQ(randomWord(architecture, 1), word);
  }
}

}  // namespace
}  // namespace margay::sass::pre_volta
