// Sequences of machine instructions against arithmetic on the host, and the forms that are refused.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/emulator/sass/lower/snippet.h"

namespace margay::test {
namespace {

using Threads = std::vector<Registers>;

/// Many of the words make a sum carry, or just fail to.
Threads randomThreads(size_t count = 256) {
  constexpr u32 kCorners[] = {0, 0, 1, 4, 0x7fff'ffff, 0x8000'0000, 0xffff'fffc, 0xffff'ffff};
  std::mt19937 random(static_cast<u32>(count));
  Threads threads(count);
  for (Registers& thread : threads) {
    for (u32& word : thread.r)
      word = static_cast<u32>(random() % 2 ? random() : kCorners[random() % 8]);
    thread.predicates = random() % 128;
  }
  return threads;
}

class Lowering : public testing::TestWithParam<Engine> {
 protected:
  Threads run(std::string_view text, const Threads& threads, u32 architecture = 90,
              u32 blocks = 1) {
    return runSnippet(device_, GetParam(), lowerSnippet(text, architecture), threads, argument_,
                      blocks);
  }

  /// R8 and R9 end up as `expected` says, given the registers at the start and the thread's index.
  template <class Expected>
  void expectPair(std::string_view text, Expected expected, u32 architecture = 90, u32 blocks = 1) {
    const Threads after = run(text, before_, architecture, blocks);
    for (u32 i = 0; i < after.size(); ++i)
      ASSERT_EQ(after[i].pair(8), static_cast<u64>(expected(before_[i], i)))
          << text << "\nthread " << i;
  }

