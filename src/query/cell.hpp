#pragma once

#include <sqlite3.h>

#include "vmcore/memory/memory_window.hpp"
#include "vmcore/model/java_string.hpp"

namespace vmcore::query {

/// A value of SQL. Its text belongs to whoever made it.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string_view>;

Cell cell_of(sqlite3_value* value);
Datum datum_of(const Cell& cell);
void set_result(sqlite3_context* call, const Cell& cell);
void bind_value(sqlite3_stmt* statement, int position, const Datum& value);

/// The same for any two cells that SQLite may call equal, such as 5, 5.0 and '5'.
std::uint64_t hash_of(const Cell& cell);

/// Turns Java's values into cells. Each call invalidates the text of the one before.
class CellReader {
 public:
  CellReader(const Runtime& runtime, Findings& findings);

  /// A String or an enum is its text, and a box its number.
  Cell of(Value value);
  /// The same for a field that lies at `slot`. Null if it cannot be read.
  Cell of_field(Address slot, JavaKind kind);
  Cell of_address(Address address);
  Cell of_text(std::string text) { return text_ = std::move(text); }

  /// The object at an address that a query made up, if its header is sound.
  std::optional<Object> object_at(Address address) const;
  /// The object that a cell refers to. Nothing for any other cell, and with a finding for an
  /// address that has none.
  std::optional<Object> object_in(const Cell& cell);

  /// Runs `read`, which makes a cell. Damage gives null, and a finding.
  template <class Read>
  Cell attempt(const Read& read) {
    try {
      return read();
    } catch (const CorruptData& damage) {
      note_damage(damage);
      return {};
    }
  }

 private:
  enum class Reading : std::uint8_t { unknown, address, string, enum_name, box };

  Cell of_reference(Address address);
  Cell of_string(Address string);
  void note_damage(const CorruptData& damage);

  const Runtime& runtime_;
  Findings& findings_;
  MemoryWindow memory_;
  StringReader strings_;
  std::vector<std::pair<Reading, const JavaField*>> by_class_;
  std::vector<std::uint8_t> scratch_;
  std::string text_;
  std::array<char, 18> digits_{'0', 'x'};
};

/// The address in a cell such as '0x7f10'.
std::optional<Address> address_in(const Cell& cell);

/// For a text or a number where a reference is needed.
[[noreturn]] void refuse_value();

/// What a function was given. A column may mix objects with Strings and boxes, so these are a
/// mistake only if nothing else comes.
class GivenCells {
 public:
  /// CellReader::object_in, which takes note.
  std::optional<Object> object_in(CellReader& cells, const Cell& cell);
  void require_reference() const {
    if (has_value_ && !has_reference_) refuse_value();
  }

 private:
  bool has_value_ = false;
  bool has_reference_ = false;
};

}  // namespace vmcore::query
