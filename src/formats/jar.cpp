#include "vmcore/formats/jar.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <map>
#include <unordered_set>
#include <utility>

#include "base/fast_hash.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/formats/output_file.hpp"
#include "vmcore/model/object.hpp"
#include "vmcore/model/parts/class_file_reader.hpp"

namespace vmcore {
namespace {

class ZipWriter {
 public:
  explicit ZipWriter(const std::filesystem::path& path) : file_(path) {
    archive_write_set_format_zip(zip_.get());
    archive_write_set_bytes_in_last_block(zip_.get(), 1);
    check(archive_write_open(zip_.get(), this, nullptr, take_block, nullptr));
  }

  void add(const std::string& name, std::string_view content) {
    // libarchive marks a name as UTF-8 only in such a locale.
    static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(&uselocale)> restore(
        uselocale(kUnicode), uselocale);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | S_IRUSR | S_IWUSR);
    archive_entry_set_size(entry.get(), std::ssize(content));
    check(archive_write_header(zip_.get(), entry.get()));
    check(archive_write_data(zip_.get(), content.data(), content.size()));
  }

  void commit() {
    check(archive_write_close(zip_.get()));
    file_.commit();
  }

 private:
  static la_ssize_t take_block(archive* /*zip*/, void* writer, const void* bytes,
                               std::size_t size) {
    static_cast<ZipWriter*>(writer)->pending_.append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
  }

  /// Writes here, since no exception may pass through the library.
  void check(la_ssize_t status) {
    if (status < ARCHIVE_OK) refuse_to_write(file_.path(), archive_error_string(zip_.get()));
    file_.append(std::exchange(pending_, {}));
  }

  OutputFile file_;
  std::string pending_;
  std::unique_ptr<archive, decltype(&archive_write_free)> zip_{archive_write_new(),
                                                               archive_write_free};
};

std::string safe_file_name(std::string_view name) {
  constexpr std::size_t kMostBytes = 240;
  constexpr std::size_t kKeptCharacters = 50;
  const bool steers_terminal = escape_for_terminal(name) != name;
  std::string safe;
  for (const char each : name) {
    const bool is_unsafe = std::string_view(R"(.\:%*?"<>|)").find(each) != std::string_view::npos ||
                           (steers_terminal && !needs_no_escapes({&each, 1}));
    safe += is_unsafe ? fmt::format("%{:02X}", static_cast<std::uint8_t>(each)) : std::string{each};
  }
  if (safe.size() <= kMostBytes) return safe.empty() ? "%" : safe;
  return fmt::format("{}{:016x}", shorten(safe, kKeptCharacters), fast_hash(name));
}

void note_dropped_attributes(const JarFile& jar, Findings& findings) {
  std::map<std::string, std::uint64_t> counts;
  for (const JarEntry& entry : jar.entries) {
    for (const std::string& name : entry.dropped) ++counts[name];
  }
  for (const auto& [name, count] : counts) {
    findings.add({FindingKind::attribute_dropped, Severity::note, Address(),
                  fmt::format("the VM did not keep the attribute {} of {}{}", name,
                              counted(count, "class", "classes"),
                              name == "StackMapTable"
                                  ? ", since it did not verify them; they decompile, but would "
                                    "fail verification"
                                  : "")});
  }
}

}  // namespace

std::string jar_entry_name(std::string_view internal_name) {
  constexpr std::size_t kMostBytes = 3000;
  std::string entry;
  for (std::size_t slash = internal_name.find('/');
       slash != std::string_view::npos && entry.size() < kMostBytes;
       slash = internal_name.find('/')) {
    entry += safe_file_name(internal_name.substr(0, slash)) + '/';
    internal_name.remove_prefix(slash + 1);
  }
  std::string rest(internal_name);
  std::ranges::replace(rest, '/', '.');
  return entry + safe_file_name(rest) + ".class";
}

JarFile write_jar(const Runtime& runtime, std::vector<const JavaClass*> classes,
                  const std::filesystem::path& path, Findings& findings) {
  const std::unique_ptr<ClassFileReader> reader = runtime.class_file_reader();
  // Of those with one name, the application loader's is the one that most code means.
  std::ranges::stable_sort(classes, {}, [&](const JavaClass* each) {
    bool is_of_other_loader = true;
    Findings().attempt("its loader", [&] {
      const std::optional<Object> loader = Object::at(runtime, each->loader);
      is_of_other_loader = !loader || !loader->java_class().name.ends_with("$AppClassLoader");
    });
    return std::pair(std::string_view(each->name), is_of_other_loader);
  });
  JarFile jar{path};
  ZipWriter zip(path);
  std::unordered_set<std::string> taken;
  for (const JavaClass* each : classes) {
    std::optional<ClassFile> file;
    findings.attempt(fmt::format("the class file of {}", each->name),
                     [&] { file = reader->class_file_of(*each); });
    if (!file) continue;
    std::string name = jar_entry_name(file->pool.describe(file->this_class));
    if (!taken.insert(name).second) name = fmt::format("duplicate-{}/{}", each->address, name);
    zip.add(name, encode(*file));
    jar.entries.push_back({each, std::move(name), file->pool.unused_attribute_names()});
  }
  zip.commit();
  note_dropped_attributes(jar, findings);
  return jar;
}

}  // namespace vmcore
