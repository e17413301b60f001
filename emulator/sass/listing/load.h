// Makes a module of one function of a listing, which has no metadata of its own.
#pragma once

#include <memory>

#include "emulator/module.h"
#include "emulator/sass/listing/listing.h"

namespace margay::sass {

/// Every block has this much, since a listing does not say how much it needs.
inline constexpr u32 kListedSharedBytes = 48 * 1024;

/// 4 or 8, from the way in which the code addresses global memory.
u32 pointerBytesOf(const ListedFunction& function);

struct ListedKernel {
  std::string name;
  std::string file;  ///< For messages.
  /// The size of each, which is also its alignment.
  std::vector<u32> parameterSizes;
};

/// Checks every line, reachable or not, and adds to the function's notes. The Listing has to
/// outlive the module. Throws CodeError, which names the line.
std::unique_ptr<Module> load(ListedFunction& function, ListedKernel kernel);

}  // namespace margay::sass
