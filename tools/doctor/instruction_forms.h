// Picks the kernels of a large library that are worth lowering.
//
// The form of an instruction is all but its registers and numbers. Nearly every kernel that cannot
// run has a form that is not supported, and most kernels only repeat the forms of others.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::tools::doctor {

/// Hashes, each once.
using Forms = std::vector<u64>;

/// Reads the forms of kernels. It remembers what it has decoded, and is for one thread.
class FormReader {
 public:
  /// By the kernel's name. It leaves out those whose forms it cannot tell. Throws CodeError.
  std::map<std::string, Forms> read(std::string_view cubin);

 private:
  struct Decoded {
    u64 low = 0, high = 0, form = 0;
    u32 architecture = 0;
  };

  u64 formAt(u32 architecture, const std::byte* bytes);

  std::vector<Decoded> recent_{size_t{1} << 20};
};

/// Those of the kernels that have been lowered. Any thread may call any member.
class KnownForms {
 public:
  bool hasAll(const Forms& forms) const;
  void add(const Forms& forms);

 private:
  mutable std::mutex mutex_;
  std::unordered_set<u64> forms_;
};

}  // namespace margay::tools::doctor
