// Prints random words from each line of an architecture's table, for nvdisasm to spell.
#include <fmt/core.h>

#include <random>
#include <string>

#include "emulator/sass/decode/table/table.h"
#include "emulator/sass/listing/architecture.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: draw_words ARCHITECTURE WORDS_PER_LINE");
  const auto& table = margay::sass::tableOf(static_cast<margay::u32>(std::stoul(argv[1])));
  const size_t count = std::stoul(argv[2]);
  std::mt19937_64 random;
  for (size_t i = 0; i < table.encodingCount() * count; ++i) {
    const margay::sass::Word word = table.randomWord(i / count, std::ref(random));
    fmt::print("{:016x} {:016x}\n", word.low, word.high);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
