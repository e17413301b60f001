#include "libraries/cudnn/legacy/arguments.h"

#include <algorithm>

namespace margay::libraries::cudnn::legacy {

const Layout& Described::get() const {
  demand(!layout.dims.empty(), "a descriptor has not been set");
  return layout;
}

Tensor Described::at(Data data) const {
  demand(data.address != 0, "a tensor's pointer is null");
  storageOf(get().type);
  return {layout, data.address};
}

void demandAlike(const Layout& one, const Layout& other) {
  demand(one.dims == other.dims, "the tensors must have the same lengths");
  demand((one.type == Type::F64) == (other.type == Type::F64), "the tensors' types must agree");
}

void demandFloats(const Layout& layout) {
  if (isInteger(layout.type)) refuse("tensors of integers");
}

double scalarFor(const Layout& layout, const void* scalar) {
  demand(scalar != nullptr, "a scalar's pointer is null");
  return layout.type == Type::F64 ? *static_cast<const double*>(scalar)
                                  : *static_cast<const float*>(scalar);
}

Blend blendFor(const Layout& layout, const void* alpha, const void* beta) {
  return {scalarFor(layout, alpha), scalarFor(layout, beta)};
}

Dims dimsOf(int count, const int* list) {
  demand(count > 0 && list != nullptr, "a list of dimensions is empty");
  if (static_cast<size_t>(count) > kMostAxes) refuse("tensors of more than 8 dimensions");
  return {list, list + count};
}

void giveDims(const Dims& dims, int most, int* list) {
  demand(most >= 0 && (most == 0 || list != nullptr), "there is no room for the dimensions");
  for (size_t at = 0; at < std::min(dims.size(), static_cast<size_t>(most)); ++at)
    list[at] = static_cast<int>(dims[at]);
}

void giveEach(const Dims& dims, std::initializer_list<int*> places) {
  demand(dims.size() == places.size(), "the descriptor has another number of dimensions");
  for (size_t at = 0; int* place : places) deref(place) = static_cast<int>(dims[at++]);
}

}  // namespace margay::libraries::cudnn::legacy
