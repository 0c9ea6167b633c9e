#include "vmcore/analysis/exceptions.hpp"

#include <algorithm>
#include <unordered_map>

#include "analysis/hangs/racy_reads.hpp"
#include "analysis/instances.hpp"
#include "vmcore/base/limits.hpp"
#include "vmcore/model/java_string.hpp"
#include "vmcore/model/parts/exception_reader.hpp"
#include "vmcore/model/thread.hpp"

namespace vmcore {
namespace {

constexpr std::string_view kThrowable = "java.lang.Throwable";

/// These are older than Throwable's `cause`, and some releases still keep their own.
constexpr auto kOwnCauseFields = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"java.lang.reflect.InvocationTargetException", "target"},
    {"java.lang.reflect.UndeclaredThrowableException", "undeclaredThrowable"},
    {"java.lang.ExceptionInInitializerError", "exception"},
    {"java.lang.ClassNotFoundException", "ex"},
    {"java.security.PrivilegedActionException", "exception"},
    {"java.rmi.RemoteException", "detail"},
});

class ThrowableReader {
 public:
  ThrowableReader(const Runtime& runtime, ExceptionReader& backtraces)
      : runtime_(runtime), backtraces_(backtraces), strings_(runtime) {}

  /// Adds to `chain` as it goes, so that damage loses only what follows it.
  void read_chain(Address address, std::vector<Throwable>& chain) {
    while (address && chain.size() <= kMostCauses &&
           std::ranges::find(chain, address, &Throwable::address) == chain.end()) {
      const Object object(runtime_, address);
      const std::optional<Object> fields = object.as(kThrowable);
      if (!fields) {
        throw CorruptData(
            address, fmt::format("{} is a {}, not a Throwable", address, object.java_class().name));
      }
      Throwable& throwable = chain.emplace_back(Throwable{address, &object.java_class()});
      throwable.message = text_of(*fields, "detailMessage");
      throwable.frames = frames_of(*fields);
      address = cause_of(object, *fields);
    }
  }

 private:
  std::optional<std::string> text_of(const Object& object, std::string_view field) const {
    const std::optional<Object> string = object.follow(field);
    if (!string) return std::nullopt;
    return strings_.text(*string, Limits::kValueCharacters);
  }

  static Address cause_of(const Object& object, const Object& throwable) {
    for (const auto& [class_name, field] : kOwnCauseFields) {
      const std::optional<Object> older = object.as(class_name);
      if (older && older->has_field(field)) return older->field(field).address();
    }
    return throwable.field("cause").address();
  }

  /// The array is there once the stack was asked for, set or deserialized.
  std::vector<Frame> frames_of(const Object& throwable) {
    constexpr std::uint32_t kUsualDepth = 1024;
    const std::optional<Object> elements = throwable.follow("stackTrace");
    const auto unassigned = static_value(runtime_, throwable.java_class(), "UNASSIGNED_STACK");
    if (!elements || (unassigned && elements->address() == unassigned->address()))
      return backtraces_.decode_backtrace(throwable);
    std::vector<Frame> frames;
    frames.reserve(std::min<std::uint32_t>(elements->length(), kUsualDepth));
    for (std::uint32_t i = 0; i < elements->length(); ++i)
      frames.push_back(frame_of(Object(runtime_, elements->element(i).address())));
    return frames;
  }

  Frame frame_of(const Object& element) const {
    constexpr std::int64_t kNativeLine = -2;
    const std::int64_t line = element.field("lineNumber").integer();
    Frame frame;
    frame.java_method = std::make_shared<Method>(
        Method{.class_name = text_of(element, "declaringClass").value_or(""),
               .name = text_of(element, "methodName").value_or(""),
               .file = text_of(element, "fileName").value_or(""),
               .is_native = line == kNativeLine});
    if (line == kNativeLine) frame.kind = FrameKind::native_method;
    if (line >= 0) frame.line = static_cast<int>(line);
    return frame;
  }

  const Runtime& runtime_;
  ExceptionReader& backtraces_;
  StringReader strings_;
};

std::string key_of_chain(std::span<const Throwable> chain) {
  std::string key;
  const auto end = std::back_inserter(key);
  for (const Throwable& each : chain) {
    fmt::format_to(end, "{} {} {}:{}", each.java_class->id, each.frames.size(),
                   each.message ? each.message->size() + 1 : 0, each.message.value_or(""));
    for (const Frame& frame : each.frames) {
      fmt::format_to(end, "{}.{}:{} ", frame.method().class_name, frame.method().name,
                     frame.line.value_or(-1));
    }
  }
  return key;
}

std::unordered_multimap<Address, std::string> threads_by_exception(const Runtime& runtime,
                                                                   const ExceptionReader& reader,
                                                                   unsigned jobs,
                                                                   Findings& findings) {
  std::unordered_multimap<Address, std::string> names;
  findings.attempt("the pending exceptions", [&] {
    const std::vector<PendingException> pending = reader.pending();
    if (pending.empty()) return;
    for (const JavaThread& thread : runtime.threads().platform_threads({}, jobs, findings)) {
      const auto found = std::ranges::find(pending, thread.address, &PendingException::thread);
      if (found != pending.end())
        names.emplace(found->exception, thread.mounted ? thread.mounted->name : thread.name);
    }
  });
  return names;
}

}  // namespace

Exceptions find_exceptions(const Runtime& runtime, unsigned jobs, Findings& findings) {
  const std::unique_ptr<ExceptionReader> of_vm = runtime.exception_reader();
  const auto throwers = threads_by_exception(runtime, *of_vm, jobs, findings);
  ThrowableReader reader(runtime, *of_vm);
  const auto is_throwable = [](const JavaClass& each) { return each.is_subclass_of(kThrowable); };
  Exceptions found;
  std::unordered_map<std::string, std::size_t> by_key;
  for (const Address address : find_instances(runtime, is_throwable, jobs, findings)) {
    std::vector<Throwable> chain;
    attempt_racy_read(findings, "an exception", [&] { reader.read_chain(address, chain); });
    if (chain.empty()) continue;
    const auto [known, is_new] = by_key.try_emplace(key_of_chain(chain), found.groups.size());
    if (is_new) found.groups.push_back({std::move(chain)});
    ThrowableGroup& group = found.groups[known->second];
    ++group.count;
    ++found.total;
    for (auto [each, end] = throwers.equal_range(address); each != end; ++each)
      group.pending_on.push_back(each->second);
  }
  std::ranges::stable_sort(found.groups, std::greater(), [](const ThrowableGroup& group) {
    return std::tuple(!group.pending_on.empty(), !group.chain.front().frames.empty(), group.count);
  });
  return found;
}

}  // namespace vmcore
