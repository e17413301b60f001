#include "libraries/cudnn/graph/attributes.h"

#include <fmt/format.h>

#include <algorithm>

#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn::graph {
namespace {

struct Facts {
  Attribute attribute;
  Kind kind;
  ValueType type;
  const char* name;
};

constexpr auto kFacts = std::to_array<Facts>({
#define MARGAY_ATTRIBUTE(kind, name, number, type) \
  {Attribute::kind##name, Kind::kind, ValueType::type, #kind "'s " #name},
#include "libraries/cudnn/graph/attributes.inc"
#undef MARGAY_ATTRIBUTE
});

/// Numbers from the first to the last that Margay does not take.
struct Refused {
  int first, last;
  const char* feature;
};

constexpr auto kRefusedKinds = std::to_array<Refused>({
    {14, 14, "the operation GEN_STATS"},
    {20, 20, "the operation BN_FINALIZE_STATISTICS"},
    {23, 23, "the operation BN_BWD_WEIGHTS"},
    {24, 26, "the operations RESAMPLE_FWD and RESAMPLE_BWD"},
    {27, 27, "the operation CONCAT"},
    {28, 28, "the operation SIGNAL"},
    {36, 37, "the operations BLOCK_SCALE_QUANTIZE and BLOCK_SCALE_DEQUANTIZE"},
    {39, 40, "the operations EXPAND_BAND_MATRIX and CONTRACT_BAND_MATRIX"},
    {42, 42, "the operation MOE_GROUPED_MATMUL"},
    {43, 43, "the operation SDPA_BWD"},
    {46, 46, "the operation TRANSPOSE"},
    {47, 47, "the operation SLICE"},
    {48, 48, "the operation MOE_GROUPED_MATMUL_BWD"},
    {49, 50, "the operations ROPE_FWD and ROPE_BWD"},
});

constexpr auto kRefusedAttributes = std::to_array<Refused>({
    {1002, 1002, "a variant pack's intermediates"},
    {1010, 1012, "a variant pack that overrides shapes"},
    {1524, 1524, "irregularly strided batches"},
    {1640, 1645, "a reduction by a list of axes or by a subgraph"},
    {2014, 2014, "normalisation over several GPUs"},
    {2110, 2110, "normalisation over several GPUs"},
    {2806, 2806, "attention with a block mask"},
    {2822, 2829, "the scales of FP8 in the operation SDPA_FWD"},
});

void refuseIfAmong(std::span<const Refused> list, int number) {
  for (const Refused& refused : list) {
    if (number >= refused.first && number <= refused.last) refuse(refused.feature);
  }
}

const Facts& factsOf(Attribute attribute) {
  const auto* found = std::ranges::find(kFacts, attribute, &Facts::attribute);
  if (found != kFacts.end()) return *found;
  refuseIfAmong(kRefusedAttributes, static_cast<int>(attribute));
  refuse(fmt::format("the attribute whose number is {}", static_cast<int>(attribute)));
}

}  // namespace

void checkKind(Kind kind) {
  refuseIfAmong(kRefusedKinds, static_cast<int>(kind));
  if (!isUpTo(kind, Kind::Softmax))
    refuse(fmt::format("the type of descriptor whose number is {}", static_cast<int>(kind)));
}

void checkAttribute(Kind kind, Attribute attribute, ValueType type) {
  const Facts& facts = factsOf(attribute);
  demand(facts.kind == kind, "the attribute belongs to another type of descriptor");
  const bool alternative = (facts.type == ValueType::Double && type == ValueType::Float) ||
                           (attribute == Attribute::DrawSeed && type == ValueType::Int64);
  if (type != facts.type && !alternative)
    reject(fmt::format("the {} has another type", facts.name));
}

const char* nameOf(Attribute attribute) { return factsOf(attribute).name; }

size_t widthOf(ValueType type) {
  using enum ValueType;
  if (type == Boolean || type == Char) return 1;
  return type == Handle || type == Int64 || type == Double || type == Pointer || type == Descriptor
             ? 8
             : 4;
}

}  // namespace margay::libraries::cudnn::graph
