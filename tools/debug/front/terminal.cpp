#include "tools/debug/front/terminal.h"

#include <fmt/format.h>
#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "emulator/base/text.h"
#include "tools/debug/front/commands.h"

namespace margay::tools::debug {
namespace {

constexpr int kHistoryLines = 1000;

const char* prompt(EditLine* /*editor*/) { return "(margay) "; }

}  // namespace

std::unique_ptr<Terminal> Terminal::open(const std::vector<std::string>& names) {
  const char* path = ttyname(STDIN_FILENO);
  if (path == nullptr || access(path, R_OK | W_OK) != 0) path = "/dev/tty";
  std::FILE* input = std::fopen(path, "re");
  std::FILE* output = input != nullptr ? std::fopen(path, "we") : nullptr;
  if (output != nullptr) return std::make_unique<Terminal>(input, output, names);
  if (input != nullptr) std::fclose(input);
  return nullptr;
}

Terminal::Terminal(std::FILE* input, std::FILE* output, const std::vector<std::string>& names)
    : input_(input),
      output_(output),
      names_(names),
      editor_(el_init("margay", input, output, output)),
      history_(history_init()) {
  HistEvent event;
  history(history_, &event, H_SETSIZE, kHistoryLines);
  history(history_, &event, H_SETUNIQUE, 1);
  el_set(editor_, EL_PROMPT, prompt);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, history, history_);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_ADDFN, "complete", "Complete a word", complete);
  el_set(editor_, EL_BIND, "^I", "complete", nullptr);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
}

Terminal::~Terminal() {
  el_end(editor_);
  history_end(history_);
  std::fclose(input_);
  std::fclose(output_);
}

std::optional<std::string> Terminal::readLine() {
  while (true) {
    int count = 0;
    if (const char* line = el_gets(editor_, &count)) {
      std::string text(trim(line));
      HistEvent event;
      if (!text.empty()) history(history_, &event, H_ENTER, text.c_str());
      return text;
    }
    const bool interrupted = count < 0 && errno == EINTR;
    std::fputc('\n', output_);
    if (!interrupted) return std::nullopt;
  }
}

unsigned char Terminal::complete(EditLine* editor, int /*key*/) {
  Terminal* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  const LineInfo* info = el_line(editor);
  const std::string_view line(info->buffer, info->cursor);
  const std::vector<std::string> words = completions(line, self->names_);
  if (words.empty()) return CC_ERROR;
  std::string common = words[0] + ' ';
  for (size_t index = 1; index < words.size(); ++index)
    common.erase(std::ranges::mismatch(common, words[index]).in1, common.end());
  const size_t typed = line.size() - (line.find_last_of(" \t") + 1);
  if (common.size() > typed) {
    el_insertstr(editor, common.c_str() + typed);
  } else {
    fmt::print(self->output_, "\n{}\n", fmt::join(words, "  "));
  }
  return CC_REDISPLAY;
}

}  // namespace margay::tools::debug
