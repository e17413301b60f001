#include "emulator/machine/tmem/product_plan.h"

#include <fmt/core.h>

namespace margay::machine {
namespace {

using ir::Factor;
using ir::kTmemLanes;
using ir::TmemMmaKind;
using ir::Type;

// The first bits of the fields of an instruction descriptor. Some differ where it has scales.
constexpr u32 kSelector = 0, kSparse = 2, kSaturates = 3, kTypeD = 4, kScaleByteB = 4, kTypeA = 7,
              kTypeB = 10, kNegatesA = 13, kNegatesB = 14, kTransposesA = 15, kTransposesB = 16,
              kColumns = 17, kScaleType = 23, kRows = 24, kScaleByteA = 29, kDeeper = 31;

std::optional<Factor> factorOf(TmemMmaKind kind, u32 number) {
  using Types = std::array<std::optional<Factor>, 8>;
  using enum Factor;
  switch (kind) {
    case TmemMmaKind::Half: return Types{F16, BF16, TF32}[number];
    case TmemMmaKind::Integer: return Types{U8, S8}[number];
    case TmemMmaKind::Byte:
    case TmemMmaKind::ScaledByte: return Types{E4M3, E5M2, std::nullopt, E2M3, E3M2, E2M1}[number];
    default: return Types{std::nullopt, F4}[number];
  }
}

ir::Packing packingOf(Factor type) {
  if (type == Factor::E2M1) return ir::Packing::Bits4;
  return type == Factor::E3M2 || type == Factor::E2M3 ? ir::Packing::Bits6 : ir::Packing::None;
}

}  // namespace

ProductPlan::ProductPlan(const WarpOp& op, u32 lane)
    : form(ir::TmemMmaForm::of(op.mods())),
      accumulates(op.src32(Sources::kAccumulates, lane) != 0),
      op_(op),
      lane_(lane),
      descriptor_(op.src32(Sources::kDescriptor, lane)),
      sparse_(field(kSparse, 1) != 0) {
  std::tie(firstRank, endRank) = ranksOf(op, lane, form.paired);
  readTypes();
  readShape();
  checkLanes();
}

void ProductPlan::require(bool condition, std::string_view what) const {
  if (condition) return;
  op_.fail(lane_, {.cause = Cause::BadTmemInstruction,
                   .reason = fmt::format("gave the instruction descriptor {:#010x}, whose {}",
                                         descriptor_, what)});
}

void ProductPlan::readTypes() {
  const auto read = [&](u32 low, std::string_view what) {
    const std::optional<Factor> type = factorOf(form.kind, field(low, 3));
    require(type.has_value(), what);
    return type.value_or(Factor{});
  };
  a = read(kTypeA, "type of A, in bits 7 to 9, is not of the instruction's kind");
  b = read(kTypeB, "type of B, in bits 10 to 12, is not of the instruction's kind");
  const auto widened = [](Factor type) {
    return packingOf(type) != ir::Packing::None ? Factor::E4M3 : type;
  };
  constexpr Type kSums[] = {Type::F16, Type::F32, Type::S32, Type::None};
  const Type sums = form.isScaled() ? Type::F32 : kSums[field(kTypeD, 2)];
  const ir::MmaForm each{
      .rows = kStripRows,
      .depth = (sparse_ ? 512 : 256) / bitsOf(a),
      .a = widened(a),
      .b = widened(b),
      .sparse = sparse_,
      .byteSums = isFloat(a) && bitsOf(a) == 8 ? ir::ByteSums::Wide : ir::ByteSums{},
      .scales = readScales()};
  const bool saturates = !isFloat(a) && field(kSaturates, 1) != 0;
  tile = {.type = sums,
          .from = sums,
          .flags = saturates ? ir::kSatFinite : u16{0},
          .aux = each.encode()};
  require(ir::isMma(tile), "types of D, A and B, in bits 4 to 12, do not go together");
  negated = field(kNegatesA, 1) != field(kNegatesB, 1);
  require(isFloat(a) || field(kNegatesA, 2) == 0, "negation, in bits 13 and 14, is of integers");
  require(a != Factor::F4 || field(kTransposesA, 2) == 0,
          "transposition, in bits 15 and 16, is of 4-bit elements");
  require(!form.aInTmem || field(kTransposesA, 1) == 0,
          "transposition, in bit 15, is of an A in tensor memory");
}

ir::BlockScales ProductPlan::readScales() {
  if (!form.isScaled()) return ir::BlockScales::None;
  const bool by16 = form.kind == TmemMmaKind::NibblesBy16, exponents = field(kScaleType, 1) != 0;
  require(exponents || by16, "scale type, in bit 23, must be UE8M0 for blocks of 32");
  if (field(kDeeper, 1) != 0) piecesOfA = 3;
  require(piecesOfA == 2 || (a == Factor::F4 && !sparse_),
          "depth of 96, in bit 31, needs dense 4-bit elements");
  scaleByteA = field(kScaleByteA, 2);
  scaleByteB = field(kScaleByteB, 2);
  const u32 scales = a != Factor::F4 ? 1 : piecesOfA * (by16 ? 2 : 1), step = scales & -scales;
  require(scaleByteA % step == 0, "scale factor id of A, in bits 29 and 30, is not aligned");
  require(scaleByteB % step == 0, "scale factor id of B, in bits 4 and 5, is not aligned");
  if (!by16) return ir::BlockScales::E8Per32;
  return exponents ? ir::BlockScales::E8Per16 : ir::BlockScales::E4M3Per16;
}

/// Where a block has fewer rows than lanes, the rest of the lanes take other columns, or are idle.
void ProductPlan::readShape() {
  const u32 blocks = endRank - firstRank;
  rows = field(kRows, 5) * kStripRows / blocks;
  columns = field(kColumns, 6) * ir::kMmaTile;
  const bool spreads = form.weightStationary || (form.paired && !sparse_);
  const u32 fewest = form.weightStationary                           ? 32
                     : form.shiftsA || (form.isScaled() && !spreads) ? 128
                                                                     : 64;
  require(std::has_single_bit(rows) && rows >= fewest && rows <= kTmemLanes,
          "M, in bits 24 to 28, is not one that the instruction has");
  const bool fits = form.weightStationary ? std::has_single_bit(columns) && columns >= 64
                                          : columns != 0 && columns % (blocks * ir::kMmaTile) == 0;
  require(fits && columns <= 256, "N, in bits 17 to 22, is not one that the instruction has");
  strips = (spreads ? kTmemLanes : rows) / kStripRows;
  stripColumns = spreads ? columns * rows / kTmemLanes : columns;
  skippedColumns = op_.src(Sources::kZeroColumns, lane_) >> 56 & 63;
  if (skippedColumns > 32)
    op_.fail(lane_,
             {.cause = Cause::BadTmemInstruction,
              .reason = "gave a zero-column mask whose shift, in bits 56 to 61, is over 32"});
}

void ProductPlan::checkLanes() {
  firstLane_ = TmemAddress(op_.src32(Sources::kD, lane_)).lane;
  const auto check = [&](bool condition, const char* reason) {
    if (!condition) op_.fail(lane_, {.cause = Cause::BadTmemAddress, .reason = reason});
  };
  const auto agrees = [&](u32 source) {
    return TmemAddress(op_.src32(source, lane_)).lane == firstLane_;
  };
  check(firstLane_ == 0 || (usesHalfOfLanes() && firstLane_ == kStripRows),
        "gave D a lane other than 0, or 16 where M leaves half of the lanes idle");
  check(!form.aInTmem || agrees(Sources::kA), "gave A a lane that is not D's");
  check(!sparse_ || agrees(Sources::kMetadata), "gave the metadata a lane that is not D's");
}

ProductPlan::Strip ProductPlan::strip(u32 index) const {
  const u32 row = index * kStripRows;
  return {usesHalfOfLanes() ? 2 * row + firstLane_ : row, row % rows, row / rows};
}

u32 ProductPlan::disabledLanes(u32 rank, const Strip& strip) const {
  const u32 first = (rank - firstRank) * kTmemLanes + strip.lane;
  return op_.src32(Sources::kDisabledLanes + first / 32, lane_) >> first % 32 & lowBits(kStripRows);
}

Panel ProductPlan::panel(char name, u32 rank, Factor type, u32 count, u32 pieces) const {
  const bool ofA = name == 'A', transposed = field(ofA ? kTransposesA : kTransposesB, 1) != 0;
  const u32 bytes = std::max(bitsOf(type) / 8, 1U);
  const u64 descriptor = op_.src(ofA ? Sources::kA : Sources::kB, lane_);
  return {name,           rank,   describedMatrix(op_, lane_, name, descriptor, transposed, bytes),
          count,          pieces, bytes,
          packingOf(type)};
}

Panel ProductPlan::panelOfA(u32 rank) const { return panel('A', rank, a, rows, piecesOfA); }

Panel ProductPlan::panelOfB(u32 rank) const {
  return panel('B', rank, b, columns / (endRank - firstRank) + skippedColumns,
               sparse_ ? 2 * piecesOfA : piecesOfA);
}

TmemArea ProductPlan::area(u32 rank, u32 source, u32 count, u32 offset) const {
  return {rank, 0, kTmemLanes, TmemAddress(op_.src32(source, lane_)).column + offset, count};
}

TmemArea ProductPlan::areaOfA(u32 rank) const {
  return area(rank, Sources::kA, piecesOfA * ir::kQuad);
}

TmemArea ProductPlan::areaOfMetadata(u32 rank) const {
  return bitsOf(a) >= 16 ? area(rank, Sources::kMetadata, 1, field(kSelector, 2))
                         : area(rank, Sources::kMetadata, 2);
}

/// Each 32 rows have a column, and the four quarters of the lanes have the same.
TmemArea ProductPlan::areaOfScales(u32 rank, bool ofA) const {
  const u32 count = ir::MmaForm::of(tile).scalesPerRow() * piecesOfA / 2;
  const u32 lastWord = ((ofA ? scaleByteA : scaleByteB) + count - 1) / u32{sizeof(u32)};
  return area(
      rank, ofA ? Sources::kScalesA : Sources::kScalesB,
      lastWord * scaleStride(ofA) + ((ofA ? rows : stripColumns) + kWarpSize - 1) / kWarpSize);
}

u32 ProductPlan::scaleStride(bool ofA) const {
  return alignUp(ofA ? rows : stripColumns, kTmemLanes) / kWarpSize;
}

TmemFootprint ProductPlan::footprint() const {
  TmemFootprint all;
  const auto addStrips = [&](std::vector<TmemArea>& areas, TmemArea whole) {
    for (u32 index = 0; index < strips; ++index)
      areas.push_back({whole.rank, strip(index).lane, kStripRows, whole.column, whole.columns});
  };
  for (u32 rank = firstRank; rank != endRank; ++rank) {
    all.panels.push_back(panelOfB(rank));
    form.aInTmem ? addStrips(all.reads, areaOfA(rank)) : all.panels.push_back(panelOfA(rank));
    if (sparse_) addStrips(all.reads, areaOfMetadata(rank));
    if (form.isScaled())
      all.reads.insert(all.reads.end(), {areaOfScales(rank, true), areaOfScales(rank, false)});
    for (u32 index = 0; index < strips; ++index) {
      const TmemArea sums{rank, strip(index).lane, kStripRows, areaOfD(rank).column, stripColumns};
      const u32 disabled = disabledLanes(rank, strip(index));
      if (accumulates && disabled == 0) all.reads.push_back(sums);
      if (disabled != lowBits(kStripRows)) all.writes.push_back(sums);
    }
    if (form.shiftsA) all.writes.push_back(areaOfA(rank));
  }
  return all;
}

}  // namespace margay::machine
