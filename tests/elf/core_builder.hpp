#pragma once

#include <elf.h>
#include <unistd.h>
#include "vmcore/base/address.hpp"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

/// Writes small cores and libraries from the C library's <elf.h>, sharing no code with the reader.
namespace synthetic {

inline constexpr std::uint64_t kPageBytes = vmcore::kSmallestPageBytes;

template <class T>
std::string raw(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
void put(std::string& bytes, std::size_t at, const T& value) {
  bytes.replace(at, sizeof value, raw(value));
}

inline std::string elf_header(std::uint16_t type, std::size_t segments) {
  return raw(
      Elf64_Ehdr{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                 .e_type = type,
                 .e_machine = EM_X86_64,
                 .e_phoff = sizeof(Elf64_Ehdr),
                 .e_phentsize = sizeof(Elf64_Phdr),
                 .e_phnum = static_cast<std::uint16_t>(std::min<std::size_t>(segments, PN_XNUM))});
}

/// `pages` pages of `filler`, under an ELF header with these segments.
inline std::string library(const std::vector<Elf64_Phdr>& segments, std::size_t pages,
                           char filler) {
  std::string file = elf_header(ET_DYN, segments.size());
  for (const Elf64_Phdr& segment : segments) file += raw(segment);
  file.resize(kPageBytes);
  file.resize(pages * kPageBytes, filler);
  return file;
}

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t pages = 1;
  std::uint64_t first_page = 0;
  std::string path;
};

/// Lays a core out as the kernel does: headers, notes, memory.
class CoreBuilder {
 public:
  CoreBuilder& thread(std::int32_t tid, std::int16_t signal, std::uint64_t pc) {
    std::string status(336, '\0');
    put(status, 12, signal);
    put(status, 32, tid);
    put(status, 112 + 16 * 8, pc);
    return note(NT_PRSTATUS, status);
  }

  CoreBuilder& files(const std::vector<Mapping>& mappings) {
    std::string content = raw(std::uint64_t{mappings.size()}) + raw(kPageBytes);
    for (const Mapping& each : mappings) {
      content += raw(each.start) + raw(each.start + each.pages * kPageBytes) + raw(each.first_page);
    }
    for (const Mapping& each : mappings) content += each.path + '\0';
    return note(NT_FILE, content);
  }

  CoreBuilder& note(std::uint32_t type, const std::string& content) {
    notes_ += raw(Elf64_Nhdr{5, static_cast<std::uint32_t>(content.size()), type});
    notes_ += std::string("CORE\0\0\0\0", 8) + content + std::string(-content.size() % 4, '\0');
    return *this;
  }

  /// What lies between the end of `dumped` and `size` is left out.
  CoreBuilder& memory(std::uint64_t start, std::uint64_t size, const std::string& dumped,
                      std::uint32_t flags = PF_R) {
    loads_.push_back({PT_LOAD, flags, memory_.size(), start, 0, dumped.size(), size, kPageBytes});
    memory_ += dumped;
    return *this;
  }

  /// With over 65,535 segments, this lacks the section that counts them, as a cut core does.
  std::string bytes() const {
    const std::uint64_t notes_at = header_offset(loads_.size() + 1);
    std::string file = elf_header(ET_CORE, loads_.size() + 1);
    file += raw(Elf64_Phdr{.p_type = PT_NOTE, .p_offset = notes_at, .p_filesz = notes_.size()});
    for (Elf64_Phdr load : loads_) {
      load.p_offset += notes_at + notes_.size();
      file += raw(load);
    }
    return file + notes_ + memory_;
  }

  /// Where program header `index` is. The notes are number 0.
  static std::size_t header_offset(std::size_t index) {
    return sizeof(Elf64_Ehdr) + index * sizeof(Elf64_Phdr);
  }

 private:
  std::string notes_;
  std::vector<Elf64_Phdr> loads_;
  std::string memory_;
};

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "vmcore-unit-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  /// Replaces the file, so a mapping of the old one stays as it was.
  std::string write(const std::string& name, const std::string& content) const {
    std::string file = path_ + '/' + name;
    unlink(file.c_str());
    std::ofstream(file, std::ios::binary) << content;
    return file;
  }

 private:
  std::string path_;
};

}  // namespace synthetic
