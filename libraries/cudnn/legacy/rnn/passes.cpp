// The calls that run an RNN: they move its operands, and take its units in turn.
#include "libraries/cudnn/legacy/calls.h"
#include "libraries/cudnn/legacy/rnn/descriptors.h"
#include "libraries/cudnn/legacy/rnn/unit.h"

namespace margay::libraries::cudnn::legacy {
namespace {

/// What every pass has.
struct Problem {
  Problem(const RnnDescriptor& how, const SequencesDescriptor& xIs)
      : net(how.get()), x(xIs.get(net, net.input)) {
    if (costOf(rows(), net.units(), net.hidden, 16) > kMostElements)
      refuse("batches whose gates have more than 2^44 elements");
  }

  s64 rows() const { return x.packing.rows(); }
  double cost() const { return costOf(rows(), net.weightCount(), 4); }

  /// The reserve space holds the dropout's sequence, each unit's part, and the input of each layer
  /// but the first.
  s64 unitCount() const { return rows() * Unit<float>::reservedWidth(net); }
  s64 inputCount() const { return rows() * net.inputOf(1); }
  s64 reservedCount() const { return net.units() * unitCount() + (net.layers - 1) * inputCount(); }
  size_t reserveBytes() const {
    const size_t size = net.type == Type::F64 ? sizeof(double) : sizeof(float);
    return sizeof(RandomSequence) + static_cast<size_t>(reservedCount()) * size;
  }
  void checkReserve(Out<RandomSequence> reserve, size_t bytes) const {
    demand(reserve && bytes >= reserveBytes(), "the reserve space is too small");
  }

  template <class T>
  Unit<T> unit(T* reserve, s64 index) const {
    return {net, x.packing, index, reserve + index * unitCount()};
  }
  template <class T>
  Matrix<T> inputOf(s64 layer, T* reserve, const Array<T>& first) const {
    T* data =
        layer == 0 ? first.data : reserve + net.units() * unitCount() + (layer - 1) * inputCount();
    return {data, rows(), net.inputOf(layer)};
  }
  /// A unit's columns in its layer's output.
  template <class T>
  Matrix<T> outputOf(s64 index, const Array<T>& layer) const {
    const Matrix<T> whole{layer.data, rows(), net.inputOf(1)};
    return whole.someColumns(index % net.directions * net.output, net.output);
  }

  const Sequences& checkOutput(const SequencesDescriptor& yIs) const {
    const Sequences& y = yIs.get(net, net.inputOf(1));
    demand(y.packing.lengths() == x.packing.lengths(),
           "the input and the output must have the same lengths");
    return y;
  }
  Tensor weightsAt(Data data, size_t bytes) const {
    demand(data && bytes >= weightBytesOf(net), "the weight space is too small");
    return {packedLayout(net.type, {net.weightCount()}), data.address};
  }

  /// The hidden state and the cell. Either may be left out, and only an LSTM has a cell.
  std::array<Tensor, 2> stateAt(const void* hiddenIs, Data hidden, const void* cellIs,
                                Data cell) const {
    const auto tensorAt = [&](const void* descriptor, Data data, s64 width) -> Tensor {
      if (!data) return {};
      Tensor tensor = lookUp<TensorDescriptor>(descriptor).at(data);
      const s64 count = tensor.count();
      tensor.dims.resize(3);
      tensor.strides.resize(3);
      demand(tensor.dims == Dims{net.units(), x.packing.batch(), width} &&
                 tensor.count() == count && tensor.type == net.type,
             "a state must have the network's type, layers and width, and the batch's size");
      return tensor;
    };
    return {tensorAt(hiddenIs, hidden, net.output),
            tensorAt(cellIs, net.cell == Cell::Lstm ? cell : Data{}, net.hidden)};
  }

  Network net;
  Sequences x;
};

/// The states of all the units, with the sequences in the packing's order.
template <class T>
class States {
 public:
  /// What is left out starts at zero.
  States(const Problem& problem, const Memory& memory, const std::array<Tensor, 2>& tensors)
      : packing_(problem.x.packing) {
    const Network& net = problem.net;
    for (size_t at = 0; at < 2; ++at) {
      arrays_[at] =
          Array<T>::filled({net.units(), packing_.batch(), at == 0 ? net.output : net.hidden}, 0);
      if (!tensors[at]) continue;
      const Array<T> given = load<T>(memory, tensors[at]);
      for (s64 rank = 0; rank < packing_.batch(); ++rank)
        arrays_[at].part(1, rank, 1).assign(given.part(1, packing_.sequenceAt(rank), 1));
    }
  }

