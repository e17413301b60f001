// A program or a shared library, laid out as the loader would, for reading only.
#pragma once

#include <string>
#include <vector>

#include "finders/elf_file.h"
#include "finders/loaded_object.h"
#include "finders/mapping.h"

namespace margay::tools::doctor {

/// It lets the code that finds a runtime in a running program search a file.
class MappedElf {
 public:
  /// Larger objects are refused.
  static constexpr u64 kMaxBytes = u64{1} << 36;

  /// Throws std::runtime_error if the file is damaged, or is not for x86-64.
  explicit MappedElf(std::string path);
  ~MappedElf();
  MappedElf(const MappedElf&) = delete;

  const finders::ElfFile& file() const { return file_; }
  finders::LoadedObject object() const;
  bool has(u32 segmentType) const;
  /// The names that it leaves for the loader to find.
  std::vector<std::string_view> imports() const;

 private:
  void checkSegments();
  void mapSegments();

  const std::string path_;
  const finders::Mapping contents_;
  const finders::ElfFile file_;
  std::vector<Elf64_Phdr> segments_;
  u64 size_ = 0;
  void* base_ = nullptr;
};

}  // namespace margay::tools::doctor
