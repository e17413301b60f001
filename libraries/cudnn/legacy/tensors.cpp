// The descriptors of tensors and filters.
#include "libraries/cudnn/legacy/arguments.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

void describe(Described& descriptor, Layout layout) {
  layout.check();
  descriptor.layout = std::move(layout);
}

Layout formatted(Format format, Type type, const Dims& dims) {
  demand(isUpTo(format, Format::Vectorised), "the format is unknown");
  if (format == Format::Vectorised) refuse("CUDNN_TENSOR_NCHW_VECT_C");
  Dims order(dims.size());
  if (format == Format::ChannelsLast && dims.size() > 1) order[1] = -1;
  return {type, dims, packedStrides(dims, order)};
}

void setTensor4d(TensorDescriptor& tensor, Format format, Type type, int n, int c, int h, int w) {
  describe(tensor, formatted(format, type, {n, c, h, w}));
}

void setStridedTensor4d(TensorDescriptor& tensor, Type type, int n, int c, int h, int w,
                        int nStride, int cStride, int hStride, int wStride) {
  describe(tensor, {type, {n, c, h, w}, {nStride, cStride, hStride, wStride}});
}

void getTensor4d(TensorDescriptor& tensor, Type* type, int* n, int* c, int* h, int* w, int* nStride,
                 int* cStride, int* hStride, int* wStride) {
  deref(type) = tensor.get().type;
  giveEach(tensor.layout.dims, {n, c, h, w});
  giveEach(tensor.layout.strides, {nStride, cStride, hStride, wStride});
}

void setStridedTensor(TensorDescriptor& tensor, Type type, int rank, const int* dims,
                      const int* strides) {
  describe(tensor, {type, dimsOf(rank, dims), dimsOf(rank, strides)});
}

void setTensor(TensorDescriptor& tensor, Format format, Type type, int rank, const int* dims) {
  describe(tensor, formatted(format, type, dimsOf(rank, dims)));
}

void getTensor(TensorDescriptor& tensor, int most, Type* type, int* rank, int* dims, int* strides) {
  deref(type) = tensor.layout.type;
  deref(rank) = static_cast<int>(tensor.layout.dims.size());
  giveDims(tensor.layout.dims, most, dims);
  giveDims(tensor.layout.strides, most, strides);
}

template <class Descriptor>
void getSize(Descriptor& tensor, size_t* bytes) {
  deref(bytes) = static_cast<size_t>(tensor.get().extent() * sizeOf(storageOf(tensor.layout.type)));
}

void setFilter(FilterDescriptor& filter, Type type, Format format, int rank, const int* dims) {
  describe(filter, formatted(format, type, dimsOf(rank, dims)));
  filter.format = format;
}

void setFilter4d(FilterDescriptor& filter, Type type, Format format, int k, int c, int h, int w) {
  setFilter(filter, type, format, 4, std::array{k, c, h, w}.data());
}

void getFilter(FilterDescriptor& filter, int most, Type* type, Format* format, int* rank,
               int* dims) {
  deref(type) = filter.layout.type;
  deref(format) = filter.format;
  deref(rank) = static_cast<int>(filter.layout.dims.size());
  giveDims(filter.layout.dims, most, dims);
}

void getFilter4d(FilterDescriptor& filter, Type* type, Format* format, int* k, int* c, int* h,
                 int* w) {
  deref(type) = filter.get().type;
  deref(format) = filter.format;
  giveEach(filter.layout.dims, {k, c, h, w});
}

}  // namespace

void addTensorCalls(Calls& calls) {
  addDescriptor<TensorDescriptor>(calls, "Tensor");
  calls.add<setTensor4d>("cudnnSetTensor4dDescriptor");
  calls.add<setStridedTensor4d>("cudnnSetTensor4dDescriptorEx");
  calls.add<getTensor4d>("cudnnGetTensor4dDescriptor");
  calls.add<setStridedTensor>("cudnnSetTensorNdDescriptor");
  calls.add<setTensor>("cudnnSetTensorNdDescriptorEx");
  calls.add<getTensor>("cudnnGetTensorNdDescriptor");
  calls.add<getSize<TensorDescriptor>>("cudnnGetTensorSizeInBytes");
  addDescriptor<FilterDescriptor>(calls, "Filter");
  calls.add<setFilter>("cudnnSetFilterNdDescriptor");
  calls.add<setFilter4d>("cudnnSetFilter4dDescriptor");
  calls.add<getFilter>("cudnnGetFilterNdDescriptor");
  calls.add<getFilter4d>("cudnnGetFilter4dDescriptor");
  calls.add<getSize<FilterDescriptor>>("cudnnGetFilterSizeInBytes");
}

}  // namespace margay::libraries::cudnn::legacy
