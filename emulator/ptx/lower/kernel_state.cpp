#include "emulator/ptx/lower/kernel_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "emulator/base/address_map.h"
#include "emulator/ir/link/link.h"
#include "emulator/ptx/lower/function_state.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::ptx {
namespace {

/// With more registers than this, a multiprocessor could not hold all its threads.
constexpr u32 kMostEstimatedRegisters = 32;
constexpr u32 kFewestEstimatedRegisters = 8;

/// Stands for a function that cannot be lowered, but that only a pointer might lead to. The trap
/// carries the reason as its instruction's text.
LoweredFunction trapping(const FunctionEntry& entry, const CodeError& error) {
  LoweredFunction result;
  ir::Function& code = result.code;
  ir::Builder builder(code);
  code.name = entry.name;
  code.origins.push_back({error.what(), entry.position.line});
  for (const ir::RegClass word : wordsOf(entry.signature.parameters)) {
    code.parameters.push_back(builder.reg(word));
  }
  for (const ir::RegClass word : wordsOf(entry.signature.results)) {
    code.results.push_back(builder.reg(word));
  }
  builder.setOrigin(0);
  builder.trap(ir::TrapKind::Trap);
  return result;
}

void resolveShared(LoweredFunction& function, const std::vector<u32>& addresses) {
  if (function.sharedAddresses.empty()) return;
  std::vector<std::optional<ir::Operand>> values(function.code.registers.size());
  for (const auto& [reg, variable, addend] : function.sharedAddresses) {
    values[reg.id()] = ir::Operand::imm(reg.cls, addresses[variable] + addend);
  }
  for (ir::Origin& origin : function.code.origins) {
    for (ir::NamedVariable& named : origin.variables) {
      if (named.space != ir::Space::Shared) continue;
      if (named.address == KernelState::kDynamicShared) named.size = 0;
      named.address = addresses[named.address];
    }
  }
  for (ir::Block& block : function.code.blocks) {
    for (ir::Inst& inst : block.insts) {
      for (ir::Operand& src : inst.srcs) {
        if (src.isReg) src = values[src.id()].value_or(src);
      }
    }
  }
}

u32 estimateRegisters(const ir::Program& program) {
  const auto named = std::ranges::count_if(
      program.registers, [](const ir::Register& reg) { return !reg.name.empty(); });
  return std::min(kFewestEstimatedRegisters + static_cast<u32>(named) / 4, kMostEstimatedRegisters);
}

}  // namespace

u32 allocate(const Source& source, const Declaration& variable, u32& used, u32 limit) {
  const u32 offset = alignUp(used, variable.alignment);
  if (offset + variable.size > limit) {
    source.fail(variable.position,
                fmt::format("{} takes {} memory past its limit of {} bytes", quoted(variable.name),
                            nameOf(variable.space), limit));
  }
  used = offset + static_cast<u32>(variable.size);
  return offset;
}

KernelState::KernelState(const ModuleIndex& module, const Placement& placement,
                         const FunctionEntry& kernel, const LowerOptions& options)
    : module_(module),
      placement_(placement),
      kernel_(kernel),
      options_(options),
      shared_(kDynamicShared + 1) {}

LoweredKernel KernelState::lower(const GpuFrames& frames) {
  lowerFunctions();
  const std::vector<u32> sharedAddresses = layOutShared();
  std::vector<ir::Function> code;
  for (Callee& function : functions_) {
    resolveShared(function.lowered, sharedAddresses);
    code.push_back(std::move(function.lowered.code));
  }
  ir::LinkOptions options{.reservedLocalBytes = moduleLocalBytes_};
  if (frames) options.gpuFrameBytes = std::bind_front(std::cref(frames), kernel_.name);
  result_.program = ir::link(std::move(code), options);
  result_.program.reconvergesImplicitly = true;
  result_.program.asksForReservedShared = asksForReservedShared_;
  result_.program.files = std::move(files_);
  result_.program.sharedBytes = sharedAddresses[kDynamicShared];
  applyTuning();
  return std::move(result_);
}

std::vector<Constant> KernelState::sharedVariables() {
  lowerFunctions();
  const std::vector<u32> addresses = layOutShared();
  std::vector<Constant> all;
  for (size_t index = kDynamicShared + 1; index < shared_.size(); ++index) {
    all.push_back({std::string(shared_[index].name), addresses[index],
                   static_cast<u32>(shared_[index].size)});
  }
  for (const std::string_view name : dynamicNames_)
    all.push_back({std::string(name), addresses[kDynamicShared]});
  return all;
}

void KernelState::lowerFunctions() {
  numberOf(kernel_);
  for (size_t number = 0; number < functions_.size(); ++number) {
    Callee& function = functions_[number];
    if (function.entry == nullptr) continue;
    try {
      function.lowered = FunctionState(*this, *function.entry).lower();
    } catch (const CodeError& error) {
      if (number == 0 || transfers_ > kMaxTransfers) throw;
      function.error = error;
      function.lowered = trapping(*function.entry, error);
    }
  }
  reportDirectFailures();
}

