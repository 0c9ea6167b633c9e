#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vmcore/base/cursor.hpp"
#include "vmcore/model/method.hpp"

namespace vmcore::hotspot {

/// Reads the compressed table that follows a method's bytecodes.
std::vector<LineStart> read_line_table(Cursor table, unsigned bias);

struct LocalVariableRecord {
  std::uint16_t start_bci;
  std::uint16_t length;
  std::uint16_t name_index;
  std::uint16_t descriptor_index;
  std::uint16_t signature_index;
  std::uint16_t slot;
};

/// Finds the table among those that grow down from the end of a ConstMethod with these `flags`.
std::vector<LocalVariableRecord> read_local_variable_table(Cursor tables, std::uint32_t flags);

struct ExceptionHandler {
  std::uint16_t start_bci;
  std::uint16_t end_bci;
  std::uint16_t handler_bci;
  std::uint16_t class_index;
};

std::vector<ExceptionHandler> read_exception_table(Cursor tables, std::uint32_t flags);

struct MethodParameter {
  std::uint16_t name_index;
  std::uint16_t access;
};

/// Nothing if the class file had no such attribute.
std::optional<std::vector<MethodParameter>> read_method_parameters(Cursor tables,
                                                                   std::uint32_t flags);
std::vector<std::uint16_t> read_checked_exceptions(Cursor tables, std::uint32_t flags);
/// Zero if there is none.
std::uint16_t read_generic_signature_index(Cursor tables, std::uint32_t flags);
/// The arrays for the method, its parameters, its types and its default value; null where absent.
std::array<Address, 4> read_annotation_arrays(Cursor tables, std::uint32_t flags);

/// Reads an UNSIGNED5 number that holds its sign in the lowest bit.
std::int32_t read_signed5(Cursor& stream, unsigned bias);

}  // namespace vmcore::hotspot
