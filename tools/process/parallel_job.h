// The job that this command is one of, when ctest, mpirun or Slurm runs several at once.
#pragma once

#include <chrono>
#include <ctime>
#include <optional>

namespace margay::tools {

using JobTime = std::chrono::nanoseconds;

inline JobTime timeOf(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + JobTime(time.tv_nsec);
}

/// The MPI rank, or "0".
const char* jobRank();
/// When the job's launcher started, if one runs this command through nothing but shells.
std::optional<JobTime> jobStart();

}  // namespace margay::tools
