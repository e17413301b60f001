#include "emulator/sass/services.h"

#include "emulator/ir/device_calls.h"
#include "emulator/ir/recipes/grid_groups.h"
#include "emulator/machine/narrow_addresses.h"
#include "emulator/sass/lower/context.h"

namespace margay::sass {
namespace {

/// In a signature, `l` stands for a pointer, `z` for a size, and `w` for a word of 32 bits.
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

constexpr u32 kFirstArgument = 4;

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
  u32 number = kFirstArgument;
  const auto nextWord = [&] {
    return Expr(builder, Type::U32, kernel.reg(OperandKind::Register, number++));
  };

  const machine::NarrowAddresses narrow(kernel.narrowBase());
  std::vector<ir::Operand> arguments;
  if (entry.deviceCall) arguments.push_back(ir::imm32(static_cast<u32>(*entry.deviceCall)));
  for (const char letter : entry.parameters) {
    if (isWide(letter)) number = alignUp(number, 2U);
    const Expr low = nextWord();
    arguments.push_back(isWide(letter)  ? pack(low, nextWord()).operand()
                        : letter == 'l' ? narrow.widenGeneric(builder, low.operand())
                                        : low.operand());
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
