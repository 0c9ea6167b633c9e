// The metadata of format 0.9: producers, each with its structs, event types and pools.
#include <array>

#include "formats/jfr/limits.hpp"
#include "formats/jfr/schema.hpp"

namespace vmcore::jfr {
namespace {

enum DataType : std::uint8_t { kU32 = 6, kI64 = 7, kU64 = 8, kList = 13, kStruct, kStructList };
enum ContentType : std::uint8_t { kBytes = 1, kTicks = 5, kThreadPool = 7, kStackPool = 9 };
constexpr std::uint64_t kLostDataRecord = 2;
constexpr std::int64_t kMillisecond = 1'000'000;

const Type& legacy_primitive(std::uint64_t data_type, const Stream& in) {
  const auto integer = [](unsigned width) {
    return Type{.storage = Storage::integer, .width = width};
  };
  static const auto kTypes = std::to_array<Type>({{.storage = Storage::boolean, .width = 1},
                                                  integer(1),
                                                  integer(1),
                                                  integer(2),
                                                  integer(2),
                                                  integer(4),
                                                  integer(4),
                                                  integer(8),
                                                  integer(8),
                                                  {.storage = Storage::floating, .width = 4},
                                                  {.storage = Storage::floating, .width = 8},
                                                  {.storage = Storage::utf},
                                                  {.storage = Storage::utf16}});
  if (data_type >= kTypes.size()) in.fail("a field has an unknown data type");
  return kTypes.at(data_type);
}

Role legacy_role(const Type& pool) {
  if (pool.name == "Thread" || pool.name == "JavaThread") return Role::thread;
  if (pool.name == "Class") return Role::java_class;
  if (pool.name == "Method") return Role::method;
  if (pool.name == "StackTrace") return Role::stack;
  return Role::wrapper;
}

class LegacyReader {
 public:
  explicit LegacyReader(Stream in) : in_(in) {}

  LegacyMetadata read() {
    if (in_.remaining() > RecordingLimits::kMetadataBytes) {
      in_.fail(fmt::format("it is over the limit of {} bytes", RecordingLimits::kMetadataBytes));
    }
    Type& lost = new_event(kLostDataRecord, "lost_data", false, true, false);
    lost.fields.push_back(scalar("bytes", kU32, kBytes));
    for (std::uint64_t left = in_.count(); left != 0; --left) read_producer();
    link_pools();

    const std::int64_t start = clamped_product(in_.signed_integer(8), kMillisecond);
    const std::int64_t end = clamped_product(in_.signed_integer(8), kMillisecond);
    const Clock clock{start, in_.signed_integer(8), in_.signed_integer(8)};
    in_.skip(8);  // where the last checkpoint is
    in_.utf();    // the locale
    if (!in_.at_end()) schema_->set_utc_offset(in_.signed_integer(4));
    return {schema_, clock, clamped_difference(end, start)};
  }

 private:
  void read_producer() {
    in_.skip(4);
    skip_texts(2);
    const std::string uri(schema_->keep(in_.utf()));
    skip_texts(in_.count());
    first_struct_ = schema_->types.size();
    structs_ = in_.count();
    spend_fields(structs_);
    schema_->types.resize(first_struct_ + structs_);
    for (std::size_t i = 0; i < structs_; ++i) {
      for (std::uint64_t left = in_.count(); left != 0; --left)
        schema_->types[first_struct_ + i].fields.push_back(read_field());
    }
    for (std::uint64_t left = in_.count(); left != 0; --left) read_event_type(uri);
    for (std::uint64_t left = in_.count(); left != 0; --left) read_pool_type();
  }

  Field read_field() {
    const std::string_view name = schema_->keep(in_.utf());
    skip_texts(2);
    in_.skip(1);
    const std::uint64_t data_type = in_.integer(1);
    const std::uint64_t content = in_.integer(4);
    const std::uint64_t extra = in_.integer(4);
    in_.skip(4);
    Field field = data_type == kStruct || data_type == kStructList
                      ? Field{name, &struct_at(extra)}
                      : scalar(name, data_type == kList ? extra : data_type, content);
    field.is_array = data_type == kList || data_type == kStructList;
    return field;
  }

