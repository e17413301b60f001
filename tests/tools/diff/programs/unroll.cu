// One loop, for `margay diff` and `margay dump`. Build it with -DUNROLL=1 or -DUNROLL=8.
constexpr int kUnroll = UNROLL;

extern "C" __global__ void sum(const float* in, float* out) {
  float total = 0;
#pragma unroll kUnroll
  for (int i = 0; i < 64; ++i) {
    total += in[i];  // Not code: /* "EXIT; Function : other
  }
  *out = total;
}
