#include "query/heap_table.hpp"

#include <algorithm>
#include <utility>

#include "base/flat_queue.hpp"

namespace vmcore::query {

class HeapTable::HeapRows final : public Rows {
 public:
  explicit HeapRows(HeapTable& table)
      : context_(table.context()), cells_(context_.cells), reader_(table.object_rows()) {}

  void read_from(std::span<const HeapObject> objects) { waiting_ = objects; }
  void read_from(std::vector<HeapObject>&& objects) { waiting_ = own_ = std::move(objects); }
  void read_from(std::unique_ptr<InstanceStream> stream) { stream_ = std::move(stream); }
  void read_from(std::span<const IndexEntry> entries) { entries_ = entries; }
  /// Leaves out most rows that would fail it, without a round through SQLite.
  void require(const Equality& equality) {
    required_column_ = equality.column;
    required_hash_ = hash_of(equality.value);
  }

  bool next() override {
    while (step()) {
      if (required_column_ == 0 || hash_of(cell(required_column_)) == required_hash_) return true;
    }
    return false;
  }

  Cell cell(std::size_t column) override {
    return column == 0 ? cells_.of_address(object_.address) : reader_->cell(object_, row_, column);
  }

  std::uint64_t id() const override {
    constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;
    return object_.address.value() + row_ * kSpread;
  }

  Address address() const { return object_.address; }
  std::size_t row() const { return row_; }

 private:
  /// SQLite sees nothing of the rows that are left out or indexed, so it cannot poll for them.
  void poll() {
    constexpr std::uint64_t kStepsBetweenPolls = 1U << 14;
    if (++steps_ % kStepsBetweenPolls == 0) context_.poll();
  }

  bool step_in_index(std::span<const IndexEntry>& left) {
    while (!left.empty()) {
      const IndexEntry& entry = left.front();
      left = left.subspan(1);
      if (entry.object != object_.address) {
        const std::optional<Object> object = cells_.object_at(entry.object);
        if (!object) continue;
        object_ = {entry.object, object->bytes(), object->java_class().id};
        rows_ = reader_->load_again(object_);
      }
      row_ = entry.row;
      if (row_ < rows_) return true;
    }
    return false;
  }

  bool step() {
    poll();
    if (entries_) return step_in_index(*entries_);
    for (++row_; row_ >= rows_; row_ = 0) {
      poll();
      if (waiting_.empty() && stream_) waiting_ = stream_->next_batch();
      if (waiting_.empty()) return false;
      object_ = waiting_.front();
      waiting_ = waiting_.subspan(1);
      rows_ = reader_->load(object_);
    }
    return true;
  }

  Context& context_;
  CellReader& cells_;
  std::unique_ptr<ObjectRows> reader_;
  std::vector<HeapObject> own_;
  std::unique_ptr<InstanceStream> stream_;
  std::span<const HeapObject> waiting_;
  std::optional<std::span<const IndexEntry>> entries_;
  std::uint64_t steps_ = 0;
  HeapObject object_;
  std::size_t row_ = 0;
  std::size_t rows_ = 0;
  std::size_t required_column_ = 0;
  std::uint64_t required_hash_ = 0;
};

std::unique_ptr<HeapTable::HeapRows> HeapTable::scan() {
  if (!std::exchange(has_walked_, true)) few_ = list_few_instances(context(), classes_);
  auto rows = std::make_unique<HeapRows>(*this);
  few_ ? rows->read_from(std::span<const HeapObject>(*few_))
       : rows->read_from(std::make_unique<InstanceStream>(context(), classes_));
  return rows;
}

std::unique_ptr<HeapTable::HeapRows> HeapTable::rows_of(Address address) {
  std::vector<HeapObject> found;
  const std::optional<Object> object = context().cells.object_at(address);
  if (object && classes_[object->java_class().id] != 0)
    found.push_back({address, object->bytes(), object->java_class().id});
  auto rows = std::make_unique<HeapRows>(*this);
  rows->read_from(std::move(found));
  return rows;
}

FlatArray<HeapTable::IndexEntry> HeapTable::build_index(std::size_t column) {
  FlatQueue<IndexEntry> entries;
  std::size_t count = 0;
  for (const std::unique_ptr<HeapRows> rows = scan(); rows->next(); ++count)
    entries.push({hash_of(rows->cell(column)), rows->address(), rows->row()});
  FlatArray<IndexEntry> index(count);
  std::generate_n(index.data(), count, [&] { return entries.pop(); });
  std::sort(index.data(), index.data() + count);
  return index;
}

std::unique_ptr<Rows> HeapTable::rows(const std::optional<Equality>& equality) {
  if (!equality) return scan();
  if (equality->value.index() == 0) return rows_of(Address());
  if (equality->column == 0) return rows_of(address_in(equality->value).value_or(Address()));
  const auto [searched, is_first] = searched_.try_emplace(equality->column);
  std::unique_ptr<HeapRows> rows = is_first ? scan() : std::make_unique<HeapRows>(*this);
  if (!is_first) {
    std::optional<FlatArray<IndexEntry>>& index = searched->second;
    if (!index) index = build_index(equality->column);
    const std::span entries = index->all();
    const auto found =
        std::ranges::equal_range(entries, hash_of(equality->value), {}, &IndexEntry::hash);
    rows->read_from(std::span<const IndexEntry>(found));
  }
  rows->require(*equality);
  return rows;
}

}  // namespace vmcore::query
