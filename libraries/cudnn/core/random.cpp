#include "libraries/cudnn/core/random.h"

#include <Random123/philox.h>

#include "libraries/common/jobs.h"

namespace margay::libraries::cudnn {

template <class T>
void RandomSequence::bernoulli(float probability, T value, s64 first, s64 count, T* mask) const {
  constexpr s64 kGrain = 16'384;
  const auto low = [](u64 bits) { return static_cast<u32>(bits); };
  const auto threshold = static_cast<u64>(probability * 0x1p32F);
  parallelRanges(count, kGrain, [&](s64 begin, s64 end) {
    r123::Philox4x32::ctr_type bits{};
    for (s64 at = begin; at < end; ++at) {
      const auto index = static_cast<u64>(first + at);
      if (at == begin || index % 4 == 0) {
        bits =
            r123::Philox4x32()({{low(index / 4), low(index >> 34), low(offset), low(offset >> 32)}},
                               {{low(seed), low(seed >> 32)}});
      }
      mask[at] = bits[index % 4] < threshold ? value : T{};
    }
  });
}

template void RandomSequence::bernoulli(float, float, s64, s64, float*) const;
template void RandomSequence::bernoulli(float, double, s64, s64, double*) const;

}  // namespace margay::libraries::cudnn
