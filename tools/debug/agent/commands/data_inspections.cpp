// The commands that show and change values: print, lanes, x, set, and info on registers and banks.
#include <algorithm>
#include <bit>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/binary/cubin.h"
#include "emulator/sass/translate/driver_bank.h"
#include "tools/debug/agent/commands/stop.h"
#include "tools/debug/expression/source_types.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

using enum ir::Type;

constexpr u64 kMaxExamined = 1 << 20;
constexpr u32 kColumns = 4;
constexpr u32 kMostWordsShown = 8;

/// What may follow a command after a slash.
struct Format {
  explicit Format(std::string_view& arguments) {
    if (!arguments.starts_with('/')) return;
    std::string_view word = takeWord(arguments).substr(1);
    const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
    if (digits != 0) count = toUnsigned(word.substr(0, digits)).value_or(kMaxExamined + 1);
    for (const char c : word.substr(digits)) {
      if (const size_t size = std::string_view("bhwg").find(c); size != word.npos) {
        bytes = 1U << size;
      } else {
        letter = c;
      }
    }
  }

  u64 count = 1;
  u32 bytes = 0;
  char letter = 0;
};

bool isPlainRegister(const Value& value) {
  return value.place && !value.place->reg.empty() && value.type.source == nullptr;
}

void whatis(Stop& stop, std::string_view arguments) {
  stop.print("type = {}\n", parseExpression(arguments)(stop.view()).type.name());
}

std::string repeated(const ThreadView& view, const Value& first, u64 count, char letter) {
  if (!first.place || !first.place->reg.empty())
    throw CommandError("only what is in memory takes '@'");
  if (count - 1 >= kMaxExamined)
    throw CommandError(fmt::format("'@' takes from 1 to {} elements", kMaxExamined));
  std::string text;
  for (Place place = *first.place; count-- != 0; place.address += first.type.stride())
    text += describe(view, fetch(view, first.type, place), letter) + (count != 0 ? ", " : "");
  return '{' + text + '}';
}

/// Lanes that are elsewhere may lack a variable, but the one in focus may not.
std::string laneText(Stop& stop, u32 lane, const Expression& expression, char letter) {
  const Thread thread{stop.focus.block, stop.focus.warp() * kWarpSize + lane};
  const ThreadView view(stop.replay, thread, stop.view().lexicalScope());
  try {
    return describe(view, expression(view), letter);
  } catch (const CommandError&) {
    if (thread == stop.focus) throw;
    return "-";
  }
}

void showLanes(Stop& stop, const Expression& expression, char letter) {
  std::vector<std::string> cells;
  for (const u32 lane : machine::Lanes(stop.view().warp().warp->threads))
    cells.push_back(laneText(stop, lane, expression, letter));
  const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
  for (u32 lane = 0; lane < cells.size(); ++lane) {
    if (lane % kColumns == 0) stop.print("lane {:>2}:", lane);
    stop.print("  {:>{}}", cells[lane], width);
    if (lane % kColumns == kColumns - 1 || lane + 1 == cells.size()) stop.print("\n");
  }
}

void lanes(Stop& stop, std::string_view arguments) {
  const Format format(arguments);
  showLanes(stop, parseExpression(arguments), format.letter);
}

void showString(Stop& stop, Place place) {
  constexpr size_t kLongest = 256;
  std::string text;
  for (; text.size() < kLongest && stop.view().load(place, 1) != 0; ++place.address)
    text += static_cast<char>(stop.view().load(place, 1));
  stop.print("\"{}\"{}\n", printable(text), text.size() == kLongest ? "..." : "");
}

