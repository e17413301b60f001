#include "emulator/ptx/load.h"

#include <algorithm>
#include <cstring>

#include "emulator/kernel_addresses.h"
#include "emulator/ptx/lower/kernel_state.h"
#include "emulator/ptx/parse/index.h"
#include "emulator/ptx/parse/initialiser.h"
#include "emulator/ptx/read_debug_info.h"
#include "emulator/ptx/validate.h"
#include "emulator/recipes/narrow_addresses.h"

namespace margay::ptx {
namespace {

class PtxModule final : public Module, public KernelAddresses, public debug_info::Source {
 public:
  PtxModule(ptx::Source source, Validation validation, GpuFrames frames)
      : index_(std::move(source)), frames_(std::move(frames)) {
    if (validation != Validation::None) validate(index_, validation == Validation::ForLink);
    for (const FunctionEntry& function : index_.functions()) {
      if (function.kernel && function.body) kernels_.emplace_back(function.name);
    }
    for (const VariableEntry* variable : index_.globals()) {
      const Declaration& declared = variable->declaration;
      variables_.push_back({variable->name, declared.size, declared.alignment, declared.managed});
    }
    for (const VariableEntry* constant : index_.constants()) {
      constants_.push_back(
          {constant->name, constant->slot, static_cast<u32>(constant->declaration.size)});
    }
  }

  CodeFormat format() const override {
    return {Isa::Ptx, index_.target().architecture, index_.target().architecture};
  }
  const std::vector<std::string>& kernels() const override { return kernels_; }
  const std::vector<Variable>& variables() const override { return variables_; }
  const std::vector<Constant>& constants() const override { return constants_; }
  u32 constantBytes() const override { return index_.constantBytes(); }

  std::optional<std::string> kernelAt(u64 address) const override {
    const auto& functions = index_.functions();
    const auto found = std::ranges::lower_bound(functions, address, {}, &FunctionEntry::address);
    if (found == functions.end() || found->address != address || !found->kernel || !found->body)
      return std::nullopt;
    return std::string(found->name);
  }

  void initialiseVariable(size_t index, const Placement& placement,
                          std::span<std::byte> storage) const override {
    initialise(index_.globals().at(index)->declaration, placement, storage.data());
  }

  void initialiseConstants(const Placement& placement, std::span<std::byte> bank) const override {
    for (const VariableEntry* constant : index_.constants()) {
      initialise(constant->declaration, placement, bank.data() + constant->slot);
    }
  }

  LoweredKernel lower(std::string_view kernel, const Placement& placement,
                      const LowerOptions& options) const override {
    const FunctionEntry* entry = index_.findFunction(kernel);
    if (!entry || !entry->kernel || !entry->body) {
      throw CodeError(CodeError::Kind::BadPtx,
                      index_.source().name + ": there is no kernel " + quoted(kernel));
    }
    return KernelState(index_, placement, *entry, options).lower(frames_);
  }

  debug_info::KernelInfo describe(std::string_view kernel,
                                  const Placement& placement) const override {
    debug_info::KernelInfo result =
        debugInfo_.get([&](debug_info::Info& info) { readPtx(index_.source(), info); });
    result.shared = KernelState(index_, placement, *index_.findFunction(kernel)).sharedVariables();
    return result;
  }

 private:
  void initialise(const Declaration& variable, const Placement& placement,
                  std::byte* storage) const {
    if (!variable.initialiser) return;
    Lexer lexer = *variable.initialiser;
    const size_t width = std::min<size_t>(bytesOf(variable.type), sizeof(u64));
    parseInitialiser(lexer, variable, [&](u64 offset, const InitialValue& value) {
      u64 address = value.symbol ? addressOf(*value.symbol, value.generic, placement) : 0;
      if (index_.target().addressBits == 32 && width < sizeof(u64)) {
        const std::optional<u32> narrow =
            ir::recipes::NarrowAddresses(placement.narrowBase).narrow(address);
        if (narrow) address = *narrow;
      }
      const u64 bits = value.resolve(address);
      if (value.symbol && bits > lowBits(bitsOf(variable.type))) {
        index_.source().unsupported(
            value.symbol->position,
            "the address of " + quoted(value.symbol->text) + " needs 64 bits");
      }
      std::memcpy(storage + offset, &bits, width);
    });
  }

  u64 addressOf(const Token& name, bool generic, const Placement& placement) const {
    if (const FunctionEntry* function = index_.findFunction(name.text)) return function->address;
    const VariableEntry* variable = index_.findVariable(name.text);
    if (!variable) index_.source().fail(name.position, quoted(name.text) + " is not declared");
    const u64 address = index_.addressOf(*variable, placement, name.position);
    const bool inBank = variable->declaration.space == Space::Const;
    return generic && inBank ? placement.constants + address : address;
  }

  ModuleIndex index_;
  const GpuFrames frames_;
  debug_info::LazyInfo debugInfo_;
  std::vector<std::string> kernels_;
  std::vector<Variable> variables_;
  std::vector<Constant> constants_;
};

}  // namespace

std::unique_ptr<Module> load(std::string text, std::string name) {
  return loadWith(std::move(text), std::move(name), Validation::None);
}

std::unique_ptr<Module> loadWith(std::string text, std::string name, Validation validation,
                                 GpuFrames frames) {
  // Containers end and pad the text with zeros.
  text.erase(text.find_last_not_of('\0') + 1);
  return std::make_unique<PtxModule>(Source{std::move(name), std::move(text)}, validation,
                                     std::move(frames));
}

}  // namespace margay::ptx
