#include "tools/doctor/mapped_elf.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/host/descriptor.h"

namespace margay::tools::doctor {
namespace {

using finders::Bytes;
using finders::element;

constexpr u64 kPageBytes = 4096;

void expect(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

}  // namespace

MappedElf::MappedElf(std::string path)
    : path_(std::move(path)), contents_(path_.c_str()), file_(contents_.bytes()) {
  const auto header = element<Elf64_Ehdr>(contents_.bytes(), 0);
  expect(header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == EM_X86_64,
         "it is not for x86-64");
  const Bytes table = file_.programHeaders();
  for (size_t index = 0; index < table.size() / sizeof(Elf64_Phdr); ++index)
    segments_.push_back(element<Elf64_Phdr>(table, index));
  checkSegments();
  mapSegments();
}

MappedElf::~MappedElf() { munmap(base_, size_); }

void MappedElf::checkSegments() {
  for (const Elf64_Phdr& segment : segments_) {
    expect(segment.p_vaddr <= kMaxBytes && segment.p_memsz <= kMaxBytes &&
               finders::slice(contents_.bytes(), segment.p_offset, segment.p_filesz).size() ==
                   segment.p_filesz,
           "it is damaged: a segment lies outside the file, or beyond 64 GiB");
    // A last page of zeros ends any table that lacks an end of its own.
    size_ = std::max(
        size_, segment.p_vaddr + std::max(segment.p_memsz, segment.p_filesz) + 2 * kPageBytes);
  }
  expect(has(PT_LOAD), "it is damaged: it has nothing to load");
}

void MappedElf::mapSegments() {
  base_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  expect(base_ != MAP_FAILED, "there is no room to map it");
  const runtime::Descriptor descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0) continue;
    const u64 lead = segment.p_vaddr % kPageBytes;
    if (mmap(static_cast<u8*>(base_) + segment.p_vaddr - lead, segment.p_filesz + lead, PROT_READ,
             MAP_PRIVATE | MAP_FIXED, descriptor.get(),
             static_cast<off_t>(segment.p_offset - lead)) == MAP_FAILED) {
      munmap(base_, size_);
      expect(false, "it is damaged: a segment cannot be mapped");
    }
  }
}

finders::LoadedObject MappedElf::object() const {
  return finders::LoadedObject({.dlpi_addr = reinterpret_cast<uintptr_t>(base_),
                                .dlpi_name = path_.c_str(),
                                .dlpi_phdr = segments_.data(),
                                .dlpi_phnum = static_cast<u16>(segments_.size())});
}

bool MappedElf::has(u32 segmentType) const {
  return std::ranges::count(segments_, segmentType, &Elf64_Phdr::p_type) != 0;
}

std::vector<std::string_view> MappedElf::imports() const {
  std::vector<std::string_view> names;
  const std::optional<size_t> table = file_.findSection(".dynsym");
  if (!table) return names;
  const Bytes symbols = file_.contents(*table),
              text = file_.contents(file_.section(*table).sh_link);
  for (size_t index = 0; index < symbols.size() / sizeof(Elf64_Sym); ++index) {
    const auto symbol = element<Elf64_Sym>(symbols, index);
    if (symbol.st_shndx == SHN_UNDEF) names.push_back(finders::stringAt(text, symbol.st_name));
  }
  return names;
}

}  // namespace margay::tools::doctor
