#include "elf/module_files.hpp"

#include <algorithm>
#include <functional>

#include <map>
#include "elf/file_proofs.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/cpu/cpu.hpp"

namespace vmcore::elf {
namespace {

namespace fs = std::filesystem;

/// --libjvm may name the library, its folder, or the JDK that holds it.
fs::path resolve_libjvm(const fs::path& given, const Cpu& cpu) {
  std::error_code ignored;
  if (!fs::is_directory(given, ignored)) return given;
  const fs::path of_cpu = fs::path("lib") / cpu.jdk_name / "server";
  for (const fs::path& folder :
       std::array<fs::path, 5>{"", "lib/server", "jre" / of_cpu, of_cpu, "lib/jvm/lib/server"}) {
    if (fs::exists(given / folder / kJniLibrary, ignored)) return given / folder / kJniLibrary;
  }
  throw InputError(
      FindingKind::missing_file,
      fmt::format("{} holds no {}; give --libjvm the library itself", given.string(), kJniLibrary));
}

FileSearch checked(FileSearch search, const Cpu& cpu) {
  std::error_code ignored;
  if (!search.sysroot.empty() && !fs::is_directory(search.sysroot, ignored)) {
    throw InputError(
        FindingKind::missing_file,
        fmt::format("--sysroot {} is not a directory; check the path", search.sysroot.string()));
  }
  if (!search.libjvm.empty()) search.libjvm = MappedFile(resolve_libjvm(search.libjvm, cpu)).path();
  return search;
}

/// Finds the modules' files, and gathers the bytes that may be taken from them.
class FileFinder {
 public:
  FileFinder(const Process& process, FileSearch search, Findings& findings)
      : process_(process),
        memory_(process.memory),
        search_(std::move(search)),
        findings_(findings) {
    const auto libjvm = std::ranges::find(process.modules, kJniLibrary, &Module::name);
    if (libjvm == process.modules.end() || libjvm->path.size() > Limits::kNameBytes) return;
    libjvm_ = LoadedImage::of(memory_, *libjvm);
    recorded_folder_ = fs::path(libjvm->path).parent_path();
  }

  void attach_library(Module& module) {
    const auto image = LoadedImage::of(memory_, module);
    if (!image) return attach_by_first_page(module);
    find(module, [&](Bytes file) { return is_same_library(memory_, *image, file); });
    if (module.name() == kJniLibrary && !search_.libjvm.empty() &&
        module.rejected_path == search_.libjvm) {
      findings_.add({FindingKind::other_build, Severity::note, Address(),
                     fmt::format("{} is another build than the process ran, and was not used",
                                 module.rejected_path)});
    }
    if (!module.file) return;
    // The loader itself writes to the other segments, whatever protection they ended up with.
    for (const Segment& gap : left_out(module)) {
      for (const ImageSegment& segment : image->loaded_segments()) {
        if (segment.writable || gap.writable) continue;
        add_patch(module, {std::max(gap.range.begin, segment.range.begin),
                           std::min(gap.range.end, segment.range.begin + segment.file_size)});
      }
    }
  }

  /// Of all data files only a class archive can be proven the same, and is never mapped shared.
  void attach_archive(Module& module) {
    const std::vector<Segment> gaps = left_out(module);
    std::uint64_t lacking = 0;
    for (const Segment& gap : gaps) lacking += gap.range.size();
    std::uint64_t mapped = 0;
    for (const FileMapping& mapping : module.mappings) mapped += mapping.range.size();
    // The VM always writes to a part of an archive, and that part is dumped.
    if (lacking == 0 || lacking == mapped || !libjvm_) return;

    bool is_archive = false;
    for (const ArchiveFormat* format : search_.archive_formats) {
      is_archive = is_archive || format->has_name(module.path);
      find(module, [&](Bytes file) {
        const std::optional<std::uint64_t> identity = format->identity(file);
        if (!identity) return false;
        is_archive = true;
        const auto [unclaimed, is_new] = unclaimed_archives_.try_emplace(format);
        if (is_new) unclaimed->second = format->opened(memory_, *libjvm_);
        return reaches_every_mapping(module, file) && unclaimed->second.erase(*identity) != 0;
      });
    }
    if (module.file) {
      // A private mapping that was written to is dumped, so one that was left out equals its file.
      for (const Segment& gap : gaps) add_patch(module, gap.range);
    } else if (is_archive) {
      report_missing_archive(module, gaps, lacking);
    }
  }

  const std::vector<Segment>& patches() const { return patches_; }

 private:
  /// patchelf moves the program headers to a last page of their own, which a core may leave out.
  void attach_by_first_page(Module& module) {
    const std::string_view page =
        as_text(memory_.view(module.range.begin)).substr(0, kSmallestPageBytes);
    if (page.size() < kSmallestPageBytes) return;
    find(module, [&](Bytes file) {
      return as_text(file).starts_with(page) && reaches_every_mapping(module, file);
    });
    if (!module.file) return;
    for (const Segment& gap : left_out(module)) {
      if (!gap.writable || gap.range.end == module.range.end) add_patch(module, gap.range);
    }
  }

