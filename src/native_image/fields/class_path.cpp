#include "native_image/fields/class_path.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

#include "base/class_path.hpp"
#include "vmcore/base/cursor.hpp"
#include "vmcore/base/finding.hpp"
#include "vmcore/base/limits.hpp"
#include "vmcore/base/text.hpp"
#include "vmcore/memory/mapped_file.hpp"

namespace vmcore::native_image {
namespace {

std::uint16_t read_u2(Cursor& file) {
  return __builtin_bswap16(file.read<std::uint16_t>());
}

/// For each entry, the bytes after its tag.
std::vector<Cursor> read_pool_entries(Cursor& file) {
  // By tag. A text has its own length, and no other tag has none.
  constexpr std::array<std::uint8_t, 21> kEntryBytes{0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4,
                                                     4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
  std::vector entries(read_u2(file), Cursor({}));
  for (std::size_t index = 1; index < entries.size(); ++index) {
    const std::uint8_t tag = file.read<std::uint8_t>();
    const std::uint64_t bytes = tag < kEntryBytes.size() ? kEntryBytes.at(tag) : 0;
    if (bytes == 0 && tag != 1) throw CorruptData(Address(), "a constant has no known tag");
    entries[index] = file.split(tag == 1 ? read_u2(file) : bytes);
    if (bytes == 8) ++index;
  }
  return entries;
}

}  // namespace

std::pair<std::string, Declaration> read_declaration(Bytes class_file) {
  constexpr std::uint16_t kStatic = 8;
  Cursor file(class_file);
  if (as_text(file.take(8)).substr(0, 4) != "\xca\xfe\xba\xbe")
    throw CorruptData(Address(), "it is no class file");
  const std::vector<Cursor> pool = read_pool_entries(file);
  const auto entry = [&](Cursor& holder) {
    const std::uint16_t index = read_u2(holder);
    return index < pool.size() ? pool[index] : Cursor({});
  };
  const auto text = [&](Cursor& holder) {
    Cursor bytes = entry(holder);
    return from_modified_utf8(as_text(bytes.take(std::min(bytes.remaining(), Limits::kNameBytes))));
  };
  file.skip(2);
  Cursor own = entry(file);
  std::string name = text(own);
  std::ranges::replace(name, '/', '.');
  file.skip(2);
  file.skip(2 * std::uint64_t{read_u2(file)});
  Declaration fields;
  for (unsigned left = read_u2(file); left != 0; --left) {
    const bool is_static = (read_u2(file) & kStatic) != 0;
    std::string field = text(file);
    const std::string descriptor = text(file);
    if (!is_static)
      fields.push_back(
          {std::move(field), type_of_descriptor(descriptor), kind_of_descriptor(descriptor)});
    for (unsigned attributes = read_u2(file); attributes != 0; --attributes) {
      file.skip(2);
      file.skip(__builtin_bswap32(file.read<std::uint32_t>()));
    }
  }
  return {std::move(name), std::move(fields)};
}

ClassPath::ClassPath(std::string_view entries) {
  for (const std::filesystem::path& entry : class_path_entries(entries)) {
    std::uint64_t count = 0;
    for (const std::filesystem::path& file : files_of_class_path_entry(entry))
      count += add_file(file.string(), MappedFile(file).bytes(), 0);
    if (count == 0) {
      throw InputError(FindingKind::no_classes,
                       fmt::format("--classpath {} holds no class; give the application's jars, or "
                                   "a folder of them or of its classes",
                                   entry.string()));
    }
  }
}

const Declaration* ClassPath::find(const std::string& class_name) const {
  const auto found = classes_.find(class_name);
  return found != classes_.end() ? &found->second : nullptr;
}

/// A class that cannot be read costs only its own names.
std::uint64_t ClassPath::add_file(std::string_view name, Bytes content, unsigned depth) {
  if (!name.ends_with(".class")) return add_jar(content, depth);
  return Findings().attempt("a class", [&] { classes_.insert(read_declaration(content)); }) ? 1 : 0;
}

/// An executable jar has those of its libraries inside it.
std::uint64_t ClassPath::add_jar(Bytes content, unsigned depth) {
  constexpr std::int64_t kLargestEntry = 1 << 28;
  const std::unique_ptr<archive, decltype(&archive_read_free)> jar(archive_read_new(),
                                                                   archive_read_free);
  archive_read_support_format_zip_seekable(jar.get());
  if (archive_read_open_memory(jar.get(), content.data(), content.size()) != ARCHIVE_OK) return 0;
  std::uint64_t count = 0;
  std::vector<std::uint8_t> bytes;
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(jar.get(), &entry);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return count;
    if (archive_entry_pathname(entry) == nullptr) continue;
    const std::string name = archive_entry_pathname(entry);
    const std::int64_t size = archive_entry_size(entry);
    const bool is_wanted = name.ends_with(".class") || (depth == 0 && is_jar_name(name));
    if (!is_wanted || size < 0 || size > kLargestEntry) continue;
    bytes.resize(size);
    if (archive_read_data(jar.get(), bytes.data(), bytes.size()) == size)
      count += add_file(name, bytes, depth + 1);
  }
}

}  // namespace vmcore::native_image
