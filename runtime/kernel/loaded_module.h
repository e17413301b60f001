// A binary on one device: the storage of its variables, and the kernels used so far.
#pragma once

#include <unordered_map>

#include "runtime/code/binary.h"
#include "runtime/kernel/kernel.h"
#include "runtime/memory/memory.h"

namespace margay::runtime {

/// A `__device__`, `__constant__` or `__managed__` variable.
struct Symbol {
  DevicePtr address = 0;
  u64 size = 0;
  bool managed = false;
};

/// Any thread may call any member.
class LoadedModule : public std::enable_shared_from_this<LoadedModule> {
 public:
  /// Allocates and initialises the variables. The managed ones are those of `sibling`, the same
  /// binary on another device, if there is one. Throws Error.
  LoadedModule(std::shared_ptr<Binary> binary, Memory& memory, Toolchain& toolchain,
               const LoadedModule* sibling = nullptr);

  const Placement& placement() const { return placement_; }
  std::optional<Symbol> findSymbol(const std::string& name) const;
  bool hasKernel(const std::string& name) const { return kernels_.contains(name); }
  bool isLowered(std::string_view name) const;
  /// Lowers a kernel at its first use; the result keeps this module alive. If it cannot, it
  /// reports why the first time, and throws Error every time.
  std::shared_ptr<DeviceKernel> kernel(std::string_view name);
  /// The same, by its address in device code; null if none of this module's has it.
  std::shared_ptr<DeviceKernel> kernelAt(u64 address);

 private:
  struct Slot {
    std::mutex mutex;
    std::atomic<bool> lowered = false;
    std::unique_ptr<DeviceKernel> kernel;
    Status failure = Status::Success;
  };

  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
  };

  void announce(const DeviceKernel& kernel) const;
  void lower(const std::string& name, Slot& slot);
  void placeVariables(Memory& memory, const LoadedModule* sibling);

  const std::shared_ptr<Binary> binary_;
  const Module& module_;
  const u32 device_;
  Plugin* const plugin_;
  Toolchain& toolchain_;
  std::shared_ptr<const InternalMemory> constantStorage_;
  std::span<std::byte> constants_;
  std::vector<std::shared_ptr<const InternalMemory>> variables_;
  Placement placement_;
  std::unordered_map<std::string, Symbol> symbols_;
  std::unordered_map<std::string, Slot, NameHash, std::equal_to<>> kernels_;
};

}  // namespace margay::runtime
