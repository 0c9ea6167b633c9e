#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>
#include <string>
#include <string_view>

namespace vmcore::query {

/// Both calls throw UsageError, for a malformed pattern and for one that takes too many steps.
class Regexp {
 public:
  explicit Regexp(std::string_view pattern);
  bool is_found_in(std::string_view text);

 private:
  [[noreturn]] void fail(int error) const;

  std::string pattern_;
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code_{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match_{
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
};

}  // namespace vmcore::query
