#include "emulator/sass/load.h"

#include <fmt/core.h>

#include "emulator/kernel_addresses.h"
#include "emulator/sass/cubin_code.h"
#include "emulator/sass/read_debug_info.h"
#include "emulator/sass/translate/driver_bank.h"
#include "emulator/sass/translate/translate.h"

namespace margay::sass {
namespace {

class CubinModule final : public Module, public KernelAddresses, public debug_info::Source {
 public:
  CubinModule(std::string bytes, std::string name)
      : bytes_(std::move(bytes)),
        name_(std::move(name)),
        cubin_(cubin::read(std::as_bytes(std::span(bytes_)))),
        layout_(cubin_),
        lines_(cubin_) {
    for (const auto& [entry, function] : cubin_.functions) {
      if (function.kernel && kernelsByName_.emplace(function.name, &function).second) {
        kernels_.emplace_back(function.name);
      }
    }
  }

  CodeFormat format() const override {
    return {Isa::Sass, cubin_.architecture, cubin_.virtualArchitecture};
  }
  const std::vector<std::string>& kernels() const override { return kernels_; }
  const std::vector<Variable>& variables() const override { return layout_.variables(); }
  const std::vector<Constant>& constants() const override { return layout_.constants(); }
  u32 constantBytes() const override { return cubin_.constantBytes(); }

  std::optional<std::string> kernelAt(u64 address) const override {
    const std::optional<cubin::Location> place = cubin_.locate(address);
    const auto found = place ? cubin_.functions.find(*place) : cubin_.functions.end();
    if (found == cubin_.functions.end() || !found->second.kernel) return std::nullopt;
    return std::string(found->second.name);
  }

  void initialiseVariable(size_t index, const Placement& placement,
                          std::span<std::byte> storage) const override {
    layout_.copyVariable(index, storage, placement);
  }
  void initialiseConstants(const Placement& placement, std::span<std::byte> bank) const override {
    if (const auto section = cubin_.userConstants()) layout_.copy(*section, 0, bank, placement);
  }

  LoweredKernel lower(std::string_view name, const Placement& placement,
                      const LowerOptions& options) const override {
    try {
      return lowerKernel(findKernel(name), placement, options);
    } catch (const CodeError& error) {
      throw CodeError(error.kind(), fmt::format("{}: {}", name_, error.what()));
    }
  }

  debug_info::KernelInfo describe(std::string_view name,
                                  const Placement& /*placement*/) const override {
    const cubin::Function& kernel = findKernel(name);
    debug_info::KernelInfo result =
        debugInfo_.get([&](debug_info::Info& info) { readCubin(cubin_, lines_, info); });
    for (const auto& [entry, function] : cubin_.functions) {
      const bool ownCopy = entry.section == kernel.entry.section;
      if (!ownCopy && (function.kernel || function.ownName() != function.name)) continue;
      const auto [start, fresh] = result.starts.try_emplace(std::string(function.ownName()));
      if (fresh || ownCopy) start->second = debug_info::addressIn(entry.section, 0);
    }
    if (!kernel.parameters.empty()) result.parameterBase = kernel.parameterBase;
    result.frameBytes = kernel.frameBytes;
    return result;
  }

 private:
  const cubin::Function& findKernel(std::string_view name) const {
    const auto found = kernelsByName_.find(name);
    if (found != kernelsByName_.end()) return *found->second;
    throw CodeError(CodeError::Kind::BadImage, fmt::format("there is no kernel '{}'", name));
  }

  void checkAttributes(const cubin::Function& kernel) const {
    const std::string section = fmt::format(".nv.info.{}", kernel.name);
    if (!kernel.described) failDamaged(section, "it is missing");
    const u32 base = DriverBank::sizeFor(cubin_.architecture);
    if (!kernel.parameters.empty() &&
        (kernel.parameterBase < base || kernel.parameterBase % sizeof(u64) != 0)) {
      failDamaged(section,
                  fmt::format("the parameters start at {:#x}, which is misaligned or below {:#x}",
                              kernel.parameterBase, base));
    }
  }

  LoweredKernel lowerKernel(const cubin::Function& kernel, const Placement& placement,
                            const LowerOptions& options) const {
    if (!cubin_.linked) {
      throw CodeError(CodeError::Kind::Unsupported,
                      "it is relocatable code, which has to be linked first: nvcc -dlink");
    }
    CubinCode code(layout_, lines_, kernel, placement);
    checkAttributes(kernel);
    LoweredKernel result = translate(code, code.entry(), options);
    static_cast<LaunchBounds&>(result) = kernel.bounds;
    result.parameters = kernel.parameters;
    result.parameterBytes = kernel.parameterBytes();
    result.staticSharedBytes = cubin_.staticSharedBytes(kernel);
    result.registerCount = kernel.registers;
    return result;
  }

  const std::string bytes_;
  const std::string name_;
  const cubin::Cubin cubin_;
  const cubin::Layout layout_;
  const cubin::LineTable lines_;
  debug_info::LazyInfo debugInfo_;
  std::vector<std::string> kernels_;
  std::map<std::string_view, const cubin::Function*> kernelsByName_;
};

}  // namespace

std::unique_ptr<Module> load(std::string cubin, std::string name) {
  return std::make_unique<CubinModule>(std::move(cubin), std::move(name));
}

}  // namespace margay::sass
