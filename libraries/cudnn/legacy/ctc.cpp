// The loss of connectionist temporal classification, and its gradient. Label 0 is the blank.
#include <cmath>
#include <numeric>

#include "libraries/cudnn/core/pointwise.h"
#include "libraries/cudnn/core/reduction.h"
#include "libraries/cudnn/legacy/arguments.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr s64 kCostOfElement = 100;

struct Settings {
  Type computeType{};
  int takesSoftmax = 0;  ///< Otherwise the input is of probabilities.
  /// Whether the gradient of a sequence that cannot give its labels is left as it is, and not
  /// zeroed.
  int skipsImpossible = 0;
  int longestLabels = 0;
};

struct CtcDescriptor : Object {
  Settings settings;
};

struct Targets {
  /// Whether the lengths are in range. Only then does `labelCount` make sense.
  bool lengthsFit(const Dims& dims) const {
    return std::ranges::min(labelLengths) >= 0 && std::ranges::min(inputLengths) >= 0 &&
           std::ranges::max(inputLengths) <= dims[0];
  }
  s64 labelCount() const {
    return std::accumulate(labelLengths.begin(), labelLengths.end(), s64{});
  }
  bool labelsFit(const Dims& dims) const {
    return std::ranges::all_of(labels, [&](int label) { return label >= 0 && label < dims[2]; });
  }

  std::vector<int> labelLengths, inputLengths, labels;
};

double logSum(double one, double other) {
  if (one < other) std::swap(one, other);
  return other == kImpossible ? one : one + std::log1p(std::exp(other - one));
}

/// The ways in which one sequence can give its labels. A state is a label, or the blank before or
/// after one.
class Lattice {
 public:
  /// `logs` has a row of logarithms of probabilities for each step.
  Lattice(const double* logs, s64 rowStride, s64 steps, std::span<const int> labels)
      : logs_(logs),
        rowStride_(rowStride),
        steps_(steps),
        labels_(labels),
        states_(2 * std::ssize(labels) + 1) {}

  /// Returns the logarithm of the labels' probability. Adds to `shares`, which is laid out as the
  /// logarithms are, the part of that probability which has each label at each step.
  double weigh(double* shares) const {
    if (steps_ == 0) return labels_.empty() ? 0 : kImpossible;
    const Array<double> before = reach(false), after = reach(true);
    const double total = logSum(after.data[0], states_ > 1 ? after.data[1] : kImpossible);
    for (s64 step = 0; step < steps_ && total != kImpossible; ++step) {
      for (s64 state = 0, at = step * states_; state < states_; ++state, ++at) {
        const s64 place = step * rowStride_ + labelOf(state);
        if (logs_[place] == kImpossible) continue;
        shares[place] += std::exp(before.data[at] + after.data[at] - logs_[place] - total);
      }
    }
    return total;
  }

 private:
  int labelOf(s64 state) const {
    return state % 2 == 0 ? 0 : labels_[static_cast<size_t>(state / 2)];
  }

  /// For each step and state, the weight of the paths from the start, or from the end, up to it.
  Array<double> reach(bool fromEnd) const {
    Array<double> weights = Array<double>::fresh({steps_, states_});
    const s64 way = fromEnd ? -1 : 1;
    for (s64 i = 0, step = fromEnd ? steps_ - 1 : 0; i < steps_; ++i, step += way) {
      for (s64 j = 0, state = fromEnd ? states_ - 1 : 0; j < states_; ++j, state += way) {
        double sum = j < 2 ? 0 : kImpossible;
        if (i > 0) {
          const double* last = weights.data + (step - way) * states_ + state;
          sum = j > 0 ? logSum(last[0], last[-way]) : last[0];
          if (j > 1 && labelOf(state) != labelOf(state - 2 * way))
            sum = logSum(sum, last[-2 * way]);
        }
        weights.data[step * states_ + state] = sum + logs_[step * rowStride_ + labelOf(state)];
      }
    }
    return weights;
  }

  const double* logs_;
  s64 rowStride_, steps_;
  std::span<const int> labels_;
  s64 states_;
};

