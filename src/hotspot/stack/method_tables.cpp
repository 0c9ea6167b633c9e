#include "hotspot/stack/method_tables.hpp"

#include <array>
#include <bit>

#include "hotspot/classes/metadata.hpp"

namespace vmcore::hotspot {

std::int32_t read_signed5(Cursor& stream, unsigned bias) {
  const std::uint32_t coded = read_unsigned5(stream, bias);
  return static_cast<std::int32_t>((coded >> 1) ^ (0U - (coded & 1)));
}

std::vector<LineStart> read_line_table(Cursor table, unsigned bias) {
  constexpr unsigned kLongForm = 0xff;
  std::vector<LineStart> lines;
  // Both are u2 in a class file, and wrap here so that damage cannot overflow them.
  std::uint16_t bci = 0;
  std::uint16_t line = 0;
  while (const unsigned byte = table.read<std::uint8_t>()) {
    bci += byte == kLongForm ? static_cast<unsigned>(read_signed5(table, bias)) : byte >> 3;
    line += byte == kLongForm ? static_cast<unsigned>(read_signed5(table, bias)) : byte & 7;
    lines.push_back({bci, line});
  }
  return lines;
}

std::optional<int> line_at(std::span<const LineStart> lines, int bci) {
  const LineStart* best = nullptr;
  for (const LineStart& each : lines) {
    if (each.bci == bci) return each.line;
    if (each.bci < bci && (best == nullptr || each.bci >= best->bci)) best = &each;
  }
  return best != nullptr ? std::optional(best->line) : std::nullopt;
}

std::vector<LocalVariableRecord> read_local_variable_table(Cursor tables, std::uint32_t flags) {
  constexpr std::uint32_t kAnnotations = 0x780;
  constexpr std::uint32_t kGenericSignature = 0x10;
  constexpr std::uint32_t kLocalVariables = 4;
  // The flag and element size of method parameters, checked exceptions and exception handlers.
  constexpr std::array<std::pair<std::uint32_t, unsigned>, 3> kTablesAbove{
      {{0x20, 4}, {2, 2}, {8, 8}}};
  if ((flags & kLocalVariables) == 0) return {};

  // An offset that goes below zero wraps, and the cursor refuses it.
  std::uint64_t end = tables.remaining() - kWord * std::popcount(flags & kAnnotations);
  if ((flags & kGenericSignature) != 0) end -= 2;
  const auto step_over_table = [&](unsigned element_bytes) {
    const std::uint64_t count = tables.from(end - 2).read<std::uint16_t>();
    end -= 2 + count * element_bytes;
    return count;
  };
  for (const auto& [flag, element_bytes] : kTablesAbove) {
    if ((flags & flag) != 0) step_over_table(element_bytes);
  }
  std::uint64_t count = step_over_table(sizeof(LocalVariableRecord));
  std::vector<LocalVariableRecord> records;
  for (Cursor table = tables.from(end); count > 0; --count) {
    records.push_back(table.read<LocalVariableRecord>());
  }
  return records;
}

std::vector<std::string> parameter_descriptors(std::string_view signature) {
  std::vector<std::string> descriptors;
  for (std::size_t start = 1; start < signature.size() && signature[start] != ')';) {
    std::size_t last = signature.find_first_not_of('[', start);
    if (last != std::string_view::npos && signature[last] == 'L') last = signature.find(';', last);
    if (last == std::string_view::npos) break;
    descriptors.emplace_back(signature.substr(start, last + 1 - start));
    start = last + 1;
  }
  return descriptors;
}

}  // namespace vmcore::hotspot
