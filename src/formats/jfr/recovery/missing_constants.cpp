#include "formats/jfr/recovery/missing_constants.hpp"

#include <algorithm>

#include "vmcore/base/text.hpp"

namespace vmcore::jfr {
namespace {

/// A field's value: a number or a key, a text, or an array as it is stored.
struct Given {
  std::string_view name;
  std::variant<std::uint64_t, std::string_view, Bytes> value;
};
using Givens = std::initializer_list<Given>;

class MissingConstants {
 public:
  MissingConstants(Keys& keys, const Salvage& salvage, const FlightRecorder& recorder,
                   std::uint64_t chunk_start, Findings& findings)
      : keys_(keys),
        salvage_(salvage),
        recorder_(recorder),
        findings_(findings),
        first_own_key_(kOwnKeys + (chunk_start << 24) % kOwnKeys) {}

  /// Each kind uses only kinds that come after it.
  std::uint64_t write(Sink& out) {
    define_missing("jdk.types.StackTrace", "stack trace", &MissingConstants::add_stack);
    define_missing("jdk.types.Method", "method", &MissingConstants::add_method);
    define_missing("java.lang.Class", "class name", &MissingConstants::add_class);
    define_missing("java.lang.Thread", "thread name", &MissingConstants::add_thread);
    define_missing("java.lang.String", "string", &MissingConstants::add_string);
    findings_.attempt("the types of frames", [&] { add_frame_types(); });
    if (!lost_.empty()) {
      findings_.add(
          {FindingKind::constants_lost, Severity::note, Address(),
           fmt::format("the VM no longer had {}, so some events may show N/A or (unknown)",
                       fmt::join(lost_, ", "))});
    }
    for (const auto& [id, pool] : pools_) {
      out.integer(id);
      out.integer(pool.count);
      out.append(pool.entries.bytes());
    }
    return pools_.size();
  }

 private:
  /// Keys of this writer's own start far above the VM's.
  static constexpr std::uint64_t kOwnKeys = std::uint64_t{1} << 55;
  /// The JDK's tools fail on a frame whose method or class is null.
  static constexpr std::string_view kUnknown = "(unknown)";

  struct Pool {
    std::uint64_t count = 0;
    Sink entries;
  };
  using Add = bool (MissingConstants::*)(const Type&, std::uint64_t);

  void define_missing(std::string_view type_name, std::string_view noun, Add add) {
    const Type* pool = find_type(*salvage_.schema, type_name);
    if (pool == nullptr) return;
    std::uint64_t lost = 0;
    // A class brings in the class of its loader.
    for (std::set<std::uint64_t> tried;;) {
      const std::size_t before = tried.size();
      for (const std::uint64_t key : keys_.missing(*pool)) {
        if (!tried.insert(key).second) continue;
        findings_.attempt(fmt::format("a {}", noun),
                          [&] { lost += (this->*add)(*pool, key) ? 0 : 1; });
      }
      if (tried.size() == before || pool->role != Role::java_class || ++rounds_ > kLoaderDepth)
        break;
    }
    if (lost != 0) lost_.push_back(counted(lost, noun));
  }

  bool add_stack(const Type& pool, std::uint64_t key) {
    const std::optional<FlightRecorder::Stack> stack = recorder_.stack(key);
    if (!stack) return false;
    const Type& frame_type = type("jdk.types.StackFrame");
    Sink frames;
    frames.integer(stack->frames.size());
    for (const FlightRecorder::Frame& frame : stack->frames) {
      write_struct(frames, frame_type,
                   {{"method", frame.method != 0 ? frame.method : kOwnKeys},
                    {"lineNumber", static_cast<std::uint32_t>(frame.line)},
                    {"bytecodeIndex", static_cast<std::uint32_t>(frame.bci)},
                    {"type", frame.type}});
    }
    define(pool, key, {{"truncated", flag(stack->truncated)}, {"frames", frames.bytes()}});
    return true;
  }

  bool add_method(const Type& pool, std::uint64_t key) {
    std::optional<FlightRecorder::Method> found;
    findings_.attempt("a method", [&] { found = recorder_.method(key); });
    const FlightRecorder::Method method =
        found.value_or(FlightRecorder::Method{kOwnKeys, std::string(kUnknown), "()V"});
    define(pool, key,
           {{"type", method.holder},
            {"name", method.name},
            {"descriptor", method.descriptor},
            {"modifiers", method.modifiers},
            {"hidden", flag(method.hidden)}});
    return found.has_value();
  }

  bool add_class(const Type& pool, std::uint64_t key) {
    std::optional<FlightRecorder::Class> found;
    findings_.attempt("a class", [&] { found = recorder_.java_class(key); });
    std::string name = found ? found->name : std::string(kUnknown);
    std::ranges::replace(name, '.', '/');
    define(pool, key,
           {{"classLoader", found ? loader_key(*found) : 0},
            {"name", name},
            {"hidden", flag(found && found->hidden)}});
    return found || key == kOwnKeys;
  }