/// The axes of the input and the gradient are the steps, the batch and the labels.
struct Problem {
  Problem(const CtcDescriptor& how, int algorithm, const TensorDescriptor& inputIs, Data inputAt,
          Data costsAt, const void* gradientIs, Data gradientAt)
      : settings(how.settings), input(inputIs.at(inputAt)) {
    demand(isUpTo(algorithm, 1), "the algorithm is unknown");
    demand(input.dims.size() == 3, "the input must have three dimensions");
    demand(costsAt.address != 0, "the costs' pointer is null");
    demandFloats(input);
    costs = {packedLayout(input.type, {input.dims[1]}), costsAt.address};
    if (gradientAt) gradient = lookUp<TensorDescriptor>(gradientIs).at(gradientAt);
    if (gradient) demandAlike(input, gradient);
  }

  Array<double> logarithms(const Memory& memory) const {
    using enum Function;
    Array<double> scores = load<double>(memory, input).packed();
    if (settings.takesSoftmax == 0) return map(Log, scores);
    const Dims rows{input.dims[0], input.dims[1], 1};
    scores = map(Subtract, scores, reduce(Reduction::Max, scores, rows).values);
    return map(Subtract, scores, map(Log, reduce(Reduction::Sum, map(Exp, scores), rows).values));
  }

  void solve(const Memory& memory, const Targets& targets) const {
    const s64 batch = input.dims[1], alphabet = input.dims[2];
    const Array<double> logs = logarithms(memory), losses = Array<double>::fresh({batch});
    const Array<double> slopes = Array<double>::filled(input.dims, 0);
    std::vector<size_t> starts(targets.labelLengths.size());
    std::exclusive_scan(targets.labelLengths.begin(), targets.labelLengths.end(), starts.begin(),
                        size_t{});
    parallelFor(batch, [&](s64 sequence) {
      const auto index = static_cast<size_t>(sequence);
      const s64 steps = targets.inputLengths[index], first = sequence * alphabet;
      const auto labels =
          std::span(targets.labels)
              .subspan(starts[index], static_cast<size_t>(targets.labelLengths[index]));
      const double total = std::ssize(labels) > steps
                               ? kImpossible
                               : Lattice(logs.data + first, batch * alphabet, steps, labels)
                                     .weigh(slopes.data + first);
      losses.data[sequence] = total == kImpossible ? 0 : -total;
      if (!gradient || (total == kImpossible && settings.skipsImpossible != 0)) return;
      for (s64 step = 0; step < steps && total != kImpossible; ++step) {
        for (s64 at = first + step * batch * alphabet, end = at + alphabet; at < end; ++at)
          slopes.data[at] = slopeOf(std::exp(logs.data[at]), slopes.data[at]);
      }
      // The steps after the end of a possible sequence are left as they are.
      if (const s64 stored = total == kImpossible ? input.dims[0] : steps; stored > 0)
        store(memory, gradient.part(1, sequence, 1).part(0, 0, stored),
              slopes.part(1, sequence, 1).part(0, 0, stored));
    });
    store(memory, costs, losses);
  }

  /// Without the softmax, a GPU too gives the probability itself for a label that no path has.
  double slopeOf(double probability, double share) const {
    return settings.takesSoftmax != 0 || share == 0 ? probability - share : -share / probability;
  }

  Settings settings;
  Tensor input, costs, gradient;
};

void computeFromHost(Handle& handle, TensorDescriptor& inputIs, Data input, const int* labels,
                     const int* labelLengths, const int* inputLengths, Data costs,
                     const void* gradientIs, Data gradient, int algorithm, CtcDescriptor& how,
                     Data /*workspace*/, size_t /*bytes*/) {
  const Problem problem(how, algorithm, inputIs, input, costs, gradientIs, gradient);
  const Dims& dims = problem.input.dims;
  demand(labelLengths != nullptr && inputLengths != nullptr, "a list of lengths is null");
  Targets targets{{labelLengths, labelLengths + dims[1]}, {inputLengths, inputLengths + dims[1]}};
  demand(targets.lengthsFit(dims), "a length is negative, or longer than the input");
  demand(labels != nullptr || targets.labelCount() == 0, "the labels' pointer is null");
  if (labels != nullptr) targets.labels.assign(labels, labels + targets.labelCount());
  demand(targets.labelsFit(dims), "a label is not in the alphabet");
  launch(handle.stream, costOf(problem.input.count(), kCostOfElement),
         [=](const Memory& memory) { problem.solve(memory, targets); });
}

