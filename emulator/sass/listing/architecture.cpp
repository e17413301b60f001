#include "emulator/sass/listing/architecture.h"

#include <fmt/core.h>

#include "emulator/base/code_error.h"
#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/sass/decode/pre_volta/decoder.h"
#include "emulator/sass/decode/volta/decoder.h"

namespace margay::sass {
namespace {

constexpr u32 kDistinct[] = {20, 30, 35, 52, 61, 70, 75, 86, 89, 90, 100, 120};

/// Places in the constant banks that nearly every kernel reads, and that differ by generation.
struct Landmarks {
  u32 since;
  u32 stackBank, stack;
  u32 parameters;
};

constexpr Landmarks kLandmarks[] = {{100, 0, 0x37c, 0x380}, {90, 0, 0x28, 0x210},
                                    {70, 0, 0x28, 0x160},   {50, 0, 0x20, 0x140},
                                    {30, 0, 0x44, 0x140},   {0, 1, 0x100, 0x20}};

const Landmarks& landmarksOf(u32 architecture) {
  return *std::find_if(std::begin(kLandmarks), std::end(kLandmarks),
                       [&](const Landmarks& row) { return architecture >= row.since; });
}

/// How well a function reads as one architecture; more is better.
struct Fit {
  size_t agreeing = 0;
  bool readsStack = false;
  bool readsFirstParameter = false;
  bool readsParameters = false;

  auto operator<=>(const Fit&) const = default;
};

Fit fitOf(const ListedFunction& function, bool& readsBankZero) {
  const Landmarks& landmarks = landmarksOf(function.architecture);
  Fit fit;
  for (const Instruction& instruction : function.code) {
    fit.agreeing += instruction.word != Word{} ? 1U : 0U;
    for (const Operand& operand : instruction.operands) {
      if (operand.kind != OperandKind::Constant) continue;
      fit.readsStack |= operand.number == landmarks.stackBank && operand.value == landmarks.stack &&
                        instruction.operands.front().number == 1;
      if (operand.number != 0) continue;
      readsBankZero = true;
      fit.readsFirstParameter |= operand.value == landmarks.parameters;
      fit.readsParameters |= operand.value >= landmarks.parameters;
    }
  }
  return fit;
}

[[noreturn]] void askForArchitecture(std::string_view reason) {
  throw CodeError(
      CodeError::Kind::BadImage,
      fmt::format("its architecture cannot be told: {}\n  Pass --arch: sm_20 for Fermi, "
                  "sm_30 or sm_35 for Kepler, sm_52 for Maxwell, sm_61 for Pascal, or "
                  "sm_70 to sm_120",
                  reason));
}

}  // namespace

std::span<const u32> distinctArchitectures() { return kDistinct; }

void requireDecodable(u32 architecture) {
  if (pre_volta::supports(architecture) || volta::supports(architecture)) return;
  throw CodeError(CodeError::Kind::Unsupported,
                  fmt::format("machine code for sm_{} is not supported; that of sm_20 to sm_120 is",
                              architecture));
}

const Table& tableOf(u32 architecture) {
  return architecture < kFirstVolta ? pre_volta::table(architecture) : volta::table(architecture);
}

std::optional<u32> architectureIn(const Statement& statement) {
  std::string_view rest = statement.text;
  if (take(rest, ".headerflags")) {
    // The first is the real architecture, and a later one in brackets that of the PTX.
    constexpr std::string_view kFlag = "EF_CUDA_SM";
    const size_t flag = rest.find(kFlag);
    rest = flag == std::string_view::npos ? "" : rest.substr(flag + kFlag.size());
  } else if (!take(rest, "code for sm_") &&
             !((take(rest, ".target") || take(rest, "arch =")) && take(rest, "sm_"))) {
    return std::nullopt;
  }
  const std::optional<u64> number = toUnsigned(takeWhile(rest, isDigit).substr(0, 4));
  return number ? std::optional(static_cast<u32>(*number)) : std::nullopt;
}

u32 guessArchitecture(const std::function<ListedFunction(u32)>& read) {
  u32 best = 0, rival = 0;
  Fit bestFit;
  bool readsBankZero = false;
  for (const u32 candidate : kDistinct) {
    try {
      const Fit fit = fitOf(read(candidate), readsBankZero);
      if (fit.agreeing == 0 || fit < bestFit) continue;
      if (fit > bestFit) {
        std::tie(best, bestFit, rival) = std::tuple(candidate, fit, 0U);
      } else if (&landmarksOf(candidate) != &landmarksOf(best)) {
        rival = candidate;
      }
    } catch (const CodeError&) {
      // It is not this one.
    }
  }
  if (best == 0) askForArchitecture("it has no heading, and no hex that agrees with its text");
  if (rival != 0 && readsBankZero) {
    askForArchitecture(
        fmt::format("its hex fits sm_{} and sm_{}, whose constant banks differ", best, rival));
  }
  return best;
}

}  // namespace margay::sass
