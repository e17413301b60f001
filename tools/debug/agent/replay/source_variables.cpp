// The part of ThreadView that finds the source's variables, where -G has recorded them.
#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/numbers.h"
#include "tools/debug/agent/replay/thread_view.h"
#include "tools/debug/expression/source_types.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

using debug_info::Binding;
using debug_info::Location;
using debug_info::SourceVariable;

constexpr std::string_view kStackPointer = "R1";
/// nvcc's name for a function's frame in PTX, and the register that it keeps the address in.
constexpr std::string_view kFrameSymbol = "__local_depot", kFrameRegister = "%SPL";

[[noreturn]] void failUnsupported(const SourceVariable& variable) {
  throw CommandError(
      fmt::format("{} is kept in a way that is not supported", printable(variable.name)));
}

}  // namespace

std::vector<const SourceVariable*> ThreadView::variables() const {
  const std::vector<debug_info::Scope>& scopes = kernel_.source.info().scopes;
  std::vector<const SourceVariable*> all;
  for (u32 index = lexicalScope().scope; index != ir::kNone; index = scopes[index].parent) {
    for (const SourceVariable& variable : scopes[index].variables) all.push_back(&variable);
    if (scopes[index].kind != debug_info::Scope::Kind::Block) break;
  }
  return all;
}

std::optional<Value> ThreadView::findInSource(const std::string& name) const {
  const debug_info::Info& info = kernel_.source.info();
  if (!info.hasVariables) return findVariable(name);
  const SourceVariable* self = nullptr;
  for (const SourceVariable* variable : variables()) {
    if (variable->name == name) return valueOf(*variable);
    if (variable->name == "this") self = variable;
  }
  // `this` is read only for a name that it has, since it may have no value here.
  if (self != nullptr && hasMember(typeOf(self->type), name))
    return findMember(*this, valueOf(*self), name);
  for (const SourceVariable& variable : info.globals) {
    if (variable.name == name && isInKernel(variable)) return valueOf(variable);
  }
  return findVariable(name);
}

/// The built-in variables and those that the kernel cannot reach have no place.
bool ThreadView::isInKernel(const SourceVariable& global) const {
  const Location& location = global.locations[0];
  return location.kind == Location::Kind::AtSymbol
             ? std::ranges::count(kernel_.symbols, location.name, &Symbol::mangled) != 0
             : global.space == ir::Space::Shared || location.kind == Location::Kind::Constant;
}

/// Where this thread has got to in the call that the lexical scope is in.
ir::OriginId ThreadView::progress() const {
  const LexicalScope wanted = lexicalScope();
  const std::vector<ir::OriginId> all = calls();
  if (wanted.depth < all.size()) {
    const ir::OriginId origin = all[all.size() - 1 - wanted.depth];
    if (kernel_.origin(origin).function == kernel_.origin(wanted.origin).function) return origin;
  }
  throw CommandError(name() + " is not in that function");
}

/// A callee may have used the registers of its callers, which were noted at each call.
std::optional<ThreadView::Word> ThreadView::frameRegister(const std::string& name) const {
  const std::optional<ir::RegId> reg = findRegister(name);
  if (!reg) return std::nullopt;
  const u32 depth = lexicalScope().depth;
  if (!kernel_.sharesRegisters() || depth + 1 == calls().size())
    return Word{registerValue(*reg).bits, Place{kernel_.ir.registers[*reg].name}};
  return Word{warp().callers[thread_.lane()].at(depth).at(*reg)};
}

std::optional<ThreadView::Word> ThreadView::boundWord(const std::string& name, u32 word) const {
  const debug_info::Address address = kernel_.source.addressOf(progress());
  const Binding* latest = nullptr;
  for (auto [at, end] = kernel_.source.info().bindings.equal_range(name); at != end; ++at) {
    const Binding& binding = at->second;
    if (binding.word == word && binding.begin < address && address <= binding.end &&
        (latest == nullptr || latest->begin < binding.begin))
      latest = &binding;
  }
  if (latest == nullptr) return std::nullopt;
  const u32 number = latest->number;
  switch (latest->file) {
    case Binding::File::Word: return frameRegister(fmt::format("R{}", number));
    case Binding::File::Uniform: return frameRegister(fmt::format("UR{}", number));
    case Binding::File::Predicate: return frameRegister(fmt::format("P{}", number));
    case Binding::File::Half: {
      const std::optional<Word> whole = frameRegister(fmt::format("R{}", number / 2));
      return whole && number % 2 != 0 ? Word{whole->bits >> 16} : whole;
    }
    case Binding::File::Stack: {
      const std::optional<Word> base = frameRegister(fmt::format("R{}", number >> 16));
      if (!base) return std::nullopt;
      return Word{load({"", ir::Space::Local, 0, base->bits + (number & 0xffff)}, sizeof(u32))};
    }
  }
  throw CommandError(fmt::format("{} is kept in a way that is not supported", printable(name)));
}

