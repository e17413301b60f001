// What the public API's handles stand for, and how the runtime's failures become its errors.
#pragma once

#include "include/margay/margay.h"
#include "runtime/calls/launch.h"
#include "runtime/device/system.h"
#include "runtime/host/isolation.h"

namespace margay::api {

struct Device::State {
  explicit State(const runtime::Options& options) : system(options) {}
  ~State() {
    const runtime::Isolation isolation;
    system.shutDown();
  }

  runtime::Device& device() const { return system.device(0); }

  runtime::System system;
};

struct Memory::State {
  std::shared_ptr<Device::State> owner;
  DevicePtr address = 0;
  size_t bytes = 0;
  std::shared_ptr<const void> storage;  ///< Keeps the address valid.
};

struct Module::State {
  struct Part {
    std::shared_ptr<runtime::Binary> binary;
    std::shared_ptr<runtime::LoadedModule> loaded;
  };

  std::shared_ptr<Device::State> owner;
  std::string name, contents;
  std::vector<Part> parts;  ///< One for each fatbin.
};

struct Kernel::State {
  runtime::Device& device() const { return module->owner->device(); }
  /// Checked, and ready to be planned.
  runtime::KernelWork work(const Shape& shape, const std::vector<const void*>& arguments) const;

  std::shared_ptr<Module::State> module;
  std::shared_ptr<runtime::Binary> binary;
  std::shared_ptr<runtime::DeviceKernel> kernel;
};

[[noreturn]] void fail(runtime::Status status, const std::string& message);

/// Throws the exception that is being handled as an Error. `action` completes "cannot ...".
[[noreturn]] void rethrowAsError(const std::string& action);

template <class Body>
auto guarded(const std::string& action, Body body) {
  const runtime::Isolation isolation;
  try {
    return body();
  } catch (...) {
    rethrowAsError(action);
  }
}

}  // namespace margay::api
