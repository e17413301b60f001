// A kernel's IR in about a thirtieth of its memory, from which parts are unpacked as they are
// needed.
#pragma once

#include <mutex>

#include "emulator/ir/kernel.h"

namespace margay::storage {

/// Most of a library's kernel is paths that a program never takes, and text for reports that it
/// never gets. Any thread may call any member.
class PackedKernel {
 public:
  /// All but the outline is compressed.
  struct Contents {
    ir::Kernel outline;
    std::vector<ir::BlockId> starts;  ///< The first block of each run.
    std::vector<std::string> runs;
    std::string registersAndOrigins;
  };

  /// Some consecutive blocks, which are unpacked together.
  struct Run {
    ir::BlockId first = 0;
    std::vector<ir::Block> blocks;
  };

  static Contents pack(ir::Kernel kernel);
  explicit PackedKernel(Contents contents);

  /// It lasts as long as this does. Its `whole` unpacks the kernel for good.
  const ir::Kernel& outline() const { return contents_.outline; }
  Run unpackAround(ir::BlockId block) const;
  ir::Kernel unpack() const;

 private:
  Contents contents_;
  std::mutex mutex_;
  std::optional<ir::Kernel> whole_;
};

}  // namespace margay::storage
