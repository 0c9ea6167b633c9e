#pragma once

#include "native_image/fields/declaration.hpp"

namespace vmcore::native_image {

/// Release 22 only ever appends, and takes the first field that is aligned there.
enum class LayoutRule { fills_gaps, appends };

/// The bytes of an instance that are taken, as the builder hands them out.
class InstanceLayout {
 public:
  InstanceLayout(LayoutRule rule, std::uint32_t header_bytes) : rule_(rule), end_(header_bytes) {}

  /// Gives `fields` their offsets: by kind, and then in the order of their declaration.
  void place(Declaration& fields);
  /// The offset of one more field: in the smallest gap that it fits, or else at the end.
  std::uint32_t place(std::uint32_t bytes);
  std::uint32_t end() const { return end_; }

 private:
  struct Gap {
    std::uint32_t begin;
    std::uint32_t end;
  };

  LayoutRule rule_;
  std::vector<Gap> gaps_;  // in order
  std::uint32_t end_;
};

}  // namespace vmcore::native_image