  Field scalar(std::string_view name, std::uint64_t data_type, std::uint64_t content) {
    struct Meaning {
      Unit unit;
      std::int64_t nanoseconds;
    };
    constexpr auto kMeanings = std::to_array<Meaning>({{Unit::none},
                                                       {Unit::bytes},
                                                       {Unit::instant, kMillisecond},
                                                       {Unit::duration, kMillisecond},
                                                       {Unit::duration, 1},
                                                       {Unit::duration, 0},
                                                       {Unit::address}});
    constexpr std::uint64_t kFraction = 11;
    Field field{
        .name = name, .type = &legacy_primitive(data_type, in_), .is_unsigned = data_type % 2 == 0};
    if (content < kMeanings.size()) {
      field.unit = kMeanings.at(content).unit;
      field.nanoseconds = kMeanings.at(content).nanoseconds;
    } else if (content == kFraction) {
      field.unit = Unit::fraction;
    } else if (field.type->storage == Storage::integer) {
      field.pool = &schema_->types.emplace_back(Type{.id = content});  // until link_pools()
    }
    return field;
  }

  Type& new_event(std::uint64_t id, std::string_view name, bool has_start, bool has_thread,
                  bool has_stack) {
    Type& type =
        schema_->types.emplace_back(Type{.name = schema_->keep(name),
                                         .id = id,
                                         .timing = has_start ? Timing::end_start : Timing::end});
    type.fields.assign(has_start ? 2 : 1, scalar("time", kI64, kTicks));
    if (has_thread) type.fields.push_back(scalar("eventThread", kU32, kThreadPool));
    if (has_stack) type.fields.push_back(scalar("stackTrace", kU64, kStackPool));
    schema_->events[id] = &type;
    if (schema_->events.size() > RecordingLimits::kTypeNames) in_.fail("there are too many types");
    return type;
  }

  void read_event_type(const std::string& uri) {
    const std::uint64_t id = in_.integer(4);
    skip_texts(2);
    const std::string name = uri + in_.utf();
    const Bytes flags = in_.take(4);
    add_struct_fields(new_event(id, name, flags[0] != 0, flags[1] != 0, flags[2] != 0));
    in_.skip(4);
  }

  void read_pool_type() {
    Type& pool = schema_->types.emplace_back(Type{.id = in_.integer(4)});
    pool.name = schema_->keep(in_.utf());
    skip_texts(1);
    pool.key_width = legacy_primitive(in_.integer(1), in_).width;
    if (pool.key_width == 0) in_.fail("a pool's key is not a number");
    add_struct_fields(pool);
    pool.role = legacy_role(pool);
    schema_->pools[pool.id] = &pool;
  }

  void add_struct_fields(Type& type) {
    const std::vector<Field>& fields = struct_at(in_.integer(4)).fields;
    spend_fields(fields.size());
    type.fields.insert(type.fields.end(), fields.begin(), fields.end());
  }

  /// A field may come before its pool. Without one, it is a plain number.
  void link_pools() {
    for (Type& type : schema_->types) {
      for (Field& field : type.fields) {
        if (field.pool == nullptr) continue;
        const auto found = schema_->pools.find(field.pool->id);
        field.pool = found != schema_->pools.end() ? found->second : nullptr;
      }
    }
  }

  const Type& struct_at(std::uint64_t index) const {
    if (index >= structs_) in_.fail("a struct is named that is not there");
    return schema_->types[first_struct_ + index];
  }

  void spend_fields(std::uint64_t count) {
    fields_ += count;
    if (fields_ > RecordingLimits::kFields)
      in_.fail(fmt::format("there are over {} fields, the limit,", RecordingLimits::kFields));
  }

  void skip_texts(std::uint64_t count) {
    for (; count != 0; --count) in_.skip(in_.big_endian(2));
  }

  Stream in_;
  std::shared_ptr<Schema> schema_ = std::make_shared<Schema>();
  std::size_t first_struct_ = 0;  // of the current producer
  std::size_t structs_ = 0;
  std::uint64_t fields_ = 0;
};

}  // namespace

LegacyMetadata read_legacy_metadata(Stream in) {
  return LegacyReader(in).read();
}

}  // namespace vmcore::jfr
