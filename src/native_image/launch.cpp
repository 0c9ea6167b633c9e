#include <algorithm>
#include <charconv>

#include "native_image/fields/sources.hpp"
#include "native_image/vm.hpp"
#include "vmcore/elf/environment.hpp"
#include "vmcore/model/collections.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore::native_image {
namespace {

/// "512m" and its like.
std::optional<std::uint64_t> parse_heap_size(std::string_view text) {
  std::uint64_t number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  const std::size_t unit =
      rest == text.end() ? 0 : std::string_view(" kmgt").find(static_cast<char>(*rest | ' '));
  return error == std::errc() && unit != std::string_view::npos && number != 0
             ? std::optional(number << 10 * unit)
             : std::nullopt;
}

}  // namespace

/// The VM takes its options from anywhere among the program's arguments.
CommandLine Vm::command_line() const {
  constexpr std::array kOptionStarts{"-D", "-XX:", "-Xms", "-Xmx", "-Xmn", "-Xss"};
  CommandLine line;
  for (std::string& word : elf::read_arguments(process())) {
    if (std::ranges::any_of(kOptionStarts,
                            [&](const char* each) { return word.starts_with(each); })) {
      line.jvm_args.push_back(std::move(word));
    } else {
      line.java_command += (line.java_command.empty() ? "" : " ") + word;
    }
  }
  return line;
}

/// The VM's limit leaves out the image heap, which every count of objects here includes.
std::optional<std::uint64_t> Vm::max_heap_bytes() const {
  std::optional<std::uint64_t> limit;
  for (const std::string& option : command_line().jvm_args) {
    for (const std::string_view name : {"-Xmx", "-XX:MaxHeapSize="}) {
      if (option.starts_with(name)) limit = parse_heap_size(option.substr(name.size()));
    }
  }
  return limit ? std::optional(*limit + image_heap_.range().size()) : std::nullopt;
}

std::vector<Setting> Vm::properties(Findings& findings) const {
  std::vector<Setting> found;
  findings.attempt("the properties", [&] {
    const StringReader strings(*this);
    const Address slot = system_properties_slot(*this);
    const auto map = slot ? Collection::of(Object(*this, reference(slot))) : std::nullopt;
    if (!map) throw MissingName(slot, "the image does not name the fields of its Properties");
    for (const CollectionItems next = map->items(); const auto item = next();) {
      const Object key(*this, item->key);
      const Object value(*this, item->value);
      if (strings.is_string(key) && strings.is_string(value)) {
        found.push_back({strings.text(key, Limits::kValueCharacters),
                         strings.text(value, Limits::kValueCharacters)});
      }
    }
  });
  std::ranges::sort(found, {}, &Setting::name);
  return found;
}

}  // namespace vmcore::native_image