  bool add_thread(const Type& pool, std::uint64_t key) {
    if (const auto found = salvage_.virtual_threads.find(key);
        found != salvage_.virtual_threads.end()) {
      append(pool, key, found->second);
      return true;
    }
    const std::optional<FlightRecorder::Thread> thread = recorder_.thread(key);
    if (!thread) return false;
    define(pool, key,
           {{"osName", thread->name},
            {"osThreadId", static_cast<std::uint64_t>(thread->os_id)},
            {"javaName", thread->name},
            {"javaThreadId", static_cast<std::uint64_t>(thread->java_id)}});
    return true;
  }

  bool add_string(const Type& pool, std::uint64_t key) {
    if (const auto found = salvage_.strings.find(key); found != salvage_.strings.end()) {
      append(pool, key, found->second);
      return true;
    }
    const std::optional<std::string> text = recorder_.string(key);
    if (!text) return false;
    Sink value;
    value.string(*text);
    append(pool, key, value.bytes());
    return true;
  }

  void add_frame_types() {
    const Type& pool = type("jdk.types.FrameType");
    std::uint64_t key = 0;
    for (const std::string_view name : {"Interpreted", "JIT compiled", "Inlined", "Native"}) {
      if (!keys_.defines(pool, key)) define(pool, key, {{"description", name}});
      ++key;
    }
  }

  std::uint64_t loader_key(const FlightRecorder::Class& user) {
    const auto [found, is_new] = loaders_.try_emplace({user.loader_class, user.loader_name},
                                                      first_own_key_ + loaders_.size());
    if (is_new) {
      define(type("jdk.types.ClassLoader"), found->second,
             {{"type", user.loader_class}, {"name", user.loader_name}});
    }
    return found->second;
  }

  std::uint64_t symbol_key(const Type& pool, std::string_view text) {
    const auto [found, is_new] =
        symbols_.try_emplace(std::string(text), first_own_key_ + symbols_.size());
    const std::uint64_t key = found->second;
    if (is_new) define(pool, key, {{"string", text}});
    return key;
  }

  /// The fields are those that this VM declares, and zero or null where none is given.
  void write_struct(Sink& out, const Type& type, Givens givens) {
    for (const Field& field : type.fields) {
      const Given* given = std::ranges::find(givens, field.name, &Given::name);
      const auto value = given != givens.end() ? given->value : std::uint64_t{0};
      if (const auto* stored = std::get_if<Bytes>(&value)) {
        out.append(*stored);
      } else if (const auto* number = std::get_if<std::uint64_t>(&value)) {
        if (field.pool != nullptr) keys_.use(*field.pool, *number);
        out.integer(*number);
      } else if (const auto text = std::get<std::string_view>(value); field.pool != nullptr) {
        out.integer(text.empty() ? 0 : symbol_key(*field.pool, text));
      } else {
        out.string(text);
      }
    }
  }

  void define(const Type& pool, std::uint64_t key, Givens givens) {
    Sink value;
    write_struct(value, pool, givens);
    // With damaged metadata, the entry would spoil all that follow it.
    Stream check = compressed_stream(value.bytes());
    skip_value(pool, check);
    if (!check.at_end()) check.fail(fmt::format("{} has unknown fields", pool.name));
    append(pool, key, value.bytes());
  }

  void append(const Type& type, std::uint64_t key, Bytes value) {
    Pool& pool = pools_[type.id];
    ++pool.count;
    pool.entries.integer(key);
    pool.entries.append(value);
  }

  const Type& type(std::string_view name) const {
    if (const Type* found = find_type(*salvage_.schema, name)) return *found;
    throw CorruptData(Address(), fmt::format("the metadata lacks {}", name));
  }

  static std::uint64_t flag(bool truth) { return truth ? 1 : 0; }

  static constexpr unsigned kLoaderDepth = 64;

  Keys& keys_;
  const Salvage& salvage_;
  const FlightRecorder& recorder_;
  Findings& findings_;
  /// The JDK's parser gives a key the value that it had in the chunk before, so each has its own.
  std::uint64_t first_own_key_;
  std::map<std::uint64_t, Pool> pools_;
  std::map<std::pair<std::uint64_t, std::string>, std::uint64_t> loaders_;
  std::unordered_map<std::string, std::uint64_t> symbols_;
  std::vector<std::string> lost_;
  unsigned rounds_ = 0;
};

}  // namespace

std::uint64_t write_missing_constants(Sink& out, Keys& keys, const Salvage& salvage,
                                      const FlightRecorder& recorder, const Clock& clock,
                                      Findings& findings) {
  return MissingConstants(keys, salvage, recorder, clock.start_ns, findings).write(out);
}

}  // namespace vmcore::jfr
