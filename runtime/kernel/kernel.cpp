#include "runtime/kernel/kernel.h"

#include <algorithm>

#include <ctime>

#include "emulator/base/symbol_name.h"
#include "emulator/interp/interpreter.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ir/passes/preemption.h"
#include "emulator/sass/resources.h"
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

/// How far ptxas's counts for one kernel are seen to differ between architectures.
constexpr u32 kRegisterSpread = 8;

}  // namespace

DeviceKernel::DeviceKernel(LoadedModule& owner, Binary& binary, const std::string& name, u32 device,
                           const Placement& placement, std::span<const std::byte> constants,
                           const Options& options, Statistics& statistics)
    : owner_(owner),
      displayName_(demangle(name)),
      statistics_(statistics.of(displayName_)),
      format_(binary.module().format()),
      constants_(constants),
      engine_(options.engine),
      preemptible_(options.seed.has_value()),
      deviceSettings_(binary.settingsOf(name, device)) {
  const auto start = Clock::now();
  const PrintfBuffer::Hold hold;
  traits_ = binary.module().lower(name, placement);
  if (preemptible_) ir::addPreemptionPoints(traits_.program);
  ir_ = ir::prepare(std::move(traits_.program));
  summary_ = ir::summarise(ir_);
  findResources(binary.cubin(), options.architecture);
  statistics_.addLowering(Clock::now() - start, format_.isa);
}

/// A cubin for another architecture is still a far better guide than the PTX.
void DeviceKernel::findResources(const sass::Resources* cubin, u32 architecture) {
  const bool isPtx = format_.isa == Isa::Ptx;
  binaryVersion_ = isPtx ? std::max(format_.architecture, architecture) : format_.architecture;
  stackBytes_ = ir_.localBytes;
  const cubin::Function* compiled = cubin != nullptr ? cubin->findKernel(name()) : nullptr;
  estimated_ = isPtx && compiled == nullptr;
  if (compiled == nullptr) return;
  traits_.registerCount = compiled->registers;
  traits_.staticSharedBytes = cubin->cubin().staticSharedBytes(*compiled);
  stackBytes_ = compiled->stackBytes;
  if (CodeTarget{cubin->cubin().architecture}.cubinRunsOn(architecture)) {
    binaryVersion_ = cubin->cubin().architecture;
  } else if (isPtx) {
    doubtfulRegisters_ = std::min(compiled->registers, kRegisterSpread);
  }
}

KernelCode& DeviceKernel::codeFor(Dim3 grid, Dim3 block, Dim3 cluster) {
  const std::lock_guard lock(codeMutex_);
  const auto found = compiled_.find({block.x, block.y, block.z, cluster.volume() > 1});
  if (found != compiled_.end()) return found->second;
  if (worthCompiling(grid, block)) return compiled(block, cluster);
  if (!interpreted_) {
    const auto start = Clock::now();
    interpreted_.emplace(interp::decode(ir_),
                         engine_ == Engine::Auto ? Promotion::Allowed : Promotion::Never);
    statistics_.addDecoding(Clock::now() - start);
  }
  return *interpreted_;
}

KernelCode& DeviceKernel::compiled(Dim3 block, Dim3 cluster) {
  const std::lock_guard lock(codeMutex_);
  const bool clustered = cluster.volume() > 1;
  const BlockShape shape{block.x, block.y, block.z, clustered};
  if (const auto found = compiled_.find(shape); found != compiled_.end()) return found->second;
  const auto start = Clock::now();
  const PrintfBuffer::Hold hold;
  jit::Compiled result = jit::compile(ir_, block, clustered);
  statistics_.addCompilation(Clock::now() - start, result.report.slowOps);
  addToPerfMap(result.report.code, displayName_);
  interpreterTime_ = 0;
  return compiled_.try_emplace(shape, std::move(result.executable)).first->second;
}

bool DeviceKernel::chargeInterpreter(Clock::duration time) {
  return Clock::duration(interpreterTime_ += time.count()) >= expectedCompileTime();
}

Clock::duration DeviceKernel::expectedCompileTime() const {
  return kCompileTime * static_cast<s64>(summary_.instructions);
}

bool DeviceKernel::worthCompiling(Dim3 grid, Dim3 block) const {
  if (engine_ != Engine::Auto) return engine_ == Engine::Jit;
  const bool loops = !ir_.loops.empty();
  if (loops && expectedCompileTime() <= kUnnoticedCompileTime) return true;
  const u64 warpsPerBlock = (block.volume() + kWarpSize - 1) / kWarpSize;
  const double steps = static_cast<double>(grid.volume()) *
                       static_cast<double>(warpsPerBlock * summary_.instructions) *
                       (loops ? kAssumedIterations : 1);
  if (Clock::duration(interpreterTime_) + kWarpInterpretTime * steps >= expectedCompileTime())
    return true;
  return loops && !interpreted_ && affordsGamble(expectedCompileTime());
}

}  // namespace margay::runtime
