#include "emulator/storage/compression.h"

#include <zstd.h>

#include <memory>
#include <stdexcept>

namespace margay::storage {
namespace {

size_t checked(size_t result) {
  if (ZSTD_isError(result) != 0) throw std::runtime_error(ZSTD_getErrorName(result));
  return result;
}

}  // namespace

std::string compress(std::string_view bytes) {
  constexpr int kLevel = 1;
  const size_t room = ZSTD_compressBound(bytes.size());
  const auto buffer = std::make_unique_for_overwrite<char[]>(room);
  return {buffer.get(),
          checked(ZSTD_compress(buffer.get(), room, bytes.data(), bytes.size(), kLevel))};
}

std::string decompress(std::string_view compressed) {
  std::string bytes(checked(ZSTD_getFrameContentSize(compressed.data(), compressed.size())), '\0');
  checked(ZSTD_decompress(bytes.data(), bytes.size(), compressed.data(), compressed.size()));
  return bytes;
}

}  // namespace margay::storage
