#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vmcore/base/finding.hpp"
#include "vmcore/layout/field_table.hpp"

namespace vmcore {

/// The structs/ files: which fields each capability uses, under which names, and what to supply
/// where the VM exports nothing. docs/structs.md describes the format.
class Manifest {
 public:
  /// A field, constant or type that the program uses.
  struct Need {
    std::string key;                 ///< its first name, which errors give
    std::vector<std::string> names;  ///< what VMs call it, in the order to try
    bool required = false;
  };

  /// A field or constant to add to the table if it lacks one of that name.
  struct Supply {
    std::string name;
    bool is_constant = false;
    std::string type;
    std::string from;  ///< a field, constant or type to count from; zero if empty
    std::int64_t plus = 0;
    std::string when;  ///< applies only if the table has this name
    bool from_user = false;
  };

  /// An optional name that a range of Java releases has, and whose absence changes an answer.
  struct Expected {
    std::string name;
    int since = 0;
    int until = std::numeric_limits<int>::max();
    /// What is lost without it. Empty if it tells formats apart, so that nothing can be read.
    std::string without;
  };

  /// The files under structs/`vm`/, as built into the program.
  static Manifest built_in(std::string_view vm);

  /// Lays a user's file over this manifest. Throws InputError if it is not a structs file.
  void override_with(const std::filesystem::path& file);
  /// The same for text; `origin` names it in errors.
  void merge(std::string_view text, std::string_view origin, bool from_user = true);

  void supplement(FieldTable& table, Findings& findings) const;
  const std::vector<Need>& needs(std::string_view capability) const;
  /// Null if a VM of that Java release may lack the name.
  const Expected* expected(std::string_view name, int release) const;

 private:
  void add_need(const std::string& capability, Need need, bool from_user);

  std::map<std::string, std::vector<Need>, std::less<>> capabilities_;
  std::vector<Supply> supplies_;
  std::map<std::string, Expected, std::less<>> expected_;
};

/// The number that `name` stands for: a field's offset or address, a constant, or a type's size.
std::optional<std::uint64_t> number_of(const FieldTable& table, std::string_view name);

}  // namespace vmcore
