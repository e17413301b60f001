// Assertions that one of Margay's members or values is the same as the toolkit's.
#pragma once

#include <cstddef>

#define SAME_MEMBER(ours, theirs, member)                             \
  static_assert(offsetof(ours, member) == offsetof(theirs, member) && \
                sizeof(ours::member) == sizeof(theirs::member))
#define SAME_SIZE(ours, theirs) static_assert(sizeof(ours) == sizeof(theirs))
#define SAME_PLACE(ours, our, theirs, their) \
  static_assert(offsetof(ours, our) == offsetof(theirs, their))
#define SAME_VALUE(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs))
