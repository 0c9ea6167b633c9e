#pragma once

#include "vmcore/base/address.hpp"
#include "vmcore/base/error.hpp"

namespace vmcore {

/// Reads a variable-length stream and cannot leave its extent: a read past it throws CorruptData.
class Cursor {
 public:
  /// `origin` is where the bytes came from, for error messages.
  explicit Cursor(Bytes bytes, Address origin = {}) : bytes_(bytes), origin_(origin) {}

  std::size_t position() const { return position_; }
  std::size_t remaining() const { return bytes_.size() - position_; }
  bool at_end() const { return remaining() == 0; }
  Address address() const { return origin_ + position_; }

  Bytes take(std::uint64_t count) {
    if (count > remaining()) overrun(count);
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }

  void skip(std::uint64_t count) { take(count); }

  template <class T>
  T read() {
    return load<T>(take(sizeof(T)).data());
  }

  /// A cursor over the next `count` bytes, which this one skips.
  Cursor split(std::uint64_t count) {
    const Address start = address();
    return Cursor(take(count), start);
  }

  /// A cursor over the rest of the extent from `offset`, counted from its start.
  Cursor from(std::uint64_t offset) const {
    Cursor moved(bytes_, origin_);
    moved.skip(offset);
    return moved;
  }

  /// Reads up to a NUL and skips it.
  std::string_view read_c_string();

 private:
  [[noreturn]] void overrun(std::uint64_t count) const;

  Bytes bytes_;
  Address origin_;
  std::size_t position_ = 0;
};

}  // namespace vmcore
