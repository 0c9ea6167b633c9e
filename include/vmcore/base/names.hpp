#pragma once

#include <string>
#include <string_view>

namespace vmcore {

/// Matches `*` and `?`. Brackets stand for themselves, since array classes are named with them.
bool matches_glob(std::string_view pattern, std::string_view name);

/// Finds the name that someone who typed an unknown one most likely meant.
class NearestName {
 public:
  explicit NearestName(std::string_view typed);

  void consider(std::string_view candidate);
  /// "; did you mean X?", or nothing when no candidate is close.
  std::string suggestion() const;

 private:
  std::string typed_;
  std::string best_;
  std::size_t best_distance_;
};

}  // namespace vmcore
