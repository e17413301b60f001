// The operation and type of an atomic update, as every instruction that makes one spells them.
#pragma once

#include "emulator/sass/lower/address.h"

namespace margay::sass {

inline constexpr Choice<ir::AtomicOp> kAtomicOperations[] = {
    {"ADD", ir::AtomicOp::Add},      {"MIN", ir::AtomicOp::Min}, {"MAX", ir::AtomicOp::Max},
    {"AND", ir::AtomicOp::And},      {"OR", ir::AtomicOp::Or},   {"XOR", ir::AtomicOp::Xor},
    {"INC", ir::AtomicOp::Inc},      {"DEC", ir::AtomicOp::Dec}, {"CAS", ir::AtomicOp::Cas},
    {"EXCH", ir::AtomicOp::Exchange}};

/// One of those that a reduction can have.
ir::AtomicOp takeReduction(Context& context);

/// `count` elements, each of which is atomic by itself. Two U64s are the exception: they are one.
struct AtomicData {
  Type type = Type::U32;
  u32 count = 1;
};

/// Also takes the .RN and .FTZ that float types come with.
AtomicData takeAtomicData(Context& context);

/// One arrival at an mbarrier of sm_80 to sm_89, whose word differs from Hopper's. Returns the word
/// as it was.
Expr arriveAtAmpereBarrier(Context& context, Address barrier);

}  // namespace margay::sass
