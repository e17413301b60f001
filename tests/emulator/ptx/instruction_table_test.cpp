// Generates docs/instructions.md from the opcode table, and checks what it says of each opcode.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "emulator/ptx/load.h"
#include "emulator/ptx/lower/opcodes.h"
#include "tests/support/module_text.h"

namespace margay::test {
namespace {

constexpr std::string_view kIntroduction = R"(# PTX instructions

| Class | Meaning |
|---|---|
| exact | The bits that an H100 gives, NaNs included. [Numerics](numerics.md) has the corners. Forms that an H100 lacks [follow the manual](blackwell.md) |
| bounded | The same bits on both engines and every host, close to the H100's: see [textures](textures.md#how-close-it-is) |
| unsupported | A kernel that uses it fails to load, with a message that names it |

`tests/emulator/ptx/instruction_table_test.cpp` generates this page from the opcode table, and fails when it is
out of date.

| Instruction | Class | Exceptions |
|---|---|---|
)";

/// Opcodes with bounded forms, and which those are.
const std::map<std::string_view, std::string_view> kBounded = {
    {"tex", "`.grad`, cubemaps, blends of 3-D levels, sRGB borders"},
    {"tld4", "cubemaps, sRGB borders"},
};

/// Unsupported forms of opcodes that otherwise run, each with an instance.
const std::pair<std::string_view, std::string> kUnsupported[] = {
    {"queries other than the size", "suq.array_size.b32 %r0, [%d0]"},
    {"multisample textures", "tex.2dms.v4.f32.s32 {%f0, %f1, %f2, %f3}, [%d1, {0, 0, 0, 0}]"},
    {"separate samplers", "tex.1d.v4.f32.s32 {%f0, %f1, %f2, %f3}, [%d1, %d2, {0}]"},
    {"separate samplers", "tld4.r.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [%d1, %d2, {%f0, %f0}]"},
    {"queries other than the size", "txq.filter_mode.b32 %r0, [%d0]"},
};

std::optional<CodeError::Kind> refusalOf(const std::string& instruction,
                                         const std::string& header = "") {
  try {
    ptx::load(moduleText(header, instruction + ";"), "m")->lower("k", {});
  } catch (const CodeError& error) {
    return error.kind();
  }
  return std::nullopt;
}

/// For Hopper or for Blackwell, since no target has every instruction.
bool isUnsupported(const std::string& instruction) {
  return refusalOf(instruction) == CodeError::Kind::Unsupported ||
         refusalOf(instruction, kBlackwell) == CodeError::Kind::Unsupported;
}

std::string rowOf(std::string_view opcode) {
  std::string_view verdict = "exact";
  if (isUnsupported(std::string(opcode))) verdict = "unsupported";
  std::string exceptions;
  if (const auto bounded = kBounded.find(opcode); bounded != kBounded.end())
    exceptions = fmt::format("Bounded: {}. ", bounded->second);
  std::string unsupported;
  for (const auto& [forms, instance] : kUnsupported) {
    if (instance.substr(0, instance.find('.')) != opcode) continue;
    unsupported += fmt::format("{}{}", unsupported.empty() ? "Unsupported: " : ", ", forms);
  }
  if (!unsupported.empty()) exceptions += unsupported + ". ";
  return fmt::format("| `{}` | {} | {}|\n", opcode, verdict, exceptions);
}

TEST(InstructionTable, IsUpToDate) {
  std::string page(kIntroduction);
  for (const std::string_view opcode : ptx::opcodeNames()) page += rowOf(opcode);
  std::ostringstream committed;
  committed << std::ifstream(MARGAY_TESTS_DIR "/../docs/instructions.md").rdbuf();
  if (committed.str() == page) return;
  const std::filesystem::path fresh = std::filesystem::absolute("instructions.md");
  std::ofstream(fresh) << page;
  FAIL() << "docs/instructions.md is out of date; replace it with " << fresh;
}

TEST(InstructionTable, ListsOnlyWhatIsRefusedAsUnsupported) {
  for (const auto& [forms, instance] : kUnsupported) {
    EXPECT_TRUE(isUnsupported(instance)) << instance;
  }
}

}  // namespace
}  // namespace margay::test
