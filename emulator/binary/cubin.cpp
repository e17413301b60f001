#include "emulator/binary/cubin.h"

#include <elf.h>
#include <fmt/core.h>

#include "emulator/base/address_map.h"
#include "emulator/base/numbers.h"
#include "emulator/binary/cubin_info.h"

namespace margay::cubin {
namespace {

constexpr u8 kCuda13Abi = 8;
constexpr u8 kKernelMark = 0x10;  ///< In a symbol's st_other.
/// Code is in no memory that a kernel can read, so any addresses will do that fit in 32 bits.
constexpr u64 kFirstCodeAddress = u64{1} << 28;
constexpr u64 kCodeAlignment = 128;

void readArchitectures(Cubin& cubin) {
  const u32 flags = cubin.file.flags;
  if (cubin.file.abiVersion < kCuda13Abi) {
    cubin.architecture = flags & 0xff;
    cubin.virtualArchitecture = flags >> 16 & 0xff;
    return;
  }
  cubin.architecture = cubin.virtualArchitecture = flags >> 8 & 0xff;
  if (const elf::Section* note = cubin.file.find(".note.nv.cuinfo")) {
    Cursor cursor = note->cursor();
    const auto header = cursor.read<Elf64_Nhdr>();
    cursor.skip(alignUp<u64>(header.n_namesz, 4) + sizeof(u16));
    cubin.virtualArchitecture = cursor.read<u16>();
  }
}

void requireAtMost(const elf::Section& section, u64 limit) {
  if (section.size > limit) {
    section.fail(fmt::format("it has {} bytes, and the limit is {}", section.size, limit));
  }
}

void findTexts(Cubin& cubin) {
  u64 address = kFirstCodeAddress;
  for (u32 index = 0; index < cubin.file.sections.size(); ++index) {
    const elf::Section& section = cubin.section(index);
    if (!section.name.starts_with(".text.")) continue;
    if (section.data.size() != section.size) section.fail("it has no contents");
    cubin.texts[index].address = address;
    cubin.textAt[address] = index;
    // With the gap, running off the end of one section does not lead into the next.
    address += alignUp(section.size + 1, kCodeAlignment);
    if (address > ~u32{0}) section.fail("the code does not fit in 4 GiB");
  }
}

/// `.nv.constantN` is the module's bank N, and `.nv.constantN.NAME` one kernel's.
void addBank(Cubin& cubin, u32 index, std::string_view suffix) {
  const elf::Section& section = cubin.section(index);
  const u32 bank = takeNumber<u32>(suffix).value_or(ir::kBankCount);
  if (bank >= ir::kBankCount) section.fail("there is no such bank");
  requireAtMost(section, kMaxBankBytes);
  (suffix.empty() ? cubin.banks : ownerOf(cubin, section).banks)[bank] = index;
}

void findData(Cubin& cubin) {
  constexpr std::string_view kBank = ".nv.constant";
  for (u32 index = 0; index < cubin.file.sections.size(); ++index) {
    const elf::Section& section = cubin.section(index);
    if (section.name.starts_with(kBank)) {
      addBank(cubin, index, section.name.substr(kBank.size()));
    } else if (section.name.starts_with(".nv.shared.") && section.info != 0) {
      requireAtMost(section, kMaxSharedBytes);
      ownerOf(cubin, section).sharedBytes = static_cast<u32>(section.size);
    }
  }
}

void findFunctions(Cubin& cubin) {
  for (const elf::Symbol& symbol : cubin.symbols) {
    if (symbol.type != STT_FUNC || symbol.section == 0 || isDiscardedCopy(symbol)) continue;
    const elf::Section& section = cubin.section(symbol.section);
    if (!cubin.texts.contains(symbol.section) || symbol.value >= section.size) {
      section.fail(fmt::format("it does not hold the code of {}", symbol.name));
    }
    const Location entry{symbol.section, symbol.value};
    cubin.functions.try_emplace(entry,
                                Function{symbol.name, entry, (symbol.other & kKernelMark) != 0});
  }
}

/// CUDA 12 has a symbol for the barrier, and CUDA 13 one for a structure around it.
void findPairBarrier(Cubin& cubin) {
  for (const elf::Symbol& symbol : cubin.symbols) {
    const bool inside = symbol.name == "__nv_reservedSMEM_tcgen05_partition";
    if (!inside && symbol.name != "__nv_reservedSMEM_tmem_allocation_pipeline_mbarrier") continue;
    if (symbol.value > kReservedSharedBytes - 2 * sizeof(u64))
      failDamaged("the symbol table",
                  "a variable of tcgen05 is outside the reserved shared memory");
    cubin.tmemPairBarrier = static_cast<u32>(symbol.value + (inside ? sizeof(u64) : 0));
  }
}

}  // namespace

u32 Function::parameterBytes() const {
  u32 end = 0;
  for (const Parameter& parameter : parameters)
    end = std::max(end, parameter.offset + parameter.size);
  return end;
}

std::string_view Function::ownName() const {
  const size_t end = name.starts_with('$') ? name.find('$', 1) : std::string_view::npos;
  return end == std::string_view::npos ? name : name.substr(end + 1);
}

u32 Cubin::constantBytes() const {
  const std::optional<u32> index = userConstants();
  return index ? static_cast<u32>(section(*index).size) : 0;
}

std::optional<Location> Cubin::locate(u64 address) const {
  const auto after = textAt.upper_bound(address);
  if (after == textAt.begin()) return std::nullopt;
  const auto [start, index] = *std::prev(after);
  if (address - start >= section(index).size) return std::nullopt;
  return Location{index, address - start};
}

u32 Cubin::staticSharedBytes(const Function& kernel) const {
  const u32 end = texts.at(kernel.entry.section).sharedBytes;
  return end - std::min(end, reservedShared(architecture).leading);
}

std::optional<u32> Cubin::findBank(const Text& text, u32 bank) const {
  for (const auto* table : {&text.banks, &banks}) {
    if (const auto found = table->find(bank); found != table->end()) return found->second;
  }
  return std::nullopt;
}

bool isCubin(std::span<const std::byte> bytes) {
  constexpr size_t kMachine = offsetof(Elf64_Ehdr, e_machine);
  return elf::hasMagic(bytes) && bytes.size() >= kMachine + sizeof(u16) &&
         Cursor(bytes, {}).skip(kMachine).read<u16>() == EM_CUDA;
}

Cubin read(std::span<const std::byte> bytes) {
  if (bytes.size() > kMaxBytes) {
    failDamaged("the cubin",
                fmt::format("it has {} bytes, and the limit is {}", bytes.size(), kMaxBytes));
  }
  Cubin cubin{.file = elf::read(bytes)};
  if (cubin.file.machine != EM_CUDA) failDamaged("the ELF header", "the file is not for a GPU");
  cubin.linked = cubin.file.type != ET_REL;
  cubin.symbols = elf::readSymbols(cubin.file);
  cubin.relocations = elf::readRelocations(cubin.file, cubin.symbols.size());
  readArchitectures(cubin);
  findTexts(cubin);
  findData(cubin);
  findFunctions(cubin);
  findPairBarrier(cubin);
  readInfo(cubin);
  return cubin;
}

}  // namespace margay::cubin
