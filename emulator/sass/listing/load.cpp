#include "emulator/sass/listing/load.h"

#include <fmt/core.h>

#include "emulator/base/text.h"
#include "emulator/binary/cubin.h"
#include "emulator/sass/listing/listed_code.h"
#include "emulator/sass/translate/banks.h"
#include "emulator/sass/translate/translate.h"

namespace margay::sass {
namespace {

[[noreturn]] void fail(const std::string& message) {
  throw CodeError(CodeError::Kind::BadImage, message);
}

/// Refuses the reads of constants that neither the listing nor the arguments supply.
class CheckedBanks final : public BankReader {
 public:
  CheckedBanks(const ListedFunction& function, const Code& code, const Entry& entry,
               std::span<const Parameter> parameters)
      : function_(function),
        banks_(code, entry),
        pointerBytes_(entry.pointerBytes),
        parameters_(parameters) {}

  ir::Operand read(ir::Builder& builder, u32 bank, std::optional<ir::Operand> index, s64 offset,
                   ir::Type type) override {
    const s64 last = offset + ir::bitsOf(type) / 8 - 1;
    if (bank == ir::kParamBank) {
      if (!index) checkParameter(offset, type);
    } else if (!DriverBank::isStackTop(function_.architecture, bank, offset)) {
      checkWord(bank, offset, index.has_value());
      checkWord(bank, last, index.has_value());
    }
    return banks_.read(builder, bank, index, offset, type);
  }

 private:
  /// The last argument may be read as part of a wider word, but only as wide as a register.
  void checkParameter(s64 offset, ir::Type type) const {
    const u32 first = DriverBank::sizeFor(function_.architecture);
    const u32 given = parameters_.empty() ? 0 : parameters_.back().offset + parameters_.back().size;
    const s64 end = offset - first + ir::bitsOf(type) / 8;
    if (end <= alignUp(given, 4U)) return;
    fail(fmt::format(
        "it reads c[0x0][{:#x}], byte {} of the parameters, and the arguments fill {} bytes\n"
        "  Pass an --arg for each parameter: --arg 'f32[64]' for a pointer ({} bytes), or --arg "
        "u32=5 for a number",
        offset, offset - first, given, pointerBytes_));
  }

  void checkWord(u32 bank, s64 offset, bool indexed) const {
    const auto words = function_.banks.find(bank);
    const s64 word = offset & ~s64{3};
    if (words != function_.banks.end() &&
        (indexed || words->second.contains(static_cast<u32>(word)))) {
      return;
    }
    fail(
        fmt::format("the listing does not hold c[{0:#x}][{1:#x}]\n"
                    "  Run the cubin, or pass the value: --reg 'c[{0:#x}][{1:#x}]=VALUE'",
                    bank, word));
  }

  const ListedFunction& function_;
  KernelBanks banks_;
  u32 pointerBytes_;
  std::span<const Parameter> parameters_;
};

class ListedModule final : public Module {
 public:
  ListedModule(const ListedFunction& function, ListedKernel kernel)
      : function_(function), file_(std::move(kernel.file)), kernels_{std::move(kernel.name)} {
    for (const u32 size : kernel.parameterSizes) {
      parameters_.push_back({alignUp(parameterBytes_, size), size});
      parameterBytes_ = parameters_.back().offset + size;
    }
    const auto user = function.banks.find(cubin::userBank(function.architecture));
    if (user != function.banks.end()) userBank_ = bankBytes(user->second);
  }

  CodeFormat format() const override {
    return {Isa::Sass, function_.architecture, function_.architecture};
  }
  const std::vector<std::string>& kernels() const override { return kernels_; }
  const std::vector<Variable>& variables() const override { return variables_; }
  const std::vector<Constant>& constants() const override { return constants_; }
  u32 constantBytes() const override { return static_cast<u32>(userBank_.size()); }
  void initialiseVariable(size_t /*index*/, const Placement& /*placement*/,
                          std::span<std::byte> /*storage*/) const override {}
  void initialiseConstants(const Placement& /*placement*/,
                           std::span<std::byte> bank) const override {
    std::copy(userBank_.begin(), userBank_.end(), bank.begin());
  }

  LoweredKernel lower(std::string_view /*kernel*/, const Placement& placement,
                      const LowerOptions& options) const override {
    ListedCode code(function_, file_);
    LoweredKernel result = translate(code, entryOf(code, placement), options);
    result.program.isListing = true;
    result.parameters = parameters_;
    result.parameterBytes = parameterBytes_;
    return result;
  }

  /// Lowers each line on its own, to find those that are wrong.
  void check(std::vector<std::string>& notes) const {
    const ListedCode code(function_, file_);
    const Family& family = familyOf(function_.architecture);
    const Entry entry = entryOf(code, {});
    CheckedBanks banks(function_, code, entry, parameters_);
    for (size_t index = 0; index < function_.code.size(); ++index) {
      const Fetched fetched = code.fetchLine(index);
      const u32 line = function_.code[index].line;
      ir::Body body;
      ir::Builder builder(body);
      try {
        KernelState kernel(builder, function_.architecture, banks);
        family.lower(kernel, fetched);
        checkTarget(code, family.control(fetched), line, notes);
      } catch (const CodeError& error) {
        failAt(line, error.what());
      }
    }
  }

 private:
  static void checkTarget(const ListedCode& code, const Control& control, u32 line,
                          std::vector<std::string>& notes) {
    const bool inside = code.covers(control.target);
    if (control.kind == Control::Kind::Call && (control.absolute || !inside))
      fail("it calls a function that the listing does not hold\n  Run the cubin instead");
    if (control.kind == Control::Kind::Jump && !inside) {
      notes.push_back(fmt::format(
          "line {}: this branch leaves the listing; a thread that takes it ends", line));
    }
  }

  Entry entryOf(const ListedCode& code, const Placement& placement) const {
    return {code.entry(kernels_.front()), function_.architecture, pointerBytesOf(function_),
            kListedSharedBytes,           placement.constants,    placement.narrowBase};
  }

  const ListedFunction function_;
  const std::string file_;
  const std::vector<std::string> kernels_;
  const std::vector<Variable> variables_;
  const std::vector<Constant> constants_;
  std::vector<Parameter> parameters_;
  u32 parameterBytes_ = 0;
  std::vector<std::byte> userBank_;
};

}  // namespace

u32 pointerBytesOf(const ListedFunction& function) {
  bool narrow = function.architecture < kFirstKepler;
  for (const Instruction& instruction : function.code) {
    if (!isAnyOf(instruction.mnemonic, {"LD", "LDG", "LDU", "ST", "STG", "ATOM", "RED"})) continue;
    if (instruction.has("E")) return 8;
    narrow = function.architecture < kFirstVolta;
  }
  return narrow ? 4 : 8;
}

std::unique_ptr<Module> load(ListedFunction& function, ListedKernel kernel) {
  auto module = std::make_unique<ListedModule>(function, std::move(kernel));
  module->check(function.notes);
  return module;
}

}  // namespace margay::sass
