// Counts the lines of device printf, where they are too many to compare.
#pragma once

#include <unistd.h>

#include <cstdio>

/// How many lines reach standard output while `work` runs.
template <class Work>
int linesOf(Work work) {
  const int saved = dup(STDOUT_FILENO);
  std::FILE* file = std::tmpfile();
  dup2(fileno(file), STDOUT_FILENO);
  work();
  std::fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  std::rewind(file);
  int count = 0;
  for (int letter; (letter = std::fgetc(file)) != EOF;) count += letter == '\n';
  std::fclose(file);
  return count;
}
