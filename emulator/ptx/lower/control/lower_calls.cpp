// call: to a function, to a service of the driver, or through a pointer.
#include <fmt/core.h>

#include <algorithm>

#include "emulator/ir/device_calls.h"
#include "emulator/ptx/lower/address.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/lower/opcodes.h"
#include "emulator/recipes/grid_groups.h"

namespace margay::ptx {
namespace {

struct ServiceEntry {
  std::string_view name;
  ir::Service service;
  size_t parameters;
  size_t results;
  u32 pointers;  ///< A bit for each parameter that is one.
};

constexpr ServiceEntry kServices[] = {
    {"vprintf", ir::Service::Printf, 2, 1, 0b11},
    {"malloc", ir::Service::Malloc, 1, 1, 0},
    {"free", ir::Service::Free, 1, 0, 0b1},
    {"__assertfail", ir::Service::AssertFail, 5, 0, 0b1011},
};

const ServiceEntry* findService(const FunctionEntry& function) {
  const auto found = std::ranges::find(kServices, function.name, &ServiceEntry::name);
  const bool matches = found != std::end(kServices) &&
                       wordsOf(function.signature.parameters).size() == found->parameters &&
                       wordsOf(function.signature.results).size() <= found->results;
  return matches ? found : nullptr;
}

std::string lettersOf(const std::vector<Declaration>& declarations) {
  std::string letters;
  for (const Declaration& declaration : declarations) {
    const size_t start = letters.size();
    for (const ir::RegClass word : wordsOf(declaration))
      letters += letters.size() != start ? '+' : word == ir::RegClass::B64 ? 'l' : 'w';
  }
  return letters;
}

/// The toolkit's headers give some of these weak bodies, which only fail.
template <class Entry>
const Entry* findCall(const FunctionEntry& function, const Entry* (*find)(std::string_view)) {
  if (function.body && !function.weak) return nullptr;
  const Entry* found = find(function.name);
  const bool matches = found && lettersOf(function.signature.parameters) == found->arguments &&
                       lettersOf(function.signature.results) == found->result;
  return matches ? found : nullptr;
}

class CallLowering {
 public:
  explicit CallLowering(Context& context)
      : context_(context), function_(context.function()), builder_(context.builder()) {}

  void run() {
    context_.take("uni");
    const std::span<const Operand> results = takeList();
    const Operand& target = context_.operand(next_++);
    const std::span<const Operand> arguments = takeList();
    const FunctionEntry* callee = findCallee(target);
    const Signature& signature =
        callee ? callee->signature : findCandidates(context_.operand(next_));

    checkCount(target, arguments, signature.parameters, "arguments");
    checkCount(target, results, signature.results, "results");
    for (size_t index = 0; index < arguments.size(); ++index) {
      readArgument(arguments[index], signature.parameters[index]);
    }
    for (const ir::RegClass word : wordsOf(signature.results))
      results_.push_back(builder_.reg(word));
    callee ? emitDirect(*callee) : emitIndirect(target);
    std::span<const ir::Operand> words = results_;
    for (size_t index = 0; index < results.size(); ++index) {
      const size_t count = wordsOf(signature.results[index]).size();
      writeResult(results[index], signature.results[index], words.first(count));
      words = words.subspan(count);
    }
  }

 private:
  std::span<const Operand> takeList() {
    const std::vector<Operand>& operands = context_.instruction().operands;
    if (next_ >= operands.size() || operands[next_].kind != Operand::Kind::List) return {};
    return context_.operand(next_++).elements;
  }

  /// Null if the target is a register.
  const FunctionEntry* findCallee(const Operand& target) const {
    if (context_.findRegister(target, Type::U32, Fit::Wider)) return nullptr;
    if (!isPlainName(target) || !target.selector.empty())
      context_.failExpected(target, "a function");
    return &requireFunction(target, target.name);
  }

  const FunctionEntry& requireFunction(const Operand& at, std::string_view name) const {
    const FunctionEntry* callee = function_.module().findFunction(name);
    if (!callee || callee->kernel) {
      context_.failExpected({.kind = Operand::Kind::Name, .position = at.position, .name = name},
                            "a device function");
    }
    return *callee;
  }