void computeFromDevice(Handle& handle, int algorithm, CtcDescriptor& how, TensorDescriptor& inputIs,
                       Data input, In<int> labels, In<int> labelLengths, In<int> inputLengths,
                       Data costs, const void* gradientIs, Data gradient, size_t /*bytes*/,
                       Data /*workspace*/) {
  const Problem problem(how, algorithm, inputIs, input, costs, gradientIs, gradient);
  launch(handle.stream, costOf(problem.input.count(), kCostOfElement), [=](const Memory& memory) {
    const auto listAt = [&](In<int> pointer, s64 count) {
      const int* first = memory.read(pointer, count);
      return std::vector(first, first + count);
    };
    const Dims& dims = problem.input.dims;
    Targets targets{listAt(labelLengths, dims[1]), listAt(inputLengths, dims[1])};
    require(targets.lengthsFit(dims));
    targets.labels = listAt(labels, targets.labelCount());
    require(targets.labelsFit(dims));
    problem.solve(memory, targets);
  });
}

void getWorkspaceForHost(Handle& /*handle*/, TensorDescriptor& /*input*/, const void* /*gradient*/,
                         const int* /*labels*/, const int* /*labelLengths*/,
                         const int* /*inputLengths*/, int /*algorithm*/, CtcDescriptor& /*how*/,
                         size_t* bytes) {
  deref(bytes) = 0;
}

void getWorkspaceForDevice(Handle& /*handle*/, int /*algorithm*/, CtcDescriptor& /*how*/,
                           TensorDescriptor& /*input*/, const void* /*gradient*/, size_t* bytes) {
  deref(bytes) = 0;
}

void setAll(CtcDescriptor& descriptor, Type computeType, int takesSoftmax, int skipsImpossible,
            int longestLabels) {
  demand(isUpTo(takesSoftmax, 1) && isUpTo(skipsImpossible, 1) && longestLabels >= 0,
         "a setting of the loss is out of range");
  checkType(computeType);
  descriptor.settings = {computeType, takesSoftmax, skipsImpossible, longestLabels};
}
void setModes(CtcDescriptor& descriptor, Type computeType, int takesSoftmax, int skipsImpossible) {
  setAll(descriptor, computeType, takesSoftmax, skipsImpossible, 0);
}
void setType(CtcDescriptor& descriptor, Type computeType) {
  setModes(descriptor, computeType, 0, 0);
}

void getType(CtcDescriptor& descriptor, Type* computeType) {
  deref(computeType) = descriptor.settings.computeType;
}
void getModes(CtcDescriptor& descriptor, Type* computeType, int* takesSoftmax,
              int* skipsImpossible) {
  getType(descriptor, computeType);
  deref(takesSoftmax) = descriptor.settings.takesSoftmax;
  deref(skipsImpossible) = descriptor.settings.skipsImpossible;
}
void getAll(CtcDescriptor& descriptor, Type* computeType, int* takesSoftmax, int* skipsImpossible,
            int* longestLabels) {
  getModes(descriptor, computeType, takesSoftmax, skipsImpossible);
  deref(longestLabels) = descriptor.settings.longestLabels;
}

}  // namespace

void addCtcCalls(Calls& calls) {
  addDescriptor<CtcDescriptor>(calls, "CTCLoss");
  calls.add<setType>("cudnnSetCTCLossDescriptor");
  calls.add<getType>("cudnnGetCTCLossDescriptor");
  calls.add<setModes>("cudnnSetCTCLossDescriptorEx");
  calls.add<getModes>("cudnnGetCTCLossDescriptorEx");
  for (const char version : {'9', '8'}) {
    calls.add<setAll>("cudnnSetCTCLossDescriptor_v{}", version);
    calls.add<getAll>("cudnnGetCTCLossDescriptor_v{}", version);
  }
  calls.add<getWorkspaceForHost>("cudnnGetCTCLossWorkspaceSize");
  calls.add<getWorkspaceForDevice>("cudnnGetCTCLossWorkspaceSize_v8");
  calls.add<computeFromHost>("cudnnCTCLoss");
  calls.add<computeFromDevice>("cudnnCTCLoss_v8");
}

}  // namespace margay::libraries::cudnn::legacy
