#include "runtime/stepping/marked_kernel.h"

#include "emulator/interp/interpreter.h"
#include "emulator/ir/passes/passes.h"

namespace margay::runtime {

MarkedKernel::MarkedKernel(LoadedKernel& loaded)
    : ir(ir::prepare(std::move(loaded.marked.program), ir::Annotations::Keep)),
      format(loaded.kernel.format()),
      siteOf(originCount(), ir::kNone),
      guards_(originCount()) {
  for (const ir::Block& block : ir.blocks) {
    for (const ir::Inst& inst : block.insts) {
      if (inst.op != ir::Op::Mark) continue;
      siteOf[inst.origin] = 0;
      guards_[inst.origin] = inst.srcs[0];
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

LaneMask MarkedKernel::enabledLanes(ir::OriginId origin, LaneMask lanes,
                                    const machine::Registers& registers) const {
  const ir::Operand& guard = guards_[origin];
  if (!guard.isReg) return guard.bits != 0 ? lanes : 0;
  LaneMask enabled = 0;
  for (const u32 lane : machine::Lanes(lanes))
    enabled |= LaneMask{registers.read(guard.id(), lane) != 0} << lane;
  return enabled;
}

void MarkedKernel::decode(ir::Op op, machine::Handler handler) {
  struct Binder final : machine::Observer {
    Binder(ir::Op which, machine::Handler with) : replaced(which), own(with) {}
    machine::Handler handlerFor(const machine::Step& step) override {
      return step.inst->op == replaced && own != nullptr ? own : step.handler;
    }
    ir::Op replaced;
    machine::Handler own;
  } binder(op, handler);
  code.emplace(interp::decode(ir, interp::DeadRegisters::Kept, &binder));
}

}  // namespace margay::runtime
