// The descriptors of an RNN and of its data.
#pragma once

#include "libraries/cudnn/legacy/rnn/network.h"
#include "libraries/cudnn/legacy/rnn/sequences.h"

namespace margay::libraries::cudnn::legacy {

struct RnnDescriptor : Object {
  /// Rejects a descriptor that has not been set. The dropout is as its own descriptor now has it.
  Network get() const;

  Network network;
  const void* dropout = nullptr;
  // These change no result.
  int algorithm = 0, mathType = 0;
  Type computeType{};
  u32 flags = 0;
};

struct SequencesDescriptor : Object {
  /// Rejects sequences that are not of the network's type and of this width.
  const Sequences& get(const Network& network, s64 width) const;

  Sequences sequences;
};

size_t weightBytesOf(const Network& network);

}  // namespace margay::libraries::cudnn::legacy
