// Wraps fragments of PTX into whole modules.
#pragma once

#include <string>

namespace margay::test {

/// For `top`, where a shuffle names no members or an instruction is past sm_90.
inline const std::string kPascal = ".version 8.5 .target sm_60 .address_size 64 ";
inline const std::string kBlackwell = ".version 9.0 .target sm_100a .address_size 64 ";

/// `top` is line 2, and `body` line 4, inside the kernel `k`. Afterwards each thread stores %d0 in
/// its element of the array `out`. The target is sm_90a, unless `top` starts with a header.
inline std::string moduleText(const std::string& top, const std::string& body) {
  const bool hasHeader = top.starts_with(".version");
  return (hasHeader ? "\n" : ".version 8.5 .target sm_90a .address_size 64\n") + top +
         "\n.entry k(.param .u64 out) { .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>;"
         " .reg .b64 %d<4>; .reg .f32 %f<4>; .reg .u32 %u;\n" +
         body +
         "\nld.param.u64 %d1, [out]; mov.u32 %u, %tid.x; mad.wide.u32 %d1, %u, 8, %d1;"
         " st.global.u64 [%d1], %d0; }\n";
}

inline std::string repeat(const std::string& text, size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

}  // namespace margay::test
