#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/finding.hpp"

namespace vmcore {

/// What a VM's flight recorder was doing when the process ended.
struct RecorderStatus {
  std::vector<std::string> recordings;  ///< the names of those that were running
  std::string open_chunk;  ///< the file that it was writing; empty if it kept all in memory
  std::string crash_file;  ///< where the VM's crash handler wrote the recording, if it ran
  /// When the current chunk began, since 1970 and in ticks. Zero if that is not known.
  std::int64_t start_ns = 0;
  std::int64_t start_ticks = 0;
  std::int64_t ticks_per_second = 0;
};

/// The raw material of a recording, as it lies in a VM's memory. Ids are those that events hold.
/// Not to be shared between threads. Damage throws CorruptData.
class FlightRecorder {
 public:
  struct Buffer {
    Address address;
    Bytes bytes;  ///< what was committed to it, whether or not that was flushed
    bool holds_strings = false;
  };

  struct Annotation {
    std::int64_t type = 0;
    std::optional<std::string> value;
  };
  struct Field {
    std::string name;
    std::int64_t type = 0;
    bool is_array = false;
    bool is_key = false;  ///< into its type's pool of constants
    std::vector<Annotation> annotations;
  };
  struct Type {
    std::int64_t id = 0;
    std::string name;
    std::string super_type;
    std::vector<Field> fields;
    std::vector<Annotation> annotations;
  };

  struct Frame {
    std::uint64_t method = 0;
    std::int32_t line = -1;
    std::int32_t bci = 0;
    std::uint8_t type = 0;
  };
  struct Stack {
    std::vector<Frame> frames;
    bool truncated = false;
  };
  struct Method {
    std::uint64_t holder = 0;
    std::string name;
    std::string descriptor;
    std::uint16_t modifiers = 0;
    bool hidden = false;
  };
  struct Class {
    std::string name;                ///< as Class.getName() gives it
    std::uint64_t loader_class = 0;  ///< zero for the boot loader
    std::string loader_name;
    bool hidden = false;
  };
  struct Thread {
    std::string name;
    std::int64_t java_id = 0;
    std::int64_t os_id = 0;
  };

  virtual ~FlightRecorder() = default;

  /// The damage that it has got past so far.
  virtual const Findings& findings() const = 0;

  virtual RecorderStatus status() const = 0;
  /// Some may be stale or of other use: only their content tells.
  virtual std::vector<Buffer> buffers() const = 0;
  /// Byte arrays, the largest first, one of which is the metadata as it was last serialized.
  virtual std::vector<std::vector<std::uint8_t>> metadata_candidates() const = 0;
  /// The types that are registered now, and for whose id `is_wanted` holds.
  virtual std::vector<Type> types(const std::function<bool(std::int64_t)>& is_wanted) const = 0;

  // Each gives nothing for what the VM no longer has.
  virtual std::optional<Stack> stack(std::uint64_t id) const = 0;
  virtual std::optional<Method> method(std::uint64_t id) const = 0;
  virtual std::optional<Class> java_class(std::uint64_t id) const = 0;
  virtual std::optional<Thread> thread(std::uint64_t id) const = 0;
  /// A pooled string that is in none of the buffers.
  virtual std::optional<std::string> string(std::uint64_t /*id*/) const { return std::nullopt; }
};

}  // namespace vmcore
