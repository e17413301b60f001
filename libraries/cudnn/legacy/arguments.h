// The arguments that most of the legacy calls share.
#pragma once

#include "libraries/cudnn/core/handle.h"
#include "libraries/cudnn/core/tensor.h"

namespace margay::libraries::cudnn::legacy {

/// A pointer to device memory, whether the call reads or writes there.
using Data = In<void>;

/// Numbered as cudnnTensorFormat_t.
enum class Format : int { ChannelsFirst, ChannelsLast, Vectorised };
/// Numbered as cudnnNanPropagation_t.
enum class NanMode : int { Ignore, Propagate };

struct Described : Object {
  /// Rejects a descriptor that has not been set.
  const Layout& get() const;
  /// Rejects a null pointer too.
  Tensor at(Data data) const;
  /// For a tensor that the caller may leave out.
  Tensor orNone(Data data) const { return data ? at(data) : Tensor{}; }

  Layout layout;
};
struct TensorDescriptor : Described {};
struct FilterDescriptor : Described {
  Format format = Format::ChannelsFirst;
};

/// Rejects tensors whose lengths differ.
void demandAlike(const Layout& one, const Layout& other);
/// Refuses integers, for a call that NVIDIA's library too has only for floats.
void demandFloats(const Layout& layout);

/// A host scalar that goes with a tensor. It is a float, unless the tensor is of doubles.
double scalarFor(const Layout& layout, const void* scalar);
Blend blendFor(const Layout& layout, const void* alpha, const void* beta);

Dims dimsOf(int count, const int* list);
/// Writes at most `most` numbers.
void giveDims(const Dims& dims, int most, int* list);
void giveEach(const Dims& dims, std::initializer_list<int*> places);

template <class T>
void destroyUnlessNull(const void* handle) {
  if (handle != nullptr) discard(lookUp<T>(handle));
}

/// Adds cudnnCreateNAMEDescriptor and cudnnDestroyNAMEDescriptor.
template <class T>
void addDescriptor(Calls& calls, const std::string& name) {
  calls.add<createDefault<T>>("cudnnCreate" + name + "Descriptor");
  calls.add<destroyUnlessNull<T>>("cudnnDestroy" + name + "Descriptor");
}

/// Launches `body(memory, zero)`, where `zero` has the type in which `layout` is computed.
template <class Body>
void launchFor(const Handle& handle, const Layout& layout, double cost, Body body) {
  launch(handle.stream, cost, [type = layout.type, body = std::move(body)](const Memory& memory) {
    withReal(type, [&](auto zero) { body(memory, zero); });
  });
}

}  // namespace margay::libraries::cudnn::legacy
