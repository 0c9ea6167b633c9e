#pragma once

#include <filesystem>

#include "vmcore/model/runtime.hpp"

namespace vmcore {

struct JarEntry {
  const JavaClass* java_class = nullptr;
  std::string name;
  std::vector<std::string>
      dropped;  ///< attributes that its class file had, and the VM did not keep
};

struct JarFile {
  std::filesystem::path path;
  std::vector<JarEntry> entries;
};

/// Rebuilds the class files of `classes`, none of which may be an array. A damaged one is left
/// out, with a finding.
JarFile write_jar(const Runtime& runtime, std::vector<const JavaClass*> classes,
                  const std::filesystem::path& path, Findings& findings);

/// The entry for a class of this internal name. No program can unpack it outside its folder.
std::string jar_entry_name(std::string_view internal_name);

}  // namespace vmcore
