#include "hotspot/code/method_tables.hpp"

#include <array>
#include <bit>

#include "hotspot/classes/metadata.hpp"

namespace vmcore::hotspot {
namespace {

constexpr std::uint32_t kHasCheckedExceptions = 2;
constexpr std::uint32_t kHasLocalVariables = 4;
constexpr std::uint32_t kHasExceptionHandlers = 8;
constexpr std::uint32_t kGenericSignature = 0x10;
constexpr std::uint32_t kHasParameters = 0x20;
constexpr std::uint32_t kFirstAnnotations = 0x80;

/// An offset that goes below zero wraps, and the cursor refuses it.
std::uint64_t start_of_annotations(const Cursor& tables, std::uint32_t flags) {
  return tables.remaining() - kWord * std::popcount(flags & 0xf * kFirstAnnotations);
}

template <class Record>
std::vector<Record> read_method_table(Cursor tables, std::uint32_t flags, std::uint32_t wanted) {
  // Each table's flag and element size, from the end: parameters and checked exceptions first.
  constexpr std::array<std::pair<std::uint32_t, unsigned>, 4> kTables{
      {{kHasParameters, sizeof(MethodParameter)},
       {kHasCheckedExceptions, 2},
       {kHasExceptionHandlers, sizeof(ExceptionHandler)},
       {kHasLocalVariables, sizeof(LocalVariableRecord)}}};
  if ((flags & wanted) == 0) return {};

  std::uint64_t end = start_of_annotations(tables, flags);
  if ((flags & kGenericSignature) != 0) end -= 2;
  std::uint64_t count = 0;
  for (const auto& [flag, element_bytes] : kTables) {
    if ((flags & flag) == 0) continue;
    count = tables.from(end - 2).read<std::uint16_t>();
    end -= 2 + count * element_bytes;
    if (flag == wanted) break;
  }
  std::vector<Record> records;
  for (Cursor table = tables.from(end); count > 0; --count) records.push_back(table.read<Record>());
  return records;
}

}  // namespace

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

std::vector<LocalVariableRecord> read_local_variable_table(Cursor tables, std::uint32_t flags) {
  return read_method_table<LocalVariableRecord>(tables, flags, kHasLocalVariables);
}

std::vector<ExceptionHandler> read_exception_table(Cursor tables, std::uint32_t flags) {
  return read_method_table<ExceptionHandler>(tables, flags, kHasExceptionHandlers);
}

std::optional<std::vector<MethodParameter>> read_method_parameters(Cursor tables,
                                                                   std::uint32_t flags) {
  if ((flags & kHasParameters) == 0) return std::nullopt;
  return read_method_table<MethodParameter>(tables, flags, kHasParameters);
}

std::vector<std::uint16_t> read_checked_exceptions(Cursor tables, std::uint32_t flags) {
  return read_method_table<std::uint16_t>(tables, flags, kHasCheckedExceptions);
}

std::uint16_t read_generic_signature_index(Cursor tables, std::uint32_t flags) {
  if ((flags & kGenericSignature) == 0) return 0;
  return tables.from(start_of_annotations(tables, flags) - 2).read<std::uint16_t>();
}

std::array<Address, 4> read_annotation_arrays(Cursor tables, std::uint32_t flags) {
  std::array<Address, 4> arrays;
  std::uint64_t end = tables.remaining();
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if ((flags & kFirstAnnotations << i) != 0)
      arrays.at(i) = tables.from(end -= kWord).read<Address>();
  }
  return arrays;
}

}  // namespace vmcore::hotspot
