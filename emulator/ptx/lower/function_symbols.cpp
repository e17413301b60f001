// The names that a function declares, and the storage that each gets when it is first used.

#include "emulator/base/numbers.h"
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::ptx {
namespace {

/// `%r12` as a member of the range `%r`.
struct RangeMember {
  std::string_view prefix;
  u32 element = 0;
};

std::optional<RangeMember> asRangeMember(std::string_view name) {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::optional<u32> element = toNumber<u32>(name.substr(digits));
  return element ? std::optional(RangeMember{name.substr(0, digits), *element}) : std::nullopt;
}

const auto* findRange(const Scopes<const Declaration*>& ranges, const RangeMember& member) {
  return ranges.find(member.prefix,
                     [&](const Declaration* range) { return member.element < range->range; });
}

ir::Mods frameWord(ir::RegClass cls) {
  return {.type = ir::typeOf(cls), .space = ir::Space::Local};
}

}  // namespace

void FunctionState::declare(const Declaration& declaration) {
  const std::optional<RangeMember> member = asRangeMember(declaration.name);
  const auto* range = member && !declaration.range ? findRange(ranges_, *member) : nullptr;
  if ((range && range->depth == ranges_.depth()) ||
      !(declaration.range ? ranges_ : names_).declare(declaration.name, &declaration)) {
    failDuplicate(declaration.position, declaration.name);
  }
  if (declaration.space != Space::Param || declaration.range) return;
  // Stores to a part of a word read the rest, which must not look live before this point.
  for (const ir::Operand word : symbolOf(declaration, 0).registers) {
    builder_.assign(word, ir::Operand::imm(word.cls, 0));
  }
}

const Symbol* FunctionState::findSymbol(std::string_view name, Position use) {
  const auto* named = names_.find(name);
  if (const std::optional<RangeMember> member = asRangeMember(name)) {
    const auto* range = findRange(ranges_, *member);
    if (range && (!named || range->depth > named->depth)) {
      return &symbolOf(*range->value, member->element);
    }
  }
  if (named && (!named->value->external || named->value->space == Space::Shared)) {
    return &symbolOf(*named->value, 0);
  }
  return kernel_.findVariable(name, use);
}

const Symbol& FunctionState::symbolOf(const Declaration& declaration, u32 element) {
  const std::pair key(&declaration, element);
  auto known = symbols_.find(key);
  if (known == symbols_.end())
    known = symbols_.emplace(key, makeSymbol(declaration, element)).first;
  return known->second;
}

Symbol FunctionState::makeSymbol(const Declaration& declaration, u32 element) {
  switch (declaration.space) {
    case Space::Reg: return makeRegister(declaration, element);
    case Space::Param: return makeParameter(declaration);
    case Space::Local: return makeLocal(declaration);
    case Space::Shared: return kernel_.addShared(declaration);
    default: break;
  }
  const VariableEntry* variable = module().findStatic(declaration, element);
  if (!variable) {
    module().source().unsupported(
        declaration.position,
        "this declaration of " + quoted(declaration.name) + " is not supported");
  }
  return {&declaration, Symbol::Home::Fixed,
          module().addressOf(*variable, kernel_.placement(), declaration.position)};
}

Symbol FunctionState::makeRegister(const Declaration& declaration, u32 element) {
  std::string name = excerpt(declaration.name);
  if (declaration.range) name += std::to_string(element);
  const std::vector<ir::RegClass> words = wordsOf(declaration);
  Symbol symbol{&declaration};
  for (size_t word = 0; word < words.size(); ++word) {
    symbol.registers.push_back(
        builder_.reg(words[word], words.size() == 1 ? name : name + '.' + kAxes[word]));
  }
  return symbol;
}

Symbol FunctionState::makeParameter(const Declaration& declaration) {
  if (declaration.unsized()) {
    module().source().unsupported(declaration.position,
                                  "a parameter of no fixed size is not supported");
  }
  u32 bytes = 0;
  allocate(module().source(), declaration, bytes, kMaxFunctionParameterBytes);
  kernel_.chargeTransfers(bytes / sizeof(u32), declaration.position);
  if (body_.addressed.contains(declaration.name)) {
    parametersInFrame_ = true;
    Declaration inWords = declaration;
    inWords.alignment = std::max<u32>(declaration.alignment, sizeof(u64));
    inWords.size = alignUp<u64>(declaration.size, sizeof(u32));
    return {&declaration, Symbol::Home::Frame, makeLocal(inWords).address};
  }
  Symbol symbol{&declaration};
  for (const ir::RegClass word : wordsOf(declaration))
    symbol.registers.push_back(builder_.reg(word));
  return symbol;
}

Symbol FunctionState::makeLocal(const Declaration& declaration) {
  ir::Function& code = result_.code;
  code.frameAlignment = std::max(code.frameAlignment, declaration.alignment);
  return {&declaration, Symbol::Home::Frame,
          allocate(module().source(), declaration, code.frameBytes, ir::kMaxLocalBytes)};
}

ir::Operand FunctionState::addressOf(const Symbol& symbol, ir::RegClass cls, u64 addend) {
  if (const Declaration& named = *symbol.declaration;
      kernel_.options().marks && named.space != Space::Param) {
    result_.code.origins.back().variables.push_back(
        {std::string(named.name), memoryOf(symbol).space, symbol.address, named.size});
  }
  if (symbol.home == Symbol::Home::Fixed) return ir::Operand::imm(cls, symbol.address + addend);
  if (symbol.home == Symbol::Home::Shared) {
    return sharedAddress(static_cast<u32>(symbol.address), cls, addend);
  }
  result_.code.frameAddresses.push_back({builder_.reg(cls), symbol.address + addend});
  return result_.code.frameAddresses.back().reg;
}

ir::Operand FunctionState::sharedAddress(u32 variable, ir::RegClass cls, u64 addend) {
  result_.sharedAddresses.push_back({builder_.reg(cls), variable, addend});
  return result_.sharedAddresses.back().reg;
}

std::vector<ir::Operand> FunctionState::readWords(const Symbol& symbol) {
  if (symbol.home == Symbol::Home::Registers) return symbol.registers;
  const ir::Operand base = addressOf(symbol, ir::RegClass::B32, 0);
  std::vector<ir::Operand> words;
  for (const ir::RegClass cls : wordsOf(*symbol.declaration)) {
    const auto offset = static_cast<u32>(words.size() * sizeof(u32));
    words.push_back(builder_.value(ir::Op::Load, frameWord(cls), {base, ir::imm32(offset)}));
  }
  return words;
}

void FunctionState::writeWords(const Symbol& symbol, std::span<const ir::Operand> words) {
  if (symbol.home == Symbol::Home::Registers) {
    for (size_t word = 0; word < words.size(); ++word) {
      builder_.assign(symbol.registers[word], words[word]);
    }
    return;
  }
  const ir::Operand base = addressOf(symbol, ir::RegClass::B32, 0);
  u32 offset = 0;
  for (const ir::Operand word : words) {
    builder_.emit(ir::Op::Store, frameWord(word.cls), {}, {base, ir::imm32(offset), word});
    offset += sizeof(u32);
  }
}

}  // namespace margay::ptx
