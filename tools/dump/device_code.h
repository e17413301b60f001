// The device code that a file holds.
#pragma once

#include <functional>
#include <string>

#include "emulator/module.h"
#include "runtime/code/load_options.h"

namespace margay::tools::dump {

inline constexpr size_t kMaxFileBytes = size_t{4} << 30;

/// One module, in PTX or as a cubin.
struct Image {
  Isa isa = Isa::Ptx;
  u32 architecture = 0;
  std::function<std::string()> unpack;  ///< Throws CodeError.
};

/// What is left out of a file's images.
struct Filter {
  runtime::IsaChoice isa = runtime::IsaChoice::Auto;
  std::optional<u32> architecture;
};

/// Those that pass the filter, from a host file, a fatbin, a cubin or PTX text. They point into
/// `file`. Throws CodeError.
std::vector<Image> findImages(std::string_view file, const Filter& filter);
/// Of each fatbin, the one that would run on the filter's architecture.
std::vector<Image> findChosenImages(std::string_view file, const Filter& filter);
std::vector<Image> findChosenImages(std::string_view file, const runtime::LoadOptions& options);

}  // namespace margay::tools::dump