/// Variables are said to be in PTX's registers, even in machine code.
ThreadView::Word ThreadView::ptxRegister(const SourceVariable& variable, const std::string& name,
                                         bool wide) const {
  const bool machineCode = kernel_.format.isa == Isa::Sass;
  std::optional<Word> low = machineCode ? boundWord(name, 0) : frameRegister(name);
  if (low && machineCode && wide) {
    const std::optional<Word> high = boundWord(name, 1);
    if (!high) throw OptimisedOut(variable.name);
    low->bits |= high->bits << 32;
    if (!high->place) low->place.reset();
    if (low->place) low->place->highReg = high->place->reg;
  }
  if (!low) throw OptimisedOut(variable.name);
  return *low;
}

Place ThreadView::symbolPlace(const SourceVariable& variable, const std::string& name) const {
  if (name.starts_with(kFrameSymbol))
    return {"", ir::Space::Local, 0,
            ptxRegister(variable, std::string(kFrameRegister), false).bits};
  if (const auto found = std::ranges::find(kernel_.symbols, name, &Symbol::mangled);
      found != kernel_.symbols.end())
    return {"", found->space, 0, found->address};
  const std::string prefix = kernel_.ir.name + "_param_";
  const std::vector<Parameter>& parameters = kernel_.traits.parameters;
  const std::optional<u64> index =
      name.starts_with(prefix) ? toUnsigned(name.substr(prefix.size())) : std::nullopt;
  if (index && *index < parameters.size())
    return {"", ir::Space::Const, ir::kParamBank, parameters[*index].offset};
  if (variable.isParameter) failUnsupported(variable);
  throw OptimisedOut(variable.name);
}

u64 ThreadView::stackPointerAtCall(const SourceVariable& variable) const {
  const std::optional<ir::RegId> reg = findRegister(std::string(kStackPointer));
  if (!reg) failUnsupported(variable);
  if (lexicalScope().depth != 0)
    return warp().callers[thread_.lane()].at(lexicalScope().depth - 1).at(*reg);
  return frameRegister(std::string(kStackPointer))->bits + kernel_.source.kernel().frameBytes;
}

Value ThreadView::valueOf(const SourceVariable& variable) const {
  const bool isGlobal = variable.locations.size() == 1 && variable.locations[0].begin == 0;
  const debug_info::Address address = isGlobal ? 0 : kernel_.source.addressOf(progress());
  const auto location = std::ranges::find_if(variable.locations, [&](const Location& each) {
    return each.begin <= address && address < each.end;
  });
  if (location == variable.locations.end()) throw OptimisedOut(variable.name);
  const auto offset = static_cast<u64>(location->offset);
  Place place{"", variable.space, ir::kParamBank};
  switch (location->kind) {
    case Location::Kind::Constant: return fromBits(*this, variable.type, offset);
    case Location::Kind::Register: {
      progress();
      const auto [bits, kept] =
          ptxRegister(variable, location->name, typeOf(variable.type).bytes() > sizeof(u32));
      return fromBits(*this, variable.type, bits, kept);
    }
    case Location::Kind::AtRegister:
      place.address = ptxRegister(variable, location->name, true).bits;
      break;
    case Location::Kind::AtSymbol: place = symbolPlace(variable, location->name); break;
    case Location::Kind::AtFrame:
      progress();
      place = {"", ir::Space::Local, 0, stackPointerAtCall(variable)};
      break;
    case Location::Kind::AtAddress:
      if (place.space == ir::Space::Const || place.space == ir::Space::Shared) break;
      [[fallthrough]];
    case Location::Kind::Unsupported: failUnsupported(variable);
  }
  place.address += offset;
  return fetch(*this, variable.type, place);
}

}  // namespace margay::tools::debug
