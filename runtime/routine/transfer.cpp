#include "runtime/routine/transfer.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace margay::runtime {
namespace {

constexpr u64 kPieceBytes = kHugePageBytes;
constexpr size_t kSource = 0, kTarget = 1;

Transfer::End locate(const Memory& memory, Operand& operand) {
  const DevicePtr address = operand.box.address;
  const u64 reach = reachOf(operand.box, operand.extent);
  const auto requireValid = [&](bool valid) {
    if (!valid && memory.plugin() != nullptr)
      memory.plugin()->refused(operand.writes() ? Misuse::Write : Misuse::Read, address, reach);
    require(valid);
  };
  if (std::optional<Allocation> allocation = memory.findAllocation(address)) {
    requireValid(allocation->holds(address, reach));
    requireValid(allocation->origin != Origin::Mapped || memory.space().covers(address, reach));
    require(allocation->writable || !operand.writes());
    operand.host = allocation->hostAt(address);
    operand.owner = std::move(allocation->owner);
    return {allocation->kind, allocation->home, allocation->synchronous};
  }
  requireValid(!memory.isDeviceAddress(address));
  require(address != 0 && operand.box.side < Side::Device);
  checkedSum(address, reach);
  operand.host = reinterpret_cast<std::byte*>(address);
  operand.box.address = 0;
  return {};
}

/// Pieces and rows start on elements, so the pattern always starts with its first byte.
void repeat(u32 pattern, std::byte* into, u64 count) {
  if (pattern == std::rotl(pattern, 8)) {
    std::memset(into, static_cast<u8>(pattern), count);
    return;
  }
  u64 done = 0;
  for (; done + sizeof pattern <= count; done += sizeof pattern)
    std::memcpy(into + done, &pattern, sizeof pattern);
  std::memcpy(into + done, &pattern, count - done);
}

}  // namespace

Transfer::Transfer(const Memory& memory, const CopyWork& work)
    : operands_{{{Operand::Use::CopyToNext, work.from, work.extent},
                 {Operand::Use::Write, work.to, work.extent}}},
      bytes_(work.extent.volume()) {
  require(bytes_ != 0);
  target_ = locate(memory, operands_[kTarget]);
  source_ = locate(memory, operands_[kSource]);
}

Transfer::Transfer(const Memory& memory, const FillWork& work)
    : operands_{{{}, {Operand::Use::Write, work.to, work.extent}}}, bytes_(work.extent.volume()) {
  const u32 size = work.elementBytes;
  require(bytes_ != 0 && (size == 1 || size == 2 || size == 4) && work.to.address % size == 0 &&
          work.extent.width % size == 0);
  require(work.extent.isOneRow() ||
          (work.extent.width <= work.to.rowPitch && work.to.rowPitch % size == 0));
  target_ = locate(memory, operands_[kTarget]);
  require(target_.kind.has_value());
  const u32 ones = size == 1 ? 0x01010101 : size == 2 ? 0x00010001 : 1;
  pattern_ = (work.value & ~u32{0} >> (32 - 8 * size)) * ones;
}

void Transfer::stageSource() {
  Operand& source = operands_[kSource];
  const ByteExtent extent = source.extent;
  const std::shared_ptr<std::byte[]> buffer(new std::byte[bytes_]);
  for (u64 row = 0; row < extent.height * extent.depth; ++row)
    std::memcpy(buffer.get() + row * extent.width, source.row(row), extent.width);
  source = {
      source.use, {0, extent.width, extent.width * extent.height}, extent, buffer.get(), buffer};
  source_ = {};
}

u64 Transfer::prepare(const Resolver& memory) {
  memory.resolve(std::span(operands_).subspan(pattern_ ? kTarget : kSource));
  return (bytes_ - 1) / kPieceBytes + 1;
}

bool Transfer::isBrief() const { return bytes_ <= kPieceBytes; }

/// The bytes are numbered row by row.
void Transfer::run(u64 piece) const {
  const auto& [source, target] = operands_;
  const u64 width = target.extent.width, end = std::min((piece + 1) * kPieceBytes, bytes_);
  for (u64 begin = piece * kPieceBytes; begin < end;) {
    const u64 row = begin / width, column = begin % width;
    const u64 count = std::min(width - column, end - begin);
    if (pattern_) {
      repeat(*pattern_, target.row(row) + column, count);
    } else {
      std::memmove(target.row(row) + column, source.row(row) + column, count);
    }
    begin += count;
  }
}

}  // namespace margay::runtime
