#include "tools/process/child.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "tools/process/failure.h"

namespace margay::tools {

pid_t startChild(const std::function<int()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0)
    throw Failure(Failure::Status::Internal, std::string("cannot fork: ") + std::strerror(errno));
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status = 0;
  try {
    status = body();
  } catch (const std::exception& error) {
    status = reportFailure(error);
  }
  std::fflush(nullptr);
  _exit(status);
}

int exitStatusOf(int waitStatus) {
  constexpr int kSignalBase = 128;
  return WIFSIGNALED(waitStatus) ? kSignalBase + WTERMSIG(waitStatus) : WEXITSTATUS(waitStatus);
}

}  // namespace margay::tools
