// The static runtime is one .text section, which the linker copies whole and changes only where it
// has relocations. So a stripped object still holds it, and the archive's symbols describe it.
#include <ar.h>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "finders/entry_sites.h"
#include "finders/mapping.h"
#include "finders/toolkits.h"

namespace margay::finders {
namespace {

/// The bytes around a relocation's offset that a linker may change, when it relaxes too.
struct Reach {
  u64 before;
  u64 after;
};

Reach reachOf(const Elf64_Rela& relocation) {
  switch (ELF64_R_TYPE(relocation.r_info)) {
    case R_X86_64_64: return {0, 8};
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
    case R_X86_64_GOTTPOFF: return {3, 4};
    case R_X86_64_TLSLD: return {3, 10};
    case R_X86_64_TLSGD: return {4, 12};
    default: return {0, 4};
  }
}

/// A section's code, with the bytes that linking changes masked.
class CodePattern {
 public:
  CodePattern(Bytes code, Bytes relocations) : code_(code), masked_(code.size()) {
    const std::span<u8> masked = masked_.bytes();
    for (size_t i = 0; i < relocations.size() / sizeof(Elf64_Rela); ++i) {
      const auto relocation = element<Elf64_Rela>(relocations, i);
      const Reach reach = reachOf(relocation);
      const u64 end = std::min(relocation.r_offset + reach.after, masked.size());
      for (u64 at = relocation.r_offset - std::min(reach.before, relocation.r_offset); at < end;) {
        masked[at++] = 1;
      }
    }
    for (size_t at = 0, runStart = 0; at < masked.size(); ++at) {
      if (masked[at] != 0) runStart = at + 1;
      if (at + 1 - runStart > anchor_.size()) anchor_ = code.subspan(runStart, at + 1 - runStart);
    }
  }

  /// Where the code begins in a segment, or null.
  const u8* findIn(Bytes segment) const {
    if (anchor_.empty() || segment.size() < code_.size()) return nullptr;
    const auto lead = static_cast<size_t>(anchor_.data() - code_.data());
    Bytes places = segment.subspan(lead, segment.size() - code_.size() + anchor_.size());
    while (const u8* found = search(places, anchor_)) {
      if (matches(found - lead)) return found - lead;
      places = places.subspan(static_cast<size_t>(found - places.data()) + 1);
    }
    return nullptr;
  }

 private:
  bool matches(const u8* start) const {
    const Bytes masked = masked_.bytes();
    for (size_t at = 0; at < code_.size(); ++at) {
      if (start[at] != code_[at] && masked[at] == 0) return false;
    }
    return true;
  }

  Bytes code_;
  Mapping masked_;
  Bytes anchor_;  ///< The longest run without a masked byte.
};

EntrySites findByMember(const LoadedObject& object, const ElfFile& member) {
  EntrySites sites;
  const std::optional<size_t> text = member.findSection(".text");
  const std::optional<size_t> relocations = member.findSection(".rela.text");
  if (!text || !relocations) return sites;

  const CodePattern pattern(member.contents(*text), member.contents(*relocations));
  for (const Elf64_Phdr& segment : object.segments()) {
    if (!LoadedObject::isLoaded(segment, PF_X)) continue;
    const u8* start = pattern.findIn(object.contents(segment));
    if (start == nullptr) continue;
    member.forEachFunction(".symtab", [&](std::string_view name, const Elf64_Sym& symbol) {
      if (symbol.st_shndx == *text) sites.add(name, start + symbol.st_value);
    });
  }
  return sites;
}

EntrySites findByMembers(const LoadedObject& object, Bytes archive) {
  if (!asText(archive).starts_with(ARMAG)) return {};
  for (u64 offset = SARMAG; offset + sizeof(ar_hdr) <= archive.size();) {
    const auto header = element<ar_hdr>(archive.subspan(offset), 0);
    const u64 size = toNumber<u64>(trim({header.ar_size, sizeof header.ar_size})).value_or(0);
    offset += sizeof header;
    const EntrySites sites = findByMember(object, ElfFile(slice(archive, offset, size)));
    if (sites.usable()) return sites;
    offset += alignUp<u64>(size, 2);
  }
  return {};
}

}  // namespace

EntrySites findByArchive(const LoadedObject& object) {
  const RuntimeArchives archives;
  for (const char* path : archives.paths()) {
    const EntrySites sites = findByMembers(object, Mapping(path).bytes());
    if (sites.usable()) return sites;
  }
  return {};
}

}  // namespace margay::finders
