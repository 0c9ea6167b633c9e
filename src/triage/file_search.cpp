#include "triage/file_search.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <set>

namespace vmcore::triage {
namespace {

namespace fs = std::filesystem;

class FolderWalk {
 public:
  explicit FolderWalk(const fs::path& own_file) {
    struct stat status{};
    if (stat(own_file.c_str(), &status) == 0) is_first_sight(status);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      if (fstat(stream, &status) == 0 && S_ISREG(status.st_mode)) is_first_sight(status);
    }
  }

  std::vector<FoundFile> run(const std::vector<std::string>& paths) {
    pending_.assign(paths.begin(), paths.end());
    // Links wait for the end, so that a file is listed under its own name if it can be.
    while (!pending_.empty() || !links_.empty()) {
      std::deque<fs::path>& queue = pending_.empty() ? links_ : pending_;
      const fs::path path = std::move(queue.front());
      queue.pop_front();
      visit(path);
    }
    return std::move(found_);
  }

 private:
  bool is_first_sight(const struct stat& status) {
    return seen_.emplace(status.st_dev, status.st_ino).second;
  }

  void visit(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      // Opening it will say what is wrong.
      if (unreachable_.insert(path).second) add({.path = path});
    } else if (!is_first_sight(status)) {
      return;
    } else if (S_ISDIR(status.st_mode)) {
      list(path);
    } else {
      // Tools can keep the time of the last write, but not that of the last change.
      add({.path = path,
           .stamp =
               fmt::format("{}:{}.{:09}:{}.{:09}", status.st_size, status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec)});
    }
  }

  void list(const fs::path& folder) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      entries.push_back(*entry);
    }
    if (error) {
      add({.path = folder,
           .error = TriageError::of(
               FindingKind::unreadable_folder,
               fmt::format("cannot be listed: {}; check its permissions", error.message()))});
    }
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) {
      (entry.is_symlink(error) ? links_ : pending_).push_back(entry.path());
    }
  }

  void add(FoundFile file) {
    std::error_code error;
    file.canonical = fs::canonical(file.path, error);
    if (error) file.canonical = fs::absolute(file.path, error);
    if (error) file.canonical = file.path;
    found_.push_back(std::move(file));
  }

  std::deque<fs::path> pending_;
  std::deque<fs::path> links_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  std::set<fs::path> unreachable_;
  std::vector<FoundFile> found_;
};

}  // namespace

std::vector<FoundFile> find_files(const std::vector<std::string>& paths, const fs::path& own_file) {
  return FolderWalk(own_file).run(paths);
}

}  // namespace vmcore::triage
