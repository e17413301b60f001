#include "jit/lower/addresses.h"

#include "emulator/machine/memory.h"

namespace margay::jit {
namespace {

using ir::Space;

u32 log2(u64 powerOfTwo) { return static_cast<u32>(std::countr_zero(powerOfTwo)); }

class AddressLowering {
 public:
  AddressLowering(Lowering& lowering, const AccessGroup& group, HandlerCall& call)
      : l_(lowering),
        b_(lowering.b),
        access_(lowering.graph[group.leader]),
        call_(call),
        id_(access_.args[0]),
        shape_(lowering.shapes[id_]),
        size_(accessSize(access_)),
        span_(group.span),
        width_(lowering.values.sizeOf(id_)),
        space_(likelySpace(lowering.graph, access_)),
        offset_(static_cast<u64>(group.lowest)) {
    if (address().isConstant()) offset_ += address().bits;
    if (space_ != access_.mods.space)
      offset_ = machine::resolve(access_.mods.space, offset_).address;
    offset_ &= lowBits(width_ * 8U);
  }

  Places place() {
    Places places = choose();
    places.space = space_;
    return places;
  }

  Places place(const SpeculatedAddress& speculated, Label miss) {
    miss_ = miss;
    Places places =
        strided(speculated.stride(), true, false, [&](u32 row) { return speculated.bases()[row]; });
    places.space = space_;
    return places;
  }

 private:
  const Node& address() const { return l_.graph[id_]; }
  bool inWindow() const { return space_ == Space::Shared || space_ == Space::Local; }
  Reg baseOf(u32 row) { return address().isConstant() ? b_.constant(0) : l_.values.base(id_, row); }
  Pointer field(size_t offset) const { return x86::inContext(cache_ + offset); }
  /// For the next instruction to read straight from the cache.
  Reg operand(size_t offset) {
    return b_.newReg(
        {.home = x86::RegInfo::Home::Context, .value = cache_ + offset, .changes = true});
  }
  Reg host() {
    return b_.load(8, space_ == Space::Local ? x86::inFrame(offsetof(Frame, local))
                                             : field(offsetof(AccessCache, host)));
  }

  bool isKnownAligned() const {
    return offset_ % size_ == 0 &&
           (address().isConstant() || shape_.laneAlignment() >= log2(size_));
  }

  /// Whether every lane is inside the kernel's own variables, whatever happens at run time.
  bool isKnownValid() const {
    const u64 bytes =
        space_ == Space::Shared ? l_.graph.kernel.sharedBytes : l_.graph.kernel.localBytes;
    const u64 bound = address().isConstant() ? 0 : address().bound;
    return inWindow() && isKnownAligned() && bound < bytes && offset_ < bytes &&
           bound + offset_ + span_ + size_ <= bytes;
  }

  void addCache(u64 reach, u64 unit, bool gathers) {
    const auto access = access_.op == ir::Op::Load ? machine::Access::Read : machine::Access::Write;
    cache_ = b_.reserve(sizeof(AccessCache), alignof(AccessCache));
    const bool addsFloats = access_.op == ir::Op::Atomic && ir::isFloat(access_.mods.type);
    call_.renews(static_cast<u32>(l_.native.caches.size()));
    l_.native.caches.push_back(
        {cache_, space_, access, reach + span_, unit, 0, gathers, addsFloats});
  }

  /// A gather reads whole words. The host's memory for a window has room for that at its end.
  u32 reachOfOne() const { return inWindow() ? size_ : std::max(size_, 4U); }

  u64 reachOfRow(s64 stride) const {
    const bool exact = stride == 0 || (stride == size_ && elementCount(access_) == 1);
    return static_cast<u64>(std::abs(stride)) * (l_.geometry.rowLanes - 1) +
           (exact ? size_ : reachOfOne());
  }

