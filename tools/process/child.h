// The program that a tool watches, as a child process.
#pragma once

#include <sys/types.h>

#include <functional>

namespace margay::tools {

/// Runs `body` in a child, which exits with its result or reports its Failure, and which does not
/// outlive this process. Throws Failure.
pid_t startChild(const std::function<int()>& body);

/// What a shell would make of a status from `waitpid`.
int exitStatusOf(int waitStatus);

}  // namespace margay::tools
