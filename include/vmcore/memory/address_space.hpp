#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/address.hpp"
#include "vmcore/base/limits.hpp"

namespace vmcore {

enum class Presence {
  in_core,
  in_file,     ///< left out of the core, and read from a file proven to be the same build
  not_dumped,  ///< the process had it, but the core leaves it out
  cut_off,     ///< past the end of a truncated core
  unmapped,    ///< the core does not mention it
};

struct Segment {
  AddressRange range;
  Presence presence = Presence::unmapped;
  const std::uint8_t* data = nullptr;  ///< null unless the bytes are available
  bool writable = false;
  bool executable = false;
  bool readable = true;
};

/// The memory of the dumped process: immutable, and shared by all threads. It never invents
/// bytes. The reads that throw do so with MissingMemory, or CorruptData for an unmapped address.
class AddressSpace {
 public:
  AddressSpace() = default;
  /// Where segments overlap, the one that starts first wins.
  explicit AddressSpace(std::vector<Segment> segments);

  /// This memory with `patches` laid over the parts whose bytes it lacks.
  AddressSpace filled_with(const std::vector<Segment>& patches) const;

  const std::vector<Segment>& segments() const { return segments_; }
  const Segment* segment_at(Address address) const;
  Presence presence(Address address) const;
  /// The parts of `range` whose bytes are not available, each with the reason.
  std::vector<Segment> gaps(AddressRange range) const;

  /// As many bytes from `address` as lie together in the mapped file; empty if there are none.
  Bytes view(Address address) const;
  /// Exactly `size` bytes. They are copied to `scratch` only if they span separate segments.
  Bytes bytes(Address address, std::uint64_t size, std::vector<std::uint8_t>& scratch) const;

  bool try_copy(Address address, std::span<std::uint8_t> out) const;

  template <class T>
  std::optional<T> try_read(Address address) const {
    if (const Bytes run = view(address); run.size() >= sizeof(T)) [[likely]]
      return load<T>(run.data());
    T value{};
    if (!try_copy(address, {reinterpret_cast<std::uint8_t*>(&value), sizeof value})) return {};
    return value;
  }

  template <class T>
  T read(Address address) const {
    const std::optional<T> value = try_read<T>(address);
    if (!value) fault(address, sizeof(T));
    return *value;
  }

  Address pointer(Address address) const { return read<Address>(address); }
  /// An integer of 1, 2, 4 or 8 bytes.
  std::int64_t integer(Address address, unsigned width, bool is_signed) const;
  /// A NUL-terminated string as valid UTF-8; empty for a null pointer.
  std::string c_string(Address address, std::uint64_t limit = Limits::kCStringBytes) const;

  /// Throws the error that explains why these bytes cannot be read.
  [[noreturn]] void fault(Address address, std::uint64_t size) const;

 private:
  struct Run {
    AddressRange range;
    const std::uint8_t* data;
  };

  /// How many of the `size` bytes from `address` are available before the first that is not.
  std::uint64_t available(Address address, std::uint64_t size) const;

  std::vector<Segment> segments_;
  std::vector<Run> runs_;  // segments joined where they are adjacent in the file too
};

/// Completes the sentence "the address is ...".
std::string_view describe(Presence presence);

}  // namespace vmcore
