#pragma once

#include <fmt/format.h>

#include <memory>
#include <string_view>

namespace spdlog {
class logger;
}

namespace vmcore {

/// Timed messages on standard error about what the library is doing. Silent by default.
class Log {
 public:
  Log() = default;
  static Log verbose();

  template <class... Arguments>
  void operator()(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    if (logger_) write(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

 private:
  void write(std::string_view message) const;

  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace vmcore