void KernelState::reportDirectFailures() const {
  std::vector<bool> seen(functions_.size());
  std::vector<u32> reached{0};
  for (size_t next = 0; next < reached.size(); ++next) {
    const Callee& function = functions_[reached[next]];
    if (function.error) throw CodeError(*function.error);
    for (const u32 callee : function.lowered.directCallees) {
      if (!seen[callee]) reached.push_back(callee);
      seen[callee] = true;
    }
  }
}

/// Variables lie in the order of their declarations, whichever is used first.
std::vector<u32> KernelState::layOutShared() {
  std::vector<u32> order(shared_.size() - 1), addresses(shared_.size());
  std::iota(order.begin(), order.end(), kDynamicShared + 1);
  std::ranges::stable_sort(order, {}, [&](u32 variable) { return shared_[variable].name.data(); });
  u32 end = kReservedSharedBytes;
  for (const u32 variable : order) {
    addresses[variable] = allocate(module_.source(), shared_[variable], end,
                                   kReservedSharedBytes + kMaxStaticSharedBytes);
  }
  result_.staticSharedBytes = end - kReservedSharedBytes;
  addresses[kDynamicShared] = alignUp(end, dynamicSharedAlignment_);
  return addresses;
}

void KernelState::applyTuning() {
  const Tuning& tuning = kernel_.tuning;
  if (tuning.blocksAreClusters && !(tuning.requiredThreads && tuning.requiredCluster)) {
    module_.source().fail(kernel_.position,
                          "'.blocksareclusters' needs .reqntid and .reqnctapercluster");
  }
  const u32 registers = estimateRegisters(result_.program);
  result_.registerCount = std::min(registers, tuning.maxRegisters.value_or(registers));
  result_.maxThreads = tuning.maxThreads;
  result_.requiredThreads = tuning.requiredThreads;
  result_.requiredCluster = tuning.requiredCluster;
  result_.maxClusterBlocks = tuning.maxClusterBlocks;
  result_.needsCluster = tuning.explicitCluster;
  result_.blocksAreClusters = tuning.blocksAreClusters;
}

u32 KernelState::numberOf(const FunctionEntry& function) {
  const auto [entry, added] = numbers_.try_emplace(&function, static_cast<u32>(functions_.size()));
  if (added) functions_.push_back({&function});
  return entry->second;
}

u32 KernelState::add(ir::Function code) {
  functions_.push_back({nullptr, {std::move(code)}});
  return static_cast<u32>(functions_.size() - 1);
}

u32 KernelState::fileIndex(u32 number) {
  const std::string* path = module_.findFile(number);
  if (!path) return ir::kNone;
  const auto [entry, added] = fileIndices_.try_emplace(number, static_cast<u32>(files_.size()));
  if (added) files_.push_back(*path);
  return entry->second;
}

const Symbol* KernelState::findVariable(std::string_view name, Position use) {
  const VariableEntry* variable = module_.findVariable(name);
  if (!variable) return nullptr;
  auto known = variables_.find(variable);
  if (known == variables_.end()) {
    known = variables_.emplace(variable, placeVariable(*variable, use)).first;
  }
  return &known->second;
}

Symbol KernelState::placeVariable(const VariableEntry& variable, Position use) {
  const Declaration& declaration = variable.declaration;
  switch (declaration.space) {
    case Space::Shared: return addShared(declaration);
    case Space::Local:
      return {&declaration, Symbol::Home::Fixed,
              allocate(module_.source(), declaration, moduleLocalBytes_, ir::kMaxLocalBytes)};
    case Space::Global:
    case Space::Const:
      return {&declaration, Symbol::Home::Fixed, module_.addressOf(variable, placement_, use)};
    default:
      module_.source().unsupported(
          use, fmt::format("{} is a {} variable outside any function, which is not supported",
                           quoted(variable.name), nameOf(declaration.space)));
  }
}

Symbol KernelState::addParameter(const Declaration& declaration) {
  if (declaration.space != Space::Param || declaration.unsized()) {
    module_.source().fail(declaration.position,
                          "a kernel's parameter must be a .param of known size");
  }
  const u32 offset =
      allocate(module_.source(), declaration, result_.parameterBytes, kMaxKernelParameterBytes);
  result_.parameters.push_back({offset, static_cast<u32>(declaration.size)});
  return {&declaration, Symbol::Home::Fixed, offset};
}

Symbol KernelState::addShared(const Declaration& declaration) {
  if (declaration.external) {
    dynamicSharedAlignment_ = std::max(dynamicSharedAlignment_, declaration.alignment);
    dynamicNames_.push_back(declaration.name);
    return {&declaration, Symbol::Home::Shared, kDynamicShared};
  }
  shared_.push_back(declaration);
  return {&declaration, Symbol::Home::Shared, shared_.size() - 1};
}

void KernelState::chargeTransfers(u64 count, Position at) {
  transfers_ += count;
  if (transfers_ > kMaxTransfers) {
    module_.source().fail(
        at, fmt::format("the kernel has more than {} words of parameters and jump targets",
                        kMaxTransfers));
  }
}

}  // namespace margay::ptx
