#include "emulator/ir/printer.h"

#include <fmt/core.h>

namespace margay::ir {
namespace {

constexpr std::string_view kTypes[] = {"",      "pred",   "u8",   "s8",   "u16",  "s16", "u32",
                                       "s32",   "u64",    "s64",  "e4m3", "e5m2", "f16", "bf16",
                                       "f16x2", "bf16x2", "tf32", "f32",  "f64"};
constexpr std::string_view kRounds[] = {"", "rm", "rp", "rz", "rna"};
constexpr std::string_view kCompares[] = {"",    "lt",  "eq",  "le",    "gt",  "ne",
                                          "ge",  "num", "nan", "ltu",   "equ", "leu",
                                          "gtu", "neu", "geu", "always"};
constexpr std::string_view kSpaces[] = {"", "global", "shared", "local", "const"};
constexpr std::string_view kOrders[] = {"",        "volatile", "relaxed", "acquire",
                                        "release", "acq_rel",  "sc"};
constexpr std::string_view kScopes[] = {"cta", "cluster", "gpu", "sys"};
constexpr std::string_view kProxies[] = {"", "alias", "async"};
constexpr std::string_view kFlags[] = {"ftz",      "sat",        "relu",      "satfinite",
                                       "nan",      "xorsignabs", "uncached",  "noflush",
                                       "mayfuse",  "subroutine", "aligned",   "implicit",
                                       "mayyield", "mayleave",   "reentrant", "bulk"};

std::string operand(const Body& body, const Operand& value) {
  if (!value.isReg) return fmt::format("{:#x}", value.bits);
  const bool named = value.id() < body.registers.size() && !body.registers[value.id()].name.empty();
  return named ? body.registers[value.id()].name : fmt::format("t{}", value.id());
}

std::string operands(const Body& body, const std::vector<Operand>& values) {
  std::string text;
  for (const Operand& value : values) text += (text.empty() ? "" : ", ") + operand(body, value);
  return text;
}

std::string ending(const Body& body, const Terminator& end) {
  switch (end.kind) {
    case Terminator::Kind::Exit: return "exit";
    case Terminator::Kind::Return: return "return";
    case Terminator::Kind::Jump: return fmt::format("jump b{}", end.targets[0]);
    default:
      return fmt::format("branch {} ? b{} : b{}", operand(body, end.condition), end.targets[0],
                         end.targets[1]);
  }
}

}  // namespace

std::string_view name(Type type) { return kTypes[static_cast<u8>(type)]; }

std::string mnemonic(Op op, const Mods& mods) {
  std::string text(info(op).name);
  const auto append = [&](std::string_view part) {
    if (!part.empty()) text.append(".").append(part);
  };
  append(kProxies[static_cast<u8>(mods.proxy)]);
  append(kOrders[static_cast<u8>(mods.ordering.order)]);
  if (mods.ordering.isStrong()) append(kScopes[static_cast<u8>(mods.ordering.scope)]);
  append(kSpaces[static_cast<u8>(mods.space)]);
  append(kCompares[static_cast<u8>(mods.compare)]);
  append(name(mods.type));
  append(name(mods.from));
  append(kRounds[static_cast<u8>(mods.round)]);
  for (size_t bit = 0; bit < std::size(kFlags); ++bit) {
    if ((mods.flags >> bit & 1) != 0) append(kFlags[bit]);
  }
  if (mods.aux != 0) text += fmt::format("#{}", mods.aux);
  return text;
}

std::string print(const Body& body, const Inst& inst) {
  return fmt::format("{}{}{}{}{}", operands(body, inst.dsts), inst.dsts.empty() ? "" : " = ",
                     mnemonic(inst.op, inst.mods), inst.srcs.empty() ? "" : " ",
                     operands(body, inst.srcs));
}

std::string print(const Body& body, std::span<const Origin> origins) {
  std::string text;
  OriginId last = kNone;
  const auto addLine = [&](OriginId origin, const std::string& line) {
    if (origin != last && origin < origins.size())
      text += fmt::format("  // {}\n", origins[origin].text);
    last = origin;
    text += fmt::format("  {}\n", line);
  };
  for (size_t id = 0; id < body.blocks.size(); ++id) {
    const Block& block = body.blocks[id];
    text += fmt::format("b{}:\n", id);
    for (const Inst& inst : block.insts) addLine(inst.origin, print(body, inst));
    addLine(block.end.origin, ending(body, block.end));
  }
  return text;
}

}  // namespace margay::ir
