// Lowers a kernel, or takes the result of an earlier process from the disk cache.
#pragma once

#include "emulator/ir/analysis/summary.h"
#include "emulator/storage/packed_kernel.h"
#include "runtime/code/binary.h"
#include "runtime/kernel/toolchain.h"

namespace margay::runtime {

/// What a kernel's code is made from, for either engine. It holds nothing of the kernel's module,
/// which may be unloaded while the kernel is being compiled.
struct KernelSource {
  storage::PackedKernel ir;
  std::string registerFile;  ///< The interpreter's, compressed.
  u64 instructions = 0;
  /// Stands for all that it was made from. Empty if nothing of it is to be cached.
  std::optional<Digest> key;
  bool wasCached = false;
  Toolchain& toolchain;
  KernelStatistics& statistics;
};

struct Lowering {
  LoweredKernel traits;  ///< Without its program.
  ir::Summary summary;
  std::shared_ptr<const KernelSource> source;
};

/// Throws CodeError.
Lowering lowerKernel(Binary& binary, const std::string& name, const Placement& placement,
                     Toolchain& toolchain, KernelStatistics& statistics);

}  // namespace margay::runtime