  /// Reads the prototype, list or table of an indirect call, and returns its signature.
  const Signature& findCandidates(const Operand& list) {
    const Label* label = isPlainName(list) ? function_.findLabel(list.name) : nullptr;
    const Symbol* table =
        isPlainName(list) ? function_.findSymbol(list.name, list.position) : nullptr;
    const Signature* signature = nullptr;
    if (label && label->kind == Label::Kind::Prototype) {
      signature = &label->prototype;
    } else if (label && label->kind == Label::Kind::CallTargets) {
      charge(label->targets.size());
      for (const std::string& name : label->targets)
        signature = &requireFunction(list, name).signature;
    } else if (table && !table->declaration->mentions.empty()) {
      signature = &requireFunction(list, table->declaration->mentions[0].text).signature;
    } else {
      context_.failExpected(list, "a .callprototype, a .calltargets list or a table of functions");
    }
    // A function in a list or a table has its address taken, so this covers all three.
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker)
    targets_ = &function_.kernel().pointerCalls().targetsLike(function_.module(), *signature);
    return *signature;
  }

  void checkCount(const Operand& target, std::span<const Operand> actual,
                  const std::vector<Declaration>& formal, std::string_view what) const {
    if (std::ranges::any_of(formal, &Declaration::unsized)) {
      context_.unsupported("a parameter of no fixed size");
    }
    if (actual.size() != formal.size()) {
      context_.fail(target,
                    fmt::format("expected {} {}, found {}", formal.size(), what, actual.size()));
    }
  }

  /// The .param variable, vector register or .b128 register that an operand is, if it is one.
  const Symbol* findAggregate(const Operand& actual, const Declaration& formal) const {
    if (!isPlainName(actual) || !actual.selector.empty()) return nullptr;
    const Symbol* symbol = function_.findSymbol(actual.name, actual.position);
    if (!symbol) return nullptr;
    const Declaration& declared = *symbol->declaration;
    const bool parameter = declared.space == Space::Param && symbol->home != Symbol::Home::Fixed;
    if (!parameter && symbol->registers.size() < 2) return nullptr;
    if (wordsOf(declared) != wordsOf(formal)) {
      context_.fail(actual,
                    quoted(actual.name) + " does not have the size of " + quoted(formal.name));
    }
    return symbol;
  }

  Type scalarType(const Operand& actual, const Declaration& formal) const {
    if (!formal.extents.empty() || formal.lanes > 1 || formal.type == Type::B128) {
      context_.failExpected(actual, "a variable of the size of " + quoted(formal.name));
    }
    return formal.type;
  }

  void readArgument(const Operand& actual, const Declaration& formal) {
    if (const Symbol* symbol = findAggregate(actual, formal)) {
      for (const ir::Operand word : function_.readWords(*symbol)) arguments_.push_back(word);
    } else {
      arguments_.push_back(context_.read(actual, scalarType(actual, formal), Fit::Wider));
    }
  }

  void writeResult(const Operand& actual, const Declaration& formal,
                   std::span<const ir::Operand> words) {
    if (const Symbol* symbol = findAggregate(actual, formal))
      return function_.writeWords(*symbol, words);
    const Type type = scalarType(actual, formal);
    context_.write(actual, type, words[0], Fit::Wider);
  }

  void emitDirect(const FunctionEntry& callee) {
    if (const auto* entry = findCall(callee, ir::recipes::findGridCall))
      return builder_.assign(results_[0], entry->emit(builder_, arguments_));
    if (const auto* entry = findCall(callee, ir::findDeviceCall)) {
      arguments_.insert(arguments_.begin(),
                        ir::Operand::imm(ir::RegClass::B32, static_cast<u64>(entry->call)));
      charge(arguments_.size());
      builder_.emit(ir::Op::Service, {.aux = static_cast<u32>(ir::Service::DeviceRuntime)},
                    results_, arguments_);
      return;
    }
    if (!callee.body && !findService(callee)) {
      context_.unsupported("the undefined function " + quoted(callee.name));
    }
    emitCall(callee);
    if (callee.body) function_.noteDirectCall(function_.kernel().numberOf(callee));
  }

