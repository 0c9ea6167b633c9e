#pragma once

#include "native_image/image/image_heap.hpp"

namespace vmcore::native_image {

/// The image's classes. Each is a DynamicHub, which is also its java.lang.Class.
class Hubs {
 public:
  Hubs(const Image& image, const ImageHeap& heap, Findings& findings);

  const ClassTable& classes() const { return classes_; }
  /// Every class comes after its superclass.
  const std::vector<const JavaClass*>& from_the_top() const { return from_the_top_; }
  LayoutWord layout_of(const JavaClass& type) const { return layouts_[type.id]; }
  /// The image heap's instances of each class whose name ends so.
  std::vector<Address> instances_of(std::string_view end_of_name) const;

  std::string source_file_of(const JavaClass& type) const;
  std::vector<const JavaClass*> interfaces_of(const JavaClass& type) const;
  const JavaClass* element_class(const JavaClass& array) const;

 private:
  /// A field of the hub, or of the DynamicHubCompanion that is in that field.
  struct Path {
    std::uint32_t in_hub = 0;
    std::uint32_t in_companion = 0;
  };

  /// Empty if no field of that class's hub leads to such an object.
  Path find_path(std::string_view class_name, const std::function<bool(Address)>& is_wanted) const;
  Address follow(const JavaClass& type, Path path) const;
  std::vector<const JavaClass*> classes_in(Address hub_or_array) const;
  void link_superclasses(std::span<JavaClass* const> all, Findings& findings);

  const Image& image_;
  const ImageHeap& heap_;
  ClassTable classes_;
  std::vector<LayoutWord> layouts_;
  std::vector<const JavaClass*> from_the_top_;
  Path source_file_;
  Path interfaces_;
};

}  // namespace vmcore::native_image
