#include "vmcore/base/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "vmcore/base/text.hpp"

namespace vmcore {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

bool is_shown(Progress progress) {
  return progress == Progress::on_terminal && isatty(STDERR_FILENO) != 0;
}

}  // namespace

void show_tip(Progress progress, const std::string& tip) {
  if (is_shown(progress)) std::fputs(fmt::format("tip: {}\n", tip).c_str(), stderr);
}

ProgressBar::ProgressBar(Progress progress, std::string label, std::uint64_t total)
    : shown_(is_shown(progress)),
      label_(std::move(label)),
      total_(std::max<std::uint64_t>(total, 1)) {
  if (shown_) draw();
}

ProgressBar::~ProgressBar() {
  if (shown_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::advance(std::uint64_t amount) {
  constexpr std::chrono::milliseconds kRedrawAfter(100);
  if (!shown_) return;
  const std::scoped_lock lock(mutex_);
  const std::uint64_t step = std::min(amount, total_ - done_);
  done_ += step;
  // After a step of a whole percent, the next one may be long in coming.
  if (step > total_ / 100 || std::chrono::steady_clock::now() - drawn_ >= kRedrawAfter) draw();
}

void ProgressBar::draw() {
  constexpr int kCells = 30;
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  const std::string filled(static_cast<std::size_t>(share * kCells), '#');
  const std::string line =
      fmt::format("{}{} [{:<{}}] {:3}%", kEraseLine, escape_for_terminal(label_), filled, kCells,
                  static_cast<int>(share * 100));
  std::fputs(line.c_str(), stderr);
  drawn_ = std::chrono::steady_clock::now();
}

}  // namespace vmcore
