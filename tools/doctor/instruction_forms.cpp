#include "tools/doctor/instruction_forms.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <set>

#include "emulator/binary/cubin.h"
#include "emulator/sass/decode/volta/decoder.h"

namespace margay::tools::doctor {
namespace {

namespace volta = sass::volta;

constexpr u64 kUnknownForm = 0;

u64 formOf(u32 architecture, const sass::Instruction& instruction) {
  size_t hash = architecture;
  const auto add = [&](const auto&... parts) { (boost::hash_combine(hash, parts), ...); };
  add(instruction.mnemonic);
  for (const std::string_view modifier : instruction.modifiers) add(modifier);
  for (const sass::Operand& operand : instruction.operands) {
    add(operand.kind, operand.negated, operand.absolute, operand.inverted, operand.name,
        operand.uniform.has_value(), operand.descriptor.has_value());
    for (const std::string_view suffix : operand.suffixes) add(suffix);
  }
  return hash;
}

}  // namespace

u64 FormReader::formAt(u32 architecture, const std::byte* bytes) {
  // The guard, the first two registers and the scheduling bits.
  constexpr u64 kLowIgnored = 0xfffff000, kHighIgnored = ~u64{0} << 41;
  const sass::Word word = volta::readWord(bytes);
  const u64 low = word.low & ~kLowIgnored, high = word.high & ~kHighIgnored;
  constexpr u64 kMixer = 0x9e3779b97f4a7c15;
  Decoded& slot = recent_[((low * kMixer ^ high) * kMixer >> 32) % recent_.size()];
  if (slot.low != low || slot.high != high || slot.architecture != architecture) {
    const std::optional<sass::Instruction> decoded = volta::tryDecode(architecture, 0, word);
    slot = {low, high, decoded ? formOf(architecture, *decoded) : kUnknownForm, architecture};
  }
  return slot.form;
}

std::map<std::string, Forms> FormReader::read(std::string_view cubin) {
  const cubin::Cubin file = cubin::read(std::as_bytes(std::span(cubin)));
  std::map<std::string, Forms> kernels;
  if (!volta::supports(file.architecture) || !file.linked) return kernels;
  // A function that has a section of its own may be called by any kernel.
  std::set<u32> shared;
  for (const auto& [section, text] : file.texts) shared.insert(section);
  for (const auto& [entry, function] : file.functions) {
    if (function.kernel) shared.erase(entry.section);
  }
  const auto addForms = [&](u32 section, std::unordered_set<u64>& forms) {
    const std::span<const std::byte> code = file.section(section).data;
    for (size_t at = 0; at + volta::kInstructionBytes <= code.size();
         at += volta::kInstructionBytes)
      forms.insert(formAt(file.architecture, &code[at]));
  };
  std::unordered_set<u64> common;
  for (const u32 section : shared) addForms(section, common);
  for (const auto& [entry, function] : file.functions) {
    if (!function.kernel) continue;
    std::unordered_set<u64> forms;
    addForms(entry.section, forms);
    forms.insert(common.begin(), common.end());
    if (!forms.contains(kUnknownForm))
      kernels[std::string(function.name)] = {forms.begin(), forms.end()};
  }
  return kernels;
}

bool KnownForms::hasAll(const Forms& forms) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(forms, [&](u64 form) { return forms_.contains(form); });
}

void KnownForms::add(const Forms& forms) {
  const std::lock_guard lock(mutex_);
  forms_.insert(forms.begin(), forms.end());
}

}  // namespace margay::tools::doctor
