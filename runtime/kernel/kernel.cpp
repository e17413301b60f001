#include "runtime/kernel/kernel.h"

#include <algorithm>

#include "emulator/base/symbol_name.h"
#include "emulator/sass/resources.h"
#include "runtime/kernel/tiers.h"
#include "runtime/services/printf_buffer.h"

namespace margay::runtime {
namespace {

/// How far ptxas's counts for one kernel are seen to differ between architectures.
constexpr u32 kRegisterSpread = 8;

}  // namespace

DeviceKernel::DeviceKernel(LoadedModule& owner, Binary& binary, const std::string& name, u32 device,
                           const Placement& placement, std::span<const std::byte> constants,
                           Toolchain& toolchain)
    : owner_(owner),
      displayName_(demangle(name)),
      statistics_(toolchain.statistics.of(displayName_)),
      format_(binary.module().format()),
      constants_(constants),
      preemptible_(toolchain.options.seed.has_value()),
      deviceSettings_(binary.settingsOf(name, device)) {
  const KernelStatistics::Timer timer(statistics_, Activity::Lowering);
  const PrintfBuffer::Hold hold;
  Lowering lowering = lowerKernel(binary, name, placement, toolchain, statistics_);
  traits_ = std::move(lowering.traits);
  summary_ = lowering.summary;
  outline_ = &lowering.source->ir.outline();
  tiers_ = std::make_unique<Tiers>(std::move(lowering.source));
  findResources(binary.cubin(), toolchain.options.architecture);
  statistics_.noteIsa(format_.isa);
}

DeviceKernel::~DeviceKernel() = default;

/// A cubin for another architecture is still a far better guide than the PTX.
void DeviceKernel::findResources(const sass::Resources* cubin, u32 architecture) {
  const bool isPtx = format_.isa == Isa::Ptx;
  binaryVersion_ = isPtx ? std::max(format_.architecture, architecture) : format_.architecture;
  stackBytes_ = outline_->localBytes;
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

}  // namespace margay::runtime