void examine(Stop& stop, std::string_view arguments) {
  const Format format(arguments);
  if (format.count > kMaxExamined)
    throw CommandError(fmt::format("x shows at most {} elements", kMaxExamined));
  const std::string_view space = arguments.starts_with('@') ? takeWord(arguments) : "";
  const Value pointer = decayed(
      parseExpression(space.empty() ? std::string(arguments)
                                    : fmt::format("({} int*)({})", space, arguments))(stop.view()));
  if (pointer.isFloat()) throw CommandError("an address is an integer");
  Place place{"", pointer.type.space, pointer.type.bank, pointer.bits};
  if (format.letter == 'i') return showInstructions(stop, pointer.bits, format.count);
  if (format.letter == 's') return showString(stop, place);

  constexpr ir::Type kIntegers[] = {U8, U16, U32, U64};
  const bool toCompound =
      Type{.scalar = pointer.type.scalar, .source = pointer.type.source}.isCompound();
  const bool typed =
      pointer.type.pointers == 1 && !toCompound && format.bytes == 0 && space.empty();
  const u32 bytes = format.bytes != 0 ? format.bytes : format.letter == 'c' ? 1 : 4;
  const Type type{typed ? pointer.type.scalar : kIntegers[std::countr_zero(bytes)]};
  const char letter = format.letter != 0 || typed ? format.letter : 'x';
  for (u64 index = 0; index < format.count; ++index, place.address += type.bytes()) {
    const std::string text = Value{type, stop.view().load(place, type.bytes())}.text(letter);
    if (index % kColumns == 0) stop.print("{:#x}:", place.address);
    stop.print("  {}{}", text,
               index % kColumns == kColumns - 1 || index + 1 == format.count ? "\n" : "");
  }
}

/// A register has no type, so a float that is given to one stays a float.
void set(Stop& stop, std::string_view arguments) {
  if (arguments.starts_with("var ") || arguments.starts_with("variable ")) takeWord(arguments);
  const size_t equals = arguments.find('=');
  const Value target = parseExpression(arguments.substr(0, equals))(stop.view());
  const Value given = decayed(parseExpression(arguments.substr(equals + 1))(stop.view()));
  if (!target.place) throw CommandError("only a register or memory can be set");
  Type type = target.type;
  if (type.isCompound()) throw CommandError("set one element or member at a time");
  if (isPlainRegister(target) && given.isFloat() && !target.isFloat() && type.scalar != Pred)
    type = {type.bytes() == sizeof(u64) ? F64 : F32};
  stop.replay.edit([view = stop.view(), place = *target.place, bytes = type.bytes(),
                    bits = given.as(type).bits] { view.store(place, bytes, bits); });
}

/// R2 comes before R10.
std::vector<std::pair<std::string, ir::RegId>> sortedRegisters(const Stop& stop) {
  const auto& names = stop.kernel().registersAt(stop.view().lexicalScope().origin);
  std::vector<std::pair<std::string, ir::RegId>> sorted(names.begin(), names.end());
  std::ranges::stable_sort(sorted, {}, [](const auto& entry) {
    const std::string& name = entry.first;
    return std::pair(name.substr(0, name.find_first_of("0123456789")), name.size());
  });
  return sorted;
}

void infoRegisters(Stop& stop, std::string_view arguments) {
  if (arguments.empty()) {
    for (const auto& [name, reg] : sortedRegisters(stop))
      stop.print("{:<8} {}\n", name, registerText(stop.view().registerValue(reg)));
  }
  while (!arguments.empty()) {
    const std::string_view name = takeWord(arguments);
    const Expression expression = parseExpression(name);
    stop.print("{} = {}\n", name, registerText(decayed(expression(stop.view()))));
    showLanes(stop, expression, 0);
  }
}

void infoPredicates(Stop& stop, std::string_view /*arguments*/) {
  stop.print("Name     Here  Lanes\n");
  for (const auto& [name, reg] : sortedRegisters(stop)) {
    if (stop.kernel().ir.registers[reg].cls != ir::RegClass::Pred) continue;
    LaneMask mask = 0;
    for (const u32 lane : machine::Lanes(stop.view().warp().warp->threads))
      mask |= u32{stop.lane(lane).registerValue(reg).holds()} << lane;
    stop.print("{:<8} {:<5} {:#010x}\n", name, mask >> stop.focus.lane() & 1, mask);
  }
}