  State<T> of(s64 unit) const {
    const auto matrixIn = [&](const Array<T>& all) {
      return Matrix<T>{all.data + unit * all.strides[0], all.dims[1], all.dims[2]};
    };
    return {matrixIn(arrays_[0]), matrixIn(arrays_[1])};
  }

  /// An empty sequence gets the filler.
  void storeIn(const Memory& memory, const std::array<Tensor, 2>& tensors, double filler) const {
    for (size_t at = 0; at < 2; ++at) {
      for (s64 rank = 0; tensors[at] && rank < packing_.batch(); ++rank)
        store(
            memory, tensors[at].part(1, packing_.sequenceAt(rank), 1),
            packing_.lengthAt(rank) > 0 ? arrays_[at].part(1, rank, 1) : Array<T>::scalar(filler));
    }
  }

 private:
  const Packing& packing_;
  std::array<Array<T>, 2> arrays_;
};

template <class T>
Out<T> elementsOf(Out<RandomSequence> reserve) {
  return (reserve + 1).as<T>();
}

void getSpaces(Handle& /*handle*/, RnnDescriptor& how, int trains, SequencesDescriptor& x,
               size_t* workspace, size_t* reserve) {
  demand(isUpTo(trains, 1), "the mode is unknown");
  const Problem problem(how, x);
  if (workspace != nullptr) *workspace = 0;
  if (reserve != nullptr) *reserve = trains != 0 ? problem.reserveBytes() : 0;
}

/// The lengths in device memory must be those of the descriptors, so they are not read.
void forward(Handle& handle, RnnDescriptor& how, int trains, In<int> /*lengths*/,
             SequencesDescriptor& xIs, Data x, SequencesDescriptor& yIs, Data yAt,
             const void* hiddenIs, Data firstHidden, Data lastHidden, const void* cellIs,
             Data firstCell, Data lastCell, size_t weightBytes, Data weightsAt,
             size_t /*workspaceBytes*/, Data /*workspace*/, size_t reserveBytes,
             Out<RandomSequence> reserve) {
  demand(isUpTo(trains, 1) && x && yAt, "the mode is unknown, or the input or the output is null");
  const Problem problem(how, xIs);
  const Sequences& y = problem.checkOutput(yIs);
  const Tensor weightSpace = problem.weightsAt(weightsAt, weightBytes);
  const auto first = problem.stateAt(hiddenIs, firstHidden, cellIs, firstCell);
  const auto last = problem.stateAt(hiddenIs, lastHidden, cellIs, lastCell);
  const Dropout dropout = trains != 0 && problem.net.layers > 1 ? problem.net.dropout : Dropout{};
  dropout.demandStates();
  if (trains != 0) problem.checkReserve(reserve, reserveBytes);
  launchFor(handle, weightSpace, problem.cost(), [=]<class T>(const Memory& memory, T) {
    const Network& net = problem.net;
    const Array<T> weights = load<T>(memory, weightSpace), input = problem.x.pack<T>(memory, x);
    const States<T> states(problem, memory, first);
    const RandomSequence sequence = dropout.draw(memory);
    if (trains != 0) *memory.write(reserve) = sequence;
    const Array<T> own = Array<T>::fresh({trains != 0 ? 0 : problem.reservedCount()});
    T* kept =
        trains != 0 ? memory.write(elementsOf<T>(reserve), problem.reservedCount()) : own.data;
    const Array<T> output = Array<T>::fresh({problem.rows(), net.inputOf(1)});
    for (s64 index = 0; index < net.units(); ++index) {
      const s64 layer = index / net.directions;
      const Matrix<T> from = problem.inputOf(layer, kept, input);
      if (layer > 0 && index % net.directions == 0)
        std::copy_n(dropout.apply(sequence, layer * output.count(), output).data, output.count(),
                    from.data);
      problem.unit(kept, index)
          .forward(weights.data, from, problem.outputOf(index, output), states.of(index));
    }
    y.unpack(memory, yAt, output);
    states.storeIn(memory, last, y.filler);
  });
}

/// The reserve space has all that it needs of the forward pass.
void backwardData(Handle& handle, RnnDescriptor& how, In<int> /*lengths*/, SequencesDescriptor& yIs,
                  Data /*y*/, Data dyAt, SequencesDescriptor& xIs, Data dxAt, const void* hiddenIs,
                  Data /*firstHidden*/, Data dLastHidden, Data dFirstHidden, const void* cellIs,
                  Data /*firstCell*/, Data dLastCell, Data dFirstCell, size_t weightBytes,
                  Data weightsAt, size_t /*workspaceBytes*/, Data /*workspace*/,
                  size_t reserveBytes, Out<RandomSequence> reserve) {
  demand(dyAt && dxAt, "a gradient's pointer is null");
  const Problem problem(how, xIs);
  if (problem.net.clips && problem.net.cell == Cell::Lstm)
    refuse("the gradient of an LSTM that clips its cells");
  const Sequences& y = problem.checkOutput(yIs);
  const Tensor weightSpace = problem.weightsAt(weightsAt, weightBytes);
  const auto first = problem.stateAt(hiddenIs, dFirstHidden, cellIs, dFirstCell);
  const auto last = problem.stateAt(hiddenIs, dLastHidden, cellIs, dLastCell);
  problem.checkReserve(reserve, reserveBytes);
  launchFor(handle, weightSpace, problem.cost(), [=]<class T>(const Memory& memory, T) {
    const Network& net = problem.net;
    const Array<T> weights = load<T>(memory, weightSpace);
    const States<T> states(problem, memory, last);
    const RandomSequence sequence = *memory.read(reserve);
    T* kept = memory.write(elementsOf<T>(reserve), problem.reservedCount());
    Array<T> dy = y.pack<T>(memory, dyAt);
    for (s64 layer = net.layers; layer-- > 0;) {
      const Array<T> dx = Array<T>::filled({problem.rows(), net.inputOf(layer)}, 0);
      for (s64 index = layer * net.directions; index < (layer + 1) * net.directions; ++index) {
        problem.unit(kept, index)
            .backward(weights.data, problem.outputOf(index, dy), {dx.data, dx.dims[0], dx.dims[1]},
                      states.of(index));
      }
      dy = layer > 0 ? net.dropout.apply(sequence, layer * dx.count(), dx) : dx;
    }
    problem.x.unpack(memory, dxAt, dy);
    states.storeIn(memory, first, problem.x.filler);
  });
}

void backwardWeights(Handle& handle, RnnDescriptor& how, int overwrites, In<int> /*lengths*/,
                     SequencesDescriptor& xIs, Data x, const void* /*hiddenIs*/,
                     Data /*firstHidden*/, SequencesDescriptor& yIs, Data /*y*/, size_t weightBytes,
                     Data gradientsAt, size_t /*workspaceBytes*/, Data /*workspace*/,
                     size_t reserveBytes, Out<RandomSequence> reserve) {
  demand(isUpTo(overwrites, 1) && x, "the mode is unknown, or the input is null");
  const Problem problem(how, xIs);
  problem.checkOutput(yIs);
  const Tensor gradientSpace = problem.weightsAt(gradientsAt, weightBytes);
  problem.checkReserve(reserve, reserveBytes);
  launchFor(handle, gradientSpace, problem.cost(), [=]<class T>(const Memory& memory, T) {
    const Array<T> input = problem.x.pack<T>(memory, x),
                   gradients = Array<T>::filled(gradientSpace.dims, 0);
    T* kept = const_cast<T*>(memory.read(elementsOf<T>(reserve), problem.reservedCount()));
    for (s64 index = 0; index < problem.net.units(); ++index) {
      problem.unit(kept, index)
          .addWeightGradients(gradients.data,
                              problem.inputOf(index / problem.net.directions, kept, input));
    }
    store(memory, gradientSpace, gradients, {1, overwrites != 0 ? 0.0 : 1.0});
  });
}

}  // namespace

void addRnnCalls(Calls& calls) {
  calls.add<getSpaces>("cudnnGetRNNTempSpaceSizes");
  calls.add<forward>("cudnnRNNForward");
  calls.add<backwardData>("cudnnRNNBackwardData_v8");
  calls.add<backwardWeights>("cudnnRNNBackwardWeights_v8");
}

}  // namespace margay::libraries::cudnn::legacy
