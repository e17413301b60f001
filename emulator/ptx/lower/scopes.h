// Names in nested scopes, where an inner declaration hides an outer one.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "emulator/base/scalars.h"

namespace margay::ptx {

template <class T>
class Scopes {
 public:
  struct Binding {
    T value;
    size_t depth;
  };

  void open() { starts_.push_back(declared_.size()); }
  void close() {
    for (; declared_.size() > starts_.back(); declared_.pop_back()) declared_.back()->pop_back();
    starts_.pop_back();
  }
  size_t depth() const { return starts_.size(); }

  /// Returns false if the innermost scope already has the name.
  bool declare(std::string_view name, T value) {
    std::vector<Binding>& bindings = bindings_[name];
    if (!bindings.empty() && bindings.back().depth == depth()) return false;
    bindings.push_back({value, depth()});
    declared_.push_back(&bindings);
    return true;
  }

  /// The innermost binding whose value `accepts`, or null.
  template <class Predicate>
  const Binding* find(std::string_view name, Predicate accepts) const {
    const auto found = bindings_.find(name);
    if (found == bindings_.end()) return nullptr;
    for (auto binding = found->second.rbegin(); binding != found->second.rend(); ++binding) {
      if (accepts(binding->value)) return &*binding;
    }
    return nullptr;
  }
  const Binding* find(std::string_view name) const {
    return find(name, [](const T&) { return true; });
  }

 private:
  std::unordered_map<std::string_view, std::vector<Binding>> bindings_;
  std::vector<std::vector<Binding>*> declared_;
  std::vector<size_t> starts_;
};

}  // namespace margay::ptx
