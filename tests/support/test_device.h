// The least device that can run a kernel on either engine, on the calling thread.
#pragma once

#include <cstring>
#include <vector>

#include "emulator/ir/kernel.h"
#include "emulator/machine/engine.h"
#include "emulator/machine/fault.h"
#include "emulator/module.h"

namespace margay::test {

/// Specialised is the JIT, knowing all that the runtime might tell it of the launch.
enum class Engine { Interpreter, Jit, Specialised };

/// The engines that this CPU can run.
std::vector<Engine> engines();
const char* nameOf(Engine engine);

struct Shape {
  Dim3 grid, block;
  u32 dynamicSharedBytes = 0;
  Dim3 cluster;
};

/// Clusters run one after another, so one must not wait for a later one. There are no services.
class TestDevice : public machine::Environment, machine::Parking {
 public:
  virtual ~TestDevice() = default;

  /// Zeroed memory of exactly this size.
  DevicePtr allocate(size_t bytes);
  std::byte* host(DevicePtr address);

  template <class T>
  DevicePtr upload(const std::vector<T>& values) {
    const DevicePtr address = allocate(values.size() * sizeof(T));
    std::memcpy(host(address), values.data(), values.size() * sizeof(T));
    return address;
  }
  template <class T>
  std::vector<T> download(DevicePtr address, size_t count) {
    std::vector<T> values(count);
    std::memcpy(values.data(), host(address), count * sizeof(T));
    return values;
  }

  /// Allocates and initialises a module's data.
  Placement place(const Module& module);

  /// Each argument is cut to its parameter's size. Throws CodeError or machine::Fault.
  void launch(Engine engine, const Module& module, const Placement& placement,
              std::string_view kernel, const Shape& shape, const std::vector<u64>& arguments);
  /// Loads PTX and launches its first kernel.
  void launch(Engine engine, const std::string& ptx, const Shape& shape,
              const std::vector<u64>& arguments);
  /// Launches IR, with each argument in eight bytes of the parameter bank.
  void launch(Engine engine, const ir::Kernel& kernel, const Shape& shape,
              const std::vector<u64>& arguments, std::span<const std::byte> constants = {},
              const Banks& banks = {});

  std::optional<machine::Region> findRegion(DevicePtr address) override;
  u64 call(ir::Service service, std::span<const u64> arguments, machine::Caller& caller) override;

  machine::Observer* observer = nullptr;

 private:
  void park(bool /*polling*/) override {}

  std::vector<std::vector<std::byte>> allocations_;
};

}  // namespace margay::test