  Places choose() {
    if (l_.shapes.isLoneLocal(access_)) return localOfLoneLane();
    if (space_ == Space::Local) return shape_.isUniform() ? localRow() : scatteredLocal();
    if (const std::optional<Indexing> indexing = indexingOf(l_.graph, l_.shapes, access_);
        indexing && space_ == Space::Global) {
      return fromParameter(*indexing);
    }
    if (const std::optional<s64> stride = accessStride(l_.shapes, access_))
      return strided(
          *stride, shape_.perRow || (shape_.term != kNone && l_.shapes[shape_.term].perRow),
          isKnownValid() && shape_.term == kNone, [&](u32 row) { return firstAddress(row); });
    const auto scale = static_cast<u64>(shape_.scale);
    const bool indexes = shape_.isLinear() && shape_.stride == 0 && !shape_.perRow &&
                         std::has_single_bit(scale) && isSmallStride(shape_.scale) &&
                         scale >= size_;
    if (indexes && !isKnownValid()) return indexed();
    Places places{.kind = Places::Kind::Scattered, .offsets = checkedOffsets()};
    places.rows[0] = {space_ == Space::Shared ? x86::kShared : host()};
    return places;
  }

  /// The address of a row's first lane, less the instruction's offset.
  Reg firstAddress(u32 row) {
    if (shape_.term == kNone) return baseOf(row);
    const Reg index = l_.values.base(shape_.term, row);
    if (const s64 span = l_.shapes[shape_.term].stride * (l_.geometry.rowLanes - 1);
        span != 0 && !l_.shapes.neverWraps(shape_.term)) {
      const auto [condition, limit] = wrapTest(span, shape_.signedTerm);
      b_.branch(condition, 4, index, b_.constant(limit), call_.slowPath());
    }
    return b_.scalar(Code::Add, 8, scaledIndex(b_, shape_, index), baseOf(row));
  }

  Reg distanceFromCache(Reg address, u64 offset) {
    if (inWindow()) return b_.scalarImm(Code::Add, width_, address, offset);
    if (width_ == 8) {
      l_.native.caches.back().bias = offset;
    } else {
      address = b_.scalarImm(Code::Add, width_, address, offset);
    }
    return b_.scalar(Code::Sub, 8, address, operand(offsetof(AccessCache, base)));
  }

  u64 scalarUnit() const { return inWindow() && isKnownAligned() ? 1 : size_; }

  /// Rotating a misaligned distance makes it huge, so one comparison tests both things.
  void checkDistance(Reg distance) {
    if (scalarUnit() > 1) distance = b_.scalar(Code::RotateRight, 8, distance, kNone, log2(size_));
    b_.branch(Condition::AboveEqual, 8, distance, operand(offsetof(AccessCache, limit)),
              miss_ != kNone ? miss_ : call_.slowPath());
  }

  /// `first` gives the address of a row's first lane.
  template <class First>
  Places strided(s64 stride, bool perRow, bool known, First first) {
    const s64 span = stride * (l_.geometry.rowLanes - 1), lowest = std::min<s64>(span, 0);
    if (!known) addCache(reachOfRow(stride), scalarUnit(), false);
    Places places{.stride = stride};
    for (u32 row = 0; row < (perRow ? l_.geometry.rows : 1); ++row) {
      if (known) {
        places.rows[row] = {x86::kShared, baseOf(row), static_cast<s64>(offset_)};
        continue;
      }
      const Reg distance = distanceFromCache(first(row), offset_ + static_cast<u64>(lowest));
      checkDistance(distance);
      places.rows[row] = {x86::kShared, distance, -lowest};
    }
    return withBase(places, perRow);
  }

  Places withBase(Places places, bool perRow) {
    const Reg base = space_ == Space::Shared ? x86::kShared : host();
    for (u32 row = 0; row < l_.geometry.rows; ++row) {
      if (!perRow) places.rows[row] = places.rows[0];
      places.rows[row].base = base;
    }
    return places;
  }

  /// The runner has settled alignment and wrapping, so a row costs a subtraction and a comparison.
  Places fromParameter(const Indexing& address) {
    constexpr u32 kLargestShift = 3;
    const Shape& index = l_.shapes[address.index];
    const s64 scale = s64{1} << address.shift, span = index.stride * (l_.geometry.rowLanes - 1),
              lowest = std::min<s64>(span, 0) * scale;
    Places places{.stride = index.stride * scale};
    addCache(reachOfRow(places.stride), static_cast<u64>(scale), false);
    CacheSpec& spec = l_.native.caches.back();
    spec.bias = offset_ + static_cast<u64>(lowest);
    spec.indexed = {b_.offsetOf(l_.values.base(address.pointer)), size_,
                    (address.isSigned ? INT32_MIN : 0) - std::min<s64>(span, 0),
                    (address.isSigned ? INT32_MAX : s64{UINT32_MAX}) - std::max<s64>(span, 0)};
    const auto shift = static_cast<u8>(std::min(address.shift, kLargestShift));
    for (u32 row = 0; row < l_.values.baseCount(address.index); ++row) {
      const Reg distance = b_.scalar(Code::Sub, 4, l_.values.base(address.index, row),
                                     operand(offsetof(AccessCache, base)));
      b_.branch(Condition::AboveEqual, 8, distance, operand(offsetof(AccessCache, limit)),
                call_.slowPath());
      places.rows[row] = {kNone, b_.scalarImm(Code::ShiftLeft, 8, distance, address.shift - shift),
                          -lowest, shift};
    }
    return withBase(places, index.perRow);
  }

