#include "emulator/ir/mma.h"

#include <bit>

namespace margay::ir {
namespace {

bool accumulatesIn(Factor factor, Type type) {
  switch (factor) {
    case Factor::E4M3:
    case Factor::E5M2:
    case Factor::E3M2:
    case Factor::E2M3:
    case Factor::E2M1:
    case Factor::F16: return type == Type::F16 || type == Type::F32;
    case Factor::F4:
    case Factor::BF16:
    case Factor::TF32: return type == Type::F32;
    case Factor::F64: return type == Type::F64;
    default: return type == Type::S32;
  }
}

bool typesAgree(const MmaForm& form, const Mods& mods) {
  if (form.a > Factor::F64 || form.b > Factor::F64) return false;
  const bool mayDiffer =
      bitsOf(form.a) <= 8 && bitsOf(form.a) == bitsOf(form.b) && isFloat(form.a) == isFloat(form.b);
  return (form.a == form.b || mayDiffer) && accumulatesIn(form.a, mods.type) &&
         accumulatesIn(form.a, mods.from) && (mods.type == mods.from || form.a == Factor::F16);
}

bool shapeExists(const MmaForm& form) {
  if (form.byQuadPairs()) return form.depth == kQuad && !form.sparse;
  if (form.aByColumns || form.bByRows || !std::has_single_bit(form.depth)) return false;
  const u32 rowRegisters = form.storedDepth() / kQuad / perRegister(bitsOf(form.a));
  const bool isDouble = form.a == Factor::F64, isByteFloat = isFloat(form.a) && bitsOf(form.a) == 8;
  if (form.sparse && (isDouble || form.a == Factor::B1 || (isByteFloat && rowRegisters != 2)))
    return false;
  if (form.byteSums != ByteSums::ThroughHalves && !isByteFloat) return false;
  if ((form.byteSums == ByteSums::Narrow || form.scales != BlockScales::None) && rowRegisters != 2)
    return false;
  if (form.rows == kMmaTile)
    return rowRegisters == 1 && !form.sparse && (isDouble || !isFloat(form.a));
  return form.rows == 2 * kMmaTile && rowRegisters >= 1 && rowRegisters <= (isDouble ? 4 : 2);
}

/// Only Blackwell has floats of under 8 bits, and scales.
bool suitsItsGeneration(const MmaForm& form, const Mods& mods) {
  if (form.a == Factor::F4) return form.scales != BlockScales::None;
  const auto isSmall = [](Factor type) { return type >= Factor::E3M2 && type <= Factor::E2M1; };
  if (form.byteSums != ByteSums::Wide)
    return form.scales == BlockScales::None && !isSmall(form.a) && !isSmall(form.b);
  return form.scales == BlockScales::None ||
         (form.scales == BlockScales::E8Per32 && mods.type == Type::F32);
}

}  // namespace

bool isMma(const Mods& mods) {
  const MmaForm form = MmaForm::of(mods);
  return typesAgree(form, mods) && shapeExists(form) && suitsItsGeneration(form, mods) &&
         form.selector < form.selectorCount();
}

}  // namespace margay::ir
