#include "libraries/cudnn/legacy/rnn/descriptors.h"

#include <algorithm>

#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

void setRnn(RnnDescriptor& descriptor, int algorithm, Cell cell, Biases biases, int bidirectional,
            int skipsInput, Type type, Type computeType, int mathType, int input, int hidden,
            int output, int layers, const void* dropout, u32 flags) {
  demand(isUpTo(algorithm, 3) && isUpTo(cell, Cell::Gru) && isUpTo(biases, Biases::Recurrent) &&
             isUpTo(bidirectional, 1) && isUpTo(skipsInput, 1) && isUpTo(mathType, 3),
         "a mode of the network is unknown");
  demand(std::min({input, hidden, output, layers}) > 0 && output <= hidden,
         "the sizes must be positive, and the projection no longer than the hidden state");
  demand(skipsInput == 0 || input == hidden, "a skipped input must be as long as the hidden state");
  demandFloats({type});
  storageOf(type);
  if (output != hidden && cell != Cell::Lstm) refuse("a projection in a cell other than an LSTM");
  if (costOf(layers, hidden, std::max(input, hidden), 32) > kMostElements)
    refuse("networks of more than 2^43 weights");
  descriptor.network = {cell,   biases, skipsInput != 0,  type, input, hidden,
                        output, layers, bidirectional + 1};
  descriptor.dropout = dropout;
  if (dropout != nullptr) descriptor.network.dropout = lookUp<DropoutDescriptor>(dropout).dropout;
  descriptor.algorithm = algorithm;
  descriptor.mathType = mathType;
  descriptor.computeType = computeType;
  descriptor.flags = flags;
}

/// The caller may leave out any result.
template <class T, class Value>
void give(T* place, Value value) {
  if (place != nullptr) *place = static_cast<T>(value);
}

void getRnn(RnnDescriptor& descriptor, int* algorithm, Cell* cell, Biases* biases,
            int* bidirectional, int* skipsInput, Type* type, Type* computeType, int* mathType,
            int* input, int* hidden, int* output, int* layers, const void** dropout, u32* flags) {
  const Network network = descriptor.get();
  give(algorithm, descriptor.algorithm);
  give(cell, network.cell);
  give(biases, network.biases);
  give(bidirectional, network.directions - 1);
  give(skipsInput, network.skipsInput);
  give(type, network.type);
  give(computeType, descriptor.computeType);
  give(mathType, descriptor.mathType);
  give(input, network.input);
  give(hidden, network.hidden);
  give(output, network.output);
  give(layers, network.layers);
  give(dropout, descriptor.dropout);
  give(flags, descriptor.flags);
}

void setClip(RnnDescriptor& descriptor, int clips, double lowest, double highest) {
  demand(isUpTo(clips, 1) && lowest <= highest, "the mode is unknown, or the range is empty");
  descriptor.network.clips = clips != 0;
  descriptor.network.lowestCell = lowest;
  descriptor.network.highestCell = highest;
}

void getClip(RnnDescriptor& descriptor, int* clips, double* lowest, double* highest) {
  give(clips, descriptor.network.clips);
  give(lowest, descriptor.network.lowestCell);
  give(highest, descriptor.network.highestCell);
}

/// On a GPU it compiles kernels for the size of the batch.
void prepare(Handle& /*handle*/, RnnDescriptor& descriptor, int batch) {
  descriptor.get();
  demand(batch > 0, "the batch must not be empty");
}

void getWeightSpaceSize(Handle& /*handle*/, RnnDescriptor& descriptor, size_t* bytes) {
  deref(bytes) = weightBytesOf(descriptor.get());
}

