#pragma once

#include <optional>

namespace vmcore {

/// Collects what a search of memory's content finds. The first match is a guess, so there is a
/// result only if every match agrees.
template <class T>
class OnlyMatch {
 public:
  void offer(const T& match) {
    if (!match_) match_ = match;
    is_ambiguous_ = is_ambiguous_ || *match_ != match;
  }

  bool is_ambiguous() const { return is_ambiguous_; }
  std::optional<T> get() const { return is_ambiguous_ ? std::nullopt : match_; }

 private:
  std::optional<T> match_;
  bool is_ambiguous_ = false;
};

}  // namespace vmcore
