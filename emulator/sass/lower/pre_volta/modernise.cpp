#include "emulator/sass/lower/pre_volta/modernise.h"

#include "emulator/sass/lower/context.h"
#include "emulator/sass/lower/pre_volta/textures.h"

namespace margay::sass::pre_volta {
namespace {

constexpr u32 kFirstWithBarrierResult = 32;

/// An instruction, and the one that has to follow it, if any.
struct Rewriting : Instruction {
  u32 architecture;
  std::optional<Instruction> sequel;

  bool drop(std::string_view modifier) { return std::erase(modifiers, modifier) != 0; }
  void drop(std::initializer_list<std::string_view> all) {
    for (const std::string_view modifier : all) drop(modifier);
  }
  void replace(std::string_view from, std::string_view to) {
    std::ranges::replace(modifiers, from, to);
  }
  void follow(std::string_view name, Words words, std::vector<Operand> sources) {
    sequel = {address, word, guard, name, std::move(words), std::move(sources)};
  }
};

void rewriteAccess(Rewriting& r) {
  r.drop({"CA", "CG", "CS", "CI", "WB", "U", "T", "P"});
  r.replace("CV", "STRONG");
  r.replace("WT", "STRONG");
  // Maxwell is told whether a generic address is shared, which the machine sees for itself.
  if (r.operands.size() == 3 && isPredicate(r.operands.back().kind)) r.operands.pop_back();
}

void rewriteAtomic(Rewriting& r) {
  if (r.has("F16x2")) r.drop("FTZ");
}

void rewriteFence(Rewriting& r) {
  r.replace("GL", "GPU");
  r.drop({"IVALLD", "IVALLT", "IVALLTD"});
}

/// Fermi's barriers write their own results, and a plain one is a count that goes nowhere.
void rewriteBarrier(Rewriting& r) {
  if (r.architecture >= kFirstWithBarrierResult) return;
  const size_t results = !r.has("RED") ? 0 : r.has("POPC") ? 1 : 2;
  if (r.operands.size() < results + 2) return;
  const auto sources = r.operands.begin() + static_cast<std::ptrdiff_t>(results);
  const std::vector<Operand> written(r.operands.begin(), sources);
  r.operands.erase(r.operands.begin(), sources);
  if (isDiscarded(r.operands[1])) r.operands.erase(r.operands.begin() + 1);
  if (results == 0) return;
  if (!std::ranges::all_of(written, isDiscarded)) return r.follow("B2R", {"RESULT"}, written);
  r.modifiers = {"SYNC"};
  if (isPredicate(r.operands.back().kind)) r.operands.pop_back();
}

/// The immediate of IADD3 has 20 bits and a sign, although the tools print it without one.
void rewriteAddThree(Rewriting& r) {
  constexpr s64 kSpan = 1 << 20;
  for (Operand& operand : r.operands) {
    if (operand.kind == OperandKind::Integer && operand.value >= kSpan / 2 && operand.value < kSpan)
      operand.value -= kSpan;
  }
}

/// A shift to the left gives the high word.
void rewriteFunnelShift(Rewriting& r) {
  if (r.has("L") && !r.has("HI")) r.modifiers.push_back("HI");
  if (!r.has("U64") && !r.has("S64")) r.modifiers.push_back("U32");
}

/// A NaN becomes zero, unless either type has 64 bits.
void rewriteFloatToInteger(Rewriting& r) {
  if (!r.has("F64") && !r.has("U64") && !r.has("S64")) r.modifiers.push_back("NTZ");
}

void rewriteSpecialFunction(Rewriting& r) {
  if (r.operands.empty() || !r.drop("SAT")) return;
  r.follow("FADD", {"SAT"}, {r.operands[0], r.operands[0], {.number = kZeroRegister}});
}

void rewriteIdle(Rewriting& r) {
  r.drop("TRIG");
  r.operands.clear();
}

struct Rule {
  std::string_view mnemonic;
  std::string_view successor;
  void (*rewrite)(Rewriting&) = nullptr;
};

constexpr Rule kRules[] = {
    {"LD", "LD", rewriteAccess},
    {"LDU", "LD", rewriteAccess},
    {"LDG", "LDG", rewriteAccess},
    {"LDL", "LDL", rewriteAccess},
    {"LDS", "LDS", rewriteAccess},
    {"ST", "ST", rewriteAccess},
    {"STG", "STG", rewriteAccess},
    {"STL", "STL", rewriteAccess},
    {"ATOM", "ATOM", rewriteAtomic},
    {"RED", "RED", rewriteAtomic},
    {"MEMBAR", "MEMBAR", rewriteFence},
    {"BAR", "BAR", rewriteBarrier},
    {"IADD3", "IADD3", rewriteAddThree},
    {"SHF", "SHF", rewriteFunnelShift},
    {"F2I", "F2I", rewriteFloatToInteger},
    {"MUFU", "MUFU", rewriteSpecialFunction},
    {"FCHK", "FCHK", [](Rewriting& r) { r.drop("DIVIDE"); }},
    {"NOP", "NOP", rewriteIdle},
    {"TEXDEPBAR", "NOP", rewriteIdle},
    {"CS2R", "S2R"},
};

}  // namespace

std::vector<Instruction> modernise(Instruction instruction, u32 architecture) {
  Rewriting r{std::move(instruction), architecture};
  r.drop("S");
  for (const std::string_view ending : {"_32I", "32I"}) {
    if (r.mnemonic.ends_with(ending)) r.mnemonic.remove_suffix(ending.size());
  }
  for (Operand& operand : r.operands) {
    operand.negated |= takeSuffix(operand, "NEG");
    operand.absolute |= takeSuffix(operand, "ABS");
    operand.inverted |= takeSuffix(operand, "INV");
  }
  if (usesTextureUnit(r)) moderniseTextureAccess(r);
  if (const auto* rule = std::ranges::find(kRules, r.mnemonic, &Rule::mnemonic);
      rule != std::end(kRules)) {
    r.mnemonic = rule->successor;
    if (rule->rewrite != nullptr) rule->rewrite(r);
  }
  std::vector<Instruction> result{static_cast<const Instruction&>(r)};
  if (r.sequel) result.push_back(std::move(*r.sequel));
  return result;
}

}  // namespace margay::sass::pre_volta
