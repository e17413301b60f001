// Copies, fills, sums and reductions of whole tensors.
#include "libraries/cudnn/core/pointwise.h"
#include "libraries/cudnn/core/reduction.h"
#include "libraries/cudnn/legacy/arguments.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

/// Numbered as cudnnOpTensorOp_t. All but the last are numbered as the Function too.
enum class TensorOperation : int { Add, Multiply, Min, Max, Sqrt, Complement };

struct OperationDescriptor : Object {
  TensorOperation operation{};
  Type computeType{};
  NanMode nanMode{};
};

struct ReductionDescriptor : Object {
  Reduction reduction{};
  Type computeType{};
  NanMode nanMode{};
  int givesIndices = 0, indexType = 0;
};

void demandBroadcast(const Layout& part, const Layout& whole) {
  demand(part.dims.size() == whole.dims.size() && broadcastsTo(part.dims, whole.dims),
         "each length of the smaller tensor must be the larger one's, or 1");
}

/// A float does not hold every 32-bit integer.
Layout widestOf(const Layout& one, const Layout& other) {
  const auto isWide = [](Type type) { return type == Type::F64 || type == Type::S32; };
  return {isWide(one.type) || isWide(other.type) ? Type::F64 : Type::F32};
}

void blendInto(const Handle& handle, const Tensor& y, const Tensor& x, Blend blend) {
  launchFor(handle, widestOf(x, y), costOf(y.count()),
            [=]<class T>(const Memory& memory, T) { store(memory, y, load<T>(memory, x), blend); });
}

void transformTensor(Handle& handle, const void* alpha, TensorDescriptor& xIs, Data x,
                     const void* beta, TensorDescriptor& yIs, Data y) {
  demand(xIs.get().dims == yIs.get().dims, "the tensors must have the same lengths");
  blendInto(handle, yIs.at(y), xIs.at(x), blendFor(yIs.layout, alpha, beta));
}

void addTensor(Handle& handle, const void* alpha, TensorDescriptor& xIs, Data x, const void* beta,
               TensorDescriptor& yIs, Data y) {
  demandBroadcast(xIs.get(), yIs.get());
  blendInto(handle, yIs.at(y), xIs.at(x), blendFor(yIs.layout, alpha, beta));
}

void scaleTensor(Handle& handle, TensorDescriptor& yIs, Data y, const void* alpha) {
  blendInto(handle, yIs.at(y), yIs.at(y), {scalarFor(yIs.layout, alpha)});
}

void fillTensor(Handle& handle, TensorDescriptor& yIs, Data yAt, const void* element) {
  const Tensor y = yIs.at(yAt);
  if (y.type == Type::S32) refuse("tensors of CUDNN_DATA_INT32");
  const double value = scalarFor(y, element);
  launchFor(handle, y, costOf(y.count()),
            [=]<class T>(const Memory& memory, T) { store(memory, y, Array<T>::scalar(value)); });
}

void setOperation(OperationDescriptor& descriptor, TensorOperation operation, Type computeType,
                  NanMode nanMode) {
  demand(isUpTo(operation, TensorOperation::Complement) && isUpTo(nanMode, NanMode::Propagate),
         "the operation or the treatment of NaN is unknown");
  descriptor.operation = operation;
  descriptor.computeType = computeType;
  descriptor.nanMode = nanMode;
}

void getOperation(OperationDescriptor& descriptor, TensorOperation* operation, Type* computeType,
                  NanMode* nanMode) {
  deref(operation) = descriptor.operation;
  deref(computeType) = descriptor.computeType;
  deref(nanMode) = descriptor.nanMode;
}

void operate(Handle& handle, OperationDescriptor& how, const void* alpha1, TensorDescriptor& aIs,
             Data aAt, const void* alpha2, TensorDescriptor& bIs, Data bAt, const void* beta,
             TensorDescriptor& cIs, Data cAt) {
  const bool binary = how.operation < TensorOperation::Sqrt;
  const bool complement = how.operation == TensorOperation::Complement;
  const Tensor a = aIs.at(aAt), b = binary ? bIs.at(bAt) : Tensor{}, c = cIs.at(cAt);
  demandAlike(a, c);
  if (binary) demandBroadcast(b, c);
  const double aScale = scalarFor(c, alpha1), bScale = binary ? scalarFor(c, alpha2) : 0;
  const Blend blend{1, scalarFor(c, beta)};
  Pointwise pointwise(static_cast<Function>(how.operation));
  pointwise.propagatesNan = how.nanMode == NanMode::Propagate;
  launchFor(handle, widestOf(a, c), costOf(c.count(), 4), [=]<class T>(const Memory& memory, T) {
    const auto scaled = [&](const Tensor& x, double scale) {
      return map(Function::Multiply, load<T>(memory, x), Array<T>::scalar(scale));
    };
    const Array<T> first = scaled(a, aScale);
    store(memory, c,
          complement ? map(Function::Subtract, Array<T>::scalar(1), first)
                     : map(pointwise, first, binary ? scaled(b, bScale) : Array<T>{}),
          blend);
  });
}