  Reg checkedLocalOffset() {
    const Reg distance = distanceFromCache(baseOf(0), offset_);
    if (!isKnownValid()) {
      addCache(size_, scalarUnit(), false);
      checkDistance(distance);
    }
    return distance;
  }

  Places localOfLoneLane() {
    const Reg distance = checkedLocalOffset();
    const Reg lane = b_.scalar(Code::CountTrailingZeros, 4, x86::kActive);
    Reg base = b_.scalar(Code::Add, 8, b_.scalarImm(Code::ShiftLeft, 4, lane, 2), host());
    if (size_ < 4) base = b_.scalar(Code::Add, 8, base, b_.scalarImm(Code::And, 4, distance, 3));
    const Reg word = size_ < 4 ? b_.scalarImm(Code::And, 4, distance, ~3U) : distance;
    Places places;
    places.rows.fill({base, b_.scalarImm(Code::ShiftLeft, 4, word, log2(kWarpSize))});
    return places;
  }

  /// One offset in every lane's local memory is a row of consecutive words.
  Places localRow() {
    const Reg bytes = checkedLocalOffset();
    const Reg distance = size_ < 4 ? b_.scalarImm(Code::And, 4, bytes, ~3U) : bytes;
    const std::optional<u64> fixed = isKnownValid() ? b_.constantOf(distance) : std::nullopt;
    const Pointer words = fixed ? Pointer{host(), kNone, static_cast<s64>(*fixed * kWarpSize)}
                                : Pointer{host(), b_.scalarImm(Code::Mul, 8, distance, kWarpSize)};
    Places places{.stride = 4};
    if (size_ < 4)
      places.firstBit = b_.scalarImm(Code::ShiftLeft, 4, b_.scalarImm(Code::And, 4, bytes, 3), 3);
    for (u32 row = 0; row < l_.geometry.rows; ++row)
      places.rows[row] = words + row * l_.geometry.rowLanes * 4;
    return places;
  }

  Places scatteredLocal() {
    const Slices offsets = checkedOffsets();
    Places places{.kind = Places::Kind::Scattered};
    places.offsets = l_.eachSlice([&](u32 s) {
      Reg word = offsets[s].low,
          within = b_.wordsOf([&](u32 i) { return (s * b_.sliceLanes() + i) * 4; });
      if (size_ < 4) {
        within = b_.vector(Code::vpaddd, b_.vector(Code::vpand, word, b_.splat(3)), within);
        word = b_.vector(Code::vpand, word, b_.splat(~3U));
      }
      return Slice{
          b_.vector(Code::vpaddd, b_.vectorImm(Code::vpslld, word, log2(kWarpSize)), within)};
    });
    places.rows[0] = {host()};
    return places;
  }

  /// Takes the slow path unless each active lane's index is below the cache's limit and has none of
  /// the `forbidden` bits.
  void checkIndices(const Slices& indices, u32 forbidden) {
    const Reg limit = b_.loadVector(field(offsetof(AccessCache, limit)), Code::LoadBroadcast, 4);
    const auto wrongOf = [&](Reg index, Reg bits) {
      const Reg beyond = compareInts(b_, 4, Condition::AboveEqual, index, limit);
      return forbidden == 0
                 ? beyond
                 : combine(b_, ir::Op::Or, beyond,
                           compareInts(b_, 4, Condition::Overlap, bits, b_.splat(forbidden)));
    };
    if (b_.hasMasks()) {
      const Slices wrong =
          l_.eachSlice([&](u32 s) { return Slice{wrongOf(indices[s].low, indices[s].low)}; });
      return b_.branch(Condition::Overlap, 4, bitsOf(b_, wrong, l_.geometry.slices), x86::kActive,
                       call_.slowPath());
    }
    const Slices active = l_.values.active();
    Reg largest = kNone, all = kNone;
    l_.eachSlice([&](u32 s) {
      const Reg index = b_.blend(4, active[s].low, indices[s].low, b_.splat(0));
      largest = s == 0 ? index : b_.vector(Code::vpmaxud, largest, index);
      all = s == 0 ? index : b_.vector(Code::vpor, all, index);
      return Slice{};
    });
    b_.branchIfAny(wrongOf(largest, all), call_.slowPath());
  }

