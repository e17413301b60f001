#include "libraries/cudnn/legacy/dropout.h"

#include "libraries/cudnn/core/pointwise.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

constexpr s64 kCostOfElement = 10;

void getStatesSize(Handle& /*handle*/, size_t* bytes) { deref(bytes) = sizeof(RandomSequence); }
void getReserveSize(TensorDescriptor& /*x*/, size_t* bytes) {
  deref(bytes) = sizeof(RandomSequence);
}

/// Without states, it changes only the probability.
void restoreDropout(DropoutDescriptor& descriptor, Handle& /*handle*/, float probability,
                    Out<RandomSequence> states, size_t bytes, u64 seed) {
  demand(probability >= 0 && probability <= 1, "the probability must be from 0 to 1");
  demand(!states || bytes >= sizeof(RandomSequence), "there is no room for the states");
  descriptor.dropout.probability = probability;
  if (states) descriptor.dropout = {probability, states, seed};
}

void setDropout(DropoutDescriptor& descriptor, Handle& handle, float probability,
                Out<RandomSequence> states, size_t bytes, u64 seed) {
  restoreDropout(descriptor, handle, probability, states, bytes, seed);
  if (states)
    launch(handle.stream, 1, [=](const Memory& memory) { *memory.write(states) = {seed}; });
}

void getDropout(DropoutDescriptor& descriptor, Handle& /*handle*/, float* probability,
                Out<RandomSequence>* states, u64* seed) {
  if (probability != nullptr) *probability = descriptor.dropout.probability;
  if (states != nullptr) *states = descriptor.dropout.states;
  if (seed != nullptr) *seed = descriptor.dropout.seed;
}

template <bool kForward>
void drop(Handle& handle, DropoutDescriptor& how, TensorDescriptor& xIs, Data xAt,
          TensorDescriptor& yIs, Data yAt, Out<RandomSequence> reserve, size_t reserveBytes) {
  const Tensor x = xIs.at(xAt), y = yIs.at(yAt);
  demandAlike(x, y);
  demandFloats(x);
  demand(reserve && reserveBytes >= sizeof(RandomSequence), "the reserve space is too small");
  const Dropout dropout = how.dropout;
  if (kForward) dropout.demandStates();
  launchFor(handle, y, costOf(y.count(), kCostOfElement), [=]<class T>(const Memory& memory, T) {
    if (kForward) *memory.write(reserve) = dropout.draw(memory);
    store(memory, y, dropout.apply(*memory.read(reserve), 0, load<T>(memory, x)));
  });
}

}  // namespace

void Dropout::demandStates() const {
  demand(states || probability == 0, "the dropout has no states");
}

RandomSequence Dropout::draw(const Memory& memory) const {
  if (probability == 0) return {};
  const RandomSequence sequence = *memory.read(states);
  ++memory.write(states)->offset;
  return sequence;
}

template <class T>
Array<T> Dropout::apply(const RandomSequence& sequence, s64 first, const Array<T>& x) const {
  if (probability == 0) return x;
  const Array<T> mask = Array<T>::fresh(x.dims);
  sequence.bernoulli(1 - probability, 1 / (1 - T{probability}), first, x.count(), mask.data);
  return map(Function::Multiply, x, mask);
}

template Array<float> Dropout::apply(const RandomSequence&, s64, const Array<float>&) const;
template Array<double> Dropout::apply(const RandomSequence&, s64, const Array<double>&) const;

void addDropoutCalls(Calls& calls) {
  addDescriptor<DropoutDescriptor>(calls, "Dropout");
  calls.add<getStatesSize>("cudnnDropoutGetStatesSize");
  calls.add<getReserveSize>("cudnnDropoutGetReserveSpaceSize");
  calls.add<setDropout>("cudnnSetDropoutDescriptor");
  calls.add<restoreDropout>("cudnnRestoreDropoutDescriptor");
  calls.add<getDropout>("cudnnGetDropoutDescriptor");
  calls.add<drop<true>>("cudnnDropoutForward");
  calls.add<drop<false>>("cudnnDropoutBackward");
}

}  // namespace margay::libraries::cudnn::legacy
