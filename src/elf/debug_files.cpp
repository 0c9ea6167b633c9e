#include "elf/debug_files.hpp"

#include <llvm/Object/ELF.h>
#include <llvm/Support/CRC.h>

#include "elf/notes.hpp"
#include "vmcore/base/finding.hpp"

namespace vmcore::elf {
namespace {

struct DebugLink {
  std::string name;
  std::uint32_t checksum = 0;
};

std::optional<DebugLink> debug_link_of(const Module& module) {
  const Bytes link = module.file ? section_of(*module.file, ".gnu_debuglink") : Bytes();
  if (link.size() <= sizeof(std::uint32_t)) return std::nullopt;
  const std::string_view text = as_text(link);
  return DebugLink{std::filesystem::path(text.substr(0, text.find('\0'))).filename(),
                   load<std::uint32_t>(link.last(sizeof(std::uint32_t)).data())};
}

std::string build_id_of(const MappedFile& file) {
  const NoteList list = split_notes(section_of(file, ".note.gnu.build-id"));
  return list.notes.empty() ? "" : fmt::format("{:02x}", fmt::join(list.notes[0].content, ""));
}

std::vector<std::filesystem::path> debug_file_candidates(const Process& process,
                                                         const Module& module,
                                                         const std::optional<DebugLink>& link) {
  using std::filesystem::path;
  std::vector<path> roots{"/usr/lib/debug"};
  if (!process.sysroot.empty()) roots.insert(roots.begin(), process.sysroot / "usr/lib/debug");
  const path beside_core = process.core->path().parent_path();
  std::vector<path> paths;
  if (const std::string& id = module.build_id; id.size() > 2) {
    const path by_id = fmt::format(".build-id/{}/{}.debug", id.substr(0, 2), id.substr(2));
    for (const path& root : roots) paths.push_back(root / by_id);
    paths.push_back(beside_core / by_id);
  }
  const path name = link ? link->name : fmt::format("{}.debug", module.name());
  if (module.file) {
    const path folder = module.file->path().parent_path();
    paths.insert(paths.end(), {folder / name, folder / ".debug" / name});
  }
  const path recorded_folder = path(module.path).parent_path().relative_path();
  for (const path& root : roots) paths.push_back(root / recorded_folder / name);
  paths.push_back(beside_core / name);
  return paths;
}

}  // namespace

Bytes section_of(const MappedFile& file, std::string_view name) {
  using llvm::expectedToOptional;
  const auto elf = expectedToOptional(llvm::object::ELF64LEFile::create(as_text(file.bytes())));
  const auto sections = elf ? expectedToOptional(elf->sections()) : llvm::None;
  if (!sections) return {};
  for (const auto& section : *sections) {
    if (expectedToOptional(elf->getSectionName(section)) != llvm::StringRef(name)) continue;
    const auto content = expectedToOptional(elf->getSectionContents(section));
    return content ? Bytes(content->data(), content->size()) : Bytes();
  }
  return {};
}

std::shared_ptr<const MappedFile> find_debug_file(const Process& process, const Module& module) {
  if (module.path.size() > Limits::kNameBytes || !process.core) return nullptr;
  const std::optional<DebugLink> link = debug_link_of(module);
  for (const std::filesystem::path& path : debug_file_candidates(process, module, link)) {
    std::error_code ignored;
    std::shared_ptr<const MappedFile> file;
    if (!is_regular_file(path, ignored) ||
        !Findings().attempt("a file", [&] { file = std::make_shared<MappedFile>(path); }))
      continue;
    const Bytes bytes = file->bytes();
    if (module.build_id.empty()
            ? link && llvm::crc32({bytes.data(), bytes.size()}) == link->checksum
            : build_id_of(*file) == module.build_id)
      return file;
  }
  return nullptr;
}

}  // namespace vmcore::elf
