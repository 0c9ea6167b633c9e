#include "vmcore/base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "vmcore/base/text.hpp"

namespace vmcore {

Log Log::verbose() {
  Log log;
  log.logger_ =
      std::make_shared<spdlog::logger>("vmcore", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  log.logger_->set_pattern("[+%4o ms] %v");
  return log;
}

void Log::write(std::string_view message) const {
  const std::string escaped = escape_for_terminal(message);
  logger_->log(spdlog::level::info, spdlog::string_view_t(escaped));
}

}  // namespace vmcore
