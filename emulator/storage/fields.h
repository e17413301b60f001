// Visits the fields of a structure without naming them, so that none can be forgotten.
#pragma once

#include <cstdlib>
#include <utility>

namespace margay {
namespace detail {

template <size_t>
struct AnyValue {
  template <class T>
  operator T() const {
    std::abort();
  }
};

template <class T, size_t... kIndex>
constexpr size_t countInitialisers(std::index_sequence<kIndex...> /*accepted*/) {
  constexpr size_t kCount = sizeof...(kIndex);
  if constexpr (requires { T{AnyValue<kIndex>()..., AnyValue<kCount>()}; }) {
    return countInitialisers<T>(std::make_index_sequence<kCount + 1>());
  } else {
    return kCount;
  }
}

}  // namespace detail

/// Of an aggregate. A base counts as one.
template <class T>
inline constexpr size_t kFieldCount = detail::countInitialisers<T>(std::index_sequence<>());

/// Calls `visit` with all of them. It compiles only if there are `kCount`, and no base has any.
template <size_t kCount, class T, class Visit>
void visitFields(T& object, Visit& visit) {
  static_assert(kCount >= 1 && kCount <= 14, "Add a line for so many fields.");
#define MARGAY_FIELDS(count, ...)    \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = object;    \
    visit(__VA_ARGS__);              \
  }
  MARGAY_FIELDS(1, a)
  MARGAY_FIELDS(2, a, b)
  MARGAY_FIELDS(3, a, b, c)
  MARGAY_FIELDS(4, a, b, c, d)
  MARGAY_FIELDS(5, a, b, c, d, e)
  MARGAY_FIELDS(6, a, b, c, d, e, f)
  MARGAY_FIELDS(7, a, b, c, d, e, f, g)
  MARGAY_FIELDS(8, a, b, c, d, e, f, g, h)
  MARGAY_FIELDS(9, a, b, c, d, e, f, g, h, i)
  MARGAY_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  MARGAY_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  MARGAY_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  MARGAY_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  MARGAY_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
#undef MARGAY_FIELDS
}

}  // namespace margay
