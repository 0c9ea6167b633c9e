#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "vmcore/base/finding.hpp"

/// Flight recordings of the formats 0.9, 1.0 and 2.x. Results own their data, and all text in them
/// is valid UTF-8.
namespace vmcore::jfr {

struct Thread {
  std::string name;
  std::int64_t java_id = 0;  ///< zero for one of the VM's own threads
  std::int64_t os_id = 0;
  bool is_virtual = false;
};

struct Class {
  std::string name;    ///< as Class.getName() gives it
  std::string loader;  ///< its loader's name, or else that loader's class; may be empty
};

struct Method {
  std::string class_name;
  std::string name;
  std::string descriptor;
  bool hidden = false;  ///< one that Java's own stack traces leave out
};

enum class FrameType : std::uint8_t { unknown, interpreted, compiled, inlined, native_method };

struct Frame {
  std::shared_ptr<const Method> method;  ///< null if the recording does not have it
  std::int32_t line = -1;                ///< negative if unknown
  std::int32_t bci = 0;
  FrameType type = FrameType::unknown;
};

struct Stack {
  std::vector<Frame> frames;  ///< innermost first
  bool truncated = false;
};

/// What a number measures. Instants are nanoseconds since 1970, and durations nanoseconds.
enum class Unit : std::uint8_t {
  none,
  instant,
  duration,
  bytes,
  bits,
  bytes_per_second,
  bits_per_second,
  hertz,
  fraction,
  address,
  character,  ///< of a text that is one `char`
};

/// A field of an event or a struct, or an element of an array, which has no name.
struct Value {
  struct Struct {
    std::vector<Value> fields;
  };
  struct Array {
    std::vector<Value> elements;
  };
  /// The first alternative is null. No pointer is null.
  using Content =
      std::variant<std::monostate, bool, std::int64_t, std::uint64_t, float, double, std::string,
                   std::shared_ptr<const Thread>, std::shared_ptr<const Class>,
                   std::shared_ptr<const Method>, std::shared_ptr<const Stack>, Struct, Array>;

  std::string name;
  Content content;
  Unit unit = Unit::none;
};

struct Event {
  std::string type;
  std::int64_t start_ns = 0;  ///< since 1970
  std::int64_t duration_ns = 0;
  std::int32_t utc_offset_seconds = 0;   ///< of the machine that recorded it
  std::shared_ptr<const Thread> thread;  ///< may be null
  std::shared_ptr<const Stack> stack;    ///< may be null
  std::vector<Value> fields;             ///< all but the above
};

struct TypeCount {
  std::string name;
  std::uint64_t events = 0;
  std::uint64_t bytes = 0;
};

struct EventCounts {
  std::string format;  ///< such as "2.1"
  std::uint64_t chunks = 0;
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  std::vector<TypeCount> types;  ///< every declared type, the most frequent first
};

/// Whether the file, which may be compressed, starts like a recording.
bool is_recording(const std::filesystem::path& path);

/// Like EventReader, it throws InputError if the file is no recording, and reports damage and a
/// cut or unfinished file as findings.
EventCounts count_events(const std::filesystem::path& path, Findings& findings);
EventCounts count_events(Bytes recording, Findings& findings);

/// `globs` is a list with commas. One of them must match the type's whole name, or its last part.
bool matches_type(std::string_view globs, std::string_view type);

/// The events whose type matches `globs`: chunk by chunk, and in each by the time they ended.
/// It holds one chunk at a time.
class EventReader {
 public:
  /// `findings` must outlive the reader.
  EventReader(const std::filesystem::path& path, std::string globs, Findings& findings);
  /// So must `recording`.
  EventReader(Bytes recording, std::string globs, Findings& findings);
  ~EventReader();

  std::optional<Event> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vmcore::jfr