  /// For a uniform pointer plus a scaled 32-bit index, which never needs 64-bit lanes.
  Places indexed() {
    constexpr u64 kFarthest = u64{1}
                              << 30;  // So that adding it to an index cannot wrap into range.
    const auto scale = static_cast<u64>(shape_.scale);
    const Slices terms = l_.values.slices(shape_.term);
    l_.values.active();  // Made before any check, it serves later accesses too.
    addCache(scale - size_ + reachOfOne(), scale, true);
    const Reg distance = distanceFromCache(baseOf(0), offset_);
    if (size_ > 1)
      b_.branch(Condition::Overlap, 4, distance, b_.constant(size_ - 1), call_.slowPath());
    const Reg first = b_.scalarImm(Code::ShiftRightSigned, 8, distance, log2(scale));
    b_.branch(Condition::AboveEqual, 8, b_.scalarImm(Code::Add, 8, first, kFarthest),
              b_.constant(2 * kFarthest - 1), call_.slowPath());
    const Reg firsts = b_.broadcast(4, first);
    const Slices indices = l_.eachSlice([&](u32 s) {
      const Reg index = b_.vector(Code::vpaddd, terms[s].low, firsts);
      if (shape_.signedTerm || l_.graph[shape_.term].bound <= lowBits(31)) return Slice{index};
      return Slice{b_.blend(4, whereNegative(b_, 4, terms[s].low), terms[s].low, index)};
    });
    checkIndices(indices, 0);
    Places places{.kind = Places::Kind::Scattered};
    places.offsets = scale == 1 ? indices : l_.eachSlice([&](u32 s) {
      return Slice{b_.vectorImm(Code::vpslld, indices[s].low, log2(scale))};
    });
    places.rows[0] = {host(),
                      scale > size_ ? b_.scalarImm(Code::And, 4, distance, scale - 1) : kNone};
    return places;
  }

  /// Each lane's distance from the cache's base.
  Slices checkedOffsets() {
    const bool known = isKnownValid();
    if (!known) addCache(reachOfOne(), 1, true);
    const Slices addresses = l_.values.slices(id_);
    const u64 offset = offset_ - (address().isConstant() ? address().bits : 0);
    const Reg distance = distanceFromCache(b_.constant(0), offset),
              shift = b_.broadcast(width_, distance);
    const Slices offsets = l_.eachSlice([&](u32 s) {
      const Code add = width_ == 8 ? Code::vpaddq : Code::vpaddd;
      const Slice sum =
          b_.constantOf(distance) == 0
              ? addresses[s]
              : eachHalf([&](Reg x) { return b_.vector(add, x, shift); }, addresses[s]);
      if (!sum.isWide()) return sum;
      const Reg low = lowWords(b_, sum);
      if (known) return Slice{low};
      return Slice{b_.blend(4,
                            compareInts(b_, 4, Condition::Equal, highWords(b_, sum), b_.splat(0)),
                            low, b_.splat(~0U))};
    });
    if (!known) checkIndices(offsets, isKnownAligned() ? 0 : size_ - 1);
    return offsets;
  }

  Lowering& l_;
  Builder& b_;
  const Node& access_;
  HandlerCall& call_;
  ValueId id_;
  const Shape& shape_;
  u32 size_;
  u32 span_;  ///< How much further on the group's last member is.
  u8 width_;  ///< Of an address.
  Space space_;
  u64 offset_;  ///< Includes the base, if that is a constant.
  u32 cache_ = 0;
  Label miss_ = kNone;
};

}  // namespace

Places placeAccess(Lowering& lowering, const AccessGroup& group, HandlerCall& call) {
  return AddressLowering(lowering, group, call).place();
}

Places placeSpeculated(Lowering& lowering, const AccessGroup& group, HandlerCall& call,
                       const SpeculatedAddress& address, Label miss) {
  return AddressLowering(lowering, group, call).place(address, miss);
}

}  // namespace margay::jit
