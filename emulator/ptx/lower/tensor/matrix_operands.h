// The modifiers and register lists that mma, wmma, wgmma and the matrix moves share.
#pragma once

#include <vector>

#include "emulator/ir/mma.h"
#include "emulator/ptx/lower/context.h"

namespace margay::ptx {

using Registers = std::vector<ir::Operand>;

inline constexpr ir::Operand kWholeWarp = ir::imm32(kAllLanes);

struct MatrixShape {
  u32 m, n, k;
};

enum class Layout : u8 { Row, Column };

/// The type of a matrix's elements, and the parts that it can play.
struct Element {
  std::optional<ir::Factor> factor;  ///< As A or B.
  ir::Type sum = ir::Type::None;     ///< As C or D.
  Type registerType = Type::B32;

  u32 bits() const { return factor ? ir::bitsOf(*factor) : ir::bitsOf(sum); }
};

/// The types of a product, in the order in which PTX writes them and its operands.
struct ProductTypes {
  Element d, a, b, c;
};

void takeSyncAligned(Context& context);
Layout takeLayout(Context& context);
/// Takes `.b8x16` with the format that it unpacks, if they are there.
ir::Packing takePacking(Context& context);
Element takeSumType(Context& context);
Element takeFactorType(Context& context);

/// Takes the modifiers that a product of these types allows (a rounding mode,
/// `.satfinite`, `.xor.popc`), and fails unless there is such a product.
ir::Mods takeProduct(Context& context, ir::MmaForm form, const ProductTypes& types);
/// Returns D.
Registers emitProduct(ir::Builder& builder, const ir::Mods& mods,
                      std::initializer_list<std::span<const ir::Operand>> sources);

u32 readSelector(Context& context, size_t index, const ir::MmaForm& form);
Registers readRegisters(Context& context, size_t index, Type type, u32 count);
void writeRegisters(Context& context, size_t index, Type type, const Registers& values);
Registers newRegisters(ir::Builder& builder, ir::RegClass cls, u32 count);

}  // namespace margay::ptx
