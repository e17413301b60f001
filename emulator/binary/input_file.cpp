#include "emulator/binary/input_file.h"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <memory>

#include "emulator/base/code_error.h"
#include "emulator/base/plain_text.h"
#include "emulator/binary/elf.h"
#include "emulator/binary/fatbin.h"
#include "emulator/binary/host_file.h"

namespace margay {
namespace {

template <class Convert>
auto converted(const std::string& path, std::string_view contents, Convert convert) {
  try {
    return convert(contents);
  } catch (const CodeError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace

std::string readInputFile(const std::string& path, size_t limit) {
  const auto check = [&](size_t size) {
    if (size <= limit) return;
    throw InputError(fmt::format("{} has more than {} MiB", path, limit >> 20));
  };
  std::string contents;
  std::error_code sizeUnknown;
  if (const size_t size = std::filesystem::file_size(path, sizeUnknown); !sizeUnknown) {
    check(size);
    contents.reserve(size);
  }
  // NOLINTNEXTLINE(clang-analyzer-unix.Stream): it does not see the deleter.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb"), std::fclose);
  std::array<char, 64 << 10> block{};
  while (const size_t count = file ? std::fread(block.data(), 1, block.size(), file.get()) : 0) {
    check(contents.size() + count);
    contents.append(block.data(), count);
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  return contents;
}

std::vector<std::string> readLines(const std::string& path, size_t limit) {
  return converted(path, readInputFile(path, limit), plainLines);
}

bool isBinary(std::string_view bytes) {
  const std::span file = std::as_bytes(std::span(bytes));
  return elf::hasMagic(file) || isArchive(file) ||
         (file.size() >= sizeof(u32) && fatbin::hasMagic(file));
}

std::string readCodeFile(const std::string& path, size_t limit) {
  std::string contents = readInputFile(path, limit);
  if (!isBinary(contents)) contents = converted(path, contents, plainText);
  return contents;
}

}  // namespace margay