void setReduction(ReductionDescriptor& descriptor, Reduction reduction, Type computeType,
                  NanMode nanMode, int givesIndices, int indexType) {
  demand(isUpTo(reduction, Reduction::NonzeroProduct) && isUpTo(nanMode, NanMode::Propagate) &&
             isUpTo(givesIndices, 1) && isUpTo(indexType, 3),
         "a setting of the reduction is unknown");
  descriptor.reduction = reduction;
  descriptor.computeType = computeType;
  descriptor.nanMode = nanMode;
  descriptor.givesIndices = givesIndices;
  descriptor.indexType = indexType;
}

void getReduction(ReductionDescriptor& descriptor, Reduction* reduction, Type* computeType,
                  NanMode* nanMode, int* givesIndices, int* indexType) {
  deref(reduction) = descriptor.reduction;
  deref(computeType) = descriptor.computeType;
  deref(nanMode) = descriptor.nanMode;
  deref(givesIndices) = descriptor.givesIndices;
  deref(indexType) = descriptor.indexType;
}

s64 indexCountOf(const ReductionDescriptor& how, const Layout& x, const Layout& y) {
  demandBroadcast(y, x);
  if (how.givesIndices == 0 || !choosesElement(how.reduction)) return 0;
  if (how.indexType != 0) refuse("indices other than CUDNN_32BIT_INDICES");
  return y.count();
}

void getIndicesSize(Handle& /*handle*/, ReductionDescriptor& how, TensorDescriptor& x,
                    TensorDescriptor& y, size_t* bytes) {
  deref(bytes) = static_cast<size_t>(indexCountOf(how, x.get(), y.get())) * sizeof(u32);
}

void getReductionWorkspace(Handle& /*handle*/, ReductionDescriptor& /*how*/, TensorDescriptor& x,
                           TensorDescriptor& y, size_t* bytes) {
  demandBroadcast(y.get(), x.get());
  deref(bytes) = 0;
}

void reduceTensor(Handle& handle, ReductionDescriptor& how, Out<u32> indices, size_t indexBytes,
                  Data /*workspace*/, size_t /*workspaceBytes*/, const void* alpha,
                  TensorDescriptor& xIs, Data xAt, const void* beta, TensorDescriptor& yIs,
                  Data yAt) {
  const Tensor x = xIs.at(xAt), y = yIs.at(yAt);
  const s64 indexCount = indexCountOf(how, x, y);
  demand(
      indexCount == 0 || (indices && indexBytes >= static_cast<size_t>(indexCount) * sizeof(u32)),
      "there is no room for the indices");
  const Blend blend = blendFor(y, alpha, beta);
  const Reduction reduction = how.reduction;
  const bool propagatesNan = how.nanMode == NanMode::Propagate;
  launchFor(handle, widestOf(x, y), costOf(x.count(), 2), [=]<class T>(const Memory& memory, T) {
    const Reduced<T> result = reduce(reduction, load<T>(memory, x), y.dims, propagatesNan);
    store(memory, y, result.values, blend);
    u32* chosen = memory.write(indices, indexCount);
    for (size_t at = 0; at < static_cast<size_t>(indexCount); ++at)
      chosen[at] = static_cast<u32>(result.choices[at]);
  });
}

}  // namespace

void addTensorOperationCalls(Calls& calls) {
  calls.add<transformTensor>("cudnnTransformTensor");
  calls.add<addTensor>("cudnnAddTensor");
  calls.add<scaleTensor>("cudnnScaleTensor");
  calls.add<fillTensor>("cudnnSetTensor");
  addDescriptor<OperationDescriptor>(calls, "OpTensor");
  calls.add<setOperation>("cudnnSetOpTensorDescriptor");
  calls.add<getOperation>("cudnnGetOpTensorDescriptor");
  calls.add<operate>("cudnnOpTensor");
  addDescriptor<ReductionDescriptor>(calls, "ReduceTensor");
  calls.add<setReduction>("cudnnSetReduceTensorDescriptor");
  calls.add<getReduction>("cudnnGetReduceTensorDescriptor");
  calls.add<getIndicesSize>("cudnnGetReductionIndicesSize");
  calls.add<getReductionWorkspace>("cudnnGetReductionWorkspaceSize");
  calls.add<reduceTensor>("cudnnReduceTensor");
}

}  // namespace margay::libraries::cudnn::legacy
