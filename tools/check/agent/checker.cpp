#include "tools/check/agent/checker.h"

#include <cstdlib>

#include "emulator/base/numbers.h"
#include "emulator/interp/interpreter.h"
#include "runtime/grid/grid.h"
#include "tools/check/agent/kernel_checks.h"

namespace margay::tools::check {
namespace {

u64 numberIn(const char* variable) {
  const char* text = std::getenv(variable);
  const std::optional<u64> number = toUnsigned(text != nullptr ? text : "");
  if (!number) throw std::runtime_error(std::string(variable) + " is not as margay check set it");
  return *number;
}

}  // namespace

/// Access records name its instructions, so it lasts as long as the process.
struct Checker::Instrumented final : runtime::Plugin {
  Instrumented(runtime::LoadedKernel& loaded, u32 chosen)
      : tools(chosen), kernel(std::move(loaded.marked), loaded.module, tools) {
    code.emplace(interp::decode(kernel.ir(), interp::DeadRegisters::Reused, this));
  }

  machine::Handler handlerFor(const machine::Step& step) override {
    if (step.inst->site == 0) return step.handler;
    Site& site = kernel.sites[step.inst->site];
    site.handler = step.handler;
    return KernelChecks::handlerAt(site, tools);
  }

  const u32 tools;
  CheckedKernel kernel;
  std::optional<runtime::KernelCode> code;
};

Checker::Checker(const std::string& folder)
    : tools_(static_cast<u32>(numberIn(kToolsVariable))), state_(folder, tools_) {
  limitShadow(numberIn(kShadowVariable));
}

void Checker::kernelLoaded(runtime::LoadedKernel& loaded) {
  const std::vector<Variable>& variables = loaded.module.variables();
  for (size_t index = 0; index < variables.size(); ++index)
    state_.allocations.nameVariable(loaded.placement.variables[index], variables[index].name);
  const auto instrumented = std::make_shared<Instrumented>(loaded, tools_);
  kernels_.add(loaded.kernel, instrumented);
  const std::lock_guard lock(mutex_);
  everLoaded_.push_back(instrumented);
}

auto Checker::gridStarts(const runtime::Device& /*device*/, runtime::GridPlan& plan)
    -> RunnerPlugins {
  Instrumented& instrumented = *kernels_.of(*plan.kernel);
  const CheckedKernel& kernel = instrumented.kernel;
  const machine::Launch& launch = plan.launch;
  plan.code = &instrumented.code.value();
  const std::shared_ptr<void> flushAtEnd(nullptr, [this](void*) { state_.log.flush(); });
  return
      [this, &kernel, &launch, flushAtEnd,
       started = state_.workLog.start({Work::Kind::Kernel, &kernel, launch.grid, launch.block})] {
        return std::make_shared<KernelChecks>(state_, kernel, started, launch);
      };
}

void Checker::programEnds() {
  findLeaks();
  state_.log.flush();
}

}  // namespace margay::tools::check
