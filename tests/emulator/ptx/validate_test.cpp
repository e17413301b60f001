// What a module's target and version allow, and which mistakes fail the whole module.
// Each verdict is that of ptxas 13.0.
#include <gtest/gtest.h>

#include "emulator/ptx/load.h"
#include "emulator/ptx/tune.h"

namespace margay::ptx {
namespace {

std::string moduleOf(const std::string& version, const std::string& target,
                     const std::string& body) {
  return ".version " + version + "\n.target " + target + "\n.address_size 64\n" +
         ".entry good() { ret; }\n.entry k() { .reg .pred p; .reg .b16 h; .reg .b32 r; "
         ".reg .b64 d;\n" +
         body + "; }";
}

std::string mistakeIn(const std::string& text, Validation validation = Validation::Whole) {
  try {
    loadWith(text, "m", validation);
    return "";
  } catch (const CodeError& error) {
    EXPECT_EQ(error.kind(), CodeError::Kind::BadPtx);
    return error.what();
  }
}

TEST(Requirements, AnInstructionNeedsItsVersionAndItsTarget) {
  struct Case {
    const char *code, *version, *target, *olderVersion, *olderTarget;
  };
  constexpr Case kCases[] = {
      {"redux.sync.add.u32 r, r, -1", "7.0", "sm_80", nullptr, "sm_75"},
      {"tanh.approx.f32 r, r", "7.0", "sm_75", "6.5", "sm_72"},
      {"min.NaN.f32 r, r, r", "7.0", "sm_80", nullptr, "sm_75"},
      {"add.bf16 h, h, h", "7.8", "sm_90", nullptr, "sm_89"},
      {"cvt.rn.bf16.s32 h, r", "7.8", "sm_90", nullptr, "sm_80"},
      {"atom.global.add.f64 d, [d], d", "5.0", "sm_60", nullptr, "sm_52"},
      {"ld.global.L2::256B.u32 r, [d]", "7.4", "sm_80", "7.3", "sm_75"},
      {"elect.sync r|p, -1", "8.0", "sm_90", "7.8", "sm_89"},
      {"mov.u32 r, %cluster_ctarank", "7.8", "sm_90", nullptr, "sm_89"},
      {"wgmma.fence.sync.aligned", "8.0", "sm_90a", nullptr, "sm_90"},
  };
  for (const auto& [code, version, target, olderVersion, olderTarget] : kCases) {
    EXPECT_EQ(mistakeIn(moduleOf(version, target, code)), "");
    EXPECT_NE(mistakeIn(moduleOf(version, olderTarget, code)).find("needs .target"),
              std::string::npos)
        << code;
    if (olderVersion == nullptr) continue;
    EXPECT_NE(mistakeIn(moduleOf(olderVersion, target, code)).find("needs .version"),
              std::string::npos)
        << code;
  }
}

TEST(Requirements, ShufflesMustNameTheirMembersFromVolta) {
  const std::string code = "shfl.up.b32 r, r, 1, 0";
  EXPECT_EQ(mistakeIn(moduleOf("6.4", "sm_60", code)), "");
  EXPECT_EQ(mistakeIn(moduleOf("6.3", "sm_70", code)), "");
  EXPECT_EQ(mistakeIn(moduleOf("6.4", "sm_70", code)),
            "m:6:1: 'shfl.up.b32' needs .sync from sm_70 and PTX 6.4 on");
  // As a link of an old module and a new one reads.
  EXPECT_EQ(mistakeIn(moduleOf("6.4", "sm_60\n.target sm_70", code)), "");
}

TEST(Validation, FindsMistakesInAnyKernel) {
  for (const char* code : {"add.u32 r, r", "add.u32 r, r, absent", "add.u32 r, d, r", "frob r",
                           "add.fast.u32 r, r, r", "bra nowhere", "mov.u32 r, (1"}) {
    const std::string text = moduleOf("8.0", "sm_90", code);
    EXPECT_TRUE(mistakeIn(text).starts_with("m:6:")) << code;
    EXPECT_EQ(mistakeIn(text, Validation::None), "");
  }
}

TEST(Validation, PassesValidFormsThatMargayLacks) {
  EXPECT_EQ(mistakeIn(moduleOf("8.0", "sm_90", "prefetch.tensormap [d]")), "");
  for (const char* code : {"fma.rz.bf16 h, h, h, h", "madc.lo.u16 h, h, h, h",
                           "madc.hi.sat.s32 r, r, r, r", "mov.b32 r, {h, _}"})
    EXPECT_EQ(mistakeIn(moduleOf("8.0", "sm_90", code)), "");
  EXPECT_EQ(mistakeIn(moduleOf("8.0", "sm_82", "mov.b32 r, 0")), "");
  EXPECT_EQ(mistakeIn(moduleOf("8.6", "sm_100", "add.f32x2 d, d, d")), "");
  EXPECT_EQ(mistakeIn(moduleOf("8.8", "sm_100", "max.f32 r, r, r, r")), "");
}

TEST(Validation, LeavesUndefinedFunctionsToALink) {
  const std::string text = ".version 8.0 .target sm_90 .extern .func f(); .entry k() { call f; }";
  EXPECT_EQ(mistakeIn(text), "m:1:65: 'f' is called but not defined");
  EXPECT_EQ(mistakeIn(text, Validation::ForLink), "");
}

TEST(Tuning, AddsOnlyTheDirectivesThatAKernelLacks) {
  const Source source{"m", ".entry a() {} .entry b() .maxntid 8 {} .func c() {}"};
  EXPECT_EQ(tune(source, {.maxThreads = 64}),
            ".entry a()  .maxntid 64 {} .entry b() .maxntid 8 {} .func c() {}");
}

}  // namespace
}  // namespace margay::ptx
