#include "emulator/binary/host_file.h"

#include <ar.h>
#include <fmt/core.h>

#include <algorithm>

#include "emulator/base/numbers.h"
#include "emulator/base/text.h"
#include "emulator/binary/elf.h"
#include "emulator/binary/fatbin.h"

namespace margay {
namespace {

using Bytes = std::span<const std::byte>;

/// The linker pads each fatbin with zeros, up to the alignment of the next.
void addRow(Bytes row, std::vector<Bytes>& fatbins) {
  while (true) {
    row = {std::ranges::find_if(row, [](std::byte b) { return b != std::byte{}; }), row.end()};
    if (row.empty()) return;
    const size_t size = std::min(fatbin::declaredSize(row), row.size());
    fatbins.push_back(row.first(size));
    row = row.subspan(size);
  }
}

void addObject(Bytes object, Fatbins& fatbins) {
  const elf::File file = elf::read(object);
  const elf::Section* linked = file.find(".nv_fatbin");
  if (linked != nullptr) addRow(linked->data, fatbins.own);
  if (const elf::Section* separate = file.find("__nv_relfatbin")) {
    addRow(separate->data, linked != nullptr ? fatbins.linkInputs : fatbins.own);
  }
}

}  // namespace

bool isArchive(Bytes bytes) {
  return bytes.size() >= SARMAG && std::memcmp(bytes.data(), ARMAG, SARMAG) == 0;
}

std::vector<Bytes> archiveMembers(Bytes archive) {
  std::vector<Bytes> members;
  Cursor cursor = Cursor(archive, "the archive").skip(SARMAG);
  const auto rest = [&] { return archive.subspan(cursor.position()); };
  // A program that embeds an archive may count a NUL after it.
  while (std::ranges::any_of(rest(), [](std::byte each) { return each != std::byte{}; })) {
    const auto header = cursor.read<ar_hdr>();
    const std::optional<u64> size = toNumber<u64>(trim({header.ar_size, sizeof header.ar_size}));
    if (!size || *size > rest().size())
      cursor.fail(fmt::format("the member at offset {:#x} has a bad size", cursor.position()));
    members.push_back(cursor.take(*size));
    if (!cursor.atEnd()) cursor.skip(*size % 2);
  }
  return members;
}

Fatbins findFatbins(Bytes file) {
  Fatbins fatbins;
  if (isArchive(file)) {
    for (const Bytes member : archiveMembers(file)) {
      if (elf::hasMagic(member)) addObject(member, fatbins);
    }
  } else if (elf::hasMagic(file)) {
    addObject(file, fatbins);
  } else {
    addRow(file, fatbins.own);
  }
  return fatbins;
}

}  // namespace margay
