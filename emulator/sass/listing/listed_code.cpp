#include "emulator/sass/listing/listed_code.h"

#include <fmt/core.h>

#include <cstring>

#include "emulator/ir/function.h"
#include "emulator/sass/resources.h"

namespace margay::sass {
namespace {

using Kind = Control::Kind;

/// That of the EXIT which follows every listing.
constexpr u64 kEndAddress = kFirstAddedAddress - 16;
constexpr u64 kSchedulingWordBytes = 8;
constexpr u64 kWidestAccess = 16;

bool fallsThrough(const Control& control) {
  const bool leaves = control.kind == Kind::Jump || control.kind == Kind::IndirectJump ||
                      control.kind == Kind::Return || control.kind == Kind::Exit ||
                      control.kind == Kind::Pop;
  return control.conditional || !leaves;
}

Callee calleeAt(u64 address) { return {fmt::format("function at {:#x}", address), address}; }

}  // namespace

ListedCode::ListedCode(const ListedFunction& function, std::string file)
    : function_(function), file_(std::move(file)) {
  for (const Instruction& instruction : function.code)
    lines_.emplace(instruction.address, lines_.size());
  findEntries();
}

/// From Volta on, ptxas also leaves loops with a call, for which it sets no return address.
void ListedCode::findEntries() {
  const Family& family = familyOf(function_.architecture);
  std::set<u64> numbers, targets;
  for (const Instruction& instruction : function_.code) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == OperandKind::Integer || instruction.mnemonic == "LEPC")
        numbers.insert(static_cast<u64>(operand.value));
    }
  }
  bool reached = true;
  for (size_t index = 0; index < function_.code.size(); ++index) {
    const Fetched fetched = fetchLine(index);
    const Control control = family.control(fetched);
    const bool returns = !family.returnsThroughRegister() || numbers.contains(fetched.next);
    if (const std::optional<size_t> target = findLine(control.target)) {
      const u64 address = function_.code[*target].address;
      if (control.kind == Kind::Call && returns) called_.insert(address);
      if (control.kind == Kind::Jump || control.kind == Kind::Push) targets.insert(address);
    }
    if (!reached) orphans_.insert(fetched.address());
    reached = fallsThrough(control);
  }
  for (const u64 target : targets) orphans_.erase(target);
}

/// A listing does not give the size of its frames, so they are added up from its code.
u32 ListedCode::stackBytes() const {
  u64 frames = 0, reach = 0;
  for (const Instruction& instruction : function_.code) {
    frames += frameOf(instruction);
    if (instruction.mnemonic != "LDL" && instruction.mnemonic != "STL") continue;
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == OperandKind::Memory && operand.value >= 0)
        reach = std::max(reach, static_cast<u64>(operand.value) + kWidestAccess);
    }
  }
  return static_cast<u32>(
      std::min<u64>(alignUp(std::max(frames, reach), kWidestAccess), ir::kMaxLocalBytes));
}

Callee ListedCode::entry(std::string name) const {
  return {std::move(name), function_.code.front().address, true, stackBytes()};
}

bool ListedCode::covers(u64 address) const { return findLine(address).has_value(); }

std::optional<size_t> ListedCode::findLine(u64 address) const {
  const auto found = lines_.lower_bound(address);
  if (found == lines_.end()) return std::nullopt;
  const bool inGap = found != lines_.begin() || found->first - address == kSchedulingWordBytes;
  const bool leads = found->first == address || (inGap && found->first < kFirstAddedAddress);
  return leads ? std::optional(found->second) : std::nullopt;
}

Fetched ListedCode::fetchLine(size_t index) const {
  const std::vector<ListedInstruction>& code = function_.code;
  return {code[index], 0, index + 1 < code.size() ? code[index + 1].address : kEndAddress};
}

Fetched ListedCode::fetch(u64 address) {
  if (const std::optional<size_t> index = findLine(address)) return fetchLine(*index);
  return {{.address = kEndAddress, .mnemonic = "EXIT"}, 0, kEndAddress};
}

std::optional<Callee> ListedCode::findFunction(u64 address) const {
  const std::optional<size_t> index = findLine(address);
  if (!index || !called_.contains(function_.code[*index].address)) return std::nullopt;
  return calleeAt(address);
}

std::vector<Callee> ListedCode::pointerTargets(const Fetched& /*call*/, bool /*absolute*/) const {
  std::vector<Callee> targets;
  std::transform(orphans_.begin(), orphans_.end(), std::back_inserter(targets), calleeAt);
  return targets;
}

std::vector<u64> ListedCode::jumpTargets(const Fetched& jump) const {
  const std::vector<u64>& annotated = function_.code[lines_.at(jump.address())].targets;
  if (!annotated.empty() || !function_.banks.empty()) return annotated;
  return {orphans_.begin(), orphans_.end()};
}

bool ListedCode::holdsTarget(const Fetched& /*jump*/, u64 address) const {
  return address % kSchedulingWordBytes == 0 && covers(address);
}

std::optional<std::vector<std::byte>> ListedCode::readBank(u32 bank) const {
  const auto found = function_.banks.find(bank);
  return found != function_.banks.end() ? std::optional(bankBytes(found->second)) : std::nullopt;
}

void ListedCode::findSource(const Fetched& fetched, ir::Origin& origin) const {
  const auto found = lines_.find(fetched.address());
  if (found == lines_.end()) return;
  origin.file = 0;
  origin.line = function_.code[found->second].line;
}

std::vector<std::byte> bankBytes(const std::map<u32, u32>& words) {
  std::vector<std::byte> bytes(words.empty() ? 0 : words.rbegin()->first + sizeof(u32));
  for (const auto& [offset, word] : words) std::memcpy(&bytes[offset], &word, sizeof word);
  return bytes;
}

}  // namespace margay::sass
