#include "emulator/sass/translate/banks.h"

#include <fmt/core.h>

#include "emulator/binary/cubin.h"

namespace margay::sass {
namespace {

using ir::imm32;
using ir::Op;
using ir::Type;

constexpr u32 kAddressMask = cubin::kMaxBankBytes - 1;

u32 bytesOf(Type type) { return ir::bitsOf(type) / 8; }

/// An offset has 16 bits and a sign, and the sum with an index wraps around.
ir::Operand load(ir::Builder& builder, u32 bank, std::optional<ir::Operand> index, s64 offset,
                 Type type) {
  const ir::Mods mods{.type = type, .space = ir::Space::Const, .aux = bank};
  const auto bits = static_cast<u32>(offset);
  if (!index) return builder.value(Op::Load, mods, {imm32(0), imm32(bits & kAddressMask)});
  if (offset >= 0) return builder.value(Op::Load, mods, {*index, imm32(bits)});
  const ir::Operand sum = builder.value(Op::Add, Type::U32, {*index, imm32(bits)});
  return builder.value(Op::Load, mods,
                       {builder.value(Op::And, Type::U32, {sum, imm32(kAddressMask)}), imm32(0)});
}

/// The value of `type` that lies `offset` bytes into a wider one.
ir::Operand partOf(ir::Builder& builder, ir::Operand whole, u32 offset, Type type) {
  const u32 shift = offset * 8;
  const ir::Operand shifted =
      !whole.isReg ? ir::Operand::imm(ir::classOf(type), whole.bits >> shift)
      : shift == 0 ? whole
                   : builder.value(Op::Shr, Type::U32, {whole, imm32(shift)});
  if (ir::bitsOf(type) >= 32) return shifted;
  return builder.extend(ir::isSigned(type) ? Type::S32 : Type::U32, type, shifted);
}

/// Past its contents, a bank holds zeros.
ir::Operand readLiteral(ir::Builder& builder, std::span<const std::byte> bank, u32 offset,
                        Type type) {
  u64 bits = 0;
  if (offset < bank.size())
    std::memcpy(&bits, &bank[offset], std::min(bank.size() - offset, sizeof bits));
  return partOf(builder, ir::imm64(bits), 0, type);
}

[[noreturn]] void refuse(u32 bank, u32 offset, std::string_view reason) {
  throw CodeError(CodeError::Kind::Unsupported,
                  fmt::format("c[{:#x}][{:#x}] {}", bank, offset, reason));
}

}  // namespace

KernelBanks::KernelBanks(const Code& code, const Entry& entry)
    : code_(code), architecture_(entry.architecture), driver_(entry) {}

Banks KernelBanks::takeIndexed() {
  std::erase_if(contents_, [&](const auto& bank) { return !indexed_[bank.first]; });
  return std::move(contents_);
}

const std::vector<std::byte>& KernelBanks::contentsOf(u32 bank, u32 offset) {
  if (const auto known = contents_.find(bank); known != contents_.end()) return known->second;
  std::optional<std::vector<std::byte>> bytes = code_.readBank(bank);
  if (!bytes || bank == ir::kUserBank || bank >= ir::kBankCount) {
    refuse(bank, offset, "is in a bank that the kernel does not have");
  }
  return contents_[bank] = std::move(*bytes);
}

ir::Operand KernelBanks::read(ir::Builder& builder, u32 bank, std::optional<ir::Operand> index,
                              s64 offset, Type type) {
  if (index && !index->isReg) {
    offset += static_cast<s32>(index->bits);
    index.reset();
  }
  const u32 address = static_cast<u32>(offset) & kAddressMask;
  if (!index && address % bytesOf(type) != 0) refuse(bank, address, "is misaligned");
  if (bank == ir::kParamBank) return readBankZero(builder, index, index ? offset : address, type);
  if (!index && bytesOf(type) == 4 && DriverBank::isStackTop(architecture_, bank, address))
    return driver_.stackTop();
  if (bank == cubin::userBank(architecture_))
    return load(builder, ir::kUserBank, index, offset, type);

  const std::vector<std::byte>& bytes = contentsOf(bank, address);
  if (!index) return readLiteral(builder, bytes, address, type);
  indexed_[bank] = true;
  return load(builder, bank, index, offset, type);
}

/// The machine's bank holds only the parameters, whatever the architecture.
ir::Operand KernelBanks::readBankZero(ir::Builder& builder, std::optional<ir::Operand> index,
                                      s64 offset, Type type) {
  const s64 fromParameters = offset - s64{driver_.size()};
  const auto address = static_cast<u32>(offset);
  if (!index && fromParameters < 0) return readDriver(builder, address, type);
  const ir::Operand parameter = load(builder, ir::kParamBank, index, fromParameters, type);
  if (!index || !driver_.hasCopies(address)) return parameter;
  const ir::Operand inDriverPart =
      builder.compare(ir::Compare::Lt, Type::S32, *index, imm32(static_cast<u32>(-fromParameters)));
  return builder.select(inDriverPart, readDriver(builder, address, type), parameter);
}

ir::Operand KernelBanks::readDriver(ir::Builder& builder, u32 offset, Type type) {
  const auto word = [&](u32 at) {
    const std::optional<ir::Operand> value = driver_.read(builder, at);
    if (!value) refuse(ir::kParamBank, at, "is a field of the driver's that is not supported");
    return *value;
  };
  const ir::Operand low = word(offset / 4 * 4);
  if (bytesOf(type) < 8) return partOf(builder, low, offset % 4, type);
  const ir::Operand high = word(offset + 4);
  if (!low.isReg && !high.isReg) return ir::imm64(low.bits | high.bits << 32);
  return builder.value(Op::Pack, Type::U64, {low, high});
}

}  // namespace margay::sass
