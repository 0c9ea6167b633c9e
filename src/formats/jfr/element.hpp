#pragma once

#include "formats/jfr/schema.hpp"

namespace vmcore::jfr {

/// A node of the tree that is the metadata of formats 1.0 and 2.x.
struct Element {
  std::string_view name;
  std::vector<std::pair<std::string_view, std::string_view>> attributes;
  std::vector<Element> children;

  /// An attribute; empty or zero if there is none.
  std::string_view text(std::string_view key) const;
  std::int64_t number(std::string_view key) const;
};

/// The root. Its strings are kept in `schema`, which must have none yet.
Element read_elements(Stream in, Schema& schema);
std::vector<std::uint8_t> write_elements(const Element& root);

}  // namespace vmcore::jfr
