#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace vmcore {

/// The files and folders between its colons. `folder/*` stands for the folder.
std::vector<std::filesystem::path> class_path_entries(std::string_view class_path);
/// The jars and class files anywhere in a folder, in order; any other entry is itself.
std::vector<std::filesystem::path> files_of_class_path_entry(const std::filesystem::path& entry);
bool is_jar_name(std::string_view name);

}  // namespace vmcore
