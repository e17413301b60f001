#include "tests/emulator/sass/lower/snippet.h"

#include <sstream>

#include "emulator/ir/passes/passes.h"
#include "emulator/sass/listing/instruction_text.h"
#include "emulator/sass/lower/volta/lower.h"

namespace margay::test {
namespace {

constexpr u32 kSharedBytes = 4096, kLocalBytes = 64;

constexpr std::string_view kPrologue = R"(
    S2R R22, SR_TID.X; S2R R23, SR_CTAID.X; S2R R24, SR_NTID; IMAD R22, R23, R24, R22;
    LDC.64 R20, c[0x0][0x0]; IMAD.WIDE.U32 R20, R22, 0x50, R20;
    LDG.E.128 R0, [R20]; LDG.E.128 R4, [R20+0x10]; LDG.E.128 R8, [R20+0x20];
    LDG.E.128 R12, [R20+0x30]; LDG.E R16, [R20+0x40]; R2P PR, R16, 0x7f;)";
constexpr std::string_view kEpilogue = R"(;
    P2R R16, PR, RZ, 0x7f; STG.E.128 [R20], R0; STG.E.128 [R20+0x10], R4;
    STG.E.128 [R20+0x20], R8; STG.E.128 [R20+0x30], R12; STG.E [R20+0x40], R16)";

struct PlainBanks final : sass::BankReader {
  ir::Operand read(ir::Builder& builder, u32 bank, std::optional<ir::Operand> index, s64 offset,
                   ir::Type type) override {
    return builder.value(ir::Op::Load, {.type = type, .space = ir::Space::Const, .aux = bank},
                         {index.value_or(ir::imm32(0)), ir::imm32(static_cast<u32>(offset))});
  }
};

}  // namespace

ir::Kernel lowerSnippet(std::string_view text, u32 architecture) {
  ir::Program program;
  program.sharedBytes = kSharedBytes;
  program.localBytes = kLocalBytes;
  program.functions = {"snippet"};
  ir::Builder builder(program);
  PlainBanks banks;
  sass::KernelState kernel(builder, architecture, banks, kSharedBytes);
  kernel.groups().start();
  ir::BlockId header = ir::kNone;
  std::istringstream lines(std::string(kPrologue).append(text).append(kEpilogue));
  for (std::string line; std::getline(lines >> std::ws, line, ';');) {
    builder.setOrigin(static_cast<ir::OriginId>(program.origins.size()));
    program.origins.push_back({line});
    if (line == "loop" || line == "while") {
      const ir::BlockId next = builder.newBlock();
      if (line == "loop") builder.jump(header = next);
      if (line == "while") builder.branch(kernel.condition({.number = 0}), header, next);
      builder.moveTo(next);
      kernel.startBlock();
    } else {
      sass::lowerInstruction(kernel, sass::parseInstruction(line, architecture));
    }
  }
  return ir::prepare(std::move(program));
}

std::vector<Registers> runSnippet(TestDevice& device, Engine engine, const ir::Kernel& kernel,
                                  const std::vector<Registers>& threads, u64 argument, u32 blocks) {
  const DevicePtr buffer = device.upload(threads);
  const Dim3 block{static_cast<u32>(threads.size()) / blocks};
  device.launch(engine, kernel, {.grid = {blocks}, .block = block, .cluster = {blocks}},
                {buffer, argument});
  return device.download<Registers>(buffer, threads.size());
}

}  // namespace margay::test
