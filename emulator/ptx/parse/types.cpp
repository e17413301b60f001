#include "emulator/ptx/parse/types.h"

#include <bit>
#include <iterator>

namespace margay::ptx {
namespace {

struct TypeInfo {
  std::string_view name;
  u32 bits;
  ir::Type ir;
};

/// In the order of Type.
constexpr TypeInfo kTypes[] = {
    {"pred", 1, ir::Type::Pred},      {"b8", 8, ir::Type::U8},        {"b16", 16, ir::Type::U16},
    {"b32", 32, ir::Type::U32},       {"b64", 64, ir::Type::U64},     {"b128", 128, ir::Type::U64},
    {"u8", 8, ir::Type::U8},          {"u16", 16, ir::Type::U16},     {"u32", 32, ir::Type::U32},
    {"u64", 64, ir::Type::U64},       {"s8", 8, ir::Type::S8},        {"s16", 16, ir::Type::S16},
    {"s32", 32, ir::Type::S32},       {"s64", 64, ir::Type::S64},     {"u16x2", 32, ir::Type::U32},
    {"s16x2", 32, ir::Type::U32},     {"u8x4", 32, ir::Type::U32},    {"s8x4", 32, ir::Type::U32},
    {"f16", 16, ir::Type::F16},       {"f16x2", 32, ir::Type::F16x2}, {"bf16", 16, ir::Type::BF16},
    {"bf16x2", 32, ir::Type::BF16x2}, {"tf32", 32, ir::Type::TF32},   {"f32", 32, ir::Type::F32},
    {"f32x2", 64, ir::Type::U64},     {"f64", 64, ir::Type::F64},     {"e4m3", 8, ir::Type::E4M3},
    {"e5m2", 8, ir::Type::E5M2},      {"e4m3x2", 16, ir::Type::U16},  {"e5m2x2", 16, ir::Type::U16},
};
static_assert(std::size(kTypes) == static_cast<size_t>(Type::E5M2x2) + 1);

const TypeInfo& infoOf(Type type) { return kTypes[static_cast<u8>(type)]; }

}  // namespace

std::optional<Type> findType(std::string_view name) {
  for (size_t index = 0; index < std::size(kTypes); ++index) {
    if (kTypes[index].name == name) return static_cast<Type>(index);
  }
  return std::nullopt;
}

std::string_view nameOf(Type type) { return infoOf(type).name; }

u32 bitsOf(Type type) { return infoOf(type).bits; }

Type untypedOf(u32 bits) {
  return static_cast<Type>(static_cast<int>(Type::B8) + std::countr_zero(bits / 8));
}

ir::Type irType(Type type) { return infoOf(type).ir; }

bool fits(Type declared, Type wanted, Fit fit) {
  if (declared == wanted) return true;
  if (declared == Type::Pred || wanted == Type::Pred) return false;
  if (bitsOf(declared) < bitsOf(wanted)) return false;
  if (bitsOf(declared) > bitsOf(wanted) && fit == Fit::Exact) return false;
  return isUntyped(declared) || isUntyped(wanted) || (isInteger(declared) && !isFloat(wanted));
}

}  // namespace margay::ptx
