#include "runtime/kernel/loaded_module.h"

#include "emulator/base/symbol_name.h"
#include "emulator/ir/passes/preemption.h"
#include "emulator/kernel_addresses.h"
#include "runtime/plugin/plugin.h"

namespace margay::runtime {

LoadedModule::LoadedModule(std::shared_ptr<Binary> binary, Memory& memory, Toolchain& toolchain,
                           const LoadedModule* sibling)
    : binary_(std::move(binary)),
      module_(binary_->module()),
      device_(memory.ordinal()),
      plugin_(memory.plugin()),
      toolchain_(toolchain) {
  for (const std::string& name : module_.kernels()) kernels_.try_emplace(name);
  placeVariables(memory, sibling);
  try {
    if (constantStorage_) module_.initialiseConstants(placement_, constants_);
    for (size_t index = 0; index < variables_.size(); ++index) {
      if (sibling == nullptr || !module_.variables()[index].managed)
        module_.initialiseVariable(index, placement_, variables_[index]->bytes());
    }
  } catch (const CodeError& error) {
    throw Error(report(error, "the variables of " + binary_->name()));
  }
}

void LoadedModule::placeVariables(Memory& memory, const LoadedModule* sibling) {
  placement_.narrowBase = memory.space().narrowBase();
  // Kernels hold these addresses, so the disk cache can serve only a process that has the same.
  const std::optional<Digest>& digest = binary_->digest();
  DevicePtr next = digest ? memory.space().steadyAddress(digest->low + device_) : 0;
  const auto allocate = [&](u64 size, MemoryKind kind, u64 alignment) {
    auto storage = std::make_shared<InternalMemory>(memory, size, kind, alignment, next);
    if (memory.space().isSteady(storage->address()))
      next = storage->address() + std::max<u64>(size, 1) + memory.space().marginAfter(size);
    return storage;
  };
  if (module_.constantBytes() != 0) {
    constantStorage_ = allocate(module_.constantBytes(), MemoryKind::Device, 1);
    constants_ = constantStorage_->bytes();
    placement_.constants = constantStorage_->address();
  }
  for (const Constant& constant : module_.constants()) {
    symbols_.emplace(constant.name, Symbol{placement_.constants + constant.offset, constant.size});
  }
  for (const Variable& variable : module_.variables()) {
    const MemoryKind kind = variable.managed ? MemoryKind::Managed : MemoryKind::Device;
    variables_.push_back(variable.managed && sibling != nullptr
                             ? sibling->variables_[variables_.size()]
                             : allocate(variable.size, kind, variable.alignment));
    const DevicePtr address = variables_.back()->address();
    placement_.variables.push_back(address);
    symbols_.emplace(variable.name, Symbol{address, variable.size, variable.managed});
  }
}

std::optional<Symbol> LoadedModule::findSymbol(const std::string& name) const {
  const auto found = symbols_.find(name);
  return found != symbols_.end() ? std::optional(found->second) : std::nullopt;
}

void LoadedModule::announce(const DeviceKernel& kernel) const {
  LoweredKernel marked = module_.lower(kernel.name(), placement_, {.marks = true});
  if (kernel.preemptible()) ir::addPreemptionPoints(marked.program);
  LoadedKernel loaded{kernel, *binary_, module_, placement_, std::move(marked)};
  plugin_->kernelLoaded(loaded);
}

void LoadedModule::lower(const std::string& name, Slot& slot) {
  const std::lock_guard lock(slot.mutex);
  if (!slot.kernel && slot.failure == Status::Success) {
    try {
      auto kernel = std::make_unique<DeviceKernel>(*this, *binary_, name, device_, placement_,
                                                   constants_, toolchain_);
      if (plugin_ != nullptr) announce(*kernel);
      slot.kernel = std::move(kernel);
    } catch (const CodeError& error) {
      slot.failure = report(error, "kernel " + demangle(name));
    }
  }
  require(slot.kernel != nullptr, slot.failure);
  slot.lowered = true;
}

std::shared_ptr<DeviceKernel> LoadedModule::kernel(std::string_view name) {
  const auto found = kernels_.find(name);
  require(found != kernels_.end(), Status::SymbolNotFound);
  Slot& slot = found->second;
  if (!slot.lowered) lower(found->first, slot);
  return {shared_from_this(), slot.kernel.get()};
}

bool LoadedModule::isLowered(std::string_view name) const {
  const auto found = kernels_.find(name);
  return found != kernels_.end() && found->second.lowered;
}

std::shared_ptr<DeviceKernel> LoadedModule::kernelAt(u64 address) {
  const auto* addresses = dynamic_cast<const KernelAddresses*>(&module_);
  const auto name = addresses != nullptr ? addresses->kernelAt(address) : std::nullopt;
  return name ? kernel(*name) : nullptr;
}

}  // namespace margay::runtime
