#include "query/regexp.hpp"

#include <array>

#include "vmcore/base/error.hpp"

namespace vmcore::query {

Regexp::Regexp(std::string_view pattern) : pattern_(pattern) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern_.data()), pattern_.size(),
                            PCRE2_UTF, &error, &offset, nullptr));
  if (!code_) fail(error);
}

bool Regexp::is_found_in(std::string_view text) {
  const int status = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()),
                                 text.size(), 0, 0, match_.get(), nullptr);
  if (status < PCRE2_ERROR_NOMATCH) fail(status);
  return status >= 0;
}

void Regexp::fail(int error) const {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  throw UsageError(FindingKind::bad_query,
                   fmt::format("the regular expression '{}' cannot be used: {}", pattern_,
                               reinterpret_cast<const char*>(message.data())));
}

}  // namespace vmcore::query
