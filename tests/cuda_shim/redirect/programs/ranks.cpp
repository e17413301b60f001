// Each MPI rank runs a kernel on a device of its own, and rank 0 prints the sum of their results.
#include <cuda_runtime_api.h>
#include <mpi.h>

#include <cstdio>

extern "C" int triangle(int count);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, devices = 0, sum = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (cudaGetDeviceCount(&devices) != cudaSuccess || cudaSetDevice(rank % devices) != cudaSuccess)
    MPI_Abort(MPI_COMM_WORLD, 1);
  const int own = triangle(10 * (rank + 1));
  MPI_Reduce(&own, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d on %d device(s)\n", sum, devices);
  return MPI_Finalize();
}
