// The compiled part of fmt, of which distributions have no static build. It is compiled with the
// flag that keeps unused inline functions.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;
}  // namespace fmt::detail