  TestDevice device_;
  Threads before_ = randomThreads();
  u64 argument_ = 0;
};

#define OF(expression) \
  []([[maybe_unused]] const Registers& t, [[maybe_unused]] u32 i) { return expression; }

s64 signedWord(u32 word) { return static_cast<s32>(word); }

TEST_P(Lowering, CarryChainsAddPairs) {
  expectPair("IADD3 R8, P0, R0, R2, RZ; IADD3.X R9, R1, R3, RZ, P0, !PT",
             OF(t.pair(0) + t.pair(2)));
  expectPair("IADD3 R8, P0, -R2, R0, RZ; IMAD.X R9, R1, 0x1, ~R3, P0", OF(t.pair(0) - t.pair(2)));
  expectPair("IADD3 R8, P0, RZ, -R0, RZ; IADD3.X R9, RZ, ~R1, RZ, P0, !PT", OF(0 - t.pair(0)));
  expectPair("IADD3 R8, P0, R0, -0x4, RZ; IADD3.X R9, R1, -0x1, RZ, P0, !PT", OF(t.pair(0) - 4));
  expectPair("IADD3 R8, P0, P1, R0, -R2, R4; IADD3.X R9, R5, R1, ~R3, P0, P1",
             OF(t.pair(0) - t.pair(2) + t.pair(4)));
  expectPair(
      "IADD3 R0, P0, R0, R2, RZ; IADD3 R8, P1, R0, R4, RZ; IADD3.X R1, R1, R3, RZ, P0, !PT;"
      "IADD3.X R9, R1, R5, RZ, P1, !PT",
      OF(t.pair(0) + t.pair(2) + t.pair(4)));
  expectPair("IADD.64 R8, R0, -R2", OF(t.pair(0) - t.pair(2)), 120);
}

TEST_P(Lowering, AnUnsignedSumSaturates) {
  expectPair("VIADD.32.ISAT R8, R0, R2; VIADD.32 R9, R0, R2",
             OF(std::min(u64{t.r[0]} + t.r[2], lowBits(32)) | u64{t.r[0] + t.r[2]} << 32), 120);
}

TEST_P(Lowering, ConversionsTakeTheirScalesFromTheLastSource) {
  expectPair(
      "MOV R0, 0x38c0; MOV R1, 0x1234807e; F2FP.BF16.E4M3.UNPACK_B R8, R0, R1.H0;"
      "MOV R0, 0x40e00000; F2FP.BF16.S2_6.UNPACK_B R9, R0.H1, R1.H0",
      OF(0x4000be80'4000bf80), 100);
  expectPair(
      "MOV R0, 0x3f800000; MOV R1, 0x3f000000; MOV R2, 0x807e1234; MOV R3, 0x3f80bf00;"
      "F2FP.SATFINITE.S2_6.F32.PACK_AB_MERGE_C R8, R0, R1, R2;"
      "F2FP.SATFINITE.S2_6.BF16.UNPACK_B_MERGE_C R9, R3, R2",
      OF(0x123420c0'12342040), 100);
}

TEST_P(Lowering, AMoveMayBeInOnlySomeLanesOfEachQuad) {
  expectPair("MOV R8, R0, 0x6; MOV R9, RZ", OF(i % 4 == 1 || i % 4 == 2 ? t.r[0] : t.r[8]), 75);
}

TEST_P(Lowering, AComparisonOfHighWordsMayOmitTheOutcomeOfTheLow) {
  expectPair("ISETP.GT.U32.AND.EX P0, PT, R0, R1, PT; SEL R8, RZ, 0x1, !P0; MOV R9, RZ",
             OF(t.r[0] >= t.r[1]), 75);
}

TEST_P(Lowering, ShiftedIndicesAddToPairs) {
  expectPair("LEA R8, P0, R0, R2, 0x3; LEA.HI.X R9, R0, R3, R1, 0x3, P0",
             OF((t.pair(0) << 3) + t.pair(2)));
  expectPair("LEA R8, P0, R0, R2, 0x2; LEA.HI.X R9, R0, R3, RZ, 0x2, P0",
             OF(u64{t.r[0]} * 4 + t.pair(2)));
  expectPair("LEA R8, P0, R0, R2, 0x1; LEA.HI.X.SX32 R9, R0, R3, 0x1, P0",
             OF(signedWord(t.r[0]) * 2 + t.pair(2)));
  expectPair("IADD3 R8, P0, R0, R2, RZ; LEA.HI.X.SX32 R9, R0, R3, 0x1, P0",
             OF(signedWord(t.r[0]) + t.pair(2)));
  expectPair("LEA R8, P0, -R0, R2, 0x4; LEA.HI.X R9, ~R0, R3, R1, 0x4, P0",
             OF(t.pair(2) - (t.pair(0) << 4)));
}

TEST_P(Lowering, WordsThatOnlyResembleAPairStayApart) {
  // The low word changes after its high word was made, or belongs to another number.
  expectPair("IMAD.WIDE.U32 R8, R0, 0x4, R2; IADD3 R8, R8, 0x4, RZ; IMAD.WIDE R8, R4, 0x1, R8",
             [](const Registers& t, u32) {
               Registers x;
               x.setPair(0, u64{t.r[0]} * 4 + t.pair(2));
               x.r[0] += 4;
               return x.pair(0) + signedWord(t.r[4]);
             });
  expectPair("SHF.R.S32.HI R3, RZ, 0x1f, R0; IMAD.WIDE.U32 R8, R4, 0x1, R2",
             OF((signedWord(t.r[0]) >> 32 << 32 | t.r[2]) + u64{t.r[4]}));
  // The carry is replaced before the high words are added.
  expectPair(
      "IADD3 R8, P0, R0, R2, RZ; ISETP.NE.AND P0, PT, R4, RZ, PT; IADD3.X R9, R1, R3, RZ, P0, !PT",
      OF(u64{t.r[1] + t.r[3] + (t.r[4] != 0)} << 32 | (t.r[0] + t.r[2])));
}

TEST_P(Lowering, GuardsLeaveOtherLanesAlone) {
  expectPair(
      "@P2 IADD3 R8, P0, R0, R2, RZ; @P2 IADD3.X R9, R1, R3, RZ, P0, !PT;"
      "@!P2 IMAD.WIDE.U32 R8, R0, 0x3, R8",
      OF((t.predicates & 4) != 0 ? t.pair(0) + t.pair(2) : u64{t.r[0]} * 3 + t.pair(8)));
  // The guard changes between the write and the read.
  expectPair("@P0 MOV R0, R1; PLOP3.LUT P0, PT, P0, PT, PT, 0x8, 0x0; MOV R9, RZ; @P0 MOV R8, R0",
             OF((t.predicates & 1) != 0 ? t.r[8] : t.r[0]));
  expectPair("@P0 LDG.E R2, [R20]; @P0 LDG.E R3, [R20+0x4]; @P0 IADD3 R8, R2, R3, RZ; MOV R9, R3",
             OF((t.predicates & 1) != 0 ? u64{t.r[1]} << 32 | (t.r[0] + t.r[1])
                                        : u64{t.r[3]} << 32 | t.r[8]));
  // An address that would fault is not used.
  expectPair("ISETP.LT.U32.AND P0, PT, R0, RZ, PT; @P0 LDG.E.64 R8, [R0]; LDG.E.64 R8, [R0], P0",
             OF(0));
}

TEST_P(Lowering, ALoopKeepsWhatAGuardedLoadLeftEarlier) {
  expectPair(
      "MOV R4, RZ; MOV R9, RZ; loop; LOP3.LUT P1, RZ, R0, 0x1, RZ, 0xc0, !PT; @P1 LDG.E R8, "
      "[R20+0x4];"
      "@!P1 IADD3 R9, R9, R8, RZ; SHF.R.U32.HI R0, RZ, 0x1, R0; ISETP.NE.AND P0, PT, R0, RZ, PT; "
      "while;"
      "MOV R8, RZ",
      [](Registers t, u32) {
        u32 sum = 0;
        do {
          (t.r[0] & 1) != 0 ? t.r[8] = t.r[1] : sum += t.r[8];
        } while ((t.r[0] >>= 1) != 0);
        return u64{sum} << 32;
      });
}

TEST_P(Lowering, PairsSurviveLoops) {
  expectPair(
      "LOP3.LUT R4, R4, 0x7, RZ, 0xc0, !PT; loop; IADD3 R8, P1, R8, R0, RZ; IADD3.X R9, R9, R1, "
      "RZ, P1, !PT;"
      "IADD3 R4, R4, -0x1, RZ; ISETP.GE.AND P0, PT, R4, RZ, PT; while",
      OF(t.pair(8) + t.pair(0) * (t.r[4] % 8 + 1)));
}

TEST_P(Lowering, TheCompilersDivisionAndSquareRootAreExact) {
  for (u32 i = 0; i < before_.size(); ++i) {
    before_[i].r[0] = 0x3f00'0000 | (before_[i].r[0] & 0xff'ffff);
    before_[i].r[1] = 0x4000'0000 | (before_[i].r[1] & 0xff'ffff);
  }
  expectPair(
      "MUFU.RCP R2, R1; FFMA R3, -R1, R2, 1; FFMA R3, R2, R3, R2; FFMA R2, R0, R3, RZ;"
      "FFMA R4, -R1, R2, R0; FFMA R8, R3, R4, R2; FCHK P0, R0, R1; @P0 MOV R8, RZ;"
      "MUFU.RSQ R2, R0; FMUL.FTZ R3, R0, R2; FMUL.FTZ R2, R2, 0.5; FFMA R4, -R3, R3, R0; FFMA R9, "
      "R4, R2, R3",
      [](const Registers& t, u32) {
        const auto a = std::bit_cast<float>(t.r[0]), b = std::bit_cast<float>(t.r[1]);
        return std::bit_cast<u64>(std::array{a / b, std::sqrt(a)});
      });
}

TEST_P(Lowering, SpecialFunctionsFlushSubnormals) {
  expectPair("MOV R0, 0x80000001; MUFU.RCP R8, R0; MOV R0, 0x7f000000; MUFU.RCP R9, R0",
             OF(0xff80'0000U));
}

TEST_P(Lowering, SharedAddressesOfEveryFamily) {
  const auto neighbour = [this](const Registers&, u32 i) { return before_[i ^ 1].pair(0); };
  expectPair(
      "STS.64 [R22.X8+0x10], R0; BAR.SYNC 0x0; LOP3.LUT R2, R22, 0x1, RZ, 0x3c, !PT; UMOV UR4, 0x8;"
      "LDS.U.64 R8, [R2.X8+UR4+0x8]",
      neighbour, 75);
  // Each block of a cluster writes its own memory, and reads the other's through a generic address.
  expectPair(
      "S2R R4, SR_CgaCtaId; S2R R5, SR_TID.X; LEA R2, R4, 0x400, 0x18; LEA R2, R5, R2, 0x3; STS.64 "
      "[R2], R0;"
      "UCGABAR_ARV; UCGABAR_WAIT; LOP3.LUT R2, R2, 0x1000000, RZ, 0x3c, !PT; S2R R3, SR_SWINHI;"
      "LD.E.64 R8, [R2]; UCGABAR_ARV; UCGABAR_WAIT",
      [this](const Registers&, u32 i) { return before_[i ^ 128].pair(0); }, 90, 2);
}

TEST_P(Lowering, LoadsDoNotPassStores) {
  expectPair(
      "STS [R22.X4], R0; LDS R8, [R22.X4]; STS [R22.X4], R1; LDS R2, [R22.X4]; BAR.SYNC 0x0;"
      "STS [R22.X4], R3; IADD3 R9, R2, R8, RZ",
      OF(u64{t.r[0] + t.r[1]} << 32 | t.r[0]), 75);
}

TEST_P(Lowering, AtomicsReportWhatTheyFound) {
  expectPair("STS [R22.X4], R0; ATOMS.CAST.SPIN R8, [R22.X4], R1, R2; LDS R9, [R22.X4]",
             OF(t.r[0] == t.r[1] ? u64{t.r[2]} << 32 | 1 : u64{t.r[0]} << 32), 75);
  expectPair("ATOMG.E.MAX.S64.STRONG.GPU PT, R4, [R20], R2; LDG.E.64 R8, [R20]",
             OF(std::max<s64>(t.pair(0), t.pair(2))));
  expectPair(
      "STS [RZ], RZ; BAR.SYNC 0x0; ATOMS.POPC.INC.32 RZ, [URZ]; BAR.SYNC 0x0; LDS R8, [RZ]; MOV "
      "R9, RZ",
      OF(256));
}

TEST_P(Lowering, BarriersCountAndVote) {
  const auto count =
      std::ranges::count_if(before_, [](const Registers& t) { return (t.predicates & 1) != 0; });
  expectPair(
      "BAR.RED.POPC 0x0, P0; B2R.RESULT R8; BAR.RED.AND 0x1, P0; B2R.RESULT RZ, P1; SEL R9, RZ, "
      "0x1, P1",
      [&](const Registers&, u32) { return u64{1} << 32 | count; });
}

TEST_P(Lowering, AnMBarrierChangesPhaseAtItsLastArrival) {
  // 256 arrivals are awaited, in Hopper's layout and in Ampere's.
  expectPair(
      "UMOV UR4, 0x1ffe00; UMOV UR5, 0x7ff80000; SYNCS.EXCH.64 URZ, [URZ+0x400], UR4; BAR.SYNC 0x0;"
      "SYNCS.PHASECHK.TRANS64 P0, [URZ+0x400], RZ; BAR.SYNC 0x0; SYNCS.ARRIVE.TRANS64.A1T0 R2, "
      "[URZ+0x400], RZ;"
      "BAR.SYNC 0x0; SYNCS.PHASECHK.TRANS64.TRYWAIT P1, [URZ+0x400], R3; SEL R8, RZ, 0x1, !P0; SEL "
      "R9, RZ, 0x1, !P1",
      OF(u64{1} << 32));
  expectPair(
      "MOV R0, 0x3fffff00; MOV R1, 0x7fffff00; STS.64 [RZ], R0; BAR.SYNC 0x0; ATOMS.ARRIVE.64 R2, "
      "[URZ];"
      "BAR.SYNC 0x0; LDS.64 R8, [RZ]",
      OF(0xffff'ff00'3fff'ff00), 80);
}

TEST_P(Lowering, AnAsynchronousCopyFillsWithZeros) {
  expectPair(
      "LEA R2, R22, RZ, 0x3; LDGSTS.E.64.ZFILL [R2], [R20.64+0x3], P0; LDGDEPBAR; DEPBAR.LE SB0, "
      "0x0; LDS.64 R8, [R2]",
      OF((t.predicates & 1) != 0 ? t.pair(0) & lowBits(40) : 0), 80);
}

TEST_P(Lowering, ABulkReductionRunsOnceForItsWarp) {
  const DevicePtr sums = argument_ = device_.allocate(16);
  run("MOV R0, 0x5; STS [0x400], R0; BAR.SYNC 0x0; ULDC.64 UR4, c[0x0][0x8]; UMOV UR6, 0x400; UMOV "
      "UR7, 0x1;"
      "UBLKRED.G.S.ADD [UR4], [UR6], UR7",
      before_);
  EXPECT_EQ(device_.download<u32>(sums, 1)[0], 5 * before_.size() / kWarpSize);
}

TEST_P(Lowering, UniformValuesComeFromTheFirstLane) {
  expectPair("R2UR P0, UR4, R0; MOV R8, UR4; SEL R9, RZ, 0x1, !P0",
             [this](const Registers& t, u32 i) {
               const u32 first = before_[i / kWarpSize * kWarpSize].r[0];
               return u64{t.r[0] != first} << 32 | first;
             });
}

TEST_P(Lowering, AGuardedWriteToAUniformRegisterReachesEveryLane) {
  expectPair(
      "S2R R2, SR_LANEID; ISETP.GE.AND P1, PT, R2, 0x5, PT; @P1 ELECT P2, UR5, PT;"
      "PLOP3.LUT P2, PT, P1, P2, PT, 0xc0, 0x0; @P2 R2UR.BROADCAST UR4, R0; MOV R8, UR4; MOV R9, "
      "UR5",
      [this](const Registers&, u32 i) {
        return u64{5} << 32 | before_[i / kWarpSize * kWarpSize + 5].r[0];
      },
      120);
}

INSTANTIATE_TEST_SUITE_P(Engines, Lowering, testing::ValuesIn(engines()),
                         [](const auto& test) { return nameOf(test.param); });

TEST(LoweringErrors, NameWhatIsNotSupported) {
  constexpr std::pair<const char*, const char*> kCases[] = {
      {"UCLEA UR0, UR2, UR4", "this instruction is not supported"},
      {"FMUL.FMZ R0, R1, R2", ".FMZ is not supported"},
      {"IADD3 R0, R1, R2", "too few operands"},
      {"POPC R0, R1, R2", "operand 3 is not supported"},
      {"MOV R0, R1.H1", "an operand with .H1"},
      {"ISETP.LT P0, PT, R1, R2, PT", "a modifier such as .AND"},
      {"LDG.E.128 R253, [R0]", "past the last register"},
      {"S2R R0, SR_AFFINITY", "SR_AFFINITY is not supported"},
      {"F2F.FTZ.F16.BF16 R0, R1", ".FTZ is not supported"},
      {"HMMA.16864.F32 R0, R4, R8, R0", "no product with this shape"},
      {"TEX.LB R0, R2, R4, R6, UR4, 0x0, 2D", "a modifier such as .LZ"}};
  for (const auto& [text, message] : kCases) {
    const std::string_view instruction = text;
    EXPECT_THAT([&] { lowerSnippet(instruction); },
                testing::ThrowsMessage<CodeError>(testing::HasSubstr(message)))
        << text;
  }
}

}  // namespace
}  // namespace margay::test
