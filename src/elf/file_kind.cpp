#include "elf/file_kind.hpp"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <array>

#include "vmcore/base/error.hpp"
#include "vmcore/elf/core_file.hpp"

namespace vmcore::elf {
namespace {

std::string cpu_name(std::uint16_t machine) {
  switch (machine) {
    case llvm::ELF::EM_386:
      return "32-bit x86";
    case llvm::ELF::EM_X86_64:
      return "x32";
    case llvm::ELF::EM_AARCH64:
      return "big-endian or ILP32 aarch64";
    case llvm::ELF::EM_S390:
      return "s390";
    default:
      const llvm::StringRef name = llvm::ELF::convertEMachineToArchName(machine);
      return name == "None" ? fmt::format("machine {}", machine) : name.str();
  }
}

struct OtherFile {
  std::string_view magic;
  std::size_t at;  // npos for anywhere near the start of a text
  FindingKind kind;
  std::string_view advice;
};

const OtherFile& recognize(Bytes bytes) {
  using namespace std::string_view_literals;
  constexpr std::size_t kAnywhere = std::string_view::npos;
  constexpr std::string_view kCrashLog =
      "is a JVM's hs_err crash log, not a core dump; give the core, whose place the log names "
      "after \"Core dump\", or look for it with `coredumpctl list`";
  static constexpr auto kKnown = std::to_array<OtherFile>({
      {"# A fatal error has been detected", kAnywhere, FindingKind::hs_err_log, kCrashLog},
      {"# There is insufficient memory for the Java", kAnywhere, FindingKind::hs_err_log,
       kCrashLog},
      {"JAVA PROFILE 1.", 0, FindingKind::hprof_file,
       "is an HPROF heap dump, not a core dump; open it with Eclipse MAT or VisualVM"},
      {"FLR\0"sv, 0, FindingKind::jfr_recording,
       "is a JFR recording, not a core dump; read it with the command `jfr`, the JDK's `jfr print` "
       "or Mission Control"},
      {"ustar", 257, FindingKind::archive_file,
       "is a tar archive; extract the core with `tar -xf` and give that"},
      {"PK\3\4", 0, FindingKind::archive_file,
       "is a zip or jar archive with several files, or one that cannot be read here; extract the "
       "core or the recording and give that"},
      {"1AY&SY", 4, FindingKind::archive_file,
       "is compressed with bzip2; unpack it with `bunzip2` first"},
      {"MDMP", 0, FindingKind::unsupported_system,
       "is a minidump, and only Linux ELF cores are supported; use jhsdb or WinDbg on Windows"},
      {"\xcf\xfa\xed\xfe", 0, FindingKind::unsupported_system,
       "is a macOS file, and only Linux ELF cores are supported; use jhsdb or lldb on macOS"},
  });
  static constexpr OtherFile kText{
      "", 0, FindingKind::text_file,
      "is text, not a core dump; give a core, as the kernel or gcore writes it"};
  static constexpr OtherFile kUnknown{
      "", 0, FindingKind::not_elf,
      "is not an ELF file; give a core dump, as the kernel or gcore writes it"};

  const std::string_view start = as_text(bytes).substr(0, 4096);
  const bool is_text = start.starts_with("\xff\xfe") || std::ranges::none_of(start, [](char byte) {
                         return static_cast<std::uint8_t>(byte) < '\a';
                       });
  for (const OtherFile& known : kKnown) {
    if (known.at == kAnywhere
            ? is_text && start.find(known.magic) != kAnywhere
            : start.substr(std::min(known.at, start.size())).starts_with(known.magic)) {
      return known;
    }
  }
  return is_text ? kText : kUnknown;
}

/// Whether the notes name a mapped file. It is all that is read of another CPU's core.
template <class Header, class ProgramHeader>
bool notes_mention(Bytes start, std::string_view file) {
  const auto header = load<Header>(start.data());
  // The notes are the first segment, whoever wrote the core.
  if (header.e_phoff > start.size() - sizeof(ProgramHeader)) return false;
  const auto notes = load<ProgramHeader>(start.data() + header.e_phoff);
  return notes.p_type == llvm::ELF::PT_NOTE && notes.p_offset < start.size() &&
         as_text(start).substr(notes.p_offset, notes.p_filesz).find(file) != std::string_view::npos;
}

std::string describe_other_cpu(Bytes start, bool is_64_bit, const std::string& cpu) {
  const auto mentions = is_64_bit ? notes_mention<llvm::ELF::Elf64_Ehdr, llvm::ELF::Elf64_Phdr>
                                  : notes_mention<llvm::ELF::Elf32_Ehdr, llvm::ELF::Elf32_Phdr>;
  std::vector<std::string_view> supported;
  for (const Cpu* each : supported_cpus()) supported.push_back(each->name);
  const auto describe = [&](std::string_view of_vm, std::string_view tool) {
    return fmt::format("is a core {}from another CPU ({}), and only 64-bit {} is supported; use {}",
                       of_vm, cpu, fmt::join(supported, " or "), tool);
  };
  if (mentions(start, "/libart.so")) return describe("of Android ART ", "its tombstone, or lldb");
  if (mentions(start, "/libj9vm")) return describe("of an OpenJ9 VM ", "that JDK's jdmpview");
  return describe("", "that platform's jhsdb");
}

}  // namespace

bool starts_like_elf(Bytes start) {
  const std::string_view magic = llvm::ELF::ElfMagic;
  return magic.starts_with(as_text(start).substr(0, magic.size()));
}

bool is_class_archive(Bytes start) {
  constexpr std::uint32_t kStatic = 0xf00baba2;
  constexpr std::uint32_t kDynamic = 0xf00baba8;
  const std::uint32_t magic = start.size() >= kWord ? load<std::uint32_t>(start.data()) : 0;
  return magic == kStatic || magic == kDynamic;
}

bool is_elf_program(Bytes start) {
  if (start.size() < sizeof(llvm::ELF::Elf64_Ehdr)) return false;
  const auto header = load<llvm::ELF::Elf64_Ehdr>(start.data());
  const bool big_endian = header.getDataEncoding() == llvm::ELF::ELFDATA2MSB;
  return (big_endian ? __builtin_bswap16(header.e_type) : header.e_type) != llvm::ELF::ET_CORE;
}

const Cpu& require_supported_core(const std::filesystem::path& path, Bytes start) {
  const auto refuse = [&](FindingKind kind, std::string_view cause) {
    throw InputError(kind, fmt::format("{} {}", path.string(), cause));
  };
  if (start.empty()) {
    refuse(FindingKind::empty_file,
           "is empty; check `ulimit -c` and the free disk space where it was written");
  }
  if (!starts_like_elf(start)) {
    const OtherFile& other = recognize(start);
    refuse(other.kind, other.advice);
  }
  if (start.size() < sizeof(llvm::ELF::Elf64_Ehdr)) {
    refuse(FindingKind::truncated_core,
           "is cut short inside its ELF header; copy or dump it again");
  }
  if (is_elf_program(start)) {
    refuse(FindingKind::not_a_core,
           "is an ELF program or library, not a core dump; give the core file alone");
  }
  const auto header = load<llvm::ELF::Elf64_Ehdr>(start.data());
  const bool big_endian = header.getDataEncoding() == llvm::ELF::ELFDATA2MSB;
  const Cpu* cpu = find_cpu(header.e_machine);
  if (big_endian || header.getFileClass() != llvm::ELF::ELFCLASS64 || cpu == nullptr) {
    refuse(FindingKind::unsupported_cpu,
           describe_other_cpu(
               start, header.getFileClass() == llvm::ELF::ELFCLASS64,
               cpu_name(big_endian ? __builtin_bswap16(header.e_machine) : header.e_machine)));
  }
  return *cpu;
}

}  // namespace vmcore::elf
