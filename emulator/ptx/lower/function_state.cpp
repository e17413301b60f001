// The walk over a function's statements. function_symbols.cpp has the names and their storage.
#include "emulator/ptx/lower/function_state.h"

#include <fmt/core.h>

#include <utility>

#include "emulator/ptx/lower/opcodes.h"
#include "emulator/ptx/parse/limits.h"

namespace margay::ptx {

FunctionState::FunctionState(KernelState& kernel, const FunctionEntry& entry)
    : kernel_(kernel),
      entry_(entry),
      body_(parseBody(entry.body.value())),
      builder_(result_.code) {}

LoweredFunction FunctionState::lower() {
  lowerStatements();
  if (!module().target().debug) fuseMultiplyAdds(result_.code);
  return std::move(result_);
}

void FunctionState::lowerStatements() {
  result_.code.name = entry_.name;
  for (size_t label = 0; label < body_.labels.size(); ++label) {
    labelBlocks_.push_back(builder_.newBlock());
  }
  returnBlock_ = builder_.newBlock();
  enter();
  for (const Statement& statement : body_.statements) {
    std::visit([this](const auto& specific) { lower(specific); }, statement);
  }
  emitReturn();
  leave();
}

void FunctionState::enter() {
  setOrigin(entry_.name, entry_.position);
  openScope();
  for (const Declaration& result : entry_.signature.results) declare(result);
  for (const Declaration& parameter : entry_.signature.parameters) {
    if (entry_.kernel) symbols_[{&parameter, 0}] = kernel_.addParameter(parameter);
    declare(parameter);
    if (entry_.kernel) continue;
    std::vector<ir::Operand> words;
    for (const ir::RegClass cls : wordsOf(parameter)) {
      words.push_back(result_.code.parameters.emplace_back(builder_.reg(cls)));
    }
    writeWords(symbolOf(parameter, 0), words);
  }
}

void FunctionState::leave() {
  builder_.moveTo(returnBlock_);
  for (const Declaration& result : entry_.signature.results) {
    for (const ir::Operand word : readWords(symbolOf(result, 0)))
      result_.code.results.push_back(word);
  }
  builder_.ret();
}

void FunctionState::emitReturn() {
  if (entry_.kernel) return builder_.exit();
  builder_.jump(returnBlock_);
}

void FunctionState::lower(const Instruction& instruction) {
  const Lowering lowering = requireLowering(module(), instruction);
  setOrigin(instruction.text, instruction.position);
  Context context(*this, instruction);
  if (kernel_.options().marks) {
    builder_.emit(
        ir::Op::Mark, {}, {},
        {instruction.guard ? context.read(*instruction.guard, Type::Pred) : ir::immPred(true)});
  }
  if (instruction.guard) {
    Operand guard = *instruction.guard;
    const bool inverted = std::exchange(guard.inverted, false);
    const ir::BlockId taken = builder_.newBlock(), after = builder_.newBlock();
    builder_.branch(context.read(guard, Type::Pred), inverted ? after : taken,
                    inverted ? taken : after);
    builder_.moveTo(taken);
    lowering(context);
    builder_.jump(after);
    builder_.moveTo(after);
  } else {
    lowering(context);
  }
  context.finish();
  if (result_.code.registers.size() > kMaxRegisters) {
    context.fail(fmt::format("the function needs more than {} registers", kMaxRegisters));
  }
}

void FunctionState::lower(const std::vector<Declaration>& declarations) {
  for (const Declaration& declaration : declarations) declare(declaration);
}

void FunctionState::lower(const ScopeStart& scope) {
  openScope();
  for (const u32 index : scope.labels) {
    const Label& label = body_.labels[index];
    if (!labels_.declare(label.name, index)) failDuplicate(label.position, label.name);
  }
}

void FunctionState::openScope() {
  names_.open();
  ranges_.open();
  labels_.open();
}

void FunctionState::lower(const ScopeEnd& /*scope*/) {
  names_.close();
  ranges_.close();
  labels_.close();
}

void FunctionState::lower(const LabelPlace& place) {
  builder_.jump(labelBlocks_[place.label]);
  builder_.moveTo(labelBlocks_[place.label]);
}

void FunctionState::lower(const SourceLine& line) {
  // Line 0 marks code that belongs to no line in particular.
  if (line.place[1] == 0) return;
  file_ = kernel_.fileIndex(line.place[0]);
  line_ = line.place[1];
  if (!kernel_.options().marks) return;
  inlinedAt_.clear();
  if (const std::optional<SourceLine::Place>& call = line.inlinedAt) {
    inlinedAt_ = callsAround_[*call];
    if (inlinedAt_.size() < ir::kMaxInlinedCalls)
      inlinedAt_.insert(inlinedAt_.begin(), {kernel_.fileIndex((*call)[0]), (*call)[1]});
  }
  callsAround_[line.place] = inlinedAt_;
}

void FunctionState::setOrigin(std::string_view text, Position position) {
  std::vector<ir::Origin>& origins = result_.code.origins;
  builder_.setOrigin(static_cast<ir::OriginId>(origins.size()));
  origins.push_back({.text = excerpt(text),
                     .position = position.line,
                     .file = file_,
                     .line = line_,
                     .inlinedAt = inlinedAt_});
}

const Label* FunctionState::findLabel(std::string_view name) const {
  const auto* binding = labels_.find(name);
  return binding ? &body_.labels[binding->value] : nullptr;
}

ir::BlockId FunctionState::blockOf(const Label& label) const {
  return labelBlocks_[static_cast<size_t>(&label - body_.labels.data())];
}

ir::Operand FunctionState::carry() {
  if (!carry_) carry_ = builder_.reg(ir::RegClass::Pred, "CC.CF");
  return *carry_;
}

void FunctionState::failDuplicate(Position at, std::string_view name) const {
  module().source().fail(at, quoted(name) + " is already declared in this scope");
}

}  // namespace margay::ptx
