#include "libraries/cudnn/graph/normalisation.h"

#include "libraries/cudnn/core/status.h"

namespace margay::libraries::cudnn::graph {
namespace {

using enum Attribute;

/// Numbered as cudnnBackendNormMode_t.
enum class Mode : int { Layer, Instance, Batch, Group, Rms, AdaptiveLayer };

/// The nodes that both passes share. A *population* is the elements that have one mean.
class Normaliser {
 public:
  /// `statistic` is any tensor with an element for each population, or kNone.
  Normaliser(Builder& builder, Mode mode, ValueId x, ValueId scale, ValueId statistic)
      : builder_(builder), mode_(mode), x_(x), populations_(builder.dimsOf(x)) {
    demand(isUpTo(mode, Mode::AdaptiveLayer), "the mode of normalisation is unknown");
    if (mode == Mode::Group) refuse("group normalisation");
    const Dims whole = builder.dimsOf(x), scales = builder.dimsOf(scale);
    demand(scales.size() == whole.size() && broadcastsTo(scales, whole),
           "each length of a normalisation's scale must be the input's, or 1");
    for (size_t axis = 0; axis < whole.size(); ++axis) {
      if (spans(axis, scales)) populations_[axis] = 1;
    }
    demand(statistic == kNone || builder.dimsOf(statistic) == populations_,
           "the lengths of a normalisation's statistics do not fit its mode and scale");
  }

  s64 populationSize() const { return productOf(builder_.dimsOf(x_)) / productOf(populations_); }
  ValueId average(ValueId value) const {
    return builder_.reduce(Reduction::Mean, value, populations_);
  }
  /// RMS normalisation has none.
  ValueId mean(ValueId of) const { return mode_ == Mode::Rms ? kNone : average(of); }
  ValueId centred(ValueId mean) const {
    return mode_ == Mode::Rms ? x_ : builder_.map(Function::Subtract, x_, mean);
  }
  ValueId variance(ValueId centred) const {
    return average(builder_.map(Function::Multiply, centred, centred));
  }
  ValueId inverseDeviation(ValueId variance, ValueId epsilon) const {
    demand(productOf(builder_.dimsOf(epsilon)) == 1, "epsilon must be a scalar");
    return builder_.map(Function::Rsqrt, builder_.map(Function::Add, variance, epsilon));
  }

 private:
  bool spans(size_t axis, const Dims& scales) const {
    if (mode_ == Mode::Instance) return axis > 1;
    if (mode_ == Mode::Batch) return axis != 1;
    return scales[axis] > 1 && (mode_ != Mode::AdaptiveLayer || axis > 0);
  }

  Builder& builder_;
  Mode mode_;
  ValueId x_;
  Dims populations_;
};

void updateRunning(Builder& builder, const Record& operation, Attribute before, Attribute after,
                   ValueId measured) {
  const ValueId old = builder.tensor(operation, before);
  const ValueId weight = builder.tensor(operation, NormMomentum);
  const ValueId kept = builder.map(Function::Multiply, old,
                                   builder.map(Function::Subtract, builder.constant(1), weight));
  const ValueId added = builder.map(Function::Multiply, measured, weight);
  builder.define(builder.tensor(operation, after), builder.map(Function::Add, kept, added));
}

void defineSum(Builder& builder, ValueId sum, ValueId terms) {
  if (sum != kNone) builder.define(sum, builder.reduce(Reduction::Sum, terms, builder.dimsOf(sum)));
}

}  // namespace

void lowerNorm(Builder& builder, const Record& operation) {
  const auto mode = operation.choice<Mode>(NormMode);
  const s64 phase = operation.word(NormPhase);
  demand(isUpTo(phase, s64{1}), "the phase of normalisation is unknown");
  const ValueId scale = builder.tensor(operation, NormScale);
  const Normaliser norm(builder, mode, builder.tensor(operation, NormX), scale,
                        builder.optional(operation, NormInverseDeviation));
  const auto defineOutput = [&](ValueId centred, ValueId inverse) {
    const ValueId scaled =
        builder.map(Function::Multiply, builder.map(Function::Multiply, centred, inverse), scale);
    const ValueId y = builder.combine(Function::Add, scaled, builder.optional(operation, NormBias));
    builder.define(builder.tensor(operation, NormY), y);
  };
  const bool trains = phase == 1;
  if (!trains && mode == Mode::Batch) {
    return defineOutput(norm.centred(builder.tensor(operation, NormMean)),
                        builder.tensor(operation, NormInverseDeviation));
  }
  const ValueId mean = norm.mean(builder.tensor(operation, NormX)), centred = norm.centred(mean);
  const ValueId variance = norm.variance(centred);
  const ValueId inverse = norm.inverseDeviation(variance, builder.tensor(operation, NormEpsilon));
  defineOutput(centred, inverse);
  if (!trains) return;
  if (mean != kNone) builder.define(builder.optional(operation, NormMean), mean);
  builder.define(builder.optional(operation, NormInverseDeviation), inverse);
  if (!operation.has(NormNextMean) && !operation.has(NormNextVariance)) return;
  if (mode != Mode::Batch) refuse("running statistics outside batch normalisation");
  const auto size = static_cast<double>(norm.populationSize());
  updateRunning(builder, operation, NormLastMean, NormNextMean, mean);
  updateRunning(builder, operation, NormLastVariance, NormNextVariance,
                builder.scale(variance, size > 1 ? size / (size - 1) : 1));
}

void lowerNormGradient(Builder& builder, const Record& operation) {
  const auto times = [&](ValueId a, ValueId b) { return builder.map(Function::Multiply, a, b); };
  const ValueId x = builder.tensor(operation, NormGradientX),
                dy = builder.tensor(operation, NormGradientDy),
                scale = builder.tensor(operation, NormGradientScale);
  demand(builder.dimsOf(dy) == builder.dimsOf(x), "the gradient must have the input's lengths");
  const ValueId mean = builder.optional(operation, NormGradientMean);
  ValueId inverse = builder.optional(operation, NormGradientInverseDeviation);
  const Normaliser norm(builder, operation.choice<Mode>(NormGradientMode), x, scale, inverse);
  const ValueId centred = norm.centred(mean != kNone ? mean : norm.mean(x));
  if (inverse == kNone) {
    inverse = norm.inverseDeviation(norm.variance(centred),
                                    builder.tensor(operation, NormGradientEpsilon));
  }
  const ValueId normal = times(centred, inverse), scaled = times(dy, scale);
  defineSum(builder, builder.optional(operation, NormGradientDscale), times(dy, normal));
  defineSum(builder, builder.optional(operation, NormGradientDbias), dy);
  // What a shift or a stretch of a whole population would do is normalised away.
  const ValueId stretch = times(normal, norm.average(times(scaled, normal)));
  const ValueId rest = builder.combine(
      Function::Subtract, builder.map(Function::Subtract, scaled, stretch), norm.mean(scaled));
  builder.define(builder.tensor(operation, NormGradientDx), times(rest, inverse));
}

}  // namespace margay::libraries::cudnn::graph
