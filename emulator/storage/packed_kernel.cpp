#include "emulator/storage/packed_kernel.h"

#include <algorithm>

#include "emulator/storage/archive.h"
#include "emulator/storage/compression.h"

namespace margay::storage {
namespace {

/// Fewer would compress badly, and more would be unpacked in vain.
constexpr size_t kRunInstructions = 256;

}  // namespace

PackedKernel::Contents PackedKernel::pack(ir::Kernel kernel) {
  Contents contents;
  std::vector<ir::Block> blocks = std::exchange(kernel.blocks, {});
  for (ir::BlockId id = 0; id < blocks.size();) {
    contents.starts.push_back(id);
    std::vector<ir::Block> run;
    for (size_t size = 0; size < kRunInstructions && id < blocks.size(); ++id)
      size += run.emplace_back(std::move(blocks[id])).insts.size() + 1;
    contents.runs.push_back(compress(toBytes(run)));
  }
  contents.registersAndOrigins =
      compress(toBytes(std::exchange(kernel.registers, {}), std::exchange(kernel.origins, {})));
  contents.outline = std::move(kernel);
  return contents;
}

PackedKernel::PackedKernel(Contents contents) : contents_(std::move(contents)) {
  contents_.outline.findWhole = [this]() -> const ir::Kernel& {
    const std::lock_guard lock(mutex_);
    return whole_ ? *whole_ : whole_.emplace(unpack());
  };
}

PackedKernel::Run PackedKernel::unpackAround(ir::BlockId block) const {
  const std::vector<ir::BlockId>& starts = contents_.starts;
  const auto index =
      static_cast<size_t>(std::ranges::upper_bound(starts, block) - starts.begin()) - 1;
  Run run{starts[index]};
  fromBytes(decompress(contents_.runs[index]), run.blocks);
  return run;
}

ir::Kernel PackedKernel::unpack() const {
  ir::Kernel kernel = outline();
  kernel.findWhole = nullptr;
  for (const ir::BlockId start : contents_.starts)
    std::ranges::move(unpackAround(start).blocks, std::back_inserter(kernel.blocks));
  fromBytes(decompress(contents_.registersAndOrigins), kernel.registers, kernel.origins);
  return kernel;
}

}  // namespace margay::storage
