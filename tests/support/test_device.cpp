#include "tests/support/test_device.h"

#include <algorithm>

#include "emulator/interp/interpreter.h"
#include "emulator/ir/passes/passes.h"
#include "emulator/ptx/load.h"
#include "jit/stored_code.h"

namespace margay::test {
namespace {

/// Allocation n starts at `(n + 1) << kShift`.
constexpr u32 kShift = 32;

std::unique_ptr<machine::Executable> compiled(const ir::Kernel& kernel,
                                              const machine::Launch& launch, bool specialised) {
  jit::Assumptions assumptions{launch.block, launch.explicitCluster};
  // The runtime runs only code that has been stored.
  const auto compile = [&] {
    return jit::restore(jit::store(jit::compile(kernel, assumptions, {.verifies = true}), kernel),
                        kernel);
  };
  jit::Compiled general = compile();
  if (!specialised) return std::move(general.executable);
  for (const jit::LaunchWord word : general.report.shapingWords)
    assumptions.known[word] = jit::valueOf(word, launch);
  return compile().executable;
}

}  // namespace

std::vector<Engine> engines() {
  if (!jit::available()) return {Engine::Interpreter};
  return {Engine::Interpreter, Engine::Jit, Engine::Specialised};
}

const char* nameOf(Engine engine) {
  return std::array{"interp", "jit", "specialised"}[static_cast<size_t>(engine)];
}

DevicePtr TestDevice::allocate(size_t bytes) {
  allocations_.emplace_back(bytes);
  return u64{allocations_.size()} << kShift;
}

std::byte* TestDevice::host(DevicePtr address) {
  return allocations_.at((address >> kShift) - 1).data() + (address & lowBits(kShift));
}

std::optional<machine::Region> TestDevice::findRegion(DevicePtr address) {
  const u64 index = (address >> kShift) - 1, offset = address & lowBits(kShift);
  if (index >= allocations_.size() || offset >= allocations_[index].size()) return std::nullopt;
  return machine::Region{address - offset, allocations_[index].size(), allocations_[index].data()};
}

u64 TestDevice::call(ir::Service /*service*/, std::span<const u64> /*arguments*/,
                     machine::Caller& /*caller*/) {
  throw std::logic_error("a service that the test device lacks");
}

Placement TestDevice::place(const Module& module) {
  Placement placement;
  for (const Variable& variable : module.variables())
    placement.variables.push_back(allocate(variable.size));
  placement.constants = allocate(module.constantBytes());
  for (size_t i = 0; i < placement.variables.size(); ++i) {
    module.initialiseVariable(i, placement,
                              {host(placement.variables[i]), module.variables()[i].size});
  }
  module.initialiseConstants(placement, {host(placement.constants), module.constantBytes()});
  return placement;
}

void TestDevice::launch(Engine engine, const Module& module, const Placement& placement,
                        std::string_view kernel, const Shape& shape,
                        const std::vector<u64>& arguments) {
  LoweredKernel lowered = module.lower(kernel, placement);
  std::vector<u64> bank(lowered.parameterBytes / 8 + 1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = lowered.parameters.at(i);
    std::memcpy(reinterpret_cast<std::byte*>(bank.data()) + parameter.offset, &arguments[i],
                std::min(parameter.size, 8U));
  }
  launch(engine, ir::prepare(std::move(lowered.program)), shape, bank,
         {host(placement.constants), module.constantBytes()}, lowered.banks);
}

void TestDevice::launch(Engine engine, const std::string& ptx, const Shape& shape,
                        const std::vector<u64>& arguments) {
  const std::unique_ptr<Module> module = ptx::load(ptx, "test.ptx");
  launch(engine, *module, place(*module), module->kernels().at(0), shape, arguments);
}

void TestDevice::launch(Engine engine, const ir::Kernel& kernel, const Shape& shape,
                        const std::vector<u64>& arguments, std::span<const std::byte> constants,
                        const Banks& banks) {
  machine::Launch launch{.grid = shape.grid,
                         .block = shape.block,
                         .cluster = shape.cluster,
                         .explicitCluster = shape.cluster.volume() > 1,
                         .dynamicSharedBytes = shape.dynamicSharedBytes,
                         .environment = this,
                         .observer = observer};
  launch.banks[ir::kParamBank] = std::as_bytes(std::span(arguments));
  launch.banks[ir::kUserBank] = constants;
  for (const auto& [bank, bytes] : banks) launch.banks[bank] = bytes;
  const auto dead =
      observer != nullptr ? interp::DeadRegisters::Kept : interp::DeadRegisters::Reused;
  const auto executable = engine == Engine::Interpreter
                              ? interp::decode(kernel, dead)
                              : compiled(kernel, launch, engine == Engine::Specialised);
  const std::unique_ptr<machine::Runner> runner = executable->makeRunner();
  runner->bind(launch, *this, 0);
  runner->run(0, launch.clusterCount());
  runner->unbind();
}

}  // namespace margay::test
