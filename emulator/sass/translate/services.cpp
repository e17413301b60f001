#include "emulator/sass/translate/services.h"

#include "emulator/ir/device_calls.h"
#include "emulator/recipes/grid_groups.h"
#include "emulator/recipes/narrow_addresses.h"
#include "emulator/sass/lower/context.h"

namespace margay::sass {
namespace {

/// In a signature, `l` stands for a pointer, `z` for a size, `w` for a word of 32 bits, and
/// `+` for another word of the same struct.
struct ServiceEntry {
  std::string_view name;
  ir::Service service;
  std::string_view parameters;
  std::string_view result;
  std::optional<ir::DeviceCall> deviceCall;
  const ir::recipes::GridCall* gridCall = nullptr;
};

constexpr ServiceEntry kServices[] = {
    {"vprintf", ir::Service::Printf, "ll", "w"},
    {"malloc", ir::Service::Malloc, "z", "l"},
    {"free", ir::Service::Free, "l", ""},
    {"__assertfail", ir::Service::AssertFail, "llwlz", ""},
};

constexpr u32 kStackPointer = 1, kFirstArgument = 4, kArgumentEnd = 16;

/// Each argument takes the first free registers from R4 to R15 that hold all of it, so a word may
/// fill the gap before a pair. One that finds none goes on the stack.
class ArgumentReader {
 public:
  explicit ArgumentReader(KernelState& kernel) : kernel_(kernel) {}

  std::vector<Expr> take(u32 count, u32 alignment) {
    ir::Builder& builder = kernel_.builder();
    u32 first = kFirstArgument;
    while (first + count <= kArgumentEnd && (taken_ >> first & lowBits(count)) != 0)
      first += alignment;
    std::vector<Expr> words;
    if (first + count <= kArgumentEnd) {
      taken_ |= lowBits(count) << first;
      while (words.size() < count)
        words.emplace_back(builder, Type::U32, kernel_.reg(OperandKind::Register, first++));
      return words;
    }
    stackWords_ = alignUp(stackWords_, alignment);
    while (words.size() < count) {
      const ir::Operand base = kernel_.reg(OperandKind::Register, kStackPointer);
      words.emplace_back(builder, Type::U32,
                         builder.value(ir::Op::Load, {.type = Type::U32, .space = ir::Space::Local},
                                       {base, ir::imm32(4 * stackWords_++)}));
    }
    return words;
  }

 private:
  KernelState& kernel_;
  u64 taken_ = 0;
  u32 stackWords_ = 0;
};

std::optional<ServiceEntry> findService(std::string_view name) {
  if (const ir::DeviceCallEntry* entry = ir::findDeviceCall(name)) {
    return ServiceEntry{name, ir::Service::DeviceRuntime, entry->arguments, entry->result,
                        entry->call};
  }
  if (const ir::recipes::GridCall* entry = ir::recipes::findGridCall(name))
    return ServiceEntry{name, ir::Service::DeviceRuntime, entry->arguments, entry->result, {},
                        entry};
  const auto* found = std::ranges::find(kServices, name, &ServiceEntry::name);
  return found != std::end(kServices) ? std::optional(*found) : std::nullopt;
}

}  // namespace

bool isService(const Callee& function) {
  const std::optional<ServiceEntry> entry = findService(function.name);
  return entry && (!function.defined || entry->service == ir::Service::DeviceRuntime);
}

void callService(KernelState& kernel, std::string_view name, u32 pointerBytes) {
  const ServiceEntry entry = findService(name).value();
  ir::Builder& builder = kernel.builder();
  const auto isWide = [&](char letter) { return letter != 'w' && pointerBytes == 8; };

  const ir::recipes::NarrowAddresses narrow(kernel.narrowBase());
  std::vector<ir::Operand> arguments;
  if (entry.deviceCall) arguments.push_back(ir::imm32(static_cast<u32>(*entry.deviceCall)));
  ArgumentReader reader(kernel);
  for (std::string_view left = entry.parameters; !left.empty();) {
    const char letter = left[0];
    const size_t count = std::min(left.find_first_not_of('+', 1), left.size());
    left.remove_prefix(count);
    if (isWide(letter)) {
      const std::vector<Expr> pair = reader.take(2, 2);
      arguments.push_back(pack(pair[0], pair[1]).operand());
      continue;
    }
    for (const Expr& word : reader.take(static_cast<u32>(count), 1))
      arguments.push_back(letter == 'l' ? narrow.widenGeneric(builder, word.operand())
                                        : word.operand());
  }
  if (entry.service == ir::Service::Printf && pointerBytes == 4)
    arguments.push_back(ir::imm64(kernel.narrowBase()));
  const ir::Mods mods{.aux = static_cast<u32>(entry.service)};
  if (entry.result.empty()) return builder.emit(ir::Op::Service, mods, {}, std::move(arguments));

  const Expr result(builder, Type::U64, builder.reg(ir::RegClass::B64));
  if (entry.gridCall != nullptr) {
    const ir::Operand value = entry.gridCall->emit(builder, arguments);
    builder.assign(result.operand(),
                   Expr(builder, typeOf(value.cls), value).to(Type::U64).operand());
  } else {
    builder.emit(ir::Op::Service, mods, {result.operand()}, std::move(arguments));
  }
  kernel.assign(OperandKind::Register, kFirstArgument, lowWord(result).operand());
  if (isWide(entry.result[0])) {
    kernel.assign(OperandKind::Register, kFirstArgument + 1, highWord(result).operand());
  }
}

}  // namespace margay::sass
