#include "runtime/kernel/lowering.h"

#include <algorithm>

#include "emulator/interp/register_file.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ir/passes/preemption.h"
#include "emulator/storage/compression.h"
#include "emulator/storage/kernel_archive.h"
#include "runtime/host/build_id.h"

namespace margay::storage {

template <Archive A>
void serialize(A& archive, LoweredKernel& kernel) {
  serializeParts(archive, kernel, static_cast<LaunchBounds&>(kernel), kernel.program,
                 kernel.parameters, kernel.parameterBytes, kernel.staticSharedBytes,
                 kernel.registerCount, kernel.banks);
}

}  // namespace margay::storage

namespace margay::runtime {
namespace {

/// A smaller kernel is lowered and compiled in about the time that its files would take.
constexpr u64 kLeastCachedInstructions = 64;

/// An entry of the cache.
struct Lowered {
  LoweredKernel traits;
  ir::Summary summary;
  storage::PackedKernel::Contents ir;
  std::string registerFile;
};

/// With the build and the binary's digest, its arguments are all that the result depends on.
Lowered lower(const Module& module, const std::string& name, const Placement& placement,
              bool preemptible) {
  LoweredKernel traits = module.lower(name, placement);
  if (preemptible) ir::addPreemptionPoints(traits.program);
  ir::Kernel kernel = ir::prepare(std::exchange(traits.program, {}));
  const ir::Summary summary = ir::summarise(kernel);
  std::string registerFile = storage::compress(
      storage::toBytes(interp::layOutRegisters(kernel, interp::DeadRegisters::Reused)));
  return {std::move(traits), summary, storage::PackedKernel::pack(std::move(kernel)),
          std::move(registerFile)};
}

std::optional<Digest> keyOf(Binary& binary, const std::string& name, const Placement& placement,
                            bool preemptible) {
  // A managed variable has a host address, which no later process would share.
  if (std::ranges::any_of(binary.module().variables(), &Variable::managed) || !binary.digest() ||
      buildId().empty()) {
    return std::nullopt;
  }
  return digestOf(
      storage::toBytes(std::string(buildId()), *binary.digest(), name, placement, preemptible));
}

}  // namespace

Lowering lowerKernel(Binary& binary, const std::string& name, const Placement& placement,
                     Toolchain& toolchain, KernelStatistics& statistics) {
  const bool preemptible = toolchain.options.seed.has_value();
  std::optional<Digest> key =
      toolchain.cache.enabled() ? keyOf(binary, name, placement, preemptible) : std::nullopt;
  const std::optional<std::string> entry = key ? toolchain.cache.find(*key) : std::nullopt;
  Lowered lowered;
  if (entry) {
    storage::fromBytes(*entry, lowered);
    statistics.noteCached();
  } else {
    lowered = lower(binary.module(), name, placement, preemptible);
    if (lowered.summary.instructions < kLeastCachedInstructions) key.reset();
    if (key) toolchain.cache.add(*key, storage::toBytes(lowered));
  }
  return {std::move(lowered.traits), lowered.summary,
          std::shared_ptr<const KernelSource>(new KernelSource{
              storage::PackedKernel(std::move(lowered.ir)), std::move(lowered.registerFile),
              lowered.summary.instructions, key, entry.has_value(), toolchain, statistics})};
}

}  // namespace margay::runtime
