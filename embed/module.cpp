// Loading code, and launching its kernels.
#include <fmt/format.h>

#include "embed/state.h"
#include "emulator/base/symbol_name.h"
#include "emulator/binary/cubin.h"
#include "emulator/binary/host_file.h"
#include "emulator/binary/input_file.h"

namespace margay::api {
namespace {

using runtime::Status;
using Bytes = std::span<const std::byte>;

constexpr size_t kMostNamesShown = 20;

std::vector<Bytes> imagesIn(Bytes file) {
  const bool isHostFile = isArchive(file) || (elf::hasMagic(file) && !cubin::isCubin(file));
  return isHostFile ? findFatbins(file).own : std::vector{file};
}

std::string listed(const std::vector<std::string>& kernels) {
  std::string text;
  for (size_t index = 0; index < std::min(kernels.size(), kMostNamesShown); ++index)
    text += "\n  " + demangle(kernels[index]);
  return kernels.size() > kMostNamesShown ? text + "\n  ..." : text;
}

margay::Dim3 inner(Dim3 size) { return {size.x, size.y, size.z}; }

}  // namespace

Module Device::loadFile(const std::string& path) const {
  return load(
      guarded("load a file", [&] { return readCodeFile(path, runtime::Binary::kMaxBytes); }), path);
}

Module Device::load(std::string contents, const std::string& name) const {
  return guarded("load " + name, [&] {
    const auto module =
        std::make_shared<Module::State>(Module::State{state_, name, std::move(contents)});
    const runtime::Options& options = state_->system.options();
    for (const Bytes image : imagesIn(std::as_bytes(std::span(module->contents)))) {
      const auto binary =
          std::make_shared<runtime::Binary>(image, name, runtime::LoadOptions::of(options));
      module->parts.push_back({binary, state_->device().load(binary)});
      // From here on the handles alone keep it.
      state_->device().unload(*binary);
    }
    if (module->parts.empty()) fail(Status::NoKernelImageForDevice, name + " has no device code");
    return Module(module);
  });
}

std::vector<std::string> Module::kernels() const {
  // Each file that uses a template has a copy of it.
  std::set<std::string> names;
  for (const State::Part& part : state_->parts) {
    const std::vector<std::string>& own = part.binary->module().kernels();
    names.insert(own.begin(), own.end());
  }
  return {names.begin(), names.end()};
}

Kernel Module::kernel(const std::string& name) const {
  const std::vector<std::string> all = kernels();
  const std::vector<std::string> fitting = kernelsNamed(name, all);
  if (fitting.size() != 1) {
    fail(Status::SymbolNotFound,
         fmt::format("{} has {} kernels named '{}'. Ask for one of:{}", state_->name,
                     fitting.size(), name, listed(fitting.empty() ? all : fitting)));
  }
  const State::Part& part = *std::ranges::find_if(
      state_->parts, [&](const State::Part& each) { return each.loaded->hasKernel(fitting[0]); });
  return guarded("load the kernel " + name, [&] {
    return Kernel(std::make_shared<Kernel::State>(
        Kernel::State{state_, part.binary, part.loaded->kernel(fitting[0])}));
  });
}

Memory Module::findVariable(const std::string& name) const {
  for (const State::Part& part : state_->parts) {
    if (const std::optional<runtime::Symbol> symbol = part.loaded->findSymbol(name)) {
      return Memory(std::make_shared<Memory::State>(
          Memory::State{state_->owner, symbol->address, symbol->size, state_}));
    }
  }
  fail(Status::SymbolNotFound, fmt::format("{} has no variable '{}'", state_->name, name));
}

std::vector<const void*> Kernel::pointersTo(const std::vector<Argument>& arguments) const {
  const std::string& name = state_->kernel->displayName();
  const std::vector<Parameter>& parameters = state_->kernel->traits().parameters;
  if (arguments.size() != parameters.size()) {
    fail(Status::InvalidValue, fmt::format("{} takes {} argument(s), and {} were given", name,
                                           parameters.size(), arguments.size()));
  }
  std::vector<const void*> pointers;
  for (const Argument& argument : arguments) {
    const size_t index = pointers.size();
    if (argument.bytes_.size() != parameters[index].size) {
      fail(Status::InvalidValue,
           fmt::format("parameter {} of {} has {} bytes, and its argument {}", index, name,
                       parameters[index].size, argument.bytes_.size()));
    }
    if (argument.memory_ && argument.memory_->state_->owner != state_->module->owner)
      fail(Status::InvalidValue,
           fmt::format("argument {} of {} is on another device", index, name));
    pointers.push_back(argument.bytes_.data());
  }
  return pointers;
}

runtime::KernelWork Kernel::State::work(const Shape& shape,
                                        const std::vector<const void*>& arguments) const {
  device().check();
  runtime::LaunchConfig config{inner(shape.grid), inner(shape.block), shape.sharedBytes};
  if (shape.cluster) config.cluster = inner(*shape.cluster);
  config.cooperative = shape.cooperative;
  // A CUDA program asks for more than 48 KiB with cudaFuncSetAttribute.
  const u32 most = device().specification()[runtime::Attribute::MaxSharedMemoryPerBlockOptin];
  kernel->changeSettings([&](runtime::KernelSettings& settings) {
    settings.maxDynamicSharedBytes = most - std::min(most, kernel->traits().staticSharedBytes);
  });
  runtime::KernelWork work{kernel, config, runtime::packParameters(*kernel, arguments.data())};
  work.check(device().specification());
  return work;
}

void Kernel::launch(const Shape& shape, const std::vector<Argument>& arguments) const {
  guarded("run " + state_->kernel->displayName(), [&] {
    runtime::launch({state_->device(), {}}, state_->work(shape, pointersTo(arguments)));
    state_->device().synchronize();
  });
}

}  // namespace margay::api
