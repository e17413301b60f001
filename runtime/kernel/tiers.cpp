#include "runtime/kernel/tiers.h"

#include "emulator/interp/register_file.h"
#include "emulator/storage/archive.h"
#include "emulator/storage/compression.h"
#include "runtime/services/printf_buffer.h"

namespace margay::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto kWarpInterpretTime = 10ns;  ///< For one IR instruction.
constexpr u64 kAssumedIterations = 4;
constexpr auto kUnnoticedCompileTime = 2ms;

/// Whether so much more compiling on a guess leaves all of it within an allowance. That grows by a
/// twentieth of the process's CPU time, but not for a kernel that an earlier process has met: if
/// it had run long there, the cache would have its code.
bool affordsGamble(Clock::duration cost, bool wasCached) {
  constexpr Clock::duration kFirstAllowance = 200ms;
  constexpr Clock::rep kShare = 20;
  static constinit std::atomic<Clock::rep> spent = 0;
  const Clock::duration growth = wasCached ? 0ns : cpuTime(CLOCK_PROCESS_CPUTIME_ID) / kShare;
  if (Clock::duration(spent) + cost > kFirstAllowance + growth) return false;
  spent += cost.count();
  return true;
}

}  // namespace

KernelCode& Tiers::codeFor(Dim3 grid, Dim3 block, Dim3 cluster) {
  const Engine engine = source_->toolchain.options.engine;
  if (engine == Engine::Interp) return interpreted();
  Variant& variant = variantFor(block, cluster);
  if (KernelCode* compiled = variant.findCached()) return *compiled;
  const PrintfBuffer::Hold hold;
  if (engine == Engine::Jit || mustStartCompiled(variant)) return variant.compile();
  const u64 warps = (block.volume() + kWarpSize - 1) / kWarpSize * cluster.volume();
  KernelCode* compiled =
      variant.codeFor(grid.volume() / cluster.volume(), expectedInterpretTime(warps));
  return compiled != nullptr ? *compiled : interpreted();
}

Variant& Tiers::variantFor(Dim3 block, Dim3 cluster) {
  const bool clustered = cluster.volume() > 1;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Variant>& variant = variants_[{block.x, block.y, block.z, clustered}];
  if (!variant) variant = std::make_shared<Variant>(source_, jit::Assumptions{block, clustered});
  return *variant;
}

KernelCode& Tiers::interpreted() {
  const std::lock_guard lock(mutex_);
  if (!interpreted_) {
    const KernelStatistics::Timer timer(source_->statistics, Activity::Lowering);
    const bool tiered = source_->toolchain.options.engine == Engine::Auto;
    interp::RegisterFile file;
    storage::fromBytes(storage::decompress(source_->registerFile), file);
    const auto timed = [&statistics = source_->statistics](const std::function<void()>& decode) {
      const KernelStatistics::Timer decoding(statistics, Activity::Lowering);
      decode();
    };
    interpreted_.emplace(interp::decode(source_->ir, std::move(file), timed),
                         tiered ? Promotion::Allowed : Promotion::Never);
    source_->statistics.noteInterpreted();
  }
  return *interpreted_;
}

/// A running block cannot change engines, and one with a loop may run for any time.
bool Tiers::mustStartCompiled(const Variant& variant) {
  if (source_->ir.outline().loops.empty()) return false;
  if (variant.expectedCompileTime() <= kUnnoticedCompileTime) return true;
  const std::lock_guard lock(mutex_);
  return !interpreted_ && affordsGamble(variant.expectedCompileTime(), source_->wasCached);
}

Clock::duration Tiers::expectedInterpretTime(u64 warps) const {
  const u64 iterations = source_->ir.outline().loops.empty() ? 1 : kAssumedIterations;
  return kWarpInterpretTime * static_cast<s64>(warps * source_->instructions * iterations);
}

}  // namespace margay::runtime
