// The settings of the emulated device, which come from flags or from the environment.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>

#include "emulator/base/scalars.h"

namespace margay::runtime {

enum class Engine : u8 { Auto, Jit, Interp };
enum class IsaChoice : u8 { Auto, Ptx, Sass };

struct Options {
  static constexpr u32 kMaxThreads = 1024;
  static constexpr u32 kMaxDevices = 16;
  static constexpr u32 kMaxSms = 1024;
  static constexpr u64 kMinMemory = u64{16} << 20, kMaxMemory = u64{1} << 40;

  Engine engine = Engine::Auto;
  IsaChoice isa = IsaChoice::Auto;
  u32 architecture = 90;  ///< 90 for sm_90.
  u32 threads = 0;        ///< 0 stands for availableCpus().
  u32 devices = 1;
  u32 sms = 132;
  u64 memory = 0;                     ///< Of each device, in bytes. 0 stands for hostMemoryLimit().
  bool explicitArchitecture = false;  ///< If so, code that this GPU would refuse is refused.
  // What CUDA's own variables say about code.
  bool forcePtx = false, disablePtx = false, eagerLoading = false;
  bool stats = false;
  bool perfMap = false;
  std::optional<u64> seed;
  std::optional<double> timeout;  ///< In seconds.

  /// Reads every MARGAY_ variable that is set and not empty. Throws OptionError.
  static Options fromEnvironment();
};

/// A value that a setting does not take. The message says which ones it does.
class OptionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws OptionError.
IsaChoice parseIsa(std::string_view value);

/// One option. The `margay` command checks a flag's value with `parse` and hands it on in
/// `variable`; a flag without a value hands on "1".
struct Setting {
  const char* flag;       ///< "--engine"
  const char* variable;   ///< "MARGAY_ENGINE"
  const char* valueName;  ///< "auto|jit|interp", or null if the flag takes no value.
  const char* help;
  /// Throws OptionError, whose message names neither the flag nor the variable.
  void (*parse)(std::string_view value, Options& into);
};

std::span<const Setting> settings();

}  // namespace margay::runtime
