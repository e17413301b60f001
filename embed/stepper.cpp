// Steps a launch on the caller's thread, in the order that the debugger would.
#include <fmt/core.h>

#include "embed/state.h"
#include "runtime/grid/grid_faults.h"
#include "runtime/stepping/cluster_ring.h"
#include "runtime/stepping/marked_kernel.h"

namespace margay::api {
namespace {

using runtime::ClusterRing;
using runtime::Status;

runtime::LoadedKernel withMarks(const Kernel::State& source) {
  const margay::Module& module = source.binary->module();
  const Placement& placement = source.kernel->owner().placement();
  return {*source.kernel, *source.binary, module, placement,
          module.lower(source.kernel->name(), placement, {.marks = true})};
}

}  // namespace

struct Stepper::State final : runtime::Plugin, machine::Parking {
  /// What the interpreter said last. It holds while the cluster is paused.
  struct Stop {
    const machine::Warp* warp;
    LaneMask lanes;
    ir::OriginId origin;
    const machine::Registers* registers;
  };

  State(std::shared_ptr<Kernel::State> kernel, std::vector<Argument> given,
        runtime::KernelWork work)
      : source(std::move(kernel)),
        arguments(std::move(given)),
        plan(runtime::planGrid(source->device(), std::move(work), 0)),
        lowered(withMarks(*source)),
        marked(lowered) {
    marked.decode();
    plan.launch.observer = this;
    plan.launch.watchdog = nullptr;
    for (const auto& [bank, bytes] : lowered.marked.banks) plan.launch.banks[bank] = bytes;
    ring.emplace(runtime::SteppedGrid{plan.launch, *this, plan.residentClusters},
                 marked.code.value(), 0);
  }

  void instruction(const machine::Warp& warp, LaneMask lanes, ir::OriginId origin,
                   machine::Registers& registers) override {
    if (finishing) return;
    stop = Stop{&warp, lanes, origin, &registers};
    ring->pause();
  }

  void park(bool /*polling*/) override {}
  /// Between steps the caller may write to memory, but not while the launch finishes.
  void spin(const machine::Waiter& waiter) override {
    if (finishing) throw machine::Fault(machine::Cause::Deadlock, {waiter});
  }

  void advance() {
    guarded("step " + plan.kernel->displayName(), [&] {
      runtime::Device& device = source->device();
      stop.reset();
      try {
        while (!stop && ring->run() != ClusterRing::Event::Ended) continue;
      } catch (const machine::Fault& fault) {
        device.stickyError().raise(runtime::statusOf(fault.kind()));
        device.stickyError().notice();
        device.services().output().flush();
        throw;
      }
      device.services().output().flush();
      device.check();
    });
  }

  const Stop& stopped() const {
    if (!stop) fail(Status::IllegalState, plan.kernel->displayName() + " has ended");
    return *stop;
  }

  /// In PTX, each inlined copy of a function has registers of its own, under the same names.
  std::optional<ir::RegId> findRegister(const std::string& name) const {
    const ir::Kernel& code = marked.ir;
    const ir::Origin& here = code.origins[stopped().origin];
    const auto inScope = [&](ir::OriginId id) {
      return id < code.origins.size() &&
             (marked.format.isa == Isa::Sass || (code.origins[id].function == here.function &&
                                                 code.origins[id].caller == here.caller));
    };
    const auto named = [&](const ir::Operand& operand) {
      return operand.isReg && code.registers[operand.id()].name == name;
    };
    for (const ir::Block& block : code.blocks) {
      for (const ir::Inst& inst : block.insts) {
        const auto found = std::ranges::find_if(inst.dsts, named);
        if (found != inst.dsts.end() && inScope(inst.origin)) return found->id();
      }
    }
    return std::nullopt;
  }

  const std::shared_ptr<Kernel::State> source;
  const std::vector<Argument> arguments;  ///< Their memory lasts as long as the launch.
  runtime::GridPlan plan;
  runtime::LoadedKernel lowered;
  runtime::MarkedKernel marked;
  std::optional<Stop> stop;
  bool finishing = false;
  std::optional<ClusterRing> ring;
};

Stepper Kernel::start(const Shape& shape, const std::vector<Argument>& arguments) const {
  const std::string& name = state_->kernel->displayName();
  if (state_->kernel->callsDeviceRuntime())
    fail(Status::NotSupported,
         "stepping " + name + ", which calls the device runtime, is not supported");
  return guarded("start " + name, [&] {
    const auto launch = std::make_shared<Stepper::State>(
        state_, arguments, state_->work(shape, pointersTo(arguments)));
    launch->advance();
    return Stepper(launch);
  });
}

bool Stepper::done() const { return !state_->stop; }

bool Stepper::step() {
  if (!done()) state_->advance();
  return !done();
}

void Stepper::finish() {
  state_->finishing = true;
  step();
}

Position Stepper::position() const {
  const State::Stop& stop = state_->stopped();
  const ir::Kernel& code = state_->marked.ir;
  const ir::Origin& origin = code.origins[stop.origin];
  const margay::Dim3 block = stop.warp->block->id;
  const bool placed = origin.file < code.files.size();
  return {{block.x, block.y, block.z},
          stop.warp->index,
          stop.lanes,
          origin.text,
          origin.position,
          placed ? code.files[origin.file] : "",
          placed ? origin.line : 0};
}

std::uint64_t Stepper::reg(const std::string& name, std::uint32_t lane) const {
  const State::Stop& stop = state_->stopped();
  if (lane >= kWarpSize || !machine::hasLane(stop.warp->threads, lane))
    fail(Status::InvalidValue, fmt::format("warp {} has no lane {}", stop.warp->index, lane));
  const std::optional<ir::RegId> reg = name.empty() ? std::nullopt : state_->findRegister(name);
  if (!reg) fail(Status::InvalidValue, fmt::format("the code here writes no register '{}'", name));
  const u64 bits = stop.registers->read(*reg, lane);
  return state_->marked.ir.registers[*reg].cls == ir::RegClass::Pred ? u64{bits != 0} : bits;
}

void Stepper::readShared(void* into, size_t bytes, size_t address) const {
  const machine::Block& block = *state_->stopped().warp->block;
  const size_t size = block.cluster->sharedBytes;
  if (address > size || bytes > size - address) {
    fail(Status::InvalidValue, fmt::format("{} bytes at {} do not fit in shared memory of {} bytes",
                                           bytes, address, size));
  }
  std::copy_n(block.shared + address, bytes, static_cast<std::byte*>(into));
}

}  // namespace margay::api
