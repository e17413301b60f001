#include "runtime/kernel/tiers.h"

#include <ctime>

#include "emulator/interp/interpreter.h"
#include "jit/compiler.h"
#include "runtime/kernel/perf_map.h"
#include "runtime/services/printf_buffer.h"

namespace margay::runtime {
namespace {

using namespace std::chrono_literals;

// Rough costs of one IR instruction, from which `auto` chooses an engine.
constexpr auto kCompileTime = 8us;
constexpr auto kWarpInterpretTime = 10ns;
constexpr double kAssumedIterations = 4;
/// A running block cannot change engines, and may loop for any time. So a kernel with a loop is
/// compiled at once unless that would take longer than this.
constexpr auto kUnnoticedCompileTime = 2ms;

/// Larger ones are too, for as long as that adds at most a tenth to the process's CPU time.
bool affordsGamble(Clock::duration cost) {
  constexpr Clock::rep kShare = 10;
  static constinit std::atomic<Clock::rep> spent = 0;
  const Clock::duration used = std::chrono::microseconds(std::clock());
  if ((spent + cost.count()) * kShare > used.count()) return false;
  spent += cost.count();
  return true;
}

}  // namespace

KernelCode& Tiers::codeFor(Dim3 grid, Dim3 block, Dim3 cluster) {
  const std::lock_guard lock(mutex_);
  const auto found = compiled_.find({block.x, block.y, block.z, cluster.volume() > 1});
  if (found != compiled_.end()) return found->second;
  if (worthCompiling(grid, block)) return compiled(block, cluster);
  if (!interpreted_) {
    const KernelStatistics::Timer timer(statistics_, Activity::Lowering);
    interpreted_.emplace(interp::decode(ir_),
                         engine_ == Engine::Auto ? Promotion::Allowed : Promotion::Never);
    statistics_.noteInterpreted();
  }
  return *interpreted_;
}

KernelCode& Tiers::compiled(Dim3 block, Dim3 cluster) {
  const std::lock_guard lock(mutex_);
  const bool clustered = cluster.volume() > 1;
  const BlockShape shape{block.x, block.y, block.z, clustered};
  if (const auto found = compiled_.find(shape); found != compiled_.end()) return found->second;
  const KernelStatistics::Timer timer(statistics_, Activity::Compiling);
  const PrintfBuffer::Hold hold;
  jit::Compiled result =
      jit::compile(ir_, block, clustered, {.slowPaths = statistics_.slowPaths()});
  statistics_.noteCompiled();
  addToPerfMap(result.report.code, name_);
  interpreterTime_ = 0;
  return compiled_.try_emplace(shape, std::move(result.executable)).first->second;
}

bool Tiers::chargeInterpreter(Clock::duration time) {
  return Clock::duration(interpreterTime_ += time.count()) >= expectedCompileTime();
}

Clock::duration Tiers::expectedCompileTime() const {
  return kCompileTime * static_cast<s64>(instructions_);
}

bool Tiers::worthCompiling(Dim3 grid, Dim3 block) const {
  if (engine_ != Engine::Auto) return engine_ == Engine::Jit;
  const bool loops = !ir_.loops.empty();
  if (loops && expectedCompileTime() <= kUnnoticedCompileTime) return true;
  const u64 warpsPerBlock = (block.volume() + kWarpSize - 1) / kWarpSize;
  const double steps = static_cast<double>(grid.volume()) *
                       static_cast<double>(warpsPerBlock * instructions_) *
                       (loops ? kAssumedIterations : 1);
  if (Clock::duration(interpreterTime_) + kWarpInterpretTime * steps >= expectedCompileTime())
    return true;
  return loops && !interpreted_ && affordsGamble(expectedCompileTime());
}

}  // namespace margay::runtime
