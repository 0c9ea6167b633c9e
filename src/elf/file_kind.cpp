#include "elf/file_kind.hpp"

#include <llvm/BinaryFormat/ELF.h>

#include "vmcore/base/error.hpp"

namespace vmcore::elf {
namespace {

std::string cpu_name(std::uint16_t machine) {
  switch (machine) {
    case llvm::ELF::EM_386:
      return "32-bit x86";
    case llvm::ELF::EM_X86_64:
      return "x32";
    case llvm::ELF::EM_AARCH64:
      return "aarch64";
    case llvm::ELF::EM_S390:
      return "s390";
    default:
      const llvm::StringRef name = llvm::ELF::convertEMachineToArchName(machine);
      return name == "None" ? fmt::format("machine {}", machine) : name.str();
  }
}

}  // namespace

void require_supported_core(const MappedFile& file) {
  const Bytes bytes = file.bytes();
  const auto refuse = [&](const char* kind, std::string_view cause) {
    throw InputError(kind, fmt::format("{} {}", file.path().string(), cause));
  };
  if (bytes.empty()) {
    refuse("empty_file",
           "is empty; check `ulimit -c` and the free disk space where it was written");
  }
  if (!as_text(bytes).starts_with(llvm::ELF::ElfMagic)) {
    refuse("not_elf", "is not an ELF file; give a core dump, as the kernel or gcore writes it");
  }
  if (bytes.size() < sizeof(llvm::ELF::Elf64_Ehdr)) {
    refuse("truncated_core", "is cut short inside its ELF header; copy or dump it again");
  }
  const auto header = load<llvm::ELF::Elf64_Ehdr>(bytes.data());
  const bool big_endian = header.getDataEncoding() == llvm::ELF::ELFDATA2MSB;
  const auto native = [&](std::uint16_t half) {
    return big_endian ? __builtin_bswap16(half) : half;
  };
  if (native(header.e_type) != llvm::ELF::ET_CORE) {
    refuse("not_a_core", "is an ELF program or library, not a core dump; give the core file alone");
  }
  if (big_endian || header.getFileClass() != llvm::ELF::ELFCLASS64 ||
      header.e_machine != llvm::ELF::EM_X86_64) {
    refuse("unsupported_cpu",
           fmt::format("is a core from another CPU ({}), and only 64-bit x86-64 is supported; use "
                       "that platform's jhsdb",
                       cpu_name(native(header.e_machine))));
  }
}

}  // namespace vmcore::elf