  static bool reaches_every_mapping(const Module& module, Bytes file) {
    return std::ranges::all_of(module.mappings, [&](const FileMapping& mapping) {
      return mapping.file_offset < file.size();
    });
  }

  std::vector<fs::path> candidate_paths(const Module& module) const {
    if (module.path.size() > Limits::kNameBytes) return {};
    const fs::path recorded = module.path;
    std::vector<fs::path> paths;
    if (!search_.libjvm.empty()) {
      // The JDK's other files lie where they did, seen from the library.
      const fs::path folder = search_.libjvm.parent_path();
      paths.push_back(module.name() == kJniLibrary ? search_.libjvm : folder / module.name());
      paths.push_back(folder / recorded.lexically_relative(recorded_folder_));
    }
    if (!search_.sysroot.empty()) paths.push_back(search_.sysroot / recorded.relative_path());
    if (recorded.is_absolute()) paths.push_back(recorded);
    paths.push_back(process_.core->path().parent_path() / module.name());
    return paths;
  }

  void find(Module& module, const std::function<bool(Bytes)>& is_same) const {
    for (const fs::path& path : candidate_paths(module)) {
      std::error_code ignored;
      if (!fs::is_regular_file(path, ignored)) continue;
      std::shared_ptr<const MappedFile> file;
      Findings unreadable;
      if (!unreadable.attempt("a file", [&] { file = std::make_shared<MappedFile>(path); }))
        continue;
      if (is_same(file->bytes())) {
        module.file = std::move(file);
        return;
      }
      if (module.rejected_path.empty()) module.rejected_path = path.string();
    }
  }

  /// Leaves out what truncation took: that had been dumped, perhaps because the process had changed
  /// it.
  std::vector<Segment> left_out(const Module& module) const {
    std::vector<Segment> found;
    for (const FileMapping& mapping : module.mappings) {
      for (const Segment& gap : memory_.gaps(mapping.range)) {
        if (gap.presence == Presence::not_dumped) found.push_back(gap);
      }
    }
    return found;
  }

  /// `range` is empty or lies in one mapping, whose offset says where in the file it is.
  void add_patch(const Module& module, AddressRange range) {
    if (range.empty()) return;
    const FileMapping& mapping = *std::ranges::upper_bound(
        module.mappings, range.begin, {}, [](const FileMapping& each) { return each.range.end; });
    const Bytes file = module.file->bytes();
    const std::uint64_t offset = mapping.file_offset + (range.begin - mapping.range.begin);
    if (offset < mapping.file_offset || offset >= file.size()) return;
    range.end = range.begin + std::min<std::uint64_t>(range.size(), file.size() - offset);
    const Segment& gap = *memory_.segment_at(range.begin);
    patches_.push_back(
        {range, Presence::in_file, file.data() + offset, gap.writable, gap.executable});
  }

  void report_missing_archive(const Module& module, const std::vector<Segment>& gaps,
                              std::uint64_t lacking) const {
    std::vector<AddressRange> ranges;
    std::ranges::transform(gaps, std::back_inserter(ranges), &Segment::range);
    findings_.add_cause(
        {FindingKind::missing_archive, Severity::inconclusive, Address(),
         fmt::format("the core leaves out {} of the class archive {}, and {}; put a copy beside "
                     "the core, or give its JDK with --libjvm or --sysroot",
                     human_bytes(lacking), module.path,
                     module.rejected_path.empty()
                         ? "it is not on this machine"
                         : fmt::format("{} is another archive", module.rejected_path))},
        ranges);
  }

  const Process& process_;
  const AddressSpace& memory_;
  FileSearch search_;
  Findings& findings_;
  std::optional<LoadedImage> libjvm_;
  fs::path recorded_folder_;
  std::map<const ArchiveFormat*, std::set<std::uint64_t>> unclaimed_archives_;
  std::vector<Segment> patches_;
};

}  // namespace

void attach_module_files(Process& process, const FileSearch& search, Findings& findings,
                         const Log& log) {
  // gcore leaves no segment for a mapping that it skips; the note still says it was there.
  std::vector<Segment> mapped;
  for (const Module& module : process.modules) {
    for (const FileMapping& mapping : module.mappings) {
      mapped.push_back({mapping.range, Presence::not_dumped});
    }
  }
  process.memory = process.memory.filled_with(mapped);

  FileFinder finder(process, checked(search, *process.cpu), findings);
  for (Module& module : process.modules) {
    module.is_elf ? finder.attach_library(module) : finder.attach_archive(module);
    if (!module.file && !module.rejected_path.empty()) {
      log("{} is not proven to be the file that the process mapped", module.rejected_path);
    }
  }
  if (!finder.patches().empty()) process.memory = process.memory.filled_with(finder.patches());
}

}  // namespace vmcore::elf
