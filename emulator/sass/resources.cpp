#include "emulator/sass/resources.h"

#include <fmt/core.h>

#include "emulator/sass/translate/families.h"

namespace margay::sass {

u32 frameOf(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  const auto isPointer = [](const Operand& operand) {
    return operand.kind == OperandKind::Register && operand.number == kStackPointer;
  };
  if (operands.size() < 3 || !isPointer(operands[0])) return 0;
  if (instruction.mnemonic.starts_with("LOP")) return 0;  // It aligns the pointer.
  // From sm_100, an addition names its carries before its sources.
  const auto source = std::find_if(operands.begin() + 1, operands.end() - 1, isPointer);
  if (source == operands.end() - 1 || source[1].kind != OperandKind::Integer) return 0;
  const s64 step = static_cast<s32>(source[1].value);
  return static_cast<u32>(std::max<s64>(instruction.mnemonic == "ISUB" ? step : -step, 0));
}

Resources::Resources(std::string cubin)
    : bytes_(std::move(cubin)), cubin_(cubin::read(std::as_bytes(std::span(bytes_)))) {
  for (const auto& [entry, function] : cubin_.functions)
    functions_.emplace(function.name, &function);
}

const cubin::Function* Resources::find(std::string_view name) const {
  const auto found = functions_.find(name);
  return found != functions_.end() ? found->second : nullptr;
}

const cubin::Function* Resources::findKernel(std::string_view name) const {
  const cubin::Function* function = find(name);
  return function != nullptr && function->kernel ? function : nullptr;
}

std::optional<u32> Resources::frameBytes(std::string_view kernel, std::string_view function) const {
  if (const cubin::Function* own = find(function))
    return own->kernel ? own->stackBytes : own->frameBytes;
  // A function that is copied into a kernel's section is listed with that kernel's frame.
  const cubin::Function* copy = find(fmt::format("${}${}", kernel, function));
  return copy != nullptr ? decodeFrame(*copy) : std::nullopt;
}

std::optional<u32> Resources::decodeFrame(const cubin::Function& function) const try {
  const auto [section, start] = function.entry;
  std::span<const std::byte> code = cubin_.section(section).data;
  const auto next = cubin_.functions.upper_bound(function.entry);
  if (next != cubin_.functions.end() && next->first.section == section)
    code = code.first(next->first.offset);
  const Family& family = familyOf(cubin_.architecture);
  for (u64 offset = start; offset < code.size();) {
    const std::optional<Fetched> fetched = family.decode(cubin_.architecture, code, 0, offset);
    if (!fetched) break;
    if (const u32 bytes = frameOf(fetched->instruction)) return bytes;
    offset = fetched->next;
  }
  return 0;
} catch (const CodeError&) {
  return std::nullopt;  // The PTX may run where its machine code cannot be decoded.
}

}  // namespace margay::sass
