// What a descriptor holds. Once it is finalized it never changes, so others share it and outlive
// the descriptor.
#pragma once

#include <map>
#include <memory>

#include "libraries/cudnn/core/layout.h"
#include "libraries/cudnn/graph/attributes.h"

namespace margay::libraries::cudnn::graph {

struct Graph;
struct Record;
using Shared = std::shared_ptr<const Record>;

/// An attribute's elements. Each word has the bits of one that is not a descriptor.
struct Entry {
  ValueType type{};
  std::vector<s64> words;
  std::vector<Shared> records;
};

/// Asking for an attribute that has not been set rejects the call, unless there is a default.
struct Record {
  bool has(Attribute attribute) const { return entries.contains(attribute); }
  const Entry& entry(Attribute attribute) const;
  const Dims& words(Attribute attribute) const { return entry(attribute).words; }
  s64 word(Attribute attribute) const;
  s64 word(Attribute attribute, s64 otherwise) const {
    return has(attribute) ? word(attribute) : otherwise;
  }
  template <class Enum>
  Enum choice(Attribute attribute) const {
    return static_cast<Enum>(word(attribute));
  }
  double real(Attribute attribute, double otherwise) const;
  const Record& child(Attribute attribute, Kind wanted) const;

  Kind kind{};
  std::map<Attribute, Entry> entries;
  /// An engine has its operations in the form that runs.
  std::shared_ptr<const Graph> graph;
};

/// That of a tensor's record. It rejects one that no tensor has.
Layout layoutOf(const Record& tensor);

}  // namespace margay::libraries::cudnn::graph
