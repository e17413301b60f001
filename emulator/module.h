// Device code as the runtime sees it, whichever instruction set it is written in.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "emulator/base/code_error.h"
#include "emulator/ir/program.h"

namespace margay {

/// A variable in global memory.
struct Variable {
  std::string name;
  u64 size = 0;
  u64 alignment = 1;
  bool managed = false;
};

/// A variable in the module's constant bank, ir::kUserBank.
struct Constant {
  std::string name;
  u32 offset = 0;
  u32 size = 0;
};

/// Where the runtime put a module's data.
struct Placement {
  std::vector<DevicePtr> variables;  ///< In the order of Module::variables.
  DevicePtr constants = 0;           ///< The constant bank's address in global memory.
  DevicePtr narrowBase = 0;          ///< For ir::recipes::NarrowAddresses.
};

struct Parameter {
  u32 offset = 0;  ///< In ir::kParamBank.
  u32 size = 0;
};

/// What a kernel asks of its launches.
struct LaunchBounds {
  std::optional<Dim3> maxThreads, requiredThreads, requiredCluster;
  std::optional<u32> maxClusterBlocks;
  bool needsCluster = false;  ///< It must be launched with a cluster size.
  /// A launch's grid counts clusters, and its block may be left as one thread.
  bool blocksAreClusters = false;
};

/// The contents of constant banks, by number.
using Banks = std::map<u32, std::vector<std::byte>>;

struct LoweredKernel : LaunchBounds {
  ir::Program program;
  std::vector<Parameter> parameters;
  u32 parameterBytes = 0;
  u32 staticSharedBytes = 0;  ///< As cudaFuncGetAttributes reports it.
  u32 registerCount = 0;      ///< Likewise; an estimate for PTX.
  /// The constant banks of its own that it reads while it runs, such as its jump tables.
  Banks banks;
};

/// The stack that a GPU takes for one call of a function in a kernel, where a cubin tells.
using GpuFrames =
    std::function<std::optional<u32>(std::string_view kernel, std::string_view function)>;

struct LowerOptions {
  /// For tools: an ir::Op::Mark before each guest instruction, all that an ir::Origin can hold, and
  /// no value carried from one instruction to the next but in the guest's registers.
  bool marks = false;
};

enum class Isa : u8 { Ptx, Sass };

/// What a module's code is written in.
struct CodeFormat {
  Isa isa = Isa::Ptx;
  u32 architecture = 0;         ///< 90 for sm_90.
  u32 virtualArchitecture = 0;  ///< For machine code, that of the PTX that it was compiled from.
};

/// Loading only indexes the code; a kernel is parsed when it is lowered. Any thread may call the
/// const members at any time.
class Module {
 public:
  virtual ~Module() = default;

  virtual CodeFormat format() const = 0;
  virtual const std::vector<std::string>& kernels() const = 0;
  virtual const std::vector<Variable>& variables() const = 0;
  virtual const std::vector<Constant>& constants() const = 0;
  virtual u32 constantBytes() const = 0;

  /// Write initial values into zeroed storage of the full size. Both throw CodeError.
  virtual void initialiseVariable(size_t index, const Placement& placement,
                                  std::span<std::byte> storage) const = 0;
  virtual void initialiseConstants(const Placement& placement, std::span<std::byte> bank) const = 0;

  /// Throws CodeError, which concerns this kernel alone.
  virtual LoweredKernel lower(std::string_view kernel, const Placement& placement,
                              const LowerOptions& options = {}) const = 0;
};

}  // namespace margay