/// The parts are numbered by gate: first those for the input, then the recurrent ones, and last the
/// projection.
void getWeights(Handle& /*handle*/, RnnDescriptor& descriptor, int unit, size_t bytes, Data space,
                int part, const void* matrixIs, Data* matrix, const void* biasIs, Data* bias) {
  const Network net = descriptor.get();
  const s64 gates = net.gates(), gate = part % gates;
  demand(
      unit >= 0 && unit < net.units() && part >= 0 && part < 2 * gates + (net.cell == Cell::Lstm),
      "the network has no such layer or matrix");
  demand(bytes >= weightBytesOf(net), "the weight space is too small");
  const auto report = [&](const void* is, Data* at, s64 start, s64 rows, s64 columns) {
    if (is != nullptr)
      lookUp<TensorDescriptor>(is).layout =
          start < 0 ? Layout{} : packedLayout(net.type, {1, rows, columns});
    give(at, start < 0 ? Data{}
                       : space + (start + gate * rows * columns) * sizeOf(storageOf(net.type)));
  };
  const WeightPlaces places = net.placesOf(unit);
  if (part < gates) {
    report(matrixIs, matrix, places.input, net.hidden, net.inputOf(unit / net.directions));
    report(biasIs, bias, places.inputBias, net.hidden, 1);
  } else if (part < 2 * gates) {
    report(matrixIs, matrix, places.recurrent, net.hidden, net.output);
    report(biasIs, bias, places.recurrentBias, net.hidden, 1);
  } else {
    report(matrixIs, matrix, places.projection, net.output, net.hidden);
    report(biasIs, bias, -1, 0, 0);
  }
}

void setSequences(SequencesDescriptor& descriptor, Type type, Arrangement arrangement, int steps,
                  int batch, int width, const int* lengthsAt, const void* fillerAt) {
  demand(isUpTo(arrangement, Arrangement::BySequence), "the layout is unknown");
  packedLayout(type, {steps, batch, width}).check();
  demand(lengthsAt != nullptr, "the lengths' pointer is null");
  const Dims lengths(lengthsAt, lengthsAt + batch);
  demand(std::ranges::min(lengths) >= 0 && std::ranges::max(lengths) <= steps,
         "a sequence's length is out of range");
  demand(arrangement != Arrangement::Packed || std::ranges::is_sorted(lengths, std::greater()),
         "packed sequences must go from the longest to the shortest");
  double filler = 0;
  if (fillerAt != nullptr) convert(storageOf(type), fillerAt, DataType::F64, &filler, 1);
  descriptor.sequences = {type, arrangement, steps, width, Packing(lengths), filler};
}

void getSequences(SequencesDescriptor& descriptor, Type* type, Arrangement* arrangement, int* steps,
                  int* batch, int* width, int most, int* lengths, void* filler) {
  const Sequences& sequences = descriptor.sequences;
  deref(type) = sequences.type;
  deref(arrangement) = sequences.arrangement;
  deref(steps) = static_cast<int>(sequences.steps);
  deref(batch) = static_cast<int>(sequences.packing.batch());
  deref(width) = static_cast<int>(sequences.width);
  giveDims(sequences.packing.lengths(), most, lengths);
  if (filler != nullptr)
    convert(DataType::F64, &sequences.filler, storageOf(sequences.type), filler, 1);
}

}  // namespace

Network RnnDescriptor::get() const {
  demand(network.layers > 0, "the network's descriptor has not been set");
  Network now = network;
  if (const auto* found = dynamic_cast<DropoutDescriptor*>(findObject(dropout)))
    now.dropout = found->dropout;
  return now;
}

const Sequences& SequencesDescriptor::get(const Network& network, s64 width) const {
  demand(sequences.width == width && sequences.type == network.type,
         "the sequences must have the network's width and type");
  return sequences;
}

size_t weightBytesOf(const Network& network) {
  return static_cast<size_t>(network.weightCount() * sizeOf(storageOf(network.type)));
}

void addRnnDescriptorCalls(Calls& calls) {
  addDescriptor<RnnDescriptor>(calls, "RNN");
  calls.add<setRnn>("cudnnSetRNNDescriptor_v8");
  calls.add<getRnn>("cudnnGetRNNDescriptor_v8");
  calls.add<setClip>("cudnnRNNSetClip_v9");
  calls.add<getClip>("cudnnRNNGetClip_v9");
  calls.add<prepare>("cudnnBuildRNNDynamic");
  calls.add<getWeightSpaceSize>("cudnnGetRNNWeightSpaceSize");
  calls.add<getWeights>("cudnnGetRNNWeightParams");
  addDescriptor<SequencesDescriptor>(calls, "RNNData");
  calls.add<setSequences>("cudnnSetRNNDataDescriptor");
  calls.add<getSequences>("cudnnGetRNNDataDescriptor");
}

}  // namespace margay::libraries::cudnn::legacy
