#include "emulator/sass/cubin_code.h"

#include <fmt/core.h>

#include "emulator/base/address_map.h"

namespace margay::sass {
namespace {

/// The routines that ptxas adds have no address that a program could take.
bool isCompilerRoutine(std::string_view name) { return name.find("$__cuda_") != name.npos; }

}  // namespace

CubinCode::CubinCode(const cubin::Layout& layout, const cubin::LineTable& lines,
                     const cubin::Function& kernel, const Placement& placement)
    : cubin_(layout.cubin()),
      layout_(layout),
      lines_(lines),
      kernel_(kernel),
      placement_(placement),
      family_(familyOf(cubin_.architecture)) {}

Entry CubinCode::entry() const {
  Callee function = describe(kernel_);
  function.frameBytes = kernel_.stackBytes;
  Entry entry{function,
              cubin_.architecture,
              cubin_.file.pointerBytes,
              reservedShared(cubin_.architecture).leading + cubin_.staticSharedBytes(kernel_),
              placement_.constants,
              placement_.narrowBase,
              kernel_.parameters.empty() ? std::nullopt : std::optional(kernel_.parameterBase)};
  if (const std::optional<u32> barrier = cubin_.tmemPairBarrier) entry.tmemPairBarrier = *barrier;
  return entry;
}

Callee CubinCode::describe(const cubin::Function& function) const {
  return {std::string(function.ownName()), cubin_.addressOf(function.entry)};
}

std::vector<std::byte> CubinCode::relocate(u32 section) const {
  std::vector<std::byte> bytes(cubin_.section(section).size);
  layout_.copy(section, 0, bytes, placement_);
  return bytes;
}

cubin::Location CubinCode::locate(const Fetched& fetched) const {
  return cubin_.locate(fetched.address()).value();
}

Fetched CubinCode::fetch(u64 address) {
  const std::optional<cubin::Location> place = cubin_.locate(address);
  if (!place) {
    cubin_.section(kernel_.entry.section)
        .fail(fmt::format("control reaches {:#x}, where there is no code",
                          static_cast<s64>(address - cubin_.addressOf({kernel_.entry.section}))));
  }
  auto text = texts_.find(place->section);
  if (text == texts_.end()) text = texts_.emplace(place->section, relocate(place->section)).first;
  std::optional<Fetched> fetched =
      family_.decode(cubin_.architecture, text->second, address - place->offset, place->offset);
  if (!fetched) {
    cubin_.section(place->section)
        .fail(fmt::format("control reaches {:#x}, where no instruction starts", place->offset));
  }
  return std::move(*fetched);
}

std::optional<Callee> CubinCode::findFunction(u64 address) const {
  if (const elf::Symbol* symbol = layout_.findExternal(address)) {
    return Callee{std::string(symbol->name), address, false};
  }
  const std::optional<cubin::Location> place = cubin_.locate(address);
  const auto found = place ? cubin_.functions.find(*place) : cubin_.functions.end();
  if (found == cubin_.functions.end() || found->second.kernel) return std::nullopt;
  return describe(found->second);
}

std::vector<Callee> CubinCode::pointerTargets(const Fetched& call, bool absolute) const {
  std::vector<Callee> targets;
  if (absolute) {
    for (const u64 address : layout_.addressTaken()) {
      if (std::optional<Callee> callee = findFunction(address)) targets.push_back(*callee);
    }
    return targets;
  }
  const u32 section = locate(call).section;
  for (auto next = cubin_.functions.lower_bound({section});
       next != cubin_.functions.end() && next->first.section == section; ++next) {
    const cubin::Function& function = next->second;
    if (!function.kernel && !isCompilerRoutine(function.name))
      targets.push_back(describe(function));
  }
  return targets;
}

std::vector<u64> CubinCode::jumpTargets(const Fetched& jump) const {
  const cubin::Location place = locate(jump);
  const auto& known = cubin_.texts.at(place.section).branchTargets;
  const auto found = known.find(place.offset);
  if (found == known.end()) return {};
  std::vector<u64> targets = found->second;
  for (u64& target : targets) target += jump.base;
  return targets;
}

bool CubinCode::holdsTarget(const Fetched& jump, u64 address) const {
  const std::optional<cubin::Location> place = cubin_.locate(address);
  return place && place->section == locate(jump).section &&
         place->offset % (jump.next - jump.address()) == 0;
}

std::optional<std::vector<std::byte>> CubinCode::readBank(u32 bank) const {
  const std::optional<u32> section = cubin_.findBank(cubin_.texts.at(kernel_.entry.section), bank);
  return section ? std::optional(relocate(*section)) : std::nullopt;
}

void CubinCode::findSource(const Fetched& fetched, ir::Origin& origin) const {
  const cubin::LineTable::Line line = lines_.find(locate(fetched));
  origin.file = line.file;
  origin.line = line.number;
}

std::vector<ir::SourceLine> CubinCode::inlinedCalls(const Fetched& fetched) const {
  return lines_.callsAround(lines_.find(locate(fetched)));
}

}  // namespace margay::sass
