#include "jit/lower/values.h"

#include <bit>

namespace margay::jit {

using ir::RegClass;
using Role = LiveSlot::Role;

namespace {

Reg progression(Builder& b, bool wide, u64 first, s64 stride) {
  return b.wordsOf([&](u32 i) {
    const u64 value = first + (wide ? i / 2 : i) * static_cast<u64>(stride);
    return wide ? value >> i % 2 * 32 : value;
  });
}

}  // namespace

Values::Values(const Graph& graph, const Shapes& shapes, Builder& builder,
               std::vector<std::vector<x86::Inst>>& bodies)
    : graph_(graph),
      shapes_(shapes),
      nans_(graph),
      b_(builder),
      bodies_(bodies),
      forms_(graph.nodes.size()) {}

void Values::moveTo(BlockId block) {
  block_ = block;
  forgetActive();
}

template <class Form, class Make>
Form Values::formOf(ValueId id, Form Forms::*form, BlockId Forms::*madeAt, Make make) {
  if (isUsable(forms_[id].*madeAt)) return forms_[id].*form;
  const BlockId place = cold_ ? block_ : graph_.hoisted(graph_[id].block, block_);
  const bool hoists = place != block_;
  std::vector<x86::Inst>* list = hoists ? b_.appendTo(&bodies_[place]) : nullptr;
  const BlockId block = std::exchange(block_, place);
  const u32 skippable = std::exchange(skippable_, hoists ? 0 : skippable_), slice = b_.setSlice(0);
  const Form made = make();
  if (skippable_ == 0) {
    forms_[id].*form = made;
    forms_[id].*madeAt = place;
  }
  describe(id, made);
  b_.setSlice(slice);
  skippable_ = skippable;
  block_ = block;
  if (hoists) b_.appendTo(list);
  return made;
}

Reg Values::base(ValueId id, u32 row) {
  if (graph_[id].isConstant()) return b_.constant(graph_[id].bits);
  const Bases bases = formOf(id, &Forms::bases, &Forms::basesAt, [&] {
    const Slices vectors = slices(id);
    Bases made{};
    for (u32 i = 0; i < baseCount(id); ++i) {
      made[i] =
          b_.scalar(Code::FirstElement, sizeOf(id), vectors[graph_.geometry.firstSliceOf(i)].low);
    }
    return made;
  });
  return bases[shapes_[id].perRow ? row : 0];
}

Slices Values::looseSlices(ValueId id) {
  if (graph_[id].isConstant() && graph_[id].cls != RegClass::Pred) return spreadLinear(id);
  return formOf(id, &Forms::loose, &Forms::looseAt, [&] {
    if (graph_[id].cls != RegClass::Pred) return spreadLinear(id);
    if (!shapes_[id].isUniform()) return predicateOf(bits(id));
    Slices same;
    same.fill({uniformPredicate(b_, bits(id))});
    return same;
  });
}

Slices Values::slices(ValueId id) {
  if (!nans_.isLoose(id)) return looseSlices(id);
  return formOf(id, &Forms::exact, &Forms::exactAt, [&] {
    const Slices loose = looseSlices(id);
    Slices exact;
    for (u32 s = 0; s < graph_.geometry.slices; ++s) {
      b_.setSlice(s);
      exact[s] =
          s > 0 && loose[s] == loose[s - 1] ? exact[s - 1] : Slice{canonicalNans(b_, loose[s].low)};
    }
    return exact;
  });
}

Slices Values::slicesFor(ValueId user, ValueId id) {
  // A conversion from a half has a loose result, but reads the low bits of its source.
  const bool ignoresBits =
      nans_.takesLoose(user) || (nans_.isLoose(user) && !graph_[user].is(ir::Op::Convert));
  return ignoresBits ? looseSlices(id) : slices(id);
}

Slice Values::scaledTerm(const Shape& shape, Reg term) {
  const auto scale = static_cast<u64>(shape.scale);
  const bool fitsWord =
      shape.signedTerm ? shape.scale == static_cast<s32>(shape.scale) : scale <= lowBits(32);
  return eachHalf(
      [&](Reg x) {
        if (scale == 1) return x;
        if (std::has_single_bit(scale))
          return b_.vectorImm(Code::vpsllq, x, std::countr_zero(scale));
        if (fitsWord)
          return b_.vector(shape.signedTerm ? Code::vpmuldq : Code::vpmuludq, x, b_.splat64(scale));
        return multiply64(b_, x, b_.splat64(scale));
      },
      widenWords(b_, term, shape.signedTerm));
}

Slices Values::spreadLinear(ValueId id) {
  const Shape& shape = shapes_[id];
  const Geometry& geometry = graph_.geometry;
  const bool wide = sizeOf(id) == 8;
  const Slices terms = shape.term != kNone ? slices(shape.term) : Slices{};
  const u32 outer = b_.setSlice(0);
  Slices result;
  Reg spread = kNone;
  for (u32 s = 0; s < geometry.slices; ++s) {
    b_.setSlice(s);
    const Reg scalar = base(id, geometry.rowOf(s));
    const std::optional<u64> known = b_.constantOf(scalar);
    if (!known && (s == 0 || (shape.perRow && geometry.columnOf(s) == 0)))
      spread = b_.broadcast(sizeOf(id), scalar);
    const auto fromColumn = [&](u32 first) {
      if (!known && shape.stride == 0) return spread;
      const Reg steps = progression(
          b_, wide, known.value_or(0) + first * static_cast<u64>(shape.stride), shape.stride);
      return known ? steps : b_.vector(wide ? Code::vpaddq : Code::vpaddd, spread, steps);
    };
    result[s].low = fromColumn(geometry.columnOf(s));
    if (wide) result[s].high = fromColumn(geometry.columnOf(s) + b_.sliceLanes() / 2);
    if (shape.term == kNone) continue;
    const Slice term = scaledTerm(shape, terms[s].low);
    result[s] = known == 0 && shape.stride == 0
                    ? term
                    : eachHalf([&](Reg x, Reg y) { return b_.vector(Code::vpaddq, x, y); }, term,
                               result[s]);
  }
  b_.setSlice(outer);
  return result;
}

Values::Run Values::run(ValueId id, s64 stride) {
  return formOf(id, &Forms::run, &Forms::runAt, [&] {
    const Geometry& geometry = graph_.geometry;
    const Slices lanes = slices(id);
    const bool wide = sizeOf(id) == 8;
    Run made;
    Reg first = kNone, agreeing = kNone;
    const auto compare = [&](Reg vector, u32 column) {
      if (stride != 0)
        vector = b_.vector(wide ? Code::vpsubq : Code::vpsubd, vector,
                           progression(b_, wide, column * static_cast<u64>(stride), stride));
      const Reg equal = compareInts(b_, 4, Condition::Equal, vector, first);
      agreeing = agreeing == kNone ? equal : combine(b_, ir::Op::And, agreeing, equal);
    };
    for (u32 s = 0; s < geometry.slices; ++s) {
      const u32 column = geometry.columnOf(s);
      if (column == 0) {
        made.bases[geometry.rowOf(s)] = b_.scalar(Code::FirstElement, sizeOf(id), lanes[s].low);
        first = b_.vector(Code::vpermd, b_.splat64(wide ? u64{1} << 32 : 0), lanes[s].low);
      }
      compare(lanes[s].low, column);
      if (wide) compare(lanes[s].high, column + b_.sliceLanes() / 2);
    }
    made.agreeing = bitsOf(b_, agreeing);
    return made;
  });
}

Reg Values::bits(ValueId id) {
  if (graph_[id].isConstant()) return b_.constant(graph_[id].bits != 0 ? kAllLanes : 0);
  return formOf(id, &Forms::bits, &Forms::bitsAt, [&] { return gatherBits(id); });
}

Reg Values::gatherBits(ValueId id) {
  const Slices predicates = looseSlices(id);
  return shapes_[id].isUniform() ? uniformBits(b_, predicates[0].low)
                                 : bitsOf(b_, predicates, graph_.geometry.slices);
}

Slices Values::active() {
  if (active_) return *active_;
  const Slices signs = predicateOf(x86::kActive);
  if (skippable_ == 0) active_ = signs;
  return signs;
}

void Values::defineBases(ValueId id, const Bases& bases) {
  forms_[id].bases = bases;
  forms_[id].basesAt = graph_[id].block;
  describe(id, bases);
}

void Values::defineSlices(ValueId id, const Slices& slices) {
  forms_[id].loose = slices;
  forms_[id].looseAt = graph_[id].block;
  describe(id, slices);
}

void Values::defineBits(ValueId id, Reg bits) {
  forms_[id].bits = bits;
  forms_[id].bitsAt = graph_[id].block;
  describe(id, bits);
}

// Strands merge lane by lane, so each register says which lanes it speaks for. One that speaks for
// several sets of lanes is common to them, and must be equal in both strands.

void Values::describe(Reg reg, Role role, u32 firstLane) {
  x86::RegInfo& info = b_.function().regs[reg];
  if (info.described && (info.role != role || info.firstLane != firstLane)) role = Role::Common;
  info.described = true;
  info.role = role;
  info.firstLane = static_cast<u8>(firstLane);
}

void Values::describe(ValueId id, const Slices& slices) {
  const bool isMask = b_.hasMasks() && graph_[id].cls == RegClass::Pred;
  const Role role = shapes_[id].isFlat() ? Role::Common
                    : isMask             ? Role::Bits
                    : sizeOf(id) == 8    ? Role::Doubles
                                         : Role::Words;
  for (u32 s = 0; s < graph_.geometry.slices; ++s) {
    describe(slices[s].low, role, s * b_.sliceLanes());
    if (slices[s].isWide())
      describe(slices[s].high, role, s * b_.sliceLanes() + b_.sliceLanes() / 2);
  }
}

void Values::describe(ValueId id, Reg bits) {
  describe(bits, shapes_[id].isUniform() ? Role::Common : Role::Bits, 0);
}

void Values::describe(ValueId id, const Bases& bases) {
  for (u32 row = 0; row < baseCount(id); ++row) describe(bases[row], Role::Common, 0);
}

void Values::describe(ValueId /*id*/, const Run& run) {
  describe(run.agreeing, Role::Common, 0);
  for (u32 row = 0; row < graph_.geometry.rows; ++row) describe(run.bases[row], Role::Common, 0);
}

}  // namespace margay::jit
