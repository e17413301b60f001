// Finds a word's encoding in a table, and says what is unknown about a word that has none.
#include "emulator/sass/decode/table/table.h"

#include <fmt/format.h>

#include <deque>
#include <mutex>

#include "emulator/base/code_error.h"
#include "emulator/sass/decode/table/compiler.h"
#include "emulator/sass/decode/table/random_word.h"

namespace margay::sass {

using namespace table;

namespace {

constexpr int kMaxDraws = 1000;
constexpr size_t kUsualParts = 32;

struct Encoding {
  explicit Encoding(const Source::Line& from) : line(from) {}

  const Source::Line& line;
  std::once_flag compiled;
  Pattern pattern;
};

void collectModifiers(const Pattern& pattern, Words& words) {
  for (const Pattern& child : pattern.children) collectModifiers(child, words);
  if (pattern.action != Action::Modifier) return;
  for (const Spelling& spelling : pattern.spellings) {
    words.insert(words.end(), spelling.words.begin(), spelling.words.end());
  }
}

bool onlyTests(const Pattern& pattern) {
  return pattern.action <= Action::PowerOfTwo &&
         std::all_of(pattern.children.begin(), pattern.children.end(), onlyTests);
}

/// Whether the word passes every test that opens a line: its key, and choices between opcodes.
bool opcodeFits(const Pattern& encoding, Word word) {
  Match found;
  for (const Pattern& term : encoding.children.back().children) {
    if (!onlyTests(term)) break;
    if (!match(term, word, found)) return false;
  }
  return true;
}

Words distinct(Words words) {
  std::sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

std::string bitList(Word bits) {
  std::string text;
  for (u32 bit = 0; bit < 128; ++bit) {
    if (((bit < 64 ? bits.low : bits.high) >> bit % 64 & 1) == 0) continue;
    text += (text.empty() ? "" : ", ") + std::to_string(bit);
  }
  return text;
}

}  // namespace

struct Table::Index {
  Index(u32 sm, u32 bytes, std::span<const std::string_view> texts)
      : architecture(sm), instructionBytes(bytes), source(texts), compiler(source, sm) {
    for (const Source::Line& line : source.encodings) {
      if (const std::optional<Key> key = compiler.key(line)) {
        keys.push_back(*key);
        encodings.emplace_back(line);
      }
    }
  }

  std::string_view mnemonic(size_t i) const { return encodings[i].line.name; }

  const Pattern& pattern(size_t i) {
    Encoding& encoding = encodings[i];
    std::call_once(encoding.compiled, [&] { encoding.pattern = compiler.compile(encoding.line); });
    return encoding.pattern;
  }

  /// Why a word does not decode.
  std::string problem(Word word) {
    std::string text = "opcode";
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!keys[i].fits(word) || !opcodeFits(pattern(i), word)) continue;
      Match found;
      if (match(pattern(i), word, found)) {
        return fmt::format("bit of {} ({})", mnemonic(i), bitList(word & ~found.known));
      }
      text = fmt::format("form or modifier of {}", mnemonic(i));
    }
    return text;
  }

  u32 architecture;
  u32 instructionBytes;
  Source source;
  Compiler compiler;
  std::vector<Key> keys;  ///< One for each of `encodings`, apart so that a search is quick.
  std::deque<Encoding> encodings;
};

Table::Table(u32 architecture, u32 instructionBytes, std::span<const std::string_view> texts)
    : index_(std::make_unique<Index>(architecture, instructionBytes, texts)) {}

Table::~Table() = default;

std::optional<Instruction> Table::tryDecode(u64 address, Word word) const {
  for (size_t i = 0; i < index_->keys.size(); ++i) {
    if (!index_->keys[i].fits(word)) continue;
    Match found;
    found.parts.reserve(kUsualParts);
    if (!match(index_->pattern(i), word, found) || (word & ~found.known) != Word{}) continue;
    Instruction instruction{.address = address, .word = word, .mnemonic = index_->mnemonic(i)};
    build(found, address + index_->instructionBytes, instruction);
    return instruction;
  }
  return std::nullopt;
}

Instruction Table::decode(u64 address, Word word) const {
  if (std::optional<Instruction> instruction = tryDecode(address, word))
    return std::move(*instruction);
  const std::string high = index_->instructionBytes > 8 ? fmt::format("{:016x}", word.high) : "";
  throw CodeError(
      CodeError::Kind::Unsupported,
      fmt::format("unknown {} in the sm_{} instruction 0x{}{:016x} at 0x{:04x}",
                  index_->problem(word), index_->architecture, high, word.low, address));
}

Words Table::mnemonics() const {
  Words words;
  for (const Encoding& encoding : index_->encodings) words.push_back(encoding.line.name);
  return distinct(std::move(words));
}

Words Table::modifiers(std::string_view mnemonic) const {
  Words words;
  for (size_t i = 0; i < encodingCount(); ++i) {
    if (index_->mnemonic(i) == mnemonic) collectModifiers(index_->pattern(i), words);
  }
  return distinct(std::move(words));
}

size_t Table::encodingCount() const { return index_->keys.size(); }

Word Table::randomWord(size_t encoding, const std::function<u64()>& random) const {
  for (int draw = 0; draw < kMaxDraws; ++draw) {
    const Word word = drawWord(index_->pattern(encoding), random);
    if (!index_->keys[encoding].fits(word)) continue;
    const std::optional<Instruction> instruction = tryDecode(0, word);
    if (instruction && instruction->mnemonic == index_->mnemonic(encoding)) return word;
  }
  throw std::logic_error(fmt::format("SASS table: no word fits a line of {} on sm_{}",
                                     index_->mnemonic(encoding), index_->architecture));
}

}  // namespace margay::sass
