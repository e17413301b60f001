#include "jit/run/call_sites.h"

#include "emulator/machine/memory.h"
#include "emulator/machine/rows.h"

namespace margay::jit {
namespace {

template <class T>
void expandAffine(const Geometry& geometry, const ShortOperand& operand, std::byte* rows) {
  u64 bases[kMaxSlices];
  std::memcpy(bases, rows + operand.row, sizeof bases);
  T values[kWarpSize];
  for (u32 lane = 0, row = 0, column = 0; lane < kWarpSize; ++lane) {
    values[lane] = static_cast<T>(bases[row] + column * static_cast<u64>(operand.stride));
    if (++column < geometry.rowLanes) continue;
    column = 0;
    row += row + 1 < operand.bases ? 1 : 0;
  }
  for (u32 lane = 0; operand.termRow != ir::kNone && lane < kWarpSize; ++lane) {
    const u32 term = reinterpret_cast<const u32*>(rows + operand.termRow)[lane];
    const u64 widened = operand.signedTerm ? static_cast<u64>(s64{static_cast<s32>(term)}) : term;
    values[lane] += static_cast<T>(widened * static_cast<u64>(operand.scale));
  }
  std::memcpy(rows + operand.row, values, sizeof values);
}

AccessCache cacheOf(const CacheSpec& spec, const machine::ValidRange& range) {
  return {range.base - spec.bias,
          range.size < spec.reach ? 0 : (range.size - spec.reach) / spec.unit + 1, range.host};
}

AccessCache cacheOfIndices(const CacheSpec& spec, const IndexSpec& indices,
                           const ExecutionContext& context, const machine::ValidRange& range) {
  constexpr s64 kFarthest = s64{1} << 60;
  u64 origin = 0;
  std::memcpy(&origin, reinterpret_cast<const std::byte*>(&context) + indices.pointer, 8);
  origin += spec.bias;
  const auto distance = static_cast<s64>(range.base - origin);
  if (origin % indices.alignment != 0 || range.size < spec.reach || distance < -kFarthest ||
      distance > kFarthest) {
    return {};
  }
  const int shift = std::countr_zero(spec.unit);
  const s64 least = std::max(indices.least, -(-distance >> shift)),
            most = std::min(indices.most,
                            (distance + static_cast<s64>(range.size - spec.reach)) >> shift);
  if (least > most) return {};
  return {static_cast<u64>(least), static_cast<u64>(most - least + 1),
          range.at(origin + static_cast<u64>(least << shift))};
}

bool isWindow(ir::Space space) { return space == ir::Space::Shared || space == ir::Space::Local; }

}  // namespace

void expandOperands(const Geometry& geometry, const CallSite& site, std::byte* rows) {
  for (const ShortOperand& operand : site.operands) {
    if (operand.form == ShortOperand::Form::Affine) {
      operand.wide ? expandAffine<u64>(geometry, operand, rows)
                   : expandAffine<u32>(geometry, operand, rows);
      continue;
    }
    auto* row = reinterpret_cast<u32*>(rows + operand.row);
    const LaneMask bits = row[0];
    for (u32 lane = 0; lane < kWarpSize; ++lane)
      row[lane] = (bits & machine::kLaneBits<u32>[lane]) != 0 ? 1 : 0;
  }
}

void flattenResults(const Geometry& geometry, const machine::WarpOp& op) {
  for (u32 row = 0; row < geometry.rows; ++row) {
    // A row with no active lane takes another's results, which serves uniform values too.
    const LaneMask inRow = op.mask() & geometry.lanesOfRow(row);
    const u32 lane = machine::firstLane(inRow != 0 ? inRow : op.mask());
    for (u32 i = 0; i < op.dstCount(); ++i) op.setDst(i, row * geometry.rowLanes, op.dst(i, lane));
  }
}

void renewCache(const CacheSpec& spec, const ir::Mods& mods, const machine::Block& block,
                const ExecutionContext& context, u64 address, AccessCache& cache) {
  constexpr u64 kGatherReach = u64{1} << 30, kWidestAlignment = 32;
  if (isWindow(spec.space)) return;
  if (spec.onlyGlobal && machine::resolve(mods.space, address).space != ir::Space::Global) return;
  const machine::ValidRange whole = machine::validRangeOf(block, mods, address, spec.access);
  if (spec.indexed) {
    cache = cacheOfIndices(spec, *spec.indexed, context, whole);
    return;
  }
  u64 first = whole.base, end = whole.base + whole.size;
  if (spec.gathers && whole.size > kGatherReach) {
    first = address - std::min(address - first, kGatherReach / 2);
    end = std::min(end, first + kGatherReach);
  }
  first = alignUp(first, kWidestAlignment);  // The code tests the alignment of offsets from it.
  cache = first < end ? cacheOf(spec, {first, end - first, whole.at(first)}) : AccessCache{};
}

void resetCache(const CacheSpec& spec, const machine::Block& block, AccessCache& cache) {
  const u32 size =
      spec.space == ir::Space::Shared ? block.cluster->sharedBytes : block.cluster->localBytes;
  cache = isWindow(spec.space) ? cacheOf(spec, {0, size, block.shared}) : AccessCache{};
}

}  // namespace margay::jit
