#pragma once

#include <map>
#include <optional>
#include <string>

#include "vmcore/layout/field_table.hpp"
#include "vmcore/layout/manifest.hpp"
#include "vmcore/layout/struct_ptr.hpp"

namespace vmcore {

/// The Java release of a VM, and where to say that it lacks a name which that release should have.
struct Release {
  int major = 0;
  Findings* findings = nullptr;  ///< null if the release is unknown, so that nothing is expected
};

/// One capability of the manifest, resolved against a VM's table. Code asks by any name
/// that the manifest lists, whatever this VM calls it, and copies the answers into a small layout.
class Capability {
 public:
  /// Throws InputError, naming the field, if the VM lacks a required one.
  Capability(std::string_view name, const Manifest& manifest, const FieldTable& table,
             const AddressSpace& memory, Release release = {});

  /// The absence of a name that this release should have is reported as by note_absence().
  bool has(std::string_view key) const;
  /// If the manifest expects the name in this release, adds a finding that says what is lost, or
  /// throws InputError if nothing can be read without it.
  void note_absence(std::string_view name) const;
  bool is_static(std::string_view key) const;

  Member member(std::string_view key) const;
  std::optional<Member> optional_member(std::string_view key) const;
  /// The C++ type of a field.
  std::string_view type_of(std::string_view key) const;

  Address static_address(std::string_view key) const;
  std::int64_t static_integer(std::string_view key) const;
  /// The structure that a static points to.
  StructPtr static_pointer(std::string_view key) const;
  std::string static_c_string(std::string_view key) const;

  std::int64_t constant(std::string_view key) const;
  std::uint64_t size_of(std::string_view key) const;

 private:
  const std::string& lookup(std::string_view key) const;
  const FieldEntry& field(std::string_view key, bool is_static) const;
  [[noreturn]] void missing(std::string_view key) const;

  std::string name_;
  const Manifest* manifest_;
  Release release_;
  const FieldTable* table_;
  const AddressSpace* memory_;
  std::map<std::string, std::string, std::less<>> names_;  // empty where the VM has none
};

}  // namespace vmcore
