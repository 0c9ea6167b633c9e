#include "query/tables.hpp"
#include "vmcore/model/collections.hpp"

namespace vmcore::query {
namespace {

enum class ItemColumn { container, position, key, value, key_address, value_address };

class ItemRows final : public Rows {
 public:
  ItemRows(Context& context, const std::optional<Object>& container)
      : context_(context), container_(container) {
    if (!container || container->java_class().is_array) return;
    context.findings.attempt("a collection", [&] {
      if (const std::optional<Collection> collection = Collection::of(*container)) {
        items_ = collection->items();
        return;
      }
      context.findings.add({FindingKind::unreadable_collection, Severity::inconclusive, Address(),
                            fmt::format("a {} is no array or known collection, so it gives no rows",
                                        container->java_class().name)});
    });
  }

  bool next() override {
    ++position_;
    if (!items_) return container_ && position_ < container_->length();
    std::optional<CollectionItem> item;
    while (!context_.findings.attempt("a collection's items", [&] { item = items_(); }))
      context_.poll();
    item_ = item.value_or(CollectionItem());
    return item.has_value();
  }

  Cell cell(std::size_t column) override {
    CellReader& cells = context_.cells;
    const auto which = static_cast<ItemColumn>(column);
    if (!container_ || which == ItemColumn::position) return position_;
    if (which == ItemColumn::container) return cells.of_address(container_->address());
    return cells.attempt([&] {
      const bool is_key = which == ItemColumn::key || which == ItemColumn::key_address;
      const Value value =
          items_ || is_key ? Value{JavaKind::reference, (is_key ? item_.key : item_.value).value()}
                           : container_->element(position_);
      if (which == ItemColumn::key || which == ItemColumn::value) return cells.of(value);
      return value.kind == JavaKind::reference ? cells.of_address(value.address()) : Cell();
    });
  }

  std::uint64_t id() const override { return position_; }

 private:
  Context& context_;
  std::optional<Object> container_;
  CollectionItems items_;  // empty for an array
  CollectionItem item_;
  std::int64_t position_ = -1;
};

class ItemsTable final : public VirtualTable {
 public:
  explicit ItemsTable(Context& context)
      : VirtualTable(context, {{"container", "HIDDEN"},
                               {"position", "INTEGER"},
                               {"key"},
                               {"value"},
                               {"key_address"},
                               {"value_address"}}) {
    context.last_checks.emplace_back([this] { containers_.require_reference(); });
  }

  std::unique_ptr<Rows> rows(const std::optional<Equality>& equality) override {
    if (!equality || equality->column != 0) {
      throw UsageError(FindingKind::bad_query,
                       "elements() and entries() need a collection, as in "
                       "FROM \"a.Cart\" c, elements(c.items)");
    }
    return std::make_unique<ItemRows>(context(),
                                      containers_.object_in(context().cells, equality->value));
  }

 private:
  GivenCells containers_;
};

}  // namespace

std::unique_ptr<VirtualTable> open_items_table(Context& context) {
  return std::make_unique<ItemsTable>(context);
}

}  // namespace vmcore::query
