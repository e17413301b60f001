#include "runtime/host/build_id.h"

#include <elf.h>

#include <span>

#include "emulator/base/scalars.h"

// The linker puts it at the start of the file that it makes.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[];

namespace margay::runtime {

std::string_view buildId() {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(__ehdr_start);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(__ehdr_start + header.e_phoff),
                           header.e_phnum);
  u64 start = 0;  // The address that the header was linked for.
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD && segment.p_offset == 0) start = segment.p_vaddr;
    if (segment.p_type != PT_NOTE) continue;
    const char* notes = __ehdr_start + (segment.p_vaddr - start);
    for (u64 at = 0; at < segment.p_filesz;) {
      const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(notes + at);
      const std::string_view owner(notes + at + sizeof note, note.n_namesz);
      at = alignUp(at + sizeof note + note.n_namesz, segment.p_align);
      if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with(ELF_NOTE_GNU))
        return {notes + at, note.n_descsz};
      at = alignUp(at + note.n_descsz, segment.p_align);
    }
  }
  return {};
}

}  // namespace margay::runtime
