// Conversions and printing of the values in expression.h.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "emulator/debug_info/debug_info.h"
#include "tools/debug/expression/expression.h"
#include "tools/text/printable.h"

namespace margay::tools::debug {
namespace {

double fromHalf(u64 bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return (bits >> 15) != 0 ? -size : size;
}

s64 signExtended(u64 bits, u32 width) {
  return static_cast<s64>(bits << (64 - width)) >> (64 - width);
}

std::string floatText(u64 bits, u32 width) {
  if (width == 64) return fmt::format("{}", std::bit_cast<double>(bits));
  if (width == 32) return fmt::format("{}", std::bit_cast<float>(static_cast<u32>(bits)));
  if (width == 16) return fmt::format("{}", static_cast<float>(fromHalf(bits)));
  throw CommandError(fmt::format("a float has 16, 32 or 64 bits, and this has {}", width));
}

}  // namespace

OptimisedOut::OptimisedOut(std::string_view variable)
    : CommandError(fmt::format("{} is optimized out at this instruction", printable(variable))) {}

s64 Value::integer() const {
  if (isFloat()) {
    if (!(std::abs(real()) < 0x1p63)) throw CommandError(text() + " does not fit an integer");
    return static_cast<s64>(real());
  }
  return ir::isSigned(type.stored()) ? signExtended(bits, ir::bitsOf(type.scalar))
                                     : static_cast<s64>(bits);
}

double Value::real() const {
  switch (type.stored()) {
    case ir::Type::F16: return fromHalf(bits);
    case ir::Type::F32: return std::bit_cast<float>(static_cast<u32>(bits));
    case ir::Type::F64: return std::bit_cast<double>(bits);
    case ir::Type::U64: return static_cast<double>(bits);
    default: return static_cast<double>(integer());
  }
}

Value Value::as(Type to) const {
  // A 32-bit register that holds an address is not negative.
  if (to.stored() == type.stored() || (to.pointers != 0 && !isFloat())) return {to, bits};
  switch (to.stored()) {
    case ir::Type::Pred: return {to, holds() ? 1U : 0U};
    case ir::Type::F16: throw CommandError("conversion to half is not supported: give the bits");
    case ir::Type::F32: return {to, std::bit_cast<u32>(static_cast<float>(real()))};
    case ir::Type::F64: return {to, std::bit_cast<u64>(real())};
    default: return {to, static_cast<u64>(integer()) & lowBits(ir::bitsOf(to.stored()))};
  }
}

std::string Value::text(char format) const {
  const u32 width = ir::bitsOf(type.stored());
  if (format == 0 && type.pointers != 0) return fmt::format("({}) {:#x}", type.name(), bits);
  if (format == 0 && type.source != nullptr) {
    if (type.scalar == ir::Type::Pred) return bits != 0 ? "true" : "false";
    for (const auto& [number, name] : type.source->enumerators) {
      if ((static_cast<u64>(number) & lowBits(width)) == bits) return printable(name);
    }
  }
  switch (format != 0 ? format : isFloat() ? 'f' : ir::isSigned(type.scalar) ? 'd' : 'u') {
    case 'x': return width == 1 ? std::to_string(bits) : fmt::format("0x{:0{}x}", bits, width / 4);
    case 'd': return width == 1 ? std::to_string(bits) : std::to_string(signExtended(bits, width));
    case 'u': return std::to_string(bits);
    case 't': return fmt::format("{:0{}b}", bits, width);
    case 'f': return floatText(bits, width);
    case 'c':
      return bits >= ' ' && bits <= '~' ? fmt::format("{} '{}'", bits, static_cast<char>(bits))
                                        : std::to_string(bits);
    default:
      throw CommandError(fmt::format("'{}' is not a format: use x, d, u, t, f or c", format));
  }
}

}  // namespace margay::tools::debug
