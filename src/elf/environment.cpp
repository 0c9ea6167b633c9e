#include "vmcore/elf/environment.hpp"

#include <linux/auxvec.h>

#include <algorithm>

#include "vmcore/base/error.hpp"

namespace vmcore::elf {

namespace {

enum class StartList { arguments, environment };

std::vector<std::string> read_start_list(const Process& process, StartList list) {
  constexpr std::uint64_t kLongestVariable = 128U << 10;
  // The kernel gives arguments and variables 6 MiB at most.
  constexpr std::uint64_t kMostBytes = 6U << 20;
  const Bytes vector = process.auxiliary_vector;
  const AddressSpace& memory = process.memory;
  const Address above(process.auxiliary_value(AT_RANDOM).value_or(0));
  if (!above) return {};

  // Below those random bytes lies the stack's copy of the vector, and below that the list of
  // variables.
  constexpr std::uint64_t kMostPadding = 256;
  using Entry = std::array<std::uint64_t, 2>;
  const Address highest(above.value() & ~(kWord - 1));
  Address copy = highest;
  while (memory.read<Entry>(copy) != load<Entry>(vector.data())) {
    copy = copy - kWord;
    if (highest - copy > vector.size() + kMostPadding)
      throw CorruptData(above, "the start of the first thread's stack has been overwritten");
  }
  // unsetenv() moves the rest of the list down, and leaves nulls at its end.
  Address slot = copy - kWord;
  const auto is_count = [](Address word) { return word && word.value() < kMostBytes / kWord; };
  std::vector<Address> words;
  for (; !is_count(memory.pointer(slot)) && words.size() < kMostBytes / kWord; slot = slot - kWord)
    words.push_back(memory.pointer(slot));
  std::ranges::reverse(words);
  const std::uint64_t arguments = memory.pointer(slot).value() + 1;

  std::vector<std::string> texts;
  std::uint64_t bytes = 0;
  for (std::size_t i = list == StartList::arguments ? 0 : arguments;
       i < words.size() && words[i] && bytes < kMostBytes; ++i)
    bytes += texts.emplace_back(memory.c_string(words[i], kLongestVariable)).size();
  return texts;
}

}  // namespace

std::vector<std::string> read_environment(const Process& process) {
  return read_start_list(process, StartList::environment);
}

std::vector<std::string> read_arguments(const Process& process) {
  return read_start_list(process, StartList::arguments);
}

}  // namespace vmcore::elf
