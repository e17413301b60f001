// One kernel on a device of its own, with its arguments, in steps between which a tool can act.
#pragma once

#include "runtime/device/system.h"
#include "tools/exec/code_file.h"

namespace margay::tools::exec {

/// Members throw Failure, or runtime::Error once the runtime has reported why.
class Execution {
 public:
  /// Loads and lowers the kernel, and fills its buffers. The request has to outlive this.
  Execution(const Request& request, const runtime::Options& options);
  ~Execution();

  runtime::Device& device() const { return system_.device(0); }
  const runtime::DeviceKernel& kernel() const { return *kernel_; }

  /// Launches the kernel and waits for it.
  void run();
  /// Writes what the request asks for on stdout.
  void printOutputs() const;

 private:
  runtime::Allocation allocate(std::span<const std::byte> contents);
  RegisterProbes makeProbes();
  void bindArguments();
  std::vector<std::byte> bind(size_t index, u32 size);

  const Request& request_;
  const CodeFile source_;
  runtime::System system_;
  runtime::Allocation watched_;
  std::shared_ptr<runtime::DeviceKernel> kernel_;
  std::vector<runtime::Allocation> buffers_;  ///< For each argument; empty if passed by value.
  std::vector<std::vector<std::byte>> parameters_;
};

}  // namespace margay::tools::exec
