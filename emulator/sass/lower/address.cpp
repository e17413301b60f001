#include "emulator/sass/lower/address.h"

#include <fmt/core.h>

#include "emulator/recipes/narrow_addresses.h"
#include "emulator/recipes/ranked_addresses.h"

namespace margay::sass {
namespace {

using ir::Space;

Expr readBase(Context& context, Operand& source, Type type) {
  static constexpr Choice<u32> kShifts[] = {{"X4", 2}, {"X8", 3}, {"X16", 4}};
  if (!source.base) return context.constant(type, 0);
  const bool narrow = takeSuffix(source, "U32") || type == Type::U32;
  if (!narrow) takeSuffix(source, "64");
  const Expr base =
      context.readRegister(OperandKind::Register, *source.base, narrow ? Type::U32 : Type::U64);
  return (base << takeSuffix(source, kShifts).value_or(0)).to(type);
}

/// The sum of an address's registers.
Expr readRegisters(Context& context, Operand source, Type type) {
  if (source.kind != OperandKind::Memory || (!source.name.empty() && source.name != "desc"))
    context.fail("it needs an address");
  const Expr base = readBase(context, source, type);
  if (!source.suffixes.empty())
    context.fail(fmt::format("an address with .{} is not supported", source.suffixes.front()));
  if (!source.uniform) return base;
  return base + context.readRegister(OperandKind::UniformRegister, *source.uniform, type);
}

}  // namespace

Address nextAddress(Context& context, Space space) {
  const Operand& source = context.next();
  const bool inWindow = space == Space::Shared || space == Space::Local;
  const Type type = !inWindow && context.has("E") ? Type::U64 : Type::U32;
  Expr base = readRegisters(context, source, type);
  if (space == Space::Shared) base = base - context.kernel().sharedBase();
  if (space == Space::Generic && type == Type::U64)
    base = fromRankedGeneric(base, context.expr(Type::Pred, context.kernel().inCluster()));
  if (inWindow || type == Type::U64)
    return {space, base.operand(), base.like(source.value).operand()};
  const ir::recipes::NarrowAddresses narrow(context.kernel().narrowBase());
  const ir::Operand whole = (base + source.value).operand();
  return {space,
          space == Space::Generic ? narrow.widenGeneric(context.builder(), whole)
                                  : narrow.widenGlobal(context.builder(), whole),
          ir::imm64(0)};
}

Address nextClusterAddress(Context& context) {
  const Operand& source = context.next();
  return clusterAddress(readRegisters(context, source, Type::U32), source.value);
}

Address clusterAddress(const Expr& base, s64 offset) {
  return {Space::Shared, base.operand(), base.like(offset + ir::recipes::kRankUnit).operand()};
}

DataSize takeDataSize(Context& context) {
  static constexpr Choice<DataSize> kSizes[] = {{"U8", {Type::U8}},      {"S8", {Type::S8}},
                                                {"U16", {Type::U16}},    {"S16", {Type::S16}},
                                                {"32", {Type::U32}},     {"64", {Type::U32, 2}},
                                                {"128", {Type::U32, 4}}, {"256", {Type::U32, 8}}};
  return context.take(kSizes).value_or(DataSize{});
}

std::optional<ir::Scope> takeScope(Context& context) {
  using enum ir::Scope;
  static constexpr Choice<ir::Scope> kScopes[] = {
      {"CTA", Block}, {"SM", Block}, {"GPU", Device}, {"VC", Device}, {"SYS", System}};
  return context.take(kScopes);
}

ir::Ordering takeOrdering(Context& context) {
  using enum ir::MemoryOrder;
  context.ignore({"EF", "EN", "EL", "LU", "EU", "NA", "EFL2", "ENL2", "ELL2", "LTC64B", "LTC128B",
                  "LTC256B", "CONSTANT", "PRIVATE"});
  const ir::Scope scope = takeScope(context).value_or(ir::Scope::Device);
  if (!context.take("STRONG") && !context.take("MMIO")) return {Weak, scope};
  return {scope == ir::Scope::System ? Volatile : Relaxed, scope};
}

}  // namespace margay::sass
