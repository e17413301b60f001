// Moves values between widths and bit positions, emitting no op where none is needed. As
// everywhere, a value of under 32 bits is zero-extended in a B32.
#pragma once

#include "emulator/ir/builder.h"
#include "emulator/ptx/parse/types.h"

namespace margay::ptx {

/// The low `to` bits of a value that has `from`.
ir::Operand truncate(ir::Builder& builder, ir::Operand value, u32 from, u32 to);
/// A value of `type`, extended by its sign to `bits`.
ir::Operand widen(ir::Builder& builder, ir::Operand value, Type type, u32 bits);
ir::Operand addConstant(ir::Builder& builder, ir::Operand value, u64 addend);

/// The field of `bits` at `shift` in a register. Fields are aligned to their size.
ir::Operand extractField(ir::Builder& builder, ir::Operand word, u32 shift, u32 bits);
ir::Operand insertField(ir::Builder& builder, ir::Operand word, u32 shift, u32 bits,
                        ir::Operand field);
/// Joins a power of two of fields, lowest first, into at most 64 bits.
ir::Operand packFields(ir::Builder& builder, std::span<const ir::Operand> fields, u32 bits);

}  // namespace margay::ptx
