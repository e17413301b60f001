#include "libraries/cudnn/graph/record.h"

#include <fmt/format.h>

#include <bit>

#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn::graph {

const Entry& Record::entry(Attribute attribute) const {
  const auto found = entries.find(attribute);
  if (found == entries.end()) reject(fmt::format("the {} has not been set", nameOf(attribute)));
  return found->second;
}

s64 Record::word(Attribute attribute) const {
  const Dims& all = words(attribute);
  if (all.size() != 1) reject(fmt::format("the {} must be one element", nameOf(attribute)));
  return all[0];
}

double Record::real(Attribute attribute, double otherwise) const {
  if (!has(attribute)) return otherwise;
  if (entry(attribute).type == ValueType::Double) return std::bit_cast<double>(word(attribute));
  return std::bit_cast<float>(static_cast<u32>(word(attribute)));
}

const Record& Record::child(Attribute attribute, Kind wanted) const {
  const std::vector<Shared>& all = entry(attribute).records;
  if (all.size() != 1 || all[0]->kind != wanted)
    reject(fmt::format("the {} must be one descriptor of the right type", nameOf(attribute)));
  return *all[0];
}

Layout layoutOf(const Record& tensor) {
  using enum Attribute;
  if (tensor.word(TensorVectorCount, 1) != 1) refuse("vectorised tensors");
  if (tensor.word(TensorReordering, 0) != 0) refuse("reordered tensors");
  Layout layout{tensor.choice<Type>(TensorType), tensor.words(TensorDims),
                tensor.words(TensorStrides)};
  layout.check();
  return layout;
}

}  // namespace margay::libraries::cudnn::graph