  void emitIndirect(const Operand& target) {
    const ir::Operand pointer = context_.findRegister(target, Type::U32, Fit::Wider).value().reg;
    const ir::BlockId start = builder_.block(), wild = builder_.newBlock(),
                      after = builder_.newBlock();
    std::vector<std::pair<u64, ir::BlockId>> cases;
    const auto addCase = [&](const FunctionEntry* candidate) {
      if (!candidate->body && !findService(*candidate)) return;
      builder_.moveTo(cases.emplace_back(candidate->address, builder_.newBlock()).second);
      emitCall(*candidate);
      builder_.jump(after);
    };
    KernelState& kernel = function_.kernel();
    const std::optional<u32> dispatcher =
        kernel.pointerCalls().dispatcherFor(kernel, *targets_, function_.origin());
    if (!dispatcher) std::ranges::for_each(targets_->defined, addCase);
    std::ranges::for_each(targets_->undefined, addCase);
    builder_.moveTo(start);
    builder_.dispatch(pointer, std::move(cases), wild);
    builder_.moveTo(wild);
    if (dispatcher) emitDispatcherCall(*dispatcher, pointer, after);
    builder_.trap(ir::TrapKind::BadJump);
    builder_.moveTo(after);
  }

  /// Leaves the builder where the lanes go whose pointers lead nowhere.
  void emitDispatcherCall(u32 dispatcher, ir::Operand pointer, ir::BlockId after) {
    std::vector<ir::Operand> arguments = arguments_, results = results_;
    const bool wide = pointer.cls == ir::RegClass::B64;
    arguments.push_back(wide ? pointer : builder_.extend(ir::Type::U64, ir::Type::U32, pointer));
    results.push_back(builder_.reg(ir::RegClass::Pred));
    charge(arguments.size() + results.size());
    builder_.emit(ir::Op::Call, {.aux = dispatcher}, results, std::move(arguments));
    const ir::BlockId nowhere = builder_.newBlock();
    builder_.branch(results.back(), after, nowhere);
    builder_.moveTo(nowhere);
  }

  void emitCall(const FunctionEntry& callee) {
    charge(1 + arguments_.size() + results_.size());
    if (!callee.body) return emitService(*findService(callee));
    builder_.emit(ir::Op::Call, {.aux = function_.kernel().numberOf(callee)}, results_, arguments_);
  }

  /// Services take and give 64-bit pointers, whatever the caller's are.
  void emitService(const ServiceEntry& entry) {
    const ir::Mods mods{.aux = static_cast<u32>(entry.service)};
    std::vector<ir::Operand> arguments = arguments_;
    for (size_t index = 0; index < arguments.size(); ++index) {
      if ((entry.pointers >> index & 1) != 0)
        arguments[index] = widenGeneric(context_, arguments[index]);
    }
    if (entry.service == ir::Service::Printf && arguments_[0].cls == ir::RegClass::B32) {
      arguments.push_back(ir::imm64(function_.kernel().placement().narrowBase));
    }
    if (entry.service != ir::Service::Malloc || results_.empty() ||
        results_[0].cls != ir::RegClass::B32) {
      return builder_.emit(ir::Op::Service, mods, results_, std::move(arguments));
    }
    const ir::Operand block = builder_.reg(ir::RegClass::B64);
    builder_.emit(ir::Op::Service, mods, {block}, std::move(arguments));
    builder_.assign(results_[0], narrowAddresses(context_).narrowGlobal(builder_, block));
  }

  void charge(u64 count) {
    function_.kernel().chargeTransfers(count, context_.instruction().position);
  }

  Context& context_;
  FunctionState& function_;
  ir::Builder& builder_;
  size_t next_ = 0;
  PointerCalls::Targets* targets_ = nullptr;
  std::vector<ir::Operand> arguments_, results_;
};

void lowerCall(Context& context) {
  context.function().origin().kind = ir::InstructionKind::Call;
  CallLowering(context).run();
}

constexpr Opcode kOpcodes[] = {{"call", lowerCall}};

}  // namespace

std::span<const Opcode> callOpcodes() { return kOpcodes; }

}  // namespace margay::ptx
