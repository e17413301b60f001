#include "tools/exec/execution.h"

#include <fmt/format.h>

#include <cstring>

#include "emulator/base/text.h"
#include "runtime/calls/launch.h"
#include "tools/process/failure.h"

namespace margay::tools::exec {
namespace {

/// Another module, with probes in its kernels.
class ProbedModule final : public Module {
 public:
  ProbedModule(const Module& inner, RegisterProbes probes)
      : inner_(inner), probes_(std::move(probes)) {}

  CodeFormat format() const override { return inner_.format(); }
  const std::vector<std::string>& kernels() const override { return inner_.kernels(); }
  const std::vector<Variable>& variables() const override { return inner_.variables(); }
  const std::vector<Constant>& constants() const override { return inner_.constants(); }
  u32 constantBytes() const override { return inner_.constantBytes(); }
  void initialiseVariable(size_t index, const Placement& placement,
                          std::span<std::byte> storage) const override {
    inner_.initialiseVariable(index, placement, storage);
  }
  void initialiseConstants(const Placement& placement, std::span<std::byte> bank) const override {
    inner_.initialiseConstants(placement, bank);
  }
  LoweredKernel lower(std::string_view kernel, const Placement& placement,
                      const LowerOptions& options) const override {
    LoweredKernel lowered = inner_.lower(kernel, placement, options);
    addProbes(lowered.program, format().isa, probes_);
    return lowered;
  }

 private:
  const Module& inner_;
  const RegisterProbes probes_;
};

std::string describe(Dim3 shape) { return fmt::format("{},{},{}", shape.x, shape.y, shape.z); }

}  // namespace

Execution::Execution(const Request& request, const runtime::Options& options)
    : request_(request), source_(request, options), system_(options) {
  const auto binary = std::make_shared<runtime::Binary>(
      std::make_unique<ProbedModule>(source_.module(), makeProbes()), request.file);
  kernel_ = device().load(binary)->kernel(source_.kernel());
  bindArguments();
}

Execution::~Execution() { system_.shutDown(); }

runtime::Allocation Execution::allocate(std::span<const std::byte> contents) {
  runtime::Allocation allocation = device().memory().allocate({.size = contents.size()});
  std::ranges::copy(contents, allocation.host);
  return allocation;
}

RegisterProbes Execution::makeProbes() {
  RegisterProbes probes{request_.registers};
  for (const Request::Output& output : request_.outputs) {
    if (!output.argument) probes.watched.push_back(output.name);
  }
  if (probes.watched.empty()) return probes;
  watched_ = allocate(std::vector<std::byte>(probes.watched.size() * sizeof(WatchedRegister)));
  probes.results = watched_.base;
  return probes;
}

void Execution::bindArguments() {
  const std::vector<Parameter>& wanted = kernel_->traits().parameters;
  if (wanted.size() != request_.arguments.size()) {
    std::vector<u32> sizes;
    for (const Parameter& parameter : wanted) sizes.push_back(parameter.size);
    failUsage(
        fmt::format("{} takes {} argument(s){}, and {} were given\n"
                    "  Pass an --arg for each parameter: --arg 'f32[64]' for a pointer, or --arg "
                    "u32=5 for a number",
                    kernel_->displayName(), wanted.size(),
                    sizes.empty() ? "" : fmt::format(" of {} bytes", fmt::join(sizes, ", ")),
                    request_.arguments.size()));
  }
  buffers_.resize(wanted.size());
  for (size_t index = 0; index < wanted.size(); ++index)
    parameters_.push_back(bind(index, wanted[index].size));
}

/// A buffer is passed by its address, unless the parameter is a structure of just its size.
std::vector<std::byte> Execution::bind(size_t index, u32 size) {
  const Argument& value = request_.arguments[index];
  const u32 pointerBytes = source_.pointerBytes();
  if (value.isBuffer && size == pointerBytes) {
    buffers_[index] = allocate(value.bytes);
    const auto address = std::as_bytes(std::span(&buffers_[index].base, 1));
    return {address.begin(), address.begin() + size};
  }
  if (value.bytes.size() == size) return value.bytes;
  failUsage(fmt::format("parameter {} of {} has {} bytes, and --arg {} gives {}\n  Pass {}", index,
                        kernel_->displayName(), size, quote(value.spec),
                        value.isBuffer ? pointerBytes : value.bytes.size(),
                        std::has_single_bit(size) && size <= sizeof(u64)
                            ? fmt::format("a value of that size, such as --arg u{}=5", size * 8)
                            : fmt::format("its bytes, such as --arg 'u8[{}]=@file'", size)));
}

void Execution::run() {
  std::vector<const void*> pointers;
  for (const std::vector<std::byte>& parameter : parameters_) pointers.push_back(parameter.data());
  const runtime::LaunchConfig config{request_.grid, request_.block, request_.dynamicSharedBytes};
  try {
    runtime::launch({device(), {}}, kernel_, config, pointers.data());
  } catch (const runtime::Error& error) {
    failUsage(fmt::format("{} cannot be launched with --grid {} --block {} --shared {}: {}",
                          kernel_->displayName(), describe(config.grid), describe(config.block),
                          config.dynamicSharedBytes, descriptionOf(error.status())));
  }
  device().synchronize();
}

void Execution::printOutputs() const {
  const std::byte* next = watched_.host;
  for (const Request::Output& output : request_.outputs) {
    if (output.argument) {
      const Argument& value = request_.arguments[*output.argument];
      const std::byte* contents = buffers_[*output.argument].host;
      printElements(value.type, {contents ? contents : value.bytes.data(), value.bytes.size()});
      continue;
    }
    WatchedRegister watched{};
    std::memcpy(&watched, next, sizeof watched);
    next += sizeof watched;
    fmt::print("0x{:0{}x}\n", watched.bits, watched.width == 64 ? 16 : 8);
  }
}

}  // namespace margay::tools::exec
