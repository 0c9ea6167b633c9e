#pragma once

#include "native_image/image/hubs.hpp"

namespace vmcore::native_image {

/// Where the collector finds the references of an instance, and where the VM has put its own
/// fields. Those are not inherited: each class has its own places for them.
class InstanceMaps {
 public:
  /// Throws CorruptData if the image's table is not found.
  InstanceMaps(const Image& image, const ImageHeap& heap, const Hubs& hubs);

  /// In order. It has the monitor, but no Reference's referent. Throws CorruptData.
  std::vector<std::uint32_t> references_of(const JavaClass& type) const;
  /// Zero if its instances have no room for a JavaMonitor.
  std::uint32_t monitor_of(const JavaClass& type) const;
  /// Zero if the identity hash is in the header, or its place is not known.
  std::uint32_t hash_of(const JavaClass& type) const;

 private:
  std::optional<std::vector<std::uint32_t>> try_references_of(const JavaClass& type) const;
  std::uint32_t short_in(const JavaClass& type, std::uint32_t offset) const;
  bool probe_index();
  void probe_own_fields();

  const Image& image_;
  const Hubs& hubs_;
  std::vector<const JavaClass*> samples_;
  ArrayBytes table_;
  // In a hub.
  std::uint32_t index_offset_ = 0;
  std::uint32_t monitor_offset_ = 0;
  std::uint32_t hash_offset_ = 0;
};

}  // namespace vmcore::native_image
