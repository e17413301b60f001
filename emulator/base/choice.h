// A row of a table from names to values, such as a modifier and what it means.
#pragma once

#include <string_view>

namespace margay {

template <class T>
struct Choice {
  std::string_view name;
  T value;
};

}  // namespace margay