void showSlot(Stop& stop, u32 bank, u32 offset, u32 size, std::string_view name) {
  const u32 unit = size == sizeof(u64) ? size : std::min(std::bit_floor(std::max(size, 1U)), 4U);
  std::string words;
  try {
    for (u32 word = 0; word < std::min(size / unit, kMostWordsShown); ++word) {
      const u64 bits = stop.view().load({"", ir::Space::Const, bank, offset + word * unit}, unit);
      words += fmt::format(" 0x{:0{}x}", bits, unit * 2);
    }
  } catch (const CommandError&) {
    words += " (not known)";
  }
  stop.print("{:<15} {:<36}{}{}\n", fmt::format("c[{:#x}][{:#x}]", bank, offset), name, words,
             size / unit > kMostWordsShown ? " ..." : "");
}

bool codeReads(const DebuggedKernel& kernel, u32 bank, u32 offset) {
  const ir::AddressOperand constant{.bank = bank, .offset = offset};
  return std::ranges::any_of(kernel.sites, [&](ir::OriginId origin) {
    return std::ranges::count(kernel.origin(origin).addresses, constant) != 0;
  });
}

void infoConstants(Stop& stop, std::string_view /*arguments*/) {
  const DebuggedKernel& kernel = stop.kernel();
  const u32 architecture = kernel.format.architecture, start = kernel.parameterStart();
  for (u32 offset = 0; offset < start; offset += 4) {
    const std::string name = sass::DriverBank::nameOf(architecture, offset);
    if (!name.empty() && (name != sass::DriverBank::kUnusedName || codeReads(kernel, 0, offset)))
      showSlot(stop, ir::kParamBank, offset, 4, name);
  }
  u32 number = 0;
  for (const auto& [offset, size] : kernel.traits.parameters)
    showSlot(stop, ir::kParamBank, start + offset, size, fmt::format("parameter {}", number++));
  const u32 users = kernel.format.isa == Isa::Sass ? cubin::userBank(architecture) : ir::kUserBank;
  for (const Constant& constant : kernel.constants)
    showSlot(stop, users, constant.offset, constant.size, displayName(constant.name));
  for (const auto& [bank, bytes] : kernel.traits.banks) {
    for (u32 offset = 0; offset + 4 <= bytes.size(); offset += 4) {
      if (!codeReads(kernel, bank, offset)) continue;
      const u64 bits = stop.view().load({"", ir::Space::Const, bank, offset},
                                        offset + 8 <= bytes.size() ? 8 : 4);
      const auto symbol = std::ranges::find(kernel.symbols, bits, &Symbol::address);
      const bool named = symbol != kernel.symbols.end();
      showSlot(stop, bank, offset, named ? 8 : 4,
               named ? "the address of " + symbol->name : "a constant of the compiler's");
    }
  }
}

constexpr Inspection kInspections[] = {{"print", print},
                                       {"whatis", whatis},
                                       {"lanes", lanes},
                                       {"x", examine},
                                       {"set", set},
                                       {"info registers", infoRegisters},
                                       {"info predicates", infoPredicates},
                                       {"info constants", infoConstants}};

}  // namespace

std::span<const Inspection> dataInspections() { return kInspections; }

void print(Stop& stop, std::string_view arguments) {
  const Format format(arguments);
  const auto [element, count] = splitRepeat(arguments);
  const ThreadView view = stop.view();
  const Value value = parseExpression(element)(view);
  if (format.letter == 'i') return showInstructions(stop, value.bits, format.count);
  stop.print("{} = {}\n", printable(arguments),
             !count.empty()
                 ? repeated(view, value, decayed(parseExpression(count)(view)).as({U64}).bits,
                            format.letter)
             : format.letter == 0 && isPlainRegister(value) ? registerText(value)
                                                            : describe(view, value, format.letter));
}

std::string registerText(const Value& value) {
  if (value.isFloat() || value.type.scalar == Pred) return value.text();
  return fmt::format("{} ({})", value.text(), value.text('x'));
}

}  // namespace margay::tools::debug
