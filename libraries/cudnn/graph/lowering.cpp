#include "libraries/cudnn/graph/lowering.h"

#include <algorithm>

#include "libraries/cudnn/core/status.h"
#include "libraries/cudnn/graph/attention.h"
#include "libraries/cudnn/graph/normalisation.h"

namespace margay::libraries::cudnn::graph {
namespace {

using enum Attribute;

/// The three passes have their attributes in one order, of which `alpha` is the first.
void lowerConvolution(Builder& builder, const Record& operation, Pass pass, Attribute alpha) {
  const auto like = [&](Attribute forward) {
    return Attribute(static_cast<int>(alpha) + static_cast<int>(forward) -
                     static_cast<int>(ForwardAlpha));
  };
  const Convolution convolution =
      convolutionOf(operation.child(like(ForwardConvolution), Kind::Convolution));
  std::vector<ValueId> operands;
  for (const Attribute operand : {ForwardX, ForwardW, ForwardY})
    operands.push_back(builder.tensor(operation, like(operand)));
  convolution.checkOperands(builder.dimsOf(operands[0]), builder.dimsOf(operands[1]),
                            builder.dimsOf(operands[2]));
  const ValueId output = std::exchange(operands[static_cast<size_t>(pass)], kNone);
  ValueId result = builder.add(Convolve{convolution, pass}, operands, builder.dimsOf(output));
  result = builder.scale(result, operation.real(alpha, 1));
  if (const double beta = operation.real(like(ForwardBeta), 0); beta != 0)
    result = builder.map(Function::Add, result, builder.scale(builder.former(output), beta));
  builder.define(output, result);
}

Pointwise pointwiseOf(const Record& record) {
  using enum Function;
  Pointwise pointwise(record.choice<Function>(PointwiseMode));
  const Function function = pointwise.function;
  demand(arityOf(function) != 0, "the pointwise mode is unknown");
  if (function == Divide && isInteger(record.choice<Type>(PointwiseComputeType)))
    refuse("the division of integers");
  pointwise.propagatesNan = record.word(PointwiseNanMode, 1) != 0;
  pointwise.lower = record.real(PointwiseLower, pointwise.lower);
  pointwise.upper = record.real(PointwiseUpper, pointwise.upper);
  pointwise.slope = record.real(PointwiseSlope, pointwise.slope);
  const bool elu = function == Elu || function == EluGradient;
  const bool swish = function == Swish || function == SwishGradient;
  pointwise.factor = record.real(elu     ? PointwiseEluAlpha
                                 : swish ? PointwiseSwishBeta
                                         : PointwiseSoftplusBeta,
                                 1);
  return pointwise;
}

void lowerMap(Builder& builder, const Record& operation) {
  const Record& settings = operation.child(MapPointwise, Kind::Pointwise);
  const Pointwise pointwise = pointwiseOf(settings);
  const bool gradient = isGradient(pointwise.function);
  const int arity = arityOf(pointwise.function);
  const ValueId output = builder.tensor(operation, gradient ? MapDx : MapY);
  if (pointwise.function == Function::Index) {
    const auto axis = static_cast<size_t>(settings.word(PointwiseAxis));
    return builder.define(output, builder.enumerate(builder.dimsOf(output), axis));
  }
  const ValueId x = builder.scale(builder.tensor(operation, MapX), operation.real(MapXAlpha, 1));
  const ValueId y = arity < 2 ? kNone
                              : builder.scale(builder.tensor(operation, gradient ? MapDy : MapB),
                                              operation.real(MapBAlpha, 1));
  const ValueId z = arity < 3 ? kNone : builder.tensor(operation, MapCondition);
  builder.define(output, builder.map(pointwise, x, y, z));
}

void lowerProduct(Builder& builder, const Record& operation) {
  const ValueId a = builder.tensor(operation, ProductA), b = builder.tensor(operation, ProductB);
  const ValueId c = builder.tensor(operation, ProductC);
  const std::array sizes{builder.optional(operation, ProductRows),
                         builder.optional(operation, ProductColumns),
                         builder.optional(operation, ProductDepth)};
  const double padding = operation.child(ProductMatmul, Kind::Matmul).real(MatmulPadding, 0);
  builder.define(c, builder.multiply(a, b, sizes, padding));
}

void lowerReduce(Builder& builder, const Record& operation) {
  const auto reduction =
      operation.child(ReduceReduction, Kind::Reduction).choice<Reduction>(ReductionOperator);
  demand(isUpTo(reduction, Reduction::NonzeroProduct), "the reduction is unknown");
  const ValueId x = builder.tensor(operation, ReduceX), y = builder.tensor(operation, ReduceY);
  builder.define(y, builder.reduce(reduction, x, builder.dimsOf(y)));
}

/// Null unless y is x with its axes in another order.
std::optional<Permute> permutationOf(const Layout& x, const Layout& y) {
  Permute permute;
  for (size_t axis = 0; axis < y.dims.size(); ++axis) {
    size_t& source = permute.sources.emplace_back(kNone);
    for (size_t at = 0; at < x.dims.size() && y.dims[axis] > 1; ++at) {
      if (x.dims[at] == y.dims[axis] && x.strides[at] == y.strides[axis]) source = at;
    }
    if (y.dims[axis] > 1 && (source == kNone || std::ranges::count(permute.sources, source) > 1))
      return std::nullopt;
  }
  return permute;
}

/// Whether y is the transpose of packed matrices of x's lengths.
bool transposesPacked(const Layout& x, const Layout& y) {
  if (x.dims.size() < 2) return false;
  Dims dims = x.dims, strides = packedStrides(x.dims);
  for (Dims* list : {&dims, &strides}) std::iter_swap(list->rbegin(), list->rbegin() + 1);
  return y.dims == dims && y.strides == strides;
}

/// A view sees the memory that its input would have through other lengths and strides. A logical
/// reshape keeps the elements in the order of their indexes.
void lowerReshape(Builder& builder, const Record& operation) {
  const ValueId input = builder.tensor(operation, ReshapeX),
                output = builder.tensor(operation, ReshapeY);
  Layout x = builder[input], y = builder[output];
  demand(x.count() == y.count(), "a reshape must keep the number of elements");
  if (operation.word(ReshapeMode, 0) != 0) {
    x.strides = packedStrides(x.dims);
    y.strides = packedStrides(y.dims);
  } else if (builder[input].place == Place::Virtual && x.strides.back() <= 1 &&
             transposesPacked(x, y)) {
    // cudnn-frontend transposes the scores as if they were packed, though it has given them the
    // strides of a bias. No memory has those.
    x.strides = packedStrides(x.dims);
  }
  if (const auto permute = permutationOf(x, y))
    return builder.define(output, builder.add(*permute, {input}, y.dims));
  if (x.extent() != x.count() || y.extent() != y.count())
    refuse("a view that reshapes a tensor with gaps");
  builder.define(output, builder.add(Repack{x.strides, y.strides}, {input}, y.dims));
}

void lowerDraw(Builder& builder, const Record& operation) {
  const Record& rng = operation.child(DrawRng, Kind::Rng);
  if (rng.word(RngDistribution) != 0) refuse("a distribution other than Bernoulli's");
  const ValueId seed = operation.entry(DrawSeed).type == ValueType::Int64
                           ? builder.integer(operation.word(DrawSeed))
                           : builder.tensor(operation, DrawSeed);
  const ValueId offset =
      operation.has(DrawOffset) ? builder.tensor(operation, DrawOffset) : builder.integer(0);
  const ValueId y = builder.tensor(operation, DrawY);
  builder.define(y,
                 builder.bernoulli(rng.real(RngProbability, -1), seed, offset, builder.dimsOf(y)));
}

/// Its subgraph changes the scores.
void lowerAttentionWithSubgraph(Builder& builder, const Record& operation) {
  if (operation.has(AttentionSubgraph)) {
    const Record& subgraph = operation.child(AttentionSubgraph, Kind::Graph);
    for (const Shared& inner : subgraph.entry(GraphOperations).records) {
      if (inner->kind == Kind::Attention) refuse("attention in the subgraph of attention");
    }
    lowerOperations(builder, subgraph);
  }
  lowerAttention(builder, operation);
}

}  // namespace

Convolution convolutionOf(const Record& record) {
  const s64 mode = record.word(ConvolutionMode, 1);
  Convolution convolution{record.words(ConvolutionPadBefore), record.words(ConvolutionPadAfter),
                          record.words(ConvolutionStrides), record.words(ConvolutionDilations),
                          mode == 0};
  demand(isUpTo(mode, s64{1}), "the convolution's mode is unknown");
  demand(record.word(ConvolutionRank) == std::ssize(convolution.strides),
         "each spatial axis needs a stride");
  convolution.check();
  return convolution;
}

bool lowerOperation(Builder& builder, const Record& operation) {
  switch (operation.kind) {
    case Kind::Forward: lowerConvolution(builder, operation, Pass::Forward, ForwardAlpha); break;
    case Kind::BackwardData:
      lowerConvolution(builder, operation, Pass::BackwardData, BackwardDataAlpha);
      break;
    case Kind::BackwardFilter:
      lowerConvolution(builder, operation, Pass::BackwardFilter, BackwardFilterAlpha);
      break;
    case Kind::Map: lowerMap(builder, operation); break;
    case Kind::Product: lowerProduct(builder, operation); break;
    case Kind::Reduce: lowerReduce(builder, operation); break;
    case Kind::Norm: lowerNorm(builder, operation); break;
    case Kind::NormGradient: lowerNormGradient(builder, operation); break;
    case Kind::Reshape: lowerReshape(builder, operation); break;
    case Kind::Draw: lowerDraw(builder, operation); break;
    case Kind::Attention: lowerAttentionWithSubgraph(builder, operation); break;
    case Kind::BandMask: lowerBandMask(builder, operation); break;
    case Kind::Pages: lowerPages(builder, operation); break;
    case Kind::Softmax: lowerSoftmax(builder, operation); break;
    default: return false;
  }
  return true;
}

void lowerOperations(Builder& builder, const Record& graph) {
  const std::vector<Shared>& operations = graph.entry(GraphOperations).records;
  demand(!operations.empty(), "a graph needs an operation");
  if (operations.size() > 1000) refuse("graphs of more than 1,000 operations");
  for (const Shared& operation : operations)
    demand(lowerOperation(builder, *operation), "a graph's descriptors must be operations");
}

}  // namespace margay::libraries::cudnn::graph
