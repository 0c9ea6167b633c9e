#pragma once

#include <map>

#include "base/flat_array.hpp"
#include "query/instance_stream.hpp"
#include "query/virtual_table.hpp"

namespace vmcore::query {

/// The rows that one object after another gives a table.
class ObjectRows {
 public:
  virtual ~ObjectRows() = default;
  /// Returns how many it has.
  virtual std::size_t load(const HeapObject& /*object*/) { return 1; }
  /// The same for an object that an index may lead to once for each of its rows.
  virtual std::size_t load_again(const HeapObject& object) { return load(object); }
  /// Not for the first column, which is the object's address.
  virtual Cell cell(const HeapObject& object, std::size_t row, std::size_t column) = 0;
};

/// A table made from the instances of some classes. A column that is searched a second time, as in
/// a join, gets an index.
class HeapTable : public VirtualTable {
 public:
  HeapTable(Context& context, std::vector<Column> columns, ClassSet classes)
      : VirtualTable(context, std::move(columns)), classes_(std::move(classes)) {}

  std::unique_ptr<Rows> rows(const std::optional<Equality>& equality) final;

 protected:
  virtual std::unique_ptr<ObjectRows> object_rows() = 0;

 private:
  class HeapRows;
  struct IndexEntry {
    std::uint64_t hash;
    Address object;
    std::size_t row;
    auto operator<=>(const IndexEntry&) const = default;
  };

  std::unique_ptr<HeapRows> scan();
  std::unique_ptr<HeapRows> rows_of(Address address);
  FlatArray<IndexEntry> build_index(std::size_t column);

  ClassSet classes_;
  bool has_walked_ = false;
  std::optional<std::vector<HeapObject>> few_;  // all instances, unless they are too many
  std::map<std::size_t, std::optional<FlatArray<IndexEntry>>> searched_;  // by column
};

}  // namespace vmcore::query
