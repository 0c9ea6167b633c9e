#include "base/class_path.hpp"

#include <algorithm>

namespace vmcore {

std::vector<std::filesystem::path> class_path_entries(std::string_view class_path) {
  std::vector<std::filesystem::path> entries;
  while (!class_path.empty()) {
    std::string_view entry = class_path.substr(0, class_path.find(':'));
    class_path.remove_prefix(std::min(entry.size() + 1, class_path.size()));
    if (entry.empty()) continue;
    if (entry.ends_with('*')) entry.remove_suffix(1);
    entries.emplace_back(entry.empty() ? "." : entry);
  }
  return entries;
}

std::vector<std::filesystem::path> files_of_class_path_entry(const std::filesystem::path& entry) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(entry, error)) return {entry};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator each(entry, fs::directory_options::skip_permission_denied,
                                             error);
       !error && each != fs::end(each); each.increment(error)) {
    if (each->path().extension() == ".class" || is_jar_name(each->path().string()))
      files.push_back(each->path());
  }
  std::erase_if(files, [&](const fs::path& file) { return !fs::is_regular_file(file, error); });
  std::ranges::sort(files);
  return files;
}

bool is_jar_name(std::string_view name) {
  return name.ends_with(".jar") || name.ends_with(".war") || name.ends_with(".jmod");
}

}  // namespace vmcore
