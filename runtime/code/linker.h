// Links device code while a program runs.
#pragma once

#include "emulator/ptx/link.h"
#include "runtime/code/load_options.h"
#include "runtime/code/nv_jit_link.h"

namespace margay::runtime {

/// Not thread-safe. Members that fail report why, and throw Error.
class Linker {
 public:
  static constexpr size_t kMaxInputs = 65536;

  struct Result {
    /// A cubin. It is PTX under `--isa ptx`, and where libnvJitLink is not there to compile that.
    std::string image;
    std::string source;  ///< The PTX of that cubin, if every input that is needed has some.
  };

  explicit Linker(const LoadOptions& options) : options_(options) {}

  /// Takes PTX, a cubin, a fatbin, a host object or an archive of those, told by its contents.
  void add(std::string bytes, const std::string& name, const ptx::TuningOptions& tuning);
  /// Refuses machine code that is linked already, where a GPU's refusals apply.
  void requireRelocatable(std::string_view bytes, const std::string& name) const;
  Result link() const;

 private:
  /// The device code in an input.
  struct Contents {
    ptx::TuningOptions tuning;
    std::vector<ptx::LinkInput> ptx;
    bool needsMachineCode = false;
    bool offersMachineCode = false;  ///< In an archive, where it may go unused.
  };

  void scan(std::string_view bytes, const std::string& name, bool onDemand, Contents& into) const;
  void scanObject(std::string_view bytes, const std::string& name, bool onDemand,
                  Contents& into) const;
  void scanArchive(std::string_view bytes, const std::string& name, Contents& into) const;
  Result linkOrThrow() const;
  Result compile(std::string ptx) const;

  const LoadOptions options_;
  std::vector<NamedImage> inputs_;
  Contents contents_;
};

}  // namespace margay::runtime
