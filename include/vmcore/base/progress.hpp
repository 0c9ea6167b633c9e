#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace vmcore {

enum class Progress { hidden, on_terminal };

/// Prints a line of advice where a bar would show. It must quote nothing from a dump.
void show_tip(Progress progress, const std::string& tip);

/// A bar on standard error, if that is a terminal, for as long as it lives. Safe to share between
/// threads. Each call takes a lock, so call it per block or region, not per object.
class ProgressBar {
 public:
  ProgressBar(Progress progress, std::string label, std::uint64_t total);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void advance(std::uint64_t amount = 1);

 private:
  void draw();

  bool shown_;
  std::string label_;
  std::uint64_t total_;
  std::mutex mutex_;
  std::uint64_t done_ = 0;
  std::chrono::steady_clock::time_point drawn_;
};

}  // namespace vmcore
