// The interpreter announces each change of origin. A mark has an origin that nothing else has: that
// of its instruction, plus the number of origins.
#include "runtime/stepping/marked_kernel.h"

#include "emulator/interp/interpreter.h"
#include "emulator/ir/marks.h"
#include "emulator/ir/passes/passes.h"

namespace margay::runtime {

MarkedKernel::MarkedKernel(LoadedKernel& loaded) : format(loaded.kernel.format()) {
  ir::Program& program = loaded.marked.program;
  pc = ir::Builder(program).reg(ir::RegClass::B32, std::string(kPcName));
  for (ir::Block& block : program.blocks) {
    for (ir::Inst& inst : block.insts) {
      if (!ir::isMark(inst)) continue;
      inst.dsts = {pc};
      inst.srcs = {ir::imm32(inst.origin)};
    }
  }
  ir = ir::prepare(std::move(program));
  siteOf.assign(originCount(), ir::kNone);
  for (ir::Block& block : ir.blocks) {
    for (ir::Inst& inst : block.insts) {
      if (!ir::isMark(inst)) continue;
      siteOf[inst.origin] = 0;
      inst.origin += originCount();
    }
  }
  findSites();
}

void MarkedKernel::findSites() {
  // A function, a position, and in PTX how many instructions come before it on its line.
  std::map<std::array<u32, 3>, std::vector<ir::OriginId>> copies;
  u32 column = 0;
  for (ir::OriginId id = 0; id < originCount(); ++id) {
    const ir::Origin& origin = ir.origins[id];
    const bool sameLine =
        format.isa == Isa::Ptx && id != 0 && ir.origins[id - 1].position == origin.position;
    column = sameLine ? column + 1 : 0;
    if (siteOf[id] != ir::kNone) copies[{origin.function, origin.position, column}].push_back(id);
  }
  for (const auto& [place, origins] : copies) {
    for (const ir::OriginId id : origins) siteOf[id] = static_cast<u32>(sites.size());
    sites.push_back(origins.front());
  }
}

ir::OriginId MarkedKernel::firstFrom(ir::BlockId block) const {
  for (size_t hops = 0; hops < ir.blocks.size(); ++hops) {
    for (const ir::Inst& inst : ir.blocks[block].insts) {
      if (started(inst) != ir::kNone) return started(inst);
    }
    if (ir.blocks[block].end.kind != ir::Terminator::Kind::Jump) break;
    block = ir.blocks[block].end.targets[0];
  }
  return ir::kNone;
}

void MarkedKernel::decode() {
  // Code that counts as interpreted would be replaced by the JIT's.
  code.emplace(interp::decode(ir, interp::DeadRegisters::Kept), false);
}

}  // namespace margay::runtime
