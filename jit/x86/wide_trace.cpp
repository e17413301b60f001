#include "jit/x86/wide_trace.h"

#include <algorithm>

namespace margay::jit::x86 {

WideTrace::Value WideTrace::input(u32 index) { return {this, index}; }

WideTrace::Value WideTrace::step(Emit emit, std::optional<Value> first, std::optional<Value> last,
                                 Kind kind, std::optional<Value> mask) {
  if (first && first->trace == nullptr) {
    const auto load = [](Assembler& as, const Places& p) {
      as.vpbroadcastd(p.result, as.ptr[p.last.getAddress().getRegExp()]);
    };
    first = step(load, {}, first);
  }
  u32 constant = kNone;
  if (last && last->trace == nullptr) {
    constant = static_cast<u32>(std::ranges::find(constants_, last->bits) - constants_.begin());
    if (constant == constants_.size()) constants_.push_back(last->bits);
    last.reset();
  }
  const auto numberOf = [](std::optional<Value> value) { return value ? value->bits : kNone; };
  steps_.push_back(
      {std::move(emit), kind, values_, numberOf(first), numberOf(last), numberOf(mask), constant});
  return {this, values_++};
}

size_t WideTrace::addTable(std::span<const u32> words) {
  for (size_t at = 0; at + words.size() <= constants_.size(); at += kLanes) {
    if (std::ranges::equal(words, std::span(constants_).subspan(at, words.size())))
      return at * sizeof(u32);
  }
  const size_t at = alignUp(constants_.size(), size_t{kLanes});
  constants_.resize(at);
  constants_.insert(constants_.end(), words.begin(), words.end());
  return at * sizeof(u32);
}

/// Each value's register, if there are enough. Mask registers are numbered from 1.
std::optional<std::vector<int>> WideTrace::allocate(std::span<const Step* const> order) const {
  std::vector<const Step*> lastUse(values_);
  for (const Step* step : order) {
    for (const u32 value : {step->result, step->first, step->last, step->mask}) {
      if (value != kNone) lastUse[value] = step;
    }
  }
  constexpr u32 kMasks = 0xfe, kVectors = ~0U << (kFirstRegister + kInputs);
  u32 available = kMasks | kVectors;
  std::vector<int> places{kFirstRegister, kFirstRegister + 1};
  places.resize(values_);
  for (const Step* step : order) {
    const auto release = [&](u32 value) {
      if (value != kNone && value >= kInputs && lastUse[value] == step)
        available |= 1U << places[value];
    };
    const u32 before = available;
    for (const u32 source : {step->first, step->last, step->mask}) release(source);
    const u32 choices = (step->kind == Kind::Early ? before : available) &
                        (step->kind == Kind::Compare ? kMasks : kVectors);
    if (choices == 0) return std::nullopt;
    places[step->result] = std::countr_zero(choices);
    available &= ~(1U << places[step->result]);
    release(step->result);
  }
  return places;
}

void WideTrace::emit(Assembler& assembler, size_t strand) const {
  std::vector<const Step*> order;
  std::optional<std::vector<int>> places;
  // The second strand lags by as little as leaves enough registers.
  for (size_t lag = 0; !places; ++lag) {
    if (lag > strand) throw std::logic_error("a wide trace needs too many registers");
    order.clear();
    for (size_t i = 0; i < strand + lag; ++i) {
      if (i < strand) order.push_back(&steps_[i]);
      if (i >= lag) order.push_back(&steps_[strand + i - lag]);
    }
    for (const Step& step : std::span(steps_).subspan(2 * strand)) order.push_back(&step);
    places = allocate(order);
  }
  const auto placeOf = [&](u32 value) { return value != kNone ? (*places)[value] : 0; };
  for (const Step* step : order) {
    const auto emitWith = [&](const Xbyak::Operand& last) {
      step->emit(assembler,
                 {Xbyak::Zmm(placeOf(step->result)), Xbyak::Zmm(placeOf(step->first)), last,
                  Xbyak::Opmask(placeOf(step->kind == Kind::Compare ? step->result : step->mask))});
    };
    step->constant != kNone
        ? emitWith(assembler.ptr_b[assembler.rdx + step->constant * sizeof(u32)])
        : emitWith(Xbyak::Zmm(placeOf(step->last)));
  }
}

}  // namespace margay::jit::x86
