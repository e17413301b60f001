// The sizes past which PTX is refused. docs/limits.md states them.
#pragma once

#include "emulator/base/address_map.h"

namespace margay::ptx {

inline constexpr u64 kMaxModuleBytes = u64{1} << 30;
/// Of scopes, of operands, of expressions and of array dimensions.
inline constexpr u32 kMaxNesting = 256;
/// In one `%r<N>`. Only the registers that are used cost anything.
inline constexpr u32 kMaxRegisterRange = 1 << 24;
/// In one `name<N>` of any other space, or of labels.
inline constexpr u32 kMaxVariableRange = 4096;
inline constexpr u32 kMaxVariables = 1 << 20;
/// Registers of the IR in one function, temporaries included.
inline constexpr u32 kMaxRegisters = 1 << 22;
/// Operands of the IR that the calls of one kernel pass, or that its jump tables list.
inline constexpr u64 kMaxTransfers = 1 << 22;

inline constexpr u64 kMaxVariableBytes = u64{1} << 40;
inline constexpr u32 kMaxAlignment = 1 << 23;
inline constexpr u32 kMaxConstantBytes = kConstantBankBytes;
inline constexpr u32 kMaxStaticSharedBytes = 227 * 1024;
inline constexpr u32 kMaxKernelParameterBytes = 32764;
/// Of all the parameters of a device function, or all its results.
inline constexpr u32 kMaxFunctionParameterBytes = 64 * 1024;

}  // namespace margay::ptx
