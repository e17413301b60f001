// Compresses bytes quickly, with zstd.
#pragma once

#include <string>
#include <string_view>

namespace margay::storage {

std::string compress(std::string_view bytes);
/// Throws std::runtime_error unless `compress` made them.
std::string decompress(std::string_view compressed);

}  // namespace margay::storage
