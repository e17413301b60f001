// The half of a separately compiled program that is called.
__device__ unsigned bias = 0x100;
__constant__ unsigned factor = 3;

__device__ unsigned scale(unsigned x) { return x * factor; }
