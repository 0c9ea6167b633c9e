#include <algorithm>
#include <set>

#include "query/heap_table.hpp"
#include "query/sql_text.hpp"
#include "query/tables.hpp"
#include "vmcore/model/field_path.hpp"
#include "vmcore/model/source_name.hpp"

namespace vmcore::query {
namespace {

std::string_view column_type_of(JavaKind kind) {
  if (kind == JavaKind::reference || kind == JavaKind::char16) return "";
  return kind == JavaKind::float32 || kind == JavaKind::float64 ? "REAL" : "INTEGER";
}

/// The columns of the classes of one name, which may differ from loader to loader.
class FieldColumns {
 public:
  FieldColumns(const Runtime& runtime, std::string_view name)
      : runtime_(runtime), has_subclasses_(name.ends_with('+')) {
    for (const JavaClass* each :
         chosen_classes(runtime, name.substr(0, name.size() - (has_subclasses_ ? 1 : 0))))
      add_class(*each);
  }

  const std::vector<Column>& columns() const { return columns_; }

  /// By column; null if the table does not have this class's instances.
  const std::vector<const JavaField*>* fields_of(const JavaClass& type) const {
    for (const JavaClass* each = &type; each != nullptr;
         each = has_subclasses_ ? each->super : nullptr) {
      if (const auto found = fields_.find(each); found != fields_.end()) return &found->second;
    }
    if (!has_subclasses_ || type.is_array) return nullptr;
    for (const JavaClass* each : runtime_.class_reader().interfaces(type)) {
      if (const auto found = fields_.find(each); found != fields_.end()) return &found->second;
    }
    return nullptr;
  }

 private:
  /// SQL's names ignore case. A field whose name is taken has its class's in front.
  static std::string free_name(std::set<std::string>& taken, const JavaClass& owner,
                               const JavaField& field) {
    const std::string qualified = simple_source_name(owner.name) + '.' + field.name;
    std::string name = field.name;
    for (int tries = 1; !taken.insert(fold_case(name)).second; ++tries)
      name = tries == 1 ? qualified : fmt::format("{}#{}", qualified, taken.size() + tries);
    return name;
  }

  void add_class(const JavaClass& type) {
    if (has_subclasses_ && type.is_array && type.element_kind == JavaKind::reference) {
      throw UsageError(FindingKind::bad_query,
                       "+ and INSTANCEOF do not find the subtypes of an array; name one class, or "
                       "choose several as in FROM objects WHERE class LIKE '[L%'");
    }
    std::set<std::string> taken{"address"};
    std::vector<std::pair<std::string, const JavaField*>> named;
    for (const JavaClass* owner = &type; owner != nullptr; owner = owner->super) {
      auto place = named.begin();
      for (const JavaField& field : runtime_.class_reader().declared_fields(*owner)) {
        if (!field.is_static && !field.injected)
          place = named.emplace(place, free_name(taken, *owner, field), &field) + 1;
      }
    }
    std::vector<const JavaField*>& fields = fields_[&type];
    for (const auto& [name, field] : named) {
      const auto [known, is_new] = by_name_.try_emplace(fold_case(name), columns_.size());
      const std::size_t column = known->second;
      if (column >= kMostColumns) continue;
      if (is_new) columns_.push_back({name, column_type_of(field->kind)});
      if (columns_[column].type != column_type_of(field->kind)) columns_[column].type = "";
      fields.resize(std::max(fields.size(), column + 1));
      fields[column] = field;
    }
  }

  static constexpr std::size_t kMostColumns = 2000;  // SQLite's

  const Runtime& runtime_;
  bool has_subclasses_;
  std::vector<Column> columns_{{"address"}};
  std::map<std::string, std::size_t> by_name_;
  std::map<const JavaClass*, std::vector<const JavaField*>> fields_;
};

using FieldsByClass = std::vector<const std::vector<const JavaField*>*>;

class InstancesTable final : public HeapTable {
 public:
  InstancesTable(Context& context, std::unique_ptr<FieldColumns> layout, FieldsByClass fields)
      : HeapTable(context, layout->columns(), classes_in(fields)),
        layout_(std::move(layout)),
        fields_(std::move(fields)) {}

 private:
  struct Fields final : ObjectRows {
    explicit Fields(const InstancesTable& table)
        : cells(table.context().cells), by_class(table.fields_) {}
    Cell cell(const HeapObject& object, std::size_t /*row*/, std::size_t column) override {
      const std::vector<const JavaField*>& fields = *by_class[object.class_id];
      const JavaField* field = column < fields.size() ? fields[column] : nullptr;
      return field != nullptr ? cells.of_field(object.address + field->offset, field->kind)
                              : Cell();
    }
    CellReader& cells;
    const FieldsByClass& by_class;
  };

  static ClassSet classes_in(const FieldsByClass& fields) {
    ClassSet classes;
    for (const auto* each : fields) classes.push_back(each != nullptr ? 1 : 0);
    return classes;
  }

  std::unique_ptr<ObjectRows> object_rows() override { return std::make_unique<Fields>(*this); }

  std::unique_ptr<FieldColumns> layout_;
  FieldsByClass fields_;
};

class ObjectsTable final : public HeapTable {
 public:
  explicit ObjectsTable(Context& context)
      : HeapTable(context, {{"address"}, {"class"}, {"size", "INTEGER"}},
                  ClassSet(context.runtime.classes().size(), 1)) {}

 private:
  struct Headers final : ObjectRows {
    explicit Headers(const ClassTable& all) : classes(all) {}
    Cell cell(const HeapObject& object, std::size_t /*row*/, std::size_t column) override {
      if (column == 1) return classes[object.class_id].name;
      return static_cast<std::int64_t>(object.bytes);
    }
    const ClassTable& classes;
  };

  std::unique_ptr<ObjectRows> object_rows() override {
    return std::make_unique<Headers>(context().runtime.classes());
  }
};

}  // namespace

std::vector<Column> columns_of(const Runtime& runtime, std::string_view name) {
  return FieldColumns(runtime, name).columns();
}

std::unique_ptr<VirtualTable> open_class_table(Context& context, std::string_view name) {
  auto layout = std::make_unique<FieldColumns>(context.runtime, name);
  FieldsByClass fields(context.runtime.classes().size());
  std::vector<const JavaClass*>& covered = context.table_classes.emplace_back();
  for (const JavaClass& each : context.runtime.classes()) {
    context.findings.attempt("the interfaces of a class",
                             [&] { fields[each.id] = layout->fields_of(each); });
    if (fields[each.id] != nullptr) covered.push_back(&each);
  }
  return std::make_unique<InstancesTable>(context, std::move(layout), std::move(fields));
}

std::unique_ptr<VirtualTable> open_objects_table(Context& context) {
  return std::make_unique<ObjectsTable>(context);
}

}  // namespace vmcore::query
