// A kernel's interpreted and compiled code, and the choice between them at a launch.
#pragma once

#include <array>
#include <map>

#include "runtime/kernel/variant.h"

namespace margay::runtime {

/// Any thread may call any member.
class Tiers {
 public:
  explicit Tiers(std::shared_ptr<const KernelSource> source) : source_(std::move(source)) {}

  /// The code that a launch should start on, unless better is ready by then. Throws CodeError.
  KernelCode& codeFor(Dim3 grid, Dim3 block, Dim3 cluster);
  /// What a launch on interpreted code may move to.
  Variant& variantFor(Dim3 block, Dim3 cluster);

 private:
  using BlockShape = std::array<u32, 4>;  ///< Its size, and whether it has others in its cluster.

  KernelCode& interpreted();
  bool mustStartCompiled(const Variant& variant);
  Clock::duration expectedInterpretTime(u64 warps) const;

  const std::shared_ptr<const KernelSource> source_;
  std::mutex mutex_;
  std::optional<KernelCode> interpreted_;
  std::map<BlockShape, std::shared_ptr<Variant>> variants_;
};

}  // namespace margay::runtime
