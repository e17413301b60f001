#include "emulator/ptx/lower/opcodes.h"

#include <algorithm>
#include <unordered_map>

#include "emulator/ptx/parse/requirements.h"

namespace margay::ptx {
namespace {

using Table = std::unordered_map<std::string_view, Lowering>;

/// Valid PTX, which fails the kernel that uses it unless some family lowers it.
constexpr std::string_view kOtherOpcodes[] = {"fabric", "spcompress", "spdecompress"};

Table makeTable() {
  Table table;
  for (const std::span<const Opcode> family :
       {arithmeticOpcodes(), atomicOpcodes(), barrierOpcodes(), cacheHintOpcodes(), callOpcodes(),
        clusterLaunchOpcodes(), controlOpcodes(), copyOpcodes(), mbarrierOpcodes(), memoryOpcodes(),
        mmaOpcodes(), moveOpcodes(), multimemOpcodes(), tensorMapOpcodes(), textureOpcodes(),
        tmemOpcodes(), warpOpcodes(), warpgroupOpcodes(), wmmaOpcodes()}) {
    for (const Opcode& opcode : family) table.emplace(opcode.name, opcode.lower);
  }
  for (const std::string_view name : kOtherOpcodes) {
    table.emplace(name, [](Context& context) { context.unsupported(); });
  }
  return table;
}

const Table& opcodeTable() {
  // Never destroyed: a kernel may be lowered while the program exits.
  static const Table& table = *new Table(makeTable());
  return table;
}

}  // namespace

Lowering findLowering(std::string_view opcode) {
  const auto found = opcodeTable().find(opcode);
  return found == opcodeTable().end() ? nullptr : found->second;
}

std::vector<std::string_view> opcodeNames() {
  std::vector<std::string_view> names;
  for (const auto& entry : opcodeTable()) names.push_back(entry.first);
  std::ranges::sort(names);
  return names;
}

Lowering requireLowering(const ModuleIndex& module, const Instruction& instruction) {
  const Lowering lowering = findLowering(instruction.opcode);
  if (!lowering)
    module.source().fail(instruction.position, "unknown instruction " + quoted(instruction.opcode));
  checkInstruction(module.source(), module.target(), instruction);
  return lowering;
}

}  // namespace margay::ptx
